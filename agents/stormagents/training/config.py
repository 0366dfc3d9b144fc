"""The keys that every algorithm's config has. docs/training.md explains each key."""

import re
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, ClassVar, Self

from pydantic import AfterValidator, BeforeValidator, Field, JsonValue, model_serializer

from stormagents.cluster import own_cores
from stormagents.imports import REFERENCE
from stormagents.nets.architecture import Architecture
from stormagents.quantities import Flag, Size, Steps, as_list
from stormagents.training.pinning import as_released
from stormenv.io import ANY_CASE, Document, KeyPath, Settings, between, short_repr, suggest, validate

CONFIG_FORMAT = 1

SELF = "self"
PAST = "past"

GAME = "game"
PLACE = "place"

MACHINE_KEYS = {"device", "threads"}
"""The keys that say how a machine computes a run, and not what the run is."""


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
    if isinstance(value, str) and value.startswith("lin_"):
        raise ValueError(f"write this schedule as {{start: {value[4:24]}, end: 0}}")
    return Schedule.constant(between(0.0, 1000.0).func(value))  # type: ignore[call-arg]


Scheduled = Annotated[Schedule, BeforeValidator(_number_or_line)]


class ValueFitting(Settings):
    """How a value network is fitted. docs/value_learning.md explains each key."""

    batch_size: Annotated[int, between(2, 2**21)] = 512
    reuse: Annotated[float, between(0.01, 100.0)] = 3.0
    learning_rate: Scheduled = Schedule(start=3e-3, end=3e-4)
    td_lambda: Scheduled = Schedule(start=0.85, end=0.6)


class League(Settings):
    snapshot_every: Steps = 1_000_000
    size: Annotated[int, between(1, 64)] = 8


class Evaluation(Settings):
    every: Steps | None = None
    games: Annotated[int, between(1, 1_000_000)] = 1000
    opponents: Annotated[tuple[str, ...], BeforeValidator(as_list), Field(min_length=1)] | None = None
    rating_games: Annotated[int, between(0, 1_000_000)] = 0


def _some_weight(weights: dict[str, float]) -> dict[str, float]:
    if not any(weights.values()):
        raise ValueError("at least one needs a weight above 0")
    return {own_word(name): weight for name, weight in weights.items()}


def own_word(spec: str) -> str:
    """`self` and `past` in any letter case. Other specs may be paths, and stay as they are."""
    return word if (word := spec.strip().lower()) in (SELF, PAST) else spec


def _device(name: str) -> str:
    if not re.fullmatch(r"auto|cpu|mps|cuda(:\d+)?", name):
        raise ValueError(f"expected cpu, cuda, cuda:N, mps or auto, not {short_repr(name)}")
    return name


def _reference(name: str) -> str:
    if not re.fullmatch(REFERENCE, name.strip()):
        raise ValueError(f"expected module:name, not {short_repr(name)}")
    return name.strip()


def _reward(name: str) -> str:
    if (word := name.strip().lower()) in (GAME, PLACE):
        return word
    if not re.fullmatch(REFERENCE, name.strip()):
        raise ValueError(f"{short_repr(name)} is not a reward or a module:function; {suggest(name, (GAME, PLACE))}")
    return name.strip()


class RunConfig(Settings):
    """An algorithm's config is a subclass, which adds its own keys."""

    fixed_on_resume: ClassVar[tuple[str, ...]] = (
        "algorithm",
        "the list of opponents",
        "game",
        "rules",
        "players",
        "vary",
        "show_variant",
        "observation",
        "max_cycles",
        "reward",
        "seed",
    )
    """The keys, as `key.path`, by which the saved state is laid out."""

    algorithm: str = "ppo"
    game: str
    imports: Annotated[tuple[str, ...], BeforeValidator(as_list)] = ()
    rules: dict[str, Any] = Field(default_factory=dict)
    players: Annotated[tuple[Annotated[int, between(1, 8)], ...] | None, BeforeValidator(as_list)] = None
    vary: dict[str, Annotated[tuple[JsonValue, ...], BeforeValidator(as_list), Field(min_length=1)]] = Field(
        default_factory=dict
    )
    show_variant: Flag = False
    observation: str = "vector"
    max_cycles: Annotated[int, between(1, 2**31)] | None = None
    reward: Annotated[str, AfterValidator(_reward)] = GAME

    seed: Annotated[int, between(0, 2**63 - 1)] = 0
    total_steps: Steps = 5_000_000
    checkpoint_every: Steps = 1_000_000
    keep_checkpoints: Steps | None = None
    init_from: str | None = None

    threads: Annotated[int, between(1, 1024)] | None = None
    device: Annotated[str, ANY_CASE, AfterValidator(_device)] = "cpu"

    opponents: Annotated[dict[str, Size], AfterValidator(_some_weight)] = Field(default_factory=lambda: {SELF: 1.0})
    league: League = League()
    evaluation: Evaluation = Evaluation()
    callbacks: Annotated[tuple[Annotated[str, AfterValidator(_reference)], ...], BeforeValidator(as_list)] = ()
    curve_names: dict[str, str] = Field(default_factory=dict)

    @property
    def own_threads(self) -> int:
        """`threads`, or else this rank's share of the machine that it runs on today."""
        return self.threads or own_cores()

    @property
    def shown_options(self) -> dict[str, tuple[JsonValue, ...]]:
        """The part of `vary` that the networks read."""
        return self.vary if self.show_variant else {}

    def differences(self, earlier: Mapping[str, Any]) -> list[str]:
        """The keys, as `key.path`, in which a stored config differs. Options that it lacks do not count."""
        if earlier.get("algorithm", "ppo") != self.algorithm:
            return ["algorithm"]
        then = validate(type(self), Document(as_released(earlier))).model_dump(mode="json")
        now = self.model_dump(mode="json")
        reordered = [] if list(then["opponents"]) == list(now["opponents"]) else ["the list of opponents"]
        return reordered + list(_differences(then, now))

    def agent_specs(self) -> dict[str, KeyPath]:
        """Give the agents to load, each with the key that names it.

        The last part of a key, such as `teacher`, is that agent's role in the checkpoints' lineage.
        """
        specs: dict[str, KeyPath] = {
            spec: ("evaluation", "opponents") for spec in self.evaluation.opponents or () if spec != SELF
        }
        return specs | {spec: ("opponents", spec) for spec in self.opponents if spec not in (SELF, PAST)}


class PolicyConfig(RunConfig):
    fixed_on_resume = (*RunConfig.fixed_on_resume, "policy", "reward_scale")

    policy: Architecture = Architecture()
    reward_scale: Annotated[float, between(1e-6, 1e6)] | None = None
    shaping: Scheduled = Schedule.constant(0)


def _differences(then: Any, now: Any, *key: str) -> Iterator[str]:
    if isinstance(then, dict) and isinstance(now, dict):
        for name in then if key[:1] == ("rules",) else then | now:
            yield from _differences(then.get(name), now.get(name), *key, name)
    elif then != now:
        yield ".".join(key)
