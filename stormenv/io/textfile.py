"""Text files as people save them."""

import contextlib
import io
import json
from pathlib import Path

from stormenv.io.errors import InputError
from stormenv.io.outputs import PathLike


def read_text(path: PathLike, most_bytes: int) -> str:
    """A file's text with \\n line ends, from UTF-8, UTF-16 or UTF-32, or else from Windows' Western code page."""
    try:
        with Path(path).expanduser().open("rb") as file:
            data = file.read(most_bytes + 1)
    except (OSError, RuntimeError, ValueError) as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from None
    if len(data) > most_bytes:
        raise InputError(f"{path} is larger than the limit of {most_bytes // 1024:,} KiB")
    encoding = json.detect_encoding(data)  # by the byte order mark, or by where the zeros fall
    for each in (encoding, "cp1252") if encoding.startswith("utf-8") else (encoding,):
        with contextlib.suppress(UnicodeDecodeError):
            return io.TextIOWrapper(io.BytesIO(data), each).read()
    raise InputError(f"{path} is not text; save it as UTF-8")
