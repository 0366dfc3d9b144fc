"""Training runs side by side. However this process ends, each run saves itself and stops."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Generator, Sequence
from multiprocessing.connection import wait
from typing import Any

from stormagents.api.compare.plan import Run
from stormagents.evaluation.workers import start_method, starting_workers
from stormenv.io import InputError

_FAILURES = (InputError, OSError, FloatingPointError)


def finish_all(runs: Sequence[Run], workers: int, can_fork: bool) -> Generator[Exception | None, None, None]:
    """As each run ends, its error or None. One that fails does not stop the others."""
    method = start_method(runs, can_fork) if min(workers, len(runs)) > 1 else None
    if method is None:
        yield from map(_attempt, runs)
        return
    context: Any = multiprocessing.get_context(method)
    waiting = list(reversed(runs))
    running: dict[Any, tuple[Run, Any]] = {}
    try:
        while waiting or running:
            while waiting and len(running) < workers:
                run, (answer, sender) = waiting.pop(), context.Pipe(duplex=False)
                process = context.Process(target=_work, args=(run, sender))
                running[answer] = run, process
                with starting_workers(method):
                    process.start()
                sender.close()
            for answer in wait(list(running)):
                run, process = running[answer]
                error = _received(answer, run)
                process.join()
                del running[answer]
                yield error
    finally:
        alive = [process for _, process in running.values() if process.is_alive()]
        for process in alive:
            process.terminate()
        for process in alive:
            process.join()


def _attempt(run: Run) -> Exception | None:
    try:
        run.finish()
    except _FAILURES as error:
        return next(kind for kind in _FAILURES if isinstance(error, kind))(f"{run.folder.path}: {error}")
    return None


def _received(answer: Any, run: Run) -> Exception | None:
    with answer:
        try:
            return answer.recv()
        except EOFError:
            return OSError(f"{run.folder.path}: its process died, from the error above or else for lack of memory")


def _work(run: Run, sender: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent hears Ctrl-C too, and passes it on as SIGTERM
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_stop_when_orphaned, daemon=True).start()
    try:
        sender.send(_attempt(run))
    except (KeyboardInterrupt, BrokenPipeError):  # a signal stopped the run, after it was saved
        return


def _stop_when_orphaned() -> None:
    parent: Any = multiprocessing.parent_process()
    wait([parent.sentinel])
    os.kill(os.getpid(), signal.SIGTERM)
