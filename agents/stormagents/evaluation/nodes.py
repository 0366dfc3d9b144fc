"""The nodes of games that have been played, and their children."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from stormagents.evaluation.playing import Played
from stormenv import CHANCE, StateArray
from stormenv.core import engine, rowwise
from stormenv.core.generator import seed_key
from stormenv.core.moves import MOVES
from stormenv.core.state_array import over
from stormenv.jit import Array, Record, kernel, local_record, overwrite

_ACTIONS_AT_ONCE = 4096


class Nodes(NamedTuple):
    """Chance nodes and decisions with more than one move, game after game."""

    states: StateArray
    rows: Array
    """Which of the played games each is from."""
    moves: Array
    """The id of the outcome or action that came."""
    samples: Array
    """The seed with which a decision was resampled for the agent that took it."""


class _Paths(NamedTuple):
    """What a kernel needs of `Played`."""

    origins: Array
    key: int
    deals: Array
    actions: Array
    starts: Array


def walk(played: Played, seats: Array, *, decisions: bool = True) -> Iterator[Nodes]:
    """Every game's nodes until the seat beside it has finished or the game was left, a few games at a time."""
    game = played.game
    origins = played.origins or StateArray(game, [game.new_state()])[np.zeros(len(seats), np.int64)]
    paths = _Paths(origins.records, seed_key(played.seed, played.purpose), played.deals, played.actions, played.starts)
    first, room = 0, 2 * _ACTIONS_AT_ONCE
    while first < len(seats):
        within = int(np.searchsorted(paths.starts, paths.starts[first] + _ACTIONS_AT_ONCE, side="right")) - 1
        rows = np.arange(first, max(within, first + 1))
        records, found = np.empty(room + 1, game.definition.state.dtype), np.empty((3, room), np.int64)
        count = _walk(game.rules, paths, rows, seats, decisions, records, found)
        if count > room:
            room = 2 * count
            continue
        yield Nodes(over(game, records[:count]), *found[:, :count])
        first += len(rows)


def move_weights(states: StateArray) -> Array:
    """(len(states), moves): each outcome's probability at a chance node, and 1 for each legal action."""
    weights = np.zeros((len(states), max(states.game.num_actions, states.game.outcomes.size)))
    rowwise.write_chances(states.records, states.game.rules, weights)
    return weights


def movers(states: StateArray) -> Array:
    """The seat that decides, or whose dice a chance node draws on."""
    seats = np.empty(len(states), np.int64)
    _write_movers(states.records, states.game.rules, seats)
    return seats


@kernel
def _walk(rules: Record, paths: _Paths, rows: Array, seats: Array, decisions: bool, states: Array, found: Array) -> int:
    """Count the nodes, and write as many as there is room for. The last of `states` is working memory."""
    moves, deal, room = local_record(MOVES), local_record(engine.DEAL), len(states) - 1
    state, count = states[room], 0
    for row in rows:
        overwrite(state, paths.origins[row])
        engine.shuffle(deal, paths.key, paths.deals[row])
        decision = paths.starts[row]
        while not engine.has_finished(state, rules, seats[row]):
            engine.list_moves(state, rules, moves)
            sample = 0
            if state.to_move == CHANCE or moves.count == 1:
                move = engine.move_id(state, rules, moves, engine.draw(deal, moves))
            elif decision < paths.starts[row + 1]:
                move, sample = paths.actions[decision], engine.noise_key(deal, state.to_move, engine.SAMPLES)
                deal.decisions[state.to_move] += 1
                decision += 1
            else:
                break
            if moves.count > 1 and (decisions or state.to_move == CHANCE):
                if count < room:
                    overwrite(states[count], state)
                    found[0, count], found[1, count], found[2, count] = row, move, sample
                count += 1
            engine.apply_id(state, rules, move)
    return count


@kernel
def _write_movers(states: Array, rules: Record, seats: Array) -> None:
    moves = local_record(MOVES)
    for row in range(len(states)):
        seats[row] = states[row].to_move
        if seats[row] == CHANCE:
            engine.list_moves(states[row], rules, moves)
            seats[row] = moves.whose % rules.num_players
