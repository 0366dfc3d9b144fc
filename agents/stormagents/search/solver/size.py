"""A quick lower bound on the number of a game's states, so that a hopeless solve is refused in seconds.

If few of the positions that many random playouts reach at some depth are seen twice, many more are unseen. Chao's
estimator (1984) bounds how many from below, however uneven their chances are.
"""

import math

import numpy as np

from stormagents.search.hashing import MISSING, digest, words_of
from stormenv import TERMINAL, Game
from stormenv.core import engine
from stormenv.core.generator import mix
from stormenv.core.moves import MOVES
from stormenv.jit import Array, Record, kernel, local_copy, local_record, overwrite

_PLAYOUTS = 100_000
_DEPTHS = np.array([4, 8, 12, 16, 20, 24, 32, 40, 48, 64, 96, 128])
_SECOND_THOUGHTS = 10


def fewest_states(game: Game, roots: Array) -> int:
    """A number that the nodes reachable from `roots` fall short of only by a fluke of six standard deviations."""
    digests, walker = np.full((len(_DEPTHS), _PLAYOUTS), MISSING), np.zeros(1, roots.dtype)
    _sample(roots, game.rules, walker, words_of(walker), digests)
    return max(_chao_bound(sample[sample != MISSING]) for sample in digests)


def _chao_bound(sample: Array) -> int:
    sightings = np.unique(sample, return_counts=True)[1]
    once, twice = int(np.sum(sightings == 1)), int(np.sum(sightings == 2))
    generous_twice = (math.sqrt(twice) + 3) ** 2  # the root of a Poisson count has a standard deviation of 1/2
    return len(sightings) + int(once**2 / (2 * generous_twice))


@kernel
def _sample(roots: Array, rules: Record, walker: Array, walker_words: Array, digests: Array) -> None:
    """Note where each playout stands at each of the depths. A move that ends the game is taken back, a few times."""
    moves, state = local_record(MOVES), walker[0]
    for playout in range(digests.shape[1]):
        key, depth, noted, taken_back = mix(0, playout), 0, 0, 0
        overwrite(state, roots[key % len(roots)])
        engine.list_moves(state, rules, moves)
        while moves.count and noted < len(_DEPTHS) and taken_back < _SECOND_THOUGHTS:
            key, before = mix(key, 0), local_copy(state)
            position = key % moves.count
            engine.apply_move(state, rules, moves.block[position], moves.index[position])
            engine.play_forced(state, rules, moves)
            if state.to_move == TERMINAL:
                taken_back += 1
                overwrite(state, before)
                engine.list_moves(state, rules, moves)
                continue
            depth += 1
            if depth == _DEPTHS[noted]:
                digests[noted, playout] = digest(walker_words, 0)
                noted += 1
