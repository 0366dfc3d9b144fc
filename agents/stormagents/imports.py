"""Users' own code, named as `module:attribute`."""

import ast
import importlib
import importlib.util
import re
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


def is_main_guard(statement: ast.stmt) -> bool:
    tests = ("__name__ == '__main__'", "'__main__' == __name__")
    return isinstance(statement, ast.If) and ast.unparse(statement.test) in tests


def importable(reference: str) -> str:
    """Rename `__main__:name` after its script, if another process could import that script without running its work."""
    module, _, attribute = reference.partition(":")
    main = sys.modules["__main__"]
    if module != "__main__" or not (file := Path(getattr(main, "__file__", ""))).is_file() or file.suffix != ".py":
        return reference
    name = main.__spec__.name if main.__spec__ else file.stem
    if not re.fullmatch(REFERENCE, f"{name}:{attribute}"):
        return reference
    if sys.modules.get(name) is not main:
        found = importlib.util.find_spec(name)
        is_guarded = any(map(is_main_guard, ast.parse(file.read_bytes()).body))
        if not (is_guarded and found and found.origin and file.samefile(found.origin)):
            return reference
        sys.modules.setdefault(name, main)
    return f"{name}:{attribute}"


class ArrayHook:
    """A user's function that gives an array of numbers. Its errors are reported under its name."""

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
    return InputError(f"{name} {raised(error)}")


def raised(error: BaseException) -> str:
    """Say what a user's code raised, and where."""
    frame, text = traceback.extract_tb(error.__traceback__)[-1], f": {error}" if str(error) else ""
    return f"raised {type(error).__name__}{text} ({frame.filename}, line {frame.lineno})"
