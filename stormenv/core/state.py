"""One position of a game."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from stormenv.core import engine
from stormenv.core.constants import CHANCE, MAX_MOVES, TERMINAL
from stormenv.io import IllegalAction, as_id, shown
from stormenv.jit import Array, Record

if TYPE_CHECKING:
    from stormenv.core.game import Game

STATE_FORMAT = 1


class State:
    """A decision, a chance node or the end. It holds no generator: whoever drives it applies the outcomes of chance."""

    __slots__ = ("_bytes", "game", "record")

    def __init__(self, game: "Game", data: bytes | bytearray) -> None:
        self.game = game
        self._bytes = bytearray(data)
        self.record: Record = np.frombuffer(self._bytes, game.definition.state.dtype)[0]

    @property
    def to_move(self) -> int:
        """A seat, CHANCE or TERMINAL."""
        return int(self.record["to_move"])

    def legal_actions(self) -> list[int]:
        """The ids of the legal actions, rising; none unless a seat is to move."""
        return sorted(self._moves()[0]) if self.to_move >= 0 else []

    def chance_outcomes(self) -> list[tuple[int, float]]:
        """(id, probability) for each outcome, rising by id; none unless chance is to move."""
        if self.to_move != CHANCE:
            return []
        ids, weights = self._moves()
        total = sum(weights)
        return sorted((outcome, weight / total) for outcome, weight in zip(ids, weights, strict=True))

    def apply(self, move: int | str) -> None:
        """Play an action or an outcome, by id or by name."""
        engine.apply_id(self.record, self.game.rules, self._checked(move))

    def clone(self) -> "State":
        return State(self.game, self._bytes)

    def returns(self) -> list[float]:
        """Each seat's return, which is 0 until the seat is out or the game is over."""
        return [float(engine.seat_return(self.record, self.game.rules, seat)) for seat in range(self.game.num_players)]

    def observation(self, seat: int, encoding: str | None = None) -> Array:
        """The position as `seat` sees it, in the game's encoding unless another is named."""
        chosen = self.game.encoding if encoding is None else self.game.encoding_named(encoding)
        cells = np.empty(chosen.size, np.float32)
        engine.write_observation(self.record, self.game.rules, self.game.checked_seat(seat), chosen.places, cells)
        return cells.reshape(chosen.shape)

    def describe(self) -> str:
        """The position as text."""
        if self.game.definition.describe:
            return self.game.definition.describe(self)
        fields = self.game.definition.state.dump(self.record, self.game.rules)
        return "\n".join(f"{name}: {value}" for name, value in fields.items())

    def tell(self, move: int | str) -> str:
        """A sentence for a move that is legal here."""
        name = self.move_names[self._checked(move)]
        if self.game.definition.tell:
            return self.game.definition.tell(self, name)
        return f"Chance gives {name}." if self.to_move == CHANCE else f"Player {self.to_move} plays {name}."

    def to_dict(self) -> dict[str, Any]:
        """The position in JSON's types, for `Game.from_dict`."""
        fields = self.game.definition.state.dump(self.record, self.game.rules)
        return {"format": STATE_FORMAT, "game": self.game.id, "num_players": self.game.num_players, **fields}

    @property
    def move_names(self) -> tuple[str, ...]:
        """The names, by id, of the moves that this kind of node takes."""
        return self.game.outcome_names if self.to_move == CHANCE else self.game.action_names

    def refusal(self, move: object) -> IllegalAction:
        """The error for a move that is not legal here."""
        if self.to_move == TERMINAL:
            return IllegalAction(f"{shown(move)} cannot be played: the game is over")
        names, number = self.move_names, as_id(move)
        if number is None:
            named = shown(move)
        else:
            named = _listed([number], names) if 0 <= number < len(names) else shown(number)
        who = "chance" if self.to_move == CHANCE else f"player_{self.to_move}"
        advice = "" if number is not None or isinstance(move, str) else ". Give actions as integer ids or as names"
        return IllegalAction(f"{named} is illegal for {who}; legal: {_listed(sorted(self._moves()[0]), names)}{advice}")

    def _checked(self, move: object) -> int:
        number = (self.game.outcomes if self.to_move == CHANCE else self.game.actions).id_of(move)
        if number not in self._moves()[0]:
            raise self.refusal(move)
        return number

    def _moves(self) -> tuple[list[int], list[float]]:
        ids, weights = np.empty(MAX_MOVES, np.int64), np.empty(MAX_MOVES)
        count = engine.list_ids(self.record, self.game.rules, ids, weights)
        return ids[:count].tolist(), weights[:count].tolist()

    def __bytes__(self) -> bytes:
        """Equal for equal positions. The layout may change between releases: store `to_dict()` instead."""
        return bytes(self._bytes)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, State) and self._bytes == other._bytes and self.game.has_rules_of(other.game)

    def __reduce__(self) -> tuple[Any, ...]:
        return self.game.from_dict, (self.to_dict(),)

    def __deepcopy__(self, memo: dict[int, Any]) -> "State":
        return self.clone()

    def __str__(self) -> str:
        return self.describe()


def _listed(ids: Iterable[int], names: tuple[str, ...]) -> str:
    return ", ".join(f"{move} ({names[move]})" for move in ids)
