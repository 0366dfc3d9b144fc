"""The files of a training run."""

import contextlib
import io
import json
import platform
import time
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path

from filelock import FileLock, Timeout
from ruamel.yaml import YAML

from stormagents.training.config import CONFIG_FORMAT, RunConfig
from stormenv.io import InputError, write_atomically

_LIBRARIES = ("stormenv", "numpy", "numba", "torch", "stable-baselines3", "sb3-contrib", "gymnasium", "pettingzoo")


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.config = path / "config.yaml"
        self.best = path / "best.safetensors"
        self.final = path / "final.safetensors"
        self.resume = path / "resume.safetensors"
        self.progress = path / "progress.csv"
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

    def holds_a_run(self) -> bool:
        return any(file.exists() for file in (self.config, self.best, self.final, self.resume, self.progress))

    def prune(self, keep: int) -> None:
        for _, file in self.checkpoints()[:-keep]:
            file.unlink()

    def write_config(self, config: RunConfig) -> None:
        versions = {"format": 1, "python": platform.python_version(), **{name: version(name) for name in _LIBRARIES}}
        write_atomically(self.path / "versions.json", json.dumps(versions, indent=2) + "\n")
        write_atomically(self.config, config_text(config))

    @contextlib.contextmanager
    def claimed(self) -> Iterator[None]:
        """Keep a second trainer out, and clear away what a killed one was writing."""
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            lock = FileLock(self.path / ".lock").acquire(timeout=2)
        except Timeout:
            raise InputError(f"another process is training in {self.path}") from None
        except (FileExistsError, NotADirectoryError, PermissionError) as error:
            raise InputError(f"cannot use {self.path} as a run folder: {error.strerror}") from None
        with lock:
            for leftover in (*self.path.glob(".*.partial"), *self.checkpoint(0).parent.glob(".*.partial")):
                leftover.unlink()
            yield


def config_text(config: RunConfig) -> str:
    yaml, text = YAML(typ="safe", pure=True), io.StringIO()
    yaml.sort_base_mapping_type_on_output = False  # type: ignore[assignment]
    yaml.width = 120
    yaml.dump({"format": CONFIG_FORMAT} | config.model_dump(mode="json"), text)
    return text.getvalue()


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
