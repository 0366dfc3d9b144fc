"""PPO's keys. docs/training.md explains each."""

from typing import Annotated, Any, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from stormagents.nets.architecture import Hidden
from stormagents.quantities import Flag, Share, Size
from stormagents.training.config import GAME, PolicyConfig, Schedule, Scheduled, ValueFitting
from stormenv.io import KeyPath, SettingError, Settings, between

MOST_ROLLOUT = 2**21

CRITIC_PACE = 1.5
"""Unless the critic is given a learning rate of its own, it takes this multiple of the policy's."""


class Hyperparameters(Settings):
    n_envs: Annotated[int, between(1, 65_536)] = 256
    n_steps: Annotated[int, between(1, 65_536)] = 32
    batch_size: Annotated[int, between(2, MOST_ROLLOUT)] = 1024
    n_epochs: Annotated[int, between(1, 100)] = 1
    learning_rate: Scheduled = Schedule(start=2e-3, end=0)
    gamma: Share = 1.0
    gae_lambda: Share = 0.8
    clip_range: Scheduled = Schedule.constant(0.2)
    clip_range_vf: Scheduled | None = None
    normalize_advantage: Flag = True
    ent_coef: Scheduled = Schedule(start=0.1, end=0)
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


class CriticSettings(ValueFitting):
    hidden: Hidden = (64, 64)
    reuse: Annotated[float, between(0.01, 100.0)] = 1.0
    td_lambda: Scheduled = Schedule(start=0.8, end=0.5)


class PpoConfig(PolicyConfig):
    fixed_on_resume = (*PolicyConfig.fixed_on_resume, "ppo.n_envs", "successors", "critic.hidden")

    ppo: Hyperparameters = Hyperparameters()
    critic: CriticSettings = Field(default=CriticSettings(), validate_default=True)
    successors: Flag | None = None
    luck_weight: Share = 0.2
    offers_from: Share = 0.3

    @field_validator("critic")
    @classmethod
    def _paced_by_the_policy(cls, critic: CriticSettings, info: ValidationInfo) -> CriticSettings:
        if "learning_rate" in critic.model_fields_set or "ppo" not in info.data:
            return critic
        rate = info.data["ppo"].learning_rate
        start, end = (min(CRITIC_PACE * each, 1.0) for each in (rate.start, rate.end))
        return critic.model_copy(update={"learning_rate": Schedule(start=start, end=end, until=rate.until)})

    @model_validator(mode="before")
    @classmethod
    def _without_precision(cls, keys: Any) -> Any:
        """Stored configs may have this key, which chose between float32 and the less exact bfloat16."""
        return {key: keys[key] for key in keys if key != "precision"} if isinstance(keys, dict) else keys

    @property
    def plays_for_the_outcome(self) -> bool:
        """Whether a seat's discounted rewards add up to the game's own return."""
        return self.reward == GAME and self.shaping.is_zero and self.ppo.gamma == 1


class Imitation(Settings):
    teacher: str = "heuristic"
    weight: Scheduled = Schedule.constant(0)


class Trades(Settings):
    judge: str = "expert"
    weight: Size = 0.0


class TaughtConfig(PpoConfig):
    imitation: Imitation = Imitation()
    trades: Trades = Trades()

    def agent_specs(self) -> dict[str, KeyPath]:
        teacher = {} if self.imitation.weight.is_zero else {self.imitation.teacher: ("imitation", "teacher")}
        judge = {self.trades.judge: ("trades", "judge")} if self.trades.weight else {}
        return super().agent_specs() | teacher | judge
