"""Linear layers and ReLUs as kernels that skip zeros, which most features and half of all units are.

On a CPU, that is faster than torch for layers that fit the cache. A row's outputs are also independent
of its company, to the last bit.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from stormenv.jit import Array, kernel
from stormenv.jit.lanes import LANES, add_rows, nonzero_lanes

WIDEST = 256
"""Wider layers overflow the cache, and then torch's dense products are quicker."""
_ROWS_WORTH_ALIGNING = 16
ROWS_AT_ONCE = 128
"""A block of weights serves this many rows while it is in the nearest cache."""


class SparseLinear(nn.Linear):
    """A linear layer for inputs that are mostly zero. It is `nn.Linear`, but on a CPU kernels stand in for torch."""

    def forward(self, inputs: Tensor) -> Tensor:
        if not (takes_kernels(inputs) and self.out_features <= WIDEST and inputs.shape[-1] == self.in_features):
            return super().forward(inputs)
        return _SparseProduct.apply(inputs.contiguous(), self.weight, self.bias)


def takes_kernels(inputs: Tensor) -> bool:
    """Kernels give no gradient for their inputs, and cannot be exported."""
    is_plain = inputs.is_cpu and inputs.dtype == torch.float32 and not inputs.requires_grad
    return is_plain and not torch.compiler.is_exporting()


class _SparseProduct(torch.autograd.Function):
    @staticmethod
    def forward(saved: Any, inputs: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        saved.rows = inputs.numpy().reshape(-1, weight.shape[1])
        layer = filled(torch.cat([weight.T.contiguous(), bias[None]])).numpy()
        outputs = torch.from_numpy(outputs_of([layer], saved.rows))[:, : len(bias)]
        return outputs.reshape(*inputs.shape[:-1], len(bias)).detach()

    @staticmethod
    def backward(saved: Any, *gradients: Tensor) -> Any:
        upstream = gradients[0].reshape(len(saved.rows), gradients[0].shape[-1])
        padded = filled(upstream)
        sums = padded.new_zeros(saved.rows.shape[1], padded.shape[1])
        _add_gradient(sums.numpy(), saved.rows, padded.numpy(), np.empty(len(sums), np.int64))
        return None, sums[:, : upstream.shape[1]].T, upstream.sum(0)


def packed(*layers: nn.Linear) -> Tensor:
    """Layers on the same inputs, side by side: a row for each input, and then the biases. It is `filled`."""
    each = [torch.cat([layer.weight.T.contiguous(), layer.bias[None]]) for layer in layers]
    return filled(torch.cat(each, 1) if len(each) > 1 else each[0])


def filled(matrix: Tensor) -> Tensor:
    """With zeros after each row, up to a multiple of LANES."""
    missing = -matrix.shape[1] % LANES
    return (nn.functional.pad(matrix, (0, missing)) if missing else matrix).contiguous()


def outputs_of(layers: Sequence[Array], inputs: Array) -> Array:
    """Pass the inputs through packed layers. A ReLU follows all but the last."""
    units = np.ascontiguousarray(inputs, np.float32).reshape(len(inputs), len(layers[0]) - 1)
    for layer in layers:
        before, units = units, _room(len(units), layer.shape[1])
        _apply(layer, before, units, layer is not layers[-1])
    return units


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
def add_transposed_product(sums: Array, inputs: Array, gradients: Array, live: Array) -> None:
    """`sums += inputs.T @ gradients` for up to LANES rows. `live` has room for a number for each input that counts."""
    for index in range(len(live)):
        live[index] = 0
    for row in range(len(inputs)):
        theirs, bit = inputs[row], np.int64(1) << row
        for index in range(len(live)):
            live[index] |= bit if theirs[index] != 0 else 0
    for index in range(len(live)):
        for start in range(0, sums.shape[1] if live[index] else 0, LANES):
            add_rows(sums[index], gradients, start, live[index], inputs[:, index])


@kernel
def _add_gradient(sums: Array, inputs: Array, gradients: Array, live: Array) -> None:
    for first in range(0, len(inputs), LANES):
        add_transposed_product(sums, inputs[first : first + LANES], gradients[first : first + LANES], live)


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
