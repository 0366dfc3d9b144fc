"""Fitting a value network to the targets of the latest rounds. It serves `td`, and PPO's critic."""

import copy
import math
from collections import deque
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from stormagents.nets.value import ValueNetwork
from stormagents.nets.value_inputs import ValueInputs
from stormagents.threads import Threads
from stormagents.training.config import ValueFitting
from stormagents.training.devices import Adam
from stormagents.training.learner import Diverged, Tree
from stormagents.training.seating import Games
from stormenv import Game, StateArray
from stormenv.core.constants import MAX_SEATS
from stormenv.core.state_array import over
from stormenv.jit import Array

Examples = list[Array]
"""One round of one seating, in two columns: each position's record, and its targets.

A position takes a fifth of the room of its features, or less, in memory and in the resume file.
"""


def window_bytes(game: Game, moves: int) -> int:
    """Give the most room that a window of so many moves takes. Each gives up to two positions."""
    return 2 * moves * (game.definition.state.dtype.itemsize + 4 * MAX_SEATS)


class ValueFit:
    """It trains `network` on the latest `window` rounds."""

    def __init__(
        self,
        network: ValueNetwork,
        inputs: ValueInputs,
        settings: ValueFitting,
        games: Games,
        threads: Threads,
        window: int = 1,
    ) -> None:
        self.inputs, self.settings, self.games, self.threads = inputs, settings, games, threads
        self.network = copy.deepcopy(network).requires_grad_(True)
        self.device = network.potential_weight.device
        self.optimizer = Adam(self.network.parameters(), settings.learning_rate.start)
        self.window: deque[list[Examples]] = deque(maxlen=window)

    def add(self, played: Iterable[tuple[StateArray, Array]]) -> None:
        """Add a round: for each seating, some positions and the return that each seat should expect in them."""
        self.window.append([self._examples(states, returns) for states, returns in played])

    def _examples(self, states: StateArray, returns: Array) -> Examples:
        columns = slice(None if self.inputs.each_seat else 1)
        targets = returns[:, columns] if self.network.cooperative else states.game.return_to_share(returns)
        return [states.records, targets.astype(np.float32)]

    def _sample(self, seating: int) -> list[Tensor]:
        """Draw a minibatch from one round of the window: its features, its seats in play and its targets."""
        rng, game = self.games.rng, self.games.seatings[seating].batch.game
        examples = self.window[rng.integers(len(self.window))][seating]
        size = len(examples[-1])
        rows = rng.integers(max(size, 1), size=self.settings.batch_size if size else 0)
        *inputs, targets = (column.take(rows, axis=0) for column in examples)
        if len(inputs) == 1:  # a window from a resume file of format 1 has the features already
            states = over(game, inputs[0])
            parts = self.threads.map(lambda part: self.inputs(states[part]), len(states), 1024)
            inputs = [np.concatenate(column) for column in zip(*parts, strict=True)]
        return [torch.from_numpy(each).to(self.device) for each in (*inputs, targets)]

    def update(self, progress: float, moves: int) -> float:
        """Learn after a round of `moves` in every game, and return the mean loss. Every rank takes as many steps."""
        settings, rng, cluster = self.settings, self.games.rng, self.games.cluster
        self.optimizer.param_groups[0]["lr"] = settings.learning_rate.at(progress)
        counts = [
            math.ceil(settings.reuse * each.batch.size * moves / settings.batch_size) for each in self.games.seatings
        ]
        losses, parameters = [], list(self.network.parameters())
        for seating in rng.permutation(np.repeat(np.arange(len(counts)), counts)):
            loss = self._loss(*self._sample(seating)) / cluster.size
            self.optimizer.zero_grad()
            loss.backward()
            losses.append(loss.detach())
            cluster.sum_in_place([losses[-1], *(each.grad for each in parameters if each.grad is not None)])
            self.optimizer.step()
        if not math.isfinite(mean_loss := torch.stack(losses).mean().item()):
            raise Diverged(f"the value network's loss is {mean_loss}")
        return mean_loss

    def publish(self, played: ValueNetwork, averaging: float = 0.0) -> None:
        """Move the weights of the network that plays to the trained ones, keeping this share of the old."""
        for old, latest in zip(played.parameters(), self.network.parameters(), strict=True):
            old.lerp_(latest.detach(), 1 - averaging)

    def _loss(self, features: Tensor, playing: Tensor, targets: Tensor) -> Tensor:
        """Give the squared error of a score, or the KL divergence of the win probabilities."""
        outputs = self.network(features, playing)
        if self.network.cooperative:
            errors = ((outputs - targets) * self.network.score_scale).square() * playing
        else:
            shares = nn.functional.normalize(targets.clamp(min=0) * playing, p=1, dim=1)
            errors = nn.functional.kl_div(outputs.log_softmax(dim=1), shares, reduction="none")
        return errors.sum() / max(len(errors), 1)

    def saved(self) -> Tree:
        return {"network": self.network.state_dict(), "optimizer": list(self.optimizer.state_dict()["state"].items())}

    def restore(self, saved: Mapping[str, Any]) -> None:
        self.network.load_state_dict(saved["network"])
        self.optimizer.load_state_dict(self.optimizer.state_dict() | {"state": dict(saved["optimizer"])})

    def saved_window(self) -> list[Any]:
        """Records are stored field by field, since their layout may change from one release to the next."""

        def stored(column: Array) -> Any:
            return {name: column[name].copy() for name in column.dtype.names[:-1]} if column.dtype.names else column

        return [[[stored(column) for column in examples] for examples in round_] for round_ in self.window]

    def restore_window(self, saved: list[Any]) -> None:
        def column_of(stored: Any) -> Array:
            if not isinstance(stored, dict):
                return np.asarray(stored)
            records = np.zeros(len(stored["to_move"]), self.games.seatings[0].batch.game.definition.state.dtype)
            for name, values in stored.items():
                records[name] = values
            return records

        self.window.extend([[column_of(column) for column in examples] for examples in round_] for round_ in saved)
