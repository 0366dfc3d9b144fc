"""The turn planner's kernels: grow the graph of each root's plans, and carry values back from its leaves."""

import math
from enum import auto
from typing import NamedTuple

import numpy as np

from stormagents.search.hashing import MISSING, slot_of
from stormenv import CHANCE, TERMINAL
from stormenv.core import engine
from stormenv.core.constants import MAX_MOVES
from stormenv.core.moves import MOVES
from stormenv.core.planning import has_open_offer, is_valued, worth_trying
from stormenv.jit import Array, Names, Record, kernel, local_record, overwrite, record

ACTION_COST = 1e-6
"""So that of two equal plans it follows the shorter, and never goes round in circles."""

NEGLIGIBLE = 3e-4
"""Dice are not followed further than a position this unlikely."""

CARELESS, CARELESS_DOUBT = 0.25, 6.0
"""For each careful partner there are this many who misjudge an offer that many times as widely."""

LEAST_AT_STAKE = 0.01


class Kind(Names):
    # Leaves, with the depth that it takes to plan on from each
    UNFINISHED = auto()  # 0: after an answer to an offer, or at the horizon or the budget's end
    AT_DICE = auto()  # 1: a chance node, or the decision just after one
    NEXT_TURN = auto()  # 2: a decision of another seat
    OVER = auto()
    # Inner nodes
    CHOICE = auto()
    ANSWER = auto()
    DICE = auto()
    IGNORED = auto()


NODE = record(
    "plan node",
    **dict.fromkeys(("kind", "root", "first_edge", "end_edge", "visited_edge", "place"), np.int32),
    reach=np.float64,  # the chance of the dice that lead here
    passed_on=np.float64,  # how much of that its children have been given
    regret=np.float64,  # how much worse than the best plan the best one through here is
)
EDGE = record("plan edge", child=np.int32, move=np.int32, weight=np.float64)
"""`weight` is an outcome's chance, or what an action costs."""

LIMITS = record(
    "plan limits",
    **dict.fromkeys(("budget", "horizon", "cooperative", "offers"), np.int64),
    **dict.fromkeys(("offer_cost", "doubt"), np.float64),
    loser=np.float64,  # a loser's return, where a winner's is 1
)


class Graph(NamedTuple):
    """The plans of several roots. Each root's nodes lie together, itself first."""

    states: Array
    words: Array
    nodes: Array
    edges: Array
    order: Array
    """Each root's nodes, children before parents."""
    slots: Array
    starts: Array
    """Each root's first node, and then the number of all nodes."""


@kernel
def grow(graph: Graph, rules: Record, limits: Record, roots: Array) -> int:
    """Plan from as many roots as there is room for, and return how many that is."""
    moves, count, edges = local_record(MOVES), 0, 0
    for root in range(len(roots)):
        if count + limits.budget + MAX_MOVES >= len(graph.nodes) or edges + most_edges(limits) >= len(graph.edges):
            return root
        graph.slots[:] = MISSING
        overwrite(graph.states[count], roots[root])
        graph.slots[slot_of(graph, graph.words, count)] = count
        mover = roots[root].to_move
        _begin(graph.nodes[count], Kind.DICE if mover == CHANCE else Kind.CHOICE, root, 1.0)
        count, edges = _grow_levels(graph, rules, limits, count, edges, moves)
        _sort(graph, graph.starts[root], count)
        graph.starts[root + 1] = count
    return len(roots)


@kernel
def most_edges(limits: Record) -> int:
    return 4 * limits.budget + MAX_MOVES


@kernel
def _begin(node: Record, kind: int, root: int, reach: float) -> None:
    node.kind, node.root, node.reach = kind, root, reach
    node.first_edge = node.end_edge = node.visited_edge = 0


@kernel
def _grow_levels(graph: Graph, rules: Record, limits: Record, first: int, edges: int, moves: Record) -> tuple[int, int]:
    """Breadth first. A level that overruns the budget is taken back whole, so that all plans are cut alike."""
    begin, count, last_edge = first, first + 1, edges + most_edges(limits) - MAX_MOVES
    level = 0
    while begin < count:
        end, edges_before, is_caught_up = count, edges, False
        for node in range(begin, end):
            kind = graph.nodes[node].kind
            if kind == Kind.DICE and graph.nodes[node].reach < NEGLIGIBLE and not is_caught_up:
                _pass_on_late_reach(graph, first, node)
                is_caught_up = True
            if kind == Kind.DICE and graph.nodes[node].reach < NEGLIGIBLE:
                graph.nodes[node].kind = Kind.IGNORED
            elif kind == Kind.CHOICE and level >= limits.horizon and not has_open_offer(graph.states[node], rules):
                graph.nodes[node].kind = Kind.UNFINISHED
            elif kind > Kind.OVER:
                count, edges = _expand(graph, rules, limits, first, node, count, edges, moves)
            if node > first and (count - first > limits.budget or edges > last_edge):
                for cut in range(begin, end):
                    _begin(graph.nodes[cut], _when_cut(graph.nodes[cut].kind), graph.nodes[cut].root, 0.0)
                return end, edges_before
        begin, level = end, level + 1
    return count, edges


@kernel
def _pass_on_late_reach(graph: Graph, first: int, end: int) -> None:
    """A longer path may come to dice that are already listed, as when a throw follows whatever another gave."""
    for number in range(first, end):
        node = graph.nodes[number]
        if node.kind == Kind.DICE and node.reach > node.passed_on:
            late, node.passed_on = node.reach - node.passed_on, node.reach
            for position in range(node.first_edge, node.end_edge):
                graph.nodes[graph.edges[position].child].reach += late * graph.edges[position].weight


@kernel
def _when_cut(kind: int) -> int:
    return Kind.UNFINISHED if Kind.CHOICE <= kind <= Kind.DICE else kind


@kernel
def _expand(
    graph: Graph, rules: Record, limits: Record, first: int, number: int, count: int, edges: int, moves: Record
) -> tuple[int, int]:
    root, state, node, later = graph.states[first], graph.states[number], graph.nodes[number], local_record(MOVES)
    engine.list_moves(state, rules, moves)
    total, was_bargaining = 0.0, has_open_offer(state, rules)
    for position in range(moves.count if node.kind == Kind.DICE else 0):
        total += moves.weight[position]
    node.first_edge, node.passed_on = edges, node.reach
    for position in range(moves.count):
        block, index = moves.block[position], moves.index[position]
        move, child = engine.move_id(state, rules, moves, position), graph.states[count]
        if node.kind == Kind.CHOICE and not worth_trying(state, rules, root, block, index):
            continue
        overwrite(child, state)
        engine.apply_move(child, rules, block, index)
        weight = moves.weight[position] / total if node.kind == Kind.DICE else ACTION_COST
        if has_open_offer(child, rules) and not was_bargaining:
            if not (limits.offers and number == first):
                continue
            weight = limits.offer_cost
        engine.play_forced(child, rules, later)
        slot = slot_of(graph, graph.words, count)
        if graph.slots[slot] == MISSING:
            graph.slots[slot] = count
            kind = _kind_of(child, rules, limits, root.to_move, node.kind == Kind.DICE, was_bargaining)
            _begin(graph.nodes[count], kind, node.root, 0.0)
            count += 1
        reached, edge = graph.nodes[graph.slots[slot]], graph.edges[edges]
        reached.reach += node.reach * (weight if node.kind == Kind.DICE else 1.0)
        edge.child, edge.move, edge.weight = graph.slots[slot], move, weight
        edges += 1
    node.end_edge = edges
    return count, edges


@kernel
def _kind_of(state: Record, rules: Record, limits: Record, mover: int, after_dice: bool, after_offer: bool) -> int:
    if state.to_move == TERMINAL:
        return Kind.OVER
    if state.to_move == CHANCE:
        return Kind.AT_DICE if is_valued(state, rules) else Kind.DICE
    if has_open_offer(state, rules):
        return Kind.CHOICE if state.to_move == mover else Kind.ANSWER
    if after_offer:
        return Kind.UNFINISHED
    if after_dice:
        return Kind.AT_DICE
    return Kind.CHOICE if state.to_move == mover or limits.cooperative else Kind.NEXT_TURN


@kernel
def _sort(graph: Graph, first: int, count: int) -> None:
    """Depth first. Finished nodes fill `order` from its start, and the path to the current one from its end."""
    done, path = first, count - 1
    graph.order[path], graph.nodes[first].visited_edge = first, 1
    while path < count:
        number = graph.order[path]
        node = graph.nodes[number]
        edge = node.first_edge + node.visited_edge - 1
        if edge < node.end_edge:
            node.visited_edge += 1
            child = graph.edges[edge].child
            if graph.nodes[child].visited_edge == 0:
                path -= 1
                graph.order[path], graph.nodes[child].visited_edge = child, 1
        else:
            graph.order[done], node.place = number, done
            done, path = done + 1, path + 1


@kernel
def back_up(graph: Graph, count: int, limits: Record, values: Array) -> None:
    """Value the inner nodes from the leaves. NaN marks a node that no plan may rely on."""
    for number in range(count):
        if graph.nodes[number].kind > Kind.OVER:
            values[number] = math.nan
    for number in graph.order[:count]:
        node, seat = graph.nodes[number], graph.states[number].to_move
        if node.kind == Kind.CHOICE:
            best = _best_edge(graph, node, seat, values)
            if best != MISSING:
                for each in range(values.shape[1]):
                    values[number, each] = values[graph.edges[best].child, each] - graph.edges[best].weight
        elif node.kind == Kind.ANSWER or node.kind == Kind.DICE:
            _average(graph, number, limits, values)


@kernel
def worth(edge: Record, seat: int, values: Array) -> float:
    return values[edge.child, seat] - edge.weight


@kernel
def _best_edge(graph: Graph, node: Record, seat: int, values: Array) -> int:
    best, most = MISSING, -math.inf
    for edge in range(node.first_edge, node.end_edge):
        if worth(graph.edges[edge], seat, values) > most:
            best, most = edge, worth(graph.edges[edge], seat, values)
    return best


@kernel
def _average(graph: Graph, number: int, limits: Record, values: Array) -> None:
    """Outcomes count by their chances. An answer is the likelier the better it is for its giver (quantal response)."""
    node, seat, total = graph.nodes[number], graph.states[number].to_move, 0.0
    best = _best_edge(graph, node, seat, values) if node.kind == Kind.ANSWER else MISSING
    values[number] = 0.0
    for position in range(node.first_edge, node.end_edge):
        edge = graph.edges[position]
        if node.kind == Kind.ANSWER:
            most = values[graph.edges[max(best, 0)].child, seat]
            loss = (most - values[edge.child, seat]) / _doubt_at(limits, most)
            weight = math.exp(-loss) + CARELESS * math.exp(-loss / CARELESS_DOUBT)
        elif graph.nodes[edge.child].kind == Kind.IGNORED or graph.nodes[edge.child].place >= node.place:
            continue  # negligible, or a throw that starts again
        else:
            weight = edge.weight
        total += weight
        for each in range(values.shape[1]):
            values[number, each] += weight * values[edge.child, each]
    for each in range(values.shape[1]):
        values[number, each] = values[number, each] / total if total else math.nan
    node.kind = node.kind if total else Kind.IGNORED


@kernel
def _doubt_at(limits: Record, value: float) -> float:
    """In units of return. A partner misjudges its log odds of winning, which matters most in a close game."""
    span = 1 - limits.loser
    chance = (value - limits.loser) / span
    return limits.doubt * span * max(chance * (1 - chance), LEAST_AT_STAKE)


@kernel
def note_regrets(graph: Graph, count: int, values: Array) -> None:
    for number in range(count):
        graph.nodes[number].regret = 0.0 if number == graph.starts[graph.nodes[number].root] else math.inf
    for place in range(count - 1, -1, -1):
        node, seat = graph.nodes[graph.order[place]], graph.states[graph.order[place]].to_move
        best = _best_edge(graph, node, seat, values) if node.kind == Kind.CHOICE else MISSING
        for position in range(node.first_edge, node.end_edge):
            edge = graph.edges[position]
            gap = 0.0 if best == MISSING else worth(graph.edges[best], seat, values) - worth(edge, seat, values)
            if node.regret + gap < graph.nodes[edge.child].regret:
                graph.nodes[edge.child].regret = node.regret + gap


@kernel
def write_action_values(graph: Graph, values: Array, action_values: Array) -> None:
    for root in range(len(action_values)):
        node, seat = graph.nodes[graph.starts[root]], graph.states[graph.starts[root]].to_move
        for edge in range(node.first_edge, node.end_edge if seat >= 0 else 0):
            if not math.isnan(worth(graph.edges[edge], seat, values)):
                action_values[root, graph.edges[edge].move] = worth(graph.edges[edge], seat, values)


@kernel
def flag_valued(states: Array, rules: Record, flags: Array) -> None:
    for row in range(len(states)):
        is_chance = states[row].to_move == CHANCE
        flags[row] = is_valued(states[row], rules) if is_chance else not has_open_offer(states[row], rules)
