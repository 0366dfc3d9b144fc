"""Scripted players. A script is one kernel that rates the legal actions; its player takes any of the best at random."""

import importlib.util
import inspect
import re
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from stormagents.agent import Agent
from stormenv import Game, StateArray
from stormenv.core import engine
from stormenv.core.generator import pick
from stormenv.core.moves import MOVES
from stormenv.core.registry import find_definition, versioned
from stormenv.io import require
from stormenv.jit import Array, Record, boxed, hook, kernel, local_record, new_record, record

_OTHER_AGENTS = {"chat", "deep", "expert", "lookahead", "mcts", "openspiel_mcts", "optimal", "ppo", "self"}


@hook
def rate(weights: Record, state: Record, rules: Record, moves: Record) -> None:
    """Write a rating in `moves.weight` for each listed action, and leave the state as it is."""


class Script(NamedTuple):
    rate_moves: Callable[..., None]
    weights: Record
    """Their record's type selects the kernel."""


_scripts: dict[str, dict[str, Script]] = {}


def register_script(game: str, name: str, rate_moves: Callable[..., None], /, **weights: float) -> None:
    """Give a game a scripted player, which `name` then loads. Register a game's weakest first.

    `rate_moves(weights, state, rules, moves)` is a kernel that writes each legal action's rating in `moves.weight`. It
    reads `weights` by name, and their values can change with no recompile. A name with no version means version 0.
    """
    game_id, name = find_definition(game).id, versioned(name)
    require(re.fullmatch(r"[a-z]\w*-v\d+", name, re.ASCII), f"a script's name is letters, digits and _, not {name!r}")
    is_taken = name in _scripts_of(game_id) or name.partition("-")[0] in _OTHER_AGENTS
    require(not is_taken, f"{game_id} already has an agent {name}")
    others = [script for scripts in _scripts.values() for script in scripts.values()]
    _scripts[game_id][name] = _script(f"{game_id} {name}", rate_moves, weights, others)


def scripts_for(game: Game) -> list[str]:
    """The full names of the game's scripted players, weakest first."""
    return list(_scripts_of(game.id))


def default_opponents(game: Game) -> list[str]:
    """Every script of the game, weakest first."""
    return [name.removesuffix("-v0") for name in scripts_for(game)]


def _scripts_of(game_id: str) -> dict[str, Script]:
    """A built-in game's scripts are imported when they are first asked for."""
    _scripts.setdefault(game_id, {"random-v0": _RANDOM})
    if importlib.util.find_spec(module := f"{__package__}.{game_id.partition('-')[0]}"):
        importlib.import_module(module)
    return _scripts[game_id]


def _script(name: str, rate_moves: Callable[..., None], weights: dict[str, float], others: Iterable[Script]) -> Script:
    """Scripts that differ only in their weights' values share a record type, and so their machine code."""
    for other in others:
        if other.rate_moves is rate_moves and set(other.weights.dtype.names[:-1]) == set(weights):
            values = other.weights.copy()
            break
    else:
        values = new_record(record(name, **dict.fromkeys(weights, np.float64)))
        rate.register(values.dtype, kernel(inspect.unwrap(rate_moves)))
    for key, value in weights.items():
        values[key] = value
    return Script(rate_moves, values)


class Scripted(Agent):
    """A script's player. Its `weights` are its own copy, which may be changed."""

    def __init__(self, name: str, game: Game, seed: int = 0) -> None:
        super().__init__(game, seed)
        self.name = self._script = name
        self.weights = _scripts_of(game.id)[name].weights.copy()

    def about(self) -> dict[str, Any]:
        usual = _scripts[self.game.id][self._script].weights
        changed = {key: float(self.weights[key]) for key in usual.dtype.names[:-1] if self.weights[key] != usual[key]}
        return {"name": self.name, **({"changed_weights": changed} if changed else {})}

    def decide(self, states: StateArray, keys: Array) -> Array:
        actions = np.empty(len(states), np.int64)
        _decide_rows(self.weights, states.records, boxed(states.game.rules), keys, actions)
        return actions

    def distributions(self, states: StateArray) -> Array:
        best = np.zeros((len(states), states.game.num_actions))
        _mark_best_rows(self.weights, states.records, states.game.rules, best)
        return best / best.sum(axis=1, keepdims=True)

    def __reduce__(self) -> tuple[Any, ...]:
        # Another process must import the script's module before its kernel can be found.
        module = _scripts[self.game.id][self._script].rate_moves.__module__
        return _unpickle, (module, self._script, self.game), self.__dict__


def _unpickle(module: str, name: str, game: Game) -> Scripted:
    importlib.import_module(module)
    return Scripted(name, game)


@kernel
def keep_best(weights: Record, state: Record, rules: Record, moves: Record) -> None:
    """List the legal actions, with weight 1 on those rated highest and 0 on the rest."""
    engine.list_moves(state, rules, moves)
    rate(weights, state, rules, moves)
    best = -np.inf
    for position in range(moves.count):
        best = max(best, moves.weight[position])
    for position in range(moves.count):
        moves.weight[position] = moves.weight[position] >= best


@kernel
def _decide_rows(weights: Record, states: Array, boxed_rules: Array, keys: Array, actions: Array) -> None:
    rules, moves = boxed_rules[0], local_record(MOVES)
    for index in range(len(states)):
        state = states[index]
        keep_best(weights, state, rules, moves)
        actions[index] = engine.move_id(state, rules, moves, pick(moves, keys[index]))


@kernel
def _mark_best_rows(weights: Record, states: Array, rules: Record, best: Array) -> None:
    moves = local_record(MOVES)
    for index in range(len(states)):
        state = states[index]
        keep_best(weights, state, rules, moves)
        for position in range(moves.count):
            best[index, engine.move_id(state, rules, moves, position)] = moves.weight[position]


def _rate_evenly(weights: Record, state: Record, rules: Record, moves: Record) -> None:
    moves.weight[: moves.count] = 0


_RANDOM = _script("random", _rate_evenly, {}, ())
