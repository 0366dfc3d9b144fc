"""Starting and resuming runs."""

import contextlib
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from stormagents.api.configuring import Source, prepare, read_config
from stormagents.api.rate import RatingCurve
from stormagents.cluster import Cluster, join_cluster
from stormagents.training.callbacks import Callback, checked_callback, made_callback
from stormagents.training.config import MACHINE_KEYS
from stormagents.training.learner import Setup
from stormagents.training.progress import RunPath
from stormagents.training.run_folder import RunFolder, new_run_path
from stormenv.io import InputError, PathLike, check_outputs


def train(
    config: Source,
    out: PathLike | None = None,
    *,
    settings: Sequence[str] = (),
    quiet: bool = False,
    trust: bool = False,
    callbacks: Sequence[Callback] = (),
) -> RunPath:
    """Train from a dict, a file or a shipped config's name, and return the run folder.

    Each of `settings` is a `key.path=value`, as for `--set`. `trust` allows opponents and teachers whose files run
    code when they are loaded. `callbacks` are called after those that the config names.
    """
    check_outputs({}, folders={"--out": "runs" if out is None else out})
    setup = prepare(read_config(config, settings), trust=trust)
    with join_cluster(setup.config.device) as cluster:
        if out is None and cluster.size > 1:
            raise InputError("under torchrun, name the run folder with --out, so that a restart can find it")
        listeners = _callbacks(setup, callbacks, cluster)
        name = setup.game.name if isinstance(config, Mapping) else Path(config).stem
        folder = RunFolder(new_run_path(name) if out is None else Path(out).expanduser())
        return _run(setup, folder, cluster, quiet, listeners, is_new=True)


def resume(
    folder: PathLike,
    *,
    settings: Sequence[str] = (),
    quiet: bool = False,
    trust: bool = False,
    callbacks: Sequence[Callback] = (),
) -> RunPath:
    """Continue a run exactly where it was last saved, and return its folder. The keywords are those of `train`."""
    run = RunFolder(Path(folder).expanduser())
    if not run.config.is_file():
        raise InputError(f"{run.path} is not a run folder: it has no config.yaml")
    document, fresh, home = read_config(run.config, settings), not run.resume.exists(), run.started_in()
    try:
        with contextlib.chdir(home):
            setup = prepare(document, fresh=fresh, trust=trust)
    except InputError:  # its files may have moved along with it
        setup = prepare(document, fresh=fresh, trust=trust)
    else:
        for path in (*setup.agents, *setup.config.imports, setup.config.init_from):
            is_new = path and any(path in setting for setting in settings)
            if is_new and os.path.exists(path) and Path(path).resolve() != (home / path).resolve():  # noqa: PTH110
                raise InputError(f"{path} is both here and in {home}, where the run began; give its absolute path")
    with join_cluster(setup.config.device) as cluster:
        return _run(setup, run, cluster, quiet, _callbacks(setup, callbacks, cluster), is_new=False)


def _callbacks(setup: Setup, given: Sequence[Callback], cluster: Cluster) -> list[Callback]:
    games = setup.config.evaluation.rating_games
    ours = [RatingCurve(setup.game, games, setup.config.seed)] if games else []
    try:
        listed = [checked_callback(each) for each in (given if isinstance(given, Iterable) else [given])]
        return [*ours, *map(made_callback, setup.config.callbacks), *listed] if cluster.leads else []
    except InputError as error:
        raise InputError(f"callbacks: {error}") from error.__cause__


def _run(
    setup: Setup,
    folder: RunFolder,
    cluster: Cluster,
    quiet: bool,
    callbacks: list[Callback],
    is_new: bool,
) -> RunPath:
    from stormagents.training.run import run

    with folder.claimed() if cluster.leads else contextlib.nullcontext():
        if is_new and cluster.leads and folder.holds_a_run() and not _is_restart(setup, folder):
            raise InputError(f"{folder.path} already holds a run; continue it with --resume, or choose another --out")
        run(setup, folder, cluster, quiet=quiet, callbacks=callbacks)
    return RunPath(folder.path)


def _is_restart(setup: Setup, folder: RunFolder) -> bool:
    """torchrun restarts workers with the same command, perhaps on another kind of node, to go on with their run."""
    if "MASTER_ADDR" not in os.environ or "RANK" not in os.environ or folder.final.exists():
        return False
    return folder.config.is_file() and set(setup.config.differences(folder.read_config())) <= MACHINE_KEYS
