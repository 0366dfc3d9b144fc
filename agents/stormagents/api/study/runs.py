"""The training runs of a study, and the checks that keep work of two experiments out of one result."""

import contextlib
import csv
import hashlib
import json
import os
import re
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

from filelock import FileLock, Timeout

import stormenv
from stormagents.api.configuring import Source, prepare, read_config
from stormagents.api.study.scoring import Outcome, Player, Test, Trained
from stormagents.api.train import resume, train
from stormagents.evaluation.files import file_label
from stormagents.training.config import MACHINE_KEYS
from stormagents.training.fingerprint import CONFIG, changed_inputs, fingerprint
from stormagents.training.learner import Setup
from stormagents.training.progress import RunPath
from stormagents.training.run_folder import RunFolder
from stormenv.io import InputError, require, short_repr, write_atomically

MAX_CONFIGS = 32
CURVE_POINTS = 8

_SCORES_FORMAT = 1
_BOOKKEEPING_KEYS = (*MACHINE_KEYS, "checkpoint_every", "keep_checkpoints")
_WATCHING_KEYS = ("evaluation.", "curve_names.")
"""These change a run's final checkpoint only through a callback, which may stop the run."""


@dataclass(frozen=True)
class Run:
    """One config with one seed. The config was read once, so an edit to its file changes no run of the study."""

    config: Mapping[str, Any]
    inputs: Mapping[str, str]
    """The digests of the code and the files that the config named when the study was planned."""
    folder: RunFolder
    trust: bool
    can_fork: bool
    learns_from: Sequence[str]
    """The trained agents among its start, opponents and teachers, whose own training it does not count."""

    @property
    def final(self) -> Player:
        return self._player(self.folder.final)

    @property
    def scores(self) -> Path:
        """The file that keeps the run's outcome, so that a resumed study need not play it again."""
        return self.folder.path / "scores.json"

    def check(self) -> None:
        """Refuse a folder that holds a run of another config, or of other code or files."""
        if not self.folder.holds_a_run():
            return
        config = prepare(read_config(self.config), trust=self.trust).config
        ignored = _BOOKKEEPING_KEYS + (() if config.callbacks else _WATCHING_KEYS)
        changed = [key for key in config.differences(self.folder.read_config()) if not key.startswith(ignored)]
        changed += changed_inputs((self.folder.read_summary() or {}).get("inputs", {}), self.inputs)
        require(not changed, f"{self.folder.path} differs in {', '.join(changed)}; restore that, or use another --out")

    def _stored_outcome(self, test: Test) -> Outcome | None:
        """The outcome of this very test of this very checkpoint, if it has been played before."""
        try:
            stored = json.loads(self.scores.read_bytes())
            return Outcome(**stored["outcome"]) if stored["of"] == self._scored_as(test) else None
        except (OSError, ValueError, KeyError, TypeError):  # the games can always be played again
            return None

    def outcome(self, test: Test, wait: bool) -> Outcome | None:
        """Finish the run and score it. Return None if another process is doing so, unless we are to `wait`."""
        self.folder.path.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(self.folder.path / ".study.lock").acquire(timeout=-1 if wait else 0)
        except Timeout:
            return None
        with lock:
            self._finish()
            if (outcome := self._stored_outcome(test)) is None:
                outcome = test.outcome(self._trained())
                outcome = outcome._replace(curve=self._released_curve(test, outcome.decisions) or outcome.curve)
                write_atomically(self.scores, json.dumps({"of": self._scored_as(test), "outcome": outcome._asdict()}))
            return outcome

    def _finish(self) -> None:
        changed = changed_inputs(self.inputs, fingerprint(prepare(read_config(self.config), trust=self.trust)))
        require(not changed, f"{', '.join(changed)} changed while the study ran; restore that, or use another --out")
        self.check()
        if not self.folder.holds_a_run():
            train(self.config, self.folder.path, quiet=True, trust=self.trust)
        elif not self.folder.final.exists():
            resume(self.folder.path, quiet=True, trust=self.trust)

    def _trained(self) -> Trained:
        from stormagents.nets.checkpoint import Checkpoint

        final, saved = Checkpoint.read(self.folder.final), self.folder.checkpoints()
        last = Checkpoint.read(saved[-1][1]).weights if saved else {}
        if last.keys() != final.weights.keys() or not all(last[key].equal(final.weights[key]) for key in last):
            raise InputError(f"{final.path} is not the run's last checkpoint; move it away, and the run writes it anew")
        steps, summary = final.metadata.step, self.folder.read_summary() or {}
        spacing = -(-self.folder.read_config()["total_steps"] // CURVE_POINTS)
        due = dict(next(each for each in saved if each[0] >= step) for step in range(spacing, steps, spacing))
        positions = summary.get("simulated_positions")
        costs = steps, None if positions is None else round(positions), summary.get("cpu_seconds")
        return Trained(self.final, *costs, [(step, self._player(file)) for step, file in due.items() if step < steps])

    def _released_curve(self, test: Test, last_step: int) -> list[list[float]] | None:
        """Earlier releases kept few checkpoints, and had each run evaluate itself. Use that curve if it is whole."""
        if not is_released(self.folder.path):
            return None
        config = self.folder.read_config()
        with contextlib.suppress(OSError, ValueError, KeyError, csv.Error):
            curves, called = RunPath(self.folder.path).curves(), config.get("curve_names", {})
            scores = [curves[f"eval/return_vs_{called.get(name, name)}"] for name in test.opponents]
            if last_step in scores[0] and not test.game.changes_from(config["rules"]):
                return [[step, fmean(each[step] for each in scores)] for step in scores[0]]
        return None

    def _player(self, file: Path) -> Player:
        """A run's checkpoint needs no trust to name code that its config names."""
        from stormagents.nets.checkpoint import Checkpoint

        named = Checkpoint.read(file).metadata.model_dump_json(include={"architecture", "encoding"})
        code = re.compile(r'"([\w.]+:[\w.]+)"')
        is_known = set(code.findall(named)) <= set(code.findall(json.dumps(self.folder.read_config(), default=str)))
        return Player(str(file), self.trust or is_known)

    def _scored_as(self, test: Test) -> Any:
        digest = hashlib.sha256(self.folder.final.read_bytes()).hexdigest()
        identity = {"format": _SCORES_FORMAT, "stormenv": stormenv.__version__, "final": digest, **test.identity()}
        return json.loads(json.dumps(identity))


def planned_runs(config: Mapping[str, Any], setup: Setup, folder: Path, seeds: int, trust: bool) -> list[Run]:
    """Plan a run of `config` for each seed, and check those that `folder` already holds."""
    if setup.config.seed:
        warnings.warn(f"the runs in {folder} take the seeds 0, 1 and so on, in place of the config's", stacklevel=3)
    own, inputs = setup.config, {name: digest for name, digest in fingerprint(setup).items() if name != CONFIG}
    spacing = -(-own.total_steps // CURVE_POINTS)
    ours = {
        "checkpoint_every": spacing if own.keep_checkpoints else min(own.checkpoint_every, spacing),
        "keep_checkpoints": None,
        "evaluation": {**(config.get("evaluation") or {}), "every": own.evaluation.every or own.checkpoint_every},
        "threads": own.threads or 1,
    }
    can_fork = own.device == "cpu" and ours["threads"] == 1
    learns_from = [each.name for each in setup.lineage.agents if each.sha256]
    runs = [
        Run({**config, **ours, "seed": seed}, inputs, RunFolder(folder / f"seed-{seed}"), trust, can_fork, learns_from)
        for seed in range(seeds)
    ]
    for run in runs:
        run.check()
    return runs


def is_released(path: Path) -> bool:
    """Whether a run was begun by a release that did not yet count a run's costs."""
    folder = RunFolder(path)
    return folder.resume.exists() and (folder.read_summary() or {}).get("cpu_seconds") is None


def named_configs(configs: Any) -> dict[str, Source]:
    """Name a file by its stem if that tells it from the others, and a dict by its number."""
    sources = list(configs.values() if isinstance(configs, Mapping) else configs)
    require(len(sources) <= MAX_CONFIGS, f"the limit is {MAX_CONFIGS} configs, not {len(sources)}")
    for source in sources:
        is_source = isinstance(source, str | os.PathLike | Mapping)
        require(is_source, f"expected a file or a dict, not {short_repr(source)}")
    if isinstance(configs, Mapping):
        return dict(zip(map(str, configs), sources, strict=True))
    stems = [f"config-{n}" if isinstance(each, Mapping) else Path(each).stem for n, each in enumerate(sources, 1)]
    names = [stem if stems.count(stem) == 1 else str(each) for stem, each in zip(stems, sources, strict=True)]
    return dict(zip(distinct(names), sources, strict=True))


def config_folders(names: Sequence[str], out: Path) -> dict[str, Path]:
    return {name: out / label for name, label in zip(names, distinct([*map(file_label, names)]), strict=True)}


def distinct(names: Sequence[str]) -> list[str]:
    """Number each name that has come before."""
    found: list[str] = []
    for name in names:
        found.append(next(each for each in (name, *(f"{name}-{n}" for n in range(2, 999))) if each not in found))
    return found
