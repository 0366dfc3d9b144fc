"""A policy on arrays, as an agent."""

from collections.abc import Callable
from typing import Any

from numpy.typing import ArrayLike

import stormenv
from stormagents.agent import Agent
from stormenv import Batch, Game, State, StateArray
from stormenv.core.asking import trusted
from stormenv.core.blocks import move_array
from stormenv.core.game import require_game, same_layout
from stormenv.io import require, require_type
from stormenv.jit import Array


def from_function(
    policy: Callable[[Array, Array], Any], game: Game | str, *, batched: bool = False, name: str = "function"
) -> Agent:
    """The agent that plays `policy(observation, mask)`, which gives a legal action's id or name.

    The observation is the deciding seat's, in `game`'s encoding. A `batched` policy is given many of each, stacked,
    and gives an action for each.
    """
    require_type(policy, Callable, "a function of (observation, mask)")
    game = stormenv.load(game) if isinstance(game, str) else game
    require_game(game)
    return _FunctionAgent(policy, game, batched, name)


class _FunctionAgent(Agent):
    def __init__(self, policy: Callable[[Array, Array], Any], game: Game, batched: bool, name: str) -> None:
        self.policy, self.game, self.batched, self.name = policy, game, batched, name

    def act(self, state: State) -> int:
        require(state.to_move >= 0, f"{self.name} can only act when a seat is to move")
        (answer,) = self._answers(StateArray(state.game, [state])).tolist()
        if (action := state.game.actions.id_of(answer)) not in state.legal_actions():
            raise state.refusal(answer)
        return action

    @trusted
    def act_batch(self, batch: Batch, rows: ArrayLike) -> Array:
        return self._answers(batch.states[batch.deciding_rows(rows)])

    def _answers(self, states: StateArray) -> Array:
        fits = same_layout(states.game, self.game)
        require(fits, f"{self.name} was made for {self.game.id}, with other actions or observations than this game's")
        observations, masks = states.observe(states.to_move, self.game.encoding.name), states.masks()
        if not self.batched:
            return move_array([self.policy(*pair) for pair in zip(observations, masks, strict=True)])
        answers = move_array(self.policy(observations, masks))
        require(answers.shape == (len(states),), f"{self.name} gave shape {answers.shape} for {len(states)} positions")
        return answers
