"""`report`, by which a rule says what it did, at no cost to compiled code.

A kernel is compiled from its source less the `report` statements. To hear them, `heard` runs it as plain Python.
"""

import ast
import functools
import linecache
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from types import CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any, cast

import numpy as np

from stormenv.jit import compiler, scratch
from stormenv.jit.compiler import Function, uncompiled
from stormenv.jit.records import Record, new_record

Listener = Callable[[str, dict[str, Any]], None]

_LISTENING: ContextVar[tuple[Record, Listener] | None] = ContextVar("listening", default=None)
_WORKING_MEMORY: dict[int, Callable[..., Any]] = {
    id(scratch.local_ints): lambda size: np.zeros(size, np.int32),
    id(scratch.local_floats): np.zeros,
    id(scratch.local_record): new_record,
    id(scratch.local_copy): lambda source: np.frombuffer(bytearray(source.tobytes()), source.dtype)[0],
    id(scratch.clear_record): lambda target: target.setfield(new_record(target.dtype), target.dtype),
}


def report(state: Record, kind: str, /, when: Any = True, **facts: Any) -> None:
    """In a kernel, as a statement of its own: say that something has happened to `state`, `when` that holds.

    Compiled code leaves the whole statement out, so its arguments must change nothing. `State.events` collects these.
    """
    played, listener = _LISTENING.get() or (None, None)
    if listener and state is played and when:  # not a copy on which a rule tries a move
        listener(kind, {name: np.asarray(fact).tolist() for name, fact in facts.items()})


def kernel(function: Function) -> Function:
    """Compile a function on its first use, and keep the result on disk."""
    whole = cast(FunctionType, function)
    if "report" not in whole.__code__.co_names:
        return compiler.kernel(function)
    silent = _rebuilt(whole, _silent_code(whole), whole.__globals__)
    vars(silent)["with_reports"] = whole
    return cast(Function, compiler.kernel(silent))


def heard(rule: Callable[..., Any], listener: Listener, state: Record, *arguments: Any) -> None:
    """Run a kernel on `state` as plain Python, and pass each report to `listener` as it is made."""
    token = _LISTENING.set((state, listener))
    try:
        _interpreted(rule)(state, *arguments)
    finally:
        _LISTENING.reset(token)


@functools.cache
def _interpreted(rule: Callable[..., Any]) -> Callable[..., Any]:
    """The kernel with its reports, calling other kernels in this form too."""
    function = cast(FunctionType, getattr(uncompiled(rule), "with_reports", uncompiled(rule)))
    names = {"__builtins__"}.union(*(code.co_names for code in _codes(function.__code__)))
    return _rebuilt(function, function.__code__, _scope(function.__globals__, names))


def _scope(original: dict[str, Any], names: set[str]) -> dict[str, Any]:
    scope = {name: original[name] for name in names & original.keys()}
    for name, value in scope.items():
        if id(value) in _WORKING_MEMORY:
            scope[name] = _WORKING_MEMORY[id(value)]
        elif isinstance(value, ModuleType) and value is not np:
            scope[name] = SimpleNamespace(**_scope(vars(value), names - {name}))
        elif hasattr(value, "py_func") or (isinstance(value, FunctionType) and value is not report):
            scope[name] = lambda *given, _rule=value, **named: _interpreted(_rule)(*given, **named)
    return scope


def _rebuilt(function: FunctionType, code: CodeType, scope: dict[str, Any]) -> FunctionType:
    cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
    closure = tuple(cells[name] for name in code.co_freevars)
    rebuilt = FunctionType(code, scope, function.__name__, function.__defaults__, closure)
    rebuilt.__kwdefaults__, rebuilt.__annotations__ = function.__kwdefaults__, function.__annotations__
    return rebuilt


def _silent_code(function: FunctionType) -> CodeType:
    code, scope = function.__code__, function.__globals__
    modules = {name: vars(scope[name]) for name in code.co_names if isinstance(scope.get(name), ModuleType)}
    spellings = {"report": scope} | {f"{name}.report": module for name, module in modules.items()}
    ours = frozenset(spelling for spelling, holder in spellings.items() if holder.get("report") is report)
    if not ours:
        return code
    linecache.checkcache(code.co_filename)
    source = "".join(linecache.getlines(code.co_filename, scope))
    for silent in _codes(_without_calls(source, code.co_filename, ours)):
        if (silent.co_name, silent.co_firstlineno) == (code.co_name, code.co_firstlineno):
            return silent
    raise OSError(f"{code.co_name} calls `report`, so its source must be in a file or a notebook")


@functools.lru_cache(maxsize=8)
def _without_calls(source: str, filename: str, spellings: frozenset[str]) -> CodeType:
    """A module's code, less the statements that call one of these."""

    def is_report(line: ast.stmt) -> bool:
        call = line.value if isinstance(line, ast.Expr) else None
        return isinstance(call, ast.Call) and ast.unparse(call.func) in spellings

    def prune(block: list[ast.stmt]) -> None:
        if block:
            block[:] = [line for line in block if not is_report(line)] or [ast.copy_location(ast.Pass(), block[0])]
        for line in block:
            prune(getattr(line, "body", []))
            prune(getattr(line, "orelse", []))

    module = ast.parse(source, filename)
    prune(module.body)
    return compile(module, filename, "exec", dont_inherit=True)


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes(constant)
