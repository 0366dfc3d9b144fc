"""How every command ends: with one message and a status, and never with a traceback for what a user did."""

import contextlib
import os
import signal
import sys
import threading
import warnings
from collections.abc import Iterator
from typing import Any

from stormagents.signals import on_stop_signals

_BAD_INPUT, _FAILED, _SIGNALLED = 2, 1, 128


def exit_silently(number: int, frame: Any) -> None:
    """The handler of signals until a command begins, when there is nothing to save or say."""
    sys.exit(_SIGNALLED + number)


@contextlib.contextmanager
def reporting_errors() -> Iterator[None]:
    """Exit with 2 for bad input, 1 for a failure of the machine, and 128 plus its number for a signal."""
    with _signals_raised() as received, contextlib.ExitStack() as stack:
        try:
            from stormagents.console import NotSaved, outliving_readers

            stack.enter_context(outliving_readers())
            stack.enter_context(warnings.catch_warnings())
            warnings.showwarning = lambda message, *_, **__: _tell("warning", message)
            warnings.simplefilter("error", NotSaved)
            yield
        except KeyboardInterrupt as stop:
            print(str(stop) or "Stopped.", file=sys.stderr)
            sys.exit(_SIGNALLED + getattr(stop, "signal_number", received[0] if received else signal.SIGINT))
        except Exception as error:
            if received:  # an interrupted compiler or import reports it as an error of its own
                print("Stopped.", file=sys.stderr)
                sys.exit(_SIGNALLED + received[0])
            from stormenv.io import InputError

            if not isinstance(error, InputError | OSError | FloatingPointError):
                raise
            _tell("error", error)
            sys.exit(_BAD_INPUT if isinstance(error, InputError) else _FAILED)


@contextlib.contextmanager
def _signals_raised() -> Iterator[list[int]]:
    """Make each signal that asks us to stop act as Ctrl-C does."""
    received: list[int] = []
    process, report_unraisable = os.getpid(), sys.unraisablehook

    def stop(number: int, frame: Any) -> None:
        if os.getpid() != process:  # a forked worker, which has nothing to save or say
            os._exit(_SIGNALLED + number)
        received.append(number)
        raise KeyboardInterrupt

    def raise_again(unraisable: Any) -> None:
        """The compiler calls back into Python from C, where an exception would be printed and then forgotten."""
        if not received:
            report_unraisable(unraisable)
        elif isinstance(unraisable.exc_value, KeyboardInterrupt):
            again = threading.Timer(0.05, os.kill, (process, received[0]))
            stack.callback(again.cancel)
            again.start()

    with on_stop_signals(stop), contextlib.ExitStack() as stack:
        stack.callback(setattr, sys, "unraisablehook", report_unraisable)
        sys.unraisablehook = raise_again
        yield received


def _tell(kind: str, message: object) -> None:
    from stormenv.io import printable

    print(f"{kind}:", "\n".join(map(printable, str(message).split("\n"))), file=sys.stderr)
