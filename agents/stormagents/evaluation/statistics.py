"""Means and their 95% intervals. Every sample here is of independent deals, never of games that share their dice."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.special import stdtrit

from stormenv import Game
from stormenv.jit import Array

TAIL = 0.025
_ROUNDING = 1e-9
"""A spread below this is rounding error."""

Interval = tuple[float, float]


@dataclass
class Moments:
    """The count, mean and spread of a stream, merged a chunk at a time (Chan, Golub and LeVeque, 1983)."""

    count: int = 0
    mean: float = 0.0
    squares: float = 0.0

    @classmethod
    def of(cls, values: Array) -> "Moments":
        moments = cls()
        moments.add(values)
        return moments

    def add(self, values: Array) -> None:
        if len(values):
            mean, share = float(np.mean(values)), len(values) / (self.count + len(values))
            self.squares += float(np.sum((values - mean) ** 2)) + (mean - self.mean) ** 2 * self.count * share
            self.mean += (mean - self.mean) * share
            self.count += len(values)

    @property
    def variance(self) -> float:
        variance = self.squares / max(self.count - 1, 1)
        return variance if variance > _ROUNDING**2 else 0.0

    @property
    def error(self) -> float:
        """The mean's standard error."""
        return math.sqrt(self.variance / self.count)


class Bounds(NamedTuple):
    low: float
    high: float


def return_bounds(game: Game) -> Bounds | None:
    """The returns of a loss and of a sole win. A team's score has no stated bounds."""
    return None if game.cooperative else Bounds(game.share_to_return(0.0), 1.0)


def difference_bounds(game: Game) -> Bounds | None:
    bounds = return_bounds(game)
    return bounds and Bounds(bounds.low - bounds.high, bounds.high - bounds.low)


def win_share(game: Game, mean_return: float) -> float | None:
    """The share of wins that a competitive return stands for. A win shared by k counts 1/k."""
    if game.cooperative:
        return None
    return min(max(round(game.return_to_share(mean_return), 12), 0.0), 1.0) + 0.0


def win_rates(game: Game, mean_return: float, interval: Sequence[float] | None) -> dict[str, Any]:
    """A mean return and its interval as shares of wins, under the keys that results give them."""
    shares = None if game.cooperative or not interval else [win_share(game, end) for end in interval]
    return {"win_rate": win_share(game, mean_return), "win_rate_ci95": shares}


def raw_interval(sample: Moments, bounds: Bounds | None) -> Interval:
    """Wilson's interval at the sample's effective size, which holds where wins are rare. It needs bounds."""
    if bounds is None or not sample.variance:
        return mean_interval(sample, bounds)
    span = bounds.high - bounds.low
    share = (sample.mean - bounds.low) / span
    reach = t_quantile(sample.count) * sample.error / span
    weight = reach**2 / (share * (1 - share))  # z squared over the effective number of games
    centre, half = (share + weight / 2) / (1 + weight), math.sqrt(reach**2 + weight**2 / 4) / (1 + weight)
    wilson = bounds.low + span * (centre - half), bounds.low + span * (centre + half)
    return _widened_for_rare_deals(wilson, sample, bounds)


def mean_interval(sample: Moments, bounds: Bounds | None) -> Interval:
    """Student's interval, which keeps a width even if every deal came out the same."""
    if bounds is None and sample.variance:
        return student_interval(sample)
    scale = max(abs(sample.mean), 1.0)
    bounds = bounds or Bounds(sample.mean - scale, sample.mean + scale)
    return _widened_for_rare_deals(student_interval(sample), sample, bounds)


def corrected_interval(corrected: Moments, raw: Moments, bounds: Bounds | None) -> Interval:
    """Student's interval. It may be a point, if the correction removed a spread that the raw returns had."""
    return student_interval(corrected) if raw.variance else mean_interval(corrected, bounds)


def student_interval(sample: Moments, among: int = 1) -> Interval:
    half = t_quantile(sample.count, among) * sample.error
    return sample.mean - half, sample.mean + half


def games_worth(game_variance: float, sample: Moments) -> float | None:
    """How many raw games, each with its own dice, would give this standard error. None if no number would."""
    return game_variance / sample.error**2 if sample.error and game_variance else None


def t_quantile(count: int, among: int = 1) -> float:
    """How many standard errors a 95% interval reaches from the mean of so many.

    It is one of `among` intervals, which all hold together 95% of the time (Bonferroni).
    """
    return float(stdtrit(max(count - 1, 1), 1 - TAIL / among))


def _widened_for_rare_deals(interval: Interval, sample: Moments, bounds: Bounds) -> Interval:
    """Widen an interval for deals at either bound that are just rare enough to have been missed."""
    missed = 1 - TAIL ** (1 / sample.count)
    low = max(min(interval[0], sample.mean + missed * (bounds.low - sample.mean)), bounds.low)
    high = min(max(interval[1], sample.mean + missed * (bounds.high - sample.mean)), bounds.high)
    return min(low, sample.mean), max(high, sample.mean)
