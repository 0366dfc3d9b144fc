import pytest

import stormagents
import stormenv
from helpers import edited, offered, play
from royale.positions import about_to_roll, choices, field, hp, position


def before(*where, **setting):
    return position(*where, act_before_dice=True, **setting)


def test_roll_comes_after_every_other_action_and_only_with_the_option():
    plain = stormenv.load("royale").action_names
    assert "roll" not in plain
    assert stormenv.load("royale", act_before_dice=True).action_names == (*plain, "roll")


@pytest.mark.parametrize("option", ["act_before_dice", "secret_loot"])
@pytest.mark.parametrize("encoding", ["vector", "grid", "outlook"])
def test_an_option_adds_its_features_at_the_end(option, encoding):
    plain = stormenv.load("royale", observation=encoding).encoding.layout.names
    names = stormenv.load("royale", observation=encoding, **{option: True}).encoding.layout.names
    assert names[: len(plain)] == plain and len(names) > len(plain)


def test_a_player_may_use_any_card_but_the_stink_bomb_and_trade_before_rolling():
    state = before([2, 3], holds={0: ["stink_bomb", "clinger", "med_kit"]}, owns={1: [5]})
    assert offered(state) == ["use:clinger:+1", "use:med_kit", "offer:+1", "roll"]
    play(state, "use:clinger:+1", "use:med_kit")
    assert hp(state) == [15, 6]
    assert about_to_roll(play(state, "roll")) == 0


def test_an_offer_before_the_dice_counts_towards_the_turns_limit():
    state = play(before([2, 3], owns={0: [1], 1: [5]}), "offer:+1", "give:1", "ask:5", "send", "reject")
    assert offered(state) == ["roll"]
    assert not choices(play(state, "roll", "roll:1", "face:boogie"), "offer")


def test_a_bounce_over_go_before_the_dice_is_paid_for_at_the_end_of_the_turn():
    state = play(before([30, 9], holds={0: ["bouncer"]}), "use:bouncer:+0:2")
    play(state, "roll", "roll:2", "face:boogie", "move", "end")
    assert field(state, "phase") == "storm_draw"


def test_a_bounce_to_jail_before_the_dice_ends_the_turn():
    state = play(before([22, 9], holds={0: ["bouncer"]}, storm_deck={}), "use:bouncer:+0:2")
    assert (state.to_move, offered(state)) == (1, ["roll"])


@pytest.mark.parametrize(
    "moves", [["jail:pay"], ["jail:roll", "roll:6"], ["use:bouncer:+1:1", "storm:jail", "storm:8"]], ids=str
)
def test_a_prisoner_who_gets_free_goes_straight_to_the_dice(moves):
    state = before([8, 23], jailed=[0], holds={0: ["bouncer", "med_kit"]})
    assert "roll" not in offered(state)
    assert about_to_roll(play(state, *moves)) == 0


def test_the_rulebook_preset_gives_defaults_that_options_replace():
    plain, rulebook = (stormenv.load("royale", preset=name).options_dict() for name in ("default", " Rulebook"))
    assert {name: value for name, value in rulebook.items() if value != plain[name]} == {
        "preset": "rulebook",
        "act_before_dice": True,
        "trade_offers": 9,
        "trade_size": 32,
        "storm_deck": {f"space_{space}": 1 for space in range(32)},
    }
    given = stormenv.load("royale", preset="rulebook", act_before_dice=False, storm_deck={"surge": 1}).options
    assert (given.act_before_dice, given.storm_deck, given.trade_size) == (False, {"surge": 1}, 32)


def test_a_file_cannot_wait_for_roll_without_the_option():
    with pytest.raises(ValueError, match="needs act_before_dice"):
        edited(position([2, 3]), phase="before_dice", to_move=0)


def test_a_batch_from_before_the_options_is_refused_when_it_is_given_them():
    saved = stormenv.Batch(stormenv.load("royale"), 2).to_dict()
    for name in ("act_before_dice", "secret_loot", "preset"):
        del saved["options"][name]
    with pytest.raises(ValueError, match=r"act_before_dice True \(was False\)"):
        stormenv.Batch.from_dict(stormenv.load("royale", act_before_dice=True), saved)


@pytest.mark.parametrize(("offers", "action"), [(1, "roll"), (2, "offer:+1")])
def test_the_heuristic_keeps_its_cards_and_its_last_offer_for_after_the_dice(offers, action):
    state = before([2, 20], owns={0: [1]}, holds={0: ["clinger"], 1: ["legendary_weapon"]}, trade_offers=offers)
    assert state.game.action_names[stormagents.load("heuristic", state.game).act(state)] == action
