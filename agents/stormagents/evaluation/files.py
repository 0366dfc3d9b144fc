"""What an evaluation writes: its JSON, a row a game, replays and a report."""

import contextlib
import csv
import json
import re
import tempfile
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from stormagents.console import NotSaved
from stormagents.evaluation.matches import Chunk
from stormagents.evaluation.picks import Pick, rankings, replay_of
from stormagents.evaluation.places import places
from stormagents.evaluation.playing import AgentFault
from stormagents.evaluation.report.exports import as_text
from stormagents.evaluation.statistics import win_share
from stormenv import Game
from stormenv.core.replay import Replay
from stormenv.io import PathLike, open_atomically, write_atomically

CSV_FORMAT = 1
COLUMNS = ("agent", "opponent", "game", "deal", "seat", "return", "win", "corrected_return", "decisions", "ending")
DEFAULT_REPLAYS = "replays"
PAPER_FILES = (
    *("result.json", "scores.csv", "curves.csv", "marl_eval.json", "tables.md", "tables.tex"),
    *(f"{figure}.{kind}" for figure in ("scores", "profile", "curves") for kind in ("pdf", "svg")),
)


def write_json(path: PathLike, result: dict[str, Any]) -> None:
    write_atomically(path, json.dumps(result, indent=1, allow_nan=False) + "\n")


@dataclass
class Outputs:
    """One job's files. A file that fails is given up, and costs neither the result nor the other files."""

    json: PathLike | None = None
    report: PathLike | None = None
    csv: PathLike | None = None
    replays: PathLike | None = None
    max_replays: int = 0
    picks: list[Pick] | None = None
    """The games for the report to show, where it shows any."""
    reviewed: int = 0
    """How many of each match's first games to keep in `firsts`."""
    firsts: list[Pick] = field(default_factory=list)
    paper: PathLike | None = None
    """The folder for a study's figures, tables and curves."""
    _rows: Any = None
    _failures: dict[str, Exception] = field(default_factory=dict)

    @contextlib.contextmanager
    def deferring_errors(self, what: str) -> Iterator[None]:
        """Catch a failure in this block, and keep it for `finish` to report."""
        try:
            yield
        except Exception as error:
            self._failures.setdefault(what, error)

    @contextlib.contextmanager
    def recording(self, game: Game) -> Iterator[None]:
        """Keep the CSV open while games are played. It replaces an older file only if all of them finish."""
        with contextlib.ExitStack() as stack:
            if self.csv is not None:
                self._rows = csv.writer(stack.enter_context(open_atomically(self.csv, text=True)))
                self._rows.writerow([*COLUMNS, "format", *([] if game.cooperative else ["place"])])
            yield
            with self.deferring_errors("CSV"), stack.pop_all():
                if "CSV" in self._failures:
                    raise self._failures["CSV"]

    def add_rows(self, agent: str, opponent: str, chunk: Chunk, endings: list[str] | None = None) -> None:
        if self._rows is None:
            return
        played, returns = chunk.played, chunk.returns.tolist()
        wins = [win_share(played.game, each) for each in returns]
        corrected = [None] * len(returns) if chunk.corrected is None else chunk.corrected.tolist()
        numbers = (chunk.numbers.tolist(), played.deals.tolist(), chunk.seats.tolist())
        texts = map(as_text, endings or played.endings())
        own_places = places(played.lasted, played.returns)[np.arange(len(returns)), chunk.seats]
        rows = zip(*numbers, returns, wins, corrected, played.lengths.tolist(), texts, strict=True)
        with self.deferring_errors("CSV"):
            for cells, place in zip(rows, own_places.tolist(), strict=True):
                shown = [] if played.game.cooperative else [f"{place:g}"]
                self._rows.writerow([as_text(agent), as_text(opponent), *cells, CSV_FORMAT, *shown])

    def save(self, result: dict[str, Any], show: Callable[[dict[str, Any]], None] | None = None) -> None:
        if self.json is not None:
            with self.deferring_errors("JSON"):
                write_json(self.json, result)
        if show:
            with self.deferring_errors("display"):
                show(result)

    def finish(self, result: dict[str, Any]) -> None:
        """Write the report and the files for a paper, and then warn of every file that failed."""
        if self.report is not None:
            with self.deferring_errors("report"):
                from stormagents.evaluation.report.page import write_report

                write_report(self.report, result, self.picks or [])
        if self.paper is not None:
            with self.deferring_errors("export for a paper"):
                from stormagents.evaluation.report.paper import write_paper

                write_paper(self.paper, result)
        if self._failures:
            told = "; ".join(f"the {what} failed: {error}" for what, error in self._failures.items())
            warnings.warn(NotSaved(f"the result is complete, but {told}"), stacklevel=3)


class ReplayKeeper:
    """Saves a match's first games, and the two that are most worth watching."""

    def __init__(self, outputs: Outputs, agent: str, opponent: str) -> None:
        self.outputs, self.names = outputs, (agent, opponent)
        self.picks: dict[str, tuple[tuple[float, ...], Chunk, int]] = {}

    def add(self, chunk: Chunk) -> None:
        for row in np.flatnonzero(chunk.numbers < self.outputs.reviewed).tolist():
            self.outputs.firsts.append(Pick(*self.names, "first", replay_of(chunk, row), None))
        if self.outputs.replays is None and self.outputs.picks is None:
            return
        first_games = 0 if self.outputs.replays is None else self.outputs.max_replays
        for row in np.flatnonzero(chunk.numbers < first_games).tolist():
            self._save(replay_of(chunk, row))
        for title, (rows, measures) in rankings(chunk).items():
            if len(rows):
                row = rows[np.lexsort([measure[rows] for measure in reversed(measures)])[0]]
                rank = tuple(float(measure[row]) for measure in measures)
                if title not in self.picks or rank < self.picks[title][0]:
                    self.picks[title] = rank, chunk, row

    def result(self) -> dict[str, Any]:
        saved = {}
        for title, (_, chunk, row) in sorted(self.picks.items()):
            replay = replay_of(chunk, row)
            if file := self._save(replay):
                saved[title] = {"game": int(chunk.numbers[row]), "return": float(chunk.returns[row]), "file": file}
            if self.outputs.picks is not None:
                self.outputs.picks.append(Pick(*self.names, title, replay, file))
        return saved

    def _save(self, replay: Replay) -> str | None:
        stem = f"{'-with-'.join(map(file_label, self.names))}-{replay.notes['game_number']:06}"
        if self.outputs.replays is not None:
            with self.outputs.deferring_errors("replays"):
                return str(_save_replay(replay, Path(self.outputs.replays).expanduser(), stem))
        return None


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
            path = _save_replay(fault.replay, Path(DEFAULT_REPLAYS if folder is None else folder).expanduser(), "fault")
        except OSError:
            path = _save_replay(fault.replay, Path(tempfile.mkdtemp(prefix="stormenv-")), "fault")
        fault.args = (f"{fault}\nThe game so far is saved in {path}",)
        raise


def _save_replay(replay: Replay, folder: Path, stem: str) -> Path:
    """Save under a name that holds no other game, since an earlier report may link to that one."""
    text, path, copies = replay.dumps().encode(), folder / f"{stem}.yaml", 1
    while path.exists():
        if path.is_file() and path.stat().st_size == len(text) and path.read_bytes() == text:
            return path
        copies += 1
        path = folder / f"{stem}-{copies}.yaml"
    write_atomically(path, text)
    return path
