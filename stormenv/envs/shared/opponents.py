"""Opponents for the single-seat faces. Specs are loaded through an entry point, so this package imports no agent."""

from collections.abc import Sequence
from importlib.metadata import entry_points
from typing import Any

import numpy as np

from stormenv.core.batch import Batch
from stormenv.core.game import Game
from stormenv.core.players import Fault, Players
from stormenv.io import IllegalAction, InputError
from stormenv.jit import Array


class Opponents:
    """The agents in the seats after the learner's: one for all of them, or one each, in order."""

    def __init__(self, game: Game, opponents: Any) -> None:
        others = game.num_players - 1
        given = list(opponents) if isinstance(opponents, Sequence) and not isinstance(opponents, str) else [opponents]
        if len(given) not in (1, others):
            raise InputError(f"opponents: give one, or one for each of the {others} other seats, not {len(given)}")
        self.agents = [_load(each, game) for each in given]
        self.players = Players()

    def actions(self, batch: Batch, rows: Array, learner_seats: Array) -> Array:
        """An action for each of these rows, in which an opponent is to move."""
        try:
            if len(self.agents) == 1:
                return self.players.ask(self.agents[0], batch, rows)
            which = (batch.to_move[rows] - learner_seats - 1) % batch.game.num_players
            actions = np.empty(len(rows), np.int64)
            for index in np.unique(which):
                actions[which == index] = self.players.ask(self.agents[index], batch, rows[which == index])
            return actions
        except Fault as fault:
            raise fault.__cause__ or IllegalAction(f"an opponent gave no legal action: it {fault}") from None


def _load(spec: Any, game: Game) -> Any:
    """The agents' package is reached through its entry point, so that the environments never import it."""
    loader = next(iter(entry_points(group="stormenv.agents", name="load")), None)
    if loader is None:
        raise InputError("opponents: stormenv must be installed, with pip, to load them")
    try:
        return loader.load()("random" if spec is None else spec, game)
    except InputError as error:
        raise InputError(f"opponents: {error}") from error.__cause__
