"""`stormagents.evaluate`: an agent's results against each of its opponents."""

import dataclasses
import os
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from stormagents import baselines
from stormagents.agent import as_agent
from stormagents.api import specs
from stormagents.api.job import Job, listed
from stormagents.api.review import AgentReview
from stormagents.cluster import Cluster
from stormagents.console import Progress
from stormagents.evaluation import provenance
from stormagents.evaluation.entrants import Entrant
from stormagents.evaluation.evaluator import ALONE, Evaluator
from stormagents.evaluation.matches import MAX_GAMES, Match, whole_rotations
from stormagents.evaluation.values import Correction
from stormagents.training.config import SELF
from stormagents.training.run_folder import RunFolder
from stormenv import Game
from stormenv.io import InputError, PathLike, checked_whole, printable, require

FIT_GAMES = 8000
MAX_REPLAYS = 100
PLUS = " + "
"""It joins the agents of a mixed table."""

_CURVE_POINTS, _CURVE_GAMES = 12, 1000

Table = list[Entrant | None]
"""Who fills the other seats. None stands for the agent itself."""


def evaluate(
    agent: Any,
    game: Game | str | None = None,
    opponents: Any = None,
    games: int = 2000,
    seed: int = 0,
    *,
    against: Any = None,
    luck: Any = None,
    fit_games: int = FIT_GAMES,
    exact: bool = False,
    review: int | None = None,
    judge: Any = None,
    deterministic: bool = False,
    trust: bool = False,
    workers: int = 1,
    json: PathLike | None = None,
    report: PathLike | None = None,
    csv: PathLike | None = None,
    replays: PathLike | None = None,
    max_replays: int = MAX_REPLAYS,
    progress: Progress | None = None,
    on_result: Callable[[dict[str, Any]], None] | None = None,
    cluster: Cluster = ALONE,
) -> dict[str, Any]:
    """Play `games` against each opponent, and return the result that `stormenv evaluate --json` writes.

    An agent is a spec, such as "heuristic" or a run's folder, or an object with `act(state)`. A trained agent plays
    under the options that it was trained with, unless `game` is a `Game` from `stormenv.load`.

    Copies of each opponent fill the other seats in turn, and by default the opponents are the game's scripts. An
    opponent that is itself a list is a mixed table, with one agent for each other seat.

    `luck` is "fitted", "critic", "solver", a checkpoint, or an object with `values(states)`. `on_result` is called with
    the result before the report is begun. Under torchrun, pass the `cluster` of `stormagents.cluster.join_cluster`. The
    other keywords are the command's flags. If a file cannot be written after the games, you get a warning and the
    result is still returned.
    """
    given = [] if opponents is None else [*map(seats_of, listed(opponents, "opponents"))]
    agents = [agent] if against is None else [agent, against]
    everyone = [*agents, *(each for seats in given for each in seats)]
    files: dict[str, Any] = {"json": json, "report": report, "csv": csv, "replays": replays, "inputs": [luck, judge]}
    with Job(everyone, game, seed, deterministic, trust, workers, progress, cluster, **files) as job:
        game, count, outputs = job.game, whole_rotations(games, job.game.num_players), job.outputs
        outputs.max_replays = checked_whole("max_replays", max_replays, 0, 10**6)
        is_fitted = _is_word(luck, "fitted")
        checked_whole("fit_games", fit_games, 1, MAX_GAMES)
        if fit_games != FIT_GAMES:
            require(is_fitted, "the number of games to fit on does nothing unless luck is `fitted`")
        if max_replays != MAX_REPLAYS:
            require(replays, "the number of replays does nothing without a folder for `replays`")

        sides = [*map(job.entrant, agents)]
        tables = [_table(job, seats) for seats in given or [[each] for each in default_opponents(game)]]
        correction = correction_for(job, luck, sides[0])
        reviewing = AgentReview(job, review, judge, count, report is not None)
        if cluster.leads:
            outputs.reviewed, outputs.picks = reviewing.games, None if report is None else []

        def match(side: Entrant, table: Table) -> Match:
            seated, with_lows = [each or side for each in table], bool(replays or report)
            plain = Match(game, side, seated, count, seed, correction=correction, with_lows=with_lows)
            return fitted(plain, fit_games, job.evaluator) if is_fitted else plain

        figures: dict[str, Any] = {"agent": sides[0].name, "against": None if against is None else sides[1].name}
        with job.playing() as evaluator:
            if exact:
                from stormagents.evaluation.exact import grade

                figures["exact"] = grade(sides[0].agent, game)
            figures["results"] = [evaluator.run(_name(each), [match(side, each) for side in sides]) for each in tables]

        flags: dict[str, Any] = {"opponents": [_name(each, job.pinned) for each in tables], "games": count}
        flags["against"] = figures["against"] and job.pinned(figures["against"])
        flags["luck"] = correction and (job.pinned(os.fspath(luck)) if specs.is_spec(luck) else correction.name)
        flags |= {"luck": "fitted", "fit_games": fit_games} if is_fitted else {}
        flags |= {"exact": bool(exact)} | ({} if review is None and judge is None else reviewing.flags())
        players = [*sides, *(each for table in tables for each in table if each)]
        figures |= job.about(players, [correction.name] if correction and not specs.is_spec(luck) else [])
        figures["command"] = job.command("evaluate", [sides[0].name], **flags)
        result = job.result(provenance.RESULT_FORMAT, **figures)
        job.save(result, on_result)
        if report is not None and is_run_folder(agent):
            with outputs.deferring_errors("report's training curve"):
                result["training"] = _training_curve(job, agent, tables, min(count, _CURVE_GAMES))
                job.save(result)
        if outputs.firsts:
            with outputs.deferring_errors("review"):
                result["review"] = reviewing.result([pick for pick in outputs.firsts if pick.agent == sides[0].name])
        return job.finish(result)


def fitted(match: Match, games: int, evaluator: Evaluator) -> Match:
    from stormagents.evaluation.fitting import fit  # which imports torch

    return dataclasses.replace(match, correction=fit(match, games, evaluator))


def is_run_folder(given: Any) -> bool:
    return specs.kind_of(given) == "run" and Path(given).expanduser().joinpath("checkpoints").is_dir()


def spread_checkpoints(run: PathLike, most: int) -> list[tuple[int, Path]]:
    """At most `most` of a run's checkpoints, evenly spaced and ending with the last."""
    found = RunFolder(Path(run).expanduser()).checkpoints()
    places = np.linspace(len(found) - 1, 0, min(most, len(found)))
    return [found[index] for index in sorted({*map(round, places)})]


def default_opponents(game: Game) -> list[str]:
    scripts = baselines.default_opponents(game) if game.num_players > 1 else []
    return [SELF, *scripts] if game.cooperative else scripts


def seats_of(opponent: Any) -> list[Any]:
    """One opponent, or the agents of a mixed table. A file whose name has a plus in it stays one opponent."""
    if isinstance(opponent, str) and PLUS in opponent and specs.parse(opponent).innermost.kind not in specs.FILES:
        return opponent.split(PLUS)
    return listed(opponent, "opponents")


def _table(job: Job, seats: Sequence[Any]) -> Table:
    others = job.game.num_players - 1
    advice = f"give one agent, or one for each of the {others} other seats"
    require(len(seats) in (1, others), f"opponents: a mixed table has {len(seats)} agents; {advice}")
    return [None if specs.kind_of(each) == SELF else job.entrant(each) for each in seats]


def _name(table: Table, spelt: Callable[[str], str] = str) -> str:
    return PLUS.join(spelt(each.name) if each else SELF for each in table)


def _is_word(given: Any, word: str) -> bool:
    return isinstance(given, str) and given.strip().lower() == word


def correction_for(job: Job, luck: Any, own: Entrant) -> Correction | None:
    """The values that `luck` names, unless they must first be fitted."""
    if luck is None or _is_word(luck, "none") or _is_word(luck, "fitted"):
        return None
    if _is_word(luck, "solver"):
        return Correction.by("solver", job.entrant("optimal").agent, job.game)
    try:
        if not specs.is_spec(luck):  # it needs only `values`
            own = Entrant.of(as_agent(luck, methods=["values"]))
        elif not _is_word(luck, "critic"):
            own = job.entrant(luck)
    except InputError as error:
        raise InputError(f"luck: expected none, fitted, critic, solver or a checkpoint: {error}") from None
    return Correction.by(*own, job.game)


def _training_curve(job: Job, run: PathLike, tables: list[Table], games: int) -> list[dict[str, Any]]:
    curve, cluster = [], job.evaluator.cluster
    for step, path in cluster.gather(spread_checkpoints(run, _CURVE_POINTS))[0]:
        entrant = None
        try:
            with warnings.catch_warnings(action="ignore"):  # whatever holds for the run has been said
                entrant = Entrant(str(path), specs.build(path, job.request))
        except (InputError, OSError) as error:
            warnings.warn(printable(f"the report leaves out step {step:,}: {error}"), stacklevel=3)
        if not all(cluster.gather(entrant is not None)) or entrant is None:
            continue
        for table in tables:
            match = Match(job.game, entrant, [each or entrant for each in table], games, job.seed)
            result = job.evaluator.run(f"{_name(table)}, step {step:,}", [match])
            keys = ("games", "mean_return", "ci95", "win_rate", "win_rate_ci95")
            curve.append({"step": step, "opponent": _name(table), **{key: result[key] for key in keys}})
    return curve
