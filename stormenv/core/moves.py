"""The list in which a game's rules put the legal actions, or the outcomes of chance."""

import numpy as np

from stormenv.core.constants import MAX_MOVES
from stormenv.jit import Record, kernel, record

MOVES = record(
    "moves",
    count=np.int64,
    stream=np.int64,
    whose=np.int64,
    block=(np.int16, MAX_MOVES + 1),
    index=(np.int16, MAX_MOVES + 1),
    weight=(np.float64, MAX_MOVES + 1),
)


@kernel
def allow(moves: Record, block: int, index: int = 0) -> None:
    """List a legal action."""
    position = moves.count
    moves.block[position] = block
    moves.index[position] = index
    moves.count = position + 1


@kernel
def allow_if(is_legal: bool, moves: Record, block: int, index: int = 0) -> None:
    """`allow` with no branch, for conditions that a processor cannot predict."""
    allow(moves, block, index)
    moves.count -= not is_legal


@kernel
def weigh(moves: Record, block: int, index: int, weight: float) -> None:
    """List an outcome, whose probability is its share of all the weights. One of weight 0 is left out."""
    moves.weight[moves.count] = weight
    allow_if(weight > 0, moves, block, index)


@kernel
def weigh_evenly(moves: Record, block: int, outcomes: int) -> None:
    """List a block's first `outcomes` entries as equally likely."""
    for index in range(outcomes):
        weigh(moves, block, index, 1)


@kernel
def draw_on(moves: Record, luck: int, whose: int) -> None:
    """Say which stream this chance node draws on: `luck` is its kind, from 0 to 7, and `whose` a seat, or 0 if shared.

    So a seat's nth roll is the same however the game has gone, and compared agents meet common random numbers.
    """
    moves.stream = luck
    moves.whose = whose
