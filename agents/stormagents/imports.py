"""Users' own code, named as `module:attribute`."""

import importlib
import sys
from pathlib import Path
from typing import Any

from stormenv.io import InputError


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
