"""A policy on arrays, as an agent."""

from collections.abc import Callable
from typing import Any

import stormenv
from stormagents.agent import Agent, all_at_once, one_by_one
from stormenv import Game, StateArray
from stormenv.core.game import require_game, same_layout
from stormenv.io import require, require_type
from stormenv.jit import Array


def from_function(
    policy: Callable[[Array, Array], Any], game: Game | str, *, batched: bool = False, name: str = "function"
) -> Agent:
    """Make an agent of `policy(observation, mask)`, which returns a legal action's id or name.

    The observation is the deciding seat's, in `game`'s encoding. With `batched`, the policy is given stacked
    observations and masks, and returns an action for each row.
    """
    require_type(policy, Callable, "a function of (observation, mask)")
    game = stormenv.load(game) if isinstance(game, str) else game
    require_game(game)
    return _FunctionAgent(policy, game, batched, name)


class _FunctionAgent(Agent):
    is_reproducible = False  # the policy may keep a generator

    def __init__(self, policy: Callable[[Array, Array], Any], game: Game, batched: bool, name: str) -> None:
        super().__init__(game)
        self.policy, self.batched, self.name = policy, batched, name

    def check_game(self, game: Game) -> None:
        fits = same_layout(game, self.game)
        require(fits, f"{self.name} was made for {self.game.id}, with other actions or observations than this game's")

    def decide(self, states: StateArray, keys: Array) -> Array:
        observations, masks = states.observe(states.to_move, self.game.encoding.name), states.masks()
        ask = all_at_once if self.batched else one_by_one
        return ask(states, lambda rows: self.policy(observations[rows], masks[rows]))
