"""Running a policy network: on the kernels of `sparse` where those are quicker, and otherwise by its own `forward`."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from stormagents.nets.networks import BlockPolicy, Choices, Mlp, Network, all_values, legal_pairs
from stormagents.nets.scoring import Pairs, Terms, add_score_gradients, scores
from stormagents.nets.sparse import ONE_THREAD, Threads, add_gradients, filled, packed, transposed, units_of
from stormenv.core.constants import MAX_SEATS
from stormenv.jit import Array

WIDEST = 256
"""Wider layers overflow the cache, and then torch's dense products are quicker."""


def runs_sparse(network: Any) -> bool:
    if type(network) not in (BlockPolicy, Mlp) or network.recurrence or network.fast:
        return False
    weights = network.critic.weight
    return (
        weights.is_cpu
        and weights.dtype == torch.float32
        and all(layer.out_features <= WIDEST for layer in _trunk(network))
    )


class Outputs(NamedTuple):
    """Each legal action's row, id and logit, and then each row's values, with a column for every seat."""

    rows: Array
    actions: Array
    logits: Array
    values: Array
    units: Sequence[Array]
    """From a sparse network: its inputs and each layer's outputs."""


class Inference:
    """A network for play, by its own `forward`."""

    def __init__(self, network: Network) -> None:
        self.network = network

    def __call__(self, observations: Array | Tensor, masks: Array | Tensor) -> Outputs:
        """The first observations each have a mask. Only values are asked of the rest."""
        seen = torch.as_tensor(observations)
        choices = Choices.of(masks, seen.device)
        with torch.inference_mode():
            logits, values = self.network(seen, choices)
        return Outputs._make([*(each.cpu().numpy() for each in (*choices, logits, all_values(values))), ()])

    def values(self, observations: Array | Tensor) -> Array:
        return self(observations, np.zeros((0, 1), bool)).values


class SparseInference(Inference):
    """A network that `runs_sparse`, with the weights that it has now. Its last layer is both heads, side by side."""

    def __init__(self, network: Any, threads: Threads = ONE_THREAD) -> None:
        super().__init__(network)
        self.threads = threads
        self.layout = network.layout if isinstance(network, BlockPolicy) else None
        head = network.context if self.layout else network.actor
        self.value_columns = slice(head.out_features, head.out_features + MAX_SEATS)
        self.layer_weights = [*map(packed, _trunk(network)), packed(head, network.critic)]
        self.term_weights = [filled(term) for term in network.terms(None)[1:]] if self.layout else []
        self.layers, self.terms = _arrays(self.layer_weights), _arrays(self.term_weights)

    def __call__(self, observations: Array | Tensor, masks: Array | Tensor) -> Outputs:
        rows, actions = legal_pairs(np.asarray(masks))
        units = units_of(self.layers, np.asarray(observations), self.threads)
        logits = scores(*self._scored(units, rows, actions)) if self.layout else units[-1][rows, actions]
        return Outputs(rows, actions, logits, units[-1][:, self.value_columns], units)

    def _scored(self, units: Sequence[Array], rows: Array, actions: Array) -> tuple[Terms, Pairs]:
        assert self.layout
        return Terms(units[-1], *self.terms), Pairs(units[0], rows, actions, self.layout.cells, self.layout.used)


class Backpropagation(SparseInference):
    """Adds up a gradient from a few rows at a time, so that they are still in the cache on the way back."""

    def __init__(self, network: Network) -> None:
        super().__init__(network)
        self.transposes = [transposed(layer) for layer in self.layer_weights[1:]]

    def zeros(self) -> list[Array]:
        return _arrays([torch.zeros_like(weights) for weights in self.layer_weights + self.term_weights])

    def add(self, gradient: list[Array], outputs: Outputs, logit_slopes: Array, value_slopes: Array) -> None:
        slopes, depth = torch.zeros(outputs.units[-1].shape, dtype=torch.float32).numpy(), len(self.layers)
        if self.layout:
            terms, pairs = self._scored(outputs.units, outputs.rows, outputs.actions)
            add_score_gradients(Terms(slopes, *gradient[depth:]), terms, pairs, logit_slopes)
        else:
            slopes[outputs.rows, outputs.actions] = logit_slopes
        slopes[:, self.value_columns] = value_slopes
        add_gradients(gradient[:depth], self.transposes, outputs.units, slopes)

    def backward(self, gradients: Sequence[list[Array]]) -> None:
        """Add these to the `grad` of the network's parameters."""
        totals = [torch.from_numpy(sum(others, first)) for first, *others in zip(*gradients, strict=True)]
        torch.autograd.backward(self.layer_weights + self.term_weights, totals)


def inference_of(network: Network, threads: Threads = ONE_THREAD) -> Inference:
    """The quickest. Make another when the weights have changed."""
    with torch.no_grad():
        return SparseInference(network, threads) if runs_sparse(network) else Inference(network)


def _arrays(tensors: Sequence[Tensor]) -> list[Array]:
    return [tensor.detach().numpy() for tensor in tensors]


def _trunk(network: Any) -> list[nn.Linear]:
    return [layer for layer in network.trunk if isinstance(layer, nn.Linear)]
