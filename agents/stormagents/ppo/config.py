"""PPO's keys. docs/training.md explains each."""

from typing import Annotated, Literal, Self

from pydantic import model_validator

from stormagents.quantities import Flag, Share, Size
from stormagents.training.config import PolicyConfig, Schedule, Scheduled
from stormenv.core.constants import MAX_SEATS
from stormenv.io import ANY_CASE, KeyPath, SettingError, Settings, between

MOST_ROLLOUT = 2**21


class Hyperparameters(Settings):
    n_envs: Annotated[int, between(1, 65_536)] = 512
    n_steps: Annotated[int, between(1, 65_536)] = 32
    batch_size: Annotated[int, between(2, MOST_ROLLOUT)] = 1024
    n_epochs: Annotated[int, between(1, 100)] = 2
    learning_rate: Scheduled = Schedule.constant(1e-3)
    gamma: Share = 1.0
    gae_lambda: Share = 0.9
    clip_range: Scheduled = Schedule.constant(0.2)
    clip_range_vf: Scheduled | None = None
    normalize_advantage: Flag = True
    ent_coef: Scheduled = Schedule.constant(0.01)
    vf_coef: Size = 0.5
    max_grad_norm: Annotated[float, between(1e-6, 1e6)] = 0.5
    target_kl: Size | None = None
    sequence_length: Annotated[int, between(1, 4096)] = 16

    @property
    def rollout(self) -> int:
        return self.n_envs * self.n_steps

    @model_validator(mode="after")
    def _rollout_fits(self) -> Self:
        if not 2 <= self.rollout <= MOST_ROLLOUT:
            raise SettingError(
                ("n_steps",), f"n_envs x n_steps must be from 2 to {MOST_ROLLOUT:,}, not {self.rollout:,}"
            )
        return self


class Imitation(Settings):
    teacher: str = "heuristic"
    weight: Scheduled = Schedule.constant(0)


class Trades(Settings):
    judge: str = "expert"
    weight: Size = 0.0


class PpoConfig(PolicyConfig):
    fixed_on_resume = (*PolicyConfig.fixed_on_resume, "ppo.n_envs")

    precision: Annotated[Literal["auto", "float32", "bfloat16"], ANY_CASE] = "auto"
    ppo: Hyperparameters = Hyperparameters()
    luck_weight: Share = 1.0
    imitation: Imitation = Imitation()
    trades: Trades = Trades()

    @property
    def buffer_size(self) -> int:
        """A rollout, what the one before left open, and with `luck_weight` an afterstate for each decision."""
        return self.ppo.rollout * (2 if self.luck_weight < 1 else 1) + self.ppo.n_envs * MAX_SEATS

    def agent_specs(self) -> dict[str, KeyPath]:
        teacher = {} if self.imitation.weight.is_zero else {self.imitation.teacher: ("imitation", "teacher")}
        judge = {self.trades.judge: ("trades", "judge")} if self.trades.weight else {}
        return super().agent_specs() | teacher | judge
