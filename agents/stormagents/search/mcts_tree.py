"""The kernels behind `Mcts`.

A simulation plays from the root with dice of its own: by upper confidence bounds while it is in positions that the
tree knows, and then by habit. Every seat maximises its own return, which in a co-operative game is the team's.

Where there are secrets this is information-set search (Cowling, Powley and Whitehouse, 2012): each simulation starts
from a new sample for the root's seat, and a node stands for all the positions that its decider cannot tell apart.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from stormenv import TERMINAL, Game
from stormenv.core import contract, engine
from stormenv.core.constants import MAX_MOVES, MAX_SEATS
from stormenv.core.generator import STREAMS_A_SEAT, mix, uniform
from stormenv.core.moves import MOVES
from stormenv.jit import (
    Array,
    Record,
    clear_record,
    hook,
    kernel,
    local_floats,
    local_ints,
    local_record,
    new_record,
    overwrite,
    record,
)

_WHIM = 0.15
"""The share of a playout's actions that are random."""
_LONGEST_WAIT = 4
_OVERDUE = 4
"""An untried action is tried once its node has had this many visits for each of its actions."""
_EDGES_A_SIMULATION = 16
_NONE = -1


class Plan(NamedTuple):
    horizon: int
    """The most decisions in a simulation."""
    patience: float
    """How much each standing counts towards a value, beside the one before it. At 1, only the last counts."""
    habit_patience: float
    haste: float
    """What a habit pays for each decision before the next dice, in typical gains. It keeps playouts from dithering."""


_WITH_POTENTIAL = Plan(horizon=32, patience=0.94, habit_patience=0.8, haste=0.5)
_TO_THE_END = Plan(horizon=10_000, patience=1.0, habit_patience=1.0, haste=0.0)

_TALLY = {"visits": np.int64, "total": np.float64}
TALLY = record("tally", **_TALLY)
NODE = record("node", **_TALLY, squares=np.float64, key=np.int64, first_edge=np.int32, edges=np.int32)
STEP = record(
    "step", **dict.fromkeys(("seat", "action", "node", "edge", "draws"), np.int32), standing=(np.float64, MAX_SEATS)
)
SO_FAR = record("so far", **_TALLY, edges=np.int64)
"""The size of every gain seen, and the edges in use."""


class Memory(NamedTuple):
    plan: Plan
    has_secrets: bool
    so_far: Record
    state: Array
    """The position that a simulation has reached. With secrets, a second record stands for its information set."""
    words: Array
    """The last record's bytes, to hash."""
    nodes: Array
    """A hash table of decisions. Lines of play that lead to one position share its node."""
    edges: Array
    habits: Array
    """(seat, action): what the action has gained, wherever it was played."""
    trail: Array


@hook
def estimate(state: Record, rules: Record, seat: int) -> Any:
    """The game's `potential`, or 0 if it has none."""


@kernel
def _no_estimate(state: Record, rules: Record, seat: int) -> float:
    return 0.0


def allocate(game: Game, simulations: int) -> Memory:
    definition = game.definition
    estimate.register(definition.state.dtype, definition.potential or _no_estimate)
    plan = _WITH_POTENTIAL if definition.potential else _TO_THE_END
    state = np.zeros(1 + game.has_secrets, definition.state.dtype)
    return Memory(
        plan=plan,
        has_secrets=game.has_secrets,
        so_far=new_record(SO_FAR),
        state=state,
        words=state[-1:].view(np.uint8).view(np.int64),
        nodes=np.empty(2 << simulations.bit_length(), NODE),
        edges=np.empty(MAX_MOVES + _EDGES_A_SIMULATION * simulations, TALLY),
        habits=np.empty((game.num_players, game.num_actions), TALLY),
        trail=np.empty(plan.horizon + 1, STEP),
    )


@kernel
def choose(memory: Memory, root: Record, rules: Record, simulations: int, key: int) -> int:
    """Sequential halving: each round shares its simulations evenly among the actions left, and drops the worse half."""
    moves, actions, totals = local_record(MOVES), local_ints(MAX_MOVES), local_floats(MAX_MOVES)
    engine.list_moves(root, rules, moves)
    for position in range(moves.count):  # shuffled, which settles ties, and which to try when there are too many
        other = mix(mix(key, 0), position) % (position + 1)
        actions[position] = actions[other]
        actions[other] = engine.move_id(root, rules, moves, position)
    _forget(memory)
    left, trial = simulations, 0
    alive = min(moves.count, left)
    while 1 < alive <= left:
        for _ in range(max(1, left // (alive * math.ceil(math.log2(alive))))):
            trial += 1  # every action meets the same dice in a trial, so luck cancels from their differences
            for index in range(alive):
                totals[index] += _simulate(memory, root, rules, actions[index], mix(key, trial), moves)
            left -= alive
        _sort(actions, totals, alive)
        alive = (alive + 1) // 2
    return actions[0]


@kernel
def _forget(memory: Memory) -> None:
    clear_record(memory.so_far)
    for slot in range(len(memory.nodes)):
        memory.nodes[slot].edges = 0
    for seat in range(memory.habits.shape[0]):
        for action in range(memory.habits.shape[1]):
            clear_record(memory.habits[seat, action])


@kernel
def _sort(actions: Array, totals: Array, count: int) -> None:
    """Best first, and stable."""
    for index in range(1, count):
        while index > 0 and totals[index] > totals[index - 1]:
            totals[index], totals[index - 1] = totals[index - 1], totals[index]
            actions[index], actions[index - 1] = actions[index - 1], actions[index]
            index -= 1


@kernel
def _simulate(memory: Memory, root: Record, rules: Record, action: int, key: int, moves: Record) -> float:
    """Play `action` and what might follow, learn from it, and return its value to the root's seat."""
    state, deal = memory.state[0], local_record(engine.DEAL)
    overwrite(state, root)
    if memory.has_secrets:
        engine.resample(state, rules, root.to_move, mix(key, 2))
    engine.shuffle(deal, key, 0)
    length, in_tree, waited = 0, True, 0
    while True:
        step = memory.trail[length]
        _note_position(step, state, rules, deal)
        if state.to_move == TERMINAL or length == memory.plan.horizon:
            return _learn(memory, rules, length)
        if length > 0:
            waited = waited + 1 if step.draws == memory.trail[length - 1].draws else 0
            if in_tree:
                step.node = _find_or_add(memory, rules, moves.count)
                in_tree = step.node != _NONE and memory.nodes[step.node].visits > 0
            if in_tree:
                step.edge = _by_confidence(memory, state, rules, moves, memory.nodes[step.node])
            else:  # keyed by the dice and not by the length, so that the lines of one trial fall back into step
                step.edge = _by_habit(memory, state, rules, moves, mix(mix(mix(key, 1), step.draws), waited))
            action = engine.move_id(state, rules, moves, step.edge)
        step.action = action
        engine.apply_id(state, rules, action)
        engine.settle(state, rules, deal, moves)
        length += 1


@kernel
def _note_position(step: Record, state: Record, rules: Record, deal: Record) -> None:
    step.seat, step.node, step.draws = state.to_move, _NONE, 0
    for seat in range(rules.num_players):
        finished = engine.has_finished(state, rules, seat)
        step.standing[seat] = contract.final_return(state, rules, seat) if finished else estimate(state, rules, seat)
        for stream in range(STREAMS_A_SEAT):
            step.draws += deal.draws[stream, seat]


@kernel
def _find_or_add(memory: Memory, rules: Record, edges: int) -> int:
    """The node of the simulation's position, or _NONE if it is new and there is no room."""
    if memory.has_secrets:  # one seed gives one sample for a whole information set
        overwrite(memory.state[1], memory.state[0])
        engine.resample(memory.state[1], rules, memory.state[0].to_move, 0)
    key = 0
    for word in memory.words:
        key = mix(mix(key, word >> 32), word & 0xFFFFFFFF)
    slot = key & (len(memory.nodes) - 1)
    while memory.nodes[slot].edges:
        if memory.nodes[slot].key == key and memory.nodes[slot].edges == edges:
            return slot
        slot = (slot + 1) & (len(memory.nodes) - 1)
    first = memory.so_far.edges
    if first + edges > len(memory.edges):
        return _NONE
    node = memory.nodes[slot]
    clear_record(node)
    node.key, node.first_edge, node.edges = key, first, edges
    memory.so_far.edges += edges
    for edge in range(first, first + edges):
        clear_record(memory.edges[edge])
    return slot


@kernel
def _habit(memory: Memory, state: Record, rules: Record, moves: Record, position: int) -> float:
    tally = memory.habits[state.to_move, rules.action_start[moves.block[position]] + moves.index[position]]
    return tally.total / (tally.visits + 1)


@kernel
def _by_habit(memory: Memory, state: Record, rules: Record, moves: Record, key: int) -> int:
    """The action that has gained most so far, or on a whim any action."""
    chosen = key % moves.count
    if uniform(key) >= _WHIM:
        best = _habit(memory, state, rules, moves, chosen)
        for position in range(moves.count):
            gain = _habit(memory, state, rules, moves, position)
            if gain > best:
                chosen, best = position, gain
    return chosen


@kernel
def _by_confidence(memory: Memory, state: Record, rules: Record, moves: Record, node: Record) -> int:
    """The highest upper bound. It is scaled by the spread of the node's values, so a game's units do not matter."""
    mean = node.total / node.visits
    variance = max(node.squares / node.visits - mean * mean, 0.0)
    doubt = math.sqrt(variance * math.log(node.visits))
    usual = 0.0
    for position in range(moves.count):
        usual += memory.edges[node.first_edge + position].visits * _habit(memory, state, rules, moves, position)
    chosen, best = 0, -np.inf
    for position in range(moves.count):
        edge = memory.edges[node.first_edge + position]
        guess = mean + _habit(memory, state, rules, moves, position) - usual / node.visits
        bound = (edge.total + guess) / (edge.visits + 1) + doubt / math.sqrt(edge.visits + 1)
        if edge.visits == 0 and node.visits >= moves.count * _OVERDUE:
            bound = np.inf
        if bound > best:
            chosen, best = position, bound
    return chosen


@kernel
def _learn(memory: Memory, rules: Record, length: int) -> float:
    """Go back along the trail. A step's value is a mean of the standings after it, in which the nearer count more."""
    plan, far, near = memory.plan, local_floats(MAX_SEATS), local_floats(MAX_SEATS)
    for seat in range(rules.num_players):
        far[seat] = near[seat] = memory.trail[length].standing[seat]
    wait = 0
    for index in range(length - 1, -1, -1):
        step, after = memory.trail[index], memory.trail[index + 1]
        for seat in range(rules.num_players):
            far[seat] += (1 - plan.patience) * (after.standing[seat] - far[seat])
            near[seat] += (1 - plan.habit_patience) * (after.standing[seat] - near[seat])
        wait = min(wait + 1, _LONGEST_WAIT) if after.draws == step.draws else 0
        gain = near[step.seat] - step.standing[step.seat]
        _count(memory.so_far, abs(gain))
        typical = memory.so_far.total / memory.so_far.visits
        _count(memory.habits[step.seat, step.action], gain - plan.haste * wait * typical)
        if step.node != _NONE:
            node, value = memory.nodes[step.node], far[step.seat]
            _count(memory.edges[node.first_edge + step.edge], value)
            _count(node, value)
            node.squares += value * value
    return far[memory.trail[0].seat]


@kernel
def _count(tally: Record, value: float) -> None:
    tally.visits += 1
    tally.total += value
