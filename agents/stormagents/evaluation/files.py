"""What an evaluation writes besides its report: JSON, a row a game, and replays."""

import contextlib
import csv
import json
import os
import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from stormagents.evaluation.matches import Part
from stormagents.evaluation.playing import AgentFault
from stormagents.evaluation.statistics import win_share
from stormenv.core.replay import Replay
from stormenv.io import InputError, write_atomically

PathLike: TypeAlias = str | os.PathLike[str]

CSV_FORMAT = 1
COLUMNS = ("agent", "opponent", "game", "deal", "seat", "return", "win", "corrected_return", "decisions", "ending")
DEFAULT_REPLAYS = "replays"


def check_outputs(files: Iterable[PathLike | None], folder: PathLike | None = None, inputs: Iterable[Any] = ()) -> None:
    """Refuse now, and not after the games, a path that cannot be written or that would destroy another file."""
    used = {os.path.realpath(each) for each in inputs if isinstance(each, str | os.PathLike) and os.path.isfile(each)}  # noqa: PTH113
    for given, is_folder in [*((file, False) for file in files), (folder, True)]:
        if given is None:
            continue
        path = Path(given).expanduser()
        try:
            nearest = next(each for each in (path, *path.absolute().parents) if each.exists())
        except OSError as error:
            raise InputError(f"cannot write {given}: {error.strerror}") from None
        if nearest == path and not is_folder:
            if not path.is_file():
                raise InputError(f"cannot write {given}: it is {'a folder' if path.is_dir() else 'not a plain file'}")
            nearest = path.absolute().parent
        if not nearest.is_dir():
            raise InputError(f"cannot write {given}: {nearest} is not a folder")
        if not os.access(nearest, os.W_OK):
            raise InputError(f"cannot write {given}: {nearest} is read-only")
        if os.path.realpath(path) in used:
            raise InputError(f"cannot write {given}: this command already reads or writes that file")
        used.add(os.path.realpath(path))


def write_json(path: PathLike, result: dict[str, Any]) -> None:
    write_atomically(Path(path).expanduser(), json.dumps(result, indent=1, allow_nan=False) + "\n")


@contextlib.contextmanager
def csv_rows(path: PathLike | None, columns: Sequence[str]) -> Iterator["Rows | None"]:
    """Rows that stream to a hidden file, which takes its name once all is well."""
    if path is None:
        yield None
        return
    target = Path(path).expanduser()
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".{target.name}.{os.getpid()}.partial")
    try:
        with partial.open("w", newline="", encoding="utf-8", errors="backslashreplace") as file:
            writer = csv.writer(file)
            writer.writerow([*columns, "format"])
            yield Rows(writer)
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


class Rows:
    def __init__(self, writer: Any) -> None:
        self.writer = writer

    def write(self, *cells: Any) -> None:
        self.writer.writerow([*(_as_text(cell) if isinstance(cell, str) else cell for cell in cells), CSV_FORMAT])

    def write_part(self, agent: str, opponent: str, part: Part, endings: list[str]) -> None:
        played, returns = part.played, part.returns.tolist()
        wins = [win_share(played.game, each) for each in returns]
        corrected = [None] * len(returns) if part.corrected is None else part.corrected.tolist()
        places = (part.numbers.tolist(), played.deals.tolist(), part.seats.tolist())
        for cells in zip(*places, returns, wins, corrected, played.lengths.tolist(), endings, strict=True):
            self.write(agent, opponent, *cells)


def _as_text(cell: str) -> str:
    """Spreadsheets run a cell that starts like a formula, unless an apostrophe comes first."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) or cell.startswith(("\t", "\r")) else cell


class ReplayKeeper:
    """Saves a match's first games, and the two that are most worth watching."""

    def __init__(self, folder: PathLike, label: str, first_games: int) -> None:
        self.folder, self.label, self.first_games = Path(folder).expanduser(), label, first_games
        self.picks: dict[str, tuple[tuple[float, ...], Part, int]] = {}

    def add(self, part: Part) -> None:
        for row in np.flatnonzero(part.numbers < self.first_games).tolist():
            self._save(part, row)
        for title, (rows, measures) in _rankings(part).items():
            if len(rows):
                row = rows[np.lexsort([measure[rows] for measure in reversed(measures)])[0]]
                rank = tuple(float(measure[row]) for measure in measures)
                if title not in self.picks or rank < self.picks[title][0]:
                    self.picks[title] = rank, part, row

    def result(self) -> dict[str, Any]:
        return {
            title: {"game": int(part.numbers[row]), "return": float(part.returns[row]), "file": self._save(part, row)}
            for title, (_, part, row) in sorted(self.picks.items())
        }

    def _save(self, part: Part, row: int) -> str:
        replay = part.played.replay(row, game_number=int(part.numbers[row]), agent_seat=int(part.seats[row]))
        return str(_keep(replay, self.folder, f"{self.label}-{part.numbers[row]:06}"))


def _rankings(part: Part) -> dict[str, tuple[Any, tuple[Any, ...]]]:
    """For each kind of game worth keeping, the rows that qualify and the measures by which the lowest is picked."""
    played, rows = part.played, np.arange(len(part.seats))
    if played.game.cooperative:
        return {"best_game": (rows, (-part.returns,)), "worst_game": (rows, (part.returns, played.lengths))}
    won = part.returns > -1 / (played.game.num_players - 1) + 1e-9
    game_of_action = np.repeat(rows, played.lengths)
    own = np.flatnonzero(played.actors == part.seats[game_of_action])
    lasted = np.zeros(len(rows), np.int64)
    np.maximum.at(lasted, game_of_action[own], own - played.starts[game_of_action[own]])
    return {
        "closest_win": (rows[won], (played.lows[rows, part.seats], -played.lengths)),
        "worst_loss": (rows[~won], (lasted,)),
    }


def file_label(name: str) -> str:
    """A few safe characters from the end of a name, where paths differ."""
    return re.sub(r"[^a-z0-9]+", "-", name.lower().removesuffix(".safetensors"))[-32:].strip("-") or "agent"


@contextlib.contextmanager
def saving_faults(folder: PathLike | None, leads: bool) -> Iterator[None]:
    """Save the replay of an agent's fault, and add its path to the message."""
    try:
        yield
    except AgentFault as fault:
        if not leads:
            raise
        try:
            path = _keep(fault.replay, Path(DEFAULT_REPLAYS if folder is None else folder).expanduser(), "fault")
        except OSError:
            path = _keep(fault.replay, Path(tempfile.mkdtemp(prefix="stormenv-")), "fault")
        fault.args = (f"{fault}\nThe game so far is saved in {path}",)
        raise


def _keep(replay: Replay, folder: Path, stem: str) -> Path:
    """Save under a name that holds no other game, since an earlier report may link to that one."""
    text, path, copies = replay.dumps().encode(), folder / f"{stem}.yaml", 1
    while path.exists():
        if path.is_file() and path.stat().st_size == len(text) and path.read_bytes() == text:
            return path
        copies += 1
        path = folder / f"{stem}-{copies}.yaml"
    write_atomically(path, text)
    return path
