"""Planning where there are secrets: plan in several positions that the mover cannot tell apart, and average."""

import zlib
from collections.abc import Callable

import numpy as np

from stormenv import StateArray
from stormenv.core.state_array import as_bytes
from stormenv.jit import Array


def averaged(plan: Callable[[StateArray], tuple[Array, Array]], states: StateArray, samples: int) -> list[Array]:
    """The mean of `plan`'s values and action values. At a decision it depends only on what the mover knows."""
    drawn = _samples(states, samples)
    _, distinct, copies = np.unique(as_bytes(drawn.records), return_index=True, return_inverse=True)
    values, action_values = (each[copies].reshape(samples, len(states), -1) for each in plan(drawn[distinct]))
    return [values.mean(axis=0), _filled(action_values).mean(axis=0)]


def _samples(states: StateArray, samples: int) -> StateArray:
    """Sample after sample. Where no seat decides, each is the position as it is."""
    deciding = states.to_move >= 0
    decisions, parts = states[deciding], []
    seeds = np.array([zlib.crc32(view.tobytes()) for view in decisions.observe(decisions.to_move)], np.int64)
    for sample in range(samples):
        parts.append(states[:])
        parts[-1][deciding] = decisions.resample(decisions.to_move, seeds * samples + sample)
    return StateArray.concatenate(parts)


def _filled(action_values: Array) -> Array:
    """An action that only some samples followed up is taken, in each of the others, to be as bad as its worst."""
    followed = np.isfinite(action_values)
    worst = np.where(followed, action_values, np.inf).min(axis=2, keepdims=True)
    return np.where(~followed & followed.any(axis=0) & np.isfinite(worst), worst, action_values)
