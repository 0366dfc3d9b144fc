"""Luck correction, after AIVAT (Burch et al., 2018).

A node's luck is the value of the move that came, less the expected value of the moves that could have come. Its mean is
zero whatever the values are, so taking it from the return changes only the variance.
"""

import numpy as np

from stormagents.agent import Agent
from stormagents.evaluation.nodes import Nodes, move_weights, walk
from stormagents.evaluation.playing import Played
from stormagents.evaluation.values import Correction, expected_returns
from stormagents.search.planner import Planner, is_valued
from stormenv import CHANCE
from stormenv.core.players import Fault
from stormenv.jit import Array


def luck_in(played: Played, seats: Array, correction: Correction, agents: list[Agent] | None = None) -> Array:
    """How much luck the seat had in each game: from the dice, and from the random choices of `agents`, if given."""
    luck = np.zeros(len(seats))
    for nodes in walk(played, seats, decisions=bool(agents)):
        probs = _move_probabilities(played, agents or [], nodes)
        found = correction.luck(nodes.states, seats[nodes.rows], probs, nodes.moves)
        luck += np.bincount(nodes.rows, found, len(seats))
    return luck


def luck_of_throws(played: Played, seats: Array, planner: Planner) -> Array:
    """Give the luck of the dice by a planner's value, which is quicker for taking all the dice of a throw at once.

    The planner leaves out a throw's negligible outcomes, so the mean of this is only nearly zero.
    """
    luck, throwing = np.zeros(len(seats)), planner.throwing()
    for nodes in walk(played, seats, decisions=False):
        reached = nodes.states.after(nodes.moves)
        ends = (reached.to_move != CHANCE) | is_valued(reached) | (np.diff(nodes.rows, append=-1) != 0)
        rows = nodes.rows[ends]
        expected = expected_returns(lambda states: throwing.plan(states).values, nodes.states[np.roll(ends, 1)])
        gains = expected_returns(throwing.values, reached[ends]) - expected
        luck += np.bincount(rows, gains[np.arange(len(rows)), seats[rows]], len(seats))
    return luck


def _move_probabilities(played: Played, agents: list[Agent], nodes: Nodes) -> Array:
    """Each move's probability. An agent that gives none is taken to be sure of its move, so it adds no luck.

    In a game with secrets an agent chose from a sample, and its probabilities are those in that very sample.
    """
    game, movers = played.game, nodes.states.to_move
    probs = move_weights(nodes.states)
    decisions = np.flatnonzero(movers != CHANCE)
    deciders = played.seating[nodes.rows[decisions], movers[decisions]]
    probs[decisions] = 0
    for index, agent in enumerate(agents):
        if not (len(theirs := decisions[deciders == index]) and agent.has_probabilities):
            continue
        try:
            seen = nodes.states[theirs].resample(movers[theirs], nodes.samples[theirs])
            probs[theirs, : game.num_actions] = agent.distributions(seen)
            if not (taken := probs[theirs, nodes.moves[theirs]]).all():
                raise Fault(taken.argmin(), "played a move to which its `probabilities` give no chance")
        except Fault as fault:
            node = theirs[fault.row]
            earlier = int(np.sum((nodes.rows[decisions] == nodes.rows[node]) & (decisions < node)))
            raise played.fault(nodes.rows[node], str(fault), earlier) from fault.__cause__
    return probs
