"""Checks that every game must pass. Each takes a loaded game and raises AssertionError on a fault.

@pytest.mark.parametrize("check", stormenv.conformance.CHECKS)
def test_conformance(check):
    check(stormenv.load("my_game"))
"""

import contextlib
import hashlib
import json
import math
import os
import pickle
import random
import subprocess
import sys
import warnings
from collections.abc import Callable, Iterator

import numpy as np

from stormenv.conformance.playouts import GAMES, MOST_GAMES, MOST_NODES, moves_of, playout
from stormenv.conformance.secrets import resampling_has_the_right_frequencies, secrets_stay_secret
from stormenv.core import engine
from stormenv.core.batch import Batch
from stormenv.core.constants import CHANCE, TERMINAL
from stormenv.core.game import Game, State, whole_view
from stormenv.core.generator import seed_key
from stormenv.core.state_array import StateArray

__all__ = ["CHECKS", "playout"]


def _nodes(game: Game) -> Iterator[State]:
    for seed in range(GAMES):
        yield from playout(game, seed)


def names_are_unique(game: Game) -> None:
    features = [game.encoding_named(name).layout.names for name in game.encoding_names]
    for names in (game.action_names, game.outcome_names, *features):
        assert len(set(names)) == len(names), f"a name is repeated among {names}"


def each_node_offers_the_right_kind_of_move(game: Game) -> None:
    for state in _nodes(game):
        actions, outcomes = state.legal_actions(), dict(state.chance_outcomes())
        assert bool(actions) == (0 <= state.to_move < game.num_players), state
        assert len(set(actions)) == len(actions) and set(actions) <= set(range(game.num_actions)), state
        if state.to_move == CHANCE:
            assert len(outcomes) == len(state.chance_outcomes()), f"an outcome is listed twice\n{state}"
            assert set(outcomes) <= set(range(len(game.outcome_names))), state
            assert math.isclose(sum(outcomes.values()), 1) and min(outcomes.values()) > 0, state


def clones_and_dicts_round_trip(game: Game) -> None:
    for state in _nodes(game):
        before = bytes(state)
        assert bytes(game.from_dict(json.loads(json.dumps(state.to_dict())))) == before, state
        if state.to_move != TERMINAL:
            state.clone().apply((state.legal_actions() or state.chance_outcomes()[0])[0])
            assert bytes(state) == before, "playing on a clone changed the original"


def returns_are_final_and_sum_as_they_should(game: Game) -> None:
    for seed in range(4 * GAMES):
        history = [state.returns() for state in playout(game, seed)]
        final = history[-1]
        assert all(early in (0, last) for returns in history for early, last in zip(returns, final, strict=True))
        assert len(set(final)) == 1 if game.cooperative else abs(sum(final)) < 1e-9, final


def observations_stay_in_their_space(game: Game) -> None:
    for state in _nodes(game):
        for name in game.encoding_names:
            for seat in range(game.num_players):
                view = state.observation(seat, name).ravel()
                outside = np.flatnonzero(~((view >= 0) & (view <= 1)))
                assert not len(outside), f"{game.encoding_named(name).layout.names[outside[0]]} is {view[outside[0]]}"


def observations_tell_positions_apart(game: Game) -> None:
    """Positions that differ in any field, and in as few others as the rules allow, look different in every encoding.

    This also covers fields that cannot change alone, or that only chance nodes use. It warns of any that it
    found no way to change.
    """
    rng, fields = random.Random(0), _fields(game)
    changes: dict[str, list[tuple[State, State]]] = {name: [] for name in fields}
    for seed in range(MOST_GAMES):
        nodes = list(playout(game, seed))[:-1]
        records = StateArray(game, nodes).records
        for name in fields:
            values = records[name].reshape(len(nodes), -1)
            changes[name] += [(nodes[n], nodes[n + 1]) for n in np.flatnonzero((values[1:] != values[:-1]).any(axis=1))]
            if not changes[name]:
                tried = [(state, _nudged(state, name, rng)) for state in rng.choices(nodes, k=10)]
                changes[name] += [(state, changed) for state, changed in tried if changed]
        if seed + 1 >= GAMES and all(changes.values()):
            break
    for name, pairs in changes.items():
        for pair in rng.sample(pairs, min(len(pairs), 12)):
            (state, other), seat = rng.sample(pair, 2), rng.randrange(game.num_players)
            borrowed = _with(state, name, rng.choice(rng.choice(pairs)).record[name])
            near = (_nearest(state, other, name), _nudged(state, name, rng), borrowed)
            for changed in [each for each in near if each and each != state]:
                for encoding in game.encoding_names:
                    _assert_told_apart(state, changed, seat, encoding)
    if unchanged := ", ".join(name for name in fields if not changes[name]):
        warnings.warn(f"{game.id}: {unchanged} never changed in {MOST_GAMES} games of random play", stacklevel=2)


def _fields(game: Game) -> list[str]:
    return list(game.definition.state.in_use(game.rules))


def _with(state: State, name: str, value: object) -> State | None:
    """A copy with another value in one field, if the game accepts that."""
    changed = state.clone()
    changed.record[name] = value
    with contextlib.suppress(ValueError):
        return changed if state.game.from_dict(changed.to_dict()) == changed else None
    return None


def _nudged(state: State, name: str, rng: random.Random) -> State | None:
    value = np.array(state.record[name])
    value.flat[rng.randrange(value.size)] += rng.choice((-1, 1))
    return _with(state, name, value)


def _nearest(state: State, other: State, kept: str) -> State:
    """`other`, with `state`'s values in as many fields but `kept` as the game accepts."""
    for name in _differences(state, other) * 2:  # twice, since one field can hold another in place
        if name != kept and not np.array_equal(state.record[name], other.record[name]):
            other = _with(other, name, state.record[name]) or other
    return other


def _differences(state: State, other: State) -> list[str]:
    return [name for name in _fields(state.game) if not np.array_equal(state.record[name], other.record[name])]


def _assert_told_apart(state: State, other: State, seat: int, encoding: str) -> None:
    """What is a secret from this seat must reach some other."""
    is_secret = state.resample(seat, 0) == other.resample(seat, 0)
    ours, theirs = (whole_view(s, encoding) if is_secret else s.observation(seat, encoding) for s in (state, other))
    if np.array_equal(ours, theirs):
        hidden = ", ".join(f"{key} {state.record[key]} or {other.record[key]}" for key in _differences(state, other))
        raise AssertionError(
            f"{encoding} hides {hidden} from {'every seat' if is_secret else f'seat {seat}'} in\n{state}"
        )


def every_node_can_be_put_in_words(game: Game) -> None:
    for state in _nodes(game):
        moves = moves_of(state)
        assert state.describe() and all(state.tell(move) for move in moves[:2] + moves[-2:])
        assert all(event.text for move in moves[:1] + moves[-1:] for event in state.events(move))
        if state.to_move == TERMINAL and game.definition.ending:
            assert game.definition.ending(state)


def the_batch_equals_single_states(game: Game) -> None:
    """Masks, observations and rewards too. The single states take the same dice one node at a time."""
    size, rng = 4, random.Random(0)
    batch = Batch(game, size, seed=7, autoreset=False)
    states, deals = [game.new_state() for _ in range(size)], np.zeros(size, engine.DEAL)
    for row in range(size):
        engine.shuffle(deals[row], seed_key(7, "play"), row)
    paid = np.zeros((size, game.num_players))
    while True:
        actions = np.zeros(size, np.int64)
        for row, state in enumerate(states):
            while (move := engine.automatic_move(state.record, game.rules, deals[row])) >= 0:
                state.apply(move)
            assert batch.state(row) == state and batch.to_move[row] == state.to_move
            assert np.flatnonzero(batch.masks[row]).tolist() == state.legal_actions()
            assert np.allclose(paid[row], state.returns())
            if state.to_move != TERMINAL:
                assert np.array_equal(batch.observations[row], state.observation(state.to_move))
                actions[row] = rng.choice(state.legal_actions())
                state.apply(actions[row])
        if (batch.to_move == TERMINAL).all():
            return
        paid += batch.step(actions).rewards


def agents_that_do_nothing_finish(game: Game) -> None:
    for pick in (lambda masks: masks.argmax(1), lambda masks: masks.shape[1] - 1 - masks[:, ::-1].argmax(1)):
        batch = Batch(game, 8, autoreset=False)
        for _ in range(MOST_NODES):
            if (batch.to_move == TERMINAL).all():
                break
            batch.step(pick(batch.masks))
        assert (batch.to_move == TERMINAL).all(), "always taking the first or last legal action never ends the game"


def trace(game: Game, steps: int = 250) -> str:
    """A digest of the states, rewards and observations of a seeded batch."""
    batch, rng, digest = Batch(game, 2, seed=3), np.random.default_rng(0), hashlib.sha256()
    for _ in range(steps):
        result = batch.step((rng.random(batch.masks.shape) * batch.masks).argmax(1))
        # Python and machine code may round a last bit differently. The offset keeps simple fractions off an edge.
        views = np.floor(batch.observations.astype(np.float64) * 509 + 0.3137)
        digest.update(batch.games.states.tobytes() + result.rewards.round(4).tobytes() + views.tobytes())
    return digest.hexdigest()


def the_jit_on_equals_the_jit_off(game: Game) -> None:
    program = "import pickle, sys, stormenv.conformance as c; print(c.trace(pickle.load(sys.stdin.buffer)))"
    plain = subprocess.run(
        [sys.executable, "-W", "error::RuntimeWarning", "-c", program],
        input=pickle.dumps(game),
        capture_output=True,
        env=os.environ | {"NUMBA_DISABLE_JIT": "1", "PYTHONPATH": os.pathsep.join(sys.path)},
    )
    assert plain.stdout.decode().strip() == trace(game), plain.stderr.decode()


CHECKS: tuple[Callable[[Game], None], ...] = (
    names_are_unique,
    each_node_offers_the_right_kind_of_move,
    clones_and_dicts_round_trip,
    returns_are_final_and_sum_as_they_should,
    observations_stay_in_their_space,
    observations_tell_positions_apart,
    every_node_can_be_put_in_words,
    secrets_stay_secret,
    resampling_has_the_right_frequencies,
    the_batch_equals_single_states,
    agents_that_do_nothing_finish,
    the_jit_on_equals_the_jit_off,
)
"""The checks that every game must pass."""
