"""Games by name. A game's module is imported only when the game is asked for."""

import importlib
import re
from importlib.metadata import entry_points

from stormenv.core.contract import Definition
from stormenv.core.errors import InputError, shown, suggest

ENTRY_POINT_GROUP = "stormenv.games"

_games: dict[str, Definition | str] = {}


def versioned(name: str) -> str:
    """The full name of a game, encoding or baseline, however it was typed. A bare name means version 0."""
    stem, version = re.fullmatch(r"(.*?)(?:[-_]v(\d{1,4}))?", str(name).strip().lower(), re.DOTALL).groups()  # type: ignore[union-attr]
    return f"{stem}-v{int(version or 0)}"


def add_definition(definition: Definition) -> None:
    if not re.fullmatch(r"[a-z][a-z0-9_]*", definition.name):
        raise InputError(f"a game's name is lower-case letters, digits and _, not {shown(definition.name)}")
    if _games.setdefault(definition.id, definition) is not definition:
        raise InputError(f"there is already a game {definition.id}")


def add_module(game_id: str, module: str) -> None:
    """Name the module whose DEFINITION is this game."""
    _games[game_id] = module


def game_ids() -> list[str]:
    return list(_games)


def find_definition(name: str) -> Definition:
    game_id = versioned(name)
    if game_id not in _games:
        for entry_point in entry_points(group=ENTRY_POINT_GROUP):
            if versioned(entry_point.name) == game_id:
                entry_point.load()
    if game_id not in _games:
        known = [known.removesuffix("-v0") for known in _games]
        raise InputError(f"unknown game {shown(name)}; {suggest(name, known)}")
    found = _games[game_id]
    return importlib.import_module(found).DEFINITION if isinstance(found, str) else found
