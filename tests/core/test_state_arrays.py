"""`StateArray` does for many positions what `State` does for one."""

import copy
import pickle

import numpy as np
import pytest
from scipy.stats import chisquare

import stormenv
from driving import SHORT_GAMES, every_game
from helpers import offered
from royale.positions import position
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


def test_a_batch_and_the_states_that_were_taken_from_it_leave_each_other_alone():
    batch = Batch(stormenv.load("chasers"), 4)
    kept, assigned, played, before = batch.states, batch.states, batch.states, list(batch.states)
    assigned[0] = batch.game.new_state()
    played.apply(batch.masks.argmax(axis=1))
    assert list(batch.states) == before != list(assigned)
    batch.step(batch.masks.argmax(axis=1))
    assert list(kept) == before != list(batch.states) == [batch.state(row) for row in range(4)]


@pytest.mark.parametrize("key", [slice(1, 3), [3, 0], np.array([-1, 1]), np.array([True, False, False, True])])
def test_rows_are_assigned_as_numpy_assigns_them(key):
    singles, states = sample()
    target, expected = states[:4], np.arange(4)
    target[key], expected[key] = states[[8, 9]], [8, 9]
    target[2], expected[2] = singles[5], 5
    assert list(target) == [singles[row] for row in expected] and list(states) == singles
    target[key] = singles[0]
    assert list(target[key]) == [singles[0]] * 2


def test_an_array_can_be_assigned_to_itself_in_another_order():
    singles, states = sample()
    states[np.arange(len(states))[::-1]] = states
    assert list(states) == singles[::-1]


def test_a_bad_assignment_changes_nothing():
    singles, states = sample()
    other = stormenv.load("chasers", **SHORT_GAMES["chasers"] | {"bonus": 50}).new_state()
    for key, value, words in [([0, 1], states[:3], "3 positions to 2 rows"), (0, other, "bonus 50"), (0, 7, "a State")]:
        with pytest.raises(ValueError, match=words):
            states[key] = value
    with pytest.raises(ValueError, match="rows must be"):
        states["points"] = singles[0]
    with pytest.raises(IndexError):
        states[[0, 999]] = states[2:4]
    assert list(states) == singles


def test_arrays_of_one_game_are_joined_into_a_copy():
    singles, states = sample()
    joined = StateArray.concatenate([states[:2], states[[]], states])
    assert list(joined) == singles[:2] + singles
    joined[2] = singles[5]
    assert list(states) == singles
    for bad, words in [([], "one or more"), (singles, "a StateArray"), ([states, sample("royale")[1]], "royale")]:
        with pytest.raises(ValueError, match=words):
            StateArray.concatenate(bad)


@every_game
def test_roll_plays_on_to_a_choice_by_each_row_s_own_seed(name):
    singles, states = sample(name)
    seeds = np.arange(len(states))
    rolled, stays = states.roll(seeds), (states.masks().sum(axis=1) > 1) | states.finished().all(axis=1)
    assert list(states) == singles and list(rolled[stays]) == list(states[stays])
    assert ((rolled.masks().sum(axis=1) > 1) | rolled.finished().all(axis=1)).all()
    assert list(states[::-1].roll(seeds[::-1]))[::-1] == list(rolled) != list(states.roll(seeds + 100))


def test_roll_throws_each_pair_of_dice_as_often_as_the_rules_say():
    start = StateArray(stormenv.load("royale"), [position([2, 3, 4, 5], holds={0: ["med_kit"]})])
    rolled = start[np.zeros(7200, int)].roll(np.arange(7200))
    counts = np.bincount(6 * rolled["face"] + rolled["roll"] - 1)
    assert chisquare(counts, np.repeat([400, 400, 200, 200], 6)).pvalue > 0.001


def test_states_of_another_game_and_seats_out_of_range_are_refused():
    singles, states = sample()
    with pytest.raises(ValueError, match="not a state of royale"):
        StateArray(stormenv.load("royale"), singles)
    for seats in (-1, 3, [0], 0.5):
        with pytest.raises(ValueError, match="seats"):
            states.observe(seats)
