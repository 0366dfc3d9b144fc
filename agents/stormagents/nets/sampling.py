"""Drawing actions from a network's logits."""

import math

import numpy as np

from stormenv.core.generator import uniform
from stormenv.jit import Array, kernel


def sample(logits: Array, rows: Array, keys: Array) -> tuple[Array, Array]:
    """For each row, the position among the choices of one drawn with its key, and that choice's log-probability."""
    picks, log_probabilities = np.empty(len(keys), np.int64), np.empty(len(keys), np.float32)
    _sample(logits, rows, keys, picks, log_probabilities)
    return picks, log_probabilities


@kernel
def _sample(logits: Array, rows: Array, keys: Array, picks: Array, log_probabilities: Array) -> None:
    first = 0
    for row in range(len(keys)):
        stop, highest = first, -math.inf
        while stop < len(rows) and rows[stop] == row:
            highest = max(highest, float(logits[stop]))
            stop += 1
        total = 0.0
        for choice in range(first, stop):
            total += math.exp(logits[choice] - highest)
        left, picked = uniform(keys[row]) * total, first
        while picked < stop - 1:
            left -= math.exp(logits[picked] - highest)
            if left < 0:
                break
            picked += 1
        picks[row] = picked
        log_probabilities[row] = logits[picked] - highest - math.log(total)
        first = stop
