"""The games in progress on one rank, and who sits where."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from stormagents.cluster import Cluster
from stormagents.training.config import PolicyConfig, RunConfig
from stormagents.training.league import LEARNER, League
from stormagents.training.rewards import Reward, reward_function
from stormenv import Batch, Game, StateArray
from stormenv.core.players import Players
from stormenv.core.stepping import StepResult
from stormenv.io import InputError, require
from stormenv.jit import Array

_MOST_DEALS = 1000


class Seating:
    """The games of one set of options. A loop calls `play`, or for more control `step`, `settle` and `deal_again`."""

    def __init__(
        self, batch: Batch, league: League, rng: np.random.Generator, reward: Reward | None, scale: float = 1.0
    ) -> None:
        self.batch = batch
        self.league = league
        self.rng = rng
        self.reward = reward
        self.scale = scale
        self.shaping = 0.0
        self.discount = 1.0
        """The learner's gamma. Shaping discounts a seat's potential by it at each of that seat's decisions."""
        self.seats = batch.game.num_players
        self.players = np.zeros((batch.size, self.seats), np.int64)
        """Who holds each seat, for the whole of its game."""
        self.remembering = Players()
        """Of the opponents that have memory."""
        self.returns = np.zeros(self.players.shape, np.float32)
        self.finished = np.zeros(self.players.shape, bool)
        self.rows = np.arange(batch.size)
        self.stepped, self.paid = self.rows[:0], self.returns[:0]
        """The rows of the latest step, and what it paid their seats, scaled and shaped."""
        self.actions = self.rows[:0]
        """What was played in those rows."""
        self.left: tuple[Array, StateArray] = self.rows[:0], batch.states[:0]
        """The rows that were last dealt again, and the positions in which their games were left."""
        self.potentials = np.zeros(self.players.shape, np.float32)
        self.earned = np.zeros(self.players.shape, np.float32)
        self.totals = np.zeros(4)
        """The learner's seats in the games that ended this round, and their returns, decisions and earnings."""
        self._saved = ("players", "returns", "finished", *["earned"] * bool(reward))

    def deciders(self) -> Array:
        """Who is to move in each row."""
        return self.players[self.rows, self.batch.to_move]

    def learner_seats(self) -> Array:
        """The seat that is to move in each row, or -1 where it is an opponent's."""
        return np.where(self.deciders() == LEARNER, self.batch.to_move, -1)

    def opponents_actions(self) -> Array:
        """An action for each row, or -1 where the learner is to move."""
        actions, deciders = np.full(self.batch.size, -1), self.deciders()
        for player, agent in (self.league.agents | self.league.snapshots).items():
            if len(theirs := np.flatnonzero(deciders == player)):
                actions[theirs] = self.remembering.ask(agent, self.batch, theirs)
        return actions

    def play(self, actions: Array) -> tuple[Array, Array]:
        """Make one move in every row: these actions for the learner, and the opponents' own. Deal finished rows again.

        Give what the move paid each seat, and whether the seat's game has ended, as `seat_advantages` takes them.
        """
        result = self.step(np.where(self.deciders() == LEARNER, actions, self.opponents_actions()), self.rows)
        self.settle(result)
        ended = self.finished.copy()
        ended[self.deal_again()] = True
        return self.paid, ended

    def step(self, actions: Array, rows: Array) -> StepResult:
        """Play these actions in these rows, and note in `paid` what that earns each seat."""
        before = self.batch.states_at(rows) if self.reward else None
        result, playing = self.batch.step(actions, rows), ~self.finished[rows]
        paid = result.rewards[rows]
        if self.reward and before is not None and len(rows):
            paid = self.reward(before, self.batch.states_at(rows), paid) * playing
            self.earned[rows] += paid
        if self.shaping:
            earlier = self.potentials[rows]
            self._note_potentials(rows)
            is_next = (self.batch.to_move[rows, None] == np.arange(self.seats)) | result.truncated[rows]
            later = self.potentials[rows] * ~result.terminated[rows] * np.where(is_next, self.discount, 1.0)
            paid = paid + self.shaping * (later - earlier)
        self.stepped, self.actions, self.paid = rows, actions, (self.scale * paid * playing).astype(np.float32)
        return result

    def set_shaping(self, weight: float) -> None:
        self.shaping = weight
        self._note_potentials(self.rows)

    def _note_potentials(self, rows: Array) -> None:
        if self.shaping:
            states = self.batch.states_at(rows)
            for seat in range(self.seats):
                self.potentials[rows, seat] = states.potentials(np.full(len(rows), seat))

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
        self.left = over, self.batch.states_at(over)
        self.remembering.end(self.batch, over)
        self.deal(over, self.batch.game_ids[over] + self.batch.games.plan["stride"].item())
        return over

    def deal(self, rows: Array, game_ids: Array) -> None:
        """Start these games, skipping any in which the learner would never decide."""
        stride = self.batch.games.plan["stride"].item()
        for _ in range(_MOST_DEALS):
            if not len(rows):
                return
            result = self.batch.deal(rows, game_ids)
            self.players[rows] = self.league.draw(self.rng, (len(rows), self.seats))
            self.players[rows, (game_ids % stride + game_ids // stride) % self.seats] = LEARNER
            self.returns[rows], self.finished[rows] = result.rewards[rows], result.terminated[rows]
            self._note_potentials(rows)
            over = (self.finished[rows] | (self.players[rows] != LEARNER)).all(axis=1)
            rows, game_ids = rows[over], game_ids[over] + stride
        raise InputError("with these rules, games end before the learner has a decision to make")

    def _note_meetings(self, rows: Array, seats: Array) -> None:
        """A player beats the learner by outlasting or outscoring it."""
        lead = np.sign(self.returns[rows] - self.returns[rows, seats][:, None])
        self.league.note(self.players[rows], np.where(self.finished[rows], (lead + 1) / 2, 1.0))

    def saved(self) -> dict[str, Any]:
        memories = [
            [row, seat, player.saved()]
            for row, seated in self.remembering.by_row.items()
            for seat, player in seated.items()
            if hasattr(player, "saved")
        ]
        arrays = {name: getattr(self, name).copy() for name in self._saved}
        return {"batch": self.batch.to_dict(), "opponents": memories, **arrays}

    def restore(self, saved: Mapping[str, Any]) -> None:
        fresh, self.batch = self.batch, Batch.from_dict(self.batch.game, saved["batch"], threads=self.batch.threads)
        for name, key in (("size", "number of games"), ("seed", "seed"), ("max_cycles", "max_cycles")):
            require(getattr(fresh, name) == getattr(self.batch, name), f"it has another {key}")
        for name in self._saved:
            getattr(self, name)[:] = saved[name]
        for row, seat, memory in saved.get("opponents", ()):
            player: Any = (self.league.agents | self.league.snapshots)[self.players[row, seat]].begin(seat)
            player.restore(memory)
            self.remembering.by_row.setdefault(row, {})[seat] = player


class Games:
    """`count` games, shared among the variants. They go on from one round to the next."""

    def __init__(
        self, config: RunConfig, variants: Sequence[Game], count: int, league: League, cluster: Cluster
    ) -> None:
        require(count >= len(variants), f"{count} games at once are too few for {len(variants)} sets of options")
        self.league = league
        self.cluster = cluster
        self.rng = np.random.default_rng([config.seed, cluster.rank])
        self.seatings: list[Seating] = []
        self.shaping = 0.0
        """The weight of the potential in this round's rewards."""
        scale = config.reward_scale if isinstance(config, PolicyConfig) else None
        shares = np.array_split(np.arange(count) + cluster.rank * count, len(variants))
        for game in {game.rules.tobytes(): game for game in variants}.values():
            ids = np.concatenate([each for each, its in zip(shares, variants, strict=True) if its.has_rules_of(game)])
            settings = {"purpose": "train", "stride": count * cluster.size, "threads": config.own_threads}
            batch = Batch(game, len(ids), config.seed, False, config.max_cycles, **settings)  # type: ignore[arg-type]
            self.seatings.append(Seating(batch, league, self.rng, reward_function(config.reward, game), scale or 1.0))
            self.seatings[-1].deal(np.arange(len(ids)), ids)

    def set_shaping(self, weight: float) -> None:
        self.shaping = weight
        for seating in self.seatings:
            seating.set_shaping(weight)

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
        tables = [seating.saved() for seating in self.seatings]
        return {"rng": self.rng.bit_generator.state, "shaping": self.shaping, "tables": tables}

    def restore(self, saved: Mapping[str, Any]) -> None:
        self.rng.bit_generator.state = saved["rng"]
        for seating, theirs in zip(self.seatings, saved["tables"], strict=True):
            seating.restore(theirs)
        self.set_shaping(saved.get("shaping", 0.0))
