"""`stormagents.rate`: an agent's rating on its game's ladder, on its own or as a curve of a training run."""

from collections.abc import Callable
from typing import Any

from stormagents.api import specs
from stormagents.api.job import Job
from stormagents.cluster import Cluster
from stormagents.console import Progress
from stormagents.evaluation.entrants import Entrant
from stormagents.evaluation.evaluator import ALONE, Evaluator
from stormagents.evaluation.matches import MAX_GAMES
from stormagents.evaluation.rating.climbing import RATING_FORMAT, climb, fewest_games
from stormagents.evaluation.rating.ladder import Ladder, ladder_for
from stormagents.training.callbacks import Callback, Run
from stormenv import Game
from stormenv.io import InputError, PathLike, checked_whole


def rate(
    agent: Any,
    game: Game | str | None = None,
    games: int | None = None,
    seed: int = 0,
    *,
    deterministic: bool = False,
    trust: bool = False,
    workers: int = 1,
    json: PathLike | None = None,
    report: PathLike | None = None,
    progress: Progress | None = None,
    on_result: Callable[[dict[str, Any]], None] | None = None,
    cluster: Cluster = ALONE,
) -> dict[str, Any]:
    """Play an agent against its game's ladder, and return the rating that `stormenv rate --json` writes.

    `games` is the total for all rungs, and each ladder has a default. The other keywords are those of `evaluate`,
    except that `deterministic` never changes a rung.
    """
    with Job([agent], game, seed, deterministic, trust, workers, progress, cluster, json=json, report=report) as job:
        ladder = ladder_for(job.game)
        games = ladder.games if games is None else checked_whole("games", games, fewest_games(ladder), MAX_GAMES)
        entrant = job.entrant(agent)
        with job.playing() as evaluator:
            figures = climb(ladder, job.game, entrant, rungs_of(ladder, seed), games, seed, "rating", evaluator)
        command = job.command("rate", [entrant.name], games=figures["games"])
        result = job.result(RATING_FORMAT, agent=entrant.name, **figures, command=command)
        result["method"]["rating"] = _TEAM_METHOD if job.game.cooperative else _METHOD
        return job.finish(result, on_result)


_METHOD = "The Elo points at which the wins expected equal those got, with the nearest rungs counting most."
_TEAM_METHOD = "The mean of its scores with each rung as its partners."


def rungs_of(ladder: Ladder, seed: int) -> list[Entrant]:
    return [Entrant(spec, specs.load(spec, ladder.game, seed)) for spec in ladder.agents]


class RatingCurve(Callback):
    """What `evaluation.rating_games` adds to a run. The games are the same each time, and are not those of `rate`."""

    def __init__(self, game: Game, games: int, seed: int) -> None:
        try:
            self.ladder = ladder_for(game)
            self.games = checked_whole("it", games, fewest_games(self.ladder), MAX_GAMES)
        except InputError as error:
            raise InputError(f"evaluation.rating_games: {error}") from None
        self.seed, self.rungs = seed, rungs_of(self.ladder, seed)

    def on_evaluation(self, run: Run, step: int, score: float) -> None:
        agent = Entrant.of(run.agent())
        found = climb(self.ladder, run.game, agent, self.rungs, self.games, self.seed, "rating curve", Evaluator())
        run.record("eval/rating", found["rating"])
        run.record("eval/rating_low", found["ci95"][0])
        run.record("eval/rating_high", found["ci95"][1])
