"""One seat in each of many games: what Gymnasium's and Stable-Baselines3's vector environments share."""

import secrets
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from stormenv.core.batch import Batch
from stormenv.core.blocks import move_array
from stormenv.core.game import Game, State
from stormenv.core.generator import seed_key
from stormenv.core.stepping import StepResult
from stormenv.envs.shared.arguments import ILLEGAL_ADVICE, empty_episode_mask, replaces_illegal, start_from
from stormenv.envs.shared.opponents import Opponents
from stormenv.io import IllegalAction, require, short_repr
from stormenv.jit import Array


class LearnerResult(NamedTuple):
    """What a step did to the learner. Each array has a row a game."""

    rewards: Array
    terminated: Array
    truncated: Array
    replaced: Array
    """The action was illegal, and a random one was played instead."""
    seats: Array
    """The learner's seat in the game in which it acted."""
    last_views: dict[int, Array]
    """By row, the learner's view of each game that it has just left."""


class _Dealer:
    """The games and seats that follow from one seed."""

    def __init__(self, seed: int | None) -> None:
        self.seed = secrets.randbits(64) if seed is None else seed
        seed_key(self.seed, "play")  # refuse a bad seed before anything has changed
        self.rng, self.next_game = np.random.default_rng(self.seed), 0


class ManyGames:
    """Between calls, each game waits for the learner, or is `idle` because the learner has finished.

    A game that ends before the learner's first decision is reported by the next step, which ignores its action.
    """

    def __init__(
        self,
        game: Game,
        size: int,
        opponents: Any,
        seat: int | None,
        on_illegal: str,
        max_cycles: int | None,
        threads: int | None,
    ) -> None:
        self.game = game
        self.batch = Batch(game, size, autoreset=False, max_cycles=max_cycles, threads=threads)
        self.seats = np.zeros(self.batch.size, np.int64)
        self.idle = np.ones(self.batch.size, bool)
        self._ended_early = np.zeros(self.batch.size, bool)
        self._replaces_illegal = replaces_illegal(on_illegal)
        self._fixed_seat = None if seat is None else game.checked_seat(seat)
        self._opponents = Opponents(game, opponents)
        self._dealers: list[_Dealer] = []
        """One for all the rows, or one each."""
        self._ready = False

    def views(self) -> Array:
        return self.batch.states.observe(self.seats)

    def masks(self) -> Array:
        """An idle game ignores its action, so it allows them all. A mask of zeros would give a sampler NaN."""
        masks = self.batch.masks | self.idle[:, None]
        masks[self._ended_early] = empty_episode_mask(self.game)
        return masks

    def each(self, name: str) -> list[Any] | None:
        """Each game's value of an attribute in which they differ, or None for any other name."""
        return self.seats.tolist() if name == "seat" else list(self.batch.states) if name == "game_state" else None

    def reset(self, seed: Any, options: Sequence[Mapping[str, Any] | None], rows: ArrayLike | None = None) -> None:
        """Start all games, or `rows`. There is one seed or a list of one a game, and likewise with `options`."""
        size, starts = self.batch.size, [start_from(self.game, each) for each in options]
        chosen = np.arange(size) if rows is None or not self._ready else self.batch.checked_rows(rows)
        if isinstance(seed, list | tuple) or np.ndim(seed):
            require(len(seed) == size, f"give one seed, or one for each of the {size} games, not {len(seed)}")
            old = self._dealers if len(self._dealers) == size else []
            self._dealers = [old[row] if old and own is None else _Dealer(own) for row, own in enumerate(seed)]
        elif seed is not None or not self._dealers:
            self._dealers = [_Dealer(seed)]
        self._ready = False
        self._play_on(None, chosen, starts if any(starts) else [None], self._new_report(), deal_at_once=False)

    def step(self, actions: ArrayLike, *, deal_at_once: bool, deal_idle: bool = False) -> LearnerResult:
        """Play the learner's actions, and then the opponents'. If any action is refused, no game changes."""
        if not self._ready:
            raise IllegalAction("no games are under way; call reset()")
        given, size = move_array(actions), self.batch.size
        if given.shape != (size,) or (given.dtype == object and not any(isinstance(each, str) for each in given)):
            raise IllegalAction(f"expected {size} integer actions or names, one a game, not {short_repr(actions)}")
        over, unreported = np.flatnonzero(self.idle & ~self._ended_early), np.flatnonzero(self._ended_early)
        if len(over) and not deal_idle:
            raise IllegalAction(f"game {over[0]} is over; reset it with the option reset_mask")
        replaced = np.zeros(size, bool)
        rows = np.flatnonzero(~self.idle)
        if self._replaces_illegal:
            given = self.game.actions.ids_of(given)
            ids = given[rows].clip(0, self.game.num_actions - 1)
            replaced[rows] = (ids != given[rows]) | ~self.batch.masks[rows, ids]
            masks = self.batch.masks[replaced]
            given[replaced] = (self._dealers[0].rng.uniform(1, 2, masks.shape) * masks).argmax(axis=1)
        try:
            result = self.batch.step(given[rows], rows)
        except IllegalAction as error:
            raise IllegalAction(f"{error}. {ILLEGAL_ADVICE}") from None
        self._ready = False  # if an opponent raises, the learner must not be left to move for it
        report = self._new_report()._replace(replaced=replaced)
        self._report(report, unreported)
        self._play_on(
            result, np.concatenate([over, unreported]) if deal_at_once else over, [None], report, deal_at_once
        )
        return report

    def _play_on(
        self,
        result: StepResult | None,
        due: Array,
        starts: list[State | None],
        report: LearnerResult,
        deal_at_once: bool,
    ) -> None:
        """Deal the rows that are `due`, and let the opponents play until every game waits for the learner."""
        batch, is_new = self.batch, np.zeros(self.batch.size, bool)
        while True:
            if result is not None and len(ended := self._ended(result)):
                self._ended_early[ended], played = is_new[ended], ended[~is_new[ended]]
                self._report(report, played)
                due = np.concatenate([due, played]) if deal_at_once else due
            if len(due):
                is_new[due], self._ended_early[due] = True, False
                result, due = self._deal(due, starts), due[:0]
            elif len(rows := np.flatnonzero((batch.to_move != self.seats) & ~self.idle)):
                result = batch.step(self._opponents.actions(batch, rows, self.seats[rows]), rows)
            else:
                self._ready = True
                return

    def _ended(self, result: StepResult) -> Array:
        """The rows in which the learner has just finished. They become idle."""
        finished = (result.terminated | result.truncated)[np.arange(self.batch.size), self.seats]
        ended = np.flatnonzero(finished & ~self.idle)
        self.idle[ended] = True
        self._opponents.players.end(self.batch, ended)
        return ended

    def _new_report(self) -> LearnerResult:
        terminated, truncated, replaced = np.zeros((3, self.batch.size), bool)
        rewards = np.zeros(self.batch.size, np.float32)
        return LearnerResult(rewards, terminated, truncated, replaced, self.seats.copy(), {})

    def _report(self, report: LearnerResult, rows: Array) -> None:
        """Write into `report` how the learner's games in these rows ended."""
        if len(rows):
            states, seats, each = self.batch.states_at(rows), self.seats[rows], np.arange(len(rows))
            report.rewards[rows], report.terminated[rows] = (
                states.returns()[each, seats],
                states.finished()[each, seats],
            )
            report.truncated[rows], self._ended_early[rows] = ~report.terminated[rows], False
            report.last_views.update(zip(rows.tolist(), states.observe(seats), strict=True))

    def _deal(self, rows: Array, starts: list[State | None]) -> StepResult:
        self._opponents.players.end(self.batch, rows)
        alike = len(self._dealers) == len(starts) == 1
        result = self.batch.new_result()
        for group in [rows] if alike else rows[:, None]:
            dealer = self._dealers[group[0] % len(self._dealers)]
            drawn = dealer.rng.integers(self.game.num_players, size=len(group))
            self.seats[group] = drawn if self._fixed_seat is None else self._fixed_seat
            self.batch.reseed(dealer.seed)
            dealt = self.batch.deal(group, dealer.next_game + np.arange(len(group)), starts[group[0] % len(starts)])
            dealer.next_game += len(group)
            for ours, theirs in zip(result, dealt, strict=True):
                ours += theirs
        self.idle[rows] = False
        return result
