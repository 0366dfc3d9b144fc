"""Many games stepped by one call."""

import functools
import threading
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from stormenv.core import stepping
from stormenv.core.blocks import move_array
from stormenv.core.engine import DEAL, SAMPLES
from stormenv.core.game import Game, State, require_game
from stormenv.core.generator import seed_key
from stormenv.core.state_array import StateArray, as_bytes, checked_ids, over
from stormenv.core.stepping import PLAN, RESUME, Games, StepResult
from stormenv.io import IllegalAction, InputError, checked_whole, require, require_type, short_repr
from stormenv.jit import Array, new_record, specialised
from stormenv.jit.threads import ALONE, CALLER, ThreadTeam, cores

BATCH_FORMAT = 1
MAX_BATCH_BYTES = 2**30
MAX_GAME_ID = 2**62
ONLY_ROW = np.zeros(1, np.int64)
_ROWS_WORTH_A_THREAD = 384


class Batch:
    """Many games that are stepped together. The batch plays chance and forced decisions itself.

    A game's dice depend only on `seed`, `purpose` and the game's id. Row i starts with game `first_game + i`, and each
    autoreset adds `stride`, by default the size, to its id. The number of `threads` changes no result.
    """

    masks: Array
    """The legal actions, with shape (size, num_actions)."""
    to_move: Array
    """Each game's deciding seat, or TERMINAL for a finished game when autoreset is off."""
    last_views: Array
    """Each seat's last observation of a game that the latest step truncated, with shape (size, num_players, ...)."""
    _snapshot: Array | None
    _observations: Array | None
    _shown: Array

    def __init__(
        self,
        game: Game,
        size: int = 1024,
        seed: int = 0,
        autoreset: bool = True,
        max_cycles: int | None = None,
        *,
        purpose: str = "play",
        first_game: int = 0,
        stride: int | None = None,
        threads: int | None = None,
    ) -> None:
        require_game(game)
        cells = game.encoding.size * (1 if max_cycles is None else 1 + game.num_players)
        row_bytes = 4 * cells + 3 * game.num_actions + game.definition.state.dtype.itemsize + DEAL.itemsize
        self.game = game
        self.size = checked_whole("size", size, 1, MAX_BATCH_BYTES // row_bytes)
        self.autoreset = bool(autoreset)
        self.max_cycles = None if max_cycles is None else checked_whole("max_cycles", max_cycles, 1, 2**31)
        self.purpose = purpose
        self.threads = cores() if threads is None else checked_whole("threads", threads, 1, 1024)

        plan = new_record(PLAN)
        plan.stride = self.size if stride is None else checked_whole("stride", stride, 1, 2**40)
        plan.most_decisions = MAX_GAME_ID if self.max_cycles is None else self.max_cycles * game.num_players
        plan.autoreset = self.autoreset
        rows = self._all_rows = np.arange(self.size)
        self._take(stepping.allocate(game, self.size, plan, truncates=max_cycles is not None), rows)
        self._step_rows = specialised(stepping.step_rows, self.games, self.new_result(), rows, rows, ALONE, CALLER)
        self.reseed(seed)
        self.deal(self._all_rows, checked_whole("first_game", first_game, 0, MAX_GAME_ID) + self._all_rows)

    @property
    def game_ids(self) -> Array:
        """The number of each row's present game."""
        return self.games.deals["game_id"].copy()

    @property
    def observations(self) -> Array:
        """Each game as its deciding seat sees it. Like `masks` and `to_move`, the next step overwrites it.

        A batch writes no observations until this is first read. To pay for some rows only, call `observe` instead.
        """
        if self._observations is None:
            with self.lock:
                rows = self._shown[self.games.progress["legal_count"][self._shown] > 0]
                views, states = self.games.observations.reshape(-1, *self.game.encoding.shape), self.states_at(rows)
                views[rows] = states.observe(states.to_move)
                self.games.plan["observes"], self._observations = True, views
        return self._observations

    @property
    def states(self) -> StateArray:
        """A copy of all the positions, which later steps leave alone."""
        with self.lock:
            if self._snapshot is None:
                self._snapshot = self.games.states.take(self._all_rows)
            return over(self.game, self._snapshot, is_shared=True)

    def states_at(self, rows: Array) -> StateArray:
        """The same as `states[rows]`, without copying the other rows."""
        with self.lock:
            return over(self.game, self.games.states)[rows]

    def state(self, row: int) -> State:
        """A copy of one game's position."""
        with self.lock:
            return State(self.game, self.games.states[checked_whole("row", row, 0, self.size - 1)].tobytes())

    def step(self, actions: ArrayLike, rows: ArrayLike | None = None) -> StepResult:
        """Play one action, by id or by name, in every game or in `rows` alone. If any is illegal, no game changes."""
        chosen = self._all_rows if rows is None else self.checked_rows(rows, distinct=True)
        given = move_array(actions)
        if given.shape != chosen.shape:
            raise IllegalAction(f"expected {len(chosen)} actions, one a game, not an array of shape {given.shape}")
        ids = self.game.actions.ids_of(given)
        with self.lock:
            if (illegal := stepping.first_illegal(self.games.progress, self.games.legal, chosen, ids)) >= 0:
                row = chosen[illegal]
                raise IllegalAction(f"row {row} of the batch: {self.state(row).refusal(given[illegal])}")
            return self._advance(chosen, ids)

    def reseed(self, seed: int) -> None:
        """Use another seed for games dealt from now on."""
        self.games.plan["seed_key"] = seed_key(seed, self.purpose)
        self.seed = int(seed)

    def deal(self, rows: ArrayLike, game_ids: ArrayLike, start: State | None = None) -> StepResult:
        """Start the numbered games in these rows, from the beginning or from a position.

        The result tells of seats that finish before the first decision.
        """
        chosen = self.checked_rows(rows, distinct=True)
        numbers = checked_ids("game_ids", game_ids, MAX_GAME_ID, chosen.shape)
        require_type(start, State | None, "a State to start from")
        if start is not None and not self.game.has_rules_of(start.game):
            start = self.game.from_dict(start.to_dict())
        with self.lock:
            stepping.begin_rows(self.games, chosen, numbers)
            if start is not None:
                self.games.states[chosen] = start.record
            return self._advance(chosen, numbers)

    def observe(self, rows: ArrayLike, seats: ArrayLike, encoding: str | None = None) -> Array:
        """Return one seat's observation for each of `rows`, in the game's encoding unless another is named."""
        return self.states_at(self.checked_rows(rows)).observe(seats, encoding)

    def potentials(self, rows: ArrayLike, seats: ArrayLike) -> Array:
        """Return the shaping potential, a rough estimate of the return, for one seat in each of `rows`."""
        return self.states_at(self.checked_rows(rows)).potentials(seats)

    def noise_keys(self, rows: ArrayLike, agent_key: int) -> Array:
        """An agent's randomness for each row's decision, keyed by game, seat and decision and not by the row."""
        return self._keys(self.deciding_rows(rows), agent_key)

    def seen(self, rows: ArrayLike) -> StateArray:
        """The positions that agents are handed in these rows: each is resampled for its deciding seat.

        A decision has one sample, however often it is asked for.
        """
        is_an_agents_copy = self._noise is not self.games.deals
        if not self.game.has_secrets or is_an_agents_copy:
            return self.states_at(np.asarray(rows))
        with self.lock:
            states = self.states_at(chosen := self.deciding_rows(rows))
            return states.resample(states.to_move, self._keys(chosen, SAMPLES))

    def for_agent(self, rows: Array) -> "Batch":
        """What an agent that is asked about `rows` may have: a copy with a seed and dice of its own.

        It shows the observations of those rows alone. Until it is stepped or copied, it gives agents the noise that
        they would draw here. In a game with secrets it holds what is `seen` in those rows, and nothing of the others.
        """
        with self.lock:
            copy = self._copy(rows)
            copy._noise = self._noise.take(self._all_rows)
            copy.games.deals["key"] = self._keys(self._all_rows, _OWN_DICE)
            if self.game.has_secrets and len(rows):
                copy._keep_only(rows, self.seen(rows))
        copy.games.deals["draws"] = 0
        copy.reseed(seed_key(self.seed, f"agents of {self.purpose}"))
        return copy

    def checked_rows(self, rows: ArrayLike, *, distinct: bool = False) -> Array:
        """Row numbers that a kernel can trust, from numbers or from a flag for each row."""
        given = np.asarray(rows)
        if given.dtype == bool and given.shape == (self.size,):
            return np.flatnonzero(given)
        chosen = checked_ids("rows", given, self.size - 1, (given.size,))
        if distinct and len(chosen) > 1 and np.bincount(chosen).max() > 1:
            raise InputError("rows must not repeat")
        return chosen

    def deciding_rows(self, rows: ArrayLike) -> Array:
        """`checked_rows`, all of which must be waiting for an action."""
        chosen = self.checked_rows(rows)
        if stepping.count_deciding(self.games.progress, chosen) < len(chosen):
            raise InputError("a finished game has no action to choose")
        return chosen

    def to_dict(self) -> dict[str, Any]:
        """Save the batch and its dice in JSON's types, so that `from_dict` can continue it exactly."""
        deals, names = self.games.deals, ("seed", "autoreset", "max_cycles", "purpose")
        with self.lock:
            return {
                "format": BATCH_FORMAT,
                **{name: getattr(self, name) for name in names},
                "options": self.game.options_dict(),
                "stride": self.games.plan["stride"].item(),
                "states": [state.to_dict() for state in self.states],
                "deals": {name: deals[name].tolist() for name in _DEAL_FIELDS},
            }

    @classmethod
    def from_dict(cls, game: Game, data: Mapping[str, Any], *, threads: int | None = None) -> "Batch":
        """Restore a batch from `to_dict`. `game` must have the options that it was saved under."""
        require_game(game)
        try:
            require(data["format"] == BATCH_FORMAT, f"its format is {short_repr(data['format'])}, not {BATCH_FORMAT}")
            changes = game.changes_from(dict(data.get("options", {})))
            require(not changes, f"the game has {changes}; load it with the options that the batch was saved under")
            settings = {name: data[name] for name in ("seed", "max_cycles", "purpose", "stride")}
            batch = cls(game, len(data["states"]), autoreset=False, threads=threads, **settings)
            games = batch.games
            for row, state in enumerate(data["states"]):
                games.states[row] = game.from_dict(state).record
            for name in _DEAL_FIELDS:
                field = games.deals[name]
                field[:] = checked_ids(name, data["deals"][name], np.iinfo(field.dtype).max, field.shape)
            autoreset = bool(data["autoreset"])
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"not a saved batch of {game.id}: {error}") from None
        games.progress["decisions"] = games.deals["decisions"].sum(axis=1)
        games.progress["legal_count"] = RESUME
        games.progress["paid"] = 0
        batch._advance(batch._all_rows, batch._all_rows)
        batch.autoreset = games.plan["autoreset"] = autoreset
        return batch

    def new_result(self) -> StepResult:
        seats = (self.size, self.game.num_players)
        return StepResult(
            np.zeros(seats, np.float32), np.zeros(seats, bool), np.zeros(seats, bool), np.zeros(self.size, bool)
        )

    def step_alone(self, result: StepResult, rows: Array, actions: Array) -> bool:
        """Play checked actions on this thread, which holds the lock. Return whether any seat finished."""
        self._snapshot = None
        return self._step_rows(self.games, result, rows, actions, ALONE, CALLER)

    def _take(self, games: Games, shown: Array) -> None:
        """Work on this memory. Until the next step, `observations` has only the rows that are `shown`."""
        self.games, game = games, self.game
        self.lock = threading.RLock()
        self._noise = games.deals
        self._snapshot, self._observations, self._shown = None, None, shown
        self.masks, self.to_move = games.masks, games.to_move
        self.last_views = games.last_views.reshape(-1, game.num_players, *game.encoding.shape)

    def _copy(self, shown: Array) -> "Batch":
        copy, games = Batch.__new__(Batch), self.games
        vars(copy).update({name: value for name, value in vars(self).items() if name != "_shared"})
        copied = {name: getattr(games, name).take(self._all_rows, axis=0) for name in _ROW_ARRAYS}
        empty = {name: np.zeros(getattr(games, name).shape, np.float32) for name in ("observations", "last_views")}
        copy._take(games._replace(plan=games.plan.copy(), **copied, **empty), shown.copy())
        copy.games.plan["observes"] = False
        return copy

    def _keep_only(self, rows: Array, samples: StateArray) -> None:
        """Put the samples in their rows, and the first of them in every other row."""
        games, sources = self.games, np.full(self.size, rows[0])
        sources[rows] = rows
        as_bytes(games.states)[rows] = as_bytes(samples.records)
        for array in (as_bytes(games.states), as_bytes(games.progress), games.legal, games.masks, games.to_move):
            array[:] = array[sources]
        games.deals["decisions"] = games.progress["decisions"] = 0  # they would tell whose moves were forced

    def _keys(self, rows: Array, agent_key: int) -> Array:
        keys = np.empty(len(rows), np.int64)
        stepping.noise_rows(self._noise, self.games.states, rows, agent_key, keys)
        return keys

    def _advance(self, rows: Array, actions: Array) -> StepResult:
        self._noise, self._snapshot, self._shown = self.games.deals, None, self._all_rows
        count = len(rows)
        threads = min(self.threads, count // _ROWS_WORTH_A_THREAD)
        if threads <= 1:
            result = self.new_result()
            self.step_alone(result, rows, actions)
            return result
        team, result, shared_rows, shared_actions = self._shared
        shared_rows[:count], shared_actions[:count] = rows, actions
        for array in result:
            array.fill(0)
        work = functools.partial(self._step_rows, self.games, result, shared_rows[:count], shared_actions[:count])
        team.share_out(work, threads)
        return StepResult(*(array.copy() for array in result))

    @functools.cached_property
    def _shared(self) -> tuple[ThreadTeam, StepResult, Array, Array]:
        """Helper threads, and the result, rows and actions that they work on."""
        arrays = self.new_result(), self._all_rows.copy(), self._all_rows.copy()
        return ThreadTeam(functools.partial(self._step_rows, self.games, *arrays), self.size), *arrays

    def __deepcopy__(self, memo: dict[int, Any]) -> "Batch":
        with self.lock:
            copy = self._copy(self._all_rows)
            copy.last_views[:] = self.last_views
        return copy

    def __reduce__(self) -> tuple[Any, ...]:
        return functools.partial(Batch.from_dict, threads=self.threads), (self.game, self.to_dict())


_DEAL_FIELDS = ("game_id", "key", "draws", "decisions")
_ROW_ARRAYS = ("states", "deals", "progress", "legal", "masks", "to_move")
_OWN_DICE = -2
"""The agent key from which a copy's dice come. No agent's is negative."""
