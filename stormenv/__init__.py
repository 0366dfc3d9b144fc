"""Multi-agent environments for three dice-driven tabletop games."""

from stormenv import chasers_v0, conformance, drawing, kit, replays, riders_v0, riders_v1, royale_v0
from stormenv.core.batch import Batch
from stormenv.core.constants import CHANCE, TERMINAL
from stormenv.core.events import Event
from stormenv.core.game import Game, State
from stormenv.core.loading import load
from stormenv.core.state_array import StateArray
from stormenv.envs import register_game, register_openspiel
from stormenv.io import IllegalAction

__version__ = "0.1.0"

__all__ = [
    "CHANCE",
    "TERMINAL",
    "Batch",
    "Event",
    "Game",
    "IllegalAction",
    "State",
    "StateArray",
    "chasers_v0",
    "conformance",
    "drawing",
    "kit",
    "load",
    "register_game",
    "register_openspiel",
    "replays",
    "riders_v0",
    "riders_v1",
    "royale_v0",
]
