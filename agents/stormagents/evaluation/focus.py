"""Luck correction by a value network, which spends its time on the rolls that matter."""

import copy
import functools

import numpy as np

from stormagents.baselines import Scripted, scripts_for
from stormagents.evaluation.values import Values, values_after
from stormagents.search.planner import Planner, Value
from stormenv import Game, StateArray
from stormenv.core.generator import seed_key
from stormenv.core.state_array import as_bytes
from stormenv.jit import Array

MATTERS = 0.015
"""A roll gets a close look if, at a glance, its outcomes' values have this standard deviation."""

_TRUST_IN_THE_SCRIPT = 0.8
_MOST_SCRIPTED_MOVES = 32


class Focused(Values):
    """Glances at every outcome of every roll, and looks closely where they differ.

    A network sees poorly what a roll lets its player do, such as finish a rival off. So the close look has the game's
    best script play each outcome on to the next dice. Which rolls get it never depends on the outcome that came, so it
    adds no bias. Agents' own random choices matter too little to pay for.
    """

    corrects_decisions = False

    def __init__(self, name: str, planner: Planner, game: Game) -> None:
        self.name = name
        closer = copy.copy(planner)
        closer.value = functools.partial(_played_on, Scripted(scripts_for(game)[-1], game), planner)
        self.glance, self.close_look = planner.value, _Plain(closer.values)

    def estimate(self, states: StateArray, seats: Array) -> Array:
        return self.glance(states)[np.arange(len(states)), seats]

    def luck(self, states: StateArray, seats: Array, odds: Array, moves: Array) -> Array:
        parents, outcomes = np.nonzero(odds)
        chances, values = odds[parents, outcomes], values_after(states, seats, parents, outcomes, self)

        def deviations() -> Array:
            return values - np.bincount(parents, chances * values)[parents]

        matters = np.bincount(parents, chances * deviations() ** 2)[parents] >= MATTERS**2
        values[matters] = values_after(states, seats, parents[matters], outcomes[matters], self.close_look)
        return deviations()[outcomes == moves[parents]]


class _Plain(Values):
    def __init__(self, value: Value) -> None:
        self.value = value

    def estimate(self, states: StateArray, seats: Array) -> Array:
        return self.value(states)[np.arange(len(states)), seats]


def _played_on(script: Scripted, planner: Planner, states: StateArray) -> Array:
    """Mostly the value once the script has played on to the next dice. The real players may choose otherwise."""
    reached, key = states[:], seed_key(0, "imagined")
    for _ in range(_MOST_SCRIPTED_MOVES):
        if not len(rows := np.flatnonzero(reached.to_move >= 0)):
            break
        deciding = reached[rows]
        after = deciding.after(script.decide(deciding, np.full(len(rows), key)))
        as_bytes(reached.records)[rows] = as_bytes(after.records)
    return _TRUST_IN_THE_SCRIPT * planner.values(reached) + (1 - _TRUST_IN_THE_SCRIPT) * planner.value(states)
