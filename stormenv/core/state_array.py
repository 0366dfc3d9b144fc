"""Many positions of one game."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, overload

import numpy as np
from numpy.typing import ArrayLike

from stormenv.core import rowwise
from stormenv.core.blocks import move_array
from stormenv.core.constants import CHANCE, MAX_KEY
from stormenv.core.game import Game, State, require_game
from stormenv.io import IllegalAction, InputError, as_id, require, require_type, short_repr, suggest
from stormenv.jit import Array, boxed


class Children(NamedTuple):
    """Every move of every position, by position and then by id."""

    states: "StateArray"
    parents: Array
    """The row that each came from."""
    moves: Array
    chances: Array
    """An outcome's probability, and 1 for an action."""


class StateArray:
    """Many positions of one game, for batched search. Each method runs compiled code over all of them.

    `states[3]` is a `State`, `states[rows]` is another `StateArray`, and both are copies. Both can be assigned to.
    `states["hp"]` is a read-only array of that field of `State.to_dict`, in numbers: a name is its index, and null is
    9999.
    """

    __slots__ = ("_is_shared", "game", "records")

    def __init__(self, game: Game, states: Iterable[State] = ()) -> None:
        require_game(game)
        require_type(states, Iterable, "a list of states")
        data = bytearray()
        for state in states:
            require_type(state, State, "a State")
            data += bytes(state if game.has_rules_of(state.game) else game.from_dict(state.to_dict()))
        self.game = game
        self.records: Array = np.frombuffer(data, game.definition.state.dtype)
        self._is_shared = False

    @staticmethod
    def concatenate(arrays: Iterable["StateArray"]) -> "StateArray":
        """The rows of several arrays of one game, end to end, in a new array."""
        parts = list(arrays) if isinstance(arrays, Iterable) else []
        require(parts, f"expected a list of one or more StateArrays, not {short_repr(arrays)}")
        for part in parts:
            require_type(part, StateArray, "a StateArray")
            parts[0]._require_same_rules(part.game)
        joined = np.concatenate([as_bytes(part.records) for part in parts])
        return over(parts[0].game, joined.view(parts[0].records.dtype))

    def __len__(self) -> int:
        return len(self.records)

    def __iter__(self) -> Iterator[State]:
        data, size = self.records.tobytes(), self.records.itemsize
        return (State(self.game, data[start : start + size]) for start in range(0, len(data), size))

    @overload
    def __getitem__(self, key: int | np.integer) -> State: ...
    @overload
    def __getitem__(self, key: str) -> Array: ...
    @overload
    def __getitem__(self, key: slice | Array | list[int]) -> "StateArray": ...
    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, str):
            return self._field(key)
        if (row := as_id(key)) is not None:
            return State(self.game, self.records[row].tobytes())
        # `take` is many times quicker than indexing, which copies field by field.
        return over(self.game, self.records.take(self._rows(key)))

    def __setitem__(self, key: int | np.integer | slice | Array | list[int], other: "State | StateArray") -> None:
        """Copy positions into these rows: a `StateArray` with one for each row, or one `State` for them all."""
        require_type(other, State | StateArray, "a State or a StateArray")
        self._require_same_rules(other.game)
        rows = self._rows(key if as_id(key) is None else [key])
        if isinstance(other, State):
            other = StateArray(self.game, [other])
        else:
            require(len(other) == len(rows), f"cannot assign {len(other):,} positions to {len(rows):,} rows")
        if self._is_shared or other is self:
            self.records, self._is_shared, other = self[:].records, False, other[:]
        as_bytes(self.records)[rows] = as_bytes(other.records)

    @property
    def to_move(self) -> Array:
        """Each row's seat, CHANCE or TERMINAL."""
        return self.records["to_move"].astype(np.int64)

    def masks(self) -> Array:
        """Return the action masks, with shape (len, num_actions). A row with no seat to move is all false."""
        masks = np.zeros((len(self), self.game.num_actions), bool)
        rowwise.write_masks(self.records, boxed(self.game.rules), masks)
        return masks

    def observe(self, seats: ArrayLike, encoding: str | None = None) -> Array:
        """Each row as its seat sees it, in the game's encoding unless another is named. One seat may serve all."""
        layout = self.game.encoding if encoding is None else self.game.encoding_named(encoding)
        cells = np.empty((len(self), layout.size), np.float32)
        rules, places = boxed(self.game.rules), boxed(layout.places)
        rowwise.write_observations(self.records, rules, places, self._seats(seats), cells)
        return cells.reshape(len(self), *layout.shape)

    def returns(self) -> Array:
        """Give the returns, with shape (len, num_players). A seat's is 0 until it has `finished`."""
        returns = np.empty((len(self), self.game.num_players))
        rowwise.write_returns(self.records, self.game.rules, returns)
        return returns

    def finished(self) -> Array:
        """Flag the seats that are eliminated or whose game is over, with shape (len, num_players)."""
        flags = np.empty((len(self), self.game.num_players), bool)
        rowwise.write_finished(self.records, self.game.rules, flags)
        return flags

    def potentials(self, seats: ArrayLike) -> Array:
        """Return the shaping potential, a rough estimate of the return, for one seat in each row."""
        require(self.game.definition.potential, f"{self.game.id} has no potential")
        potentials = np.empty(len(self), np.float32)
        rowwise.write_potentials(self.records, self.game.rules, self._seats(seats), potentials)
        return potentials

    def apply(self, moves: ArrayLike) -> None:
        """Play an action or an outcome in each row, by id or by name. If any is illegal, no row changes."""
        self.records = self._played(
            moves
        ).records  # another thread sees the old positions or the new, never half a move

    def children(self) -> Children:
        """Expand every row: return the successor of each legal action or chance outcome."""
        chances = np.zeros((len(self), max(self.game.num_actions, self.game.outcomes.size)))
        rowwise.write_chances(self.records, self.game.rules, chances)
        parents, moves = np.divmod(np.flatnonzero(chances > 0), chances.shape[1])
        states = self[parents]
        rowwise.apply_moves(states.records, self.game.rules, moves)
        return Children(states, parents, moves, chances[parents, moves])

    def after(self, moves: ArrayLike | None = None) -> "StateArray":
        """Return the afterstates: a copy in which each row has played its move, if given, and any forced moves."""
        states = self[:] if moves is None else self._played(moves)
        rowwise.play_forced(states.records, self.game.rules)
        return states

    def roll(self, seeds: ArrayLike) -> "StateArray":
        """A copy in which each row has played chance and forced moves, until a seat has a choice or the game ends.

        A row's dice follow from its seed alone, so rows with equal seeds get the same dice. Use new seeds each time.
        """
        states = self[:]
        rowwise.roll(states.records, self.game.rules, self._one_a_row("seeds", seeds, MAX_KEY))
        return states

    def resample(self, seats: ArrayLike, seeds: ArrayLike) -> "StateArray":
        """A copy in which each row is `State.resample` for its seat and seed. One seat or seed may serve all."""
        states, seats, seeds = self[:], self._seats(seats), self._one_a_row("seeds", seeds, MAX_KEY)
        if self.game.has_secrets:
            rowwise.resample(states.records, self.game.rules, seats, seeds)
        return states

    def _played(self, moves: ArrayLike) -> "StateArray":
        given, played = move_array(moves), self[:]
        if given.shape != (len(played),):
            raise IllegalAction(f"expected {len(played)} moves, one a row, not an array of shape {given.shape}")
        ids = self.game.actions.ids_of(given)
        if given.dtype == object:
            ids = np.where(played.to_move == CHANCE, self.game.outcomes.ids_of(given), ids)
        if (row := rowwise.first_illegal(played.records, self.game.rules, ids)) >= 0:
            raise IllegalAction(f"row {row}: {played[row].refusal(given[row])}")
        rowwise.apply_moves(played.records, self.game.rules, ids)
        return played

    def _rows(self, key: Any) -> Array:
        rows = np.arange(*key.indices(len(self))) if isinstance(key, slice) else np.asarray(key)
        if rows.dtype == bool and rows.shape == (len(self),):
            return np.flatnonzero(rows)
        if rows.ndim != 1 or (rows.size and rows.dtype.kind not in "iu"):
            raise InputError(f"rows must be a slice, a list of rows or a flag for each row, not {short_repr(key)}")
        return rows.astype(np.int64, copy=False)

    def _require_same_rules(self, other: Game) -> None:
        if not self.game.has_rules_of(other):
            theirs = other.changes_from(self.game.options_dict()) if other.id == self.game.id else other.id
            raise InputError(f"these positions of {self.game.id} cannot be mixed with positions of {theirs}")

    def _field(self, name: str) -> Array:
        fields = self.game.definition.state.in_use(self.game.rules)
        if name not in fields:
            raise InputError(f"{self.game.id} has no field {short_repr(name)}; {suggest(name, fields)}")
        column = self.records[name]
        column = column[:, : fields[name].length(self.game.rules)] if fields[name].shape else column
        return np.broadcast_to(column.copy(), column.shape)

    def _seats(self, seats: ArrayLike) -> Array:
        return self._one_a_row("seats", seats, self.game.num_players - 1)

    def _one_a_row(self, name: str, values: ArrayLike, high: int) -> Array:
        given, size = np.asarray(values), len(self)
        return checked_ids(name, values if given.ndim else np.full(size, given), high, (size,))

    def __reduce__(self) -> tuple[Any, ...]:
        return StateArray, (self.game, list(self))

    def __repr__(self) -> str:
        return f"<StateArray of {len(self):,} positions of {self.game.id}>"


def over(game: Game, records: Array, *, is_shared: bool = False) -> StateArray:
    """Wrap records that the game's own kernels wrote. Shared ones are copied before any row is assigned to."""
    states = StateArray.__new__(StateArray)
    states.game, states.records, states._is_shared = game, records, is_shared
    return states


def as_bytes(records: Array) -> Array:
    """Each record as one value, which NumPy copies, sorts and compares quickly."""
    return records.view(np.dtype((np.void, records.dtype.itemsize)))


def checked_ids(name: str, values: ArrayLike, high: int, shape: tuple[int, ...]) -> Array:
    """Numbers that a kernel may index with."""
    given = np.asarray(values)
    if given.shape == shape and (given.dtype.kind in "iu" or not given.size):
        ids = given.astype(np.int64)
        if rowwise.all_within(ids.ravel(), high):
            return ids
    raise InputError(f"{name} must be whole numbers from 0 to {high} in shape {shape}, not {short_repr(values)}")
