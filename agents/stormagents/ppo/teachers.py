"""`algorithm: ppo`, which is PPO with two optional teachers: a player to imitate, and a judge of trades."""

from typing import Any, TypeAlias

import numpy as np
from torch import Tensor

from stormagents.nets.checkpoint import Metadata
from stormagents.nets.networks import row_sums
from stormagents.ppo.config import TaughtConfig
from stormagents.ppo.learner import PPO, Minibatch
from stormagents.ppo.rollouts import Rollout
from stormagents.training.learner import Setup
from stormenv.io import SettingError
from stormenv.jit import Array

ANSWERS = ("accept", "reject")


class TaughtPPO(PPO):
    Config: TypeAlias = TaughtConfig

    @classmethod
    def prepare(cls, setup: Setup) -> Any:
        imitation, trades, game = setup.config.imitation, setup.config.trades, setup.game
        if not (imitation.weight.is_zero or setup.agents[imitation.teacher].has_probabilities):
            message = "it must have probabilities, as scripts, `optimal` and checkpoints without memory do"
            raise SettingError(("imitation", "teacher"), message)
        if trades.weight and not set(ANSWERS) <= set(game.action_names):
            raise SettingError(("trades",), f"{game.id} has no trades to judge, which end in `accept` or `reject`")
        if trades.weight and not setup.agents[trades.judge].has_values:
            raise SettingError(
                ("trades", "judge"), "it must have values, as `expert` and checkpoints without memory do"
            )
        return super().prepare(setup)

    def advantages(self, rollout: Rollout) -> Array:
        """Credit what a seat gains by an accepted offer, as the judge values it, to its moves since the last dice."""
        advantages, trades = super().advantages(rollout), self.config.trades
        if not trades.weight:
            return advantages
        accept, reject = (rollout.states.game.actions.ids[answer] for answer in ANSWERS)
        gains, accepted = np.zeros(rollout.rewards.shape), rollout.actions == accept
        if len(offered := rollout.states[accepted.ravel()]):
            judge = self.setup.agents[trades.judge]
            taken, refused = (judge.values(offered.after(np.full(len(offered), each))) for each in (accept, reject))
            gains[accepted] = taken - refused
        goes_on = ~(rollout.throws_dice | rollout.ended)
        for step in reversed(range(len(gains) - 1)):
            gains[step] += goes_on[step, :, None] * gains[step + 1]
        return advantages + trades.weight * self.config.reward_scale * rollout.own(gains)

    def columns(self, rollout: Rollout) -> dict[str, Array]:
        """Flag the actions that the teacher rates best, of those that the learner had."""
        columns, imitation = super().columns(rollout), self.config.imitation
        if not imitation.weight.at(self.progress):
            return columns
        states = rollout.states[rollout.is_learner.ravel()]
        seen = states.resample(states.to_move, self.rng.integers(2**62, size=len(states)))
        probabilities = self.setup.agents[imitation.teacher].distributions(seen) * columns["masks"]
        return columns | {"taught": probabilities >= probabilities.max(axis=1, keepdims=True)}

    def loss(self, minibatch: Minibatch) -> Tensor:
        loss, choices = super().loss(minibatch), minibatch.choices
        if not (weight := self.config.imitation.weight.at(minibatch.progress)):
            return loss
        taught = minibatch.log_probs.exp() * minibatch.columns["taught"][choices]
        agreement = row_sums(taught, choices.rows, len(minibatch.actions))
        self.record(teacher_agreement=agreement.mean())
        return loss - weight * (agreement + 1e-6).log().mean()

    def _metadata(self, step: int) -> Metadata:
        imitation = self.config.imitation
        imitated = None if imitation.weight.is_zero else self.setup.agents[imitation.teacher].name
        return super()._metadata(step).model_copy(update={"imitated": imitated})
