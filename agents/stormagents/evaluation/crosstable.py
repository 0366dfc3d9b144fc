"""Every pairing of a tournament, all on the same deals."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from stormagents.evaluation.entrants import Entrant
from stormagents.evaluation.evaluator import Evaluator
from stormagents.evaluation.matches import CHUNKS, Chunk, Match, games_per_deal
from stormagents.evaluation.ratings import interquartile_mean, rate
from stormagents.evaluation.statistics import Moments, raw_interval, return_bounds, win_share
from stormagents.evaluation.tally import raw_estimate
from stormenv import Game
from stormenv.io import InputError
from stormenv.jit import Array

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
        matches = [Match(game, entrants[a], entrants[b], games, seed, pieces=pieces) for a, b in self.played]
        each, any_order = len(matches[0].chunks), all(match.plays_in_any_order for match in matches)
        found: dict[Pair, list[Array]] = {pair: [] for pair in self.played}
        chunks = evaluator.chunks("Playing", partial(_play, matches), range(len(matches) * each), any_order)
        for number, chunk in enumerate(chunks):
            pair = self.played[number // each]
            found[pair].append(chunk.returns.reshape(-1, games_per_deal(game)).mean(axis=1))
            evaluator.outputs.add_rows(*pair, chunk)
        self.returns = {pair: np.concatenate(found.pop(pair)) for pair in self.played}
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
        """The interquartile mean of these pairings, one for each run."""
        returns = np.array([self.returns[pair] for pair in pairs])
        mean, interval = interquartile_mean(returns, self.seed)
        # A bootstrap has no width if every game came out the same, so it is never let below that of the games alone.
        pooled = Moments.of(returns.mean(axis=0))
        bounds = return_bounds(self.game)
        low, high = raw_interval(pooled, bounds)
        ends = [min(interval[0], low + mean - pooled.mean), max(interval[1], high + mean - pooled.mean)]
        ends = np.clip(ends, *bounds).tolist() if bounds else ends
        return {
            "iqm": mean,
            "ci95": ends,
            "win_rate": win_share(self.game, mean),
            "win_rate_ci95": None if self.game.cooperative else [win_share(self.game, end) for end in ends],
            "by_run": returns.mean(axis=1).tolist(),
        }


def _play(matches: Sequence[Match], number: int) -> Chunk:
    match, chunk = divmod(number, len(matches[0].chunks))
    return matches[match].play_chunk(chunk)
