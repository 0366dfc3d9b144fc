"""A game with its options fixed."""

from collections.abc import Mapping
from typing import Any

from stormenv.core import engine
from stormenv.core.blocks import Layout
from stormenv.core.constants import MAX_MOVES, MAX_SEATS, TERMINAL
from stormenv.core.contract import Definition
from stormenv.core.encoding import GRID, VECTOR, Encoding, board_of
from stormenv.core.options import Options
from stormenv.core.registry import find_definition, versioned
from stormenv.core.state import STATE_FORMAT, State
from stormenv.io import InputError, checked_whole, require, shown, suggest
from stormenv.jit import Record, blank, frozen


class Game:
    """Make one with `stormenv.load`. It never changes, so any number of states, batches and threads can share it."""

    def __init__(self, definition: Definition, options: Options, observation: str = "vector") -> None:
        self.definition = definition
        self.options = options
        self.name = definition.name
        self.id = definition.id
        self.cooperative = definition.cooperative
        self.num_players: int = checked_whole("num_players", options.num_players, 1, MAX_SEATS)

        self.axes = definition.axes(options)
        self.actions = Layout(definition.actions, self.axes)
        self.outcomes = Layout(definition.outcomes, self.axes)
        if max(self.actions.size, self.outcomes.size) > MAX_MOVES:
            raise InputError(f"with these options {self.id} has more than {MAX_MOVES} actions or outcomes")
        self.action_names = self.actions.names
        self.outcome_names = self.outcomes.names
        self.num_actions = self.actions.size

        own = sorted({name for block in definition.features for name in block.encodings} - {VECTOR, GRID})
        self.encoding_names = (VECTOR, GRID, *own) if board_of(self.axes) else (VECTOR, *own)
        self._encodings: dict[str, Encoding] = {}
        self.encoding = self.encoding_named(observation)
        self.rules = self._rules_record()

    def new_state(self) -> State:
        state = State(self, bytes(self.definition.state.dtype.itemsize))
        engine.start(state.record, self.rules)
        return state

    def from_dict(self, data: Mapping[str, Any]) -> State:
        """The state that `State.to_dict` wrote. One that the rules could not play on from is refused."""
        state = State(self, bytes(self.definition.state.dtype.itemsize))
        try:
            require(isinstance(data, Mapping), f"expected a dict, not {shown(data)}")
            fields = dict(data)
            for key, ours in (("format", STATE_FORMAT), ("game", self.id), ("num_players", self.num_players)):
                theirs = fields.pop(key, None)
                require(theirs == ours, f"its {key} is {shown(theirs)}, and this game's is {ours!r}")
            self.definition.state.parse(fields, self.rules, state.record)
            self.definition.check(state.record, self.rules)
            require(state.to_move == TERMINAL or state.legal_actions() or state.chance_outcomes(), "it has no move")
        except InputError as error:
            raise InputError(f"not a state of {self.id}: {error}") from None
        return state

    def options_dict(self) -> dict[str, Any]:
        """Every option, defaults included, in JSON's types. `stormenv.load(game.id, **these)` gives this game."""
        return self.options.model_dump(mode="json")

    def encoding_named(self, name: str) -> Encoding:
        full_name = versioned(name)
        if full_name not in self.encoding_names:
            known = [known.removesuffix("-v0") for known in self.encoding_names]
            raise InputError(f"observation: {self.id} has no encoding {shown(name)}; {suggest(name, known)}")
        if full_name not in self._encodings:
            self._encodings[full_name] = Encoding(full_name, self.definition.features, self.axes)
        return self._encodings[full_name]

    def checked_seat(self, seat: Any) -> int:
        return checked_whole("seat", seat, 0, self.num_players - 1)

    def has_rules_of(self, other: "Game") -> bool:
        """Whether both are one game with the same options, whatever their encodings."""
        return self is other or (self.id == other.id and self.rules.tobytes() == other.rules.tobytes())

    def changes_from(self, options: Mapping[str, Any]) -> str:
        """How this game differs from another's `options_dict()`, such as "bonus 50 (was 5)", or "" if it does not."""
        changed = [(name, now) for name, now in self.options_dict().items() if options.get(name, now) != now]
        return ", ".join(f"{name} {shown(now)} (was {shown(options[name])})" for name, now in changed)

    def _rules_record(self) -> Record:
        rules = blank(self.definition.rules)
        rules.num_players = self.num_players
        rules.action_start = self.actions.starts()
        rules.action_block[: self.actions.size] = self.actions.blocks_by_id()
        rules.outcome_start = self.outcomes.starts()
        rules.outcome_block[: self.outcomes.size] = self.outcomes.blocks_by_id()
        self.definition.write_rules(self.options, rules)
        return frozen(rules)

    def __reduce__(self) -> tuple[Any, ...]:
        # Unpickling the options imports their module, which is where an outside game registers itself.
        return _unpickle, (self.options, self.id, self.encoding.name)

    def __deepcopy__(self, memo: dict[int, Any]) -> "Game":
        return self

    def __repr__(self) -> str:
        return f"<Game {self.id}, {self.num_players} players>"


def _unpickle(options: Options, game_id: str, observation: str) -> Game:
    return Game(find_definition(game_id), options, observation)
