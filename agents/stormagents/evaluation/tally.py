"""A match's results, gathered a chunk at a time in constant memory."""

from collections import Counter, defaultdict
from typing import Any

import numpy as np

from stormagents.evaluation import statistics
from stormagents.evaluation.matches import AGENT, OPPONENT, Chunk, Match, games_per_deal
from stormagents.evaluation.statistics import Interval, Moments, games_worth, return_bounds, win_rates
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
        self.by_seat, self.by_turn_order = ([Moments() for _ in range(game.num_players)] for _ in range(2))
        self.lengths: Counter[int] = Counter()
        self.endings: defaultdict[str, Moments] = defaultdict(Moments)
        self.offered, self.taken = np.zeros((2, 2, len(game.definition.actions)), np.int64)

    def add(self, chunk: Chunk, endings: list[str]) -> None:
        self.raw.add(chunk.returns)
        if chunk.corrected is not None:
            self.corrected.add(chunk.corrected)
        played = chunk.played
        turn_order = (chunk.seats - played.first_movers()) % self.game.num_players
        for index in range(self.game.num_players):
            self.by_seat[index].add(chunk.returns[chunk.seats == index])
            self.by_turn_order[index].add(chunk.returns[turn_order == index])
        self.lengths.update(played.lengths.tolist())
        for ending in set(endings):
            self.endings[ending].add(chunk.returns[np.array(endings) == ending])
        self.offered += chunk.offered
        sides = np.where(played.actors == np.repeat(chunk.seats, played.lengths), AGENT, OPPONENT)
        np.add.at(self.taken, (sides, self.game.rules.action_block[played.actions]), 1)

    def result(self) -> dict[str, Any]:
        games = self.match.games
        return {
            "games": games,
            **raw_estimate(self.game, self.raw.deals),
            "deals": self.raw.deals.count,
            "worth_games": games_worth(self.raw.games.variance, self.raw.deals),
            "by_seat": [*map(self._part, self.by_seat)],
            "by_turn_order": [*map(self._part, self.by_turn_order)],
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

    def _part(self, games: Moments) -> dict[str, Any] | None:
        """In a few co-operative games, the dice may never give the agent some place in the turn order."""
        return {"games": games.count, **raw_estimate(self.game, games)} if games.count else None

    def _corrected(self) -> dict[str, Any] | None:
        if self.match.correction is None:
            return None
        deals = self.corrected.deals
        interval = statistics.corrected_interval(deals, self.raw.deals, return_bounds(self.game))
        return {
            "values": self.match.correction.name,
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
    wins = win_rates(game, deals.mean, interval)
    return {"mean_return": deals.mean, "ci95": [*interval], "standard_error": deals.error, **wins}
