"""`stormagents.evaluate`, which loads the agents and hands them to the evaluator."""

import dataclasses
import os
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from stormagents import baselines
from stormagents.api import outputs, specs
from stormagents.api.loader import FITTED, SELF, Correction, Loader, is_spec, is_word, listed
from stormagents.api.review import AgentReview
from stormagents.cluster import Cluster
from stormagents.console import Progress
from stormagents.evaluation import files, provenance
from stormagents.evaluation.entrants import Entrant
from stormagents.evaluation.evaluator import ALONE, Evaluator
from stormagents.evaluation.files import Outputs
from stormagents.evaluation.matches import Match, whole_rotations
from stormagents.evaluation.result import Result
from stormagents.training.run_folder import RunFolder
from stormenv import Game
from stormenv.io import InputError, PathLike, checked_whole

FIT_GAMES = 8000
MAX_REPLAYS = 100

_CURVE_POINTS, _CURVE_GAMES = 12, 1000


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
    """Play `games` against each opponent, and return what `evaluate.py --json` writes.

    Agents are specs, or objects with `act`. `game` defaults to the one in the agent's checkpoint, and `opponents` to
    its baselines. `luck` is "fitted", "critic", "solver", a checkpoint, or an object with a critic's `values`.
    With the `cluster` of `stormagents.cluster.join_cluster`, ranks share the games and the first writes the files.
    `on_result` is given the figures before a report is begun. The other keywords are the command's flags. A file that
    cannot be written once the games are over gets a warning, and the result is returned all the same.
    """
    loader = Loader(game_for(agent, game), seed, deterministic, trust)
    game, count = loader.game, whole_rotations(games, loader.game.num_players)
    evaluator = Evaluator(workers, cluster, progress)
    max_replays = checked_whole("max_replays", max_replays, 0, 10**6)
    whole_rotations(fit_games, 1, "fit_games")
    opponents = default_opponents(game) if opponents is None else listed(opponents, "opponents")
    kept = (
        Outputs(json, report, csv, replays, max_replays, None if report is None else []) if cluster.leads else Outputs()
    )
    check_files(kept, [agent, against, luck, judge, *opponents])

    sides = [loader.entrant(each) for each in ([agent] if against is None else [agent, against])]
    others = [None if is_word(each, SELF) else loader.entrant(each) for each in opponents]
    names = [other.name if other else SELF for other in others]
    values = loader.values(luck, sides[0])
    reviewing = AgentReview(loader, review, judge, count, report is not None)
    kept.reviewed = reviewing.games if cluster.leads else 0
    loader.warn_if_nobody_is_deterministic()
    evaluator = loader.suited(evaluator, {"json": json, "report": report, "csv": csv})
    if fit_games != FIT_GAMES and values != FITTED:
        warnings.warn("the number of games to fit on does nothing unless luck is `fitted`", stacklevel=2)
    if max_replays != MAX_REPLAYS and replays is None:
        warnings.warn("the number of replays does nothing without a folder for `replays`", stacklevel=2)

    def match(side: Entrant, other: Entrant | None) -> Match:
        plain = Match(game, side, other or side, count, seed, with_lows=(replays, report) != (None, None))
        return corrected(plain, values, fit_games, evaluator)

    extras: dict[str, Any] = {}
    with files.saving_faults(replays, cluster.leads), kept.recording(game):
        if exact:
            from stormagents.evaluation.exact import grade

            extras["exact"] = grade(sides[0].agent, game)
        keeping = dataclasses.replace(evaluator, outputs=kept)
        results = [
            keeping.run(name, [match(side, other) for side in sides]) for name, other in zip(names, others, strict=True)
        ]

    against = None if against is None else sides[1].name
    objects = [] if luck is None or is_spec(luck) else [Entrant.of(luck).name]
    luck = None if values is None else objects[0] if objects else loader.pinned(os.fspath(luck))
    flags: dict[str, Any] = {"opponents": [*map(loader.pinned, names)], "games": count, "seed": seed}
    flags |= {"against": against and loader.pinned(against), "luck": luck}
    flags |= {"fit_games": fit_games if values == FITTED else None, "exact": bool(exact)}
    flags |= {} if review is None and judge is None else reviewing.flags()
    result = {
        "format": provenance.RESULT_FORMAT,
        "agent": sides[0].name,
        **provenance.heading(game, seed),
        "results": results,
        **extras,
        "against": against,
        **loader.about([*sides, *filter(None, others)], objects),
        "command": loader.command("evaluate", [sides[0].name], **flags),
    }
    result = Result(result)
    kept.save(result, on_result if cluster.leads else None)
    if report is not None and is_run_folder(agent):
        with kept.sparing("report's training curve"):
            result["training"] = _training_curve(agent, loader, names, others, min(count, _CURVE_GAMES), evaluator)
            kept.save(result)
    if kept.firsts:
        with kept.sparing("review"):
            own = [pick for pick in kept.firsts if pick.agent == sides[0].name]
            result["review"] = reviewing.result(own, Evaluator(workers, progress=progress))
            kept.save(result)
    kept.finish(result)
    return result


def check_files(kept: Outputs, inputs: Sequence[Any]) -> None:
    outputs.check({"json": kept.json, "report": kept.report, "csv": kept.csv}, inputs, {"replays": kept.replays})


def corrected(match: Match, values: Correction, fit_games: int, evaluator: Evaluator) -> Match:
    if isinstance(values, str):
        from stormagents.evaluation.fitting import fit

        values = fit(match, fit_games, evaluator)
    return dataclasses.replace(match, values=values)


def is_run_folder(given: Any) -> bool:
    return is_spec(given) and os.path.isdir(Path(given).expanduser() / "checkpoints")  # noqa: PTH112


def spread_checkpoints(run: PathLike, most: int) -> list[tuple[int, Path]]:
    """At most `most` of a run's checkpoints, evenly spaced and ending with the last."""
    found = RunFolder(Path(run).expanduser()).checkpoints()
    return [
        found[index] for index in sorted({round(at) for at in np.linspace(len(found) - 1, 0, min(most, len(found)))})
    ]


def game_for(agent: Any, game: Any) -> Game:
    if game is None:
        game = specs.game_of(agent) if is_spec(agent) else getattr(agent, "game", None)
    return specs.checked_game(game)


def default_opponents(game: Game) -> list[str]:
    scripts = baselines.default_opponents(game) if game.num_players > 1 else []
    return [SELF, *scripts] if game.cooperative else scripts


def _training_curve(
    run: PathLike, loader: Loader, names: list[str], others: list[Entrant | None], games: int, evaluator: Evaluator
) -> list[dict[str, Any]]:
    curve = []
    for step, path in evaluator.cluster.gather(spread_checkpoints(run, _CURVE_POINTS))[0]:
        entrant = None
        try:
            with warnings.catch_warnings(action="ignore"):  # whatever holds for the run has been said
                entrant = dataclasses.replace(loader, _loaded={}).entrant(path)
        except (InputError, OSError) as error:
            warnings.warn(f"the report leaves out step {step:,}: {error}", stacklevel=3)
        if not all(evaluator.cluster.gather(entrant is not None)) or entrant is None:
            continue
        for name, other in zip(names, others, strict=True):
            result = evaluator.run(
                f"{name}, step {step:,}", [Match(loader.game, entrant, other or entrant, games, loader.seed)]
            )
            kept = ("games", "mean_return", "ci95", "win_rate", "win_rate_ci95")
            curve.append({"step": step, "opponent": name, **{key: result[key] for key in kept}})
    return curve
