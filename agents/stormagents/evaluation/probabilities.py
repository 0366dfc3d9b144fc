"""An agent's probabilities, asked for and checked."""

from typing import Any

import numpy as np

from stormagents.agent import MixedAgent
from stormagents.evaluation.playing import RowFault
from stormenv import StateArray
from stormenv.jit import Array

_ROUNDING = 1e-4
"""How far probabilities may be from summing to 1 over the legal actions."""


def has_probabilities(agent: Any) -> bool:
    return callable(getattr(agent, "probabilities", None))


def probabilities(agent: Any, states: StateArray) -> Array:
    """(len(states), num_actions). Each row sums to 1 over its legal actions, or it is a `RowFault`."""
    if isinstance(agent, MixedAgent):
        given = np.asarray(agent.distributions(states), float)
    else:
        given = np.array([_ask(agent, states, row) for row in range(len(states))])
    kept = np.where(states.masks(), given, 0.0)
    totals = kept.sum(axis=1)
    sound = (abs(totals - 1) <= _ROUNDING) & (abs(given - kept).sum(axis=1) <= _ROUNDING) & (kept >= 0).all(axis=1)
    if not sound.all():
        row = int(sound.argmin())
        listed = ", ".join(f"{name} {p:.4g}" for name, p in zip(states.game.action_names, given[row], strict=True) if p)
        rule = "must be 0 or more and sum to 1 over the legal actions"
        raise RowFault(row, f"gave probabilities that are not a distribution ({listed or 'only zeros'}); they {rule}")
    return kept / totals[:, None]


def _ask(agent: Any, states: StateArray, row: int) -> Array:
    size = states.game.num_actions
    try:
        answer = agent.probabilities(states[row])
    except (Exception, SystemExit) as error:
        raise RowFault.raised(row, error) from error
    try:
        return np.array(answer, float).reshape(size)
    except (TypeError, ValueError):
        raise RowFault(row, f"gave probabilities that are not an array of {size} numbers, by action id") from None
