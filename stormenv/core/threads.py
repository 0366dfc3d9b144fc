"""Threads for kernels, which release the GIL. Unlike Numba's `prange`, they survive a fork.

A step of a thousand games takes little longer than waking a thread. So the caller starts at once and threads claim
chunks as they go: one that wakes late, or has no core to run on, holds nobody up.
"""

import functools
import os
import queue
import threading
import time
from collections.abc import Callable

import numpy as np

from stormenv.core.jit import kernel
from stormenv.core.records import Array
from stormenv.core.scratch import add_atomically

CHUNK = 32
ALONE = np.zeros(0, np.int64)
"""The claims of work that is not shared. Otherwise there is a count for each chunk, then one of finished items."""

_SPINS = 20_000

Work = Callable[[Array, int], object]


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@kernel
def chunks_of(count: int) -> int:
    return (count + CHUNK - 1) // CHUNK


@kernel
def claim(claims: Array, turn: int, count: int) -> tuple[int, int]:
    """The items of the chunk that `turn` comes round to, or none if another thread has them."""
    chunk = turn if turn < chunks_of(count) else turn - chunks_of(count)
    if len(claims) and add_atomically(claims, chunk, 1) > 0:
        return 0, 0
    return chunk * CHUNK, min((chunk + 1) * CHUNK, count)


@kernel
def report(claims: Array, finished: int) -> None:
    if len(claims) and finished:
        add_atomically(claims, len(claims) - 1, finished)


@kernel
def _soon_finished(claims: Array, count: int) -> bool:
    for _ in range(_SPINS):
        if add_atomically(claims, len(claims) - 1, 0) == count:
            return True
    return False


def share_out(work: Work, count: int, threads: int) -> None:
    """Call the kernel `work(claims, first_chunk)` on each thread, and return when `count` items are reported."""
    if threads <= 1:
        work(ALONE, 0)
        return
    chunks = -(-count // CHUNK)
    claims, errors = np.zeros(chunks + 1, np.int64), list[Exception]()
    for helper in range(1, threads):
        _inbox(helper).put((work, claims, chunks * helper // threads, errors))
    work(claims, 0)
    while not _soon_finished(claims, count):
        if errors:
            raise errors[0]
        time.sleep(1e-5)


@functools.cache
def _inbox(helper: int) -> queue.SimpleQueue:
    inbox: queue.SimpleQueue = queue.SimpleQueue()
    threading.Thread(target=_serve, args=(inbox,), name=f"stormenv-{helper}", daemon=True).start()
    return inbox


def _serve(inbox: queue.SimpleQueue) -> None:
    while True:
        _help(*inbox.get())


def _help(work: Work, claims: Array, first: int, errors: list[Exception]) -> None:
    try:
        work(claims, first)
    except Exception as error:
        errors.append(error)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_inbox.cache_clear)
