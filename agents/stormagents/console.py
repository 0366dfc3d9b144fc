"""What a long job shows while it works."""

import contextlib
import errno
import os
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any, TextIO

from rich import progress
from rich.console import Console

from stormenv.io import printable

Progress = Callable[[str, int, int], None]
"""Told what is being done, how much of it is finished, and how much there is, which is 0 if nobody knows."""

_SECONDS_A_LINE = 2.0


class NotSaved(UserWarning, OSError):
    """A job finished, but one of its files could not be written. A function warns, and a command fails."""


@contextlib.contextmanager
def progress_bar(wanted: bool = True) -> Iterator[Progress]:
    """A bar on a terminal's standard error, which goes whenever it is full. Lines printed there appear above it.

    A log gets no bar, but a line now and then for work of unknown length. There is no thread, so workers may fork.
    """
    console, due = Console(stderr=True), 0.0
    bar = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(),
        console=console,
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
        speed_estimate_period=3600,
    )
    task = bar.add_task("", total=None)

    def show(doing: str, done: int, total: int) -> None:
        nonlocal due
        if wanted and console.is_terminal:
            (bar.update if done else bar.reset)(task, description=printable(doing), completed=done, total=total or None)
            (bar.live.stop if 0 < total <= done else bar.start)()
            bar.refresh()
        elif wanted and not total and time.monotonic() >= due:
            print(printable(doing), file=sys.stderr)
            due = time.monotonic() + _SECONDS_A_LINE

    try:
        yield show
    finally:
        bar.live.stop()


@contextlib.contextmanager
def outliving_readers() -> Iterator[None]:
    """Go on working if the pipe or terminal that takes our output is closed."""
    with contextlib.redirect_stdout(_Stream(sys.stdout)), contextlib.redirect_stderr(_Stream(sys.stderr)):
        try:
            yield
        finally:
            sys.stdout.flush()


class _Stream:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        self._try(self._stream.write, text)
        return len(text)

    def flush(self) -> None:
        self._try(self._stream.flush)

    def _try(self, call: Callable[..., Any], *arguments: str) -> None:
        try:
            call(*arguments)
        except OSError as error:
            if error.errno not in (errno.EPIPE, errno.EIO):
                raise
            os.dup2(os.open(os.devnull, os.O_WRONLY), self._stream.fileno())

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)
