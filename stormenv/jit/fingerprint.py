"""A digest of everything that goes into a kernel's machine code.

Numba's own cache looks only at the file that holds a function, so it keeps stale code when a callee or a constant in
another file changes. This follows every global that the bytecode names, whatever file it lives in.
"""

import enum
import hashlib
from collections.abc import Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
from numba.core import types
from numba.core.extending import _Intrinsic

from stormenv.jit.hooks import Hook

_LIBRARIES = ("numpy", "numba", "llvmlite", "math", "builtins")


def fingerprint(function: FunctionType, arguments: tuple[Any, ...]) -> str:
    """The digest of `function` compiled for the Numba types `arguments`."""
    walk = _Walk({name for argument in arguments for name in _field_names(argument)})
    walk.add(function)
    walk.digest.update(repr([str(argument) for argument in arguments]).encode())
    return walk.digest.hexdigest()


def _field_names(argument: Any) -> Iterator[str]:
    if isinstance(argument, types.Record):
        yield from argument.fields
    elif isinstance(argument, types.Array):
        yield from _field_names(argument.dtype)
    elif isinstance(argument, types.BaseTuple):
        for member in argument:
            yield from _field_names(member)


class _Walk:
    def __init__(self, tags: set[str]) -> None:
        self.tags = tags
        self.digest = hashlib.blake2b(digest_size=16)
        self.seen: set[int] = set()

    def note(self, *facts: object) -> None:
        self.digest.update(repr(facts).encode())

    def add(self, value: Any, names: tuple[str, ...] = ()) -> None:
        """Add a global. `names` are those that the code uses, some of which may be attributes of it."""
        value = value.__wrapped__ if isinstance(value, _Intrinsic) else getattr(value, "py_func", value)
        if isinstance(value, Hook):
            self.add([value.implementations[tag] for tag in sorted(self.tags & value.implementations.keys())])
        elif isinstance(value, FunctionType):
            self.add_function(value)
        elif isinstance(value, ModuleType):
            if value.__name__.partition(".")[0] not in _LIBRARIES:
                self.add_attributes(value, names)
        elif isinstance(value, enum.EnumMeta):
            self.note([(name, member.value) for name, member in value.__members__.items()])  # type: ignore[var-annotated]
        elif isinstance(value, np.ndarray):
            self.note(value.dtype, value.shape, value.tobytes())
        elif isinstance(value, tuple | list):
            self.note(len(value), getattr(value, "_fields", None))
            for member in value:
                self.add(member)
        elif isinstance(value, frozenset):
            self.note(sorted(map(repr, value)))
        elif value is None or isinstance(value, int | float | str | bytes | np.generic | np.dtype):
            self.note(value)
        else:
            self.note(getattr(value, "__name__", type(value).__name__), getattr(value, "_fields", None))

    def add_attributes(self, module: ModuleType, names: tuple[str, ...]) -> None:
        for name in names:
            if name in vars(module):
                self.add(vars(module)[name], tuple(other for other in names if other != name))

    def add_function(self, function: FunctionType) -> None:
        self.note(function.__module__, function.__name__)
        if id(function) not in self.seen:
            self.seen.add(id(function))
            self.add(function.__defaults__)
            self.add([cell.cell_contents for cell in function.__closure__ or ()])
            self.add_code(function.__code__, function.__globals__, function.__doc__)

    def add_code(self, code: CodeType, scope: dict[str, Any], docstring: str | None = None) -> None:
        self.note(code.co_code, code.co_names, code.co_varnames[: code.co_argcount])
        for constant in code.co_consts:
            if isinstance(constant, CodeType):
                self.add_code(constant, scope)
            elif docstring is None or constant is not docstring:
                self.add(constant)
        for name in code.co_names:
            if name in scope:
                self.add(scope[name], code.co_names)
