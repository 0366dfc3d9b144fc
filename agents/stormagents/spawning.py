"""Whether a spawned process could do its work. One that dies as it starts leaves its parent waiting for ever."""

import ast
import linecache
import sys
import threading
import traceback
import warnings
from types import ModuleType


def can_spawn(pickled_work: bytes) -> bool:
    """A spawned process runs the main script again, to find what it defines. Warn if that would go wrong."""
    main = sys.modules["__main__"]
    is_run_again = hasattr(main, "__file__") and not getattr(main.__spec__, "name", "").endswith("__main__")
    if is_run_again and not _is_guarded(main):
        advice = 'put the script\'s work under `if __name__ == "__main__":`'
    elif not is_run_again and b"__main__" in pickled_work:
        advice = "move your own classes and functions to a module, and import them"
    else:
        return True
    warnings.warn(f"this goes on in one process. To use several on this system, {advice}", stacklevel=1)
    return False


def _is_guarded(main: ModuleType) -> bool:
    """Whether the line of the script that is running lies under a test of `__name__`."""
    stack = traceback.walk_stack(sys._current_frames().get(threading.main_thread().ident or 0))
    lines = [line for frame, line in stack if frame.f_globals is vars(main)]
    script = ast.parse("".join(linecache.getlines(main.__file__ or "")))
    return any(
        node.lineno <= line <= (node.end_lineno or 0) and "__name__" in ast.unparse(node.test)
        for node in ast.walk(script)
        if isinstance(node, ast.If)
        for line in lines
    )
