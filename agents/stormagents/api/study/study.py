"""The work of a study: bring each seed to its final agent, score it, and summarise the seeds of each arm."""

import contextlib
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from stormagents.api import outputs
from stormagents.api.job import refuse_torchrun
from stormagents.api.study.runs import Run
from stormagents.api.study.scoring import Outcome, Test, Trained
from stormagents.console import Progress
from stormagents.evaluation.crosstable import MAX_GAMES_IN_ALL
from stormagents.evaluation.files import PAPER_FILES, Outputs
from stormagents.evaluation.seeds import RUN_KEYS, cross_play_gap, learning_curve, over_seeds
from stormagents.evaluation.statistics import return_bounds, win_rates
from stormagents.imports import hook_error
from stormagents.workers import MAX_WORKERS, as_finished
from stormenv.io import InputError, PathLike, check_outputs, checked_whole, require
from stormenv.jit import Array

MAX_SEEDS = 1000

_CROSS_PLAY_SEEDS = 10
_PLAIN_ERRORS = (InputError, OSError, FloatingPointError)


class Arm(NamedTuple):
    """One config on one task, with a run for each seed, or else agents that were trained elsewhere."""

    test: Test
    seeds: Sequence[Run] | Sequence[Trained]


class Scored(NamedTuple):
    """An arm's mean returns, as (seeds, opponents, deals), and what a result records of it."""

    returns: Array
    summary: dict[str, Any]


def checked_outputs(
    arms: Sequence[Arm],
    inputs: Sequence[Any],
    out: PathLike | None,
    json: PathLike | None,
    report: PathLike | None,
    paper: PathLike | None,
) -> Outputs:
    """Refuse a file that would replace one of `inputs` or of the study's own, or that cannot be written."""
    check_outputs({}, folders={"out": out, "paper": paper})
    files = {"json": json, "report": report} | {f"paper's {name}": Path(paper, name) for name in PAPER_FILES if paper}
    runs = [seed for arm in arms for seed in arm.seeds if isinstance(seed, Run)]
    folders = {str(run.folder.path): run.folder.path for run in runs}
    check_outputs(files, [file for run in runs for file in (*run.folder.files(), run.scores)], folders=folders)
    agents = [seed.final.spec for arm in arms for seed in arm.seeds if isinstance(seed, Trained)]
    agents += [spec for arm in arms for spec in arm.test.opponents]
    agents += [name for run in runs for name in (*run.inputs, run.config.get("init_from", ""))]
    outputs.check(files, [*inputs, *{*agents}])
    return Outputs(json, report, paper=paper)


def run_study(arms: Sequence[Arm], workers: int, progress: Progress | None) -> list[Scored]:
    """Train and score whatever is not yet done. A seed that fails does not stop the others."""
    refuse_torchrun("a study")
    games = sum(len(arm.seeds) * len(arm.test.opponents) * arm.test.games for arm in arms)
    require(games <= MAX_GAMES_IN_ALL, f"games: the limit is {MAX_GAMES_IN_ALL:,} in all")
    can_fork = all(seed.can_fork for arm in arms for seed in arm.seeds if isinstance(seed, Run))
    workers = checked_whole("workers", workers, 1, MAX_WORKERS)
    # Seed by seed, so that a study which is cut short can be finished with fewer.
    places = sorted((seed, index) for index, arm in enumerate(arms) for seed in range(len(arm.seeds)))
    jobs = {(seed, index): (arms[index].seeds[seed], arms[index].test) for seed, index in places}
    run_jobs = partial(_run_jobs, workers=workers, can_fork=can_fork, progress=progress or (lambda *_: None))
    try:
        found = run_jobs("Training and scoring", {at: partial(_attempt, *job, False) for at, job in jobs.items()})
        taken = {at: partial(_attempt, *jobs[at], True) for at in places if found[at] is None}
        found |= run_jobs("Waiting for runs that another process has", taken)
    except KeyboardInterrupt as stop:
        stop.args = ("Stopped. The runs are saved, and the same command continues them.",)
        raise

    teams = {
        index: partial(arm.test.cross_play, [each.final for each in arm.seeds[:_CROSS_PLAY_SEEDS]])
        for index, arm in enumerate(arms)
        if arm.test.game.cooperative and min(arm.test.game.num_players, len(arm.seeds)) > 1
    }
    crossed = run_jobs("Cross-play", teams)
    return [
        _scored(arm.test, [found[seed, index] for seed in range(len(arm.seeds))], crossed.get(index))
        for index, arm in enumerate(arms)
    ]


def _run_jobs(
    title: str, jobs: Mapping[Any, Callable[[], Any]], workers: int, can_fork: bool, progress: Progress
) -> dict[Any, Any]:
    """Give each job's result under its key. The first error is raised only once every job has had its turn."""
    keys, found = list(jobs), {}
    with contextlib.closing(as_finished(lambda number: jobs[keys[number]](), len(keys), workers, can_fork)) as results:
        if jobs:
            progress(title, 0, len(jobs))
        for number, result in results:
            found[keys[number]] = result
            progress(title, len(found), len(jobs))
    if failures := [found[key] for key in keys if isinstance(found[key], Exception)]:
        failures[0].args = (f"{len(failures)} of {len(jobs)} runs failed. The first was {failures[0]}",)
        raise failures[0]
    return found


def _attempt(seed: Run | Trained, test: Test, wait: bool) -> Outcome | None:
    """Give the seed's outcome, or None if another process has the run and we are not to `wait` for it."""
    name = str(seed.folder.path) if isinstance(seed, Run) else seed.final.spec
    try:
        return seed.outcome(test, wait) if isinstance(seed, Run) else test.outcome(seed)
    except _PLAIN_ERRORS as error:
        raise next(kind for kind in _PLAIN_ERRORS if isinstance(error, kind))(f"{name}: {error}") from error
    except (Exception, SystemExit) as error:
        raise hook_error(f"{name}, which", error) from error


def _scored(test: Test, outcomes: Sequence[Outcome], cross_play: list[list[float]] | None) -> Scored:
    game, returns = test.game, np.array([each.returns for each in outcomes])

    def estimate(part: Array) -> dict[str, Any]:
        found = over_seeds(part, return_bounds(game))
        return {"scores": part.mean(axis=1).tolist(), **found, **win_rates(game, found["mean"], found["ci95"])}

    summary = {
        **estimate(returns.mean(axis=1)),
        "by_opponent": [{"name": name, **estimate(returns[:, at])} for at, name in enumerate(test.opponents)],
        "curve": learning_curve([np.array(each.curve) for each in outcomes]),
        "curves": [each.curve for each in outcomes],
        **{key: [getattr(each, key) for each in outcomes] for key in RUN_KEYS},
        "cross_play": {"matrix": cross_play, **cross_play_gap(np.array(cross_play))} if cross_play else None,
    }
    return Scored(returns, summary)
