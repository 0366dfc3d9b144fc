"""`@kernel`, which compiles a rule, and `Names`, the enums that kernels use.

With NUMBA_DISABLE_JIT=1 both are plain Python.
"""

import enum
from collections.abc import Callable
from functools import cached_property, partial
from types import FunctionType
from typing import Any, Self, TypeVar, cast

from numba import typeof
from numba.core import config, sigutils, types
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher
from numba.extending import intrinsic, models, register_model, typeof_impl

from stormenv.jit.cache import KernelCache
from stormenv.jit.fingerprint import fingerprint
from stormenv.jit.linking import PartCompiler, WholeCompiler
from stormenv.jit.signals import signals_deferred

Function = TypeVar("Function", bound=Callable[..., Any])

# Without Numba's runtime (`_nrt`) a kernel cannot allocate, and pays for no reference counts: see `scratch`.
# With the runtime, royale's batch step takes 13% longer.
_OPTIONS = {"nopython": True, "nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_SMALL_BYTECODE = 300


def kernel(function: Function) -> Function:
    """Compile a function on its first use, and keep the result on disk."""
    if config.DISABLE_JIT:
        return function
    return cast(Function, _Entry(function))


def compiled_as(instructions: Callable[..., Any]) -> Callable[[Function], Function]:
    """Compile a function to these instructions. Its Python body runs wherever kernels are interpreted."""

    def decorate(plain: Function) -> Function:
        if config.DISABLE_JIT:
            return plain
        compiled = intrinsic(instructions)
        compiled.py_func = plain
        return cast(Function, compiled)

    return decorate


def uncompiled(function: Callable[..., Any]) -> Callable[..., Any]:
    """A kernel as plain Python, which may also take arrays and tensors."""
    return getattr(function, "py_func", function)


def specialised(function: Function, *examples: Any) -> Function:
    """A kernel's machine code for arguments of these types. It skips the type checks, which cost microseconds."""
    if config.DISABLE_JIT:
        return function
    return cast(Any, function).compile(tuple(typeof(example) for example in examples))


class _Kernel(CPUDispatcher):
    def __init__(self, function: Callable[..., Any], *, is_part: bool) -> None:
        options = _OPTIONS | {"no_cpython_wrapper": is_part}
        super().__init__(function, targetoptions=options, pipeline_class=PartCompiler if is_part else WholeCompiler)
        self._cache = KernelCache(is_part)

    def compile(self, signature: Any) -> Any:
        """Compile once for all integer types, where Numba would compile for each width and each literal."""
        arguments = tuple(_widened(argument) for argument in sigutils.normalize_signature(signature)[0])
        with global_compiler_lock, signals_deferred():
            if arguments in self.overloads:
                return self.overloads[arguments].entry_point
            function = self.py_func
            # LLVM overrates the cost of inlining a call that passes a tuple of arrays.
            # Left to LLVM, royale's batch step takes 29% longer.
            takes_tuple = any(isinstance(argument, types.BaseTuple) for argument in arguments)
            self.targetoptions["forceinline"] = takes_tuple or len(function.__code__.co_code) <= _SMALL_BYTECODE
            self._compiler._customize_flags = partial(_promising, _cannot_overlap(arguments))
            name, self._cache.key = function.__qualname__, fingerprint(function, arguments)
            # Symbols are named from per-process counters, so two games cached by two processes could share one.
            function.__qualname__ = f"{name}_{self._cache.key}"
            # LLVM unrolls a short loop whole, and only this pass, which Numba leaves off, vectorises what is left.
            # It works with `_promising`, which gives their gain.
            vectorises, config.SLP_VECTORIZE = config.SLP_VECTORIZE, 1
            try:
                return super().compile(arguments)
            finally:
                function.__qualname__, config.SLP_VECTORIZE = name, vectorises


class _Entry(_Kernel):
    """A kernel as Python calls it. Other kernels call its twin, a part: see `linking`."""

    def __init__(self, function: Callable[..., Any], *from_a_pickle: Any) -> None:
        super().__init__(function, is_part=False)

    @cached_property
    def _numba_type_(self) -> Any:
        # Numba refuses to compile a function while it compiles that same object, as a recursive kernel's twin would.
        own = self.py_func
        copy = FunctionType(own.__code__, own.__globals__, own.__name__, own.__defaults__, own.__closure__)
        copy.__kwdefaults__, copy.__module__ = own.__kwdefaults__, own.__module__
        self._twin = _Kernel(copy, is_part=True)  # a type does not keep it alive
        return self._twin._numba_type_


def _cannot_overlap(arguments: tuple[Any, ...]) -> bool:
    """Records of different types are never the same memory, and a `View`'s cells lie in no record."""
    shared = [each for each in arguments if not isinstance(each, types.Number | types.Boolean | types.Omitted)]
    apart = (isinstance(each, types.Record) or getattr(each, "fields", ()) == ("places", "cells") for each in shared)
    return all(apart) and len(set(shared)) == len(shared)


def _promising(no_overlap: bool, flags: Any) -> Any:
    """Unless it is told that arguments do not overlap, LLVM reads the state and the rules again after every write."""
    flags.noalias = no_overlap  # without this and the SLP pass, chasers' batch step takes 10% longer
    return flags


def _widened(argument: Any) -> Any:
    argument = types.unliteral(argument)
    if isinstance(argument, types.Integer) and argument != types.uint64:
        return types.int64
    return types.float64 if isinstance(argument, types.Float) else argument


class _NamesMeta(enum.EnumMeta):
    pass


class Names(enum.IntEnum, metaclass=_NamesMeta):
    """An IntEnum whose `auto()` counts from 0, and whose members are ordinary integers inside a kernel."""

    @staticmethod
    def _generate_next_value_(name: str, start: int, count: int, last_values: list[int]) -> int:
        return count

    @property
    def label(self) -> str:
        return self.name.lower()

    @classmethod
    def labels(cls) -> tuple[str, ...]:
        return tuple(member.label for member in cls)

    @classmethod
    def named(cls, label: str) -> Self:
        return cls[label.upper()]


class _NamesType(types.IntEnumClass):
    member_type = types.int64


register_model(_NamesType)(models.OpaqueModel)
typeof_impl.register(_NamesMeta)(lambda names, context: _NamesType(names, types.int64))
typeof_impl.register(Names)(lambda member, context: types.int64)
