"""The intervals over seeds cover the truth, in simulations where it is known."""

import numpy as np
import pytest
from scipy.stats import trim_mean

from stormagents.evaluation.aggregates import interquartile_mean, probability_of_improvement, share_above
from stormagents.evaluation.seeds import cross_play_gap, learning_curve, over_seeds, seeds_needed
from stormagents.evaluation.statistics import Bounds

MEANS = np.array([[0.3], [0.5], [0.1], [0.7], [0.9], [0.95]])
SPREADS = np.array([[0.002], [0.05], [0.01], [0.002], [0.002], [0.01]])
SCORES = {
    "one task": lambda draw, seeds: draw.normal(0.5, 0.1, (1, seeds)),
    "six tasks": lambda draw, seeds: draw.normal(MEANS, 0.08, (6, seeds)),
    "one noisy task": lambda draw, seeds: draw.normal(MEANS, SPREADS, (6, seeds)),
    "skewed": lambda draw, seeds: MEANS - draw.exponential(0.1, (6, seeds)),
    "a quarter fail": lambda draw, seeds: draw.normal(MEANS, 0.03, (6, seeds)) * (draw.random((6, seeds)) > 0.25),
}


@pytest.mark.parametrize(("seeds", "by_seed", "by_deal"), [(2, 0.3, 0), (3, 0.3, 1), (5, 0.1, 1), (10, 0.02, 2)])
def test_95_percent_of_intervals_cover_the_truth(seeds, by_seed, by_deal):
    draw, trials = np.random.default_rng(0).normal, 1500
    samples = draw(0, by_seed, (trials, seeds, 1)) + draw(0, by_deal, (trials, 1, 50)) + draw(0, 1, (trials, seeds, 50))
    low, high = np.transpose([over_seeds(sample, None)["ci95"] for sample in samples])
    assert 0.94 <= np.mean((low <= 0) & (high >= 0)) <= 0.98


def test_an_interval_keeps_a_width_when_every_game_is_won():
    low, high = over_seeds(np.ones((3, 20)), Bounds(-1, 1))["ci95"]
    assert low < 0.8 and high == 1


def test_the_seeds_advised_would_part_the_mean_from_zero():
    assert seeds_needed(np.array([0.0, 1.0, 2.0])) == 7  # t is 2.45 with 7 seeds, below the root of 7
    assert seeds_needed(np.array([-1.0, 1.0])) is None


@pytest.mark.parametrize("kind", SCORES)
def test_intervals_over_tasks_cover_the_truth_at_five_seeds(kind, monkeypatch):
    monkeypatch.setattr("stormagents.evaluation.aggregates._RESAMPLES", 200)
    draw, scores = np.random.default_rng(0), SCORES[kind]
    many, others = scores(draw, 50_000), scores(draw, 50_000) - 0.1
    truths = trim_mean(many.ravel(), 0.25), (many > 0.8).mean(), (many > others).mean()

    def intervals(ours, theirs):
        found = interquartile_mean(ours), share_above(ours, 0.8), probability_of_improvement(ours, theirs)
        return [each.ci95 for each in found]

    low, high = np.array([intervals(scores(draw, 5), scores(draw, 5) - 0.1) for _ in range(400)]).T
    covered = ((truths >= low.T) & (truths <= high.T)).mean(axis=0)
    assert covered.min() >= 0.925  # two standard errors below 95%
    assert np.median(high[0] - low[0]) < 8 * np.std((high[0] + low[0]) / 2)


def test_the_figures_over_tasks_match_a_worked_example():
    ours, theirs = np.array([[0.0, 1, 2, 3], [4, 5, 6, 100]]), np.array([[1.0, 1], [0, 200]])
    assert interquartile_mean(ours).value == (2 + 3 + 4 + 5) / 4
    assert share_above(ours, 4).value == 3 / 8
    assert probability_of_improvement(ours, theirs).value == (2.5 / 4 + 1 / 2) / 2
    assert interquartile_mean(ours[:, :1]).ci95 is None
    low, high = probability_of_improvement(ours + 500, theirs).ci95
    assert low < 0.9 and high == 1


def test_the_cross_play_gaps_interval_covers_the_truth():
    draw = np.random.default_rng(0).normal
    skills = draw(0, 1, (600, 5, 1))
    matrices = skills + 2 * skills.transpose(0, 2, 1) + np.eye(5) * draw(3, 1, (600, 5, 1)) + draw(0, 0.5, (600, 5, 5))
    low, high = np.transpose([cross_play_gap(matrix)["ci95"] for matrix in matrices])
    assert 0.93 <= np.mean((low <= 3) & (high >= 3)) <= 0.99
    assert cross_play_gap(np.array([[4.0, 1], [2, 6]])) == {"self_play": 5, "cross_play": 1.5, "gap": 3.5, "ci95": None}


def test_a_run_that_stopped_early_keeps_its_last_score_and_shortens_no_curve():
    curve = learning_curve([np.array([[10, 1.0], [20, 3.0]]), np.array([[10, 0.0], [20, 1.0], [30, 2.0]])])
    assert [(point["step"], point["mean"]) for point in curve] == [(10, 0.5), (20, 2.0), (30, 2.5)]
    assert curve[0]["ci95"] == pytest.approx([0.5 - 6.353, 0.5 + 6.353], abs=1e-3)
