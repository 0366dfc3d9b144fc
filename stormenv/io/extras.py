"""Libraries that only some users need."""

import importlib
from types import ModuleType

from stormenv.io.errors import InputError


class MissingExtra(InputError, ModuleNotFoundError):
    pass


def need(module: str, extra: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError:
        message = f'this needs {module}, from the `{extra}` extra: run pip install ".[{extra}]" in stormenv\'s folder'
        raise MissingExtra(message) from None
