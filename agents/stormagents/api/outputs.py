"""Refusing, before any work, an output that would destroy something or that cannot be written."""

import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from stormagents.api.specs import PRETRAINED
from stormagents.training.run_folder import RunFolder
from stormenv.core.registry import GAMES_VARIABLE
from stormenv.io import InputError, PathLike, check_outputs


def check(
    files: Mapping[str, PathLike | None],
    inputs: Iterable[Any] = (),
    folders: Mapping[str, PathLike | None] | None = None,
) -> None:
    """`check_outputs`, for inputs that may be specs or agents. The files of a run, read or not, are never outputs."""
    named = [*inputs, *os.environ.get(GAMES_VARIABLE, "").split(",")]
    read = [file for each in named for file in _might_read(each) if os.path.isfile(file)]  # noqa: PTH113
    check_outputs(files, [*read, *PRETRAINED.iterdir()], folders=folders)
    for name, path in files.items():
        if path is not None and _belongs_to_a_run(Path(os.path.realpath(os.path.expanduser(path)))):  # noqa: PTH111
            raise InputError(f"{name}: {path} is one of a training run's own files; give it another name")


def _might_read(given: Any) -> Iterator[Path]:
    """Every file that a path, a spec, or an agent that was loaded from one could stand for."""
    spec = given if isinstance(given, str | os.PathLike) else getattr(given, "name", None)
    if isinstance(spec, str | os.PathLike) and (text := os.fspath(spec)):
        before, _, after = text.partition(":")
        yield from (Path(folder, f"{before.strip().replace('.', '/')}.py") for folder in ("", *sys.path))
        for path in (Path(os.path.expanduser(each)) for each in (text, after) if each):  # noqa: PTH111
            yield from (path, path.parent / f"{path.stem}.vecnormalize.pkl", RunFolder(path).best)


def _belongs_to_a_run(path: Path) -> bool:
    for run in map(RunFolder, path.parents[:2]):
        if run.checkpoints() or any(file.exists() for file in (run.best, run.final, run.resume, run.tensorboard)):
            is_checkpoint = path.stem.isdecimal() and path == run.checkpoint(int(path.stem))
            if path in run.files() or is_checkpoint or (path.parent == run.tensorboard and "tfevents" in path.name):
                return True
    return False
