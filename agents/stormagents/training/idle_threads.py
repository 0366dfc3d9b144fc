"""Keeping torch's idle threads from spinning while another process wants their cores.

Spinning is twice as fast as sleeping on idle cores, and several times slower on busy ones. OpenMP's setting for it is
fixed once torch is imported, and fewer threads would change a run's last digits. But GNU OpenMP, which torch has on
Linux, stops spinning whenever it has more threads than cores. So a crowded run holds some that do nothing.
"""

import contextlib
import ctypes
import os
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import torch

_STAT = Path("/proc/stat")
_BUSY_COLUMNS = (1, 2, 3)  # user, nice and system
_SECONDS_BETWEEN_CHECKS = 0.25
_TOLERATED_LOAD = 0.25
"""The share of a core that other processes may use before the cores count as crowded."""


@contextlib.contextmanager
def sleeping_when_crowded(threads: int) -> Iterator[None]:
    """Watch the load of the machine while torch computes on this many threads."""
    with contextlib.ExitStack() as stack:
        if threads > 1 and _STAT.exists() and hasattr(_openmp(), "GOMP_parallel"):
            stack.enter_context(_in_background(_watch, threads))
        yield


def _openmp() -> Any:
    return ctypes.CDLL(torch._C.__file__)


@contextlib.contextmanager
def _in_background(work: Callable[[int, threading.Event], None], threads: int) -> Iterator[None]:
    """Run `work` in a thread, and tell it by an event when to end."""
    done = threading.Event()
    thread = threading.Thread(target=work, args=(threads, done), daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


def _watch(threads: int, done: threading.Event) -> None:
    cores = os.sched_getaffinity(0)
    spare = len(cores) - threads
    crowded = (load > spare + _TOLERATED_LOAD for load in _others_load(cores, done))
    while any(crowded):  # which waits until the cores are crowded, as `all` waits until they are not
        with _in_background(_hold_idle, max(spare, 0) + 1):
            all(crowded)


def _hold_idle(threads: int, done: threading.Event) -> None:
    """Start a team on a harmless function. OpenMP keeps it until the thread that leads it ends."""
    _openmp().GOMP_parallel(ctypes.CDLL(None).getpid, None, threads + 1, 0)
    done.wait()


def _others_load(cores: set[int], done: threading.Event) -> Iterator[float]:
    """Keep yielding how many of these cores other processes have kept busy since the last check."""
    then, before = time.monotonic(), _others_seconds(cores)
    while not done.wait(_SECONDS_BETWEEN_CHECKS):
        now, after = time.monotonic(), _others_seconds(cores)
        yield (after - before) / (now - then)
        then, before = now, after


def _others_seconds(cores: set[int]) -> float:
    names = {f"cpu{core}" for core in cores}
    rows = [row for row in map(str.split, _STAT.read_text().splitlines()) if row[0] in names]
    ticks = sum(int(row[column]) for row in rows for column in _BUSY_COLUMNS)
    return ticks / os.sysconf("SC_CLK_TCK") - time.process_time()
