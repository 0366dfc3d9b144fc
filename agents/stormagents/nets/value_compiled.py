"""`ValueNetwork.forward` as a kernel, for play on a CPU.

It skips zeros, which most features and units are, and seats that are out, so it is several times faster than torch.
A position's value is also independent of its company, to the last bit.
"""

from typing import NamedTuple

import numpy as np
from torch import nn

from stormagents.nets import sparse
from stormenv.jit import Array, kernel
from stormenv.jit.lanes import LANES


class Layers(NamedTuple):
    """Each layer has a row for each input, and then its biases. Zeros fill the rows up to a multiple of LANES."""

    own: tuple[Array, ...]
    pooled: tuple[Array, ...]
    """As many. It has no rows where a layer does not pool."""


def packed(layer: nn.Module | None) -> Array:
    return sparse.packed(layer).detach().numpy() if isinstance(layer, nn.Linear) else np.zeros((0, LANES), np.float32)


def forward(layers: Layers, features: Array, playing: Array) -> Array:
    """(positions, seats): the last layer's one output, and 0 for a seat that is out."""
    widest, outputs = max(max(layer.shape) for layer in layers.own), np.zeros(playing.shape, np.float32)
    units = np.empty((2, features.shape[1] + 1, widest), np.float32)
    _forward(layers, features, playing, units, outputs)
    return outputs


@kernel
def _forward(layers: Layers, features: Array, playing: Array, units: Array, outputs: Array) -> None:
    """`units` holds two layers' in turn, before the ReLU, with a row for every seat and one for what they share."""
    seats = features.shape[1]
    for row in range(len(features)):
        for depth in range(len(layers.own)):
            own, pooled, before, after = layers.own[depth], layers.pooled[depth], units[1 - depth % 2], units[depth % 2]
            shared, biases = after[seats], own[len(own) - 1]
            for unit in range(len(biases)):
                shared[unit] = biases[unit]
            if len(pooled):
                _pool(before, playing[row], len(pooled) - 1)
                sparse.add_product(shared, before[seats], pooled[:-1], True)
                for unit in range(len(biases)):
                    shared[unit] += pooled[len(pooled) - 1, unit]
            for seat in range(seats):
                if playing[row, seat]:
                    sums = after[seat]
                    for unit in range(len(biases)):
                        sums[unit] = shared[unit]
                    sparse.add_product(sums, before[seat] if depth else features[row, seat], own[:-1], depth > 0)
                    outputs[row, seat] = sums[0]


@kernel
def _pool(units: Array, playing: Array, width: int) -> None:
    mean, count = units[len(playing)], np.float32(0)
    for seat in range(len(playing)):
        count += playing[seat]
    for unit in range(width):
        mean[unit] = 0
    for seat in range(len(playing)):
        share, theirs = np.float32(1) / count, units[seat]
        for unit in range(width if playing[seat] else 0):
            mean[unit] += share * (theirs[unit] if theirs[unit] > 0 else np.float32(0))
