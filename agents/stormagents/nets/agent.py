"""A network as an agent."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import torch

from stormagents.agent import KeyedAgent, MixedAgent
from stormagents.nets.checkpoint import Metadata
from stormagents.nets.networks import Network, log_softmax
from stormagents.nets.observer import Observer
from stormagents.nets.running import Inference, Outputs, SparseInference, inference_of
from stormagents.nets.sampling import sample
from stormenv import Game, StateArray
from stormenv.io import InputError
from stormenv.jit import Array

CHUNK = 64
"""Positions go through torch this many at a time, padded, so that none is affected by its company."""

_SPARSE_CHUNK = 256

Logits = tuple[slice, Outputs]
"""Of one chunk."""


class PolicyAgent(KeyedAgent):
    """What policies with and without memory share."""

    _inference: Inference | None = None
    _weights: list[torch.nn.Parameter]
    _seen: list[tuple[int, int]]

    def __init__(
        self,
        network: Network,
        metadata: Metadata,
        game: Game,
        seed: int = 0,
        *,
        deterministic: bool = False,
        **about: Any,
    ) -> None:
        super().__init__(game, seed)
        self.network = network
        self.metadata = self.facts = metadata  # `facts` is its released name
        self.observer = Observer(game, metadata.encoding, metadata.vary)
        self.deterministic = deterministic
        self.name = about.get("name", "network")
        self.chunk: int | None = CHUNK
        """None takes all positions at once. It is quicker, but their last digits then depend on each other."""
        self._about = about

    @property
    def inference(self) -> Inference:
        """It follows a `network` that is replaced, or whose weights are loaded or edited."""
        if self._inference is None or self._inference.network is not self.network or self._seen != self._edits():
            self._inference, self._weights = inference_of(self.network), list(self.network.parameters())
            self._seen = self._edits()
        return self._inference

    def _edits(self) -> list[tuple[int, int]]:
        return [(each.data_ptr(), 0 if each.is_inference() else each._version) for each in self._weights]

    def about(self) -> dict[str, Any]:
        metadata = self.metadata.about("imitated")
        metadata |= self.metadata.architecture.model_dump(include={"memory"})
        return {"name": self.name, **self._about, **metadata, "sampling": "argmax" if self.deterministic else "sampled"}

    def check_game(self, game: Game) -> None:
        super().check_game(game)
        if game is not self.game:
            if not self.metadata.fits(game):
                raise InputError(f"{self.name} was trained with other actions or observations than these options give")
            self.game = game

    def _actions(self, states: StateArray, chunks: Iterable[Logits], keys: Array) -> Array:
        if self.deterministic:
            return _chances(states, chunks).argmax(axis=1)
        actions = np.empty(len(states), np.int64)
        for part, outputs in chunks:
            actions[part] = outputs.actions[sample(outputs.logits, outputs.rows, keys[part])[0]]
        return actions

    def _distributions(self, states: StateArray, chunks: Iterable[Logits]) -> Array:
        chances = _chances(states, chunks)
        if self.deterministic:
            return (np.arange(chances.shape[1]) == chances.argmax(axis=1)[:, None]).astype(np.float64)
        return chances


class NetworkAgent(PolicyAgent, MixedAgent):
    def decide(self, states: StateArray, keys: Array) -> Array:
        return self._actions(states, self._logits(states), keys)

    def distributions(self, states: StateArray) -> Array:
        return self._distributions(states, self._logits(states))

    def chances(self, states: StateArray) -> Array:
        """The policy's own probabilities."""
        return _chances(states, self._logits(states))

    def values(self, states: StateArray) -> Array:
        """(len(states), num_players): the critic's estimate of each seat's return. It was trained on decisions."""
        viewers, seats = np.maximum(states.to_move, 0), states.game.num_players
        relative = self.values_seen_by(states, viewers)
        if states.game.cooperative:
            return np.repeat(relative[:, :1], seats, axis=1)
        return np.take_along_axis(relative, (np.arange(seats) - viewers[:, None]) % seats, 1)

    def values_seen_by(self, states: StateArray, viewers: Array) -> Array:
        """The returns that the critic expects for each viewer, and then for the seats after it."""
        relative = np.empty((len(states), states.game.num_players))
        inference = self.inference
        for part, observations in self._chunks(states, viewers, inference):
            values = inference.values(observations)[: part.stop - part.start, : relative.shape[1]]
            relative[part] = values / self.metadata.reward_scale
        if self.metadata.shaping:
            relative[:, 0] += self.metadata.shaping * states.potentials(viewers)
        return relative

    def _logits(self, states: StateArray) -> Iterator[Logits]:
        masks, inference = states.masks(), self.inference
        for part, observations in self._chunks(states, states.to_move, inference):
            yield part, inference(observations, masks[part])

    def _chunks(self, states: StateArray, seats: Array, inference: Inference) -> Iterator[tuple[slice, Array]]:
        if isinstance(inference, SparseInference):
            return in_chunks(states, seats, self.observer, _SPARSE_CHUNK, padded=False)
        return in_chunks(states, seats, self.observer, self.chunk)


def _chances(states: StateArray, chunks: Iterable[Logits]) -> Array:
    chances = np.zeros((len(states), states.game.num_actions))
    for part, (rows, actions, logits, *_) in chunks:
        log_chances = log_softmax(torch.from_numpy(logits).double(), torch.from_numpy(rows), part.stop - part.start)
        chances[part][rows, actions] = np.exp(log_chances.numpy())
    return chances


def in_chunks(
    states: StateArray, seats: Array, view: Observer | str, size: int | None = CHUNK, *, padded: bool = True
) -> Iterator[tuple[slice, Array]]:
    """The rows of each chunk, and their observations, by an encoding's name too, padded with zeros to `size`."""
    observer = Observer(states.game, view, {}) if isinstance(view, str) else view
    size = size or max(len(states), 1)
    for start in range(0, len(states), size):
        part = slice(start, min(start + size, len(states)))
        cells = observer(states if len(states) <= size else states[part], seats[part])
        if padded and len(cells) < size:
            cells = np.concatenate([cells, np.zeros((size - len(cells), *cells.shape[1:]), np.float32)])
        yield part, cells
