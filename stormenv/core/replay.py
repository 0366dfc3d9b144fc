"""A game as its named moves. The dice are among them, so a replay needs no generator.

The file is YAML. Only the lines above `moves:` go through the YAML reader, whose limits a long game would pass.
"""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from stormenv.core import engine
from stormenv.core.batch import MAX_GAME_ID
from stormenv.core.game import Game, State, require_game
from stormenv.core.generator import seed_key
from stormenv.core.registry import find_definition
from stormenv.io import IllegalAction, InputError, Settings, checked_whole, require_type, short_repr, validate, yamlfile
from stormenv.io.outputs import PathLike, write_atomically
from stormenv.jit import new_record

REPLAY_FORMAT = 1
MAX_BYTES = 8 * 1024 * 1024

_MOVES_KEY = re.compile(r"moves\s*:\s*(\[\s*\])?")
_COMMENT = re.compile(r"(^|\s)#")


class _Header(Settings):
    game: str
    options: dict[str, Any] | None = None
    notes: dict[str, Any] | None = None


@dataclass(frozen=True, eq=False)
class Replay:
    """One game, finished or not. `moves` names the move at every node, chance and forced ones included."""

    game: Game
    moves: tuple[str, ...] = ()
    notes: Mapping[str, Any] = field(default_factory=dict)
    """Anything in JSON's types, such as who played. The rules never read it."""

    def __post_init__(self) -> None:
        require_game(self.game)
        object.__setattr__(self, "moves", tuple(self.moves))

    @classmethod
    def from_actions(
        cls,
        game: Game,
        actions: Iterable[int | str],
        *,
        seed: int,
        purpose: str = "play",
        game_id: int = 0,
        notes: Mapping[str, Any] | None = None,
    ) -> Self:
        """The game that a `Batch` with this seed and purpose plays as `game_id`, when it is given these actions."""
        require_game(game)
        state, deal = game.new_state(), new_record(engine.DEAL)
        engine.shuffle(deal, seed_key(seed, purpose), checked_whole("game_id", game_id, 0, MAX_GAME_ID))
        moves: list[str] = []

        def settle() -> None:
            while (move := engine.automatic_move(state.record, game.rules, deal)) >= 0:
                moves.append(_play(state, move))

        settle()
        for action in actions:
            moves.append(_play(state, action))
            settle()
        return cls(game, tuple(moves), dict(notes or {}))

    @classmethod
    def loads(cls, text: str, name: str = "the replay") -> Self:
        """Read a replay and check every move. Forced moves may be left out. `name` is for error messages."""
        require_type(text, str, "a replay's text (read_replay takes a path)")
        if len(text) > MAX_BYTES:
            raise InputError(f"{name} is longer than the limit of {MAX_BYTES:,} characters")
        lines = re.split(r"\r\n?|\n", text.removeprefix("\ufeff"))
        split = next((n for n, line in enumerate(lines) if _MOVES_KEY.fullmatch(_uncommented(line).rstrip())), None)
        if split is None:
            raise InputError(f"{name} is not a replay: it has no line `moves:` followed by one move a line")
        game, notes = _read_header("\n".join(lines[:split]), name)
        state, moves = game.new_state(), []
        for number, line in enumerate(lines[split + 1 :], split + 2):
            if move := _uncommented(line).strip().removeprefix("-").strip().strip("'\"").removeprefix("```"):
                try:
                    moves += _play_through(state, move)
                except IllegalAction as error:
                    raise IllegalAction(f"{name}, line {number}: {error}") from None
        return cls(game, tuple(moves), notes)

    def states(self) -> list[State]:
        """The position before each move, and then the last one."""
        return list(self.walk())

    def walk(self) -> Iterator[State]:
        """`states`, one at a time."""
        state = self.game.new_state()
        yield state.clone()
        for number, move in enumerate(self.moves, 1):
            try:
                state.apply(move)
            except IllegalAction as error:
                raise IllegalAction(f"move {number} of the replay: {error}") from None
            yield state.clone()

    def dumps(self) -> str:
        """The text of the replay's file."""
        lines = ["# A stormenv replay. `stormenv replay FILE` checks it and tells it in words."]
        lines += [f"format: {REPLAY_FORMAT}", f"game: {self.game.id}"]
        for title, entries in (("options", self.game.options_dict()), ("notes", self.notes)):
            lines += [f"{title}:"] if entries else []
            lines += [f"  {_key(key)}: {_value(value)}" for key, value in entries.items()]
        if len("\n".join(lines)) > yamlfile.MAX_BYTES:
            raise InputError(f"a replay's options and notes must fit in {yamlfile.MAX_BYTES:,} characters")
        return "\n".join([*lines, "moves:", *(f"- {move}" for move in self.moves), ""])

    def save(self, path: PathLike) -> None:
        """Write the file that `read_replay` reads."""
        write_atomically(path, self.dumps())


def _play(state: State, move: int | str) -> str:
    names = state.move_names
    state.apply(move)
    return move if isinstance(move, str) else names[move]


def _play_through(state: State, move: str) -> list[str]:
    """Play a move as someone typed it, after any forced moves that come first. Return all their names."""
    played: list[str] = []
    while True:
        legal = state.legal_actions() or [outcome for outcome, _ in state.chance_outcomes()]
        names = [state.move_names[each] for each in legal]
        for spelling in (move, move.lower()):
            if spelling in names:
                return [*played, _play(state, spelling)]
        if len(legal) != 1:
            raise state.refusal(move)
        played.append(_play(state, legal[0]))


def _read_header(text: str, name: str) -> tuple[Game, dict[str, Any]]:
    document = yamlfile.parse_yaml(text, name)
    if not isinstance(document.data, dict):
        raise document.error((), f"not a replay: expected `game: NAME` above `moves:`, not {short_repr(document.data)}")
    document.take_format(REPLAY_FORMAT)
    header = validate(_Header, document)
    try:
        definition = find_definition(header.game)
    except InputError as error:
        raise document.error(("game",), str(error)) from None
    return Game(definition, validate(definition.options, document.part("options"))), header.notes or {}


def _uncommented(line: str) -> str:
    return _COMMENT.split(line, maxsplit=1)[0]


def _key(key: object) -> str:
    return key if isinstance(key, str) and key.isascii() and key.isidentifier() else _value(str(key))


def _value(value: Any) -> str:
    """JSON, which is YAML too. Invisible characters are escaped, since an editor or the reader might drop them."""
    try:
        text = json.dumps(value, ensure_ascii=False, allow_nan=False)
    except (TypeError, ValueError):
        raise InputError(f"a replay's notes must be in JSON's types, not {short_repr(value)}") from None
    return "".join(each if each.isprintable() else f"\\U{ord(each):08x}" for each in text)
