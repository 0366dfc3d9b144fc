"""Luck correction, after AIVAT (Burch et al., 2018).

A node's luck is the value of the move that came, less the expected value of the moves that could have come. Its mean is
zero whatever the values are, so taking it from the return changes only the variance.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from stormagents.evaluation.nodes import Nodes, move_weights, walk
from stormagents.evaluation.playing import Played, RowFault
from stormagents.evaluation.probabilities import has_probabilities, probabilities
from stormagents.evaluation.values import Values
from stormenv import CHANCE
from stormenv.jit import Array


def luck_in(played: Played, agents: Sequence[Any], seats: Array, values: Values) -> Array:
    """How much luck the seat had in each game, from the dice and from agents that give their probabilities."""
    luck = np.zeros(len(seats))
    for nodes in walk(played, seats, decisions=values.corrects_decisions):
        luck += luck_at(nodes, _odds(played, agents, nodes), seats, values)
    return luck


def luck_at(nodes: Nodes, odds: Array, seats: Array, values: Values) -> Array:
    """Each game's luck at these of its nodes, given the probability of each move there."""
    return np.bincount(nodes.rows, values.luck(nodes.states, seats[nodes.rows], odds, nodes.moves), len(seats))


def _odds(played: Played, agents: Sequence[Any], nodes: Nodes) -> Array:
    """Each move's probability. An agent that gives none is taken to be sure of its move, so it adds no luck.

    In a game with secrets an agent chose from a sample, and its probabilities are those in that very sample.
    """
    game, movers = played.game, nodes.states.to_move
    odds = move_weights(nodes.states)
    decisions = np.flatnonzero(movers != CHANCE)
    deciders = played.seating[nodes.rows[decisions], movers[decisions]]
    for index, agent in enumerate(agents):
        theirs = decisions[deciders == index]
        odds[theirs] = 0
        if not len(theirs) or not has_probabilities(agent):
            odds[theirs, nodes.moves[theirs]] = 1
            continue
        seen = nodes.states[theirs].resample(movers[theirs], nodes.samples[theirs])
        try:
            odds[theirs, : game.num_actions] = probabilities(agent, seen)
            if not (taken := odds[theirs, nodes.moves[theirs]]).all():
                raise RowFault(taken.argmin(), "played a move to which its `probabilities` give no chance")
        except RowFault as fault:
            node = theirs[fault.row]
            earlier = int(np.sum((nodes.rows[decisions] == nodes.rows[node]) & (decisions < node)))
            raise played.fault(nodes.rows[node], str(fault), earlier) from fault.__cause__
    return odds
