"""Ctrl-C during a compile.

LLVM calls back into Python, where an exception is printed and lost, and may leave the compiler broken. So signals wait
for the next moment between two kernels.
"""

import contextlib
import signal
import threading
from collections.abc import Iterator
from typing import Any

_handlers: dict[int, Any] = {}
_waiting: list[int] = []


@contextlib.contextmanager
def signals_deferred() -> Iterator[None]:
    """Run Python's handlers of SIGINT and SIGTERM only at the end of this block, or of one inside it."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    outer = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    ours = {number: handler for number, handler in outer.items() if callable(handler) and handler is not _wait}
    _handlers.update(ours.items())
    try:
        for number in ours:
            signal.signal(number, _wait)
        yield
    finally:
        for number, handler in ours.items():
            signal.signal(number, handler)
        while _waiting:
            _handlers[_waiting[0]](_waiting.pop(0), None)


def _wait(number: int, frame: object) -> None:
    _waiting.append(number)
