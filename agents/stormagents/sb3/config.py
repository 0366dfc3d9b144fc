"""The keys of `algorithm: sb3`. docs/integrations.md explains each."""

from typing import Annotated, Any, Self

from pydantic import BeforeValidator, model_validator

from stormagents.nets.architecture import Architecture
from stormagents.quantities import Flag, Share, Size
from stormagents.training.config import PolicyConfig, Schedule, Scheduled
from stormenv.io import SettingError, Settings, between

_MLP_POLICY: dict[str, Any] = {"kind": "sb3", "hidden": (64, 64)}


class Keywords(Settings):
    """The keywords of `MaskablePPO`, with the library's own defaults, and the number of games."""

    n_envs: Annotated[int, between(1, 65_536)] = 8
    n_steps: Annotated[int, between(1, 65_536)] = 2048
    batch_size: Annotated[int, between(2, 2**21)] = 64
    n_epochs: Annotated[int, between(1, 100)] = 10
    learning_rate: Scheduled = Schedule.constant(3e-4)
    gamma: Share = 0.99
    gae_lambda: Share = 0.95
    clip_range: Scheduled = Schedule.constant(0.2)
    clip_range_vf: Scheduled | None = None
    normalize_advantage: Flag = True
    ent_coef: Scheduled = Schedule.constant(0)
    vf_coef: Size = 0.5
    max_grad_norm: Annotated[float, between(1e-6, 1e6)] = 0.5
    target_kl: Size | None = None

    @model_validator(mode="after")
    def _no_minibatch_of_one(self) -> Self:
        if self.normalize_advantage and self.n_envs * self.n_steps % self.batch_size == 1:
            reason = "MaskablePPO cannot normalise its advantage; choose a divisor of n_envs x n_steps"
            raise SettingError(("batch_size",), f"this leaves a last minibatch of one step, and {reason}")
        return self


def _stock_by_default(policy: Any) -> Any:
    return _MLP_POLICY | policy if isinstance(policy, dict) else policy


class Sb3Config(PolicyConfig):
    fixed_on_resume = (*PolicyConfig.fixed_on_resume, "sb3.n_envs")

    policy: Annotated[Architecture, BeforeValidator(_stock_by_default)] = Architecture(**_MLP_POLICY)
    sb3: Keywords = Keywords()
