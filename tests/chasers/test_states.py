"""Observations and stored states, over random options."""

import random

import numpy as np
import pytest

import stormagents
import stormenv
from helpers import edited, play
from stormenv.conformance import CHECKS, playout

EFFECTS = [
    {},
    {"time_check": True},
    {"knockout": "one"},
    {"knockout": "all"},
    *({"damage": gear} for gear in ("engine", "gps", "antenna")),
    {"debuff": {"driving": 99, "data": 1}},
    {"shift": 99},
    {"shift": -1},
]


def random_game(seed):
    rng = random.Random(seed)
    players, effects = rng.randint(1, 4), rng.choices(EFFECTS, [1, 3, 3, 2, 1, 1, 1, 1, 1, 1], k=rng.randint(1, 6))
    return stormenv.load(
        "chasers",
        num_players=players,
        sheets=rng.choice([None, [rng.choices(range(1, 7), k=4) for _ in range(players)]]),
        start_proximity=rng.randint(1, 4),
        time_checks_to_end=rng.randint(1, 3),
        knockouts_to_die=rng.randint(1, 3),
        deck=[
            {"name": f"c{n}", "copies": rng.randint(1, 3), "proximity": [rng.randint(1, 2), rng.randint(2, 4)]} | effect
            for n, effect in enumerate(effects)
        ],
    )


def features(state, seat=0):
    return dict(zip(state.game.encoding.layout.names, state.observation(seat).tolist(), strict=True))


def chances_of_endings(state):
    """(death, storm lost) in the cards that are about to be drawn, by trying every outcome."""
    total = np.zeros(2)
    for outcome, chance in state.chance_outcomes():
        after = play_one(state, outcome)
        phase = after.to_dict()["phase"]
        later = chances_of_endings(after) if phase in ("second_card", "victim") else 0
        total += chance * (later + np.array([phase == "death", phase == "storm_lost"]))
    return total


def play_one(state, move):
    after = state.clone()
    after.apply(move)
    return after


def test_the_forecast_is_exact():
    risky = 0
    for seed in range(150):
        for state in playout(random_game(seed), seed):
            if state.to_dict()["phase"] == "first_card":
                seen = features(state)
                assert [seen["death:here"], seen["storm_lost"]] == pytest.approx(chances_of_endings(state), abs=1e-6)
                risky += 0 < seen["death:here"] < 1
    assert risky > 20


def test_a_seat_sees_itself_first_with_its_real_chances():
    state = play(stormenv.load("chasers", preset="mini").new_state(), "drive:closer", "roll:5")
    seen = features(state, seat=1)
    assert seen["seat:1"] == seen["actor:+0"] == seen["status:+1:acted"] == seen["proximity:4"] == 1
    assert [seen["chance:+0:data"], seen["chance:+0:driving"], seen["chance:+1:driving"]] == pytest.approx(
        [4 / 6, 1 / 6, 3 / 6]
    )


def test_different_nodes_look_different():
    game, seen = stormenv.load("chasers", num_players=2), {}
    for seed in range(100):
        for state in playout(game, seed):
            assert seen.setdefault(state.observation(0).tobytes(), bytes(state)) == bytes(state)


def test_every_reachable_state_can_be_stored():
    for seed in range(100):
        game = random_game(seed)
        for state in playout(game, seed):
            assert game.from_dict(state.to_dict()) == state


def test_any_edited_state_that_is_accepted_plays_on_through_accepted_states():
    rng, accepted = random.Random(0), 0
    for seed in range(60):
        game = random_game(seed)
        heuristic = stormagents.load("heuristic", game)
        states = [state.to_dict() for state in playout(game, seed)]
        for _ in range(40):
            base, other = rng.choice(states), rng.choice(states)
            differing = [name for name in base if base[name] != other[name]]
            try:
                state = game.from_dict(base | {name: other[name] for name in differing if rng.random() < 0.25})
            except ValueError:
                continue
            accepted += state.to_dict() not in states
            while state.to_move != stormenv.TERMINAL:
                view = state.observation(0)
                assert view.min() >= 0 and view.max() <= 1 and state.describe()
                state.apply(heuristic.act(state) if state.to_move >= 0 else rng.choice(state.chance_outcomes())[0])
                assert game.from_dict(state.to_dict()) == state
                if rng.random() < 0.2:
                    break
    assert accepted > 100


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"to_move": 1}, "to_move"),
        ({"phase": "check", "to_move": stormenv.CHANCE}, "attempt"),
        ({"deck": [0] * 5}, "empty"),
        ({"deck": [4, 3, 2, 1, 1]}, "more copies"),
        ({"top": 0}, "tracked"),
        ({"knockouts": [3, 0]}, "knockouts"),
        ({"time_checks": 3}, "time_checks"),
        ({"points": 1}, "points"),
        ({"status": ["knocked_out", "ready"]}, "not ready"),
        ({"sheets": [[6, 6, 6, 6]] * 2}, "sheets"),
    ],
)
def test_an_impossible_state_is_refused(fields, message):
    with pytest.raises(ValueError, match=message):
        edited(stormenv.load("chasers", preset="mini").new_state(), **fields)


@pytest.mark.parametrize("check", CHECKS)
@pytest.mark.slow
def test_the_largest_game_conforms(check):
    deck = [
        {"name": f"c{n}", "copies": 3 + (n < 3), "proximity": [1, 4]} | EFFECTS[n % len(EFFECTS)] for n in range(32)
    ]
    check(stormenv.load("chasers", num_players=4, deck=deck, bonus=99, time_checks_to_end=9, knockouts_to_die=9))
