"""`stormagents.compare`: train, score on the same fresh games, and give each difference with its interval."""

import contextlib
import os
import re
import shlex
import warnings
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from stormagents.api import outputs
from stormagents.api.compare.plan import Arm, Run, named_configs, plan, run_folders
from stormagents.api.configuring import Source
from stormagents.api.job import SELF, Job, listed, refuse_torchrun
from stormagents.api.specs import is_spec
from stormagents.console import Progress
from stormagents.evaluation import provenance
from stormagents.evaluation.crosstable import MAX_GAMES_IN_ALL, CrossTable
from stormagents.evaluation.entrants import Entrant
from stormagents.evaluation.evaluator import Evaluator
from stormagents.evaluation.files import Outputs
from stormagents.evaluation.matches import whole_rotations
from stormagents.evaluation.result import Result
from stormagents.evaluation.seeds import FEW_SEEDS, learning_curve, over_seeds, seeds_needed
from stormagents.evaluation.statistics import difference_bounds, return_bounds, win_share
from stormagents.training.progress import RunPath
from stormagents.workers import as_finished, one_torch_thread
from stormenv import Game
from stormenv.io import PathLike, check_outputs, checked_whole, require
from stormenv.jit import Array

MAX_SEEDS = 1000

_INTERVAL = (
    "95%, Student's t over training seeds, widened for the luck of the deals that all runs share. Differences are "
    "paired by seed and by deal."
)


def compare(
    configs: Sequence[Source] | Mapping[str, Source],
    out: PathLike,
    seeds: int = FEW_SEEDS,
    *,
    settings: Sequence[str] = (),
    opponents: Sequence[str] | None = None,
    games: int = 2000,
    seed: int = 0,
    trust: bool = False,
    workers: int = 1,
    json: PathLike | None = None,
    report: PathLike | None = None,
    progress: Progress | None = None,
    on_result: Callable[[dict[str, Any]], None] | None = None,
) -> dict[str, Any]:
    """Train each config with `seeds` seeds under `out`, and return what `stormenv compare --json` writes.

    `configs` are what `train` takes, in a list or under names of your own, and `settings` change all of them. Each
    final checkpoint plays `games` against each of `opponents`, on dice that `seed` fixes. Call it again to resume, or
    to add seeds or configs. The other keywords are those of `evaluate`.
    """
    refuse_torchrun("compare")
    sources, seeds = named_configs(configs), checked_whole("seeds", seeds, 1, MAX_SEEDS)
    opponents = None if opponents is None else listed(opponents, "opponents")
    require(all(map(is_spec, opponents or ())), "opponents: training runs need specs, such as 'heuristic'")
    opponents = opponents and [*map(os.fspath, opponents)]
    evaluator, kept = Evaluator(workers, progress=progress), Outputs(json, report)
    check_outputs({}, folders={"out": out})
    folders = run_folders(list(sources), Path(out).expanduser(), seeds)
    every = [folder for each in folders.values() for folder in each]
    theirs = [file for folder in every for file in folder.files()]
    check_outputs({"json": json, "report": report}, theirs, folders={str(each.path): each.path for each in every})
    outputs.check({"json": json, "report": report}, [*sources.values(), *(opponents or ())])

    arms = plan(sources, folders, settings, opponents, trust)
    outputs.check(
        {"json": json, "report": report},
        [spec for arm in arms for spec in (*arm.setup.agents, arm.setup.config.init_from)],
    )
    game, names = arms[0].setup.game, list(dict.fromkeys(arms[0].setup.config.evaluation.opponents))
    loader, count = Job([], game, seed, trust=trust, json=json, report=report), whole_rotations(games, game.num_players)
    require(len(every) * len(names) * count <= MAX_GAMES_IN_ALL, f"games: the limit is {MAX_GAMES_IN_ALL:,} in all")
    entrants = {name: loader.entrant(name) for name in names if name != SELF}

    _train(arms, Path(out), workers, progress)
    finals = {arm.name: [_final(run, arm, loader) for run in arm.runs] for arm in arms}
    entrants |= {entrant.name: entrant for each in finals.values() for entrant in each}
    pairs = {run: [(run, run if name == SELF else name) for name in names] for run in entrants if run not in names}
    with loader:
        table = CrossTable(game, entrants, {pair for each in pairs.values() for pair in each}, count, seed, evaluator)
    returns = {
        name: np.array([[table.returns[pair] for pair in pairs[run.name]] for run in runs])
        for name, runs in finals.items()
    }

    words = ["stormenv", "compare", *(str(each) if is_spec(each) else name for name, each in sources.items())]
    words += ["--out", os.fspath(out), "--seeds", str(seeds), "--games", str(count), "--seed", str(seed)]
    words += [word for each in settings for word in ("--set", each)] + ["--trust"] * bool(trust)
    result = Result(
        format=provenance.RESULT_FORMAT,
        **provenance.heading(game, seed),
        seeds=seeds,
        games=count,
        opponents=names,
        configs=[_described(arm, returns[arm.name], game, names) for arm in arms],
        differences=[_difference(arm.name, arms[0].name, returns, game) for arm in arms[1:]],
        method=provenance.method(game),
        **loader.about(list(entrants.values()), [name for name, each in sources.items() if not is_spec(each)]),
        command=shlex.join(words + (["--opponents", *opponents] if opponents else [])),
    )
    result["method"]["interval"] = _INTERVAL
    for config, arm in zip(result["configs"], arms, strict=True):
        with kept.sparing("learning curve"):
            config["curve"] = learning_curve([_evaluations(run, names) for run in arm.runs])
    kept.save(result, on_result)
    for doubt in _doubts(result):
        warnings.warn(doubt, stacklevel=2)
    kept.finish(result)
    return result


def _train(arms: Sequence[Arm], out: Path, workers: int, progress: Progress | None) -> None:
    """Seed by seed, so that a comparison which is cut short can be finished with fewer."""
    runs = [run for each in zip(*(arm.runs for arm in arms), strict=True) for run in each]
    waiting = [run for run in runs if not run.folder.final.exists()]
    can_fork = all(arm.setup.config.device == "cpu" and (arm.setup.config.threads or 1) == 1 for arm in arms)
    show, failures = progress or (lambda *_: None), []
    show("Training", len(runs) - len(waiting), len(runs))
    try:
        with (
            one_torch_thread(),
            contextlib.closing(as_finished(lambda n: waiting[n].finish(), len(waiting), workers, can_fork)) as endings,
        ):
            for done, (number, failure) in enumerate(endings, len(runs) - len(waiting) + 1):
                failures += (
                    [
                        (type(failure) if isinstance(failure, InputError | FloatingPointError) else OSError)(
                            f"{waiting[number].folder.path}: {failure}"
                        )
                    ]
                    if isinstance(failure, Exception)
                    else []
                )
                show("Training", done, len(runs))
    except KeyboardInterrupt as stop:
        stop.args = (f"Stopped. The runs are saved in {out}, and the same command continues them.",)
        raise
    if failures:
        raise type(failures[0])(f"{len(failures)} of {len(runs)} runs failed. The first was {failures[0]}")


def _final(run: Run, arm: Arm, loader: Job) -> Entrant:
    """The run's last checkpoint. It needs no trust to name code that its config names."""
    from stormagents.nets.checkpoint import Checkpoint

    def code_in(settings: Any) -> set[str]:
        return set(re.findall(r'"([\w.]+:[\w.]+)"', settings.model_dump_json()))

    is_known = code_in(Checkpoint.read(run.folder.final).metadata) <= code_in(arm.setup.config)
    with warnings.catch_warnings(action="ignore"):  # the plan has told of other rules
        return loader.entrant(run.folder.final, trust=loader.request.trust or is_known)


def _described(arm: Arm, returns: Array, game: Game, opponents: Sequence[str]) -> dict[str, Any]:
    """`returns` is (seeds, opponents, deals)."""

    def estimate(part: Array) -> dict[str, Any]:
        found = over_seeds(part, return_bounds(game))
        shares = None if game.cooperative or not found["ci95"] else [win_share(game, end) for end in found["ci95"]]
        wins = {"win_rate": win_share(game, found["mean"]), "win_rate_ci95": shares}
        return {"scores": part.mean(axis=1).tolist(), **found, **wins}

    return {
        "name": arm.name,
        **estimate(returns.mean(axis=1)),
        "by_opponent": [{"name": name, **estimate(returns[:, index])} for index, name in enumerate(opponents)],
        "runs": [str(run.folder.path) for run in arm.runs],
        "curve": [],
    }


def _difference(name: str, first: str, returns: Mapping[str, Array], game: Game) -> dict[str, Any]:
    differences = (returns[name] - returns[first]).mean(axis=1)
    found = over_seeds(differences, difference_bounds(game))
    is_clear = found["ci95"] and not found["ci95"][0] <= 0 <= found["ci95"][1]
    needed = None if is_clear else seeds_needed(differences.mean(axis=1))
    return {"name": name, "from": first, **found, "seeds_needed": needed}


def _evaluations(run: Run, opponents: Sequence[str]) -> Array:
    """(step, mean return over the opponents) for each evaluation that the run made of itself."""
    curves = RunPath(run.folder.path).curves()
    called = run.folder.read_config().get("curve_names") or {}
    scores = [curves.get(f"eval/return_vs_{called.get(name, name)}", {}) for name in opponents]
    steps = [step for step in scores[0] if all(step in each for each in scores)]
    return np.array([[step, np.mean([each[step] for each in scores])] for step in steps])


def _doubts(result: Result) -> list[str]:
    seeds = result["seeds"]
    if seeds == 1:
        return [f"one seed is too few for an interval; use {FEW_SEEDS} seeds or more"]
    doubts = [f"{seeds} seeds are too few for intervals to be relied on; use {FEW_SEEDS} or more"] * (seeds < FEW_SEEDS)
    for each in result["differences"]:
        if each["ci95"][0] <= 0 <= each["ci95"][1]:
            advice = f"about {each['seeds_needed']} might" if each["seeds_needed"] else "they may not differ at all"
            doubts.append(f"{seeds} seeds are too few to tell {each['name']} from {each['from']}; {advice}")
    return doubts
