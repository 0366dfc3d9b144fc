"""The agent that plays a game's exact solution."""

from typing import Any

import numpy as np

from stormagents.search.hashing import MISSING
from stormagents.search.planner import BestActionAgent, best_actions
from stormagents.search.solver.solution import Limits, Solution, solve
from stormenv import Game, State, StateArray
from stormenv.io import InputError
from stormenv.jit import Array


class Optimal(BestActionAgent):
    """Takes any of the best actions at random. They are best for a team that goes on playing optimally."""

    name = "optimal-v0"
    values_chance_nodes = True

    def __init__(self, game: Game, seed: int = 0) -> None:
        super().__init__(game, seed)
        self._solutions = [solve(game)]

    def check_game(self, game: Game) -> None:
        super().check_game(game)
        if not game.has_rules_of(self.game):
            raise InputError(f"{self.name} was solved for other options of {game.id}; load it again for these")

    def values(self, states: StateArray) -> Array:
        """(len(states), num_players): every seat's expected return under optimal play, at any kind of node."""
        self.check_game(states.game)
        return np.repeat(self._values_of(states)[:, None], states.game.num_players, axis=1)

    def action_values(self, state: State) -> dict[int, float]:
        """The team's expected score after each legal action, by id, if it then plays optimally."""
        values = self._action_values(self.alone(state))[0]
        return {action: float(values[action]) for action in state.legal_actions()}

    def _best(self, states: StateArray) -> Array:
        return best_actions(self._action_values(states))

    def _action_values(self, states: StateArray) -> Array:
        """(len(states), num_actions), with -inf for an illegal action."""
        self.check_game(states.game)
        after, owners, actions, _ = states.children()
        values = np.full((len(states), states.game.num_actions), -np.inf)
        values[owners, actions] = self._values_of(after)
        return values

    def _values_of(self, states: StateArray) -> Array:
        """Positions that cannot arise from the start, such as edited ones, get a solution of their own."""
        values, unknown = np.empty(len(states)), np.arange(len(states))
        for solution in self._solutions:
            nodes = solution.find(states[unknown])
            values[unknown] = solution.values[nodes]
            unknown = unknown[nodes == MISSING]
        if len(unknown):
            aside = Solution(states[unknown], Limits())
            values[unknown] = aside.values[aside.find(states[unknown])]
            self._solutions = [self._solutions[0], aside]
        return values

    def __reduce__(self) -> tuple[Any, ...]:
        # Solving again is quicker than sending the solution.
        return Optimal, (self.game,), {name: value for name, value in vars(self).items() if name != "_solutions"}
