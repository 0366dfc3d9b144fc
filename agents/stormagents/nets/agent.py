"""A network as an agent."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch

from stormagents.agent import MixedAgent
from stormagents.nets.checkpoint import Metadata
from stormagents.nets.networks import Choices, Network, all_values, log_softmax
from stormagents.nets.sampling import sample
from stormenv import Game, StateArray
from stormenv.io import InputError
from stormenv.jit import Array

CHUNK = 64
"""Positions go through the network this many at a time, padded, so that none is affected by its company."""


class NetworkAgent(MixedAgent):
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
        self.deterministic = deterministic
        self.name = about.get("name", "network")
        self.chunk: int | None = CHUNK
        """None takes all positions at once. It is quicker, but their last digits then depend on each other."""
        self._about = about

    def about(self) -> dict[str, Any]:
        metadata = self.metadata.about("imitated")
        return {"name": self.name, **self._about, **metadata, "sampling": "argmax" if self.deterministic else "sampled"}

    def check_game(self, game: Game) -> None:
        super().check_game(game)
        if game is not self.game:
            if not self.metadata.fits(game):
                raise InputError(f"{self.name} was trained with other actions or observations than these options give")
            self.game = game

    def decide(self, states: StateArray, keys: Array) -> Array:
        if self.deterministic:
            return self.distributions(states).argmax(axis=1)
        actions = np.empty(len(states), np.int64)
        for part, choices, logits in self._logits(states):
            actions[part] = choices.actions.numpy()[sample(logits.numpy(), choices.rows.numpy(), keys[part])[0]]
        return actions

    def distributions(self, states: StateArray) -> Array:
        chances = self.chances(states)
        if self.deterministic:
            return (np.arange(chances.shape[1]) == chances.argmax(axis=1)[:, None]).astype(np.float64)
        return chances

    def chances(self, states: StateArray) -> Array:
        """The policy's own probabilities."""
        chances = np.zeros((len(states), states.game.num_actions))
        for part, choices, logits in self._logits(states):
            log_chances = log_softmax(logits.double(), choices.rows, part.stop - part.start).numpy()
            chances[part][choices.rows.numpy(), choices.actions.numpy()] = np.exp(log_chances)
        return chances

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
        for part, observations in in_chunks(states, viewers, self.metadata.encoding, self.chunk):
            with torch.inference_mode():
                values = all_values(self.network(observations, no_choices)[1]).numpy()
            relative[part] = values[: part.stop - part.start, : relative.shape[1]] / self.metadata.reward_scale
        if self.metadata.shaping:
            relative[:, 0] += self.metadata.shaping * states.potentials(viewers)
        return relative

    def _logits(self, states: StateArray) -> Iterator[tuple[slice, Choices, torch.Tensor]]:
        masks = states.masks()
        for part, observations in in_chunks(states, states.to_move, self.metadata.encoding, self.chunk):
            choices = Choices.of(masks[part])
            with torch.inference_mode():
                logits = self.network(observations, choices)[0]
            yield part, choices, logits


def in_chunks(
    states: StateArray, seats: Array, encoding: str, size: int | None = CHUNK
) -> Iterator[tuple[slice, torch.Tensor]]:
    """The rows of each chunk, and their observations, padded with zeros to `size`."""
    size = size or max(len(states), 1)
    for start in range(0, len(states), size):
        part = slice(start, min(start + size, len(states)))
        cells = states[part].observe(seats[part], encoding)
        if len(cells) < size:
            cells = np.concatenate([cells, np.zeros((size - len(cells), *cells.shape[1:]), np.float32)])
        yield part, torch.from_numpy(cells)
