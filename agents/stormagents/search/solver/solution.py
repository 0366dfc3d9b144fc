"""A game's solution: growing its graph within limits, and sharing the result."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import cachetools
import numpy as np

from stormagents.search.hashing import MISSING, words_of
from stormagents.search.solver import graph as kernels
from stormagents.search.solver.graph import Graph
from stormagents.search.solver.size import fewest_states
from stormenv import Game, StateArray
from stormenv.core.constants import MAX_MOVES
from stormenv.io import InputError, checked_whole
from stormenv.jit import Array

MAX_STATES = 25_000_000
MAX_MEGABYTES = 4000

Progress: TypeAlias = Callable[[int, int], None]
"""Called now and then with the states found so far and the bytes that they take."""

_MOST_NUMBERED = 2**31 - 2 * MAX_MOVES  # nodes are numbered in 32 bits
_FIRST_ROOM = 4 * MAX_MOVES
_GROWTH = 1.25
_WORTH_AN_ESTIMATE = 1_000_000
_EDGE_BYTES = 4 + 2 + 8
_NODE_BYTES = 8 + 8 + 3 * 4  # beside its state: first edge, value, and what sorting takes
_KEPT_BYTES = MAX_MEGABYTES * 10**6


class Unsolvable(InputError):
    """A game that the solver refuses."""


@dataclass(frozen=True)
class Limits:
    states: int = MAX_STATES
    megabytes: int = MAX_MEGABYTES

    def __post_init__(self) -> None:
        checked_whole("the limit of states", self.states, 1, _MOST_NUMBERED)
        checked_whole("the limit of megabytes", self.megabytes, 1, 10**6)

    def enforce(self, game: Game, states: int, size: int, evidence: str = "it") -> None:
        if states > self.states:
            excess = f"has more than the limit of {self.states:,} states"
        elif size > self.megabytes * 10**6:
            excess = f"needs more than the limit of {self.megabytes:,} MB"
        else:
            return
        raise Unsolvable(f"{game.id} is too large to solve with these options: {evidence} {excess}")


class Solution:
    """The value under optimal play of every position that can follow some roots. It never changes."""

    def __init__(self, roots: StateArray, limits: Limits, progress: Progress | None = None) -> None:
        game = roots.game
        if game.has_secrets:
            raise Unsolvable(f"{game.id} has secrets; only a game in which nothing is hidden can be solved exactly")
        if not game.cooperative:
            raise Unsolvable(f"{game.id} is competitive; only a co-operative game can be solved exactly")
        self.rules = game.rules
        try:
            self.graph = _Explorer(game, roots.after().records, limits, progress).run()
            self.states = len(self.graph.states)
            self.order, self.depth, parents = (np.zeros(self.states, np.int32) for _ in range(3))
            self.values = np.zeros(self.states)
        except MemoryError:
            raise Unsolvable(f"{game.id} is too large to solve with these options: memory ran out") from None
        if kernels.sort_nodes(self.graph, parents, self.order, self.depth) < self.states:
            raise Unsolvable(f"{game.id} has a cycle: a position can come round again, which the solver cannot value")
        kernels.value_nodes(self.graph, self.rules, self.order, self.values)

    @property
    def optimal_value(self) -> float:
        """The value of the first root."""
        return float(self.values[0])

    @property
    def size(self) -> int:
        """In bytes."""
        return _bytes_for(self.graph, self.states, len(self.graph.child))

    def find(self, states: StateArray) -> Array:
        """Each position's node, or that of the position it is forced into. MISSING if no root leads there."""
        nodes = np.empty(len(states), np.int64)
        kernels.find_rows(self.graph, words_of(states.after().records), nodes)
        return nodes

    def edges_of(self, nodes: Array) -> tuple[Array, Array]:
        """All edges of these nodes, as (the position in `nodes` that each leaves, its number)."""
        first = self.graph.first_edge[nodes]
        counts = self.graph.first_edge[nodes + 1] - first
        owners = np.repeat(np.arange(len(nodes)), counts)
        return owners, np.arange(len(owners)) + (first - (np.cumsum(counts) - counts))[owners]


@cachetools.cached(
    cachetools.LRUCache(_KEPT_BYTES, lambda solution: min(max(solution.size, _KEPT_BYTES // 4), _KEPT_BYTES)),
    key=lambda game, limits, progress: (game.id, game.rules.tobytes()),
    condition=threading.Condition(),
)
def _shared(game: Game, limits: Limits, progress: Progress | None) -> Solution:
    """Up to four are kept, as memory allows, and always the latest."""
    return Solution(StateArray(game, [game.new_state()]), limits, progress)


def solve(game: Game, limits: Limits | None = None, progress: Progress | None = None) -> Solution:
    """Solve a game from its start. The latest few solutions are kept, for everyone in the process to share."""
    solution = _shared(game, limits or Limits(), progress)
    if limits:
        limits.enforce(game, solution.states, solution.size)
    return solution


def _bytes_for(graph: Graph, nodes: int, edges: int) -> int:
    return nodes * (graph.states.itemsize + _NODE_BYTES) + edges * _EDGE_BYTES + graph.slots.nbytes


class _Explorer:
    """Grows the graph, breadth first. Kernels cannot allocate, so `expand` comes back here whenever it needs room."""

    def __init__(self, game: Game, roots: Array, limits: Limits, progress: Progress | None) -> None:
        self.game, self.limits, self.progress = game, limits, progress
        self.roots = roots[np.unique(words_of(roots), axis=0, return_index=True)[1]]
        self.count = len(self.roots)
        self.states = self.roots.copy()
        self.first_edge, self.slots = np.zeros(1, np.int64), np.zeros(0, np.int32)
        self.child, self.move, self.chance = np.zeros(0, np.int32), np.zeros(0, np.int16), np.zeros(0)

    def run(self) -> Graph:
        node, edges, estimate_at = 0, 0, _WORTH_AN_ESTIMATE
        while node < self.count:
            self._make_room(edges)
            node, self.count = kernels.expand(self._graph(), self.game.rules, node, self.count)
            edges = int(self.first_edge[node])
            size = _bytes_for(self._graph(), self.count, edges)
            self.limits.enforce(self.game, self.count, size)
            if self.count > estimate_at and node < self.count:
                estimate_at *= 4
                fewest = fewest_states(self.game, self.states[node : self.count])
                least_size = _bytes_for(self._graph(), fewest, fewest)
                self.limits.enforce(self.game, fewest, least_size, "sampling shows that it")
            if self.progress:
                self.progress(self.count, size)
        self._resize(self.count, edges)
        return self._graph()

    def _make_room(self, edges: int) -> None:
        """A quarter more than is in use, or less near a limit."""
        spare = self.limits.megabytes * 10**6 / max(_bytes_for(self._graph(), self.count, edges), 1)
        growth = min(_GROWTH, max(spare, 1.01))
        nodes = min(int(self.count * growth), self.limits.states) + _FIRST_ROOM
        self._resize(nodes, int(edges * growth) + _FIRST_ROOM)
        if len(self.slots) < 1.5 * nodes:
            self.slots = np.full(2 ** (2 * nodes).bit_length(), MISSING, np.int32)
            kernels.index_nodes(self._graph(), self.count)

    def _resize(self, nodes: int, edges: int) -> None:
        # In place, so that no second copy is ever held. That is safe because no Graph is kept across this call.
        self.states.resize(nodes, refcheck=False)
        self.first_edge.resize(nodes + 1, refcheck=False)
        for array in (self.child, self.move, self.chance):
            array.resize(edges, refcheck=False)

    def _graph(self) -> Graph:
        return Graph(
            self.states, words_of(self.states), self.slots, self.first_edge, self.child, self.move, self.chance
        )
