"""A hash table of positions, by their bytes, for kernels."""

from typing import Any

import numpy as np

from stormenv.core.generator import mix
from stormenv.jit import Array, kernel

MISSING = -1

_MULTIPLIER = np.uint64(0x9FB21C651E98DF25)


def words_of(states: Array) -> Array:
    """The same memory, as a row of 64-bit words for each record."""
    return states.view(np.uint64).reshape(len(states), states.itemsize // 8)


@kernel
def digest(words: Array, row: int) -> int:
    total = np.uint64(0)
    for word in range(words.shape[1]):
        total = np.multiply(total ^ words[row, word], _MULTIPLIER)
        total ^= total >> np.uint64(32)
    return mix(total, 0)  # type: ignore[arg-type]


@kernel
def slot_of(graph: Any, words: Array, row: int) -> int:
    """The slot that holds this position, or else the empty one where it belongs.

    `graph` has the `words` of its positions, and a power of two of `slots`, each a position's number or MISSING.
    """
    last = len(graph.slots) - 1
    slot = digest(words, row) & last
    while graph.slots[slot] != MISSING:
        node, same = graph.slots[slot], True
        for word in range(words.shape[1]):
            same &= graph.words[node, word] == words[row, word]
        if same:
            break
        slot = (slot + 1) & last
    return slot
