"""`stormagents.tournament`: every agent against copies of every other."""

from collections.abc import Callable, Sequence
from json import dumps
from pathlib import Path
from typing import Any

from stormagents.api import specs
from stormagents.api.evaluate import default_opponents, is_run_folder, spread_checkpoints
from stormagents.api.job import Job, listed
from stormagents.cluster import Cluster
from stormagents.console import Progress
from stormagents.evaluation import provenance
from stormagents.evaluation.crosstable import CrossTable, Pair
from stormagents.evaluation.evaluator import ALONE
from stormagents.evaluation.matches import whole_rotations
from stormagents.evaluation.result import Result
from stormagents.training.config import SELF
from stormenv import Game
from stormenv.io import InputError, PathLike, checked_whole, read_yaml

MAX_AGENTS = 64

_CHECKPOINTS_OF_A_LONE_RUN = 8
_NOT_PART_OF_A_CONFIG = ("seed", "threads", "device")


def tournament(
    agents: Sequence[Any] | PathLike,
    game: Game | str | None = None,
    games: int = 1000,
    seed: int = 0,
    *,
    checkpoints: int | None = None,
    deterministic: bool = False,
    trust: bool = False,
    workers: int = 1,
    json: PathLike | None = None,
    report: PathLike | None = None,
    csv: PathLike | None = None,
    progress: Progress | None = None,
    on_result: Callable[[dict[str, Any]], None] | None = None,
    cluster: Cluster = ALONE,
) -> dict[str, Any]:
    """Play `games` for each pairing of agents, and return the result that `stormenv tournament --json` writes.

    A run folder enters its best checkpoint, or `checkpoints` evenly spaced ones. A run that is the only agent enters 8.
    If the agents were trained under different options, `game` must be a `Game`. The other keywords are those of
    `evaluate`.
    """
    given = listed(agents, "agents")
    if not isinstance(game, Game):
        require_one_game(given, game)
    files: dict[str, Any] = {"json": json, "report": report, "csv": csv}
    with Job(given, game, seed, deterministic, trust, workers, progress, cluster, **files) as job:
        return job.finish(_play(job, given, whole_rotations(games, job.game.num_players), checkpoints), on_result)


def require_one_game(agents: list[Any], name: str | None) -> None:
    """No agent of a tournament comes first, so none may impose its options on the others."""
    trained = [*specs.trained_games(agents, name if isinstance(name, str) else None)]
    for other in trained[1:]:
        if other.id == trained[0].id and (changes := other.changes_from(trained[0].options_dict())):
            advice = "choose them with --players, --rules or --set, or in Python pass a game from `stormenv.load`"
            raise InputError(f"the agents were trained under different options: {changes}; {advice}")


def _play(job: Job, given: list[Any], count: int, checkpoints: int | None) -> Result:
    game = job.game
    if checkpoints is None and len(given) == 1 and is_run_folder(given[0]):
        checkpoints = _CHECKPOINTS_OF_A_LONE_RUN

    runs = sorted({str(each) for each in given if is_run_folder(each)})
    ladders = {} if checkpoints is None else _ladders(runs, checked_whole("checkpoints", checkpoints, 1, MAX_AGENTS))
    plain = [each for each in given if not (ladders and is_run_folder(each))]
    entering = plain + [point["agent"] for points in ladders.values() for point in points]
    if len(entering) > MAX_AGENTS:
        raise InputError(f"a tournament takes at most {MAX_AGENTS} agents, not {len(entering)}")
    entrants = {entrant.name: entrant for entrant in map(job.entrant, entering)}
    names = sorted(entrants)
    if len(names) < 2:
        raise InputError("a tournament needs two or more different agents, or a run with two or more checkpoints")

    groups = [] if ladders else _runs_of_one_config(runs)
    references = _reference_opponents(game, [name for name in names if not any(name in group for group in groups)])
    if groups:
        entrants |= {name: job.entrant(name) for name in references if name != SELF and name not in entrants}
    pairs = {(a, b) for a in names for b in names if (game.cooperative if a == b else game.num_players > 1)}
    pairs |= {pair for group in groups for other in references for pair in _pairs_with(group, other)}
    with job.playing() as evaluator:
        table = CrossTable(game, entrants, pairs, count, job.seed, evaluator)

    ratings = None if game.cooperative else table.ratings(names)
    ranking = (
        [each["agent"] for each in ratings] if ratings else sorted(names, key=lambda a: -table.returns[a, a].mean())
    )
    typed = sorted({*ladders, *(set(names) - {point["agent"] for points in ladders.values() for point in points})})
    summaries = [
        {"runs": group, "results": [{"opponent": b, **table.across_runs(_pairs_with(group, b))} for b in references]}
        for group in groups
    ]
    result = job.result(
        provenance.RESULT_FORMAT,
        games=count,
        ranking=ranking,
        results=table.cells(ranking),
        ratings=ratings,
        runs=summaries,
        checkpoints=ladders,
        **job.about(entrants[name] for name in sorted(entrants)),
        command=job.command("tournament", typed, games=count, checkpoints=checkpoints),
    )
    if ratings:
        result["method"]["ratings"] = "Bradley-Terry" if game.num_players == 2 else "Plackett-Luce"
    return result


def _ladders(runs: list[str], most: int) -> dict[str, list[dict[str, Any]]]:
    if not runs:
        raise InputError("checkpoints: none of the agents is a run folder")
    return {run: [{"step": step, "agent": str(path)} for step, path in spread_checkpoints(run, most)] for run in runs}


def _runs_of_one_config(runs: list[str]) -> list[list[str]]:
    groups: dict[str, list[str]] = {}
    for run in runs:
        if (path := Path(run).expanduser() / "config.yaml").is_file():
            config = {key: value for key, value in read_yaml(path).data.items() if key not in _NOT_PART_OF_A_CONFIG}
            groups.setdefault(dumps(config, sort_keys=True, default=str), []).append(run)
    return [group for group in groups.values() if len(group) > 1]


def _reference_opponents(game: Game, others: list[str]) -> list[str]:
    """What runs of one config are measured against: the tournament's other agents, or else the baselines."""
    if not others or game.num_players == 1:
        return default_opponents(game)
    return [SELF, *others] if game.cooperative else others


def _pairs_with(runs: list[str], other: str) -> list[Pair]:
    return [(run, run if other == SELF else other) for run in runs]
