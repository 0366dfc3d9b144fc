import math

import numpy as np
import pytest
from scipy import stats

from stormagents.evaluation.ratings import ELO, rate
from stormagents.evaluation.statistics import Bounds, Moments, mean_interval, raw_interval

SHARE = Bounds(0.0, 1.0)


def test_moments_merged_in_chunks_equal_those_of_the_whole():
    values, moments = np.random.default_rng(0).normal(1e6, 2, 1000), Moments()
    for chunk in np.split(values, [1, 1, 300]):
        moments.add(chunk)
    assert (moments.mean, moments.variance) == pytest.approx((values.mean(), values.var(ddof=1)))


def test_independent_games_get_wilsons_interval():
    wilson = stats.binomtest(900, 3000).proportion_ci(method="wilson")
    assert raw_interval(Moments.of(np.arange(3000) < 900), SHARE) == pytest.approx(tuple(wilson), abs=2e-5)


def test_a_score_gets_students_interval():
    scores = np.array([0.0, 5, 9, 12, 14, 20])
    expected = stats.ttest_1samp(scores, 0).confidence_interval()
    assert mean_interval(Moments.of(scores), None) == pytest.approx(tuple(expected))


def test_winning_every_game_keeps_the_exact_binomial_width():
    exact = stats.binomtest(50, 50).proportion_ci(method="exact")
    assert raw_interval(Moments.of(np.ones(50)), SHARE) == pytest.approx(tuple(exact))


@pytest.mark.parametrize(("chance", "tied", "most"), [(0.3, 0.0, 0.97), (0.3, 0.8, 0.97), (0.99, 0.3, 0.995)])
def test_intervals_cover_when_a_rotations_games_go_together(chance, tied, most):
    generator = np.random.default_rng(1)
    wins = generator.random((2000, 100, 4)) < chance
    wins = np.where(generator.random((2000, 100, 1)) < tied, wins[..., :1], wins)
    intervals = [raw_interval(Moments.of(deals), SHARE) for deals in wins.mean(axis=2)]
    assert 0.935 < np.mean([low <= chance <= high for low, high in intervals]) < most


@pytest.mark.parametrize("seats", [2, 4])
def test_rating_intervals_cover_known_strengths_when_pairings_share_their_luck(seats):
    generator, strengths = np.random.default_rng(2), np.array([0.9, -0.2, -0.7])
    pairs = np.array([(a, b) for a in range(3) for b in range(3) if a < b or (a > b and seats > 2)])
    odds = np.exp(strengths[pairs[:, 0]] - strengths[pairs[:, 1]])
    chances, covered = odds / (odds + seats - 1), []
    for _ in range(400):
        wins = (generator.random((150, seats)) < chances[:, None, None]).mean(axis=2)
        _, (low, high) = rate(3, pairs, wins, seats).estimate(np.eye(3)[0])
        covered.append(low <= ELO * strengths[0] <= high)
    assert 0.92 < np.mean(covered) < 0.98


def test_three_wins_in_four_is_191_points():
    ratings = rate(2, np.array([[0, 1]]), np.tile([1.0, 0.5], (1, 50_000)), 2)
    assert ratings.points == pytest.approx(np.array([1, -1]) * 200 * math.log10(3), abs=0.01)


@pytest.mark.parametrize("seats", [2, 7])
def test_a_ladder_of_clean_sweeps_has_finite_ratings_in_order_with_a_width(seats):
    pairs = np.array([(a, b) for a in range(5) for b in range(5) if a != b])
    ratings = rate(5, pairs, np.repeat((pairs[:, :1] < pairs[:, 1:]) * 1.0, 500, axis=1), seats)
    assert (np.diff(ratings.points) < -400).all()
    _, (low, high) = ratings.estimate(np.eye(5)[0])
    assert 100 < high - low < 5000
