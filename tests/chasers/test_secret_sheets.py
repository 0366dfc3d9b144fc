"""`secret_sheets`, and the other options of the preset `partners`."""

import itertools
from collections import Counter

import numpy as np
import pytest

import stormenv
from stormenv.conformance import playout
from stormenv.io import InputError
from stormenv.replays import Replay

GAME = stormenv.load("chasers", preset="mini", secret_sheets=True)
SET_UP = [f"roll:{value}" for value in (1, 2, 3, 4, 3, 4, 5, 6)] + [f"assign:{value}" for value in (4, 3, 2, 3, 4, 6)]


def after(*moves, game=GAME):
    return Replay(game, moves).states()[-1]


def shown(state, seat):
    return dict(zip(state.game.encoding.layout.names, state.observation(seat).tolist(), strict=True))


def test_the_rules_are_those_of_the_open_game():
    open_game = stormenv.load("chasers", preset="mini", sheets=None)
    for state in playout(GAME, 3):
        fields = {key: value for key, value in state.to_dict().items() if not key.startswith("too_")}
        twin = open_game.from_dict(fields)
        assert (twin.legal_actions(), twin.chance_outcomes()) == (state.legal_actions(), state.chance_outcomes())
        assert twin.returns() == state.returns()


def test_rolls_and_assignments_are_hidden_from_the_partner_alone():
    start, assigning = after(), after(*SET_UP[:8])
    assert [start.name_of("roll:5", seat) for seat in (0, 1)] == ["roll:5", "roll:hidden"]
    assert [assigning.name_of("assign:4", seat) for seat in (0, 1)] == ["assign:4", "assign:hidden"]
    assert assigning.tell("assign:4", 1) == "Player 0 gives a secret value to driving."
    last = after(*SET_UP[:10])
    assert [[each.kind for each in last.events("assign:2", seat)] for seat in (0, 1)] == [
        ["sheet_done", "turn"],
        ["turn"],
    ]
    view = shown(after(*SET_UP), 1)
    assert view["stat:+0:data"] == 1 and view["stat:+1:driving"] == view["chance:+1:driving"] == 0


def test_a_check_is_public_and_narrows_the_stat():
    checking = after(*SET_UP, "drive:closer")
    assert checking.tell("roll:3", 1) == "Player 0 rolls 3 and succeeds."
    state = after(*SET_UP, "drive:closer", "roll:3", "data", "roll:5")  # at Proximity 4, a 6 needs a 4
    assert (shown(state, 1)["lowest:+1:driving"], shown(state, 1)["highest:+1:driving"]) == (0.5, 1)
    assert (shown(state, 0)["lowest:+1:data"], shown(state, 0)["highest:+1:data"]) == pytest.approx((1 / 6, 1))
    assert "Player 0: driving 3-6, tracking ?, data ?" in state.describe(1)
    assert "data 1-2" in after(*SET_UP, "data", "roll:3").describe(1)


def test_samples_are_even_over_the_sheets_that_agree_with_the_checks():
    state, count = after(*SET_UP, "data", "roll:3"), 12_000
    samples = stormenv.StateArray(GAME, [state] * count).resample(1, np.arange(count))["sheets"]
    found = Counter(map(tuple, samples[:, 0].tolist()))
    assert set(found) == {sheet for sheet in itertools.permutations(range(1, 7), 4) if sheet[2] <= 2}
    assert 60 < min(found.values()) <= max(found.values()) < 140 and (samples[:, 1] == [3, 4, 6, 5]).all()


def test_a_state_whose_checks_contradict_a_sheet_is_refused():
    with pytest.raises(InputError, match="rules out a player's own stat"):
        GAME.from_dict(after(*SET_UP).to_dict() | {"too_low": [[4, 0, 0, 0], [0] * 4]})


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"secret_sheets": True, "num_players": 1, "sheets": [[1, 2, 3, 4]]}, "must be rolled"),
        ({"sheet_values": [1, 2, 2, 6]}, "listed twice"),
        ({"sheet_values": [1, 6]}, "4 to 6 different values"),
    ],
)
def test_options_that_cannot_hold_are_refused(options, words):
    with pytest.raises(InputError, match=words):
        stormenv.load("chasers", **options)


def test_with_anonymous_seats_only_the_captaincy_tells_the_players_apart():
    game = stormenv.load("chasers", preset="partners")
    rolls = [f"roll:{value}" for value in (1, 2, 3, 6) * 2]
    driver, gatherer = ([f"assign:{value}" for value in values] for values in ((6, 1, 3), (3, 1, 6)))
    first, second = after("captain:0", *rolls, game=game), after("captain:1", *rolls, *gatherer, game=game)
    assert np.array_equal(first.observation(0), second.observation(1))
    opening = after("captain:1", *rolls, *gatherer, *driver, game=game)
    assert [(game.outcome_names[move], chance) for move, chance in opening.chance_outcomes()] == [
        ("opener:0", 0.5),
        ("opener:1", 0.5),
    ]
    opening.apply("opener:1")
    assert (
        opening.to_move == 1
        and [game.outcome_names[move] for move, _ in after("captain:0", game=game).chance_outcomes()] == rolls[:4]
    )
