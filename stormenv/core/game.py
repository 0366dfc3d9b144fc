"""A game with its options fixed, and one position of it. Each is made from the other, so they share a module."""

import functools
import mmap
import threading
from collections.abc import Iterable, Mapping
from typing import Any

import cachetools
import numpy as np

from stormenv.core import engine, returns
from stormenv.core.blocks import Layout, without
from stormenv.core.constants import CHANCE, MAX_KEY, MAX_MOVES, MAX_SEATS, TERMINAL
from stormenv.core.contract import Definition
from stormenv.core.encoding import GRID, VECTOR, Encoding, board_of
from stormenv.core.events import Event, events_of
from stormenv.core.options import Options
from stormenv.core.registry import find_definition, versioned
from stormenv.io import IllegalAction, InputError, as_id, checked_whole, require, require_type, short_repr, suggest
from stormenv.jit import Array, Record, frozen, new_record, uncompiled

STATE_FORMAT = 1


class Game:
    """A game with its options fixed, from `stormenv.load`. It is immutable, so states and threads can share it."""

    def __init__(self, definition: Definition, options: Options, observation: str = "vector") -> None:
        self.definition = definition
        self.options = options
        """The validated options."""
        self.name = definition.name
        """The name without its version, such as "royale"."""
        self.id = definition.id
        """The name with its version, such as "royale-v0"."""
        self.cooperative = definition.cooperative
        """Whether every seat gets the team's score. Otherwise the seats' returns sum to zero."""
        self.num_players: int = checked_whole("num_players", options.num_players, 1, MAX_SEATS)
        self.has_secrets = bool(definition.secrets and definition.secrets.in_use(options))
        """Whether, with these options, a seat may not see all of a position."""

        self.axes, left_out = definition.axes(options), tuple(definition.left_out(options))
        self.actions = Layout(without(definition.actions, left_out), self.axes)
        self.outcomes = Layout(without(definition.outcomes, left_out), self.axes)
        self._features = without(definition.features, left_out)
        if max(self.actions.size, self.outcomes.size) > MAX_MOVES:
            raise InputError(f"with these options {self.id} has more than {MAX_MOVES} actions or outcomes")
        self.action_names = self.actions.names
        """Each action's name, by id."""
        self.outcome_names = self.outcomes.names
        """The name of each outcome of chance, by id."""
        self.num_actions = self.actions.size

        own = sorted({name for block in self._features for name in block.encodings} - {VECTOR, GRID})
        self.encoding_names = (VECTOR, GRID, *own) if board_of(self.axes) else (VECTOR, *own)
        """The encodings that `observation` can name."""
        self._encodings: dict[str, Encoding] = {}
        self.encoding = self.encoding_named(observation)
        """The encoding in use, with its `name`, `shape` and `size`."""
        if definition.scenarios is None:
            self.rules = frozen(self._write_rules(options, new_record(definition.rules)))

    def new_state(self) -> "State":
        """Return the initial position, which is often a chance node."""
        state = State(self, bytes(self.definition.state.dtype.itemsize))
        engine.start(state.record, self.rules)
        return state

    def from_dict(self, data: Mapping[str, Any]) -> "State":
        """Rebuild a state from the result of `State.to_dict`. A position that breaks the rules is refused."""
        state = State(self, bytes(self.definition.state.dtype.itemsize))
        try:
            require_type(data, Mapping, "a dict")
            fields = dict(data)
            for key, ours in (("format", STATE_FORMAT), ("game", self.id), ("num_players", self.num_players)):
                theirs = fields.pop(key, None)
                if theirs != ours:
                    raise InputError(f"its {key} is {short_repr(theirs)}, and this game's is {ours!r}")
            self.definition.state.parse(fields, self.rules, state.record)
            self.definition.check(state.record, self.rules)
            require(state.to_move == TERMINAL or state.legal_actions() or state.chance_outcomes(), "it has no move")
        except InputError as error:
            raise InputError(f"not a state of {self.id}: {error}") from None
        return state

    def options_dict(self) -> dict[str, Any]:
        """Return every option in JSON's types, so that `stormenv.load(game.id, **options)` gives this game."""
        return self.options.model_dump(mode="json")

    def encoding_named(self, name: str) -> Encoding:
        full_name = name if isinstance(name, str) and name in self.encoding_names else versioned(name)
        if full_name not in self.encoding_names:
            known = [known.removesuffix("-v0") for known in self.encoding_names]
            raise InputError(f"observation: {self.id} has no encoding {short_repr(name)}; {suggest(name, known)}")
        if full_name not in self._encodings:
            self._encodings[full_name] = Encoding(full_name, self._features, self.axes)
        return self._encodings[full_name]

    def return_to_share(self, value: Any) -> Any:
        """A competitive return as a share of a win, from 0 to 1. It takes a number, an array or a tensor."""
        return uncompiled(returns.return_to_share)(value, self.num_players)

    def share_to_return(self, share: Any) -> Any:
        """The inverse of `return_to_share`."""
        return uncompiled(returns.share_to_return)(share, self.num_players)

    def checked_seat(self, seat: Any) -> int:
        return checked_whole("seat", seat, 0, self.num_players - 1)

    def checked_viewer(self, seat: Any) -> int | None:
        """The seat from which secrets must be kept, or None if there is none."""
        checked = None if seat is None else self.checked_seat(seat)
        return checked if self.has_secrets else None

    def has_rules_of(self, other: "Game") -> bool:
        """Whether both are one game with the same options, whatever their encodings."""
        return self is other or (self.id == other.id and self.rules.tobytes() == other.rules.tobytes())

    def changes_from(self, options: Mapping[str, Any]) -> str:
        """How this game differs from another's `options_dict()`, such as "bonus 50 (was 5)", or "" if it does not."""
        options = {**self.options._added_later, **options} if options else {}
        changed = [(name, now) for name, now in self.options_dict().items() if options.get(name, now) != now]
        return ", ".join(f"{name} {short_repr(now)} (was {short_repr(options[name])})" for name, now in changed)

    @functools.cached_property
    def rules(self) -> Record:
        """The options as kernels read them. Many scenarios take seconds to write, so games share them."""
        return _scenario_rules(self)[0]

    def _write_rules(self, options: Options, rules: Record) -> Record:
        rules.num_players = self.num_players
        rules.action_start = self.actions.starts()
        rules.action_block[: self.actions.size] = self.actions.blocks_by_id()
        rules.outcome_start = self.outcomes.starts()
        rules.outcome_block[: self.outcomes.size] = self.outcomes.blocks_by_id()
        self.definition.write_rules(options, rules)
        return rules

    def __reduce__(self) -> tuple[Any, ...]:
        # Unpickling the options imports their module, which is where an outside game registers itself.
        return _unpickle, (self.options, self.id, self.encoding.name)

    def __deepcopy__(self, memo: dict[int, Any]) -> "Game":
        return self

    def __repr__(self) -> str:
        return f"<Game {self.id}, {self.num_players} players>"


@cachetools.cached(
    cachetools.LRUCache(8), key=lambda game: (game.id, game.options.model_dump_json()), lock=threading.Lock()
)
def _scenario_rules(game: Game) -> Array:
    """A rules record is mostly unused room. Mapped memory, unlike NumPy's, takes only the pages that are written."""
    assert game.definition.scenarios is not None
    scenarios, dtype = game.definition.scenarios(game.options), game.definition.rules
    records = np.frombuffer(mmap.mmap(-1, len(scenarios) * dtype.itemsize), dtype)
    for options, rules in zip(scenarios, records, strict=True):
        game._write_rules(options, rules)
    records.flags.writeable = False
    return records


class State:
    """One position: a decision, a chance node or the end of the game.

    It holds no random generator, so at a chance node you choose the outcome and `apply` it.
    """

    __slots__ = ("_bytes", "game", "record")

    def __init__(self, game: Game, data: bytes | bytearray) -> None:
        self.game = game
        self._bytes = bytearray(data)
        self.record: Record = np.frombuffer(self._bytes, game.definition.state.dtype)[0]

    @property
    def to_move(self) -> int:
        """A seat, CHANCE or TERMINAL."""
        return int(self.record["to_move"])

    def legal_actions(self) -> list[int]:
        """Return the ids of the legal actions in ascending order. The list is empty unless a seat is to move."""
        return sorted(self._moves()[0]) if self.to_move >= 0 else []

    def chance_outcomes(self) -> list[tuple[int, float]]:
        """Return (id, probability) for each outcome, in order of id. The list is empty except at a chance node."""
        if self.to_move != CHANCE:
            return []
        ids, weights = self._moves()
        total = sum(weights)
        return sorted((outcome, weight / total) for outcome, weight in zip(ids, weights, strict=True))

    def apply(self, move: int | str) -> None:
        """Play an action or an outcome, by id or by name."""
        played = self.clone()  # so that another thread cannot slip a move in between the check and this one
        engine.apply_id(played.record, self.game.rules, played._checked(move))
        self._bytes[:] = played._bytes

    def clone(self) -> "State":
        """Return an independent copy."""
        return State(self.game, self._bytes)

    def resample(self, seat: int, seed: int) -> "State":
        """Return a determinization: a copy in which everything that is hidden from `seat` is dealt again."""
        sample, seat, seed = self.clone(), self.game.checked_seat(seat), checked_whole("seed", seed, 0, 2**128 - 1)
        if self.game.has_secrets:
            engine.resample(sample.record, self.game.rules, seat, seed & MAX_KEY)
        return sample

    def returns(self) -> list[float]:
        """Each seat's return, which is 0 until the seat is out or the game is over."""
        return [float(engine.seat_return(self.record, self.game.rules, seat)) for seat in range(self.game.num_players)]

    def observation(self, seat: int, encoding: str | None = None) -> Array:
        """The position as `seat` sees it, in the game's encoding unless another is named."""
        chosen = self.game.encoding if encoding is None else self.game.encoding_named(encoding)
        cells = np.empty(chosen.size, np.float32)
        engine.write_observation(self.record, self.game.rules, self.game.checked_seat(seat), chosen.places, cells)
        return cells.reshape(chosen.shape)

    def describe(self, seat: int | None = None) -> str:
        """Return the position as text. If a `seat` is given, what is hidden from it is left out."""
        definition, viewer = self.game.definition, self.game.checked_viewer(seat)
        if definition.describe:
            return definition.describe(self, viewer) if definition.secrets else definition.describe(self)
        if viewer is None:
            facts = definition.state.dump(self.record, self.game.rules)
        else:
            features = zip(self.game.encoding_named(VECTOR).layout.names, self.observation(viewer, VECTOR), strict=True)
            facts = {name: f"{value:g}" for name, value in features if value}
        return "\n".join(f"{name}: {value}" for name, value in facts.items())

    def name_of(self, move: int | str, seat: int | None = None) -> str:
        """Return the name under which `seat` sees a legal move, such as "loot:hidden" for a face-down draw."""
        name, secrets = self.move_names[self._checked(move)], self.game.definition.secrets
        viewer = self.game.checked_viewer(seat)
        return secrets.disguise(self, name, viewer) if secrets and viewer is not None else name

    def tell(self, move: int | str, seat: int | None = None) -> str:
        """Describe a legal move in a sentence. If a `seat` is given, what is hidden from it is left out."""
        name = self.name_of(move, seat)
        if self.game.definition.tell:
            return self.game.definition.tell(self, name)
        return f"Chance gives {name}." if self.to_move == CHANCE else f"Player {self.to_move} plays {name}."

    def events(self, move: int | str, seat: int | None = None) -> list[Event]:
        """List what a legal move would cause, in order. If a `seat` is given, list only the events that it sees."""
        return events_of(self, self._checked(move), None if seat is None else self.game.checked_seat(seat))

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
            return IllegalAction(f"{short_repr(move)} cannot be played: the game is over")
        names, number = self.move_names, as_id(move)
        if number is None:
            named = short_repr(move)
        else:
            named = _listed([number], names) if 0 <= number < len(names) else short_repr(number)
        who = "chance" if self.to_move == CHANCE else f"player_{self.to_move}"
        advice = "" if number is not None or isinstance(move, str) else ". Give actions as integer ids or as names"
        return IllegalAction(f"{named} is illegal for {who}; legal: {_listed(sorted(self._moves()[0]), names)}{advice}")

    def _checked(self, move: object) -> int:
        number = (self.game.outcomes if self.to_move == CHANCE else self.game.actions).id_of(move)
        if not engine.is_legal(self.record, self.game.rules, number):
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


def whole_view(state: State, encoding: str | None = None) -> Array:
    """All that any seat knows: seat 0's observation or, in a game with secrets, each seat's, end to end."""
    seats = range(state.game.num_players if state.game.has_secrets else 1)
    return np.concatenate([state.observation(seat, encoding) for seat in seats])


def _listed(ids: Iterable[int], names: tuple[str, ...]) -> str:
    return ", ".join(f"{move} ({names[move]})" for move in ids)


def same_layout(game: Game, other: Game) -> bool:
    """Whether both have the same actions and observations, so that one policy can play them."""
    return (game.id, game.axes, game.num_actions, game._features) == (
        other.id,
        other.axes,
        other.num_actions,
        other._features,
    )


def require_game(game: object) -> None:
    require_type(game, Game, "a Game, which stormenv.load(name) gives")


def _unpickle(options: Options, game_id: str, observation: str) -> Game:
    return Game(find_definition(game_id), options, observation)
