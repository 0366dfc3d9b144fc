"""The files of a training run."""

import contextlib
import itertools
import json
import math
import platform
import time
from collections.abc import Iterator, Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from stormagents.training.config import CONFIG_FORMAT, RunConfig
from stormenv.io import InputError, read_yaml, write_atomically, yaml_text

_LIBRARIES = ("stormenv", "numpy", "numba", "torch", "stable-baselines3", "sb3-contrib", "gymnasium", "pettingzoo")


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.config = path / "config.yaml"
        self.versions = path / "versions.json"
        self.best = path / "best.safetensors"
        self.final = path / "final.safetensors"
        self.resume = path / "resume.safetensors"
        self.progress = path / "progress.csv"
        self.summary = path / "summary.json"
        self.tensorboard = path / "tensorboard"

    def checkpoint(self, step: int) -> Path:
        return self.path / "checkpoints" / f"{step}.safetensors"

    def checkpoints(self) -> list[tuple[int, Path]]:
        """By rising step."""
        files = self.checkpoint(0).parent.glob("*.safetensors")
        return sorted((int(file.stem), file) for file in files if file.stem.isdecimal())

    def best_so_far(self) -> Path:
        for file in (self.best, self.final, *(file for _, file in reversed(self.checkpoints()))):
            if file.is_file():
                return file
        raise InputError(f"{self.path} holds no checkpoint")

    def files(self) -> tuple[Path, ...]:
        return self.config, self.versions, self.best, self.final, self.resume, self.progress, self.summary

    def holds_a_run(self) -> bool:
        return bool(self.checkpoints()) or any(file.exists() for file in self.files())

    def prune(self, keep: int, step: int) -> None:
        """Delete all but the last `keep` checkpoints up to this step."""
        for file in [file for its_step, file in self.checkpoints() if its_step <= step][:-keep]:
            file.unlink()

    def keep(self, file: Path, step: int) -> Path:
        """A copy under `kept/`, of a file that a resume from this step may replace."""
        content, attempts = file.read_bytes(), ("" if count == 1 else f"-{count}" for count in itertools.count(1))
        copies = (self.path / "kept" / f"resumed-at-{step}{attempt}" / file.name for attempt in attempts)
        copy = next(each for each in copies if not each.exists() or each.read_bytes() == content)
        write_atomically(copy, content)
        return copy

    def started_in(self) -> Path:
        """The folder from which the config's relative paths lead: where the run began, or else the current one."""
        with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
            if (folder := Path(json.loads(self.versions.read_bytes())["started_in"])).is_dir():
                return folder
        return Path.cwd()

    def read_config(self) -> dict[str, Any]:
        document = read_yaml(self.config)
        document.take_format(CONFIG_FORMAT)
        return document.data

    def write_config(self, config: RunConfig) -> None:
        versions = {"format": 1, "python": platform.python_version(), **{name: version(name) for name in _LIBRARIES}}
        write_atomically(self.config, config_text(config))
        write_atomically(self.versions, json.dumps(versions | {"started_in": str(self.started_in())}, indent=2) + "\n")

    def write_summary(self, step: int, effort: Mapping[str, float], inputs: Mapping[str, str]) -> None:
        known = {name: None if math.isnan(total) else total for name, total in effort.items()}
        write_atomically(self.summary, json.dumps({"format": 1, "steps": step, **known, "inputs": inputs}, indent=2))

    def read_summary(self) -> dict[str, Any] | None:
        """Give the `steps`, `simulated_positions`, `cpu_seconds` and `inputs` of the last save, if it has them."""
        if not self.summary.exists():
            return None
        try:
            return json.loads(self.summary.read_bytes())
        except ValueError as error:
            raise InputError(f"{self.summary} is damaged: {error}") from None

    @contextlib.contextmanager
    def claimed(self) -> Iterator[None]:
        """Keep a second trainer out, and clear away what a killed one was writing."""
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            lock = FileLock(self.path / ".lock").acquire(timeout=2)
        except Timeout:
            raise InputError(f"another process is training in {self.path}") from None
        except OSError as error:
            raise InputError(f"cannot use {self.path} as a run folder: {error.strerror}") from None
        with lock:
            for file in (*self.files(), self.checkpoint(0).with_stem("*")):
                for leftover in file.parent.glob(f".{file.name}.*.partial"):
                    leftover.unlink()
            yield


def config_text(config: RunConfig) -> str:
    return yaml_text({"format": CONFIG_FORMAT} | config.model_dump(mode="json"))


def new_run_path(name: str) -> Path:
    """A new folder under `runs/`. Making it here keeps two runs that start in one second apart."""
    stem = Path("runs") / f"{name}-{time.strftime('%Y%m%d-%H%M%S')}"
    path, attempt = stem, 1
    while True:
        try:
            path.mkdir(parents=True)
            return path
        except FileExistsError:
            attempt += 1
            path = stem.with_name(f"{stem.name}-{attempt}")
