"""Exact grades: an agent's expected score in a solved game, and where it loses the rest.

The chance of reaching each position is pushed through the solver's graph. A move's cost is the optimal value before it
less the optimal value after it. Weighted by how often their moves are made, costs add up to the gap to the optimum.
"""

from typing import Any

import numpy as np
from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from stormagents.agent import MixedAgent
from stormagents.search.solver import TIE, Solution, solve
from stormenv import TERMINAL, Game, State
from stormenv.core.state_array import over
from stormenv.io import InputError, checked_whole
from stormenv.jit import Array

GRADE_FORMAT = 1

_NODES_A_CALL = 8192
_ROUNDING = 1e-4
"""How far probabilities may be from summing to 1 over the legal actions."""
_SHOWN = 5


def grade(agent: Any, game: Game, mistakes: int = 10) -> dict[str, Any]:
    """Grade a team of copies of the agent, with no sampling. The result is in JSON's types."""
    checked_whole("mistakes", mistakes, 0, 10_000)
    if isinstance(agent, MixedAgent):
        agent.check_game(game)
    elif not callable(getattr(agent, "probabilities", None)):
        raise InputError(f"{_name(agent)} has no probabilities(state), which an exact grade needs")
    solution = solve(game)
    reach, flow = _play(agent, game, solution)
    graph, values = solution.graph, solution.values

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
        state = _state(game, solution, nodes[index])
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


def print_grade(grade: dict[str, Any], console: Console) -> None:
    """Show what `grade` returned."""
    share = "" if grade["share_of_optimum"] is None else f" ({grade['share_of_optimum']:.2%})"
    scores = f"{grade['expected_score']:.9f} of an optimal {grade['optimal_value']:.9f}{share}"
    console.print(Text(f"Exact expected score: {scores}", "bold"))
    counts = f"{grade['mistakes_per_game']:.2f} mistakes in {grade['decisions_per_game']:.2f} decisions"
    console.print(Text(f"An average game has {counts}."))
    if grade["loss_by_move"]:
        table = Table("Move made", "Best move", box=None, padding=(0, 2, 0, 0))
        table.add_column("Points lost a game", justify="right")
        for row in grade["loss_by_move"][:_SHOWN]:
            table.add_row(Text(row["move"]), Text(row["best_move"]), f"{row['expected_loss']:.4f}")
        console.print(Padding(table, (1, 0, 0, 0), expand=False))
    for rank, mistake in enumerate(grade["mistakes"][:_SHOWN], 1):
        heading = "{move} instead of {best_move} loses {expected_loss:.4f} points a game".format_map(mistake)
        detail = (
            "The position arises in {position_probability:.2%} of games. "
            "The move is made {move_probability:.1%} of the time, and costs {cost:.3f}."
        ).format_map(mistake)
        console.print(Text(f"\nMistake {rank}: {heading}", "bold"))
        console.print(Padding.indent(Text(f"{detail}\n{mistake['position']}"), 2))


def _play(agent: Any, game: Game, solution: Solution) -> tuple[Array, Array]:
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
                shares[deciding[owners]] = _policy(agent, game, solution, nodes[deciding])
            flow[edges] = reach[nodes[owners]] * shares
            np.add.at(reach, graph.child[edges], flow[edges])
    return reach, flow


def _policy(agent: Any, game: Game, solution: Solution, nodes: Array) -> Array:
    """The agent's probability for each edge of these decisions."""
    if isinstance(agent, MixedAgent):
        given = agent.distributions(over(game, solution.graph.states)[nodes]).astype(np.float64)
    else:
        given = np.array([_ask(agent, _state(game, solution, node)) for node in nodes])
    owners, edges = solution.edges_of(nodes)
    shares = given[owners, solution.graph.move[edges]]
    totals = np.bincount(owners, shares)
    sound = (given >= 0).all(axis=1) & (abs(totals - 1) <= _ROUNDING) & (abs(given.sum(axis=1) - 1) <= _ROUNDING)
    if not sound.all():
        row = sound.argmin()
        listed = ", ".join(f"{name} {p:.4g}" for name, p in zip(game.action_names, given[row], strict=True) if p != 0)
        raise InputError(
            f"{_name(agent)}'s probabilities must be 0 or more and sum to 1 over the legal actions, but it gave "
            f"{listed or 'only zeros'} in this position:\n{_state(game, solution, nodes[row]).describe()}"
        )
    return shares / totals[owners]


def _ask(agent: Any, state: State) -> Array:
    answer, size = agent.probabilities(state), state.game.num_actions
    try:
        return np.array(answer, np.float64).reshape(size)
    except (TypeError, ValueError):
        raise InputError(f"{_name(agent)}'s probabilities must be an array of {size} numbers, by action id") from None


def _largest(amounts: Array, most: int) -> Array:
    """Where the largest positive amounts are, largest first."""
    positive = np.flatnonzero(amounts > 0)
    return positive[np.argsort(-amounts[positive], kind="stable")[:most]]


def _state(game: Game, solution: Solution, node: int) -> State:
    return State(game, solution.graph.states[node].tobytes())


def _name(agent: Any) -> str:
    return getattr(agent, "name", type(agent).__name__)
