"""`stormagents.compare`: a study of several configs on one task, with the difference between any two."""

import itertools
import os
import shlex
import warnings
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from stormagents.api.configuring import Source, prepare, read_config
from stormagents.api.job import Job, listed
from stormagents.api.released import with_released_defaults
from stormagents.api.specs import is_spec
from stormagents.api.study.runs import (
    CURVE_POINTS,
    MAX_CONFIGS,
    config_folders,
    is_released,
    named_configs,
    planned_runs,
)
from stormagents.api.study.scoring import Test
from stormagents.api.study.study import MAX_SEEDS, Arm, Scored, checked_outputs, run_study
from stormagents.console import Progress
from stormagents.evaluation import provenance
from stormagents.evaluation.aggregates import probability_of_improvement
from stormagents.evaluation.matches import whole_rotations
from stormagents.evaluation.seeds import FEW_SEEDS, over_seeds, seeds_needed
from stormagents.evaluation.statistics import difference_bounds
from stormagents.training.config import SELF, own_word
from stormagents.training.learner import Setup
from stormenv import Game
from stormenv.core.game import same_layout
from stormenv.io import PathLike, check_outputs, checked_whole, require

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
    paper: PathLike | None = None,
    progress: Progress | None = None,
    on_result: Callable[[dict[str, Any]], None] | None = None,
) -> dict[str, Any]:
    """Train each config with `seeds` seeds under `out`, and return what `stormenv compare --json` writes.

    `configs` are what `train` takes, in a list or in a dict under names of your own, and `settings` change all of
    them. Each final checkpoint plays `games` games against each of `opponents`, on dice that `seed` fixes. Call it
    again to resume, or to add seeds or configs. `paper` is a folder for figures, tables and curves. The other keywords
    are those of `evaluate`.
    """
    sources = named_configs(configs if isinstance(configs, Mapping) else listed(configs, "configs"))
    require(len(sources) > 1, f"compare takes 2 to {MAX_CONFIGS} configs, not {len(sources)}")
    seeds = checked_whole("seeds", seeds, 1, MAX_SEEDS)
    asked = [] if opponents is None else listed(opponents, "opponents")
    require(all(map(is_spec, asked)), "opponents: a comparison needs specs, such as 'heuristic'")
    check_outputs({}, folders={"out": out})
    documents = {name: read_config(source, settings) for name, source in sources.items()}
    if any(map(is_released, Path(out).expanduser().glob("*/seed-*"))):
        for document in documents.values():
            document.data = with_released_defaults(document.data)
    setups = {name: prepare(document, trust=trust) for name, document in documents.items()}
    game, first = _shared_game(setups), next(iter(setups.values())).config

    with Job([], game, seed, trust=trust) as job:
        names = [own_word(os.fspath(each)) for each in asked or first.evaluation.opponents or ()]
        entrants = [job.entrant(name) for name in names if name != SELF]
        names, games = list(dict.fromkeys(map(job.pinned, names))), whole_rotations(games, game.num_players)
        test = Test(game, names, games, len(names), -(-games // CURVE_POINTS), seed, trust)
        folders = config_folders(list(sources), Path(out).expanduser())
        runs = {name: planned_runs(documents[name].data, setups[name], folders[name], seeds, trust) for name in sources}
        arms = [Arm(test, each) for each in runs.values()]
        job.outputs = checked_outputs(arms, [*sources.values()], out, json=json, report=report, paper=paper)

        scored = dict(zip(sources, run_study(arms, workers, progress), strict=True))
        with warnings.catch_warnings(action="ignore"):  # the result itself tells of other rules
            entrants += [job.entrant(run.final.spec, trust=run.final.trust) for each in runs.values() for run in each]
        pairs = [_difference(later, earlier, scored, game) for earlier, later in itertools.combinations(sources, 2)]
        words = ["stormenv", "compare", *(str(each) if is_spec(each) else name for name, each in sources.items())]
        words += ["--out", os.fspath(out), "--seeds", str(seeds), "--games", str(games), "--seed", str(seed)]
        words += [word for each in settings for word in ("--set", each)] + ["--trust"] * bool(trust)
        result = job.result(
            provenance.RESULT_FORMAT,
            seeds=seeds,
            games=games,
            opponents=names,
            configs=[
                {"name": name, **scored[name].summary, "runs": [str(run.folder.path) for run in runs[name]]}
                for name in sources
            ],
            differences=pairs[: len(sources) - 1],
            pairs=pairs,
            **job.about(entrants, [name for name, each in sources.items() if not is_spec(each)]),
            method=provenance.method(game) | {"interval": _INTERVAL},
            command=shlex.join(words + ["--opponents", *names] * bool(asked)),
        )
        job.finish(result, on_result)
    for note in _too_few_seeds(result):
        warnings.warn(note, stacklevel=2)
    return result


def _shared_game(setups: Mapping[str, Setup]) -> Game:
    """Give the first config's game, on which all are scored. The others must be able to play it."""
    (first, game), *others = ((name, setup.game) for name, setup in setups.items())
    for name, other in others:
        require(other.id == game.id, f"{name} plays {other.id} and {first} plays {game.id}, so no games suit both")
        unfit = f"{name} has other actions or observations than {first}, so no games suit both"
        if changes := other.changes_from(game.options_dict()):
            require(same_layout(other, game), f"{unfit}: {changes}")
    return game


def _difference(name: str, other: str, scored: Mapping[str, Scored], game: Game) -> dict[str, Any]:
    differences = (scored[name].returns - scored[other].returns).mean(axis=1)
    found = over_seeds(differences, difference_bounds(game))
    is_clear = found["ci95"] and not found["ci95"][0] <= 0 <= found["ci95"][1]
    chance, interval = probability_of_improvement(*(np.array([scored[key].summary["scores"]]) for key in (name, other)))
    needed = None if is_clear else seeds_needed(differences.mean(axis=1))
    improvement = {"improvement": chance, "improvement_ci95": interval}
    return {"name": name, "from": other, **found, "seeds_needed": needed, **improvement}


def _too_few_seeds(result: Mapping[str, Any]) -> list[str]:
    seeds = result["seeds"]
    if seeds == 1:
        return [f"one seed is too few for an interval; use {FEW_SEEDS} seeds or more"]
    notes = [f"{seeds} seeds are too few for intervals to be relied on; use {FEW_SEEDS} or more"] * (seeds < FEW_SEEDS)
    for each in result["differences"]:
        if each["ci95"][0] <= 0 <= each["ci95"][1]:
            advice = f"about {each['seeds_needed']} might" if each["seeds_needed"] else "they may not differ at all"
            notes.append(f"{seeds} seeds are too few to tell {each['name']} from {each['from']}; {advice}")
    return notes
