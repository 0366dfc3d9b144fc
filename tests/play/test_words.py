import pytest

import stormenv
from helpers import play
from stormagents.play import words
from stormenv.drawing import Guide, scene_of


def effects(state):
    return {choice.name: choice.effect for group in words.menu(state) for choice in group.choices}


@pytest.mark.parametrize(
    ("game", "options", "moves", "action", "sentence", "order"),
    [
        ("royale", {}, ["first:1"], "drop:0", "Player 1 drops on 0 (GO).", "Drop on 0 (GO)"),
        ("chasers", {"preset": "mini"}, [], "pass", "Player 0 passes.", "Pass"),
        ("chasers", {"preset": "mini"}, [], "data", "Player 0 tries to gather data.", "Try to gather data"),
    ],
)
def test_an_action_is_told_as_a_sentence_and_offered_as_an_order(game, options, moves, action, sentence, order):
    state = play(stormenv.load(game, **options).new_state(), *moves)
    assert (state.tell(action), words.label(state, action)) == (sentence, order)


@pytest.mark.parametrize("game", ["royale", "chasers", "riders"])
def test_no_order_keeps_its_subject_or_its_verbs_ending(game):
    batch = stormenv.Batch(stormenv.load(game), 1)
    for turn in range(300):
        state = batch.state(0)
        legal = state.legal_actions()
        for verb in {words.label(state, action).split()[0] for action in legal}:
            assert verb.istitle() and verb != "Player" and (verb == "Pass" or not verb.endswith("s"))
        batch.step([legal[turn * 7 % len(legal)]])


def test_a_game_that_gives_no_orders_offers_its_sentences(monkeypatch):
    monkeypatch.setattr(words, "guide_of", lambda game: Guide())
    assert words.label(stormenv.load("chasers", preset="mini").new_state(), "pass") == "Player 0 passes"


def test_an_epic_card_has_its_article():
    state = play(stormenv.load("royale", num_players=2).new_state(), "first:0", "drop:3", "drop:9", "roll:1")
    assert play(state, "face:wall", "move").tell("loot:epic_weapon") == "Player 0 draws an epic weapon card."


def test_riders_buttons_tell_of_guards_targets_lost_movement_and_deaths():
    board = {"monsters": [{"kind": "orc", "space": "b2"}], "hunt": 1}
    state = play(stormenv.load("riders", **board).new_state(), "first:0", "steed:drake", "upgrade:spurs")
    assert "no stealth while it rides" in effects(state)["rider:scout"]
    play(state, "rider:scout", "steed:drake", "upgrade:spurs", "rider:scout", "activate:scout", "step:s")
    assert effects(state)["end"] == "It gives up 2 movement points and an attack."
    assert effects(state)["step:s"] == "To a3. First orc 0 (3 dice) attacks you."
    assert (
        "dice at orc 0." in effects(state)["attack:sling"] and "your last 2 movement" in effects(state)["attack:sling"]
    )
    play(state, "step:s", *["die:hit"] * 3, *["die:miss"] * 4)
    assert [name for name, effect in effects(state).items() if "is killed by orc 0" in effect] == ["split:0", "split:3"]
    assert scene_of(state).prompt.startswith("Orc 0 deals 3 wounds to player 0's scout.")
    assert "Player 0's scout shares 3 wounds with its mount" in stormenv.drawing.svg(state).replace("&#x27;", "'")
    play(state, "split:0")
    while state.to_move != 0:
        state.apply(state.legal_actions()[-1])
    assert effects(state)["rest"] == "It brings back the scout."


def test_riders_gives_one_figure_for_a_heros_defense_and_says_what_it_is_made_of():
    state = play(stormenv.load("riders").new_state(), "first:0", "steed:drake", "upgrade:barding")
    assert "defense 2 (3 with the barding)" in effects(state)["rider:berserker"]
    play(state, "rider:berserker", "steed:drake", "upgrade:spurs", "rider:scout")
    assert "defense 3 (2 of its own, 1 for its mount's upgrade)" in state.describe()


def test_chasers_buttons_give_each_chance_and_its_prize():
    state = stormenv.load("chasers", num_players=1, sheets=[[3, 4, 5, 6]], start_proximity=2).new_state()
    assert [*effects(state).values()][1:] == [
        "Chance 3 in 6 to reach Proximity 4.",
        "Chance 3 in 6 to escape, which ends the game with a score of 0.",
        "Chance 4 in 6 to see the top card.",
        "Chance 5 in 6 to score 2.",
    ]


@pytest.mark.parametrize(("game", "options"), [("royale", {"preset": "rulebook"}), ("chasers", {}), ("riders", {})])
def test_no_button_shows_a_name_from_the_code(game, options):
    batch = stormenv.Batch(stormenv.load(game, **options), 1)
    for turn in range(100):
        legal = (state := batch.state(0)).legal_actions()
        for description, choices in words.menu(state):
            assert not any({"_", "`", "{"} & set(label + (effect or description)) for _, label, effect in choices)
        batch.step([legal[turn * 7 % len(legal)]])


def test_chasers_says_why_a_roll_must_be_lower_and_when_a_pass_ends_the_round():
    state = stormenv.load("chasers", num_players=1, sheets=[[3, 4, 5, 6]], start_proximity=4).new_state()
    assert effects(state)["data"] == "Chance 3 in 6 to score 4 (data 5, lowered by the storm's nearness)."
    assert effects(state)["pass"].startswith("That ends the round")
    assert "needing 3 or less (data 5, lowered by the storm's nearness), and fails" in play(state, "data").tell(
        "roll:4"
    )


def test_royales_buttons_tell_of_a_claims_cost_an_unused_die_and_both_sides_of_a_trade():
    state = play(stormenv.load("royale", num_players=2).new_state(), "first:0", "drop:30", "drop:4")
    assert effects(play(state, "roll:1", "face:boogie", "move"))["claim"] == "A rival who lands here then loses 4 HP."
    assert effects(play(state, "claim"))["end"] == "Your action die goes unused."
    assert effects(play(state, "boogie"))["end"] == ""
    play(state, "end", "roll:1", "face:boogie", "move", "claim", "offer:+1", "give:5", "ask:31", "send")
    assert effects(state)["accept"] == "You get 5 (Tomato Town), and give 31 (Tilted Towers)."
