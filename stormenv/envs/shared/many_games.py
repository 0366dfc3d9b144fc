"""One seat in each of many games: what Gymnasium's and Stable-Baselines3's vector environments share."""

import secrets
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from stormenv.core.batch import Batch
from stormenv.core.game import Game, State
from stormenv.core.stepping import StepResult
from stormenv.envs.shared.arguments import MOST_DEALS, replaces_illegal, start_from
from stormenv.envs.shared.opponents import Opponents
from stormenv.io import IllegalAction, InputError, short_repr
from stormenv.jit import Array


class LearnerResult(NamedTuple):
    """What a step did to the learner. Each array has a row a game."""

    rewards: Array
    terminated: Array
    truncated: Array
    replaced: Array
    """The action was illegal, and a random one was played instead."""
    last_views: dict[int, Array]
    """By row, the learner's view of each game that it has just left."""


class ManyGames:
    """Between calls, each game waits for the learner, or is `idle` because the learner has finished."""

    def __init__(
        self, game: Game, size: int, opponents: Any, seat: int | None, on_illegal: str, max_cycles: int | None
    ) -> None:
        self.game = game
        self.batch = Batch(game, size, autoreset=False, max_cycles=max_cycles)
        self.seats = np.zeros(self.batch.size, np.int64)
        self.idle = np.ones(self.batch.size, bool)
        self._replaces_illegal = replaces_illegal(on_illegal)
        self._fixed_seat = None if seat is None else game.checked_seat(seat)
        self._opponents = Opponents(game, opponents)
        self._rng: np.random.Generator | None = None
        self._next_game = 0
        self._ready = False

    def views(self) -> Array:
        views = self.batch.observations.copy()
        if self.idle.any():
            views[self.idle] = self.batch.observe(self.idle, self.seats[self.idle])
        return views

    def masks(self) -> Array:
        """An idle game ignores its action, so it allows them all. A mask of zeros would give a sampler NaN."""
        return self.batch.masks | self.idle[:, None]

    def reset(self, seed: int | None, options: Mapping[str, Any] | None, rows: ArrayLike | None = None) -> None:
        start = start_from(self.game, options)
        chosen = np.arange(self.batch.size) if rows is None or not self._ready else self.batch.checked_rows(rows)
        if seed is not None or self._rng is None:
            self.batch.reseed(secrets.randbits(64) if seed is None else seed)
            self._rng, self._next_game = np.random.default_rng(self.batch.seed), 0
        self._ready = False
        self._play_on(None, chosen, start, deal_at_once=False)

    def step(self, actions: ArrayLike, *, deal_at_once: bool, deal_idle: bool = False) -> LearnerResult:
        """Play the learner's actions, and then the opponents'. If any action is refused, no game changes."""
        if not self._ready:
            raise IllegalAction("no games are under way; call reset()")
        given = np.array(actions)
        if given.shape != self.idle.shape or given.dtype.kind not in "iu":
            raise IllegalAction(f"expected {self.batch.size} integer actions, one a game, not {short_repr(actions)}")
        if self.idle.any() and not deal_idle:
            raise IllegalAction(f"game {self.idle.argmax()} is over; reset it with the option reset_mask")
        replaced = np.zeros(self.batch.size, bool)
        rows = np.flatnonzero(~self.idle)
        if self._replaces_illegal:
            given = given.astype(np.int64)
            ids = given[rows].clip(0, self.game.num_actions - 1)
            replaced[rows] = (ids != given[rows]) | ~self.batch.masks[rows, ids]
            masks = self.batch.masks[replaced]
            given[replaced] = (self._random().uniform(1, 2, masks.shape) * masks).argmax(axis=1)
        result = self.batch.step(given[rows], rows)
        self._ready = False  # if an opponent raises, the learner must not be left to move for it
        return self._play_on(result, np.flatnonzero(self.idle), None, deal_at_once)._replace(replaced=replaced)

    def _play_on(self, result: StepResult | None, due: Array, start: State | None, deal_at_once: bool) -> LearnerResult:
        """Deal the rows that are `due`, and let the opponents play until every game waits for the learner."""
        batch, size = self.batch, self.batch.size
        terminated, truncated, replaced = np.zeros((3, size), bool)
        told = LearnerResult(np.zeros(size, np.float32), terminated, truncated, replaced, {})
        deals = np.zeros(size, np.int64)
        while True:
            if result is not None and len(ended := self._ended(result)):
                # A game that ends before the learner's first decision is dealt again, and goes untold.
                self._tell(told, result, ended[deals[ended] == 0])
                due = np.concatenate([due, ended if deal_at_once else ended[deals[ended] > 0]])
            if len(due):
                deals[due] += 1
                if deals.max() > MOST_DEALS:
                    raise InputError(f"the learner had no decision to make in {MOST_DEALS} games from this start")
                result, due = self._deal(due, start), due[:0]
            elif len(rows := np.flatnonzero((batch.to_move != self.seats) & ~self.idle)):
                result = self._opponents.play(batch, rows, self.seats[rows])
            else:
                self._ready = True
                return told

    def _ended(self, result: StepResult) -> Array:
        """The rows in which the learner has just finished. They become idle."""
        finished = (result.terminated | result.truncated)[np.arange(self.batch.size), self.seats]
        ended = np.flatnonzero(finished & ~self.idle)
        self.idle[ended] = True
        return ended

    def _tell(self, told: LearnerResult, result: StepResult, rows: Array) -> None:
        for ours, theirs in zip(told[:3], result[:3], strict=True):
            ours[rows] = theirs[rows, self.seats[rows]]
        told.last_views.update(zip(rows.tolist(), self.batch.observe(rows, self.seats[rows]), strict=True))

    def _deal(self, rows: Array, start: State | None) -> StepResult:
        drawn = self._random().integers(self.game.num_players, size=len(rows))
        self.seats[rows] = drawn if self._fixed_seat is None else self._fixed_seat
        self.idle[rows] = False
        self._next_game += len(rows)
        return self.batch.deal(rows, np.arange(self._next_game - len(rows), self._next_game), start)

    def _random(self) -> np.random.Generator:
        assert self._rng is not None, "reset() makes it"
        return self._rng
