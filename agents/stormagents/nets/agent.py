"""A network as an agent."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import torch

from stormagents.agent import KeyedAgent, MixedAgent
from stormagents.nets.checkpoint import Metadata
from stormagents.nets.networks import Choices, Network, all_values, log_softmax
from stormagents.nets.observer import Observer
from stormagents.nets.sampling import sample
from stormenv import Game, StateArray
from stormenv.io import InputError
from stormenv.jit import Array

CHUNK = 64
"""Positions go through the network this many at a time, padded, so that none is affected by its company."""


Logits = tuple[slice, Choices, torch.Tensor]
"""Of one chunk."""


class PolicyAgent(KeyedAgent):
    """What policies with and without memory share."""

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
        for part, choices, logits in chunks:
            actions[part] = choices.actions.numpy()[sample(logits.numpy(), choices.rows.numpy(), keys[part])[0]]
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
        no_choices = Choices.of(np.zeros((1, states.game.num_actions), bool))
        for part, observations in in_chunks(states, viewers, self.observer, self.chunk):
            with torch.inference_mode():
                values = all_values(self.network(observations, no_choices)[1]).numpy()
            relative[part] = values[: part.stop - part.start, : relative.shape[1]] / self.metadata.reward_scale
        if self.metadata.shaping:
            relative[:, 0] += self.metadata.shaping * states.potentials(viewers)
        return relative

    def _logits(self, states: StateArray) -> Iterator[Logits]:
        masks = states.masks()
        for part, observations in in_chunks(states, states.to_move, self.observer, self.chunk):
            choices = Choices.of(masks[part])
            with torch.inference_mode():
                logits = self.network(observations, choices)[0]
            yield part, choices, logits


def _chances(states: StateArray, chunks: Iterable[Logits]) -> Array:
    chances = np.zeros((len(states), states.game.num_actions))
    for part, choices, logits in chunks:
        log_chances = log_softmax(logits.double(), choices.rows, part.stop - part.start).numpy()
        chances[part][choices.rows.numpy(), choices.actions.numpy()] = np.exp(log_chances)
    return chances


def in_chunks(
    states: StateArray, seats: Array, view: Observer | str, size: int | None = CHUNK
) -> Iterator[tuple[slice, torch.Tensor]]:
    """The rows of each chunk, and their observations, by an encoding's name too, padded with zeros to `size`."""
    observer = Observer(states.game, view, {}) if isinstance(view, str) else view
    size = size or max(len(states), 1)
    for start in range(0, len(states), size):
        part = slice(start, min(start + size, len(states)))
        cells = observer(states[part], seats[part])
        if len(cells) < size:
            cells = np.concatenate([cells, np.zeros((size - len(cells), *cells.shape[1:]), np.float32)])
        yield part, torch.from_numpy(cells)
