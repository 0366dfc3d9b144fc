"""Luck correction, after AIVAT (Burch et al., 2018).

A node's luck is the value of the move that came, less the expected value of the moves that could have come. Its mean is
zero whatever the values are, so taking it from the return changes only the variance.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from stormagents.agent import MixedAgent
from stormagents.evaluation.nodes import Nodes, move_weights, walk
from stormagents.evaluation.playing import Foul, Played
from stormagents.evaluation.values import Values, weighted_values
from stormenv import CHANCE, Game
from stormenv.jit import Array

_TOLERANCE = 1e-4


def luck_in(played: Played, agents: Sequence[Any], seats: Array, values: Values) -> Array:
    """How much luck the seat had in each game, from the dice and from agents that give their probabilities."""
    luck = np.zeros(len(seats))
    for nodes in walk(played, seats):
        surprise = -_odds(played, agents, nodes)
        surprise[np.arange(len(surprise)), nodes.moves] += 1
        each = weighted_values(nodes.states, seats[nodes.rows], surprise, values)
        luck += np.bincount(nodes.rows, each, len(seats))
    return luck


def _odds(played: Played, agents: Sequence[Any], nodes: Nodes) -> Array:
    """Each move's probability. An agent that gives none is taken to be sure of its move, so it adds no luck."""
    game, movers = played.game, nodes.states.to_move
    odds = move_weights(nodes.states)
    decisions = np.flatnonzero(movers != CHANCE)
    deciders = played.seating[nodes.rows[decisions], movers[decisions]]
    for index, agent in enumerate(agents):
        theirs = decisions[deciders == index]
        legal = odds[theirs, : game.num_actions] > 0
        odds[theirs] = 0
        if not len(theirs) or not callable(getattr(agent, "probabilities", None)):
            odds[theirs, nodes.moves[theirs]] = 1
            continue
        try:
            odds[theirs, : game.num_actions] = _checked(
                _probabilities(agent, game, nodes, theirs), legal, nodes, theirs
            )
        except Foul as foul:
            row = nodes.rows[foul.row]
            earlier = int(np.sum((nodes.rows[decisions] == row) & (decisions < foul.row)))
            raise played.fault(row, str(foul), earlier) from foul.__cause__
    return odds


def _probabilities(agent: Any, game: Game, nodes: Nodes, rows: Array) -> Array:
    if isinstance(agent, MixedAgent):
        return np.asarray(agent.distributions(nodes.states[rows]), float)
    given = np.empty((len(rows), game.num_actions))
    for position, row in enumerate(rows):
        try:
            answer = np.asarray(agent.probabilities(nodes.states[row]), float)
        except (Exception, SystemExit) as error:
            raise Foul.raised(row, error) from error
        if answer.shape != (game.num_actions,):
            raise Foul(row, f"gave probabilities of shape {answer.shape}, not one for each of {game.num_actions} ids")
        given[position] = answer
    return given


def _checked(given: Array, legal: Array, nodes: Nodes, rows: Array) -> Array:
    kept = np.where(legal, given, 0.0)
    totals = kept.sum(axis=1)
    sound = (abs(totals - 1) < _TOLERANCE) & (abs(given - kept).sum(axis=1) < _TOLERANCE) & (kept >= 0).all(axis=1)
    if not sound.all():
        raise Foul(rows[sound.argmin()], "gave probabilities that are not a distribution over the legal actions")
    possible = kept[np.arange(len(rows)), nodes.moves[rows]] > 0
    if not possible.all():
        raise Foul(rows[possible.argmin()], "played a move to which its `probabilities` give no chance")
    return kept / totals[:, None]
