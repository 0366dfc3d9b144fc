"""What it takes to repeat a result."""

import json
import platform
import shlex
import sys
from collections.abc import Iterable, Mapping, Sequence
from importlib.metadata import version
from typing import Any

import stormenv
from stormenv import Game
from stormenv.core.encoding import VECTOR
from stormenv.core.options import changed_options
from stormenv.core.registry import GAMES_VARIABLE

RESULT_FORMAT = 1


def heading(game: Game, seed: int) -> dict[str, Any]:
    return {
        "game": game.id,
        "options": game.options_dict(),
        "observation": game.encoding.name,
        "seed": int(seed),
        "cooperative": game.cooperative,
        "changed_options": changed_options(game.options),
    }


def versions() -> dict[str, str]:
    ours = {"stormenv": stormenv.__version__, "python": platform.python_version()}
    return ours | {name: version(name) for name in ("numpy", "numba", "scipy", "torch")}


def method(game: Game) -> dict[str, str]:
    if game.cooperative:
        return {
            "games": "The agent takes each seat equally often, and every game has its own dice.",
            "interval": "95%, Student's t over games.",
        }
    return {
        "games": "Each deal of the dice is played once with the agent in each seat.",
        "interval": "95%, over deals: Wilson's at the effective sample size for raw returns, and Student's t for "
        "corrected returns and differences.",
    }


def command(name: str, agents: Sequence[str], game: Game, inherited: Iterable[str] = (), **flags: Any) -> str:
    """A `command_line` with the game's flags. `inherited` are options that it would else take from a checkpoint."""
    words = [name, *agents, "--game", game.id, "--players", str(game.num_players)]
    named = {*changed_options(game.options), *inherited} - {"num_players"}
    for key, value in game.options_dict().items():
        if key in named:
            words += ["--set", f"{key}={json.dumps(value, separators=(',', ': '), ensure_ascii=False)}"]
    flags["observation"] = game.encoding.name != VECTOR and game.encoding.name
    return command_line(words, game, flags)


def command_line(first_words: Sequence[str], game: Game, flags: Mapping[str, Any]) -> str:
    """Quoted for a POSIX shell. A flag that is None or False is left out."""
    words = ["stormenv", *first_words]
    for key, value in flags.items():
        if value is not None and value is not False:
            values = [] if value is True else value if isinstance(value, list) else [value]
            words += [f"--{key.replace('_', '-')}", *map(str, values)]
    source = source_of(game)
    return (f"{GAMES_VARIABLE}={shlex.quote(source)} " if source else "") + shlex.join(words)


def source_of(game: Game) -> str | None:
    """The file or module of an outside game, "" for one of ours, and None if only a running program has it."""
    module = game.definition.options.__module__
    if "." in module:
        return "" if module.startswith("stormenv.") else module
    return None if module == "__main__" else getattr(sys.modules.get(module), "__file__", None)
