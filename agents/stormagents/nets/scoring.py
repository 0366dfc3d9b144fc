"""The block policy's last layer: a logit for each legal action, from the features of the entities that it names.

`plain_scores` defines it. On a CPU, torch spends half of all training time gathering its mostly empty inputs, so there
the same sums are compiled. They also make a position's logits independent of its company, to the last bit.
"""

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from stormagents.nets.action_features import ActionFeatures
from stormagents.nets.sparse import add, add_product, add_transposed_product, filled, rectify
from stormenv.jit import Array, kernel
from stormenv.jit.lanes import LANES, dot


class Terms(NamedTuple):
    """The layer's learned inputs, or their gradients. All have one width."""

    context: Any
    """A row a position."""
    features: Any
    """A row for each column of `ActionFeatures.cells`."""
    biases: Any
    """A row an action, like `readouts`."""
    readouts: Any


def plain_scores(terms: Terms, cells: Tensor, observations: Tensor, rows: Tensor, actions: Tensor) -> Tensor:
    # Indexing would do, but on a GPU its gradient adds up a repeated row's terms one at a time.
    lookup = nn.functional.embedding
    named = nn.functional.pad(observations, (0, 1))[rows[:, None], cells[actions]]
    hidden = (lookup(rows, terms.context) + lookup(actions, terms.biases) + named @ terms.features).relu()
    return (hidden * lookup(actions, terms.readouts)).sum(1)


def compiled_scores(
    terms: Terms, layout: ActionFeatures, observations: Tensor, rows: Tensor, actions: Tensor
) -> Tensor:
    pairs = Pairs(_array(observations), _array(rows), _array(actions), layout.cells, layout.used)
    in_range = _all_below(pairs.rows, len(observations)) and _all_below(pairs.actions, len(layout.cells))
    if observations.shape[1] != layout.size or len(rows) != len(actions) or not in_range:
        raise ValueError(f"observations of shape {pairs.observations.shape} do not fit this network or its choices")
    return _CompiledScores.apply(pairs, *map(filled, terms))


class Pairs(NamedTuple):
    """Which actions to score in which rows, and the arrays of `ActionFeatures`."""

    observations: Array
    rows: Array
    actions: Array
    cells: Array
    used: Array


def scores(terms: Terms, pairs: Pairs) -> Array:
    """From arrays that are `filled`. The context may have further columns."""
    logits = np.empty(len(pairs.rows), np.float32)
    _forward(terms, pairs, *_room(terms, 1), logits)
    return logits


def _room(terms: Terms, pairs: int) -> tuple[Array, Array]:
    """For the features that each pair names, and for its hidden units."""
    columns, width = terms.features.shape
    return np.empty((pairs, max(columns, LANES)), np.float32), np.empty((pairs, width), np.float32)


class _CompiledScores(torch.autograd.Function):
    @staticmethod
    def forward(saved: Any, pairs: Pairs, *terms: Tensor) -> Tensor:
        saved.terms, saved.pairs = Terms(*map(_array, terms)), pairs
        return torch.from_numpy(scores(saved.terms, pairs))

    @staticmethod
    def backward(saved: Any, *logit_gradients: Tensor) -> Any:
        gradients = [torch.zeros(term.shape, dtype=torch.float32) for term in saved.terms]
        live, upstream = np.empty(len(saved.terms.features), np.int64), _array(logit_gradients[0])
        _backward(saved.terms, saved.pairs, *_room(saved.terms, LANES), live, upstream, Terms(*map(_array, gradients)))
        return None, *gradients


def _array(tensor: Tensor) -> Array:
    return tensor.detach().contiguous().numpy()


def _all_below(indices: Array, limit: int) -> bool:
    return not len(indices) or (indices.min() >= 0 and indices.max() < limit)


@kernel
def _fill(terms: Terms, pairs: Pairs, pair: int, named: Array, hidden: Array) -> None:
    row, action = pairs.rows[pair], pairs.actions[pair]
    context, bias, seen, cells = terms.context[row], terms.biases[action], pairs.observations[row], pairs.cells[action]
    for column in range(len(named)):
        named[column] = 0
    for column in pairs.used[action]:
        if column < 0:
            break
        named[column] = seen[np.uint64(cells[column])]
    for unit in range(len(hidden)):
        hidden[unit] = context[unit] + bias[unit]
    add_product(hidden, named, terms.features, False)
    rectify(hidden)


@kernel
def _forward(terms: Terms, pairs: Pairs, named: Array, hidden: Array, logits: Array) -> None:
    for pair in range(len(logits)):
        _fill(terms, pairs, pair, named[0], hidden[0])
        logits[pair] = 0
        for start in range(0, hidden.shape[1], LANES):
            logits[pair] += dot(hidden[0], terms.readouts[pairs.actions[pair]], start)


@kernel
def _backward(
    terms: Terms, pairs: Pairs, named: Array, hidden: Array, live: Array, logit_gradients: Array, gradients: Terms
) -> None:
    for first in range(0, len(logit_gradients), LANES):
        count = min(len(logit_gradients) - first, LANES)
        for pair in range(first, first + count):
            action, upstream, units = pairs.actions[pair], logit_gradients[pair], hidden[pair - first]
            readout = terms.readouts[action]
            _fill(terms, pairs, pair, named[pair - first], units)
            add(gradients.readouts[action], units, upstream)
            for unit in range(len(units)):  # each unit is replaced by its gradient
                units[unit] = readout[unit] * (upstream if units[unit] > 0 else np.float32(0))
            add(gradients.context[pairs.rows[pair]], units, 1.0)
            add(gradients.biases[action], units, 1.0)
        add_transposed_product(gradients.features, named[:count], hidden, live)
