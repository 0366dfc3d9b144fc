"""Refusing, before any work, an output that would destroy something or that cannot be written."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from stormagents.api.specs import PRETRAINED, is_spec, parse
from stormagents.training.run_folder import RunFolder
from stormenv.core.registry import GAMES_VARIABLE
from stormenv.io import InputError, PathLike, check_outputs


def check(
    files: Mapping[str, PathLike | None],
    inputs: Iterable[Any] = (),
    folders: Mapping[str, PathLike | None] | None = None,
) -> None:
    """`check_outputs`, for inputs that may be specs or agents. The files of a run, read or not, are never outputs."""
    games = [each.strip() for each in os.environ.get(GAMES_VARIABLE, "").split(",")]
    named = [*inputs, *games, *(f"{module}:_" for module in games)]
    read = [file for each in named for file in _might_read(each) if os.path.isfile(file)]  # noqa: PTH113
    check_outputs(files, [*read, *PRETRAINED.iterdir()], folders=folders)
    for name, path in files.items():
        if path is not None and _belongs_to_a_run(Path(os.path.realpath(os.path.expanduser(path)))):  # noqa: PTH111
            raise InputError(f"{name}: {path} is one of a training run's own files; give it another name")


def _might_read(given: Any) -> list[Path]:
    """The files of a path, a spec, or an agent that was loaded from one."""
    text = given if is_spec(given) else getattr(given, "name", None)
    if not is_spec(text) or not text:
        return []
    return [Path(os.path.expanduser(text)), *parse(text).files()]  # noqa: PTH111


def _belongs_to_a_run(path: Path) -> bool:
    for run in map(RunFolder, path.parents[:2]):
        if run.checkpoints() or any(file.exists() for file in (run.best, run.final, run.resume, run.tensorboard)):
            is_checkpoint = path.stem.isdecimal() and path == run.checkpoint(int(path.stem))
            if path in run.files() or is_checkpoint or (path.parent == run.tensorboard and "tfevents" in path.name):
                return True
    return False
