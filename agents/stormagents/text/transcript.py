"""Every prompt and reply, a JSON line each, written as it arrives. A reply that is here is never asked for again."""

import json
import os
import threading
from pathlib import Path
from typing import Any

from stormenv.io import PathLike, check_outputs, require

TRANSCRIPT_FORMAT = 1

_OPENING = b'{"format":'


class Transcript:
    def __init__(self, path: PathLike) -> None:
        check_outputs({"transcript": path})
        self.path = Path(path).expanduser().absolute()
        self.replies: dict[str, str] = {}
        self._lock = threading.Lock()
        if self.path.is_file():
            self._read()

    def add(self, key: str, reply: str, **facts: Any) -> None:
        line = json.dumps({"format": TRANSCRIPT_FORMAT, "key": key, **facts, "reply": reply}).encode() + b"\n"
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self._lock, self.path.open("a+b") as file:
            file.seek(max(file.seek(0, os.SEEK_END) - 1, 0))
            file.write(line if file.read(1) in (b"", b"\n") else b"\n" + line)
            self.replies[key] = reply

    def _read(self) -> None:
        with self.path.open("rb") as file:
            start = file.read(64).removeprefix(b"\xef\xbb\xbf")[: len(_OPENING)]
            require(_OPENING.startswith(start.rstrip()), f"{self.path} is not a transcript; name another file")
            file.seek(0)
            for line in file:
                try:
                    entry = dict(json.loads(line))
                except (ValueError, TypeError):  # a kill or a full disk cut it short
                    continue
                require(entry.get("format") == TRANSCRIPT_FORMAT, f"{self.path} is in a newer format; upgrade stormenv")
                require({"key", "reply"} <= entry.keys(), f"{self.path} is not a transcript; name another file")
                self.replies[entry["key"]] = entry["reply"]
