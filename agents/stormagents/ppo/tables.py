"""The games in progress at one player count, and who sits where."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from stormagents.ppo.buffer import CLOSED, OPEN, Decisions
from stormagents.training.league import LEARNER, League
from stormenv import Batch
from stormenv.core.constants import MAX_SEATS
from stormenv.core.stepping import StepResult
from stormenv.io import InputError, require
from stormenv.jit import Array

_MOST_DEALS = 1000


class Tables:
    def __init__(self, batch: Batch, league: League, rng: np.random.Generator) -> None:
        self.batch = batch
        self.league = league
        self.rng = rng
        self.seats = batch.game.num_players
        self.players = np.zeros((batch.size, self.seats), np.int64)
        """Who holds each seat, for the whole of its game."""
        self.latest = np.full(self.players.shape, OPEN)
        """The buffer position of each learner seat's open decision, if it has one."""
        self.returns = np.zeros(self.players.shape, np.float32)
        self.finished = np.zeros(self.players.shape, bool)
        self.rows = np.arange(batch.size)

    def deciders(self) -> Array:
        return self.players[self.rows, self.batch.to_move]

    def extend(self, decisions: Decisions, rows: Array) -> slice:
        """Add an entry to the trajectory of each row's deciding seat."""
        added = decisions.extend(len(rows))
        decisions.seats[added] = self.seats
        decisions.draws[added] = self.batch.games.deals["draws"][rows].sum(axis=(1, 2), dtype=np.int32)
        seats, positions = self.batch.to_move[rows], np.arange(added.start, added.stop)
        earlier = self.latest[rows, seats]
        decisions.following[earlier[earlier != OPEN]] = positions[earlier != OPEN]
        self.latest[rows, seats] = positions
        return added

    def settle(
        self, result: StepResult, decisions: Decisions, reward_scale: float, last_value: Callable[[Array, Array], Array]
    ) -> Array:
        """End the trajectories of seats that finished and give their returns. Deal again where no learner is left."""
        ending = (result.terminated | result.truncated) & ~self.finished
        if not ending.any():
            return np.zeros(0, np.float32)
        self.returns += result.rewards
        self.finished |= ending
        rows, seats = np.nonzero(ending & (self.players == LEARNER))
        self._note_meetings(rows, seats)
        earned = self.returns[rows, seats]

        has_decided = self.latest[rows, seats] != OPEN
        rows, seats = rows[has_decided], seats[has_decided]
        last = self.latest[rows, seats]
        self.latest[rows, seats] = OPEN
        decisions.following[last] = CLOSED
        decisions.rewards[last] = self.returns[rows, seats] * reward_scale
        decisions.final[last] = self._final_values(rows, seats, result, decisions.values[last], reward_scale)
        if (stopped := result.truncated[rows, seats]).any():
            decisions.final[last[stopped], 0] = last_value(rows[stopped], seats[stopped])

        over = np.flatnonzero((self.finished | (self.players != LEARNER)).all(axis=1))
        self.deal(over, self.batch.game_ids[over] + self.batch.games.plan.stride)
        return earned

    def deal(self, rows: Array, game_ids: Array) -> None:
        """Start these games, skipping any in which the learner would never decide."""
        stride = self.batch.games.plan.stride
        for _ in range(_MOST_DEALS):
            if not len(rows):
                return
            result = self.batch.deal(rows, game_ids)
            self.players[rows] = self.league.draw(self.rng, (len(rows), self.seats))
            self.players[rows, (game_ids % stride + game_ids // stride) % self.seats] = LEARNER
            self.returns[rows], self.finished[rows] = result.rewards[rows], result.terminated[rows]
            over = (self.finished[rows] | (self.players[rows] != LEARNER)).all(axis=1)
            rows, game_ids = rows[over], game_ids[over] + stride
        raise InputError("with these rules, games end before the learner has a decision to make")

    def _final_values(self, rows: Array, seats: Array, result: StepResult, guesses: Array, scale: float) -> Array:
        """The other seats' returns. Those still playing keep the critic's guess, shifted so that all sum to zero."""
        order = rows[:, None], (seats[:, None] + np.arange(self.seats)) % self.seats
        known = result.terminated[order]
        values = np.where(known, self.returns[order] * scale, guesses[:, : self.seats])
        if not self.batch.game.cooperative:
            values -= ~known * (values.sum(axis=1) / np.maximum((~known).sum(axis=1), 1))[:, None]
        final = np.zeros((len(rows), MAX_SEATS), np.float32)
        final[:, 1 : self.seats] = values[:, 1:]
        return final

    def _note_meetings(self, rows: Array, seats: Array) -> None:
        """A player beats the learner by outlasting or outscoring it."""
        lead = np.sign(self.returns[rows] - self.returns[rows, seats][:, None])
        self.league.note(self.players[rows], np.where(self.finished[rows], (lead + 1) / 2, 1.0))

    def saved(self) -> dict[str, Any]:
        return {"batch": self.batch.to_dict(), **{name: getattr(self, name).copy() for name in _SEATING}}

    def restore(self, saved: Mapping[str, Any]) -> None:
        self.batch = Batch.from_dict(self.batch.game, saved["batch"], threads=self.batch.threads)
        require(self.batch.size == len(self.rows), "it has another number of games")
        for name in _SEATING:
            getattr(self, name)[:] = saved[name]


_SEATING = ("players", "latest", "returns", "finished")
