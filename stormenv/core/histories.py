"""What a seat remembers of a game, and the other games that it cannot tell from that one, move for move."""

import functools
import zlib
from typing import Any

import numpy as np

from stormenv.core.encoding import VECTOR
from stormenv.core.game import Game, State
from stormenv.core.state_array import StateArray, as_bytes
from stormenv.io import require
from stormenv.jit import Array

MOST_POSITIONS = 20_000
_TRIES = 64


class Past:
    """The moves so far, as the last one and its own past. Games that branch share it, and its cached recall."""

    __slots__ = ("_recalled", "before", "earlier", "move")

    def __init__(self, earlier: "Past | None" = None, before: Any = None, move: int = -1) -> None:
        self.earlier, self.before, self.move = earlier, before, move
        self._recalled: dict[int, tuple[str, int]] = {}

    def information_state(self, seat: int, now: State) -> str:
        """With perfect recall: the moves as the seat was told them, and a digest of its view after each."""
        past, pending = self, []
        while past.earlier and seat not in past._recalled:
            pending.append((past, now))
            past, now = past.earlier, past.before
        told, seen = past._recalled.get(seat, ("", 0))
        for past, after in reversed(pending):
            told = f"{told} {past.before.name_of(past.move, seat)}"
            seen = zlib.crc32(after.observation(seat, VECTOR).data, seen)
            past._recalled[seat] = told, seen
        return f"player {seat}:{told} (saw {seen:08x})"

    def __deepcopy__(self, memo: dict[int, Any]) -> "Past":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        past, start, moves = self, None, []
        while past.earlier:
            moves.append(past.move)
            past, start = past.earlier, past.before
        return _replayed, (start, moves[::-1])


def _replayed(state: State, moves: list[int]) -> Past:
    past = Past()
    for move in moves:
        past, state = Past(past, state, move), state.clone()
        state.apply(move)
    return past


def resampled_history(game: Game, history: tuple[int, ...], seat: int, seed: int) -> list[int]:
    """Moves that lead to a `resample` of where `history` ends, and that look the same to the seat all the way."""
    if not game.has_secrets:
        return list(history)
    endings, steps = _possibilities(game, history, game.checked_seat(seat))
    rows = {bytes(state): row for row, state in enumerate(endings)}
    samples = (bytes(endings[0].resample(seat, seed * _TRIES + attempt)) for attempt in range(_TRIES))
    row = next((rows[sample] for sample in samples if sample in rows), -1)
    require(row >= 0, f"{game.id} resamples positions that no moves lead to")
    moves = []
    for parents, played in reversed(steps):
        moves.append(int(played[row]))
        row = parents[row]
    return moves[::-1]


def told_alike(states: StateArray, parents: Array, moves: Array, seat: int, name: str) -> Array:
    """Flags the moves, each from its parent among `states`, that the seat is told under this name."""
    return np.array([states[row].name_of(move, seat) == name for row, move in zip(parents, moves, strict=True)], bool)


@functools.lru_cache(maxsize=4)  # a search asks many times about one decision
def _possibilities(game: Game, history: tuple[int, ...], seat: int) -> tuple[StateArray, list[tuple[Array, Array]]]:
    """Every position that the seat might be in, and for each move the (parent, move) that led to each on the way."""
    real: State = game.new_state()
    possible, steps = StateArray(game, [real]), []
    for move in history:
        name, (children, parents, moves, _) = real.name_of(move, seat), possible.children()
        is_open = name == real.move_names[move]
        rows = np.flatnonzero(moves == move if is_open else told_alike(possible, parents, moves, seat, name))
        real.apply(move)
        known = as_bytes(children[rows].resample(seat, 0).records)
        rows = rows[known == np.void(bytes(real.resample(seat, 0)))]
        rows = rows[np.unique(as_bytes(children[rows].records), return_index=True)[1]]
        require(len(rows) <= MOST_POSITIONS, f"seat {seat} might be in over {MOST_POSITIONS:,} positions: too many")
        possible = children[rows]
        steps.append((parents[rows], moves[rows]))
    return possible, steps
