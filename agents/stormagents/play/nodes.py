"""One position of a live game, with its dice, and how an agent is asked about it."""

from typing import NamedTuple

import numpy as np

from stormagents.agent import Agent
from stormenv import TERMINAL, State, StateArray
from stormenv.core import engine
from stormenv.drawing import Form
from stormenv.jit import Record


class Node(NamedTuple):
    state: State
    deal: Record
    """How many dice have been used. It is kept with each position, so undoing a move does not change the dice."""
    move: str
    """The move that led here."""
    previous: "Node | None" = None
    form: Form | None = None
    """The form that a person is halfway through here."""

    @property
    def is_choice(self) -> bool:
        return len(self.state.legal_actions()) > 1

    @property
    def seen(self) -> State:
        """The position as an agent is handed it: resampled for the deciding seat, as in a batch."""
        seat = self.state.to_move
        return self.state.resample(seat, engine.noise_key(self.deal, seat, engine.SAMPLES))

    def after(self, move: int | str | None) -> "Node":
        """The next node. With no move, chance plays or the only legal action is taken."""
        state, deal = self.state.clone(), self.deal.copy()
        if (due := engine.automatic_move(state.record, state.game.rules, deal)) >= 0:
            move = due if move is None else move
        elif state.to_move != TERMINAL:
            deal.decisions[state.to_move] += 1
        state.apply(move)  # type: ignore[arg-type]
        return Node(state, deal, move if isinstance(move, str) else self.state.move_names[move], self)  # type: ignore[index]

    def player_of(self, agent: Agent) -> Agent:
        """The agent or, if it has memory, a new player that has been asked about this seat's earlier decisions."""
        seat, node, earlier = self.state.to_move, self.previous, []
        while node is not None and agent.has_memory:
            if node.state.to_move == seat and node.is_choice:
                earlier.append(node)
            node = node.previous
        player = agent.begin(seat)
        for node in reversed(earlier):
            node.answer_of(player)
        return player

    def choice_of(self, agent: Agent) -> int:
        """The action that the agent takes here."""
        return self.answer_of(self.player_of(agent))

    def answer_of(self, player: Agent) -> int:
        """The action that a player takes here. Its randomness is keyed as in a batch, so it repeats after an undo."""
        key = engine.noise_key(self.deal, self.state.to_move, player.key)
        return int(player.decide(StateArray(self.state.game, [self.seen]), np.array([key]))[0])
