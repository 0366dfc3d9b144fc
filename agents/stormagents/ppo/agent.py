"""A network as an agent."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch

from stormagents.agent import MixedAgent
from stormagents.ppo.checkpoint import Facts
from stormagents.ppo.networks import Choices, Network, all_values, log_softmax
from stormagents.ppo.sampling import sample
from stormenv import Game
from stormenv.core import stepping
from stormenv.core.errors import InputError
from stormenv.core.records import Array

CHUNK = 64
"""Positions go through the network this many at a time, padded, so that none is affected by its company."""


class NetworkAgent(MixedAgent):
    def __init__(
        self, network: Network, facts: Facts, game: Game, seed: int = 0, *, deterministic: bool = False, **about: Any
    ) -> None:
        super().__init__(game, seed)
        self.network = network
        self.facts = facts
        self.deterministic = deterministic
        self.name = about.get("name", "network")
        self.chunk: int | None = CHUNK
        """None takes all positions at once. It is quicker, but their last digits then depend on each other."""
        self._about = about

    def about(self) -> dict[str, Any]:
        facts = self.facts.model_dump(mode="json", include={"step", "encoding", "trained_against", "imitated"})
        return {"name": self.name, **self._about, **facts, "sampling": "argmax" if self.deterministic else "sampled"}

    def check_game(self, game: Game) -> None:
        super().check_game(game)
        if game is not self.game:
            if not self.facts.fits(game):
                raise InputError(f"{self.name} was trained with other actions or observations than these options give")
            self.game = game

    def decide(self, game: Game, states: Array, rows: Array, keys: Array) -> Array:
        if self.deterministic:
            return self.distributions(game, states, rows).argmax(axis=1)
        actions = np.empty(len(rows), np.int64)
        for part, choices, logits in self._logits(game, states, rows):
            actions[part] = choices.actions.numpy()[sample(logits.numpy(), choices.rows.numpy(), keys[part])[0]]
        return actions

    def distributions(self, game: Game, states: Array, rows: Array) -> Array:
        chances = self.chances(game, states, rows)
        if self.deterministic:
            return (np.arange(game.num_actions) == chances.argmax(axis=1)[:, None]).astype(np.float64)
        return chances

    def chances(self, game: Game, states: Array, rows: Array) -> Array:
        """The policy's own probabilities."""
        chances = np.zeros((len(rows), game.num_actions))
        for part, choices, logits in self._logits(game, states, rows):
            log_chances = log_softmax(logits.double(), choices.rows, part.stop - part.start).numpy()
            chances[part][choices.rows.numpy(), choices.actions.numpy()] = np.exp(log_chances)
        return chances

    def values(self, game: Game, states: Array, rows: Array) -> Array:
        """(len(rows), num_players): the critic's estimate of each seat's return. It was trained on decisions."""
        viewers = np.maximum(states["to_move"][rows], 0).astype(np.int64)
        relative = self.values_seen_by(game, states, rows, viewers)
        if game.cooperative:
            return np.repeat(relative[:, :1], game.num_players, axis=1)
        return np.take_along_axis(relative, (np.arange(game.num_players) - viewers[:, None]) % game.num_players, 1)

    def values_seen_by(self, game: Game, states: Array, rows: Array, viewers: Array) -> Array:
        """The returns that the critic expects for each viewer, and then for the seats after it."""
        relative = np.empty((len(rows), game.num_players))
        no_choices = Choices.of(np.zeros((1, game.num_actions), bool))
        for part in self._parts(len(rows)):
            values = all_values(self._forward(game, states, rows[part], viewers[part], no_choices)[1])
            relative[part] = values[: len(rows[part]), : game.num_players].numpy() / self.facts.reward_scale
        if self.facts.shaping:
            potentials = np.empty(len(rows), np.float32)
            stepping.potential_rows(states, game.rules, rows, viewers, potentials)
            relative[:, 0] += self.facts.shaping * potentials
        return relative

    def _logits(self, game: Game, states: Array, rows: Array) -> Iterator[tuple[slice, Choices, torch.Tensor]]:
        seats = states["to_move"][rows].astype(np.int64)
        masks = np.zeros((len(rows), game.num_actions), bool)
        stepping.mask_rows(states, game.rules, rows, masks)
        for part in self._parts(len(rows)):
            choices = Choices.of(masks[part])
            yield part, choices, self._forward(game, states, rows[part], seats[part], choices)[0]

    def _forward(self, game: Game, states: Array, rows: Array, seats: Array, choices: Choices) -> Any:
        encoding = game.encoding_named(self.facts.encoding)
        cells = np.zeros((self.chunk or len(rows), encoding.size), np.float32)
        stepping.observe_rows(states, game.rules, encoding.places, rows, seats, cells)
        with torch.inference_mode():
            return self.network(torch.from_numpy(cells).view(-1, *encoding.shape), choices)

    def _parts(self, count: int) -> Iterator[slice]:
        size = self.chunk or max(count, 1)
        return (slice(start, start + size) for start in range(0, count, size))
