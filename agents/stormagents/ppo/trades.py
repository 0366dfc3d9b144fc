"""Credit for trades, from the values of an agent that judges them.

A trade moves a seat's chances by a point or two, which the dice drown. A judge's values show it at once.
"""

import numpy as np

from stormagents.agent import Agent
from stormagents.evaluation.values import checked_values
from stormagents.ppo.buffer import Decisions
from stormagents.training.advantages import OPEN
from stormenv import Batch
from stormenv.jit import Array

ANSWERS = ("accept", "reject")


class TradeJudge:
    def __init__(self, agent: Agent, weight: float) -> None:
        self.agent = agent
        self.weight = weight

    def credit(self, decisions: Decisions, latest: Array, batch: Batch, actions: Array) -> None:
        """For the offers that these actions will accept: note the gain of each seat that has decided since the dice."""
        accept, reject = (batch.game.actions.ids[answer] for answer in ANSWERS)
        if not len(rows := np.flatnonzero(actions == accept)):
            return
        offered, entries = batch.states[rows], latest[rows]
        answered = (offered.after(np.full(len(rows), answer)) for answer in (accept, reject))
        taken, refused = (checked_values(self.agent, states, "trades.judge") for states in answered)
        is_due = (entries != OPEN) & (decisions.draws[entries] == batch.games.draws(rows)[:, None])
        decisions.gains[entries[is_due]] += self.weight * (taken - refused)[is_due]
