"""Writing files safely: outputs are checked before the work, and a kill or a full disk never leaves half a file."""

import contextlib
import errno
import os
import secrets
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import IO, Any, TypeAlias

from stormenv.io.errors import InputError, require, short_repr

PathLike: TypeAlias = str | os.PathLike[str]

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def write_atomically(path: PathLike, content: str | bytes) -> None:
    """Write a whole file, which takes the place of `path` only once it is complete.

    Missing folders are made, and a link is written through. A device, a pipe or this process's own output is written
    directly. Text is UTF-8, with line ends as they are given.
    """
    with _writing(path, isinstance(content, str), _opened) as file:
        file.write(content)


def open_atomically(path: PathLike, *, text: bool = False) -> contextlib.AbstractContextManager[IO[Any]]:
    """Open a file to fill over time, which is written as by `write_atomically` if the block ends well.

    Until then it has no name on disk, so a kill leaves nothing behind.
    """
    return _writing(path, text, _opened if _is_stream(_expanded(path)) else _drafted)


@contextlib.contextmanager
def _writing(path: PathLike, text: bool, opener: Any) -> Iterator[IO[Any]]:
    how: Any = {"mode": "w", "encoding": "utf-8", "errors": "backslashreplace", "newline": ""}
    in_block = False
    try:
        with opener(_expanded(path), how if text else {"mode": "wb"}) as file:
            in_block = True
            yield file
            in_block = False
    except OSError as error:
        if in_block and error.errno not in _NO_ROOM:
            raise
        raise OSError(error.errno, f"cannot write {path}: {error.strerror}") from None


@contextlib.contextmanager
def _drafted(path: Path, how: dict[str, Any]) -> Iterator[IO[Any]]:
    (folder := Path(os.path.realpath(path)).parent).mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryFile(dir=folder) as draft:
        with os.fdopen(os.dup(draft.fileno()), **how) as file:
            yield file
        draft.seek(0)
        with _opened(path, {"mode": "wb"}) as file:
            shutil.copyfileobj(draft, file)


def check_outputs(
    outputs: Mapping[str, PathLike | None],
    inputs: Iterable[PathLike | None] = (),
    *,
    folders: Mapping[str, PathLike | None] | None = None,
) -> None:
    """Refuse an output that is one of `inputs`, is another output, or cannot be written. Nothing is created.

    `outputs` are files and `folders` are folders to write in, each under the name by which the user gave it, such as
    "--json". None is skipped. An input need not exist yet.
    """
    taken = {_identity(path): f"{path}, which is an input" for path in inputs if path is not None}
    parents: dict[Path, str] = {}
    files: dict[Path, str] = {}
    for named, is_folder in ((outputs, False), (folders or {}, True)):
        for name, path in named.items():
            if path is None:
                continue
            require(isinstance(path, str | os.PathLike), f"{name}: expected a path, not {short_repr(path)}")
            try:
                if not is_folder and _is_stream(_expanded(path)):
                    continue
                target = _writable(path, is_folder)
            except (OSError, ValueError) as error:
                raise InputError(f"{name}: cannot write {path}: {getattr(error, 'strerror', None) or error}") from None
            parents |= dict.fromkeys([target, *target.parents] if is_folder else target.parents, name)
            if not is_folder:
                identity = _identity(path)
                require(identity not in taken, f"{name} would overwrite {taken.get(identity)}; give it another path")
                taken[identity], files[target] = f"{path}, which {name} writes", name
    for target in files.keys() & parents.keys():
        raise InputError(f"{files[target]} writes the file {target}, which {parents[target]} needs as a folder")


@contextlib.contextmanager
def _opened(path: Path, how: dict[str, Any]) -> Iterator[IO[Any]]:
    if _is_stream(path):
        sys.stdout.flush()
        own = _own_descriptor(path)
        with os.fdopen(os.dup(own), **how) if own else path.open(**how) as file:
            yield file
        return
    target = Path(os.path.realpath(path))
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".{target.name[:50]}.{secrets.token_hex(4)}.partial")
    try:
        with partial.open(**how) as file:
            with contextlib.suppress(OSError):  # there may be no old file, or no modes on this file system
                shutil.copymode(target, partial)
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def _writable(path: PathLike, is_folder: bool) -> Path:
    """Where the path leads. Raise if nothing could be written there."""
    target = Path(os.path.realpath(_expanded(path)))
    with contextlib.suppress(FileNotFoundError):
        target.stat()  # a loop of links, a name that is too long, or a file where a folder should be
    if not is_folder and (target.is_dir() or os.fspath(path).endswith(("/", os.sep))):
        raise ValueError("it is a folder; give a file's name")
    if target.exists() and not os.access(target, os.W_OK):
        raise ValueError("it is read-only")
    folder = target if is_folder else target.parent
    tempfile.TemporaryFile(dir=next(each for each in (folder, *folder.parents) if each.exists())).close()
    return target


def _expanded(path: PathLike) -> Path:
    return Path(os.path.expanduser(path))  # noqa: PTH111 (this one never raises)


def _identity(path: PathLike) -> object:
    """Equal for all spellings of one file, and for all links to it."""
    real = Path(os.path.realpath(_expanded(path)))
    try:
        found = real.stat()
    except OSError:
        return real
    return found.st_dev, found.st_ino


def _is_stream(path: Path) -> bool:
    return path.exists() and not path.is_dir() and (not path.is_file() or bool(_own_descriptor(path)))


def _own_descriptor(path: Path) -> int | None:
    """1 or 2 if this is where the process's output or errors go."""
    for descriptor in (1, 2):
        with contextlib.suppress(OSError):
            if os.path.samestat(path.stat(), os.fstat(descriptor)):
                return descriptor
    return None
