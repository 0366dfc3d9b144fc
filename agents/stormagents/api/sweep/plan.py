"""A sweep file: the config to start from, and the keys to vary."""

import json
import math
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from stormagents.api.configuring import prepare, read_config
from stormagents.quantities import Flag, as_list
from stormenv.io import InputError, SettingError, Settings, between, read_yaml, validate
from stormenv.io.settings import Real

if TYPE_CHECKING:
    import optuna

SWEEP_FORMAT = 1


class Range(Settings):
    """A list of choices, or numbers from `low` to `high`."""

    choices: Annotated[tuple[Any, ...], Field(min_length=1, max_length=1000)] | None = None
    low: Real | None = None
    high: Real | None = None
    log: Flag = False
    whole: Flag = False

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        if self.choices is None:
            if self.low is None or self.high is None or self.low >= self.high:
                raise ValueError("give a list of choices, or `low` and a greater `high`")
            if self.log and self.low <= 0:
                raise SettingError(("low",), "a log range must start above 0")
            if self.whole and math.ceil(self.low) > math.floor(self.high):
                raise ValueError("there is no whole number from `low` to `high`")
        return self

    def ends(self) -> tuple[Any, Any]:
        assert self.low is not None and self.high is not None
        return (math.ceil(self.low), math.floor(self.high)) if self.whole else (self.low, self.high)

    def examples(self) -> tuple[Any, ...]:
        """Values to check before the sweep starts: every choice, or the ends of the range and a fraction between."""
        if self.choices:
            return self.choices
        low, high = self.ends()
        return (low, high) if self.whole else (low, high, low + (high - low) / math.pi)

    def suggest(self, trial: "optuna.Trial", key: str) -> Any:
        if self.choices:
            # As JSON, because Optuna can store only plain values, and a choice may be a list or a schedule.
            return json.loads(trial.suggest_categorical(key, [json.dumps(choice) for choice in self.choices]))
        return (trial.suggest_int if self.whole else trial.suggest_float)(key, *self.ends(), log=self.log)


class Plan(Settings):
    config: str
    set: dict[str, Any] = Field(default_factory=dict)
    space: Annotated[
        dict[str, Annotated[Range, BeforeValidator(lambda v: {"choices": v} if isinstance(v, list) else v)]],
        Field(min_length=1, max_length=50),
    ]
    seeds: Annotated[
        tuple[Annotated[int, between(0, 2**63 - 1)], ...], BeforeValidator(as_list), Field(min_length=1, max_length=100)
    ] = (0,)
    trials: Annotated[int, between(1, 100_000)] = 20
    prune: Flag = False

    def settings(self, values: Mapping[str, Any]) -> list[str]:
        return [f"{key}={json.dumps(value)}" for key, value in {**self.set, **values}.items()]


def read_plan(path: Path, trust: bool = False) -> Plan:
    """Read a sweep file, and check its config with examples from every range."""
    document = read_yaml(path)
    document.take_format(SWEEP_FORMAT)
    plan = validate(Plan, document)
    if (path.parent / plan.config).is_file():
        plan = plan.model_copy(update={"config": str(path.parent / plan.config)})
    for section, keys in (("set", plan.set), ("space", plan.space)):
        if "seed" in keys:
            raise document.error((section, "seed"), "a sweep's runs take their seeds from the list `seeds`")
    tries: list[tuple[tuple[str, ...], dict[str, Any]]] = [(("set" if plan.set else "config",), {})]
    tries += [(("space", key), {key: value}) for key, span in plan.space.items() for value in span.examples()]
    for blamed, values in tries:
        try:
            prepare(read_config(plan.config, plan.settings(values)), trust=trust)
        except InputError as error:
            advice = "; a range of whole numbers needs `whole: true`" * (bool(values) and "whole number" in str(error))
            raise document.error(blamed, f"{error}{advice}") from None
    return plan
