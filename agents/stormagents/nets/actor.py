"""Running a policy without gradients, for training's rollouts and for agents alike."""

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import nn

from stormagents.nets.networks import Blocks, Choices, Mlp, Network, all_values, legal_pairs
from stormagents.nets.observer import Observer, appended
from stormagents.nets.reordering import places_in
from stormagents.nets.scoring import Pairs, Terms, scores
from stormagents.nets.sparse import WIDEST, filled, outputs_of, packed
from stormagents.nets.successors import Scores, SuccessorScorer
from stormenv import StateArray
from stormenv.core.constants import MAX_SEATS
from stormenv.jit import Array

CHUNK = 64
"""An agent passes positions through torch this many at a time, padded, so that none is affected by its company."""


class Outputs(NamedTuple):
    rows: Array
    """The row of each legal action, like `actions` and `logits`."""
    actions: Array
    logits: Array
    observations: Array
    values: Array
    """The value head's outputs for each row: the observer's return, and then those of the seats after it."""
    memories: Array
    """Each row's recurrent state after this observation."""
    successors: Scores | None


class Actor:
    """A network, with the weights that it has now, and what it is shown. Make another when the weights have changed."""

    def __init__(self, network: Network, observer: Observer, chunk: int | None = CHUNK) -> None:
        """With a `chunk` of None, torch takes all rows at once. That is quicker, but changes their last digits."""
        self.network, self.observer, self.chunk = network, observer, chunk
        with torch.no_grad():
            self.sparse = _SparseNetwork(network) if runs_sparse(network) else None
            self.scorer = SuccessorScorer(network.successors) if network.successors else None

    def __call__(self, states: StateArray, masks: Array, memories: Array | None = None) -> Outputs:
        """Score the actions of `masks` for the seat that is to move in each row."""
        observations, (rows, actions) = self.observer(states, states.to_move), legal_pairs(masks)
        memories = np.zeros((len(states), 0), np.float32) if memories is None else memories
        own_ids = places_in(self.observer.game.actions, states.game.actions)
        logits, values, memories = self._forward(
            observations, rows, actions if own_ids is None else own_ids[actions], memories
        )
        successors = self.scorer(states, rows, actions) if self.scorer else None
        logits = logits + successors.logits if successors else logits
        return Outputs(rows, actions, logits, observations, values, memories, successors)

    def values(self, states: StateArray, seats: Array) -> Array:
        """Give the value head's outputs for these seats' views."""
        no_memories = np.zeros((len(seats), 0), np.float32)
        return self._forward(self.observer(states, seats), seats[:0], seats[:0], no_memories)[1]

    def _forward(self, observations: Array, rows: Array, actions: Array, memories: Array) -> tuple[Array, Array, Array]:
        if self.sparse:
            return *self.sparse(observations, rows, actions), memories
        network, size, parts = self.network, self.chunk or max(len(observations), 1), []
        device = next(network.parameters()).device
        for start in range(0, max(len(observations), 1), size):
            count, own = min(size, len(observations) - start), slice(*np.searchsorted(rows, [start, start + size]))
            seen, memory = (
                torch.from_numpy(padded(each[start:], size)).to(device) for each in (observations, memories)
            )
            choices = Choices(*(torch.from_numpy(each).to(device) for each in (rows[own] - start, actions[own])))
            with torch.no_grad():
                if network.recurrence:
                    memory = network.recurrence(seen, memory)
                    seen = appended(seen, memory)
                logits, values = network(seen, choices)
            parts.append([each.cpu().numpy() for each in (logits, all_values(values)[:count], memory[:count])])
        logits, values, memories = map(np.concatenate, zip(*parts, strict=True))
        return logits, values, memories


def padded(array: Array, size: int) -> Array:
    """Give the first `size` rows, with rows of zeros for any that are missing."""
    missing = np.zeros((max(size - len(array), 0), *array.shape[1:]), array.dtype)
    return np.concatenate([array[:size], missing]) if len(missing) else array[:size]


def runs_sparse(network: Any) -> bool:
    """Say whether the kernels of `sparse` can stand in for this network's `forward`, and are quicker."""
    if type(network) not in (Blocks, Mlp) or network.recurrence:
        return False
    is_narrow = all(layer.out_features <= WIDEST for layer in _trunk(network))
    return is_narrow and network.critic.weight.is_cpu and network.critic.weight.dtype == torch.float32


class _SparseNetwork:
    """A network that `runs_sparse`. Its last layer is both heads, side by side."""

    def __init__(self, network: Any) -> None:
        self.layout = network.layout if isinstance(network, Blocks) else None
        head = network.context if self.layout else network.actor
        self.value_columns = slice(head.out_features, head.out_features + MAX_SEATS)
        self.layers = [each.detach().numpy() for each in (*map(packed, _trunk(network)), packed(head, network.critic))]
        self.terms = [filled(term).detach().numpy() for term in network.terms(None)[1:]] if self.layout else []

    def __call__(self, observations: Array, rows: Array, actions: Array) -> tuple[Array, Array]:
        flat = np.ascontiguousarray(observations, np.float32).reshape(len(observations), len(self.layers[0]) - 1)
        outputs = outputs_of(self.layers, flat)
        if self.layout is None:
            return outputs[rows, actions], outputs[:, self.value_columns]
        pairs = Pairs(flat, rows, actions, self.layout.cells, self.layout.used)
        return scores(Terms(outputs, *self.terms), pairs), outputs[:, self.value_columns]


def _trunk(network: Any) -> list[nn.Linear]:
    return [layer for layer in network.trunk if isinstance(layer, nn.Linear)]
