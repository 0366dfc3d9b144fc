"""The block policy's last layer: a logit for each legal action, from the features of the entities that it names.

`plain_scores` defines it. On a CPU, torch spends half of all training time gathering its mostly empty inputs, so there
the same sums are compiled. They also make a position's logits independent of its company, to the last bit.
"""

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from stormagents.nets.action_features import ActionFeatures
from stormenv.jit import Array, kernel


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
    return _CompiledScores.apply(layout, observations, rows, actions, *terms)


class _Pairs(NamedTuple):
    observations: Array
    rows: Array
    actions: Array
    cells: Array
    used: Array
    hidden: Array


class _CompiledScores(torch.autograd.Function):
    @staticmethod
    def forward(
        saved: Any, layout: ActionFeatures, observations: Tensor, rows: Tensor, actions: Tensor, *given: Tensor
    ) -> Tensor:
        terms = Terms(*map(_array, given))
        hidden, logits = np.empty((len(rows), terms.context.shape[1]), np.float32), torch.empty(len(rows))
        pairs = _Pairs(_array(observations), _array(rows), _array(actions), layout.cells, layout.used, hidden)
        in_range = _all_below(pairs.rows, len(observations)) and _all_below(pairs.actions, len(layout.cells))
        if observations.shape[1] != layout.size or len(rows) != len(actions) or not in_range:
            raise ValueError(f"observations of shape {pairs.observations.shape} do not fit this network or its choices")
        _forward(terms, pairs, logits.numpy())
        saved.terms, saved.pairs = terms, pairs
        return logits

    @staticmethod
    def backward(saved: Any, *slopes: Tensor) -> Any:
        gradients = Terms(*map(np.zeros_like, saved.terms))
        _backward(saved.terms, saved.pairs, _array(slopes[0]), np.empty_like(saved.terms.readouts[0]), gradients)
        return None, None, None, None, *map(torch.from_numpy, gradients)


def _array(tensor: Tensor) -> Array:
    return tensor.detach().contiguous().numpy()


def _all_below(indices: Array, limit: int) -> bool:
    return not len(indices) or (indices.min() >= 0 and indices.max() < limit)


@kernel
def _add(total: Array, term: Array, times: Any) -> None:
    for unit in range(len(total)):
        total[unit] += np.float32(times) * term[unit]


@kernel
def _forward(terms: Terms, pairs: _Pairs, logits: Array) -> None:
    for pair in range(len(logits)):
        row, action, hidden = pairs.rows[pair], pairs.actions[pair], pairs.hidden[pair]
        context, bias, readout = terms.context[row], terms.biases[action], terms.readouts[action]
        for unit in range(len(hidden)):
            hidden[unit] = context[unit] + bias[unit]
        for column in pairs.used[action]:
            if column < 0:
                break
            value = pairs.observations[row, pairs.cells[action, column]]
            if value != 0:
                _add(hidden, terms.features[column], value)
        for unit in range(len(hidden)):
            hidden[unit] = np.float32(0) if hidden[unit] < 0 else hidden[unit]
        logit = np.float32(0)
        for unit in range(len(hidden)):
            logit += hidden[unit] * readout[unit]
        logits[pair] = logit


@kernel
def _backward(terms: Terms, pairs: _Pairs, slopes: Array, inner: Array, gradients: Terms) -> None:
    for pair in range(len(slopes)):
        row, action, hidden, slope = pairs.rows[pair], pairs.actions[pair], pairs.hidden[pair], slopes[pair]
        readout = terms.readouts[action]
        for unit in range(len(hidden)):
            inner[unit] = readout[unit] * (slope if hidden[unit] > 0 else np.float32(0))
        _add(gradients.readouts[action], hidden, slope)
        _add(gradients.context[row], inner, 1.0)
        _add(gradients.biases[action], inner, 1.0)
        for column in pairs.used[action]:
            if column < 0:
                break
            value = pairs.observations[row, pairs.cells[action, column]]
            if value != 0:
                _add(gradients.features[column], inner, value)
