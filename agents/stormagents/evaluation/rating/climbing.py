"""Playing an agent against a ladder's rungs, most often against those that tell most."""

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from stormagents.evaluation.entrants import Entrant
from stormagents.evaluation.evaluator import Evaluator
from stormagents.evaluation.matches import Match, games_per_deal
from stormagents.evaluation.rating.ladder import Ladder, expected_shares, gradient, rating_of
from stormagents.evaluation.statistics import Moments, t_quantile
from stormagents.evaluation.tally import raw_estimate
from stormenv import Game
from stormenv.jit import Array

RATING_FORMAT = 1

_FIRST_SHARE = 0.2
"""Of the games. They show where the agent stands, and so where the rest should go."""
_FEWEST_ROTATIONS = 4
_GAMES_A_CHUNK = 256
_NORMAL = t_quantile(10**9)


def fewest_games(ladder: Ladder) -> int:
    return _FEWEST_ROTATIONS * ladder.game.num_players * len(ladder.agents)


def climb(
    ladder: Ladder,
    game: Game,
    agent: Entrant,
    rungs: Sequence[Entrant],
    games: int,
    seed: int,
    purpose: str,
    evaluator: Evaluator,
) -> dict[str, Any]:
    """The rating and the result against each rung, in JSON's types. `games` is rounded up to whole rotations."""

    def play(title: str, counts: dict[int, int]) -> list[Array]:
        stage = f"{purpose}, {title.lower()}"
        matches = [
            Match(game, agent, [rungs[at]], count, seed, f"{stage}, rung {at}", pieces=-(-count // _GAMES_A_CHUNK))
            for at, count in counts.items()
        ]
        return evaluator.deal_returns(title, matches)

    return estimate(ladder, gather(ladder, games, play))


def gather(ladder: Ladder, games: int, play: Callable[[str, dict[int, int]], list[Array]]) -> list[Moments]:
    """The deals against each rung. `play` takes a title and each rung's number of games, and gives their deals."""
    game, deals = ladder.game, [Moments() for _ in ladder.agents]

    def add(title: str, rotations: Array) -> None:
        counts = {rung: count * game.num_players for rung, count in enumerate(rotations.tolist()) if count}
        for rung, means in zip(counts, play(title, counts), strict=True):
            deals[rung].add(means)

    rotations, fewest = math.ceil(games / game.num_players), _FEWEST_ROTATIONS * len(deals)
    first = _FEWEST_ROTATIONS + _apportioned(int(_FIRST_SHARE * rotations) - fewest, ladder.costs**-0.5)
    add("Placing", first)
    # Neyman's allocation: in proportion to a rung's sensitivity and spread, over the root of its cost.
    shares = abs(_sensitivities(ladder, deals)) * np.sqrt([deal_variance(game, each) for each in deals] / ladder.costs)
    add("Rating", _apportioned(rotations - first.sum(), np.maximum(rotations * shares / shares.sum() - first, 1e-9)))
    return deals


def estimate(ladder: Ladder, deals: Sequence[Moments]) -> dict[str, Any]:
    """From the mean return of each deal against each rung. Intervals are by the delta method."""
    game, returns = ladder.game, _returns(ladder.game, deals)
    rating, counts = rating_of(game, returns, ladder.scale), np.array([each.count for each in deals])
    parts = _sensitivities(ladder, deals) ** 2 * [deal_variance(game, each) for each in deals] / counts
    by_scale = gradient(functools.partial(rating_of, game, returns), ladder.scale)
    freedom = parts.sum() ** 2 / (parts**2 / (counts - 1)).sum()  # Welch and Satterthwaite's
    own = t_quantile(int(freedom) + 1) * math.sqrt(parts.sum())
    whole = math.hypot(own, _NORMAL * math.sqrt(max(by_scale @ ladder.covariance @ by_scale, 0.0)))
    rung_ends = ladder.scale[:, None] + np.outer(np.sqrt(ladder.covariance.diagonal()), [-_NORMAL, _NORMAL])
    expected = [None] * len(deals) if game.cooperative else expected_shares(game, rating, ladder.scale).tolist()
    return {
        "ladder": ladder.name,
        "rating": rating,
        "ci95": [rating - whole, rating + whole],
        "own_ci95": [rating - own, rating + own],
        "games": int(counts.sum()) * games_per_deal(game),
        "rungs": [
            {
                "agent": ladder.agents[rung],
                "rating": float(ladder.scale[rung]),
                "rating_ci95": rung_ends[rung].tolist(),
                "games": each.count * games_per_deal(game),
                **raw_estimate(game, each),
                "expected_win_rate": expected[rung],
            }
            for rung, each in enumerate(deals)
        ],
    }


def _returns(game: Game, deals: Sequence[Moments]) -> Array:
    """Against rivals, one pseudo-game that all seats share keeps a clean sweep's rating finite."""
    games = sum(each.count for each in deals) * games_per_deal(game)
    return np.array([each.mean for each in deals]) * (1 if game.cooperative else games / (games + 1))


def _sensitivities(ladder: Ladder, deals: Sequence[Moments]) -> Array:
    """How far the rating moves with the mean return against each rung."""
    return gradient(lambda returns: rating_of(ladder.game, returns, ladder.scale), _returns(ladder.game, deals))


def deal_variance(game: Game, deals: Moments) -> float:
    """Of a deal, allowing for one more in which a game went the other way, or a team scored a point more."""
    upset = 1.0 if game.cooperative else 1 / (game.num_players - 1)
    return deals.variance + upset**2 / deals.count


def _apportioned(total: int, weights: Array) -> Array:
    """Whole numbers in these proportions that add up to `total`, or zeros if that is not above 0."""
    return np.diff(np.round(max(total, 0) * np.cumsum(weights) / weights.sum()), prepend=0).astype(np.int64)
