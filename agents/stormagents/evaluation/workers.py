"""Sharing chunks of games among processes. A chunk is a pure function of its number, and results come back in order."""

import collections
import contextlib
import functools
import multiprocessing
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from multiprocessing import resource_tracker
from multiprocessing.connection import wait
from typing import Any, TypeVar

from stormagents.cluster import Cluster
from stormagents.spawning import can_spawn
from stormenv.io import InputError
from stormenv.jit.signals import signals_deferred

Result = TypeVar("Result")

MAX_WORKERS = 1024

_work: Callable[[int], Any]
_between_chunks = threading.Lock()
"""A worker holds it while it may be sending a result, half of which would leave the pool waiting for ever."""


def across_ranks(work: Callable[[int], Result], chunks: int, workers: int, cluster: Cluster) -> Iterator[Result]:
    """`in_order`, with the chunks dealt round a cluster. Every rank gets every result, or the first error."""
    if cluster.size == 1:
        yield from in_order(work, chunks, workers)
        return
    share = range(cluster.rank, chunks, cluster.size)
    results = in_order(functools.partial(_at, work, share), len(share), workers)
    for first in range(0, chunks, cluster.size):
        try:
            ours: Any = next(results, None)
        except (InputError, OSError) as error:
            ours = error
        for result in cluster.gather(ours)[: chunks - first]:
            if isinstance(result, Exception):
                raise result
            yield result


def in_order(work: Callable[[int], Result], chunks: int, workers: int) -> Iterator[Result]:
    """`map(work, range(chunks))`, with only a few results in memory at a time."""
    workers = min(workers, chunks)
    method = start_method(work) if workers > 1 else None
    if method is None:
        for chunk in range(chunks):
            with one_torch_thread():
                result = work(chunk)
            yield result
        return
    dismissed, dismiss = multiprocessing.Pipe(duplex=False)
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context(method), _start_worker, (work, dismissed))
    try:
        waiting: collections.deque[Future[Result]] = collections.deque()
        for chunk in range(chunks):
            with starting_workers(method):
                waiting.append(pool.submit(_run, chunk))
            if len(waiting) > 2 * workers:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    except BrokenProcessPool:
        raise OSError("a worker process died, perhaps for lack of memory; try fewer workers") from None
    finally:
        dismiss.send(None)
        pool.shutdown(cancel_futures=True)


@contextlib.contextmanager
def starting_workers(method: str) -> Iterator[None]:
    """A worker that is spawned in here is deaf to Ctrl-C from its start, so that none prints a traceback."""
    with contextlib.ExitStack() as stack:
        if method == "spawn" and hasattr(signal, "pthread_sigmask"):
            resource_tracker.ensure_running()  # which would undo the mask
            stack.enter_context(signals_deferred())
            before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            stack.callback(signal.pthread_sigmask, signal.SIG_SETMASK, before)
        yield


@contextlib.contextmanager
def one_torch_thread() -> Iterator[None]:
    """A network's last digits can depend on its number of threads, and a forked process can only use one."""
    torch = sys.modules.get("torch")
    if torch is None:
        yield
        return
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


def _at(work: Callable[[int], Result], share: range, index: int) -> Result:
    return work(share[index])


def start_method(work: object, can_fork: bool = True) -> str | None:
    """A fork needs no pickling, but CUDA and JAX do not survive one. None means that the work must stay here."""
    if multiprocessing.current_process().daemon:
        return None
    torch = sys.modules.get("torch")
    can_fork &= sys.platform == "linux" and "jax" not in sys.modules
    if can_fork and not (torch and torch.cuda.is_initialized()):
        return "fork"
    try:
        pickled = pickle.dumps(work)
    except Exception:  # users' agents refuse in many ways
        return None
    return "spawn" if can_spawn(pickled) else None


def _start_worker(work: Callable[[int], Any], dismissed: Any) -> None:
    global _work
    _work = work
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent hears Ctrl-C too, and dismisses us
    _between_chunks.acquire()
    threading.Thread(target=_leave_when_unwanted, args=(dismissed,), daemon=True).start()


def _leave_when_unwanted(dismissed: Any) -> None:
    """End this worker, even in the middle of a chunk, once it is dismissed or its parent is dead."""
    parent: Any = multiprocessing.parent_process()
    wait([dismissed, parent.sentinel])
    while parent.is_alive() and not _between_chunks.acquire(timeout=0.1):
        pass
    os._exit(0)


def _run(chunk: int) -> Any:
    _between_chunks.release()
    try:
        with one_torch_thread():
            return _work(chunk)
    finally:
        _between_chunks.acquire()
