"""Agents from the text that names them."""

import os

from stormagents.agent import Agent
from stormagents.baselines import scripted_player, scripts_for
from stormenv import Game
from stormenv.core.errors import InputError, shown, suggest
from stormenv.core.registry import versioned


def load(spec: str | os.PathLike[str], game: Game, seed: int = 0, *, deterministic: bool = False) -> Agent:
    """The agent that `spec` names, ready to play `game`."""
    text = os.fspath(spec)
    if versioned(text) in scripts_for(game):
        return scripted_player(versioned(text), game, seed)
    known = [name.removesuffix("-v0") for name in scripts_for(game)]
    raise InputError(f"no agent or file is called {shown(text)}; {suggest(text, known)}")
