"""Starting and resuming runs."""

import contextlib
import functools
import os
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from stormagents.api.configuring import Source, prepare, read_config
from stormagents.cluster import Cluster, join_cluster
from stormagents.training.learner import Setup
from stormagents.training.run_folder import RunFolder, config_text, new_run_path
from stormenv.io import InputError

if TYPE_CHECKING:
    from stormagents.training.run import Watcher


def train(
    config: Source,
    out: str | os.PathLike[str] | None = None,
    *,
    settings: Sequence[str] = (),
    quiet: bool = False,
    watcher: "Watcher | None" = None,
) -> Path:
    """Train from a dict, a file or a shipped config's name, and return the run folder.

    `settings` are `key.path=value`, as for `--set`.
    """
    setup = prepare(read_config(config, settings))
    with join_cluster(setup.config.device) as cluster:
        if out is None and cluster.size > 1:
            raise InputError("under torchrun, name the run folder with --out, so that a restart can find it")
        name = setup.game.name if isinstance(config, Mapping) else Path(config).stem
        folder = RunFolder(new_run_path(name) if out is None else Path(out).expanduser())
        if cluster.leads and folder.holds_a_run() and not _is_restart(setup, folder, cluster):
            raise InputError(f"{folder.path} already holds a run; continue it with --resume, or choose another --out")
        return _run(setup, folder, cluster, quiet, watcher)


def resume(
    folder: str | os.PathLike[str],
    *,
    settings: Sequence[str] = (),
    quiet: bool = False,
    watcher: "Watcher | None" = None,
) -> Path:
    """Continue a run exactly where it was last saved, and return its folder."""
    run = RunFolder(Path(folder).expanduser())
    if not run.config.is_file():
        raise InputError(f"{run.path} is not a run folder: it has no config.yaml")
    fresh = not run.resume.exists()
    if fresh and run.final.exists():
        raise InputError(f"{run.resume} is missing; start a new run from this one with `init_from`")
    setup = prepare(read_config(run.config, settings), fresh=fresh)
    if settings and not fresh:
        _refuse_changes(prepare(read_config(run.config), fresh=False), setup)
    with join_cluster(setup.config.device) as cluster:
        return _run(setup, run, cluster, quiet, watcher)


def _run(setup: Setup, folder: RunFolder, cluster: Cluster, quiet: bool, watcher: "Watcher | None") -> Path:
    from stormagents.training.run import run

    with folder.claimed() if cluster.leads else contextlib.nullcontext():
        if cluster.leads and not quiet:
            print(f"Training {setup.game.id} in {folder.path}", file=sys.stderr)
        run(setup, folder, cluster, quiet=quiet, watcher=watcher)
    return folder.path


def _is_restart(setup: Setup, folder: RunFolder, cluster: Cluster) -> bool:
    """torchrun restarts workers with the same command, which must then continue its own unfinished run."""
    is_same = folder.config.is_file() and folder.config.read_text("utf-8") == config_text(setup.config)
    return cluster.size > 1 and is_same and not folder.final.exists()


def _refuse_changes(old: Setup, new: Setup) -> None:
    changed = [key for key in old.config.fixed_on_resume if _at(key, old.config) != _at(key, new.config)]
    if list(old.config.opponents) != list(new.config.opponents):
        changed.append("the list of opponents")
    if changed:
        raise InputError(f"{changed[0]} cannot change on resume; start a new run from this one with `init_from`")


def _at(key: str, config: Any) -> Any:
    return functools.reduce(lambda part, name: getattr(part, name, None), key.split("."), config)
