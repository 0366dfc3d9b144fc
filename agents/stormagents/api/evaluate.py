"""`stormagents.evaluate`, which loads the agents and hands them to the evaluator."""

import dataclasses
import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Final, Literal, TypeAlias

import numpy as np

import stormenv
from stormagents.agent import KeyedAgent
from stormagents.api import specs
from stormagents.baselines import scripts_for
from stormagents.cluster import Cluster
from stormagents.console import Progress
from stormagents.evaluation import files, provenance
from stormagents.evaluation.contest import ALONE, Contest
from stormagents.evaluation.entrants import Entrant
from stormagents.evaluation.files import PathLike
from stormagents.evaluation.matches import Match, whole_rotations
from stormagents.evaluation.values import Borrowed, LookingAhead, Values
from stormagents.search.optimal import Optimal
from stormagents.training.run_folder import RunFolder
from stormenv import Game
from stormenv.core.generator import seed_key
from stormenv.io import InputError, checked_whole, shown

SELF = "self"
FITTED: Final = "fitted"
FIT_GAMES = 8000
MAX_REPLAYS = 100

_CURVE_POINTS, _CURVE_GAMES = 12, 1000

Correction: TypeAlias = Values | Literal["fitted"] | None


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
    deterministic: bool = False,
    trust: bool = False,
    workers: int = 1,
    report: PathLike | None = None,
    csv: PathLike | None = None,
    replays: PathLike | None = None,
    max_replays: int = MAX_REPLAYS,
    progress: Progress | None = None,
    cluster: Cluster = ALONE,
) -> dict[str, Any]:
    """Play `games` against each opponent, and return what `evaluate.py --json` writes.

    Agents are specs, or objects with `act`. `game` defaults to the one in the agent's checkpoint, and `opponents` to
    its baselines. `luck` is "fitted", "critic", "solver", a checkpoint, or an object with a critic's `values`.
    With the `cluster` of `stormagents.cluster.join_cluster`, ranks share the games and the first writes the files.
    The other keywords are the command's flags.
    """
    loader = Loader(game_for(agent, game), seed, deterministic, trust)
    game, count = loader.game, whole_rotations(games, loader.game.num_players)
    contest = Contest(workers, cluster, progress)
    wants_curve = report is not None and is_run_folder(agent)
    if not cluster.leads:
        report = csv = replays = None
    max_replays = checked_whole("max_replays", max_replays, 0, 10**6)
    whole_rotations(fit_games, 1, "fit_games")
    opponents = default_opponents(game) if opponents is None else listed(opponents, "opponents")
    files.check_outputs([report, csv], replays, [agent, against, luck, *opponents])

    sides = [loader.entrant(each) for each in ([agent] if against is None else [agent, against])]
    others = [None if _is_word(each, SELF) else loader.entrant(each) for each in opponents]
    names = [other.name if other else SELF for other in others]
    values = loader.values(luck, sides[0])

    def match(side: Entrant, other: Entrant | None) -> Match:
        return corrected(Match(game, side, other or side, count, seed), values, fit_games, contest)

    extras: dict[str, Any] = {}
    with files.saving_faults(replays, cluster.leads), files.csv_rows(csv, files.COLUMNS) as rows:
        if exact:
            from stormagents.evaluation.exact import grade

            extras["exact"] = grade(sides[0].agent, game)
        keeping = dataclasses.replace(contest, rows=rows, replays=replays, max_replays=max_replays)
        results = [
            keeping.run(name, [match(side, other) for side in sides]) for name, other in zip(names, others, strict=True)
        ]
        if wants_curve:
            extras["training"] = _training_curve(agent, loader, names, others, min(count, _CURVE_GAMES), contest)

    against = None if against is None else sides[1].name
    luck = None if values is None else os.fspath(luck) if is_spec(luck) else Entrant.of(luck).name
    flags = {"opponents": names, "games": count, "seed": seed, "against": against, "luck": luck}
    flags |= {
        "fit_games": fit_games if values == FITTED else None,
        "exact": exact,
        "deterministic": deterministic,
        "trust": trust,
    }
    result = {
        "format": provenance.RESULT_FORMAT,
        "agent": sides[0].name,
        **provenance.heading(game, seed),
        "results": results,
        **extras,
        "against": against,
        **loader.about([*sides, *filter(None, others)]),
        "command": provenance.command("evaluate", [sides[0].name], game, **flags),
    }
    if report is not None:
        from stormagents.evaluation.report import write_evaluation

        write_evaluation(report, result)
    return result


@dataclass
class Loader:
    """Turns specs and objects into entrants, each with a name of its own."""

    game: Game
    seed: int
    deterministic: bool
    trust: bool
    _named: dict[str, Entrant] = dataclasses.field(default_factory=dict)

    def __post_init__(self) -> None:
        seed_key(self.seed, "test")

    def entrant(self, given: Any) -> Entrant:
        if is_spec(given):
            make = partial(specs.load, given, self.game, deterministic=self.deterministic, trust=self.trust)
            entrant = self._named.get(os.fspath(given))
            if entrant is None or entrant.make is None:
                entrant = Entrant(os.fspath(given), make(self.seed), make)
        elif callable(getattr(given, "act", None)) and not isinstance(given, type):
            entrant = Entrant.of(given)
            if isinstance(given, KeyedAgent):
                given.check_game(self.game)
        else:
            raise InputError(f"expected a spec such as 'heuristic' or an object with `act(state)`, not {shown(given)}")
        stem, copies = entrant.name, 1
        while self._named.setdefault(entrant.name, entrant).agent is not entrant.agent:
            copies += 1
            entrant = dataclasses.replace(entrant, name=f"{stem} ({copies})")
        return entrant

    def values(self, luck: Any, own: Entrant) -> Correction:
        """What `luck` names. `own` is the agent whose critic "critic" means."""
        if luck is None or _is_word(luck, "none"):
            return None
        if _is_word(luck, FITTED):
            return FITTED
        if _is_word(luck, "solver"):
            return Borrowed("solver", self.entrant("optimal").agent)
        try:
            source = own if _is_word(luck, "critic") else self.entrant(luck) if is_spec(luck) else Entrant.of(luck)
        except InputError as error:
            raise InputError(f"luck: expected none, fitted, critic, solver or a checkpoint: {error}") from None
        values = Borrowed(source.name, source.agent)
        return values if isinstance(source.agent, Optimal) else LookingAhead(values)

    def about(self, entrants: Sequence[Entrant]) -> dict[str, Any]:
        return {
            "agents": {entrant.name: entrant.about() for entrant in entrants},
            "deterministic": bool(self.deterministic),
            "method": provenance.method(self.game),
            "versions": provenance.versions(),
        }


def corrected(match: Match, values: Correction, fit_games: int, contest: Contest) -> Match:
    if isinstance(values, str):
        from stormagents.evaluation.fitting import fit

        values = fit(match, fit_games, contest)
    return dataclasses.replace(match, values=values)


def is_spec(given: Any) -> bool:
    return isinstance(given, str | os.PathLike)


def is_run_folder(given: Any) -> bool:
    return is_spec(given) and os.path.isdir(Path(given).expanduser() / "checkpoints")  # noqa: PTH112


def listed(given: Any, name: str) -> list[Any]:
    items = list(given) if isinstance(given, Sequence) and not isinstance(given, str) else [given]
    if not items:
        raise InputError(f"{name}: give at least one")
    return items


def spread_checkpoints(run: PathLike, most: int) -> list[tuple[int, Path]]:
    """At most `most` of a run's checkpoints, evenly spaced and ending with the last."""
    found = RunFolder(Path(run).expanduser()).checkpoints()
    return [
        found[index] for index in sorted({round(at) for at in np.linspace(len(found) - 1, 0, min(most, len(found)))})
    ]


def game_for(agent: Any, game: Any) -> Game:
    if game is None:
        game = specs.game_of(agent) if is_spec(agent) else getattr(agent, "game", None)
    if isinstance(game, str):
        return stormenv.load(game)
    if not isinstance(game, Game):
        raise InputError(f"game: expected a game from `stormenv.load`, or its name, not {shown(game)}")
    return game


def default_opponents(game: Game) -> list[str]:
    baselines = [name.removesuffix("-v0") for name in scripts_for(game)] if game.num_players > 1 else []
    return [SELF, *baselines] if game.cooperative else baselines


def _is_word(given: Any, word: str) -> bool:
    return isinstance(given, str) and given.strip().lower() == word


def _training_curve(
    run: PathLike, loader: Loader, names: list[str], others: list[Entrant | None], games: int, contest: Contest
) -> list[dict[str, Any]]:
    curve = []
    for step, path in spread_checkpoints(run, _CURVE_POINTS):
        entrant = dataclasses.replace(loader, _named={}).entrant(path)
        for name, other in zip(names, others, strict=True):
            result = contest.run(
                f"{name}, step {step:,}", [Match(loader.game, entrant, other or entrant, games, loader.seed)]
            )
            kept = ("games", "mean_return", "ci95", "win_rate", "win_rate_ci95")
            curve.append({"step": step, "opponent": name, **{key: result[key] for key in kept}})
    return curve
