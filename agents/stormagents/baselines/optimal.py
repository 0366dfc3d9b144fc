"""The agent that plays a game's exact solution."""

from typing import Any

import numpy as np

from stormagents.agent import MixedAgent
from stormagents.baselines.solver import TIE, Limits, Solution, solve
from stormagents.baselines.solver_graph import MISSING
from stormenv import Game, State
from stormenv.core import engine
from stormenv.core.errors import InputError
from stormenv.core.jit import kernel
from stormenv.core.moves import MOVES
from stormenv.core.records import Array, Record
from stormenv.core.scratch import local_record


class Optimal(MixedAgent):
    """Takes any of the best actions at random. They are best for a team that goes on playing optimally."""

    name = "optimal-v0"

    def __init__(self, game: Game, seed: int = 0) -> None:
        super().__init__(game, seed)
        self._solutions = [solve(game)]

    def check_game(self, game: Game) -> None:
        super().check_game(game)
        if not game.has_rules_of(self.game):
            raise InputError(f"{self.name} was solved for other options of {game.id}; load it again for these")

    def values(self, game: Game, states: Array, rows: Array) -> Array:
        """(len(rows), num_players): every seat's expected return under optimal play, at any kind of node."""
        self.check_game(game)
        return np.repeat(self._values_of(states[rows])[:, None], game.num_players, axis=1)

    def action_values(self, state: State) -> dict[int, float]:
        """The team's expected score after each legal action, by id, if it then plays optimally."""
        values = self._action_values(*self.alone(state))[0]
        return {action: float(values[action]) for action in state.legal_actions()}

    def distributions(self, game: Game, states: Array, rows: Array) -> Array:
        best = self._best(game, states, rows)
        return best / best.sum(axis=1, keepdims=True)

    def decide(self, game: Game, states: Array, rows: Array, keys: Array) -> Array:
        ranks = self._best(game, states, rows).cumsum(axis=1)
        return (ranks > (keys % ranks[:, -1])[:, None]).argmax(axis=1)

    def _best(self, game: Game, states: Array, rows: Array) -> Array:
        values = self._action_values(game, states, rows)
        return values >= values.max(axis=1, keepdims=True) - TIE

    def _action_values(self, game: Game, states: Array, rows: Array) -> Array:
        """(len(rows), num_actions), with -inf for an illegal action."""
        self.check_game(game)
        decisions, legal = states[rows], np.zeros((len(rows), game.num_actions), bool)
        _mark_legal(decisions, game.rules, legal)
        owners, actions = np.nonzero(legal)
        after = decisions[owners]
        _apply_actions(after, game.rules, np.ascontiguousarray(actions))
        values = np.full(legal.shape, -np.inf)
        values[legal] = self._values_of(after)
        return values

    def _values_of(self, states: Array) -> Array:
        """Positions that cannot arise from the start, such as edited ones, get a solution of their own."""
        values, unknown = np.empty(len(states)), np.arange(len(states))
        for solution in self._solutions:
            nodes = solution.find(states[unknown])
            values[unknown] = solution.values[nodes]
            unknown = unknown[nodes == MISSING]
        if len(unknown):
            aside = Solution(self.game, states[unknown], Limits())
            values[unknown] = aside.values[aside.find(states[unknown])]
            self._solutions = [self._solutions[0], aside]
        return values

    def __reduce__(self) -> tuple[Any, ...]:
        # Solving again is quicker than sending the solution.
        return Optimal, (self.game,), {name: value for name, value in vars(self).items() if name != "_solutions"}


@kernel
def _mark_legal(states: Array, rules: Record, legal: Array) -> None:
    moves = local_record(MOVES)
    for row in range(len(states)):
        if states[row].to_move >= 0:
            engine.list_moves(states[row], rules, moves)
            for position in range(moves.count):
                legal[row, engine.move_id(states[row], rules, moves, position)] = True


@kernel
def _apply_actions(states: Array, rules: Record, actions: Array) -> None:
    for row in range(len(states)):
        engine.apply_id(states[row], rules, actions[row])
