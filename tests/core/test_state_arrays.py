"""`StateArray` does for many positions what `State` does for one."""

import copy
import pickle

import numpy as np
import pytest

import stormenv
from driving import SHORT_GAMES, every_game
from helpers import offered
from stormenv import CHANCE, Batch, IllegalAction, StateArray
from stormenv.conformance import playout


def sample(name="chasers", finished=True):
    game = stormenv.load(name, **SHORT_GAMES[name])
    *nodes, end = playout(game, 0)
    singles = nodes[:: len(nodes) // 20] + [end] * finished
    return singles, StateArray(game, singles)


@every_game
def test_each_answer_equals_the_single_states(name):
    singles, states = sample(name)
    seats = np.arange(len(states)) % states.game.num_players
    assert list(states) == singles and states.to_move.tolist() == [state.to_move for state in singles]
    assert [np.flatnonzero(mask).tolist() for mask in states.masks()] == [state.legal_actions() for state in singles]
    assert states.returns().tolist() == [state.returns() for state in singles]
    assert states.finished()[-1].all() and not states.finished()[0].any()
    for encoding in states.game.encoding_names:
        expected = [state.observation(seat, encoding) for state, seat in zip(singles, seats, strict=True)]
        assert np.array_equal(states.observe(seats, encoding), expected)


@every_game
def test_children_are_every_action_and_outcome_of_every_row(name):
    singles, states = sample(name)
    children, parents, moves, chances = states.children()
    expected = [
        (row, move, pytest.approx(chance))
        for row, state in enumerate(singles)
        for move, chance in state.chance_outcomes() or [(action, 1) for action in state.legal_actions()]
    ]
    assert list(zip(parents, moves, chances, strict=True)) == expected
    for child, parent, move in zip(children, parents, moves, strict=True):
        (state := singles[parent].clone()).apply(move)
        assert child == state


def test_moves_are_applied_by_id_or_by_name_and_one_illegal_move_changes_nothing():
    singles, states = sample(finished=False)
    names = [offered(state)[-1] for state in singles]
    ids = [state.move_names.index(name) for state, name in zip(singles, names, strict=True)]
    for bad in (-1, 2**40, 0.5, None, "nonsense"):
        with pytest.raises(IllegalAction, match=f"row {len(ids) - 1}: "):
            states.apply([*ids[:-1], bad])
    assert list(states) == singles and CHANCE in states.to_move
    (by_name := states[:]).apply(names)
    states.apply(ids)
    for state, name in zip(singles, names, strict=True):
        state.apply(name)
    assert list(states) == list(by_name) == singles


def test_after_plays_on_through_forced_moves_in_a_copy():
    singles, states = sample(finished=False)
    names = [offered(state)[0] for state in singles]
    after = states.after(names)
    assert list(states) == singles
    for state, name in zip(singles, names, strict=True):
        state.apply(name)
        while len(offered(state)) == 1:
            state.apply(offered(state)[0])
    assert list(after) == singles


def test_a_field_is_a_read_only_array_with_the_numbers_of_to_dict():
    singles, states = sample("royale")
    assert states["hp"].tolist() == [state.to_dict()["hp"] for state in singles]
    with pytest.raises(ValueError, match="read-only"):
        states["hp"][0, 0] = 99
    with pytest.raises(ValueError, match="did you mean 'hp'"):
        states["hps"]


def test_indexing_copying_and_pickling_give_independent_positions():
    singles, states = sample(finished=False)
    flags = np.arange(len(states)) < 2
    for twin in (
        states[:2],
        states[[0, 1]],
        states[flags],
        copy.copy(states)[:2],
        pickle.loads(pickle.dumps(states))[:2],
    ):
        assert list(twin) == singles[:2]
        twin.apply([offered(state)[0] for state in twin])
    assert list(states) == singles and states[-1] == singles[-1] and len(states[[]].children().states) == 0


def test_a_batch_s_states_follow_it_and_take_no_moves():
    batch = Batch(stormenv.load("chasers"), 4)
    live, kept = batch.states, batch.states[:]
    batch.step(batch.masks.argmax(axis=1))
    assert np.array_equal(live.masks(), batch.masks) and list(kept) != list(live)
    with pytest.raises(ValueError, match="step the batch"):
        live.apply(batch.masks.argmax(axis=1))


def test_states_of_another_game_and_seats_out_of_range_are_refused():
    singles, states = sample()
    with pytest.raises(ValueError, match="not a state of royale"):
        StateArray(stormenv.load("royale"), singles)
    for seats in (-1, 3, [0], 0.5):
        with pytest.raises(ValueError, match="seats"):
            states.observe(seats)
