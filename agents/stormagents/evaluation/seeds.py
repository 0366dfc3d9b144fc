"""What several training seeds say about a config. Every run has played the same deals."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from stormagents.evaluation.statistics import Bounds, Moments, mean_interval, student_interval, t_quantile
from stormenv.jit import Array

FEW_SEEDS = 5
"""With fewer, an interval rests on scores being normal, and one run that fails to learn may well be missing."""

RUN_KEYS = ("decisions", "positions", "cpu_seconds", "sha256")
"""What a result records of each run, beside its score."""

_MOST_SEEDS_ADVISED = 100


def over_seeds(returns: Array, bounds: Bounds | None) -> dict[str, Any]:
    """The mean of (seeds, deals) returns or differences, with an interval for new seeds on new deals.

    The seeds' spread lacks the luck that all runs share by playing the same deals. That part is estimated as in a
    two-way analysis of variance, and added in quadrature. One seed gives no interval.
    """
    (seeds, deals), mean = returns.shape, float(returns.mean())
    if seeds == 1:
        return {"mean": mean, "ci95": None}
    by_seed, by_deal = returns.mean(axis=1), returns.mean(axis=0)
    residual = ((returns - by_seed[:, None] - by_deal + mean) ** 2).sum() / ((seeds - 1) * max(deals - 1, 1))
    shared = max(Moments.of(by_deal).variance - residual / seeds, 0.0) / deals
    half = math.hypot(t_quantile(seeds) * Moments.of(by_seed).error, t_quantile(deals) * math.sqrt(shared))
    low, high = mean_interval(Moments.of(by_deal), bounds)  # it keeps a width when every game came out the same
    ends = [min(mean - half, low), max(mean + half, high)]
    return {"mean": mean, "ci95": np.clip(ends, *bounds).tolist() if bounds else ends}


def learning_curve(runs: Sequence[Array]) -> list[dict[str, Any]]:
    """The mean and band of runs' (step, score) rows. A run that stopped early keeps its last score from there on."""
    longest = max(runs, key=lambda run: (len(run), run[-1, 0]))
    steps = np.unique(np.maximum(longest[:, 0], max(run[0, 0] for run in runs)))
    scores = np.array([np.interp(steps, *run.T) for run in runs])
    return [
        {"step": int(step), "mean": each.mean, "ci95": [*student_interval(each)] if each.count > 1 else None}
        for step, each in zip(steps, map(Moments.of, scores.T), strict=True)
    ]


def cross_play_gap(matrix: Array) -> dict[str, Any]:
    """How much less seeds score with each other than with themselves. The interval is a jackknife over seeds."""

    def means(kept: Array) -> tuple[float, float]:
        part = matrix[np.ix_(kept, kept)]
        return float(part.diagonal().mean()), float(part[~np.eye(len(part), dtype=bool)].mean())

    count = len(matrix)
    own, crossed = means(np.ones(count, bool))
    interval = None
    if count > 2:
        gaps = [np.subtract(*means(kept)) for kept in ~np.eye(count, dtype=bool)]
        half = t_quantile(count) * math.sqrt((count - 1) * np.var(gaps))
        interval = [own - crossed - half, own - crossed + half]
    return {"self_play": own, "cross_play": crossed, "gap": own - crossed, "ci95": interval}


def seeds_needed(differences: Array) -> int | None:
    """How many seeds would part this mean from 0 if it and the spread stayed as they are. None if very many."""
    sample = Moments.of(differences)
    counts = range(sample.count + 1, _MOST_SEEDS_ADVISED + 1) if sample.variance else ()
    return next((n for n in counts if t_quantile(n) * math.sqrt(sample.variance / n) < abs(sample.mean)), None)
