"""The first half of a TD step: play by the planner, and give each position that was met its lambda-return."""

from typing import NamedTuple

import numpy as np

from stormagents.search.planner import Planner, any_of, best_actions, is_valued
from stormagents.search.successors import afterstates
from stormagents.training.league import LEARNER
from stormagents.training.learner import Diverged
from stormagents.training.seating import Seating
from stormenv import CHANCE, StateArray
from stormenv.jit import Array


class Step(NamedTuple):
    """One move in every game. All but the last two fields have a row for each of the learner's decisions."""

    rows: Array
    states: StateArray
    planned: Array
    """Every seat's value under the best plan."""
    is_greedy: Array
    rolls: Array
    """Whether dice follow the action."""
    afterstates: StateArray
    """The first position after the action for which a value is learnt."""
    ended: Array
    """The rows that were dealt again."""
    endings: Array
    """Every seat's value where those games were left."""


class Examples(NamedTuple):
    states: StateArray
    targets: Array
    """(len(states), num_players)"""
    decisions: int


def play(seating: Seating, planner: Planner, moves: int, exploration: float, td_lambda: float) -> Examples:
    steps = [_step(seating, planner, exploration) for _ in range(moves)]
    return examples_of(steps, planner.values(seating.batch.states), td_lambda)


def _step(seating: Seating, planner: Planner, exploration: float) -> Step:
    batch, rng, deciders = seating.batch, seating.rng, seating.deciders()
    actions, rows = seating.opponents_actions(), np.flatnonzero(deciders == LEARNER)
    states = batch.states_at(rows)
    plans = planner.plan(states)
    if not np.isfinite(plans.values).all():
        raise Diverged("the network's values are not finite")
    # Exploration grows with the number of legal actions. Otherwise royale's drop settles on a few spaces for good.
    best, legal = best_actions(plans.action_values), batch.masks[rows]
    explores = rng.random(len(rows)) < exploration * legal.sum(axis=1)
    actions[rows] = any_of(np.where(explores[:, None], legal, best), rng.integers(2**63, size=len(rows)))

    rolls = states.after(actions[rows]).to_move == CHANCE
    reached = afterstates(states, actions[rows], batch.games.deals[rows])
    seating.settle(batch.step(actions))
    seating.deal_again()
    ended, last = seating.left
    is_greedy = best[np.arange(len(rows)), actions[rows]]
    return Step(rows, states, plans.values, is_greedy, rolls, reached, ended, planner.values(last))


def examples_of(steps: list[Step], future: Array, td_lambda: float) -> Examples:
    """Carry `future`, the value of each game's present position, back through the steps as lambda-returns.

    The trace decays by lambda at chance nodes, and not between the decisions of one turn. An exploring action cuts it,
    as in Watkins's Q(lambda), so the targets are those of greedy play.
    """
    states, targets = [], []
    for step in reversed(steps):
        future[step.ended] = step.endings
        following = future[step.rows]
        trace = step.is_greedy * np.where(step.rolls, td_lambda, 1.0)
        future[step.rows] = step.planned + trace[:, None] * (following - step.planned)
        # Any other afterstate is the next decision.
        valued, at_chance = is_valued(step.states), step.afterstates.to_move == CHANCE
        states += [step.states[valued], step.afterstates[at_chance]]
        targets += [future[step.rows][valued], following[at_chance]]
    return Examples(StateArray.concatenate(states), np.concatenate(targets), sum(len(step.rows) for step in steps))
