"""Multi-agent environments for three dice-driven tabletop games."""

from stormenv.core.batch import Batch
from stormenv.core.errors import IllegalAction
from stormenv.core.game import Game
from stormenv.core.records import CHANCE, TERMINAL
from stormenv.core.state import State
from stormenv.envs import register_game, register_openspiel
from stormenv.games import load

__version__ = "0.1.0"

__all__ = [
    "CHANCE",
    "TERMINAL",
    "Batch",
    "Game",
    "IllegalAction",
    "State",
    "load",
    "register_game",
    "register_openspiel",
]
