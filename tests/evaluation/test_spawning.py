import signal
import subprocess
import sys

import pytest

PROGRAM = """
import signal, sys

if __name__ != "__main__":  # a worker, at the start of its imports
    signal.raise_signal(signal.SIGINT)
else:
    signal.signal(signal.SIGINT, signal.default_int_handler)
    sys.modules["jax"] = None  # which rules out a fork
    from stormagents.evaluation.workers import in_order
    print(list(in_order(abs, 3, 2)))
"""


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(signal, "pthread_sigmask"), reason="needs signal masks")
def test_a_spawned_worker_is_deaf_to_ctrl_c_while_it_starts(tmp_path):
    (program := tmp_path / "program.py").write_text(PROGRAM)
    done = subprocess.run([sys.executable, program], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("[0, 1, 2]\n", "")
