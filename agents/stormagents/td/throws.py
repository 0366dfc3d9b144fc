"""Targets from a search through exact chance: each throw of the dice is valued by all that it could have given."""

from typing import NamedTuple

import numpy as np

from stormagents.search.planner import Planner
from stormagents.search.successors import after_throws
from stormenv import CHANCE, StateArray
from stormenv.jit import Array


class Throws(NamedTuple):
    """One throw in each of some games."""

    rows: Array
    states: StateArray
    """The chance node at which it began."""
    expected: Array
    """Every seat's value, averaged over all its outcomes by their exact probabilities."""
    reached: Array
    """Every seat's value after the outcome that came."""


def throws_from(states: StateArray, deals: Array, throwing: Planner) -> list[Throws]:
    """Follow each game's own dice until a seat has a decision, and give the throws on the way, in order."""
    found, rows = [], np.arange(len(states))
    while (at_chance := states.to_move == CHANCE).any():
        rows, before, deals = rows[at_chance], states[at_chance], deals[at_chance]
        states = after_throws(before, deals)
        found.append(Throws(rows, before, throwing.plan(before).values, throwing.values(states)))
    return found
