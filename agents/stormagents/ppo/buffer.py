"""The learner's decisions, in one flat list. Each links to the same seat's next decision in the same game.

With `luck_weight`, the list also holds afterstates: where an action led, before the dice or another seat had a say.
They have no action, and stand in their seat's trajectory like any decision.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor

from stormagents.training.advantages import OPEN, estimate
from stormenv import Game
from stormenv.core.constants import MAX_SEATS
from stormenv.jit import Array, kernel

NO_ACTION = -1
"""The action of an afterstate."""

_ON_DEVICE = ("observations", "masks", "taught")
"""The wide columns, which only the network reads."""


def columns(game: Game, memory: int) -> dict[str, tuple[tuple[int, ...], type]]:
    """What is kept of a decision. Values have a column a seat, starting from the decider."""
    remembered: dict[str, Any] = {"memories": ((memory,), np.float32)} if memory else {}
    return {
        "observations": (game.encoding.shape, np.float32),
        "masks": ((game.num_actions,), np.bool_),
        "taught": ((game.num_actions,), np.bool_),
        "actions": ((), np.int64),
        "log_probs": ((), np.float32),
        "values": ((MAX_SEATS,), np.float32),
        "potentials": ((), np.float32),
        "seats": ((), np.int64),
        "draws": ((), np.int64),
        "following": ((), np.int64),
        "final": ((MAX_SEATS,), np.float32),
        "rewards": ((), np.float32),
        "gains": ((), np.float32),
    } | (remembered)


class Decisions:
    """A decision that a rollout leaves open waits for the next, and meanwhile lends its value to the one before."""

    observations: Tensor
    masks: Tensor
    taught: Tensor
    """The actions that an imitated teacher rates best."""
    actions: Array
    log_probs: Array
    values: Array
    potentials: Array
    """The decider's potential, with the shaping weight applied."""
    seats: Array
    """How many play at that table."""
    draws: Array
    """How many times chance had moved in that game."""
    following: Array
    final: Array
    """After a closed decision: the decider's value (0 unless truncated), then the other seats' returns."""
    rewards: Array
    gains: Array
    """From trades, as `trades.judge` values them, with its weight applied. The critic never sees these."""
    memories: Array
    """With `policy.memory`: the decider's, before this observation."""

    def __init__(self, game: Game, memory: int, capacity: int, device: torch.device) -> None:
        self.names = tuple(columns(game, memory))
        for name, (shape, dtype) in columns(game, memory).items():
            zeros: Array = np.zeros((capacity, *shape), dtype)
            setattr(self, name, torch.from_numpy(zeros).to(device) if name in _ON_DEVICE else zeros)
        self.count = 0

    def extend(self, count: int) -> slice:
        """Room for new open decisions."""
        added = slice(self.count, self.count + count)
        self.count += count
        self.following[added] = OPEN
        self.rewards[added] = self.gains[added] = 0
        return added

    def finished(self) -> Array:
        """The decisions that can be learned from."""
        return np.flatnonzero(self.following[: self.count] != OPEN)

    def advantages(self, gamma: float, gae_lambda: float) -> Array:
        """GAE along each seat's own decisions. Column 0 is the decider's; the rest train the other seats' values."""
        advantages = np.zeros((self.count, MAX_SEATS), np.float32)
        discounts = self._discounts(gamma)
        estimate(
            self.following, self.rewards, self.potentials, self.values, self.final, discounts, gae_lambda, advantages
        )
        return advantages

    def policy_advantages(self, advantages: Array, gamma: float, gae_lambda: float, luck_weight: float) -> Array:
        """The deciders' advantages, with all that followed the dice weighted down.

        That part is mostly luck. It still corrects the critic's errors, so the weight trades variance for bias.
        """
        damped = advantages[:, 0].copy()
        _weigh_luck(
            self.following,
            self.actions,
            self.draws,
            advantages,
            self._discounts(gamma) * gae_lambda,
            luck_weight,
            damped,
        )
        return damped

    def credits(self) -> Array:
        """What each decision's seat gained by trading, from then until the next dice."""
        credits = self.gains[: self.count].copy()
        _add_later_gains(self.following, self.draws, credits)
        return credits

    def _discounts(self, gamma: float) -> Array:
        """From each entry to the next. A decision and its afterstate are one step, so that link is not discounted."""
        following = self.following[: self.count]
        return np.where((following >= 0) & (self.actions[np.maximum(following, 0)] == NO_ACTION), 1.0, gamma)

    def keep_open(self) -> Array:
        """Drop all but the open decisions. Return each old position's new one."""
        kept = np.flatnonzero(self.following[: self.count] == OPEN)
        moved = np.full(self.count + 1, OPEN)
        moved[kept] = np.arange(len(kept))
        self.restore({name: getattr(self, name)[kept] for name in self.names})
        return moved

    def saved(self) -> dict[str, Array]:
        return {name: torch.as_tensor(getattr(self, name)[: self.count]).cpu().numpy().copy() for name in self.names}

    def restore(self, saved: Mapping[str, Array | Tensor]) -> None:
        self.count = len(saved["following"])
        saved = {"gains": np.zeros(self.count), **saved}  # the first release saved none
        for name in self.names:
            getattr(self, name)[: self.count] = torch.as_tensor(saved[name]) if name in _ON_DEVICE else saved[name]
        self.following[: self.count] = OPEN


@kernel
def _add_later_gains(following: Array, draws: Array, gains: Array) -> None:
    for decision in range(len(gains) - 1, -1, -1):
        after = following[decision]
        if after >= 0 and draws[after] == draws[decision]:
            gains[decision] += gains[after]


@kernel
def _weigh_luck(
    following: Array, actions: Array, draws: Array, advantages: Array, traces: Array, luck_weight: float, damped: Array
) -> None:
    for decision in range(len(damped) - 1, -1, -1):
        after = following[decision]
        if after >= 0:
            damped[decision] += traces[decision] * (damped[after] - advantages[after, 0])
        if actions[decision] == NO_ACTION and (after < 0 or draws[after] != draws[decision]):
            damped[decision] *= luck_weight
