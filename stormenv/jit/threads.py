"""Threads for kernels, which release the GIL. Unlike Numba's `prange`, they survive a fork.

A step of a thousand games takes little longer than waking a thread. So work is posted on a board in shared memory, in
chunks that any thread may claim, and a helper watches the board for a moment, if nobody else wants its core, before
it goes back to sleep. The caller starts at once: a helper that wakes late, or has no core to run on, holds nobody up.
"""

import functools
import os
import queue
import threading
import time
from collections.abc import Callable
from enum import auto

import loky
import numpy as np

from stormenv.jit.compiler import Names, kernel
from stormenv.jit.records import Array
from stormenv.jit.scratch import add_atomically, swap_atomically
from stormenv.jit.yielding import give_way

CHUNK = 32
CALLER = 0
"""Threads are numbered: the caller, then its helpers."""

_SPINS = 50_000
"""A fraction of a millisecond."""
_SPINS_AT_ONCE = 2048
"""After as many, a helper offers its core to others."""

Work = Callable[[Array, int], object]
"""A kernel, called with a board and its thread's number."""


class _Row(Names):
    POSTS = auto()  # how many there have been, and among how many threads the last is shared
    LEFT = auto()  # items posted and not yet reported
    AWAKE = auto()  # by thread
    STOPS = auto()  # by chunk: where it stops, or 0 once it is claimed


def cores(processes: int = 1) -> int:
    """How many threads each of these processes should use, by the affinity mask, CPU quota and OMP_NUM_THREADS."""
    share = loky.cpu_count() // processes
    asked = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    return max(min(share, int(asked) or share) if asked.isdecimal() else share, 1)


def _new_board(columns: int) -> Array:
    return np.zeros((len(_Row), columns), np.int64)


ALONE = _new_board(0)
"""The board of work that is not shared."""


@kernel
def post(board: Array, thread: int, count: int) -> int:
    """The caller puts `count` items on the board. Return how many turns a thread takes to try every chunk."""
    if board.size == 0:
        return 1
    chunks = (count + CHUNK - 1) // CHUNK
    if thread == CALLER:
        add_atomically(board[_Row.LEFT], 0, count)
        for chunk in range(chunks):
            swap_atomically(board[_Row.STOPS], chunk, min((chunk + 1) * CHUNK, count))
        add_atomically(board[_Row.POSTS], 0, 1)
    return chunks


@kernel
def claim(board: Array, thread: int, turn: int, count: int) -> tuple[int, int]:
    """The items of the chunk that `turn` comes round to, or none if another thread has them."""
    if board.size == 0:
        return 0, count
    chunks = (count + CHUNK - 1) // CHUNK
    chunk = (chunks * thread // board[_Row.POSTS, 1] + turn) % chunks
    stop = swap_atomically(board[_Row.STOPS], chunk, 0)
    return min(chunk * CHUNK, stop), stop


@kernel
def posts_so_far(board: Array) -> int:
    return add_atomically(board[_Row.POSTS], 0, 0) if board.size else 0


@kernel
def report_and_watch(board: Array, thread: int, finished: int, posts: int) -> bool:
    """Report finished items. Return whether this is a helper, and there have soon been more than `posts` posts."""
    if board.size == 0:
        return False
    add_atomically(board[_Row.LEFT], 0, -finished)
    if thread == CALLER:
        return False
    for spin in range(_SPINS):
        if posts_so_far(board) != posts:
            return True
        if spin % _SPINS_AT_ONCE == 0:
            give_way()
    swap_atomically(board[_Row.AWAKE], thread, 0)
    return False


@kernel
def _soon_finished(board: Array) -> bool:
    for _ in range(_SPINS):
        if add_atomically(board[_Row.LEFT], 0, 0) == 0:
            return True
    return False


class ThreadTeam:
    """Helpers for one kernel. Its arguments are arrays that outlive each call, with room for `most` items."""

    def __init__(self, helpers_work: Work, most: int) -> None:
        self.helpers_work = helpers_work
        self.columns = most // CHUNK + 8
        self._start_afresh()

    def share_out(self, callers_work: Work, threads: int) -> None:
        """Return when all that the caller's kernel posts has been done."""
        if self.process != os.getpid():
            self._start_afresh()
        board = self.board
        board[_Row.POSTS, 1] = threads
        for helper in range(1, threads):
            if not board[_Row.AWAKE, helper]:
                board[_Row.AWAKE, helper] = 1
                _inbox(helper).put((self.helpers_work, board, helper, self.errors))
        try:
            callers_work(board, CALLER)
            while not _soon_finished(board):
                if self.errors:
                    raise self.errors[0]
                time.sleep(1e-5)
        except BaseException:
            self._start_afresh()
            raise

    def _start_afresh(self) -> None:
        self.process, self.board, self.errors = os.getpid(), _new_board(self.columns), list[Exception]()


@functools.cache
def _inbox(helper: int) -> queue.SimpleQueue:
    inbox: queue.SimpleQueue = queue.SimpleQueue()
    threading.Thread(target=_serve, args=(inbox,), name=f"stormenv-{helper}", daemon=True).start()
    return inbox


def _serve(inbox: queue.SimpleQueue) -> None:
    while True:
        _help(*inbox.get())


def _help(work: Work, board: Array, thread: int, errors: list[Exception]) -> None:
    try:
        work(board, thread)
    except Exception as error:
        errors.append(error)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_inbox.cache_clear)
