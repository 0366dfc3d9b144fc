"""Opponents for the single-seat faces. Specs are loaded through an entry point, so this package imports no agent."""

from collections.abc import Sequence
from importlib.metadata import entry_points
from typing import Any

import numpy as np

from stormenv.core.asking import IllegalAnswer, ask
from stormenv.core.batch import Batch
from stormenv.core.game import Game
from stormenv.core.players import Players, has_memory
from stormenv.io import IllegalAction, InputError, short_repr
from stormenv.jit import Array


class Opponents:
    """The agents in the seats after the learner's: one for all of them, or one each, in order."""

    def __init__(self, game: Game, opponents: Any) -> None:
        others = game.num_players - 1
        given = list(opponents) if isinstance(opponents, Sequence) and not isinstance(opponents, str) else [opponents]
        if len(given) not in (1, others):
            raise InputError(f"opponents: give one, or one for each of the {others} other seats, not {len(given)}")
        self.agents = [each if hasattr(each, "act") or has_memory(each) else _load(each, game) for each in given]
        self.players = Players()

    def actions(self, batch: Batch, rows: Array, learner_seats: Array) -> Array:
        """An action for each of these rows, in which an opponent is to move."""
        try:
            if len(self.agents) == 1:
                return self._ask(self.agents[0], batch, rows)
            which = (batch.to_move[rows] - learner_seats - 1) % batch.game.num_players
            actions = np.empty(len(rows), np.int64)
            for index in np.unique(which):
                actions[which == index] = self._ask(self.agents[index], batch, rows[which == index])
            return actions
        except IllegalAnswer as error:
            raise IllegalAction(f"an opponent gave no legal action: {error}") from None

    def _ask(self, agent: Any, batch: Batch, rows: Array) -> Array:
        return ask(self.players.of(agent, batch, rows), batch, rows)


def _load(spec: Any, game: Game) -> Any:
    if not isinstance(spec, str) and not hasattr(spec, "__fspath__") and spec is not None:
        raise InputError(f"opponents: expected an agent or a spec such as 'heuristic', not {short_repr(spec)}")
    loader = next(iter(entry_points(group="stormenv.agents", name="load")), None)
    if loader is None:
        raise InputError("opponents: specs need stormenv to be installed with pip; pass an agent instead")
    return loader.load()("random" if spec is None else spec, game)
