"""The signals that ask a job to stop: Ctrl-C, a closed terminal, and the warnings of schedulers."""

import contextlib
import signal
import threading
from collections.abc import Callable, Iterator
from typing import Any

_STOP_SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP", "SIGUSR1", "SIGUSR2", "SIGXCPU")


@contextlib.contextmanager
def on_stop_signals(handler: Callable[[int, Any], None]) -> Iterator[None]:
    """Give each of them to `handler`. One that is ignored, as under nohup, stays so."""
    with contextlib.ExitStack() as stack:
        for number in (getattr(signal, name) for name in _STOP_SIGNALS if hasattr(signal, name)):
            if threading.current_thread() is threading.main_thread() and signal.getsignal(number) != signal.SIG_IGN:
                stack.callback(signal.signal, number, signal.signal(number, handler))
        yield
