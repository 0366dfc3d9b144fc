"""The turn planner: it tries the mover's own decisions up to the next dice, and compares where they lead."""

import abc
import threading
from typing import Annotated, Any, NamedTuple, Self

import numpy as np
from pydantic import model_validator

from stormagents.agent import Agent, Value
from stormagents.quantities import Flag
from stormagents.search import planner_graph as kernels
from stormagents.search.determinization import averaged
from stormagents.search.hashing import words_of
from stormagents.search.planner_graph import EDGE, LIMITS, NODE, Graph, Kind
from stormagents.threads import Threads
from stormenv import CHANCE, TERMINAL, Game, StateArray
from stormenv.core.constants import MAX_MOVES
from stormenv.core.planning import planning_of
from stormenv.core.state_array import over
from stormenv.io import Settings, between
from stormenv.jit import Array, Record, new_record

TIE = 1e-9
"""Values this close are equal: sums in another order round differently."""
_NODES_AT_ONCE = 2**15
_NODES_OF_A_THROW = 20_000
_PLANS_WORTH_A_THREAD = 16
_counting = threading.Lock()


class Search(Settings):
    """The settings of a `Planner`, which trade its time for its strength."""

    budget: Annotated[int, between(1, 100_000)] = 2000
    """The most positions that one plan may expand."""
    horizon: Annotated[int, between(1, 1000)] = 1000
    """The most decisions in a row that one plan may hold."""
    playout: Annotated[int, between(0, 1000)] = 0
    """For how many decisions the greedy policy plays on from a plan that was cut short, before that plan is valued."""
    depth: Annotated[int, between(0, 4)] = 0
    """How far the best plans are searched: 1 averages over the next dice, 2 also plans the turn after, and so on."""
    width: Annotated[int, between(0, 1000)] = 4
    """How many of the best plans are searched deeper. Offers are searched deeper even at depth 0."""
    margin: Annotated[float, between(0.0, 1e6)] = 1e6
    """A plan whose value is this far below the best is not searched deeper."""
    offers: Flag = True
    """Whether it makes offers, in a game that has trades."""
    offer_cost: Annotated[float, between(1e-6, 1e6)] = 1e-4
    """The expected gain below which it makes no offer."""
    doubt: Annotated[float, between(1e-6, 1e6)] = 0.05
    """The error that it expects in a partner's valuation of an offer, in log odds of winning."""
    samples: Annotated[int, between(0, 1000)] = 8
    """In a game with secrets, how many samples a plan is averaged over. With 0 it plans in the position given."""

    @model_validator(mode="before")
    @classmethod
    def _stored_keys(cls, data: Any) -> Any:
        """Stored configs and checkpoints have `least_chance`, which never changed how they play."""
        return {key: value for key, value in data.items() if key != "least_chance"} if isinstance(data, dict) else data

    def deeper(self) -> Self:
        """A slower setting, which also plans the decision after the next dice, for four plans or more."""
        return self.model_copy(update={"depth": min(self.depth + 2, 4), "width": max(self.width, 4)})


class Plans(NamedTuple):
    values: Array
    """(len(states), num_players): what each seat can expect under the best plan."""
    action_values: Array
    """(len(states), num_actions): the mover's, after each action, by the best of its plans that the search kept.

    A plan that `width` or `margin` leaves out is dropped, so a poor action's value may be too low, or -inf.
    """


class Planner:
    """Searches the mover's decisions up to the next dice, and ranks where they lead by `value`.

    It works in any game that supports planning. A position's plan does not depend on the others in the same call.
    """

    def __init__(self, value: Value, search: Search | None = None, *, threads: int = 1) -> None:
        self.value = value
        self.search = search or Search()
        self.threads = threads
        self.positions = 0
        """How many positions it has expanded so far."""

    def plan(self, states: StateArray) -> Plans:
        """Return each position's value under its best plan, and the value of each first action."""
        if states.game.has_secrets and self.search.samples and len(states):
            return Plans(*averaged(self._plan_in_parts, states, self.search.samples))
        return self._plan_in_parts(states)

    def _plan_in_parts(self, states: StateArray) -> Plans:
        planning_of(states.game.definition)
        plans = Threads(self.threads).map(
            lambda part: self._plan(states[part], self.search.depth, is_first=True), len(states), _PLANS_WORTH_A_THREAD
        )
        return Plans(*map(np.concatenate, zip(*plans, strict=True)))

    def values(self, states: StateArray) -> Array:
        """Return the value of any node. Where `value` does not apply, as in the middle of a throw, it searches on."""
        known, values = is_valued(states), np.empty((len(states), states.game.num_players))
        values[known] = self._leaf_values(states[known])
        values[~known] = self._plan(states[~known], 0, is_first=False).values
        return values

    def throwing(self) -> "Planner":
        """Return a planner for chance nodes, whose plan is the mean of this value over one whole throw of the dice."""
        return Planner(self.value, Search(budget=_NODES_OF_A_THROW, width=0, samples=0), threads=self.threads)

    def agent(self, game: Game, seed: int = 0) -> "PlanningAgent":
        """Return an agent that plays by this planner."""
        return PlanningAgent(self, game, seed)

    def _plan(self, states: StateArray, depth: int, *, is_first: bool) -> Plans:
        game, search = states.game, self.search
        plans = Plans(states.returns(), np.full((len(states), game.num_actions), -np.inf))
        limits = new_record(LIMITS)
        limits.budget, limits.horizon, limits.cooperative = search.budget, search.horizon, game.cooperative
        limits.offers, limits.offer_cost = search.offers and is_first, search.offer_cost
        limits.doubt, limits.loser = search.doubt, 0.0 if game.cooperative else game.share_to_return(0.0)
        rows = np.flatnonzero(states.to_move != TERMINAL)
        roots = states[rows]
        graph, done = _new_graph(roots, search.budget), 0
        while done < len(rows):
            count = kernels.grow(graph, game.rules, limits, roots.records[done:])
            with _counting:
                self.positions += int(graph.starts[count])
            values = self._node_values(graph, limits, over(game, graph.states[: graph.starts[count]]), depth, is_first)
            action_values = np.full((count, game.num_actions), -np.inf)
            kernels.write_action_values(graph, values, action_values)
            plans.values[rows[done : done + count]] = values[graph.starts[:count]]
            plans.action_values[rows[done : done + count]] = action_values
            done += count
        return plans

    def _node_values(self, graph: Graph, limits: Record, nodes: StateArray, depth: int, is_first: bool) -> Array:
        """Value every leaf. Then plan on from those of the best plans, and drop the rest that could have been."""
        kinds, values = graph.nodes["kind"][: len(nodes)], np.empty((len(nodes), nodes.game.num_players))
        is_played_out = (kinds == Kind.UNFINISHED) & (nodes.to_move >= 0) & (self.search.playout > 0)
        leaves = np.flatnonzero((kinds <= Kind.OVER) & ~is_played_out)
        values[leaves] = self._leaf_values(nodes[leaves])
        if is_played_out.any():
            values[is_played_out] = self._played_out(nodes[is_played_out])
        kernels.back_up(graph, len(nodes), limits, values)
        open_kinds = range(Kind.UNFINISHED if is_first else Kind.AT_DICE, min(depth, Kind.NEXT_TURN) + 1)
        candidates = np.flatnonzero((kinds >= open_kinds.start) & (kinds < open_kinds.stop))
        if self.search.width == 1:  # within an offer, the one plan that got a closer look would have no rival left
            roots = nodes[graph.starts[: graph.nodes["root"][len(nodes) - 1] + 1]]
            candidates = candidates[(is_valued(roots) | (roots.to_move == CHANCE))[graph.nodes["root"][candidates]]]
        if not (len(candidates) and self.search.width):
            return values
        kernels.note_regrets(graph, len(nodes), values)
        chosen = candidates[self._among_best(graph.nodes["root"][candidates], graph.nodes["regret"][candidates])]
        values[candidates] = np.nan
        for kind in open_kinds:
            if len(theirs := chosen[kinds[chosen] == kind]):
                values[theirs] = self._plan(nodes[theirs], depth - kind, is_first=False).values
        kernels.back_up(graph, len(nodes), limits, values)
        return values

    def _played_out(self, states: StateArray) -> Array:
        """Take the best single action until dice or a rival's decision follow, and give the value of the last."""
        greedy = Planner(self.value, Search(horizon=1, width=0))
        rows, values = np.arange(len(states)), np.empty((len(states), states.game.num_players))
        for _ in range(self.search.playout):
            if not len(rows):
                break
            plans = greedy._plan(states, 0, is_first=False)
            values[rows], reached = plans.values, states.after(plans.action_values.argmax(axis=1))
            goes_on = reached.to_move >= 0 if states.game.cooperative else reached.to_move == states.to_move
            states, rows = reached[goes_on], rows[goes_on]
        with _counting:
            self.positions += greedy.positions
        return values

    def _among_best(self, roots: Array, regrets: Array) -> Array:
        """Flags. The leaves of one plan, such as the outcomes of a throw, have one regret and take one place."""
        order = np.lexsort((regrets, roots))
        roots, regrets = roots[order], regrets[order]
        places = np.concatenate([[0], np.cumsum(regrets[1:] != regrets[:-1])])
        flags = np.empty(len(order), bool)
        flags[order] = (places - places[np.searchsorted(roots, roots)] < self.search.width) & (
            regrets <= self.search.margin
        )
        return flags

    def _leaf_values(self, states: StateArray) -> Array:
        ended = states.to_move == TERMINAL
        if not ended.any():
            return self.value(states)
        values = states.returns()
        values[~ended] = self.value(states[~ended])
        return values


def is_valued(states: StateArray) -> Array:
    """Flags the positions that a value function should know: all but open offers and the middle of a throw."""
    planning_of(states.game.definition)
    flags = np.empty(len(states), bool)
    kernels.flag_valued(states.records, states.game.rules, flags)
    return flags


def _new_graph(roots: StateArray, budget: int) -> Graph:
    room = budget + MAX_MOVES + 1
    size = min(room * len(roots), _NODES_AT_ONCE + room) + 1
    states = np.empty(size, roots.records.dtype)
    return Graph(
        states=states,
        words=words_of(states),
        nodes=np.empty(size, NODE),
        edges=np.empty(4 * size, EDGE),
        order=np.empty(size, np.int32),
        slots=np.empty(1 << room.bit_length(), np.int32),
        starts=np.zeros(len(roots) + 1, np.int64),
    )


class BestActionAgent(Agent):
    """Takes any of its best actions, evenly."""

    @abc.abstractmethod
    def _best(self, states: StateArray) -> Array:
        """(len(states), num_actions): flags."""

    def distributions(self, states: StateArray) -> Array:
        best = self._best(states)
        return best / best.sum(axis=1, keepdims=True)

    def decide(self, states: StateArray, keys: Array) -> Array:
        return any_of(self._best(states), keys)


class PlanningAgent(BestActionAgent):
    """Takes any of the actions that begin a best plan, and plans again at its next decision."""

    planner: Planner
    values_chance_nodes = True

    def __init__(self, planner: Planner, game: Game, seed: int = 0) -> None:
        super().__init__(game, seed)
        self.planner = planner

    def _best(self, states: StateArray) -> Array:
        self.check_game(states.game)
        return best_actions(self.planner.plan(states).action_values) & states.masks()

    def values(self, states: StateArray) -> Array:
        """(len(states), num_players): what each seat can expect, at any kind of node."""
        self.check_game(states.game)
        return self.planner.values(states)


def best_actions(action_values: Array) -> Array:
    return action_values >= action_values.max(axis=1, keepdims=True) - TIE


def any_of(flags: Array, keys: Array) -> Array:
    """One of each row's flagged actions, drawn evenly by its key."""
    ranks = flags.cumsum(axis=1)
    return (ranks > (keys % ranks[:, -1])[:, None]).argmax(axis=1)
