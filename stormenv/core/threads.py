"""A pool of threads for kernels, which release the GIL. Unlike Numba's `prange`, it survives a fork."""

import functools
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@functools.cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(cores(), "stormenv")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)


def share_out(work: Callable[[int, int], object], count: int, threads: int) -> None:
    """Call `work(start, stop)` on `threads` even parts of range(count), one of them in this thread."""
    edges = [count * part // threads for part in range(threads + 1)]
    others = [_pool().submit(work, edges[part], edges[part + 1]) for part in range(1, threads)]
    try:
        work(edges[0], edges[1])
    finally:
        for other in others:
            other.result()
