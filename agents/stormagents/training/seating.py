"""The games in progress on one rank, and who sits where."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from stormagents.cluster import Cluster
from stormagents.training.config import RunConfig
from stormagents.training.league import LEARNER, League
from stormagents.training.rewards import Reward, reward_function
from stormenv import Batch, Game
from stormenv.core.stepping import StepResult
from stormenv.io import InputError, require
from stormenv.jit import Array

_MOST_DEALS = 1000


class Seating:
    """The games of one player count. A play loop calls `step`, `settle` and `deal_again`."""

    def __init__(self, batch: Batch, league: League, rng: np.random.Generator, reward: Reward | None) -> None:
        self.batch = batch
        self.league = league
        self.rng = rng
        self.reward = reward
        self.seats = batch.game.num_players
        self.players = np.zeros((batch.size, self.seats), np.int64)
        """Who holds each seat, for the whole of its game."""
        self.returns = np.zeros(self.players.shape, np.float32)
        self.finished = np.zeros(self.players.shape, bool)
        self.rows = np.arange(batch.size)
        self.stepped, self.paid = self.rows[:0], self.returns[:0]
        """With a `reward`: the rows of the latest step, and what it paid their seats."""
        self.earned = np.zeros(self.players.shape, np.float32)
        self.totals = np.zeros(4)
        """The learner's seats in the games that ended this round, and their returns, decisions and earnings."""
        self._saved = ("players", "returns", "finished", *["earned"] * bool(reward))

    def deciders(self, part: slice = slice(None)) -> Array:
        """Who is to move in each row, or in a part of the rows."""
        return self.players[self.rows[part], self.batch.to_move[part]]

    def step(self, actions: Array, rows: Array) -> StepResult:
        if self.reward is None:
            return self.batch.step(actions, rows)
        before, result = self.batch.states[rows], self.batch.step(actions, rows)
        paid = self.reward(before, self.batch.states[rows], result.rewards[rows]) if len(rows) else 0
        self.stepped, self.paid = rows, paid * ~self.finished[rows]
        self.earned[rows] += self.paid
        return result

    def settle(self, result: StepResult) -> tuple[Array, Array]:
        """Take in a step's result. Give the rows and seats in which it ended the learner's play."""
        ending = (result.terminated | result.truncated) & ~self.finished
        if not ending.any():
            return self.rows[:0], self.rows[:0]
        self.returns += result.rewards
        self.finished |= ending
        rows, seats = np.nonzero(ending & (self.players == LEARNER))
        self._note_meetings(rows, seats)
        return rows, seats

    def deal_again(self) -> Array:
        """Start the next game in each row where no learner is left, and give those rows."""
        over = np.flatnonzero((self.finished | (self.players != LEARNER)).all(axis=1))
        ours = self.players[over] == LEARNER
        decisions = self.batch.games.deals["decisions"][over, : self.seats]
        self.totals += ours.sum(), self.returns[over][ours].sum(), decisions[ours].sum(), self.earned[over][ours].sum()
        self.earned[over] = 0
        self.deal(over, self.batch.game_ids[over] + self.batch.games.plan.stride)
        return over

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

    def _note_meetings(self, rows: Array, seats: Array) -> None:
        """A player beats the learner by outlasting or outscoring it."""
        lead = np.sign(self.returns[rows] - self.returns[rows, seats][:, None])
        self.league.note(self.players[rows], np.where(self.finished[rows], (lead + 1) / 2, 1.0))

    def saved(self) -> dict[str, Any]:
        return {"batch": self.batch.to_dict(), **{name: getattr(self, name).copy() for name in self._saved}}

    def restore(self, saved: Mapping[str, Any]) -> None:
        fresh, self.batch = self.batch, Batch.from_dict(self.batch.game, saved["batch"], threads=self.batch.threads)
        for name, key in (("size", "number of games"), ("seed", "seed"), ("max_cycles", "max_cycles")):
            require(getattr(fresh, name) == getattr(self.batch, name), f"it has another {key}")
        for name in self._saved:
            getattr(self, name)[:] = saved[name]


class Games:
    """`count` games, shared among the player counts. They go on from one round to the next."""

    def __init__(
        self, config: RunConfig, player_counts: Sequence[Game], count: int, league: League, cluster: Cluster
    ) -> None:
        self.league = league
        self.cluster = cluster
        self.rng = np.random.default_rng([config.seed, cluster.rank])
        self.seatings: list[Seating] = []
        shares = np.array_split(np.arange(count) + cluster.rank * count, len(player_counts))
        for seats, game in {game.num_players: game for game in player_counts}.items():
            ids = np.concatenate(
                [each for each, its in zip(shares, player_counts, strict=True) if its.num_players == seats]
            )
            settings = {"purpose": "train", "stride": count * cluster.size, "threads": config.own_threads}
            batch = Batch(game, len(ids), config.seed, False, config.max_cycles, **settings)  # type: ignore[arg-type]
            self.seatings.append(Seating(batch, league, self.rng, reward_function(config.reward, game)))
            self.seatings[-1].deal(np.arange(len(ids)), ids)

    def close_round(self) -> dict[str, float]:
        """Bring the league up to date with the games of all ranks, and give their curves."""
        players = np.concatenate([seating.players.ravel() for seating in self.seatings])
        seated = np.bincount(players, minlength=self.league.next_player)
        self.league.close_round(self.cluster.sum(self.league.results), self.cluster.sum(seated))
        seats, returns, decisions, earned = self.cluster.sum(
            np.sum([seating.totals for seating in self.seatings], axis=0)
        ).tolist()
        for seating in self.seatings:
            seating.totals[:] = 0
        totals = {"mean_return": returns, "decisions_a_game": decisions}
        totals |= {"mean_reward": earned} if self.seatings[0].reward else {}
        return {f"rollout/{name}": total / seats for name, total in totals.items() if seats}

    def saved(self) -> dict[str, Any]:
        return {"rng": self.rng.bit_generator.state, "tables": [seating.saved() for seating in self.seatings]}

    def restore(self, saved: Mapping[str, Any]) -> None:
        self.rng.bit_generator.state = saved["rng"]
        for seating, theirs in zip(self.seatings, saved["tables"], strict=True):
            seating.restore(theirs)
