"""Exact grades: an agent's expected score in a solved game, and where it loses the rest.

The chance of reaching each position is pushed through the solver's graph. A move's cost is the optimal value before it
less the optimal value after it. Weighted by how often their moves are made, costs add up to the gap to the optimum.
"""

from typing import Any

import numpy as np

from stormagents.agent import Agent, as_agent
from stormagents.search.planner import TIE
from stormagents.search.solver import Solution, solve
from stormenv import TERMINAL, Game, StateArray
from stormenv.core.players import Fault
from stormenv.core.state_array import over
from stormenv.io import InputError, checked_whole, require
from stormenv.jit import Array

GRADE_FORMAT = 1

_NODES_A_CALL = 8192


def grade(agent: Any, game: Game, mistakes: int = 10) -> dict[str, Any]:
    """Grade a team of copies of the agent, with no sampling. The result is in JSON's types."""
    checked_whole("mistakes", mistakes, 0, 10_000)
    agent = as_agent(agent, methods=["act", "probabilities"])
    agent.check_game(game)
    require(agent.has_probabilities, f"{agent.name} has no probabilities(state), which an exact grade needs")
    solution = solve(game)
    graph, values, states = solution.graph, solution.values, over(game, solution.graph.states)
    reach, flow = _play(agent, states, solution)

    endings = graph.states["to_move"] == TERMINAL
    score = float(np.sum(reach[endings] * values[endings]))
    decisions = np.flatnonzero((graph.states["to_move"] >= 0) & (reach > 0))
    owners, edges = solution.edges_of(decisions)
    nodes, moves, flows = decisions[owners], graph.move[edges], flow[edges]
    costs = values[nodes] - values[graph.child[edges]]
    wrong = costs > TIE
    losses = flows * costs * wrong
    best = np.zeros(len(decisions), np.int64)
    best[owners[~wrong]] = moves[~wrong]
    best = best[owners]

    def mistake(index: int) -> dict[str, Any]:
        state = states[int(nodes[index])]
        return {
            "position": state.describe(),
            "state": state.to_dict(),
            "move": game.action_names[moves[index]],
            "best_move": game.action_names[best[index]],
            "position_probability": float(reach[nodes[index]]),
            "move_probability": float(flows[index] / reach[nodes[index]]),
            "cost": float(costs[index]),
            "expected_loss": float(losses[index]),
        }

    names, count = game.action_names, game.num_actions
    by_pair = np.bincount(best + count * moves.astype(np.int64), losses)
    return {
        "format": GRADE_FORMAT,
        "expected_score": score,
        "optimal_value": solution.optimal_value,
        "share_of_optimum": score / solution.optimal_value if solution.optimal_value > 0 else None,
        "states": solution.states,
        "decisions_per_game": float(flows.sum()),
        "mistakes_per_game": float(flows[wrong].sum()),
        "mistakes": [mistake(index) for index in _largest(losses, mistakes)],
        "loss_by_move": [
            {"move": names[pair // count], "best_move": names[pair % count], "expected_loss": float(by_pair[pair])}
            for pair in _largest(by_pair, len(by_pair))
        ],
    }


def _play(agent: Agent, states: StateArray, solution: Solution) -> tuple[Array, Array]:
    """The chance that a game passes through each node, and along each edge. The agent is asked only where it can be."""
    graph, order = solution.graph, solution.order
    reach, flow = np.zeros(solution.states), np.zeros(len(graph.child))
    reach[0] = 1.0
    for layer in np.split(order, np.flatnonzero(np.diff(solution.depth[order])) + 1):
        reached = layer[reach[layer] > 0].astype(np.int64)
        for start in range(0, len(reached), _NODES_A_CALL):
            nodes = reached[start : start + _NODES_A_CALL]
            deciding = graph.states["to_move"][nodes] >= 0
            owners, edges = solution.edges_of(nodes)
            shares = graph.chance[edges]
            if deciding.any():
                chosen, rows = deciding[owners], deciding.cumsum() - 1
                policy = _policy(agent, states[nodes[deciding]])
                shares[chosen] = policy[rows[owners[chosen]], graph.move[edges[chosen]]]
            flow[edges] = reach[nodes[owners]] * shares
            np.add.at(reach, graph.child[edges], flow[edges])
    return reach, flow


def _policy(agent: Agent, states: StateArray) -> Array:
    try:
        return agent.distributions(states)
    except Fault as fault:
        position = states[fault.row].describe()
        raise InputError(f"{agent.name} {fault}, in this position:\n{position}") from fault.__cause__


def _largest(amounts: Array, most: int) -> Array:
    """Where the largest positive amounts are, largest first."""
    positive = np.flatnonzero(amounts > 0)
    return positive[np.argsort(-amounts[positive], kind="stable")[:most]]
