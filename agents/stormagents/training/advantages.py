"""Generalised advantage estimation along each seat's own decisions."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from stormenv.io import require
from stormenv.jit import Array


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

    advantages, known = np.zeros(seats.shape, np.float32), np.zeros(seats.shape, bool)
    # For each seat: the rewards since its latest decision, and the lambda-return of what follows them.
    earned, future = np.zeros_like(last), np.full_like(last, np.nan) if last_values is None else last
    for step in reversed(range(steps)):
        earned[ended[step]] = future[ended[step]] = 0
        earned += rewards[step]
        rows = np.flatnonzero(seats[step] >= 0)
        own = rows, seats[step, rows]
        known[step, rows] = ~np.isnan(future[own])
        advantages[step, rows] = np.where(known[step, rows], earned[own] + gamma * future[own] - values[step, rows], 0)
        earned[own], future[own] = 0, values[step, rows] + gae_lambda * advantages[step, rows]
    return Advantages(advantages, known)
