"""The scripted players."""

import numpy as np
import pytest

import stormenv
from helpers import offered, play
from royale.positions import estate, field, hand, hp, in_jail, moved, position, rolled, spaces
from stormagents.baselines import Scripted


def player(name, state):
    return Scripted(f"{name}-v0", state.game)


def picks(name, state):
    """Every action that the player might take."""
    return {state.game.action_names[action] for action in np.flatnonzero(player(name, state).probabilities(state))}


def heuristic_plays(state, answer="reject"):
    """Let the heuristic play seat 0 until chance or a rival is to move. Its offers get `answer`."""
    agent = player("heuristic", state)
    while state.to_move == 0 or "accept" in offered(state):
        state.apply(agent.act(state) if state.to_move == 0 else answer)
    return state


def win_rate(name, opponent, games, **options):
    """Seat 0's share of the wins. Chance picks who starts, so no seat is favoured."""
    game = stormenv.load("royale", **options)
    batch = stormenv.Batch(game, games, autoreset=False, threads=1)
    agent, rival = Scripted(f"{name}-v0", game), Scripted(f"{opponent}-v0", game, seed=1)
    while (batch.to_move >= 0).any():
        for who, rows in ((agent, batch.to_move == 0), (rival, batch.to_move > 0)):
            batch.step(who.act_batch(batch, rows), rows)
    mean_return = np.mean([batch.state(row).returns()[0] for row in range(games)])
    return (mean_return * (game.num_players - 1) + 1) / game.num_players


def test_greedy_takes_the_largest_gain_in_hp():
    assert picks("greedy", rolled(1, "crosshairs", [2, 5, 5], holds={0: ["stink_bomb"]})) == {"use:stink_bomb"}
    assert picks("greedy", rolled(1, "bandages", [1, 20])) == {"bandage"}


def test_greedy_claims_and_opens_no_offer():
    state = moved(1, [0, 20], owns={1: [3]})
    assert picks("greedy", state) == {"claim"}
    assert picks("greedy", play(state, "claim", "boogie")) == {"end"}


def test_the_heuristic_shoots_the_wall_that_would_stop_it_in_the_storm():
    state = heuristic_plays(rolled(5, "crosshairs", [26, 12], walls=[29], stormed=[29]))
    assert (hp(state)[0], estate(state, 0)) == (10, [31])


def test_the_heuristic_shoots_before_or_after_moving_as_sight_requires():
    for rival in (2, 15):
        assert hp(heuristic_plays(rolled(4, "crosshairs", [6, rival])))[1] == 9


def test_the_heuristic_bandages_before_a_landing_that_would_be_fatal():
    assert hp(heuristic_plays(rolled(1, "bandages", [5, 20], hp=[1, 9])))[0] == 2


def test_the_heuristic_bandages_after_a_landing_when_it_has_no_room_before():
    assert hp(heuristic_plays(rolled(1, "bandages", [8, 20], hp=[14, 9], owns={1: [9]})))[0] == 14


def test_the_heuristic_walls_a_dear_space_in_a_rivals_path():
    state = heuristic_plays(rolled(5, "wall", [26, 26], owns={0: [27, 31]}))
    assert field(state, "walls") == [27]


@pytest.mark.parametrize(("left", "kept"), [(14, ["chug_jug"]), (2, [])])
def test_the_heuristic_saves_a_chug_jug_until_it_is_needed(left, kept):
    assert hand(heuristic_plays(rolled(2, "wall", [14, 20], hp=[left, 9], holds={0: ["chug_jug"]})), 0) == kept


def test_the_heuristic_adds_a_card_to_a_shot_to_win():
    state = rolled(1, "crosshairs", [5, 2], hp=[1, 5], holds={0: ["clinger"]})
    assert heuristic_plays(state).returns() == [1, -1]


def test_the_heuristic_bounces_a_rival_to_win_before_a_move_that_would_be_fatal():
    state = rolled(1, "wall", [16, 26], hp=[1, 5], stormed=[17, 18, 19, 20, 21, 29], holds={0: ["bouncer"]})
    assert heuristic_plays(state).returns() == [1, -1]


def test_the_heuristic_bounces_itself_past_a_fatal_landing():
    state = heuristic_plays(rolled(1, "wall", [12, 2], hp=[2, 15], stormed=[13], holds={0: ["bouncer"]}))
    assert hp(state)[0] > 0 and spaces(state)[0] > 13


def test_the_heuristic_aims_the_storm_at_a_rivals_path():
    state = play(moved(1, [31, 13]), "end", "storm:campfire")
    assert picks("heuristic", state) == {"storm:18"}


def test_the_heuristic_does_not_pay_its_last_hp_to_leave_jail():
    assert in_jail(heuristic_plays(position([8, 20], hp=[3, 9], jailed=[0])), 0)


def test_the_heuristic_asks_much_and_gives_little():
    state = rolled(2, "wall", [14, 2], owns={0: [1, 31], 1: [3]}, holds={1: ["legendary_weapon", "scope"]})
    heuristic_plays(state, answer="accept")
    assert (hand(state, 0), estate(state, 0)) == (["legendary_weapon", "scope"], [31])


def test_the_heuristic_opens_no_offer_that_could_only_lose():
    state = rolled(2, "wall", [14, 2], owns={1: [1]}, holds={0: ["legendary_weapon"]})
    assert "offer:+1" not in picks("heuristic", state)


@pytest.mark.parametrize(
    ("given", "asked", "answer"),
    [("legendary_weapon", "1", "accept"), ("3", "rare_weapon", "reject"), ("3", "1", "reject")],
)
def test_the_heuristic_accepts_only_a_clear_gain(given, asked, answer):
    state = rolled(2, "wall", [14, 14], owns={0: [3], 1: [1]}, holds={0: ["legendary_weapon"], 1: ["rare_weapon"]})
    assert picks("heuristic", play(state, "offer:+1", f"give:{given}", f"ask:{asked}", "send")) == {answer}


@pytest.mark.parametrize(("face", "asked"), [("wall", "clinger"), ("crosshairs", "legendary_weapon")])
def test_the_heuristic_does_not_sell_the_card_that_would_finish_it(face, asked):
    state = rolled(1, face, [2, 5], hp=[12, 4], owns={0: [29, 31]}, holds={1: [asked]})
    assert picks("heuristic", play(state, "offer:+1", "give:29", "give:31", f"ask:{asked}", "send")) == {"reject"}


@pytest.mark.parametrize(
    "options",
    [
        {"num_players": 7, "trade_offers": 3, "trade_size": 32},
        {"num_players": 2, "max_hp": 99, "trade_size": 1, "loot_deck": {"chug_jug": 8, "med_kit": 8, "bouncer": 8}},
        {"num_players": 3, "max_hp": 3, "max_walls": 0, "loot_deck": {}, "storm_deck": {}},
        {"num_players": 4, "max_turns": 12, "location_costs": [15] * 16, "storm_cost": 0},
    ],
)
@pytest.mark.slow
def test_the_heuristic_beats_random_under_other_options(options):
    assert (
        win_rate("heuristic", "random", 2000 if "max_turns" in options else 300, **options)
        > 1 / options["num_players"] + 0.1
    )


def test_greedy_beats_random_and_the_heuristic_beats_greedy():
    assert win_rate("greedy", "random", 500) > 0.33
    assert win_rate("heuristic", "greedy", 500) > 0.4


@pytest.mark.slow
@pytest.mark.parametrize(("players", "offers", "least"), [(2, 1, 0.99), (4, 1, 0.88), (2, 0, 0.89), (4, 0, 0.62)])
def test_the_heuristic_wins_most_games_against_random(players, offers, least):
    assert win_rate("heuristic", "random", 6000, num_players=players, trade_offers=offers) > least
