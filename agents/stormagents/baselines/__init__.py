"""Players that need no training. A game's own scripts are the SCRIPTS of the module named after it."""

import importlib
import importlib.util

from stormagents.baselines.scripted import RANDOM, Script, Scripted
from stormenv import Game


def scripts_for(game: Game) -> dict[str, Script]:
    """The game's scripted players by full name, weakest first."""
    module = f"{__name__}.{game.name}"
    own = getattr(importlib.import_module(module), "SCRIPTS", ()) if importlib.util.find_spec(module) else ()
    return {script.name: script for script in (RANDOM, *own) if script is RANDOM or script.game_id == game.id}


def scripted_player(name: str, game: Game, seed: int = 0) -> Scripted:
    return Scripted(scripts_for(game)[name], game, seed)
