"""Games by name. A game's module is imported only when the game is asked for."""

import importlib
import importlib.util
import os
import re
import sys
from collections.abc import Iterable
from importlib.metadata import entry_points
from pathlib import Path

from stormenv.core.contract import Definition
from stormenv.io import InputError, PathLike, short_repr, suggest

ENTRY_POINT_GROUP = "stormenv.games"
GAMES_VARIABLE = "STORMENV_GAMES"

_games: dict[str, Definition | str] = {}


def versioned(name: str) -> str:
    """The full name of a game, encoding or baseline, however it was typed. A bare name means version 0."""
    stem, version = re.fullmatch(r"(.*?)(?:[-_]v(\d{1,4}))?", str(name).strip().lower(), re.DOTALL).groups()  # type: ignore[union-attr]
    return f"{stem}-v{int(version or 0)}"


def add_definition(definition: Definition) -> None:
    if not re.fullmatch(r"[a-z][a-z0-9_]*", definition.name):
        raise InputError(f"a game's name is lower-case letters, digits and _, not {short_repr(definition.name)}")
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
        import_games(each.strip() for each in os.environ.get(GAMES_VARIABLE, "").split(",") if each.strip())
    if game_id not in _games:
        known = [known.removesuffix("-v0") for known in _games]
        hint = f"for a game of your own, set {GAMES_VARIABLE} to its file"
        raise InputError(f"unknown game {short_repr(name)} ({hint}); {suggest(name, known)}")
    found = _games[game_id]
    return importlib.import_module(found).DEFINITION if isinstance(found, str) else found


def import_games(names: Iterable[PathLike]) -> None:
    """Import modules, or `.py` files, that call `register_game`. This runs their code."""
    for name in (os.fspath(each) for each in names):
        file = Path(os.path.expanduser(name)).resolve() if name.endswith(".py") else None  # noqa: PTH111 (never raises)
        module = file.stem if file else name
        if file and not file.is_file():
            raise InputError(f"cannot import games from {name}: there is no such file")
        if not all(module.split(".")) or (file and "." in module):
            raise InputError(f"cannot import games from {short_repr(name)}: expected a module's name or NAME.py")
        # It is imported by name, from a folder left on the path, so that workers can unpickle its games.
        folder = str(file.parent if file else Path.cwd())
        if folder not in sys.path:
            sys.path.append(folder)
        importlib.invalidate_caches()
        if file and (found := importlib.util.find_spec(module)) and Path(found.origin or "").resolve() != file:
            raise InputError(f"cannot import games from {name}: another module is called {module}; rename the file")
        try:
            importlib.import_module(module)
        except ModuleNotFoundError as error:
            raise InputError(f"cannot import games from {name}: {error}") from None
