"""The kinds of value that configs and checkpoints hold."""

from typing import Annotated, Any

from pydantic import BeforeValidator, StrictBool

from stormenv.io import between

MOST_STEPS = 10**13

Steps = Annotated[int, between(1, MOST_STEPS)]
Share = Annotated[float, between(0.0, 1.0)]
Size = Annotated[float, between(0.0, 1000.0)]
Flag = Annotated[StrictBool, BeforeValidator(lambda v: _FLAGS.get(v.strip().lower(), v) if isinstance(v, str) else v)]

_FLAGS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def as_list(value: Any) -> Any:
    return value if value is None or isinstance(value, list | tuple) else [value]
