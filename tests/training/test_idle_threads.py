import os
import subprocess
import sys
import threading

import pytest

from stormagents.training import idle_threads

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has GNU OpenMP and /proc/stat")

PROGRAM = """
import os, subprocess, sys, time
os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
import torch
from stormagents.training.devices import computing_on

def burnt():
    numbers, start = torch.ones(70_000), time.process_time()
    for _ in range(100):
        numbers += 1
        time.sleep(0.005)
    return time.process_time() - start

torch.set_num_threads(2)
print(burnt())
busy = [sys.executable, "-S", "-c", f"import os\\nwhile os.getppid() == {os.getpid()}: pass"]
with subprocess.Popen(busy) as neighbour, computing_on("cpu", 2):
    time.sleep(1)
    print(burnt())
    neighbour.kill()
"""


@pytest.mark.slow
def test_torchs_idle_threads_do_not_spin_beside_a_busy_process():
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("on one core OpenMP never spins")
    plain = {name: value for name, value in os.environ.items() if not name.startswith(("OMP_", "GOMP_"))}
    spinning, sleeping = map(float, subprocess.check_output([sys.executable, "-c", PROGRAM], env=plain).split())
    assert sleeping < spinning / 2


def test_idle_threads_are_held_only_while_others_want_more_than_the_spare_cores(monkeypatch):
    held, seen = [], []

    def hold(threads, over):
        held.append(threads)
        started.set()
        over.wait()
        held.pop()

    def loads(cores, over):
        for load in (1.0, 2.0, 2.0, 0.5):
            yield load
            started.wait(10 if load == 2 else 0)
            seen.append(list(held))

    started = threading.Event()
    monkeypatch.setattr(os, "sched_getaffinity", lambda process: {0, 1, 2})
    monkeypatch.setattr(idle_threads, "_others_load", loads)
    monkeypatch.setattr(idle_threads, "_hold_idle", hold)
    idle_threads._watch(2, None)
    assert seen == [[], [2], [2], []]
