"""Checks that every game must pass. Each takes a loaded game and raises AssertionError on a fault.

@pytest.mark.parametrize("check", stormenv.conformance.CHECKS)
def test_conformance(check):
    check(stormenv.load("my_game"))
"""

import hashlib
import json
import math
import os
import pickle
import random
import subprocess
import sys
from collections.abc import Callable, Iterator

import numpy as np

from stormenv.core import engine
from stormenv.core.batch import Batch
from stormenv.core.constants import CHANCE, TERMINAL
from stormenv.core.game import Game, State
from stormenv.core.generator import seed_key
from stormenv.core.moves import MOVES
from stormenv.io import InputError
from stormenv.jit import new_record

__all__ = ["CHECKS", "playout"]

GAMES = 3
MOST_NODES = 2_000_000


def playout(game: Game, seed: int) -> Iterator[State]:
    """A copy of every node of one game of random play, the last included."""
    rng, state = random.Random(seed), game.new_state()
    for _ in range(MOST_NODES):
        yield state.clone()
        if state.to_move == TERMINAL:
            return
        if state.to_move == CHANCE:
            state.apply(rng.choices(*zip(*state.chance_outcomes(), strict=True))[0])
        else:
            state.apply(rng.choice(state.legal_actions()))
    raise AssertionError(f"the game has not ended after {MOST_NODES:,} nodes")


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


def observations_show_every_field(game: Game) -> None:
    """Changing one number of a decision's state, in any way that `from_dict` accepts, changes what each seat sees."""
    rng = random.Random(0)
    decisions = [state for state in _nodes(game) if state.to_move >= 0]
    for state in rng.sample(decisions, min(len(decisions), 30)):
        for name in game.definition.state.fields:
            changed = state.clone()
            value = np.array(changed.record[name])
            value.flat[rng.randrange(value.size)] += rng.choice((-1, 1))
            changed.record[name] = value
            try:
                if game.from_dict(changed.to_dict()) != changed:
                    continue
            except (InputError, ValueError):
                continue
            seat, encoding = rng.randrange(game.num_players), rng.choice(game.encoding_names)
            same = np.array_equal(state.observation(seat, encoding), changed.observation(seat, encoding))
            assert not same, f"{encoding} hides {name}: {state.record[name]} and {value} look alike to seat {seat}"


def every_node_can_be_put_in_words(game: Game) -> None:
    for state in _nodes(game):
        moves = state.legal_actions() or [outcome for outcome, _ in state.chance_outcomes()]
        assert state.describe() and all(state.tell(move) for move in moves[:2] + moves[-2:])
        if state.to_move == TERMINAL and game.definition.ending:
            assert game.definition.ending(state)


def the_batch_equals_single_states(game: Game) -> None:
    """Masks, observations and rewards too. The single states take the same dice one node at a time."""
    size, rng = 4, random.Random(0)
    batch = Batch(game, size, seed=7, autoreset=False)
    states, deals, moves = [game.new_state() for _ in range(size)], np.zeros(size, engine.DEAL), new_record(MOVES)
    for row in range(size):
        engine.shuffle(deals[row], seed_key(7, "play"), row)
    paid = np.zeros((size, game.num_players))
    while True:
        actions = np.zeros(size, np.int64)
        for row, state in enumerate(states):
            while state.to_move == CHANCE or len(state.legal_actions()) == 1:
                engine.list_moves(state.record, game.rules, moves)
                position = engine.draw(deals[row], moves) if state.to_move == CHANCE else 0
                state.apply(engine.move_id(state.record, game.rules, moves, position))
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
    observations_show_every_field,
    every_node_can_be_put_in_words,
    the_batch_equals_single_states,
    agents_that_do_nothing_finish,
    the_jit_on_equals_the_jit_off,
)
