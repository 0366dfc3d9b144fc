"""Saved games."""

from stormenv.core.replay import MAX_BYTES, Replay
from stormenv.io import PathLike, read_text

__all__ = ["Replay", "read_replay"]


def read_replay(path: PathLike) -> Replay:
    """The game in a replay file. Every move is checked, and an illegal one is reported with its line."""
    return Replay.loads(read_text(path, MAX_BYTES), str(path))
