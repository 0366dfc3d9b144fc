"""Libraries that only some commands need."""

import importlib
from types import ModuleType

from stormenv.core.errors import InputError


def need(module: str, extra: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError:
        raise InputError(f'this needs {module}, from the `{extra}` extra: pip install "stormenv[{extra}]"') from None
