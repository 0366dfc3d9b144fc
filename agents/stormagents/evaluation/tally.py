"""A match's results, gathered a chunk at a time in constant memory."""

from collections import Counter, defaultdict
from typing import Any

import numpy as np

from stormagents.evaluation import statistics
from stormagents.evaluation.matches import AGENT, OPPONENT, Chunk, Match, games_per_deal
from stormagents.evaluation.statistics import Interval, Moments, games_worth, return_bounds, win_share
from stormenv import Game
from stormenv.jit import Array


class Sample:
    """One number a game, both as games and as the means of deals, which are independent where games are not."""

    def __init__(self, game: Game) -> None:
        self.games_per_deal = games_per_deal(game)
        self.games = Moments()
        self.deals = Moments()

    def add(self, values: Array) -> None:
        self.games.add(values)
        self.deals.add(values.reshape(-1, self.games_per_deal).mean(axis=1))


class Tally:
    def __init__(self, match: Match) -> None:
        self.match = match
        self.game = game = match.game
        self.raw, self.corrected = Sample(game), Sample(game)
        self.by_seat = [Moments() for _ in range(game.num_players)]
        self.lengths: Counter[int] = Counter()
        self.endings: defaultdict[str, Moments] = defaultdict(Moments)
        self.offered, self.taken = np.zeros((2, 2, len(game.definition.actions)), np.int64)

    def add(self, chunk: Chunk, endings: list[str]) -> None:
        self.raw.add(chunk.returns)
        if chunk.corrected is not None:
            self.corrected.add(chunk.corrected)
        for seat, moments in enumerate(self.by_seat):
            moments.add(chunk.returns[chunk.seats == seat])
        self.lengths.update(chunk.played.lengths.tolist())
        for ending in set(endings):
            self.endings[ending].add(chunk.returns[np.array(endings) == ending])
        self.offered += chunk.played.offered
        self.taken += chunk.played.taken()

    def result(self) -> dict[str, Any]:
        games = self.match.games
        return {
            "games": games,
            **raw_estimate(self.game, self.raw.deals),
            "deals": self.raw.deals.count,
            "worth_games": games_worth(self.raw.games.variance, self.raw.deals),
            "by_seat": [{"games": seat.count, **raw_estimate(self.game, seat)} for seat in self.by_seat],
            "corrected": self._corrected(),
            "lengths": {
                "mean": sum(length * count for length, count in self.lengths.items()) / games,
                "games_by_decisions": {str(length): count for length, count in sorted(self.lengths.items())},
            },
            "endings": [
                {"ending": ending, "games": moments.count, "mean_return": moments.mean}
                for ending, moments in sorted(self.endings.items())
            ],
            "habits": {
                "agent": self._habits(AGENT, games),
                "opponent": self._habits(OPPONENT, games * (self.game.num_players - 1)),
            },
        }

    def _corrected(self) -> dict[str, Any] | None:
        if self.match.values is None:
            return None
        deals = self.corrected.deals
        interval = statistics.corrected_interval(deals, self.raw.deals, return_bounds(self.game))
        return {
            "values": self.match.values.name,
            **_estimate(self.game, deals, interval),
            "worth_games": games_worth(self.raw.games.variance, deals),
        }

    def _habits(self, side: int, seats_played: int) -> list[dict[str, Any]]:
        counts = zip(self.game.definition.actions, self.taken[side].tolist(), self.offered[side].tolist(), strict=True)
        return [
            {"action": block.pattern, "per_game": taken / seats_played, "when_legal": taken / offered}
            for block, taken, offered in counts
            if offered
        ]


class Difference:
    """One agent's return less another's, game by game, from the same seat and with the same dice."""

    def __init__(self, game: Game) -> None:
        self.raw, self.corrected = Sample(game), Sample(game)
        self.bounds = statistics.difference_bounds(game)

    def add(self, ours: Chunk, theirs: Chunk) -> None:
        self.raw.add(ours.returns - theirs.returns)
        if ours.corrected is not None and theirs.corrected is not None:
            self.corrected.add(ours.corrected - theirs.corrected)

    def result(self, ours: Tally, theirs: Tally) -> dict[str, Any]:
        def described(deals: Moments, interval: Interval) -> dict[str, Any]:
            worth = games_worth(ours.raw.games.variance + theirs.raw.games.variance, deals)
            return {"mean_return": deals.mean, "ci95": [*interval], "standard_error": deals.error, "worth_games": worth}

        raw, corrected = self.raw.deals, self.corrected.deals
        result = described(raw, statistics.mean_interval(raw, self.bounds)) | {"corrected": None}
        if corrected.count:
            result["corrected"] = described(corrected, statistics.corrected_interval(corrected, raw, self.bounds))
        return result


def raw_estimate(game: Game, deals: Moments) -> dict[str, Any]:
    return _estimate(game, deals, statistics.raw_interval(deals, return_bounds(game)))


def _estimate(game: Game, deals: Moments, interval: Interval) -> dict[str, Any]:
    return {
        "mean_return": deals.mean,
        "ci95": [*interval],
        "standard_error": deals.error,
        "win_rate": win_share(game, deals.mean),
        "win_rate_ci95": None if game.cooperative else [win_share(game, end) for end in interval],
    }
