"""Spending a budget of paired rollouts on the moves that a judge doubts.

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

_FIRST_LOOK = 8
_BENEFIT_OF_DOUBT = 2.0
"""A move is screened again while its cost is within so many standard errors of the least."""
_POWER = 1.0
"""A test is sized to clear the least by so many standard errors, if the screening was right."""
_PAIRS_A_CHUNK = 64


class Doubts(NamedTuple):
    """Decisions at which the judge would have played otherwise, the likeliest mistakes first."""

    states: StateArray
    played: Array
    """A row of actions for each, filled up with NO_MOVE."""
    better: Array


class Trials:
    def __init__(self, judge: Judge, doubts: Doubts, least: float, budget: int, evaluator: Evaluator) -> None:
        self.judge, self.doubts, self.least, self.budget = judge, doubts, least, budget
        self.evaluator, self.progress = dataclasses.replace(evaluator, progress=None), evaluator.progress
        self.spent = 0

    def screen(self) -> dict[int, Moments]:
        """A look at as many doubts as a quarter of the budget allows. Another quarter goes on unclear ones."""
        samples = {doubt: Moments() for doubt in range(min(len(self.doubts.played), self.budget // 4 // _FIRST_LOOK))}
        wanted = dict.fromkeys(samples, _FIRST_LOOK)
        while wanted := _affordable(wanted, self.budget // 2 - self.spent):
            self._play(samples, wanted, "screening")
            hopes = {doubt: each.mean + _BENEFIT_OF_DOUBT * each.error for doubt, each in samples.items()}
            wanted = {
                doubt: samples[doubt].count
                for doubt in sorted(hopes, key=lambda doubt: -hopes[doubt])
                if abs(samples[doubt].mean - self.least) < _BENEFIT_OF_DOUBT * samples[doubt].error
            }
        return samples

    def test(self, screened: dict[int, Moments]) -> dict[int, Moments]:
        """Fresh rollouts of the doubts that promise the most confirmed cost for each rollout."""
        costly = {doubt: each for doubt, each in screened.items() if each.mean > self.least}
        errors = t_quantile(FEWEST_TO_TEST, max(len(costly), 1)) + _POWER
        needs = {
            doubt: max(math.ceil(each.variance * (errors / (each.mean - self.least)) ** 2), FEWEST_TO_TEST)
            for doubt, each in costly.items()
        }
        order, left = sorted(needs, key=lambda doubt: needs[doubt] / costly[doubt].mean), self.budget - self.spent
        chosen = _affordable({doubt: needs[doubt] for doubt in order}, left)
        spare = min(left / max(sum(chosen.values()), 1), 4.0)
        samples = {doubt: Moments() for doubt in chosen}
        self._play(samples, {doubt: int(count * spare) for doubt, count in chosen.items()}, "testing")
        self._tell(self.budget)
        return samples

    def _play(self, samples: dict[int, Moments], wanted: dict[int, int], purpose: str) -> None:
        """Add to the samples. A deal's number holds its doubt's, so no two rollouts of one purpose share dice."""
        deals = np.array(
            [doubt * MAX_ROLLOUTS + samples[doubt].count + n for doubt, count in wanted.items() for n in range(count)]
        )
        firsts = range(0, len(deals), _PAIRS_A_CHUNK)
        work = functools.partial(_costs, self.judge, self.doubts, deals, purpose)
        self._tell(self.spent)
        for doubts, costs in self.evaluator.chunks("", work, firsts, [self.judge.entrant]):
            for doubt in np.unique(doubts).tolist():
                samples[doubt].add(costs[doubts == doubt])
            self.spent += len(costs)
            self._tell(self.spent)

    def _tell(self, done: int) -> None:
        if self.progress:
            self.progress("Reviewing", done, self.budget)


def _costs(judge: Judge, doubts: Doubts, deals: Array, purpose: str, chunk: int) -> tuple[Array, Array]:
    deals = deals[chunk * _PAIRS_A_CHUNK :][:_PAIRS_A_CHUNK]
    rows = deals // MAX_ROLLOUTS
    return rows, judge.costs(doubts.states[rows], doubts.played[rows], doubts.better[rows], deals, purpose)


def _affordable(wanted: dict[int, int], budget: int) -> dict[int, int]:
    """Each in turn, if what is left of the budget covers it."""
    granted = {}
    for doubt, count in wanted.items():
        if count <= budget:
            granted[doubt], budget = count, budget - count
    return granted
