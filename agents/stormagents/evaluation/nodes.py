"""The nodes of games that have been played, and their children."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from stormagents.evaluation.playing import Played
from stormenv import Game
from stormenv.core import engine
from stormenv.core.jit import kernel
from stormenv.core.luck import seed_key
from stormenv.core.moves import MOVES
from stormenv.core.records import CHANCE, TERMINAL, Array, Record
from stormenv.core.scratch import local_record, overwrite

_ACTIONS_AT_ONCE = 4096


class Nodes(NamedTuple):
    """Chance nodes and decisions with more than one move, game after game."""

    states: Array
    rows: Array
    """Which of the played games each is from."""
    moves: Array
    """The id of the outcome or action that came."""


def walk(played: Played, seats: Array) -> Iterator[Nodes]:
    """Every game's nodes until the seat beside it has finished, a few whole games at a time."""
    game, key = played.game, seed_key(played.seed, played.purpose)
    first, room = 0, 2 * _ACTIONS_AT_ONCE
    while first < len(seats):
        within = int(np.searchsorted(played.starts, played.starts[first] + _ACTIONS_AT_ONCE, side="right")) - 1
        rows = np.arange(first, max(within, first + 1))
        nodes = Nodes(np.empty(room + 1, game.definition.state.dtype), *np.empty((2, room), np.int64))
        count = _walk(game.rules, key, rows, played.deals, seats, played.actions, played.starts, *nodes)
        if count > room:
            room = 2 * count
            continue
        yield Nodes(*(array[:count] for array in nodes))
        first += len(rows)


def move_weights(game: Game, states: Array) -> Array:
    """(len(states), moves): each outcome's probability at a chance node, and equal shares for the legal actions."""
    weights = np.zeros((len(states), max(game.num_actions, len(game.outcome_names))))
    _write_weights(states, game.rules, weights)
    return weights


def children(game: Game, states: Array, parents: Array, moves: Array) -> Array:
    """Where each legal move leads from its parent, after any forced moves that follow it."""
    reached = take(states, parents)
    _apply_all(reached, game.rules, np.ascontiguousarray(moves))
    return reached


def settled(game: Game, states: Array) -> Array:
    """Each state played on to its next choice, all with one fixed luck that no real game has."""
    reached = states.copy()
    _settle_all(reached, game.rules, seed_key(0, "imagined"))
    return reached


def finished(game: Game, states: Array, seats: Array) -> Array:
    flags = np.empty(len(states), bool)
    _flag_finished(states, game.rules, seats, flags)
    return flags


def earned(game: Game, states: Array, seats: Array) -> Array:
    """Each seat's return, or 0 if it has not finished."""
    returns = np.empty(len(states), np.float32)
    _write_earned(states, game.rules, seats, returns)
    return returns


def movers(game: Game, states: Array) -> Array:
    """The seat that decides, or whose luck a chance node draws on."""
    seats = np.empty(len(states), np.int64)
    _write_movers(states, game.rules, seats)
    return seats


def take(states: Array, rows: Array) -> Array:
    """`states[rows]`, copied as bytes, which is many times quicker than field by field."""
    return as_bytes(states)[rows].view(states.dtype)


def as_bytes(states: Array) -> Array:
    return states.view(np.dtype((np.void, states.dtype.itemsize)))


@kernel
def _walk(
    rules: Record,
    key: int,
    rows: Array,
    deals: Array,
    seats: Array,
    actions: Array,
    starts: Array,
    states: Array,
    node_rows: Array,
    node_moves: Array,
) -> int:
    """Count the nodes, and write as many as there is room for. The last of `states` is working memory."""
    moves, deal, state = local_record(MOVES), local_record(engine.DEAL), states[len(node_rows)]
    count = 0
    for row in rows:
        engine.start(state, rules)
        engine.shuffle(deal, key, deals[row])
        decision = starts[row]
        while not engine.has_finished(state, rules, seats[row]):
            engine.list_moves(state, rules, moves)
            if state.to_move == CHANCE or moves.count == 1:
                move = engine.move_id(state, rules, moves, engine.draw(deal, moves))
            else:
                move = actions[decision]
                decision += 1
            if moves.count > 1:
                if count < len(node_rows):
                    overwrite(states[count], state)
                    node_rows[count], node_moves[count] = row, move
                count += 1
            engine.apply_id(state, rules, move)
    return count


@kernel
def _write_weights(states: Array, rules: Record, weights: Array) -> None:
    moves = local_record(MOVES)
    for row in range(len(states)):
        state = states[row]
        engine.list_moves(state, rules, moves)
        if state.to_move != CHANCE:
            moves.weight[: moves.count] = 1
        total = 0.0
        for position in range(moves.count):
            total += moves.weight[position]
        for position in range(moves.count):
            weights[row, engine.move_id(state, rules, moves, position)] = moves.weight[position] / total


@kernel
def _apply_all(states: Array, rules: Record, first_moves: Array) -> None:
    moves = local_record(MOVES)
    for row in range(len(states)):
        state, move = states[row], first_moves[row]
        while True:
            engine.apply_id(state, rules, move)
            engine.list_moves(state, rules, moves)
            if state.to_move == TERMINAL or moves.count != 1:
                break
            move = engine.move_id(state, rules, moves, 0)


@kernel
def _settle_all(states: Array, rules: Record, key: int) -> None:
    moves, deal = local_record(MOVES), local_record(engine.DEAL)
    for row in range(len(states)):
        engine.shuffle(deal, key, 0)
        engine.settle(states[row], rules, deal, moves)


@kernel
def _flag_finished(states: Array, rules: Record, seats: Array, flags: Array) -> None:
    for row in range(len(states)):
        flags[row] = engine.has_finished(states[row], rules, seats[row])


@kernel
def _write_earned(states: Array, rules: Record, seats: Array, returns: Array) -> None:
    for row in range(len(states)):
        returns[row] = engine.seat_return(states[row], rules, seats[row])


@kernel
def _write_movers(states: Array, rules: Record, seats: Array) -> None:
    moves = local_record(MOVES)
    for row in range(len(states)):
        seats[row] = states[row].to_move
        if seats[row] == CHANCE:
            engine.list_moves(states[row], rules, moves)
            seats[row] = moves.whose % rules.num_players
