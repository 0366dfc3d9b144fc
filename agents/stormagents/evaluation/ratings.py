"""Ratings from a table of results."""

import math
from typing import NamedTuple

import numpy as np
from scipy import optimize, special

from stormagents.evaluation.statistics import Interval, t_quantile
from stormenv.jit import Array

ELO = 400 / math.log(10)


class Ratings(NamedTuple):
    """In Elo points, with a mean of zero."""

    points: Array
    covariance: Array
    deals: int

    def estimate(self, weights: Array) -> tuple[float, Interval]:
        """A weighted sum of the ratings, such as one of them or the gap between two, and its interval."""
        value, error = float(weights @ self.points), math.sqrt(max(weights @ self.covariance @ weights, 0.0))
        half = t_quantile(self.deals) * error
        return value, (value - half, value + half)


def rate(agents: int, pairs: Array, wins: Array, seats: int) -> Ratings:
    """Fit Plackett-Luce to the winners, which with two seats is Bradley-Terry.

    In `pairs[k]` the first agent had one seat and copies of the second the rest, and `wins[k, deal]` is the first's
    share of that rotation. Each pair also gets one pseudo-game, shared by all seats, so that a clean sweep has a
    finite rating. All pairs play the same deals, so the covariance is a sandwich estimate clustered by deal.
    """
    deals = wins.shape[1]
    gaps = np.eye(agents)[pairs[:, 0]] - np.eye(agents)[pairs[:, 1]]
    games, won = deals * seats + 1, wins.sum(axis=1) * seats + 1 / seats

    def win_probabilities(strengths: Array) -> Array:
        return special.expit(gaps @ strengths - math.log(seats - 1))

    def gradient(strengths: Array) -> Array:  # the sum pins the mean, which the results leave free
        return gaps.T @ (win_probabilities(strengths) - won / games) + strengths.sum()

    def hessian(strengths: Array) -> Array:
        p = win_probabilities(strengths)
        return gaps.T @ (gaps * (p * (1 - p))[:, None]) + 1

    strengths = optimize.root(gradient, np.zeros(agents), jac=hessian, method="lm").x
    p = win_probabilities(strengths)
    residuals = gaps.T @ (wins - p[:, None]) * seats
    residuals -= residuals.mean(axis=1, keepdims=True)
    pseudo_game = ((1 - p) ** 2 + (seats - 1) * p**2) / seats
    spread = residuals @ residuals.T * deals / max(deals - 1, 1) + gaps.T @ (gaps * pseudo_game[:, None])
    inverse = np.linalg.inv(hessian(strengths)) / games
    return Ratings(ELO * strengths, ELO**2 * inverse @ spread @ inverse, deals)
