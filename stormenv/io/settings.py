"""Validated settings: numbers as people type them, and errors that name the file, line and key."""

import math
import re
from decimal import Decimal
from typing import Annotated, Any, TypeVar

import numpy as np
from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator

from stormenv.io.errors import short_repr, suggest
from stormenv.io.yamlfile import Document, KeyPath


class SettingError(ValueError):
    """Raised in a validator to blame a key inside the value being validated, or a line of a `|` block."""

    def __init__(self, key: KeyPath, message: str) -> None:
        super().__init__(message)
        self.key = key


def _number(value: Any) -> Decimal:
    if isinstance(value, np.generic):
        value = value.item()
    text = value.strip().replace("\u2212", "-") if isinstance(value, str) else None
    if text is not None and re.fullmatch(r"[-+]?[\d.]+(,[\d.]+)+([eE][-+]?\d+)?", text):
        raise ValueError(
            f"{short_repr(value)} has a comma; write decimals with a point (0.001) and thousands as 20_000"
        )
    if text is not None and re.fullmatch(r"[-+]?(\d(_?\d)*\.?\d*|\.\d+)([eE][-+]?\d{1,3})?", text[:100]):
        number = Decimal(text) if len(text) <= 100 else Decimal("inf")
    elif isinstance(value, int | float) and not isinstance(value, bool):
        number = Decimal(value)
    else:
        raise ValueError(f"expected a number, not {'nothing' if value is None else short_repr(value)}")
    if not math.isfinite(number):
        raise ValueError(f"expected a finite number, not {short_repr(value)}")
    return number


def _whole(value: Any) -> int:
    number = _number(value)
    if number != number.to_integral_value():
        raise ValueError(f"expected a whole number, not {short_repr(value)}")
    return int(number)


def _name(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


Whole = Annotated[int, BeforeValidator(_whole)]
Real = Annotated[float, BeforeValidator(lambda value: float(_number(value)))]
ANY_CASE = BeforeValidator(_name)
"""`Annotated[Literal["mini"], ANY_CASE]` also takes " Mini"."""


def between(low: float, high: float) -> BeforeValidator:
    """`Annotated[int, between(2, 7)]` is a whole number in that range; with float bounds, any number."""
    whole = isinstance(low, int) and isinstance(high, int)

    def check(value: Any) -> float:
        number = _whole(value) if whole else float(_number(value))
        if not low <= number <= high:
            raise ValueError(f"must be from {low:,} to {high:,}, not {short_repr(value)}")
        return number

    return BeforeValidator(check)


class Settings(BaseModel):
    """A group of settings that refuses unknown keys."""

    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, data: Any) -> Any:
        for name in data if isinstance(data, dict) else ():
            if name not in cls.model_fields:
                raise SettingError((str(name),), f"unknown key; {suggest(name, cls.model_fields)}")
        return {} if data is None else data


Model = TypeVar("Model", bound=Settings)


def validate(model: type[Model], document: Document) -> Model:
    try:
        return model.model_validate(document.data)
    except ValidationError as failure:
        error = failure.errors()[0]
        cause = error.get("ctx", {}).get("error")
        key = tuple(part for part in error["loc"] if part != "[key]") + getattr(cause, "key", ())
        if cause is not None:
            message = str(cause)
        elif error["type"] == "missing":
            message = "this key is required"
        elif error["type"] in ("model_type", "dict_type"):
            message = f"expected `key: value` pairs, not {short_repr(error['input'])}"
        else:
            message = f"{error['msg'].replace('Input should be', 'expected')}, not {short_repr(error['input'])}"
        raise document.error(key, message) from None
