"""Linear layers and ReLUs as kernels that skip zeros, which most features and half of all units are.

On a CPU, that is faster than torch for layers that fit the cache. A row's outputs are also independent
of its company, to the last bit.
"""

import itertools
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from stormenv.jit import Array, kernel
from stormenv.jit.lanes import LANES, add_rows, nonzero_lanes

Result = TypeVar("Result")

_ROWS_WORTH_A_THREAD = 256
_ROWS_WORTH_ALIGNING = 16
ROWS_AT_ONCE = 128
"""A block of weights serves this many rows while it is in the nearest cache."""


class Threads:
    """Shares rows out. Unlike torch's, these threads sleep when they have no work."""

    def __init__(self, count: int) -> None:
        self.count = count
        self.helpers = ThreadPoolExecutor(count - 1) if count > 1 else None

    def map(self, work: Callable[[slice], Result], rows: int) -> list[Result]:
        """`work` on each of a few parts, which depend only on the numbers of rows and of threads."""
        count = min(self.count, rows // _ROWS_WORTH_A_THREAD)
        if count <= 1 or self.helpers is None:
            return [work(slice(0, rows))]
        first, *others = (slice(rows * part // count, rows * (part + 1) // count) for part in range(count))
        given = [self.helpers.submit(work, part) for part in others]
        results = [work(first)]
        # A helper that has found no core by now holds nobody up.
        return results + [work(part) if its.cancel() else its.result() for part, its in zip(others, given, strict=True)]


ONE_THREAD = Threads(1)


def packed(*layers: nn.Linear) -> Tensor:
    """Layers on the same inputs, side by side: a row for each input, and then the biases. It is `filled`."""
    each = [torch.cat([layer.weight.T.contiguous(), layer.bias[None]]) for layer in layers]
    return filled(torch.cat(each, 1) if len(each) > 1 else each[0])


def filled(matrix: Tensor) -> Tensor:
    """With zeros after each row, up to a multiple of LANES."""
    missing = -matrix.shape[1] % LANES
    return (nn.functional.pad(matrix, (0, missing)) if missing else matrix).contiguous()


def units_of(layers: Sequence[Array], inputs: Array, threads: Threads = ONE_THREAD) -> list[Array]:
    """The inputs, and then the outputs of each packed layer. A ReLU follows all but the last."""
    inputs = np.ascontiguousarray(inputs, np.float32).reshape(len(inputs), len(layers[0]) - 1)
    units = [inputs, *(_room(len(inputs), layer.shape[1]) for layer in layers)]

    def work(rows: slice) -> None:
        for layer, (before, after) in zip(layers, itertools.pairwise(units), strict=True):
            _apply(layer, before[rows], after[rows], layer is not layers[-1])

    threads.map(work, len(inputs))
    return units


def transposed(layer: Tensor) -> Array:
    """Slopes pass back through a packed layer as inputs pass through this one."""
    return filled(nn.functional.pad(layer.detach()[:-1].T, (0, 0, 0, 1))).numpy()


def add_gradients(
    gradients: Sequence[Array], transposes: Sequence[Array], units: Sequence[Array], slopes: Array
) -> None:
    """Add to each layer's gradient, given the slopes of the last one's outputs. The first has no transpose."""
    for depth in reversed(range(len(gradients))):
        _add_gradient(gradients[depth], units[depth], slopes, np.empty(len(gradients[depth]) - 1, np.int64))
        if depth:
            above, slopes = slopes, _room(*units[depth].shape)
            _apply(transposes[depth - 1], above, slopes, False)
            _drop_where_idle(slopes.ravel(), units[depth].ravel())


def _room(rows: int, columns: int) -> Array:
    """Torch's memory starts on a cache line, unlike NumPy's, but takes longer to get than a few rows take to fill."""
    if rows < _ROWS_WORTH_ALIGNING:
        return np.empty((rows, columns), np.float32)
    return torch.empty(rows, columns, dtype=torch.float32, device="cpu").numpy()


@kernel
def add(sums: Array, terms: Array, factor: Any) -> None:
    for unit in range(len(terms)):
        sums[unit] += np.float32(factor) * terms[unit]


@kernel
def rectify(units: Array) -> None:
    for unit in range(len(units)):
        units[unit] = np.float32(0) if units[unit] < 0 else units[unit]


@kernel
def add_product(sums: Array, inputs: Array, weights: Array, rectified: bool) -> None:
    """`sums += inputs @ weights` for one row, whose inputs first pass a ReLU if they are to be `rectified`."""
    for first in range(0, len(weights), LANES):
        _add_block(sums, inputs[first:], weights[first : first + LANES], rectified)


@kernel
def _add_block(sums: Array, inputs: Array, weights: Array, rectified: bool) -> None:
    """For up to LANES inputs. Any after those that have weights are ignored."""
    live: Any = 0
    if len(inputs) >= LANES:
        live = nonzero_lanes(inputs, 0, rectified) & ~(np.int64(-2) << (len(weights) - 1))
    else:
        for index in range(len(weights)):
            live |= np.int64(inputs[index] > 0 if rectified else inputs[index] != 0) << index
    for start in range(0, weights.shape[1] if live else 0, LANES):
        add_rows(sums, weights, start, live, inputs)


@kernel
def add_transposed_product(sums: Array, inputs: Array, slopes: Array, live: Array) -> None:
    """`sums += inputs.T @ slopes` for up to LANES rows. `live` has room for a number for each input that counts."""
    for index in range(len(live)):
        live[index] = 0
    for row in range(len(inputs)):
        theirs, bit = inputs[row], np.int64(1) << row
        for index in range(len(live)):
            live[index] |= bit if theirs[index] != 0 else 0
    for index in range(len(live)):
        for start in range(0, sums.shape[1] if live[index] else 0, LANES):
            add_rows(sums[index], slopes, start, live[index], inputs[:, index])


@kernel
def _apply(layer: Array, inputs: Array, outputs: Array, rectifies: bool) -> None:
    weights, biases = layer[:-1], layer[-1]
    for top in range(0, len(inputs), ROWS_AT_ONCE):
        before, after = inputs[top : top + ROWS_AT_ONCE], outputs[top : top + ROWS_AT_ONCE]
        for row in range(len(after)):
            for unit in range(len(biases)):
                after[row, unit] = biases[unit]
        for first in range(0, len(weights), LANES):
            for row in range(len(after)):
                _add_block(after[row], before[row][first:], weights[first : first + LANES], False)
        for row in range(len(after) if rectifies else 0):
            rectify(after[row])


@kernel
def _add_gradient(gradient: Array, inputs: Array, slopes: Array, live: Array) -> None:
    for top in range(0, len(inputs), LANES):
        theirs = slopes[top : top + LANES]
        add_transposed_product(gradient, inputs[top : top + LANES], theirs, live)
        for row in range(len(theirs)):
            add(gradient[-1], theirs[row], 1.0)


@kernel
def _drop_where_idle(slopes: Array, units: Array) -> None:
    for unit in range(len(units)):
        slopes[unit] = slopes[unit] if units[unit] > 0 else np.float32(0)
