"""Sharing numbered tasks among processes, with loky."""

import collections
import contextlib
import multiprocessing
import os
import pickle
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from multiprocessing import resource_tracker
from typing import Any, TypeVar

import cloudpickle
import loky

from stormagents.cluster import Cluster
from stormenv.io import InputError
from stormenv.jit.signals import signals_deferred

Result = TypeVar("Result")

MAX_WORKERS = 1024

_DIED = "a worker process died, perhaps for lack of memory; try fewer workers"

_work: Any = None
"""In a worker: the function that it runs, or that function's pickle until it has been loaded."""


def in_order(work: Callable[[int], Result], count: int, workers: int) -> Iterator[Result]:
    """Yield `work(0)` to `work(count - 1)`, with only a few results in memory at a time."""
    workers = min(workers, count)
    with contextlib.ExitStack() as stack:
        if workers <= 1 or not (pool := _start(stack, work, workers, can_fork=True, can_kill=True)):
            for number in range(count):
                with one_torch_thread():
                    result = work(number)
                yield result
            return
        waiting: collections.deque[Future[Result]] = collections.deque()
        try:
            for number in range(count):
                waiting.append(pool.submit(_run, number))
                if len(waiting) > 2 * workers:
                    yield waiting.popleft().result()
            while waiting:
                yield waiting.popleft().result()
        except loky.BrokenProcessPool:
            raise OSError(_DIED) from None


def across_ranks(work: Callable[[int], Result], count: int, workers: int, cluster: Cluster) -> Iterator[Result]:
    """Like `in_order`, with the tasks dealt round a cluster. Every rank gets every result, or the first error."""
    if cluster.size == 1:
        yield from in_order(work, count, workers)
        return
    share = range(cluster.rank, count, cluster.size)
    results = in_order(lambda index: work(share[index]), len(share), workers)
    for first in range(0, count, cluster.size):
        try:
            ours: Any = next(results, None)
        except (InputError, OSError) as error:
            ours = error
        for result in cluster.gather(ours)[: count - first]:
            if isinstance(result, Exception):
                raise result
            yield result


def as_finished(
    work: Callable[[int], Result], count: int, workers: int, can_fork: bool = True
) -> Generator[tuple[int, Result | Exception], None, None]:
    """Run long tasks side by side, and yield each one's number with its result or its error.

    Each task has a process of its own, so one that fails or dies stops no other. If this generator is closed or this
    process dies, the running tasks get SIGTERM and are given time to save. `can_fork` must be False for work that
    uses several torch threads.
    """
    running: dict[Future[Result], tuple[int, contextlib.ExitStack]] = {}
    is_shared, waiting = min(workers, count) > 1, collections.deque(range(count))
    with contextlib.ExitStack() as all_pools:
        while waiting or running:
            if waiting and len(running) < workers:
                number, stack = waiting.popleft(), all_pools.enter_context(contextlib.ExitStack())
                if is_shared and (pool := _start(stack, work, 1, can_fork=can_fork, can_kill=False)):
                    running[pool.submit(_run, number)] = number, stack
                else:
                    is_shared = False
                    yield number, _outcome(work, number)
                continue
            future = wait(running, return_when=FIRST_COMPLETED).done.pop()
            number, stack = running.pop(future)
            stack.close()
            yield number, _outcome(future.result)


@contextlib.contextmanager
def one_torch_thread() -> Iterator[None]:
    """A network's last digits can depend on its number of threads, and a forked process can only use one."""
    with contextlib.ExitStack() as stack:
        if torch := sys.modules.get("torch"):
            stack.callback(torch.set_num_threads, torch.get_num_threads())
            torch.set_num_threads(1)
        yield


def _outcome(call: Callable[..., Result], *arguments: int) -> Result | Exception:
    try:
        return call(*arguments)
    except loky.BrokenProcessPool:
        return OSError(_DIED)
    except Exception as error:
        return error


def _is_fork_safe() -> bool:
    """A fork starts at once and needs no pickling, but CUDA and JAX do not survive one."""
    torch = sys.modules.get("torch")
    return sys.platform == "linux" and "jax" not in sys.modules and not (torch and torch.cuda.is_initialized())


def _start(stack: contextlib.ExitStack, work: Any, workers: int, *, can_fork: bool, can_kill: bool) -> Any:
    """Start a pool that ends with `stack`. Return None if the work has to stay in this process."""
    if multiprocessing.current_process().daemon:
        return None
    forks = can_fork and _is_fork_safe()
    context = multiprocessing.get_context("fork") if forks else loky.backend.get_context("loky")
    stop_reader, stop_writer = context.Pipe(duplex=False)
    try:
        given = work if forks else cloudpickle.dumps(work)
        pool = loky.ProcessPoolExecutor(workers, context=context, initializer=_set_up, initargs=(given, stop_reader))
        stack.callback(pool.shutdown, kill_workers=can_kill)
        stack.callback(lambda: can_kill or stop_writer.send(None))
        with _sigint_blocked():
            loading = pool.submit(_run, None)
        loading.result()
    except Exception as error:  # users' objects refuse to be pickled in many ways
        warnings.warn(f"this goes on in one process, since workers cannot be sent the work: {error}", stacklevel=1)
        return None
    return pool


@contextlib.contextmanager
def _sigint_blocked() -> Iterator[None]:
    """A worker that starts in here inherits a blocked SIGINT, so it prints no traceback during its imports."""
    with contextlib.ExitStack() as stack:
        if hasattr(signal, "pthread_sigmask"):
            resource_tracker.ensure_running()  # which would undo the mask
            stack.enter_context(signals_deferred())
            before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            stack.callback(signal.pthread_sigmask, signal.SIG_SETMASK, before)
        yield


def _set_up(work: Any, stop_reader: Any) -> None:
    global _work
    _work = work
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent hears Ctrl-C too, and ends its workers
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_terminate_with_parent, args=(stop_reader, os.getppid()), daemon=True).start()


def _terminate_with_parent(stop_reader: Any, parent: int) -> None:
    """Stop when the parent asks for it or dies, since loky leaves a worker running when its parent is killed."""
    with contextlib.suppress(OSError):
        while os.getppid() == parent and not stop_reader.poll(0.5):
            pass
    os.kill(os.getpid(), signal.SIGTERM)


def _run(number: int | None) -> Any:
    """Run one task. With None, only load the work."""
    global _work
    if isinstance(_work, bytes):
        _work = pickle.loads(_work)
    try:
        with one_torch_thread():
            return None if number is None else _work(number)
    except KeyboardInterrupt:  # a training run raises it once it has saved itself after SIGTERM
        os._exit(1)
