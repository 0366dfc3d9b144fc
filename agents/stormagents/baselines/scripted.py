"""Scripted players. A script is one kernel that rates the legal actions; its player takes any of the best at random."""

from collections.abc import Callable
from typing import Any

import numpy as np

from stormagents.agent import MixedAgent
from stormenv import Game, StateArray
from stormenv.core import engine
from stormenv.core.generator import pick
from stormenv.core.moves import MOVES
from stormenv.jit import Array, Record, blank, hook, kernel, local_record, record


@hook
def rate(taste: Record, state: Record, rules: Record, moves: Record) -> None:
    """Write a rating in `moves.weight` for each listed action, and leave the state as it is."""


class Script:
    """A `rate` kernel with its taste: the numbers that it reads by name, which can be tuned with no recompile."""

    def __init__(self, name: str, game_id: str, rate_moves: Callable[..., None], /, **taste: float) -> None:
        self.name = name
        self.game_id = game_id
        self.taste = blank(record(f"{game_id} {name}", **dict.fromkeys(taste, np.float64)))
        for key, value in taste.items():
            self.taste[key] = value
        rate.register(self.taste.dtype, rate_moves)


class Scripted(MixedAgent):
    def __init__(self, script: Script, game: Game, seed: int = 0) -> None:
        super().__init__(game, seed)
        self.name = self._script = script.name
        self.taste = script.taste.copy()

    def decide(self, states: StateArray, keys: Array) -> Array:
        actions = np.empty(len(states), np.int64)
        _decide_rows(self.taste, states.records, states.game.rules, keys, actions)
        return actions

    def distributions(self, states: StateArray) -> Array:
        best = np.zeros((len(states), states.game.num_actions))
        _mark_best_rows(self.taste, states.records, states.game.rules, best)
        return best / best.sum(axis=1, keepdims=True)

    def __reduce__(self) -> tuple[Any, ...]:
        # Another process must import the script's module before its kernel can be found.
        from stormagents.baselines import scripted_player

        return scripted_player, (self._script, self.game), self.__dict__


@kernel
def keep_best(taste: Record, state: Record, rules: Record, moves: Record) -> None:
    """List the legal actions, with weight 1 on those rated highest and 0 on the rest."""
    engine.list_moves(state, rules, moves)
    rate(taste, state, rules, moves)
    best = -np.inf
    for position in range(moves.count):
        best = max(best, moves.weight[position])
    for position in range(moves.count):
        moves.weight[position] = moves.weight[position] >= best


@kernel
def _decide_rows(taste: Record, states: Array, rules: Record, keys: Array, actions: Array) -> None:
    moves = local_record(MOVES)
    for index in range(len(states)):
        state = states[index]
        keep_best(taste, state, rules, moves)
        actions[index] = engine.move_id(state, rules, moves, pick(moves, keys[index]))


@kernel
def _mark_best_rows(taste: Record, states: Array, rules: Record, best: Array) -> None:
    moves = local_record(MOVES)
    for index in range(len(states)):
        state = states[index]
        keep_best(taste, state, rules, moves)
        for position in range(moves.count):
            best[index, engine.move_id(state, rules, moves, position)] = moves.weight[position]


@kernel
def _rate_evenly(taste: Record, state: Record, rules: Record, moves: Record) -> None:
    moves.weight[: moves.count] = 0


RANDOM = Script("random-v0", "any game", _rate_evenly)
