"""`give_way()`, by which a kernel that only waits lets any other thread that wants its core go first."""

import ctypes
import sys
import time

from llvmlite import binding
from numba.core import config, types

if config.DISABLE_JIT:

    def give_way() -> None:
        time.sleep(0)

else:
    if sys.platform == "win32":
        _function = ctypes.windll.kernel32.SwitchToThread
    else:
        _function = ctypes.CDLL(None).sched_yield
    # It is called by name, since code that holds an address cannot be cached.
    binding.add_symbol("stormenv_give_way", ctypes.cast(_function, ctypes.c_void_p).value)
    give_way = types.ExternalFunction("stormenv_give_way", types.int32())
