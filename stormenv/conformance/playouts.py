"""The games of random play in which the checks look for faults."""

import random
from collections.abc import Iterator

from stormenv.core.constants import CHANCE, TERMINAL
from stormenv.core.game import Game, State

GAMES = 3
MOST_GAMES = 30
MOST_NODES = 2_000_000


def playout(game: Game, seed: int) -> Iterator[State]:
    """A copy of every node of one game of random play, the last included."""
    return (state for state, _ in playout_with_moves(game, seed))


def playout_with_moves(game: Game, seed: int) -> Iterator[tuple[State, int]]:
    """Each node of `playout`, with the move that was played there. The last has -1."""
    rng, state = random.Random(seed), game.new_state()
    for _ in range(MOST_NODES):
        if state.to_move == TERMINAL:
            yield state, -1
            return
        if state.to_move == CHANCE:
            move = rng.choices(*zip(*state.chance_outcomes(), strict=True))[0]
        else:
            move = rng.choice(state.legal_actions())
        yield state.clone(), move
        state.apply(move)
    raise AssertionError(f"the game has not ended after {MOST_NODES:,} nodes")


def moves_of(state: State) -> list[int]:
    return state.legal_actions() or [outcome for outcome, _ in state.chance_outcomes()]
