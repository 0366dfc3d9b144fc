"""What an agent makes of a position: its probabilities, its choice, and each seat's prospects."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from stormagents.baselines import scripts_for
from stormagents.baselines.scripted import Scripted
from stormagents.play.live_game import Node
from stormagents.play.roster import Roster
from stormagents.play.words import label
from stormenv import TERMINAL, Batch, Game, State, StateArray
from stormenv.drawing import scene_of
from stormenv.jit import Array

ROLLOUTS = 48
MOST_ROLLOUT_CYCLES = 400
MOST_POINTS = 240
MOST_ROLLOUT_POINTS = 32


class Opinion(NamedTuple):
    name: str
    label: str
    probability: float | None
    cost: float | None
    """The expected return that the move gives up against perfect play, where the game is solved."""


class Adviser:
    """An agent asked about one game. It remembers prospects, so a graph is worked out only where the game grew."""

    def __init__(self, roster: Roster, game: Game, name: str) -> None:
        self.name, self.game, self._roster = name, game, roster
        self._agent: Any = roster.agent(name, game)
        self._has_values = (
            callable(getattr(self._agent, "values", None)) and "trained_reward" not in self._agent.about()
        )
        self._roller = self._agent if isinstance(self._agent, Scripted) else Scripted(list(scripts_for(game))[-1], game)
        self._known: dict[bytes, Array] = {}

    @property
    def measure(self) -> str:
        return "expected score" if self.game.cooperative else "chance of winning"

    @property
    def method(self) -> str:
        if self._has_values:
            return f"by the values of {self.name}"
        return f"from {ROLLOUTS} games played on by {self._roller.name.removesuffix('-v0')}"

    def opinions(self, node: Node) -> list[Opinion]:
        """Every legal action, with the agent's favourite first."""
        state, legal = node.state, node.state.legal_actions()
        if not legal:
            return []
        player = node.player_of(self._agent)
        chances = player.probabilities(state) if hasattr(player, "probabilities") else None
        costs = None
        if "optimal" in self._roster.names(self.game):
            worth = self._roster.agent("optimal", self.game).action_values(state)
            costs = {action: float(max(worth[other] for other in legal) - worth[action]) for action in legal}
        liking = np.arange(self.game.num_actions) == node.choice_of(self._agent) if chances is None else chances
        return [
            Opinion(
                self.game.action_names[action],
                label(state, action),
                None if chances is None else float(chances[action]),
                None if costs is None else costs[action],
            )
            for action in sorted(legal, key=lambda action: (-float(liking[action]), costs[action] if costs else 0))
        ]

    def plan(self, node: Node, action: str) -> str:
        """An action's label. If it opens a form, the actions with which the agent would fill that in follow."""
        form, seat = scene_of(node.state).forms.get(action), node.state.to_move
        steps, node = [label(node.state, action)], node.after(action)
        while form and node.move != form.last and node.state.to_move == seat:
            choice = node.choice_of(self._agent)
            step, node = label(node.state, choice), node.after(choice)
            steps.append(step[0].lower() + step[1:])
        return ", ".join(steps)

    def prospects(self, states: Sequence[State]) -> Array:
        """(len(states), num_players) in the `measure`. A shared win counts as its share."""
        if new := {bytes(state): state for state in states if bytes(state) not in self._known}:
            unknown = StateArray(self.game, new.values())
            returns, playing = unknown.returns(), unknown.to_move != TERMINAL
            if playing.any():
                estimates = (self._agent.values if self._has_values else self._rolled_out)(unknown[playing])
                returns[playing] = np.where(unknown[playing].finished(), returns[playing], estimates)
            self._known.update(zip(new, returns, strict=True))
        returns = np.array([self._known[bytes(state)] for state in states])
        return returns if self.game.cooperative else np.clip(self.game.return_to_share(returns), 0, 1)

    def history(self, states: Sequence[State]) -> tuple[list[int], Array]:
        """Evenly spread places among the states, and the prospects there. Few are new when the game has grown."""
        most = MOST_POINTS if self._has_values else MOST_ROLLOUT_POINTS
        stride = 2 ** max(0, math.ceil(math.log2(len(states) / most)))
        places = [*range(0, len(states) - 1, stride), len(states) - 1]
        return places, self.prospects([states[place] for place in places])

    def _rolled_out(self, states: StateArray) -> Array:
        """Every position meets the same ROLLOUTS sets of dice, none of them the real game's."""
        size, games = len(states) * ROLLOUTS, np.arange(ROLLOUTS)
        batch = Batch(self.game, size, autoreset=False, purpose="prospects", threads=1)
        returns = np.zeros((size, self.game.num_players))
        for index, state in enumerate(states):
            returns += batch.deal(index * ROLLOUTS + games, games, state).rewards
        for _ in range(MOST_ROLLOUT_CYCLES * self.game.num_players):
            if not len(rows := np.flatnonzero(batch.to_move != TERMINAL)):
                break
            returns += batch.step(self._roller.act_batch(batch, rows), rows).rewards
        if len(rows := np.flatnonzero(batch.to_move != TERMINAL)) and self.game.definition.potential:
            for seat in range(self.game.num_players):
                paid = returns[rows, seat]
                returns[rows, seat] = np.where(paid != 0, paid, batch.potentials(rows, np.full(len(rows), seat)))
        return returns.reshape(len(states), ROLLOUTS, -1).mean(axis=1)


def default_adviser(roster: Roster, game: Game) -> str:
    names = roster.names(game)
    return next(name for name in (*roster.named, "optimal", "expert", names[0]) if name in names)


def amount(game: Game, prospect: float) -> str:
    return f"{prospect:.2f}" if game.cooperative else f"{prospect:.0%}"
