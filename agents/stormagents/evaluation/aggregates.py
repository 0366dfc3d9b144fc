"""Scores over several tasks, summarised as Agarwal et al. (2021) propose, with intervals that hold for few seeds.

Scores are always a (tasks, seeds) array. A stratified bootstrap redraws the seeds of each task, and keeps the tasks.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import betaincinv, ndtri

from stormagents.evaluation.statistics import TAIL, t_quantile
from stormenv.jit import Array

_RESAMPLES = 2000


class Estimate(NamedTuple):
    value: float
    ci95: list[float] | None
    """None if there is only one seed."""


def interquartile_mean(scores: Array) -> Estimate:
    """The mean of the middle half of all runs' scores."""

    def statistic(drawn: Array) -> Array:
        ordered = np.sort(drawn.reshape(len(drawn), -1), axis=1)
        return ordered[:, scores.size // 4 : scores.size - scores.size // 4].mean(axis=1)

    return _bootstrap(statistic, scores)


def share_above(scores: Array, threshold: float) -> Estimate:
    """The share of runs that score more than `threshold`, which is one point of a performance profile.

    The interval is Clopper and Pearson's. A bootstrap has no width wherever each task's seeds happen to agree.
    """
    above = int((scores > threshold).sum())
    below = scores.size - above
    low = float(betaincinv(above, below + 1, TAIL)) if above else 0.0
    high = float(betaincinv(above + 1, below, 1 - TAIL)) if below else 1.0
    return Estimate(above / scores.size, [low, high] if scores.shape[1] > 1 else None)


def probability_of_improvement(scores: Array, others: Array) -> Estimate:
    """The chance that a run of `scores` beats a run of `others` on a random task. A tie counts as half."""

    def statistic(ours: Array, theirs: Array) -> Array:
        signs = sum(np.sign(ours - theirs[:, :, [seed]]).mean(axis=(1, 2)) for seed in range(theirs.shape[2]))
        return (np.asarray(signs) / theirs.shape[2] + 1) / 2

    value, interval = _bootstrap(statistic, scores, others)
    if interval is None:
        return Estimate(value, None)
    # Allow for runs that are just rare enough to have been missed, which no bootstrap can draw.
    seen = TAIL ** (1 / min(scores.size, others.size))
    low, high = min(interval[0], value * seen), max(interval[1], 1 - (1 - value) * seen)
    return Estimate(value, [max(low, 0.0), min(high, 1.0)])


def _bootstrap(statistic: Callable[..., Array], *samples: Array) -> Estimate:
    """The percentile interval, stretched about the estimate.

    A bootstrap of n seeds understates their variance by (n - 1) / n, and takes it as known where Student's t would
    not. The stretch undoes both.
    """
    value, seeds = float(statistic(*(each[None] for each in samples))[0]), min(each.shape[1] for each in samples)
    if seeds == 1:
        return Estimate(value, None)
    generator = np.random.default_rng(0)
    picks = [generator.integers(each.shape[1], size=(_RESAMPLES, *each.shape)) for each in samples]
    drawn = statistic(*(np.take_along_axis(each[None], at, axis=2) for each, at in zip(samples, picks, strict=True)))
    low, high = np.quantile(drawn, [TAIL, 1 - TAIL])
    stretch = math.sqrt(seeds / (seeds - 1)) * t_quantile(seeds) / ndtri(1 - TAIL)
    return Estimate(value, [float(value + stretch * reach) for reach in (min(low - value, 0), max(high - value, 0))])
