"""Where workers cannot be forked, as on macOS and Windows or after CUDA."""

import subprocess
import sys

import pytest

START = """
import functools, os, sys
sys.modules["jax"] = None  # which rules out a fork
from stormagents.evaluation.workers import in_order

def where(more_than_a_pipe_holds, chunk):
    return os.getpid()

def work():
    print(os.getpid() in set(in_order(functools.partial(where, bytes(2**20)), 2, 2)))
"""
GUARD = "if __name__ == '__main__':\n    "


@pytest.mark.slow
@pytest.mark.parametrize(
    ("ending", "is_a_file", "advice"),
    [
        (f"{GUARD}work()", True, ""),
        ("work()", True, "__name__"),
        (f"{GUARD}pass\nwork()", True, "__name__"),
        ("work()", False, "to a module"),  # as in a notebook
    ],
)
def test_a_script_that_workers_could_not_import_goes_on_in_one_process(ending, is_a_file, advice, tmp_path):
    (script := tmp_path / "script.py").write_text(START + ending)
    arguments = [script] if is_a_file else ["-c", START + ending]
    done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True, timeout=120)
    assert done.stdout.split() == [str(bool(advice))], done.stderr
    assert advice in done.stderr and bool(advice) == bool(done.stderr)
