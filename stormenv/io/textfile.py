"""Text files as people save them."""

import codecs
import os
from pathlib import Path

from stormenv.io.errors import InputError

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def read_text(path: str | os.PathLike[str], most_bytes: int) -> str:
    """A file's text with \\n line ends, from UTF-8, UTF-16 or UTF-32, or else from Windows' Western code page."""
    try:
        with Path(path).expanduser().open("rb") as file:
            data = file.read(most_bytes + 1)
    except (OSError, RuntimeError, ValueError) as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from None
    if len(data) > most_bytes:
        raise InputError(f"{path} is larger than the limit of {most_bytes // 1024:,} KiB")
    for encoding in _encodings(data):
        try:
            return data.decode(encoding).replace("\r\n", "\n").replace("\r", "\n")
        except UnicodeDecodeError:
            continue
    raise InputError(f"{path} is not text; save it as UTF-8")


def _encodings(data: bytes) -> tuple[str, ...]:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return (encoding,)
    if 0 in data[:2]:
        return ("utf-16-be" if data[0] == 0 else "utf-16-le",)
    return "utf-8-sig", "cp1252"
