"""The first half of a TD step: play by the planner, and give each position that was met its lambda-return."""

from typing import NamedTuple

import numpy as np

from stormagents.search.planner import Planner, any_of, best_actions, is_valued
from stormagents.search.successors import afterstates
from stormagents.td.throws import Throws, throws_from
from stormagents.training.league import LEARNER
from stormagents.training.learner import Diverged
from stormagents.training.seating import Seating
from stormenv import CHANCE, StateArray
from stormenv.jit import Array


class Afterstates(NamedTuple):
    states: StateArray
    """The first position after each of the learner's actions for which a value is learnt."""
    rolls: Array
    """Whether dice follow the action."""


class Step(NamedTuple):
    """One move in every game. The fields before `sequel` have a row for each of the learner's decisions."""

    rows: Array
    states: StateArray
    planned: Array
    """Every seat's value under the best plan."""
    greed: Array
    """1 for a best action, and less for an exploring one."""
    sequel: Afterstates | list[Throws]
    """With `exact_chance`, the throws that followed every player's move."""
    ended: Array
    """The rows that were dealt again."""
    endings: Array
    """Every seat's value where those games were left."""
    handed_over: tuple[Array, StateArray] | None = None
    """The rows in which an opponent decides after the learner, and their positions. The learner's plans end there."""


class Exploring(NamedTuple):
    """The config's `exploration` and `temperature` in this round."""

    epsilon: float
    temperature: float


class Examples(NamedTuple):
    states: StateArray
    targets: Array
    """(len(states), num_players)"""
    decisions: int


def play(
    seating: Seating, planner: Planner, throwing: Planner | None, moves: int, exploring: Exploring, td_lambda: float
) -> Examples:
    steps = [_step(seating, planner, throwing, exploring) for _ in range(moves)]
    return examples_of(steps, planner.values(seating.batch.states), td_lambda)


def _step(seating: Seating, planner: Planner, throwing: Planner | None, exploring: Exploring) -> Step:
    batch, rng, deciders = seating.batch, seating.rng, seating.deciders()
    actions, rows = seating.opponents_actions(), np.flatnonzero(deciders == LEARNER)
    states = batch.states_at(rows)
    plans = planner.plan(states)
    if not np.isfinite(plans.values).all():
        raise Diverged("the network's values are not finite")
    actions[rows], greed = _choose(plans.action_values, batch.masks[rows], exploring, rng)

    sequel: Afterstates | list[Throws]
    if throwing:
        sequel = throws_from(batch.states.after(actions), batch.games.deals, throwing)
    else:
        reached = afterstates(states, actions[rows], batch.games.deals[rows])
        sequel = Afterstates(reached, states.after(actions[rows]).to_move == CHANCE)
    seating.settle(batch.step(actions))
    seating.deal_again()
    ended, last = seating.left
    theirs = np.setdiff1d(rows[seating.deciders()[rows] != LEARNER], ended)
    handed_over = (theirs, batch.states_at(theirs)) if len(theirs) else None
    return Step(rows, states, plans.values, greed, sequel, ended, planner.values(last), handed_over)


def _choose(action_values: Array, legal: Array, exploring: Exploring, rng: np.random.Generator) -> tuple[Array, Array]:
    """Give each row's action, and its greed: the probability that the softmax gives it, over that of the best."""
    greed = picks = best_actions(action_values)
    if exploring.temperature:
        regrets = (action_values.max(axis=1, keepdims=True) - action_values) / exploring.temperature
        greed, picks = np.exp(-regrets), best_actions(rng.gumbel(size=regrets.shape) - regrets)
    # Exploration grows with the number of legal actions. Otherwise royale's drop settles on a few spaces for good.
    explores = rng.random(len(legal)) < exploring.epsilon * legal.sum(axis=1)
    actions = any_of(np.where(explores[:, None], legal, picks), rng.integers(2**63, size=len(legal)))
    return actions, greed[np.arange(len(legal)), actions]


def examples_of(steps: list[Step], future: Array, td_lambda: float) -> Examples:
    """Carry `future`, the value of each game's present position, back through the steps as lambda-returns.

    The trace decays by lambda at chance nodes, and not between the decisions of one turn. An exploring action shortens
    it or cuts it, as in Watkins's Q(lambda), so the targets are those of greedy play. A throw that was searched counts
    by its mean, and the outcome that came adds only how far its return differs from its value. That takes the luck out.
    """
    found = []
    for step in reversed(steps):
        future[step.ended] = step.endings
        if step.handed_over:
            found.append((step.handed_over[1], future[step.handed_over[0]]))
        if isinstance(step.sequel, Afterstates):
            at_chance = step.sequel.states.to_move == CHANCE  # any other afterstate is the next decision
            found.append((step.sequel.states[at_chance], future[step.rows][at_chance]))
            trace = step.greed * np.where(step.sequel.rolls, td_lambda, 1.0)
        else:
            for throws in reversed(step.sequel):
                future[throws.rows] = throws.expected + td_lambda * (future[throws.rows] - throws.reached)
                found.append((throws.states, future[throws.rows]))
            trace = step.greed
        future[step.rows] = step.planned + trace[:, None] * (future[step.rows] - step.planned)
        found.append((step.states, future[step.rows]))
    states, targets = StateArray.concatenate(each for each, _ in found), np.concatenate([each for _, each in found])
    valued = is_valued(states)
    return Examples(states[valued], targets[valued], sum(len(step.rows) for step in steps))
