"""Spending a budget of paired rollouts on the moves that a judge would not have played.

Screening rollouts choose which moves to test, and how hard. Fresh ones then test them, and they alone are reported. So
neither the choice nor its luck can make a move look worse than it is.
"""

import dataclasses
import functools
import math
from typing import NamedTuple

import numpy as np

from stormagents.evaluation.evaluator import Evaluator
from stormagents.evaluation.review.judge import Judge
from stormagents.evaluation.statistics import Moments, t_quantile
from stormenv import StateArray
from stormenv.jit import Array

MAX_ROLLOUTS = 2**24
FEWEST_TO_TEST = 32

_FIRST_ROLLOUTS = 8
_UNCLEAR_WITHIN = 2.0
"""A move is screened again while its cost is within so many standard errors of the least."""
_POWER = 1.0
"""A test is sized to clear the least by so many standard errors, if the screening was right."""
_PAIRS_A_CHUNK = 64


class Candidates(NamedTuple):
    """Decisions at which the judge would have played otherwise, the likeliest mistakes first."""

    states: StateArray
    played: Array
    """A row of actions for each, filled up with NO_MOVE."""
    better: Array


class Trials:
    def __init__(self, judge: Judge, candidates: Candidates, least: float, budget: int, evaluator: Evaluator) -> None:
        self.judge, self.candidates, self.least, self.budget = judge, candidates, least, budget
        self.evaluator, self.progress = dataclasses.replace(evaluator, progress=None), evaluator.progress
        self.spent = 0

    def screen(self) -> dict[int, Moments]:
        """Screen as many candidates as a quarter of the budget allows. Another quarter goes on unclear ones."""
        affordable = self.budget // 4 // _FIRST_ROLLOUTS
        samples = {index: Moments() for index in range(min(len(self.candidates.played), affordable))}
        wanted = dict.fromkeys(samples, _FIRST_ROLLOUTS)
        while wanted := _affordable(wanted, self.budget // 2 - self.spent):
            self._play(samples, wanted, "screening")
            upper_bounds = {index: each.mean + _UNCLEAR_WITHIN * each.error for index, each in samples.items()}
            wanted = {
                index: samples[index].count
                for index in sorted(upper_bounds, key=lambda index: -upper_bounds[index])
                if abs(samples[index].mean - self.least) < _UNCLEAR_WITHIN * samples[index].error
            }
        return samples

    def test(self, screened: dict[int, Moments]) -> dict[int, Moments]:
        """Fresh rollouts of the candidates that promise the most confirmed cost for each rollout."""
        costly = {index: each for index, each in screened.items() if each.mean > self.least}
        errors = t_quantile(FEWEST_TO_TEST, max(len(costly), 1)) + _POWER
        needs = {
            index: max(math.ceil(each.variance * (errors / (each.mean - self.least)) ** 2), FEWEST_TO_TEST)
            for index, each in costly.items()
        }
        order, left = sorted(needs, key=lambda index: needs[index] / costly[index].mean), self.budget - self.spent
        chosen = _affordable({index: needs[index] for index in order}, left)
        spare = min(left / max(sum(chosen.values()), 1), 4.0)
        samples = {index: Moments() for index in chosen}
        self._play(samples, {index: int(count * spare) for index, count in chosen.items()}, "testing")
        self._show_progress(self.budget)
        return samples

    def _play(self, samples: dict[int, Moments], wanted: dict[int, int], purpose: str) -> None:
        """Add to the samples. A deal's number holds its candidate's, so no two rollouts of one purpose share dice."""
        deals = np.array(
            [index * MAX_ROLLOUTS + samples[index].count + n for index, count in wanted.items() for n in range(count)]
        )
        firsts = range(0, len(deals), _PAIRS_A_CHUNK)
        work = functools.partial(_costs, self.judge, self.candidates, deals, purpose)
        self._show_progress(self.spent)
        for rows, costs in self.evaluator.chunks("", work, firsts, [self.judge.entrant]):
            for index in np.unique(rows).tolist():
                samples[index].add(costs[rows == index])
            self.spent += len(costs)
            self._show_progress(self.spent)

    def _show_progress(self, done: int) -> None:
        if self.progress:
            self.progress("Reviewing", done, self.budget)


def _costs(judge: Judge, candidates: Candidates, deals: Array, purpose: str, chunk: int) -> tuple[Array, Array]:
    deals = deals[chunk * _PAIRS_A_CHUNK :][:_PAIRS_A_CHUNK]
    rows = deals // MAX_ROLLOUTS
    return rows, judge.costs(candidates.states[rows], candidates.played[rows], candidates.better[rows], deals, purpose)


def _affordable(wanted: dict[int, int], budget: int) -> dict[int, int]:
    """Each in turn, if what is left of the budget covers it."""
    granted = {}
    for index, count in wanted.items():
        if count <= budget:
            granted[index], budget = count, budget - count
    return granted
