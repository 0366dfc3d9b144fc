"""The values with which luck is measured. Any `Value` keeps the mean unbiased, and a good one narrows its interval."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from stormagents.agent import Agent, Value
from stormagents.baselines import Scripted, scripts_for
from stormagents.evaluation.nodes import move_weights
from stormagents.search.planner import Planner
from stormenv import CHANCE, TERMINAL, Game, StateArray
from stormenv.core.generator import seed_key
from stormenv.core.state_array import as_bytes
from stormenv.io import require
from stormenv.jit import Array

SLOW_VALUE_SPREAD = 0.04
"""A roll gets the slow value if the quick values of its outcomes have this standard deviation."""

_SIMULATION_KEY = seed_key(0, "imagined")
"""The key of simulated dice and choices, which no real game shares."""
_ROWS_AT_ONCE = 4096
_CHANCE_DEPTH = 2
_SCRIPT_WEIGHT = 0.8
_MOST_SCRIPTED_MOVES = 32


@dataclass(frozen=True)
class Correction:
    name: str
    values: Sequence[Value]
    """One value function, or one for each seat that the agent may have."""
    slow_value: Value | None = None
    """A slower value, for rolls whose outcomes differ much. Which rolls get it never depends on the outcome that came,
    so it adds no bias. With it, only the dice are corrected, since agents' own random choices matter too little."""

    @classmethod
    def by(cls, name: str, agent: Agent, game: Game) -> "Correction":
        """Use an agent's values."""
        require(agent.has_values, f"luck: {name} has no critic; use a checkpoint, 'solver' or 'fitted'")
        if planner := agent.planner:
            closer = copy.copy(planner)
            closer.value = partial(_after_scripted_moves, Scripted(scripts_for(game)[-1], game), planner)
            return cls(name, [planner.value], closer.values)
        return cls(name, [agent.values if agent.values_chance_nodes else partial(_expected_at_chance, agent.values)])

    def luck(self, states: StateArray, seats: Array, probs: Array, moves: Array) -> Array:
        """At each node, the seat's value after the move that came, less its mean under the moves' `probs`."""
        parents, outcomes = np.nonzero(probs * (np.count_nonzero(probs, axis=1) > 1)[:, None])
        chances, own = probs[parents, outcomes], (np.arange(len(parents)), seats[parents])
        values = np.empty((len(parents), states.game.num_players))
        for index, value in enumerate(self.values):
            rows = seats[parents] % len(self.values) == index
            values[rows] = _values_after(value, states, parents[rows], outcomes[rows])

        def deviations() -> Array:
            return values[own] - np.bincount(parents, chances * values[own])[parents]

        if self.slow_value:
            wide = np.bincount(parents, chances * deviations() ** 2)[parents] >= SLOW_VALUE_SPREAD**2
            values[wide] = _values_after(self.slow_value, states, parents[wide], outcomes[wide])
        return np.bincount(parents, deviations() * (outcomes == moves[parents]), len(states))


def expected_returns(value: Value, states: StateArray) -> Array:
    """Apply `value` once to each distinct position. A seat that has finished gets its real return."""
    values, playing = states.returns(), np.flatnonzero(states.to_move != TERMINAL)
    for first in range(0, len(playing), _ROWS_AT_ONCE):
        part = states[rows := playing[first : first + _ROWS_AT_ONCE]]
        unique, copies = distinct(part)
        values[rows] = np.where(part.finished(), values[rows], value(unique)[copies])
    return values


def distinct(states: StateArray) -> tuple[StateArray, Array]:
    """Give each position once, and for each row its place among those."""
    _, firsts, copies = np.unique(as_bytes(states.records), return_index=True, return_inverse=True)
    return states[firsts], copies


def _values_after(value: Value, states: StateArray, parents: Array, moves: Array) -> Array:
    """The values of where each move leads from its parent's row."""
    return expected_returns(value, states[parents].after(moves))


def _expected_at_chance(critic: Value, states: StateArray, depth: int = _CHANCE_DEPTH) -> Array:
    """Carry a critic's values back to chance nodes: average over `depth` in a row, and sample any that follow."""
    if not depth:
        return expected_returns(critic, states.roll(_SIMULATION_KEY))
    at_chance = states.to_move == CHANCE
    values, rolls = np.zeros((len(states), states.game.num_players)), np.flatnonzero(at_chance)
    values[~at_chance] = expected_returns(critic, states[~at_chance])
    parents, outcomes = np.nonzero(chances := move_weights(states[rolls]))
    after = _values_after(partial(_expected_at_chance, critic, depth=depth - 1), states, rolls[parents], outcomes)
    np.add.at(values, rolls[parents], chances[parents, outcomes, None] * after)
    return values


def _after_scripted_moves(script: Agent, planner: Planner, states: StateArray) -> Array:
    """A network sees poorly what a roll lets its player do, so a script first plays on to the next dice."""
    reached = states[:]
    for _ in range(_MOST_SCRIPTED_MOVES):
        if not len(rows := np.flatnonzero(reached.to_move >= 0)):
            break
        deciding = reached[rows]
        reached[rows] = deciding.after(script.decide(deciding, np.full(len(rows), _SIMULATION_KEY)))
    return _SCRIPT_WEIGHT * planner.values(reached) + (1 - _SCRIPT_WEIGHT) * planner.value(states)
