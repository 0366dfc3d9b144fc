"""Every pairing of a tournament, all on the same deals."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from scipy.stats import trim_mean

from stormagents.evaluation.entrants import Entrant
from stormagents.evaluation.evaluator import Evaluator
from stormagents.evaluation.matches import CHUNKS, Match
from stormagents.evaluation.ratings import rate
from stormagents.evaluation.seeds import over_seeds
from stormagents.evaluation.statistics import Moments, return_bounds, win_rates
from stormagents.evaluation.tally import raw_estimate
from stormenv import Game
from stormenv.io import InputError

MAX_GAMES_IN_ALL = 5 * 10**7

Pair = tuple[str, str]
"""An agent, and the one whose copies take the other seats."""


class CrossTable:
    """Each pairing's mean return in each deal. Pairings are played in the order of their names."""

    def __init__(
        self, game: Game, entrants: Mapping[str, Entrant], pairs: set[Pair], games: int, seed: int, evaluator: Evaluator
    ) -> None:
        self.game, self.games, self.seed = game, games, seed
        # In a duel, the games of (a, b) are those of (b, a).
        duel = game.num_players == 2 and not game.cooperative
        mirrored = {(a, b) for a, b in pairs if duel and a > b and (b, a) in pairs}
        self.played = sorted(pairs - mirrored)
        if len(self.played) * games > MAX_GAMES_IN_ALL:
            raise InputError(f"{len(self.played):,} matches of {games:,} games pass the limit of {MAX_GAMES_IN_ALL:,}")

        pieces = -(-CHUNKS // len(self.played))
        matches = [Match(game, entrants[a], [entrants[b]], games, seed, pieces=pieces) for a, b in self.played]
        self.returns = dict(zip(self.played, evaluator.deal_returns("Playing", matches), strict=True))
        self.returns |= {(a, b): 0.0 - self.returns[b, a] for a, b in mirrored}

    def cells(self, names: Sequence[str]) -> list[dict[str, Any]]:
        pairs = [(a, b) for a in names for b in names if (a, b) in self.returns]
        return [
            {"agent": a, "opponent": b, "games": self.games, **raw_estimate(self.game, Moments.of(self.returns[a, b]))}
            for a, b in pairs
        ]

    def ratings(self, names: Sequence[str]) -> list[dict[str, Any]]:
        """Strongest first."""
        names, seats = sorted(names), self.game.num_players
        pairs = [(a, b) for a, b in self.played if a in names and b in names and a != b]
        wins = self.game.return_to_share(np.array([self.returns[pair] for pair in pairs]))
        fitted = rate(len(names), np.array([[names.index(a), names.index(b)] for a, b in pairs]), wins, seats)
        order = np.argsort(-fitted.points.round(6), kind="stable")
        picks, ratings = np.eye(len(names))[order], []
        for place, index in enumerate(order):
            rating, interval = fitted.estimate(picks[place])
            lead = fitted.estimate(picks[place] - picks[place + 1]) if place + 1 < len(order) else None
            gap = {"lead": lead and lead[0], "lead_ci95": lead and [*lead[1]]}
            ratings.append({"agent": names[index], "rating": rating, "ci95": [*interval], **gap})
        return ratings

    def across_runs(self, pairs: Sequence[Pair]) -> dict[str, Any]:
        """The mean of these pairings, one for each run, with an interval for new runs on new deals."""
        returns = np.array([self.returns[pair] for pair in pairs])
        found, by_run = over_seeds(returns, return_bounds(self.game)), returns.mean(axis=1)
        return {
            "mean_return": found["mean"],
            "ci95": found["ci95"],
            **win_rates(self.game, found["mean"], found["ci95"]),
            "iqm": float(trim_mean(by_run, 0.25)),
            "by_run": by_run.tolist(),
        }
