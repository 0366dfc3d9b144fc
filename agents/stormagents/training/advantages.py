"""Generalised advantage estimation along each seat's own decisions."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from stormenv.io import require
from stormenv.jit import Array, kernel

OPEN = -1
"""The seat has neither decided again nor finished."""
CLOSED = -2
"""It was the seat's last decision, and `final` holds what followed."""


class Advantages(NamedTuple):
    advantages: Array
    """(steps, games). Add the values to get the critic's targets."""
    known: Array
    """(steps, games): the decisions to learn from. The others have an advantage of 0."""


def seat_advantages(
    seats: ArrayLike,
    values: ArrayLike,
    rewards: ArrayLike,
    ended: ArrayLike,
    gamma: float = 1.0,
    gae_lambda: float = 0.9,
    last_values: ArrayLike | None = None,
) -> Advantages:
    """GAE for a rollout of a `Batch`, in which each seat of each game is a trajectory of its own.

    `seats` and `values` are (steps, games): who decided, or -1 to leave a decision out, and that seat's value.
    `rewards` and `ended` are (steps, games, players): each step's rewards, and `terminated | truncated`. A reward lands
    on its seat's latest decision, whoever moved. A seat's last decision in a game that goes on only lends its value to
    the one before, unless `last_values`, (games, players), gives every seat's value after the last step.
    """
    seats, ended = np.asarray(seats), np.asarray(ended, bool)
    values, rewards = np.asarray(values, np.float32), np.asarray(rewards, np.float32)
    require(
        rewards.ndim == 3 and ended.shape == rewards.shape and seats.shape == values.shape == rewards.shape[:2],
        "seats and values must be (steps, games), and rewards and ended (steps, games, players), not "
        f"{seats.shape}, {values.shape}, {rewards.shape} and {ended.shape}",
    )
    steps, games, players = rewards.shape
    require(seats.dtype.kind in "iu" and (seats < players).all(), f"seats must be whole numbers below {players}")
    last = np.zeros((games, players), np.float32) if last_values is None else np.array(last_values, np.float32)
    require(last.shape == (games, players), f"last_values must be {(games, players)}, not {last.shape}")

    following, earned, final = np.full(seats.shape, OPEN), *np.zeros((2, steps, games), np.float32)
    upcoming, since = np.full(last.shape, OPEN if last_values is None else CLOSED), np.zeros_like(last)
    for step in reversed(range(steps)):
        upcoming[ended[step]], since[ended[step]], last[ended[step]] = CLOSED, 0, 0
        since += rewards[step]
        rows = np.flatnonzero(seats[step] >= 0)
        own = rows, seats[step, rows]
        following[step, rows], earned[step, rows], final[step, rows] = upcoming[own], since[own], last[own]
        upcoming[own], since[own] = step * games + rows, 0

    count = seats.size
    advantages, potentials = np.zeros((count, 1), np.float32), np.zeros(count, np.float32)
    columns, discounts = (values.reshape(count, 1).copy(), final.reshape(count, 1)), np.full(count, float(gamma))
    estimate(following.ravel(), earned.ravel(), potentials, *columns, discounts, float(gae_lambda), advantages)
    return Advantages(advantages.reshape(seats.shape), following != OPEN)


@kernel
def estimate(
    following: Array,
    rewards: Array,
    potentials: Array,
    values: Array,
    final: Array,
    discounts: Array,
    gae_lambda: float,
    advantages: Array,
) -> None:
    """Each decision links to its seat's next. Column 0 is the decider's, and any others are the later seats'."""
    for decision in range(len(advantages) - 1, -1, -1):
        after = following[decision]
        if after == OPEN:
            continue
        for seat in range(advantages.shape[1]):
            if after == CLOSED:
                future = final[decision, seat]
            else:
                future = values[after, seat] + gae_lambda * advantages[after, seat]
            if seat == 0:
                # Potential-based shaping (Ng, Harada and Russell, 1999). The potential after the end is 0.
                future += 0 if after == CLOSED else potentials[after]
                future = rewards[decision] + discounts[decision] * future - potentials[decision]
            advantages[decision, seat] = future - values[decision, seat]
