"""Text files as people save them."""

import io
from pathlib import Path

from stormenv.io.errors import InputError
from stormenv.io.outputs import PathLike


def read_text(path: PathLike, most_bytes: int) -> str:
    """A file's text with \\n line ends, from UTF-8, Windows-1252, or UTF-16 or UTF-32 with a BOM."""
    from bs4 import UnicodeDammit  # not at the top, since most programs that import stormenv read no file

    try:
        with Path(path).expanduser().open("rb") as file:
            data = file.read(most_bytes + 1)
    except (OSError, RuntimeError, ValueError) as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from None
    if len(data) > most_bytes:
        raise InputError(f"{path} is larger than the limit of {most_bytes // 1024:,} KiB")
    text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup
    return io.StringIO(text, newline=None).read()
