"""Users' own code, named as `module:attribute`."""

import importlib
import sys
import traceback
from pathlib import Path
from typing import Any

import numpy as np

from stormenv.io import InputError, require, short_repr
from stormenv.jit import Array

REFERENCE = r"[\w.]+:\w+"


def find_attribute(reference: str) -> Any:
    """The module may be installed, or lie in the current folder."""
    module_name, _, attribute = reference.partition(":")
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        module = importlib.import_module(module_name)
    except Exception as error:
        raise InputError(f"cannot import {module_name} for {reference}: {type(error).__name__}: {error}") from error
    if not hasattr(module, attribute):
        raise InputError(f"{module_name} has no {attribute!r}")
    return getattr(module, attribute)


class ArrayHook:
    """A user's function that gives an array of numbers. Whatever goes wrong with it is told under its name."""

    def __init__(self, key: str, reference: str) -> None:
        self.name = f"the {key} function {reference}"
        self.function = find_attribute(reference)
        require(callable(self.function), f"{reference} is not a function")

    def __call__(self, *arguments: Any, shape: tuple[int, ...] | None) -> Array:
        try:
            given = self.function(*arguments)
        except Exception as error:
            raise hook_error(self.name, error) from error
        try:
            with np.errstate(over="ignore"):
                array = np.array(given, np.float32)
        except (TypeError, ValueError, RuntimeError):
            raise InputError(f"{self.name} must give an array of numbers, not {short_repr(given)}") from None
        if given is None or shape not in (None, array.shape):
            found = "nothing" if given is None else f"shape {array.shape}"
            raise InputError(f"{self.name} gave {found}, and must give an array{f' of shape {shape}' if shape else ''}")
        if not np.isfinite(array).all():
            raise InputError(f"{self.name} gave {array[~np.isfinite(array)][0]}, and must give finite numbers")
        return array


def hook_error(name: str, error: BaseException) -> InputError:
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return InputError(f"{name} raised {type(error).__name__}: {error} ({frame.filename}, line {frame.lineno})")
