"""The disk cache of compiled kernels: one file each, named by its fingerprint.

There is no shared index and each write is a rename, so any number of processes can start cold at once.
"""

import contextlib
import functools
import getpass
import hashlib
import os
import pickle
import sys
import tempfile
import time
import zlib
from pathlib import Path
from typing import Any

import numba
import platformdirs
from numba.core import compiler, config, serialize

from stormenv.io import write_atomically
from stormenv.jit.linking import for_parts

UNUSED_DAYS = 30
_SEAL_BYTES = 4
_COMPILER_FILES = ("compiler.py", "hooks.py", "linking.py", "scratch.py")


class KernelCache:
    """What Numba's dispatcher asks of a cache. The dispatcher sets `key` before it compiles."""

    key = ""
    cache_path = None

    def __init__(self, is_part: bool) -> None:
        self.is_part = is_part

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        path = self._path(context.codegen())
        if path is not None:
            # A damaged file is a miss: it is compiled again and replaced.
            with contextlib.suppress(OSError):
                data = path.read_bytes()
                if data == _sealed(data[:-_SEAL_BYTES]):
                    with contextlib.suppress(OSError):
                        path.touch()
                    return compiler.CompileResult._rebuild(
                        for_parts(context) if self.is_part else context, *pickle.loads(data)
                    )
        _announce()
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        path = self._path(result.codegen)
        # A function from `exec` has no module, and Numba would pickle all its globals with it.
        if path is None or result.library.has_dynamic_globals or result.fndesc.global_dict:
            return
        with contextlib.suppress(OSError):
            _forget_unused(path.parent)
            write_atomically(path, _sealed(serialize.dumps(result._reduce())))

    def flush(self) -> None:
        """Nothing goes stale, so there is nothing to flush."""

    def _path(self, codegen: Any) -> Path | None:
        folder = cache_folder()
        if folder is None:
            return None
        facts = (self.key, self.is_part, _toolchain(), codegen.magic_tuple(), config.BOUNDSCHECK, config.OPT)
        return folder / f"{hashlib.sha256(repr(facts).encode()).hexdigest()[:32]}.kernel"


@functools.cache
def cache_folder() -> Path | None:
    """The first usable of NUMBA_CACHE_DIR, the user's cache folder and a private temporary one."""
    chosen = os.environ.get("NUMBA_CACHE_DIR", "").strip()
    candidates = (
        *([lambda: Path(chosen).expanduser() / "stormenv"] if chosen else []),
        lambda: platformdirs.user_cache_path("stormenv"),
        lambda: Path(tempfile.gettempdir()) / f"stormenv-{os.getuid() if os.name == 'posix' else getpass.getuser()}",
    )
    for candidate in candidates:
        with contextlib.suppress(KeyError, OSError, RuntimeError):
            folder = candidate()
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            # The files are code, so a folder that belongs to another user is never read.
            if os.access(folder, os.W_OK) and (os.name != "posix" or folder.stat().st_uid == os.getuid()):
                return folder
    return None


def _sealed(data: bytes) -> bytes:
    """With a checksum at the end. Damage inside the machine code would unpickle well, and then crash."""
    return data + zlib.crc32(data).to_bytes(_SEAL_BYTES)


@functools.cache
def _toolchain() -> tuple[str, str, str]:
    sources = b"".join(Path(__file__).with_name(name).read_bytes() for name in _COMPILER_FILES)
    return sys.version, numba.__version__, hashlib.sha256(sources).hexdigest()


@functools.cache
def _forget_unused(folder: Path) -> None:
    for path in (*folder.glob("*.kernel"), *folder.glob(".*.partial")):
        with contextlib.suppress(OSError):
            if time.time() - path.stat().st_mtime > UNUSED_DAYS * 24 * 3600:
                path.unlink()


@functools.cache
def _announce() -> None:
    kept = "The result is cached." if cache_folder() else "No cache folder is writable: set NUMBA_CACHE_DIR."
    print(f"stormenv: compiling game code for its first use, which can take half a minute. {kept}", file=sys.stderr)
