"""The solver's kernels: list every position of a game, put them in order, and value them from the end.

The graph has a node for each position with a choice, for players or for chance, and for each ending. An edge is a move
together with the forced moves that follow it.
"""

from typing import NamedTuple

import numpy as np

from stormagents.search.hashing import MISSING, slot_of
from stormenv import CHANCE, TERMINAL
from stormenv.core import contract, engine
from stormenv.core.constants import MAX_MOVES
from stormenv.core.moves import MOVES
from stormenv.jit import Array, Record, kernel, local_record, overwrite


class Graph(NamedTuple):
    states: Array
    words: Array
    """The same memory as `states`, a row of 64-bit words each."""
    slots: Array
    """A hash table of node numbers, open-addressed, whose size is a power of two."""
    first_edge: Array
    """A node's edges run from its own entry to the next node's."""
    child: Array
    move: Array
    """The action's id, on a decision's edge."""
    chance: Array
    """The probability, on a chance node's edge."""


@kernel
def index_nodes(graph: Graph, count: int) -> None:
    """Fill an empty hash table."""
    for node in range(count):
        graph.slots[slot_of(graph, graph.words, node)] = node


@kernel
def find_rows(graph: Graph, words: Array, nodes: Array) -> None:
    for row in range(len(nodes)):
        nodes[row] = graph.slots[slot_of(graph, words, row)]


@kernel
def expand(graph: Graph, rules: Record, node: int, count: int) -> tuple[int, int]:
    """Give nodes their edges, from `node` on, while there is room. Return the next node, and how many are known."""
    moves, further = local_record(MOVES), local_record(MOVES)
    edges = graph.first_edge[node]
    while node < count and count + MAX_MOVES < len(graph.states) and edges + MAX_MOVES < len(graph.child):
        state = graph.states[node]
        engine.list_moves(state, rules, moves)
        if moves.count == 0 and state.to_move != TERMINAL:
            raise RuntimeError("the game's rules gave no move in a position that is not terminal")
        at_chance, total = state.to_move == CHANCE, 0.0
        for position in range(moves.count if at_chance else 0):
            total += moves.weight[position]

        for position in range(moves.count):
            # The position is built in the first free row, where it stays if it is new.
            after = graph.states[count]
            overwrite(after, state)
            engine.apply_move(after, rules, moves.block[position], moves.index[position])
            engine.play_forced(after, rules, further)
            slot = slot_of(graph, graph.words, count)
            if graph.slots[slot] == MISSING:
                graph.slots[slot] = count
                count += 1
            chance = moves.weight[position] / total if at_chance else 0.0
            if at_chance and position > 0 and graph.child[edges - 1] == graph.slots[slot]:
                graph.chance[edges - 1] += chance  # such as one more roll that passes a check
            else:
                graph.child[edges], graph.chance[edges] = graph.slots[slot], chance
                graph.move[edges] = engine.move_id(state, rules, moves, position)
                edges += 1
        node += 1
        graph.first_edge[node] = edges
    return node, count


@kernel
def sort_nodes(graph: Graph, parents: Array, order: Array, depth: Array) -> int:
    """Kahn's algorithm: order the nodes by their longest path from a root. Return how many no cycle leads to.

    `parents` and `depth` start as zeros.
    """
    for edge in range(graph.first_edge[len(order)]):
        parents[graph.child[edge]] += 1
    placed = 0
    for node in range(len(order)):
        if parents[node] == 0:
            order[placed] = node
            placed += 1
    done = 0
    while done < placed:
        node = order[done]
        done += 1
        for edge in range(graph.first_edge[node], graph.first_edge[node + 1]):
            child = graph.child[edge]
            parents[child] -= 1
            if parents[child] == 0:
                order[placed], depth[child] = child, depth[node] + 1
                placed += 1
    return placed


@kernel
def value_nodes(graph: Graph, rules: Record, order: Array, values: Array) -> None:
    """Expectimax, from the last node in the order to the first."""
    for place in range(len(order) - 1, -1, -1):
        node = order[place]
        state, best, mean = graph.states[node], -np.inf, 0.0
        for edge in range(graph.first_edge[node], graph.first_edge[node + 1]):
            best = max(best, values[graph.child[edge]])
            mean += graph.chance[edge] * values[graph.child[edge]]
        if state.to_move == TERMINAL:
            values[node] = contract.final_return(state, rules, 0)
        else:
            values[node] = mean if state.to_move == CHANCE else best
