"""The process pool, both where it forks and where it cannot, as on macOS and Windows or after CUDA."""

import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import psutil
import pytest

from stormagents import workers

NO_FORK = """
import os, signal, sys
sys.modules["jax"] = None  # which rules out a fork
signal.signal(signal.SIGINT, signal.default_int_handler)
"""
OWN_AGENT = """
import stormagents, stormenv

if __name__ == "__main__":
    class First:
        def __init__(self, game, seed):
            self.table = bytes(2**20)

        def act(self, state):
            assert os.getpid() != PARENT
            return state.legal_actions()[0]

    PARENT, game = os.getpid(), stormenv.load("chasers", preset="mini")
    print(stormagents.evaluate("__main__:First", game, ["self"], 64, workers=2)["results"][0]["games"])
"""
SAVING = """
import os, signal, time
from pathlib import Path
from stormagents.workers import as_finished

def work(number):
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        Path(f"{os.getpid()}.began").touch()
        time.sleep(300)
    finally:
        time.sleep(0.2)
        Path(f"{number}.saved").touch()

signal.signal(signal.SIGINT, signal.default_int_handler)
list(as_finished(work, 3, 2))
"""


def wait_until(is_so):
    deadline = time.monotonic() + 120
    while not is_so():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.slow
def test_an_agent_that_the_running_script_defines_plays_in_spawned_workers():
    Path("script.py").write_text(NO_FORK + OWN_AGENT)
    done = subprocess.run([sys.executable, "script.py"], capture_output=True, text=True, timeout=300)
    assert (done.stdout, done.stderr) == ("64\n", "")


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(signal, "pthread_sigmask"), reason="needs signal masks")
def test_a_spawned_worker_is_deaf_to_ctrl_c_from_its_start():
    program = "from stormagents.workers import in_order\n"
    program += "print(set(in_order(lambda _: signal.SIGINT in signal.pthread_sigmask(signal.SIG_BLOCK, []), 3, 2)))"
    done = subprocess.run([sys.executable, "-c", NO_FORK + program], capture_output=True, text=True, timeout=300)
    assert (done.stdout, done.stderr) == ("{True}\n", "")


def test_work_that_cannot_be_pickled_goes_on_in_this_process(monkeypatch):
    monkeypatch.setattr(workers, "_is_fork_safe", lambda: False)
    lock = threading.Lock()
    with pytest.warns(UserWarning, match="one process"):
        assert set(workers.in_order(lambda _: lock and os.getpid(), 3, 2)) == {os.getpid()}


@pytest.mark.skipif(sys.platform != "linux", reason="spawning is slow")
def test_a_task_that_raises_or_dies_stops_no_other():
    found = dict(workers.as_finished(lambda number: os._exit(1) if number == 1 else 6 // number, 4, 2))
    assert [type(found[number]) for number in (0, 1)] == [ZeroDivisionError, OSError]
    assert (found[2], found[3]) == (3, 2)
    with pytest.raises(OSError, match="worker process died"):
        list(workers.in_order(lambda _: os._exit(1), 4, 2))


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("ending", ["SIGINT", "SIGKILL"])
def test_running_tasks_save_and_end_however_their_parent_does(ending):
    with subprocess.Popen([sys.executable, "-c", SAVING], stderr=subprocess.DEVNULL) as parent:
        wait_until(lambda: len([*Path().glob("*.began")]) == 2)
        parent.send_signal(getattr(signal, ending))
    wait_until(lambda: all(has_ended(int(path.stem)) for path in Path().glob("*.began")))
    assert sorted(path.name for path in Path().glob("*.saved")) == ["0.saved", "1.saved"]
