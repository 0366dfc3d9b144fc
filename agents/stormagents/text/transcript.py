"""A transcript keeps every prompt and reply as a line of JSON, so that an interrupted job pays for no reply twice."""

import json
import os
import re
import threading
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from stormenv.io import InputError, PathLike, check_outputs, require, write_atomically
from stormenv.io.textfile import read_text

TRANSCRIPT_FORMAT = 2
"""Format 1 had neither `in_job` nor lines of `spent` keys. Its replies count as those of an interrupted job."""

_MOST_BYTES = 2**31
_OPENING = '{"format":'


class Transcript:
    """`replies` has every reply by its key, and `pending` the keys of those that a job got but did not finish with."""

    def __init__(self, path: PathLike) -> None:
        check_outputs({"transcript": path})
        self.path = Path(path).expanduser().absolute()
        self._lock = threading.Lock()
        self.read()

    def read(self) -> None:
        self.replies: dict[str, str] = {}
        self.pending: set[str] = set()
        text = read_text(self.path, _MOST_BYTES) if self.path.is_file() else ""
        entries, start = list(_objects(text, self.path)), text.strip()[: len(_OPENING)]
        foreign = f"{self.path} is not a transcript in JSON Lines; name another file"
        require(start.startswith("{") if entries else _OPENING.startswith(start), foreign)
        for entry in entries:
            require(isinstance(version := entry.get("format"), int | float), foreign)
            require(version in (1, TRANSCRIPT_FORMAT), f"{self.path} is in a newer format; upgrade stormenv")
            if isinstance(entry.get("spent"), list):
                self.pending.difference_update(entry["spent"])
                continue
            require(isinstance(entry.get("key"), str) and isinstance(entry.get("reply"), str), foreign)
            self.replies[entry["key"]] = entry["reply"]
            if version == 1 or entry.get("in_job"):
                self.pending.add(entry["key"])
        self._needs_rewrite = bool(text) and not self.path.read_bytes().startswith(text.encode())

    def add(self, key: str, reply: str, **facts: Any) -> None:
        self._append({"key": key, **facts, "reply": reply})

    def spend(self, keys: Iterable[str]) -> None:
        """Record that no later job is to take these replies."""
        if spent := sorted(keys):
            self._append({"spent": spent})

    def _append(self, entry: dict[str, Any]) -> None:
        line = json.dumps({"format": TRANSCRIPT_FORMAT, **entry}).encode() + b"\n"
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self._lock:
            if self._needs_rewrite:  # an editor saved it in another encoding than that of the new line
                write_atomically(self.path, read_text(self.path, _MOST_BYTES))
                self._needs_rewrite = False
            with self.path.open("a+b") as file:
                file.seek(max(file.seek(0, os.SEEK_END) - 1, 0))
                file.write(line if file.read(1) in (b"", b"\n") else b"\n" + line)


def _objects(text: str, path: Path) -> Iterator[dict[str, Any]]:
    """Each object that begins a line. One that a kill or a full disk cut short is passed over."""
    for line in re.finditer(r"^[ \t]*(\{.*)", text, re.MULTILINE):
        try:
            yield json.JSONDecoder().raw_decode(text, line.start(1))[0]
        except json.JSONDecodeError as error:
            if line[1].endswith("}") and error.pos < line.end() and not error.msg.startswith("Unterminated"):
                raise InputError(f"{path}, line {error.lineno}, is not JSON: {error.msg}") from None
