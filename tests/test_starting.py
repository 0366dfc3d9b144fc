"""A signal that comes before a command begins."""

import signal
import subprocess
import sys

import pytest

INTERRUPTED_IN_TYPER = """
import signal, sys

class Interrupter:
    def find_spec(self, name, *more):
        if name == "typer":
            signal.raise_signal(signal.SIGINT)

signal.signal(signal.SIGINT, signal.default_int_handler)
sys.meta_path.insert(0, Interrupter())
from stormagents.cli import main
main(["--help"])
"""


@pytest.mark.slow
def test_ctrl_c_while_the_command_is_imported_prints_no_traceback():
    done = subprocess.run([sys.executable, "-c", INTERRUPTED_IN_TYPER], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (128 + signal.SIGINT, "", "")
