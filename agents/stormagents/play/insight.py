"""What an agent makes of a decision: its probabilities, its choice and its own estimate."""

from typing import NamedTuple

import numpy as np

from stormagents.agent import Agent
from stormagents.play.nodes import Node
from stormagents.play.roster import OPTIMAL, Roster
from stormagents.play.words import label
from stormenv import StateArray
from stormenv.drawing import scene_of


class Opinion(NamedTuple):
    name: str
    label: str
    probability: float | None
    cost: float | None
    """The expected return that the move gives up against perfect play, where the game is solved."""


class Advice(NamedTuple):
    opinions: list[Opinion]
    """Every legal action, with the agent's favourite first."""
    plan: str
    """The favourite's label. If it opens a form, the actions with which the agent would fill that in follow."""
    remark: str


def advice(roster: Roster, name: str, node: Node, viewer: int | None) -> Advice:
    """The agent sees what the deciding seat does, and tells no other seat."""
    agent, seat = roster.agent(name, node.state.game), node.state.to_move
    if seat < 0:
        return Advice([], "", "")
    if viewer not in (None, seat):
        return Advice([], "", f"Player {seat}'s choices are its secret.")
    opinions = _opinions(roster, agent, node)
    return Advice(opinions, _plan(agent, node, opinions[0].name), _own_estimate(roster, name, agent, node))


def _opinions(roster: Roster, agent: Agent, node: Node) -> list[Opinion]:
    state, game, legal = node.seen, node.state.game, node.state.legal_actions()
    player = node.player_of(agent)
    probabilities = player.distributions(StateArray(game, [state]))[0] if player.has_probabilities else None
    costs = None
    if OPTIMAL in roster.names(game):
        worth = roster.agent(OPTIMAL, game).action_values(state)
        costs = {action: float(max(worth.values()) - worth[action]) for action in legal}
    preference = np.arange(game.num_actions) == node.answer_of(player) if probabilities is None else probabilities
    return [
        Opinion(
            game.action_names[action],
            label(state, action),
            None if probabilities is None else float(probabilities[action]),
            None if costs is None else costs[action],
        )
        for action in sorted(legal, key=lambda action: (-float(preference[action]), costs[action] if costs else 0))
    ]


def _plan(agent: Agent, node: Node, action: str) -> str:
    form, seat = scene_of(node.state).forms.get(action), node.state.to_move
    steps, node = [label(node.seen, action)], node.after(action)
    while form and node.move != form.last and node.state.to_move == seat:
        choice = node.choice_of(agent)
        step, node = label(node.seen, choice), node.after(choice)
        steps.append(step[0].lower() + step[1:])
    return ", ".join(steps)


def _own_estimate(roster: Roster, name: str, agent: Agent, node: Node) -> str:
    """A critic's value for the seat to move, which is the one that it was trained to give."""
    game, seat = node.state.game, node.state.to_move
    if name == roster.judge(game) or not agent.has_values:
        return ""
    if name in roster.untrained(game):
        return "It learnt under other options, so its own critic is left out."
    if "trained_reward" in agent.about():
        return ""
    value = agent.values(StateArray(game, [node.seen]))[0, seat]
    if game.cooperative:
        return f"Its own critic expects a score of {value:.2f}."
    return f"Its own critic gives player {seat} a chance of {np.clip(game.return_to_share(value), 0, 1):.0%}."
