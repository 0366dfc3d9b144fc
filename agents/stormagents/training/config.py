"""The training config. docs/training.md explains each key."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_serializer, model_validator

from stormagents.nets.architecture import Architecture
from stormagents.quantities import Flag, Share, Size, Steps, as_list
from stormenv.core.constants import MAX_SEATS
from stormenv.io import ANY_CASE, Fault, Settings, between, shown

CONFIG_FORMAT = 1
MOST_ROLLOUT = 2**21

SELF = "self"
PAST = "past"


class Schedule(Settings):
    """A number, or a straight line from `start` to `end` that arrives after the share `until` of `total_steps`."""

    start: Size
    end: Size
    until: Annotated[float, between(1e-6, 1.0)] = 1.0

    @classmethod
    def constant(cls, value: float) -> Self:
        return cls(start=value, end=value)

    def at(self, progress: float) -> float:
        return self.start + (self.end - self.start) * min(progress / self.until, 1.0)

    @property
    def is_zero(self) -> bool:
        return self.start == self.end == 0

    @model_serializer
    def _write(self) -> Any:
        return self.start if self.start == self.end else {"start": self.start, "end": self.end, "until": self.until}


def _number_or_line(value: Any) -> Any:
    if isinstance(value, dict | Schedule):
        return value
    return Schedule.constant(between(0.0, 1000.0).func(value))  # type: ignore[call-arg]


Scheduled = Annotated[Schedule, BeforeValidator(_number_or_line)]


class Ppo(Settings):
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

    @property
    def rollout(self) -> int:
        return self.n_envs * self.n_steps

    @model_validator(mode="after")
    def _rollout_fits(self) -> Self:
        if not 2 <= self.rollout <= MOST_ROLLOUT:
            raise Fault(("n_steps",), f"n_envs x n_steps must be from 2 to {MOST_ROLLOUT:,}, not {self.rollout:,}")
        return self


class League(Settings):
    snapshot_every: Steps = 1_000_000
    size: Annotated[int, between(1, 64)] = 8


class Imitation(Settings):
    teacher: str = "heuristic"
    weight: Scheduled = Schedule.constant(0)


class Evaluation(Settings):
    every: Steps | None = None
    games: Annotated[int, between(1, 1_000_000)] = 1000
    opponents: Annotated[tuple[str, ...], BeforeValidator(as_list), Field(min_length=1)] | None = None


def _some_weight(weights: dict[str, float]) -> dict[str, float]:
    if not any(weights.values()):
        raise ValueError("at least one needs a weight above 0")
    return {own_word(name): weight for name, weight in weights.items()}


def own_word(spec: str) -> str:
    """`self` and `past` in any letter case. Other specs may be paths, and stay as they are."""
    return word if (word := spec.strip().lower()) in (SELF, PAST) else spec


def _device(name: str) -> str:
    if not re.fullmatch(r"auto|cpu|mps|cuda(:\d+)?", name):
        raise ValueError(f"expected cpu, cuda, cuda:N, mps or auto, not {shown(name)}")
    return name


class Config(Settings):
    game: str
    imports: Annotated[tuple[str, ...], BeforeValidator(as_list)] = ()
    rules: dict[str, Any] = Field(default_factory=dict)
    players: Annotated[tuple[Annotated[int, between(1, 8)], ...] | None, BeforeValidator(as_list)] = None
    observation: str = "vector"
    max_cycles: Annotated[int, between(1, 2**31)] | None = None

    seed: Annotated[int, between(0, 2**63 - 1)] = 0
    total_steps: Steps = 5_000_000
    checkpoint_every: Steps = 1_000_000
    keep_checkpoints: Steps | None = None
    init_from: str | None = None

    threads: Annotated[int, between(1, 1024)] | None = None
    device: Annotated[str, ANY_CASE, AfterValidator(_device)] = "cpu"
    precision: Annotated[Literal["auto", "float32", "bfloat16"], ANY_CASE] = "auto"

    policy: Architecture = Architecture()
    ppo: Ppo = Ppo()
    reward_scale: Annotated[float, between(1e-6, 1e6)] | None = None
    shaping: Scheduled = Schedule.constant(0)
    luck_weight: Share = 1.0
    imitation: Imitation = Imitation()
    opponents: Annotated[dict[str, Size], AfterValidator(_some_weight)] = Field(default_factory=lambda: {SELF: 1.0})
    league: League = League()
    evaluation: Evaluation = Evaluation()

    @property
    def buffer_size(self) -> int:
        """A rollout, what the one before left open, and with `luck_weight` an afterstate for each decision."""
        return self.ppo.rollout * (2 if self.luck_weight < 1 else 1) + self.ppo.n_envs * MAX_SEATS
