"""Make the shipped ladders again, and check the coverage of ratings on them.

python benchmarks/ladders.py make royale-4p-v0
python benchmarks/ladders.py coverage heuristic --game royale --players 2
"""

import itertools
import json
import math
import re
from collections.abc import Mapping
from pathlib import Path
from statistics import fmean
from typing import Annotated, Any, NamedTuple

import numpy as np
import typer
from scipy import optimize

import stormenv
from stormagents.api.games import choose_game
from stormagents.api.job import Job
from stormagents.cli import common
from stormagents.cluster import own_cores
from stormagents.evaluation.entrants import Entrant
from stormagents.evaluation.evaluator import Evaluator
from stormagents.evaluation.matches import Match, games_per_deal
from stormagents.evaluation.rating import climbing
from stormagents.evaluation.rating.ladder import (
    LADDER_FORMAT,
    LADDERS,
    Ladder,
    gradient,
    ladder_for,
    rating_of,
    surplus,
)
from stormagents.evaluation.statistics import Moments
from stormenv import Game
from stormenv.io import write_atomically
from stormenv.jit import Array

app = typer.Typer(add_completion=False, rich_markup_mode=None, help=__doc__)

ANCHOR, ANCHOR_RATING = "heuristic-v0", 1000.0
FAR = 0.3
"""Rivals that are far apart tell little of each other, and play this share of the games."""

Kept = Annotated[Path, typer.Option(help="Each pairing's games are kept here, and are not played twice.")]
KEPT = Path("runs/ladders")


class Recipe(NamedTuple):
    game: str
    preset: str | None
    players: int
    costs: Mapping[str, float]
    """Each rung, weakest first, and roughly the milliseconds that it takes for one seat of one game."""
    effort: int
    """A pairing plays this many games over the root of what one costs."""
    games: int
    """A rating's default."""
    fewest: int = 120
    """The fewest games of a pairing."""

    @property
    def block(self) -> int:
        """A pairing plays whole blocks of this many games."""
        return math.ceil(self.fewest / self.players) * self.players

    @property
    def name(self) -> str:
        return "-".join(filter(None, (self.game, self.preset, f"{self.players}p", "v0")))

    @property
    def options(self) -> dict[str, Any]:
        return ({"preset": self.preset} if self.preset else {}) | {"num_players": self.players}


ROYALE = {"random-v0": 0.2, "greedy-v0": 0.2, "heuristic-v0": 0.8, "ppo-v1": 0.8, "expert-v0": 20}
MINI = {"random-v0": 0.03, "greedy-v0": 0.03, "heuristic-v0": 0.04, "ppo-v0": 0.05, "expert-v0": 0.5}
CHASERS = {"random-v0": 0.02, "greedy-v0": 0.02, "heuristic-v0": 0.06, "ppo-v0": 0.09, "expert-v0": 10}
CROSSROADS = {"random-v0": 1, "greedy-v0": 8, "heuristic-v0": 26, "ppo-v0": 1.5, "heuristic-v1": 19, "expert-v0": 100}
ARENA = {"random-v0": 0.7, "greedy-v0": 1.5, "ppo-v0": 1.5, "heuristic-v0": 11, "heuristic-v1": 16, "expert-v0": 50}
CROWDED = {"random-v0": 1, "greedy-v0": 8, "heuristic-v0": 26, "heuristic-v1": 19, "expert-v1": 130}
ANY_MAP = {"random-v0": 1, "greedy-v0": 8, "heuristic-v0": 26, "ppo-v0": 4, "heuristic-v1": 19, "expert-v1": 100}
RECIPES = {
    recipe.name: recipe
    for recipe in (
        Recipe("royale", None, 2, ROYALE, 3500, 3000),
        Recipe("royale", None, 3, ROYALE, 1800, 2400),
        Recipe("royale", None, 4, ROYALE, 2600, 2000),
        *(Recipe("royale", None, players, ROYALE, 1700, 420 * players) for players in (5, 6, 7)),
        Recipe("chasers", "standard", 1, CHASERS, 1200, 6000),
        Recipe("chasers", "standard", 2, CHASERS, 1600, 6000),
        Recipe("chasers", "standard", 3, CHASERS, 2000, 6000),
        Recipe("chasers", "standard", 4, CHASERS, 1200, 6000),
        Recipe("chasers", "mini", 2, MINI, 2000, 20000),
        Recipe("riders", "crossroads", 2, CROSSROADS, 3200, 800),
        Recipe("riders", "arena", 2, ARENA, 3000, 1200),
        *(Recipe("riders", "crossroads", players, CROWDED, 1300, 600, fewest=48) for players in (3, 4)),
        Recipe("riders-v1", "crossroads", 2, ANY_MAP, 1500, 800, fewest=48),
    )
}


class Pairings:
    """The games of one ladder: an agent in one seat, and copies of a rung in the rest."""

    def __init__(self, name: str, kept: Path, workers: int) -> None:
        self.name, self.recipe, self.folder, self.evaluator = name, RECIPES[name], kept / name, Evaluator(workers)
        self.game = stormenv.load(self.recipe.game, **self.recipe.options)
        self.job = Job([], self.game)

    def planned(self) -> dict[tuple[str, str], int]:
        """Each pairing's games. With two seats, one pairing serves both of its agents."""
        game, costs, block, plan = self.game, self.recipe.costs, self.recipe.block, {}
        for (first, agent), (second, rung) in itertools.product(enumerate(costs), repeat=2):
            if (first == second and not game.cooperative) or (first < second and game.num_players == 2):
                continue
            is_far = not game.cooperative and min(first, second) < 2 and abs(first - second) > 2
            games = self.recipe.effort / math.sqrt(costs[agent] + (game.num_players - 1) * costs[rung])
            plan[agent, rung] = block * max(round(games * (FAR if is_far else 1) / block), 1)
        return plan

    def deals(self, agent: str, rung: str, games: int) -> Array:
        """The agent's mean return in each deal."""
        sides, per_deal = (self.job.entrant(agent), self.job.entrant(rung)), games_per_deal(self.game)
        file = self.folder / f"{agent}-{_hash(sides[0])!s:.8}+{rung}-{_hash(sides[1])!s:.8}.npy"
        deals, purpose = np.load(file) if file.exists() else np.zeros(0), f"ladder {self.name}: {agent}, {rung}"
        block = self.recipe.block
        blocks = range(len(deals) * per_deal // block, games // block)
        if matches := [
            Match(self.game, sides[0], sides[1:], block, 0, f"{purpose}, block {n}", pieces=1) for n in blocks
        ]:
            deals = np.concatenate([deals, *self.evaluator.deal_returns("", matches)])
            self.folder.mkdir(parents=True, exist_ok=True)
            np.save(file, deals)
        return deals[: games // per_deal]

    def pool(self, agent: str, rung: str) -> Array:
        """The deals that made the ladder, or a few new ones of a pairing that had no part in it."""
        plan = self.planned()
        if (agent, rung) not in plan and (rung, agent) in plan:
            return self.deals(rung, agent, plan[rung, agent]) * (1 if self.game.cooperative else -1)
        return self.deals(agent, rung, plan.get((agent, rung), 2 * self.recipe.block))


def _hash(entrant: Entrant) -> str | None:
    return entrant.agent.about().get("sha256")


@app.command()
def make(
    names: Annotated[list[str] | None, typer.Argument()] = None, kept: Kept = KEPT, workers: common.Workers = None
) -> None:
    """Play every rung against every other, rate them, and write the ladder's file. By default, for all ladders."""
    for name in names or RECIPES:
        ladder = made(Pairings(name, kept, workers or own_cores()))
        text = re.sub(r"\n {3,}|\n  (?=[\]}])", " ", json.dumps(ladder, indent=1))  # a line for each item of a list
        write_atomically(LADDERS / f"{name}.json", text + "\n")
        errors = np.sqrt(np.diag(ladder["covariance"]))
        for rung, error in zip(ladder["rungs"], errors, strict=False):
            print(f"{name:22} {rung['agent']:14} {rung['rating']:8.2f}, standard error {error:.2f}", flush=True)


def made(pairings: Pairings) -> dict[str, Any]:
    game, recipe, plan = pairings.game, pairings.recipe, pairings.planned()
    deals = [Moments.of(pairings.deals(*pair, games)) for pair, games in plan.items()]
    returns, variances = np.array([[each.mean, climbing.deal_variance(game, each) / each.count] for each in deals]).T

    def scale_of(agents: list[str], returns: Array) -> Array:
        table = np.zeros((len(agents), len(agents)))  # against its own copies a rung gets exactly its share
        rows, columns = np.transpose([[*map(agents.index, pair)] for pair in plan])
        if game.num_players == 2:
            table[columns, rows] = returns if game.cooperative else -returns
        table[rows, columns] = returns
        return fitted(game, table, agents.index(ANCHOR))

    agents = [[*recipe.costs][rung] for rung in np.argsort(scale_of([*recipe.costs], returns)[:-1])]
    scale, sensitivities = scale_of(agents, returns), gradient(lambda nudged: scale_of(agents, nudged), returns)
    return {
        "format": LADDER_FORMAT,
        "name": pairings.name,
        "game": game.id,
        "options": recipe.options,
        "games": recipe.games,
        "rungs": [
            {
                "agent": agent,
                "rating": round(rating, 3 if game.cooperative else 1),
                "cost": round(fmean(recipe.costs.values()) + (game.num_players - 1) * recipe.costs[agent], 2),
                "sha256": _hash(pairings.job.entrant(agent)),
            }
            for agent, rating in zip(agents, scale.tolist(), strict=False)
        ],
        "handicap": round(float(scale[-1]), 1) + 0.0,
        "covariance": (
            (sensitivities.T * variances @ sensitivities).round(6 if game.cooperative else 2) + 0.0
        ).tolist(),
        "results": [
            {"agent": agent, "rung": rung, "games": games, "mean_return": round(each.mean, 5)}
            for ((agent, rung), games), each in zip(plan.items(), deals, strict=True)
        ],
    }


def fitted(game: Game, table: Array, anchor: int) -> Array:
    """The scale on which each row of mean returns, rated like any agent's, gives its own rung's rating."""
    if game.cooperative:
        return np.append(table.mean(axis=1), 0.0)

    def misfits(scale: Array) -> Array:
        surpluses = [1000 * surplus(game, row, rating, scale) for row, rating in zip(table, scale, strict=False)]
        return np.array([*surpluses, scale[anchor] - ANCHOR_RATING])

    start = np.append(ANCHOR_RATING + 500 * (table.mean(axis=1) - table[anchor].mean()), 0.0)
    # SciPy's own differences are relative to each unknown, and so fail at a handicap of 0.
    solution = optimize.root(misfits, start, jac=lambda scale: gradient(misfits, scale).T, method="lm", tol=1e-14)
    assert np.allclose(solution.fun, 0, atol=1e-8), solution
    return solution.x


@app.command()
def coverage(
    agents: list[str],
    game: common.GameName = None,
    players: common.Players = None,
    settings: common.Settings = None,
    games: Annotated[int | None, typer.Option(help="In each repeat. [default: the ladder's]")] = None,
    repeats: int = 1000,
    kept: Kept = KEPT,
    workers: common.Workers = None,
) -> None:
    """Rate rungs again and again on draws from the deals that made the ladder, whose true rating is therefore known.

    `ci95` is checked with rungs' ratings that are drawn anew each time, by their covariance.
    """
    ladder, generator = ladder_for(choose_game([], game, players, None, settings)), np.random.default_rng(0)
    pairings = Pairings(ladder.name, kept, workers or own_cores())
    for agent in agents:
        pools = [pairings.pool(agent, rung) for rung in ladder.agents]
        own, whole = np.mean([_covers(ladder, pools, games or ladder.games, generator) for _ in range(repeats)], axis=0)
        print(f"{ladder.name:22} {agent:14} own_ci95 covers {own:.1%}, and ci95 {whole:.1%}", flush=True)


def _covers(ladder: Ladder, pools: list[Array], games: int, generator: np.random.Generator) -> list[bool]:
    def drawn(title: str, counts: dict[int, int]) -> list[Array]:
        return [generator.choice(pools[rung], count // games_per_deal(ladder.game)) for rung, count in counts.items()]

    found = climbing.estimate(ladder, climbing.gather(ladder, games, drawn))
    scales = ladder.scale, generator.multivariate_normal(ladder.scale, ladder.covariance, check_valid="ignore")
    truths = [rating_of(ladder.game, np.array([*map(np.mean, pools)]), scale) for scale in scales]
    return [found[key][0] <= truth <= found[key][1] for truth, key in zip(truths, ("own_ci95", "ci95"), strict=True)]


if __name__ == "__main__":
    app()
