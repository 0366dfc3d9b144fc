"""The figures of docs/evaluation.md: how often intervals cover the truth, and what luck correction saves.

python benchmarks/evaluation.py coverage heuristic greedy --game royale --players 2
python benchmarks/evaluation.py saving ppo-v1 heuristic --luck critic --luck fitted
"""

import dataclasses
import time
from typing import Annotated

import numpy as np
import typer

from stormagents.api.evaluate import FIT_GAMES, correction_for, fitted
from stormagents.api.games import choose_game
from stormagents.api.job import Job
from stormagents.cli import common
from stormagents.cluster import own_cores
from stormagents.evaluation import statistics
from stormagents.evaluation.evaluator import Evaluator
from stormagents.evaluation.exact import grade
from stormagents.evaluation.matches import Match, games_per_deal, whole_rotations
from stormagents.evaluation.statistics import Moments
from stormagents.training.config import SELF
from stormenv import Game
from stormenv.jit import Array

app = typer.Typer(add_completion=False, rich_markup_mode=None, help=__doc__)


@app.command()
def coverage(
    agent: str,
    opponent: str,
    game: common.GameName = None,
    players: common.Players = None,
    settings: common.Settings = None,
    luck: str = "fitted",
    games: Annotated[int, typer.Option(help="In each repeat.")] = 100,
    repeats: int = 1000,
    truth_games: Annotated[int, typer.Option(help="Separate games for the truth; 0 grades it exactly.")] = 1_000_000,
    fit_games: int = FIT_GAMES,
    seed: common.Seed = 0,
    workers: common.Workers = None,
) -> None:
    """Cut one long match into repeats, and count those whose intervals hold the true mean."""
    chosen = choose_game([agent], game, players, None, settings)
    job, evaluator = Job([], chosen, seed), Evaluator(workers or own_cores())
    match = _match(job, agent, opponent, whole_rotations(games, chosen.num_players) * repeats)
    if truth_games:
        deals = Moments.of(
            _deals(chosen, _returns(dataclasses.replace(match, games=truth_games, purpose="truth"), evaluator)[0])
        )
        truth = deals.mean
        print(f"truth {truth:.5f}, with standard error {deals.error:.5f}", flush=True)
    elif opponent == SELF:
        truth = grade(match.agent.agent, chosen)["expected_score"]
        print(f"truth {truth:.9f}, exactly")
    else:
        raise typer.BadParameter("an exact grade is of a team of copies, so the opponent must be self")

    returns = _returns(_corrected(job, match, luck, fit_games, evaluator), evaluator)
    raw, fair = ([Moments.of(part) for part in np.split(_deals(chosen, each), repeats)] for each in returns)
    bounds = statistics.return_bounds(chosen)
    intervals = {
        "raw": [statistics.raw_interval(sample, bounds) for sample in raw],
        "corrected": [statistics.corrected_interval(*pair, bounds) for pair in zip(fair, raw, strict=True)],
    }
    for name, found in intervals.items():
        low, high = np.transpose(found)
        print(f"{name:10} covers {np.mean((low <= truth) & (truth <= high)):.1%}, mean width {np.mean(high - low):.3f}")


@app.command()
def saving(
    agent: str,
    opponent: str,
    game: common.GameName = None,
    players: common.Players = None,
    settings: common.Settings = None,
    luck: Annotated[list[str], typer.Option()] = ["critic", "fitted"],  # noqa: B006
    games: int = 2000,
    fit_games: int = FIT_GAMES,
    seed: common.Seed = 0,
) -> None:
    """Compare each method with raw games that have their own luck, in games and in CPU time to one width."""
    chosen = choose_game([agent], game, players, None, settings)
    job, evaluator = Job([], chosen, seed), Evaluator()
    match = _match(job, agent, opponent, games)
    print(f"{'values':10} {'mean':>8} {'fewer games':>12} {'ms a game':>10} {'times quicker':>14} {'set-up s':>9}")
    raw_cost = 0.0
    for name in ("none", *luck):
        warm_up = dataclasses.replace(match, games=1)
        _returns(_corrected(job, warm_up, name, 1, evaluator), evaluator)
        started = time.process_time()
        ready = _corrected(job, match, name, fit_games, evaluator)
        playing = time.process_time()
        raw, fair = _returns(ready, evaluator)
        cost, set_up = (time.process_time() - playing) / match.games, playing - started
        raw_cost = raw_cost or cost
        deals = Moments.of(_deals(chosen, fair))
        fewer = (statistics.games_worth(Moments.of(raw).variance, deals) or np.inf) / match.games
        quicker = fewer * raw_cost / cost
        print(f"{name:10} {deals.mean:8.3f} {fewer:12.2f} {cost * 1e3:10.2f} {quicker:14.2f} {set_up:9.1f}", flush=True)


def _match(job: Job, agent: str, opponent: str, games: int) -> Match:
    ours = job.entrant(agent)
    return Match(job.game, ours, [ours if opponent == SELF else job.entrant(opponent)], games, job.seed, pieces=1)


def _corrected(job: Job, match: Match, luck: str, fit_games: int, evaluator: Evaluator) -> Match:
    match = dataclasses.replace(match, correction=correction_for(job, luck, match.agent))
    return fitted(match, fit_games, evaluator) if luck == "fitted" else match


def _returns(match: Match, evaluator: Evaluator) -> Array:
    """Raw and corrected, a column a game."""
    parts = evaluator.chunks("", match.play_chunk, match.chunks, match.entrants)
    return np.hstack([[part.returns, part.returns if part.corrected is None else part.corrected] for part in parts])


def _deals(game: Game, returns: Array) -> Array:
    return returns.reshape(-1, games_per_deal(game)).mean(axis=1)


if __name__ == "__main__":
    app()
