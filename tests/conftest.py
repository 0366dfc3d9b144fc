import os
import signal

import pytest

os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

# A shell's background job ignores Ctrl-C, and so would every command that a test starts and interrupts.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session", autouse=True)
def _share_out_the_compiling():
    """With a cold cache every worker would compile every game. Instead each begins with a different one."""
    import stormenv

    for name in {"gw0": ["royale", "chasers"], "gw1": ["riders"]}.get(os.environ.get("PYTEST_XDIST_WORKER"), []):
        stormenv.Batch(stormenv.load(name), 1)
