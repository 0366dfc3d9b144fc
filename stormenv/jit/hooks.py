"""Hooks: how a kernel written once reaches the kernel of a particular game or player.

The choice is made at compile time, from the tag of the first argument's record, so it costs nothing per call.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba.extending import overload

from stormenv.jit.linking import PartCompiler


class Hook:
    """A function with one implementation for each record type of its first argument."""

    def __init__(self, declaration: Callable[..., Any]) -> None:
        self.__name__ = declaration.__name__
        self.__doc__ = declaration.__doc__
        self.implementations: dict[str, Callable[..., Any]] = {}
        options = {"_nrt": False, "forceinline": True, "no_cfunc_wrapper": True, "pipeline_class": PartCompiler}
        overload(self, jit_options=options)(self._chooser)

    def register(self, dtype: np.dtype, implementation: Callable[..., Any]) -> None:
        tag = _tag(dtype.names)
        if self.implementations.setdefault(tag, implementation) is not implementation:
            raise ValueError(
                f"the record {tag.removeprefix('_is_')} already has another {self.__name__}, which compiled code would "
                "go on using: give this one a record of another name, or restart Python"
            )

    def __call__(self, record: Any, *arguments: Any) -> Any:
        return self.implementations[_tag(record.dtype.names)](record, *arguments)

    def _chooser(self, record: Any, *arguments: Any) -> Any:
        chosen = self.implementations[tag := _tag(record.fields)]

        def call(record: Any, *arguments: Any) -> Any:
            return chosen(record, *arguments)

        # Under one name, the symbols of two games that two processes cached could clash.
        call.__qualname__ = self.__name__ + tag
        return call


def hook(declaration: Callable[..., Any]) -> Hook:
    """Declare a hook. The decorated function gives only its name, arguments and docstring."""
    return Hook(declaration)


def _tag(field_names: Any) -> str:
    """The field that `records.record` names after the record, so that two with one layout stay distinct."""
    return next(name for name in field_names if name.startswith("_is_"))
