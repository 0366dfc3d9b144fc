"""Value functions for luck correction. Any function of the position keeps the mean right; a good one narrows it."""

import abc
from typing import Any

import numpy as np

from stormagents.evaluation.nodes import move_weights, settled
from stormenv import CHANCE, StateArray
from stormenv.core.state_array import as_bytes
from stormenv.io import InputError
from stormenv.jit import Array

_AT_ONCE = 4096


def has_values(agent: Any) -> bool:
    return callable(getattr(agent, "values", None))


def checked_values(agent: Any, states: StateArray, name: str) -> Array:
    """(len(states), num_players). An error calls the agent `name`."""
    values = np.asarray(agent.values(states), float)
    if values.shape != (len(states), states.game.num_players) or not np.isfinite(values).all():
        raise InputError(f"{name} must give a finite value for each position and seat")
    return values


class Values(abc.ABC):
    """What a seat can expect from any node."""

    name: str
    corrects_decisions = True
    """Whether agents' random choices are corrected for, as the dice always are."""

    def __call__(self, states: StateArray, seats: Array) -> Array:
        own = np.arange(len(states)), seats
        values, playing = states.returns()[own], np.flatnonzero(~states.finished()[own])
        for first in range(0, len(playing), _AT_ONCE):
            rows = playing[first : first + _AT_ONCE]
            values[rows] = self.estimate(states[rows], seats[rows])
        return values

    @abc.abstractmethod
    def estimate(self, states: StateArray, seats: Array) -> Array:
        """The same, for seats that are still playing."""

    def luck(self, states: StateArray, seats: Array, odds: Array, moves: Array) -> Array:
        """At each node, the value of the move that came less the mean value by the `odds` of all its moves."""
        surprise = -odds
        surprise[np.arange(len(surprise)), moves] += 1
        return weighted_values(states, seats, surprise, self)


class Borrowed(Values):
    """The estimates of an agent that has `values(states) -> (len(states), num_players)` at every node."""

    def __init__(self, name: str, agent: Any) -> None:
        if not has_values(agent):
            raise InputError(f"luck: {name} has no critic; use a checkpoint, 'solver' or 'fitted'")
        self.name = name
        self.agent = agent

    def estimate(self, states: StateArray, seats: Array) -> Array:
        _, rows, copies = np.unique(as_bytes(states.records), return_index=True, return_inverse=True)
        return checked_values(self.agent, states[rows], f"luck: {self.name}")[copies, seats]


class LookingAhead(Values):
    """Values that are known at decisions alone, as a critic's are, carried back to the chance nodes before them.

    It averages over `depth` chance nodes in a row, and plays any more with dice that are no real game's.
    """

    def __init__(self, at_decisions: Values, depth: int = 2) -> None:
        self.name = at_decisions.name
        self.at_decisions = at_decisions
        self.deeper = LookingAhead(at_decisions, depth - 1) if depth else None

    def estimate(self, states: StateArray, seats: Array) -> Array:
        if self.deeper is None:
            return self.at_decisions(settled(states), seats)
        values, at_chance = np.empty(len(states)), states.to_move == CHANCE
        values[~at_chance] = self.at_decisions(states[~at_chance], seats[~at_chance])
        states, seats = states[at_chance], seats[at_chance]
        values[at_chance] = weighted_values(states, seats, move_weights(states), self.deeper)
        return values


def weighted_values(states: StateArray, seats: Array, weights: Array, values: Values) -> Array:
    """For each state, the sum over its moves of weight times the value of where the move leads."""
    parents, moves = np.nonzero(weights)
    return np.bincount(
        parents, weights[parents, moves] * values_after(states, seats, parents, moves, values), len(states)
    )


def values_after(states: StateArray, seats: Array, parents: Array, moves: Array, values: Values) -> Array:
    """The value of where each move leads from its parent's row."""
    if not len(parents):
        return np.zeros(0)
    reached = states[parents].after(moves)
    # Neighbouring outcomes often lead to one position, as the rolls that pass a check do.
    words = reached.records.view(np.uint64).reshape(len(reached), -1)
    new = np.concatenate([[True], (parents[1:] != parents[:-1]) | (words[1:] != words[:-1]).any(axis=1)])
    return values(reached[new], seats[parents[new]])[new.cumsum() - 1]
