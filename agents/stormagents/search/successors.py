"""Where each legal action leads: one move on, and through any dice that the game learns no value for."""

from enum import auto
from typing import NamedTuple

import numpy as np

from stormagents.search.hashing import words_of
from stormenv import CHANCE, StateArray
from stormenv.core import engine
from stormenv.core.moves import MOVES
from stormenv.core.planning import close_offer, fill_offer, has_open_offer, is_valued, planning_of
from stormenv.core.state_array import over
from stormenv.jit import Array, Names, Record, kernel, local_copy, local_record, overwrite

MOST_OUTCOMES = 256
"""The most positions that the dice of one action may list. Dice beyond that are left unrolled."""

NO_PARTNER = -1


class Shows(Names):
    """What a successor shows of its action. No value is learnt for an open offer, so it is shown as answered."""

    RESULT = auto()  # where the action leads, if it leaves no offer open
    ACCEPTED = auto()  # the offer accepted as it stands
    FILLED = auto()  # the offer accepted, if it asked for all that the partner has
    REJECTED = auto()  # the offer rejected, which is listed for the first such action of a position


class Successors(NamedTuple):
    """All but the last field have an entry for each successor. An action has several if it throws dice."""

    records: Array
    choices: Array
    """The index of the action that leads here."""
    shows: Array
    probabilities: Array
    partners: Array
    """For each action that leaves an offer open, the seat that the offer is made to. Otherwise NO_PARTNER."""


def successors_of(states: StateArray, rows: Array, actions: Array) -> tuple[StateArray, Successors]:
    """List the successors of these legal actions in these rows, which must be in order."""
    planning_of(states.game.definition)
    partners, size = np.empty(len(rows), np.int64), 3 * len(rows) + MOST_OUTCOMES
    while True:
        records = np.empty(size, states.records.dtype)
        found = Successors(records, np.empty(size, np.int64), np.empty(size, np.int64), np.empty(size), partners)
        if (count := _expand(states.records, states.game.rules, rows, actions, found, words_of(records))) >= 0:
            return over(states.game, records[:count]), Successors._make([*(a[:count] for a in found[:-1]), partners])
        size *= 4


def afterstates(states: StateArray, actions: Array, deals: Array) -> StateArray:
    """Give the first position after each action that has a value, rolling any dice on the way from `deals`."""
    planning_of(states.game.definition)
    states = states[:]
    _play_until_valued(states.records, states.game.rules, actions, deals)
    return states


def after_throws(states: StateArray, deals: Array) -> StateArray:
    """Roll the dice of each chance node from `deals`, which moves on, as far as the next position that has a value."""
    planning_of(states.game.definition)
    states = states[:]
    _throw_until_valued(states.records, states.game.rules, deals)
    return states


def without_offers(states: StateArray) -> tuple[StateArray, Array]:
    """Give a copy in which each open offer has been rejected, and a flag for those rows."""
    planning_of(states.game.definition)
    states, had_offer = states[:], np.empty(len(states), bool)
    _reject_offers(states.records, states.game.rules, had_offer)
    return states, had_offer


def masks_without_offers(states: StateArray) -> Array:
    """Give the legal actions, less those that open an offer where there is anything else to do."""
    planning_of(states.game.definition)
    masks = states.masks()
    _forbid_offers(states.records, states.game.rules, kept := masks.copy())
    return np.where(kept.any(axis=1, keepdims=True), kept, masks)


@kernel
def _is_mid_throw(state: Record, rules: Record) -> bool:
    return state.to_move == CHANCE and not is_valued(state, rules)


@kernel
def _expand(states: Array, rules: Record, rows: Array, actions: Array, found: Successors, words: Array) -> int:
    """Return the number of successors, or -1 if there is no room for them."""
    moves, count, rejected_in = local_record(MOVES), 0, -1
    for choice in range(len(rows)):
        if count + MOST_OUTCOMES > len(found.records):
            return -1
        state, first = local_copy(states[rows[choice]]), count
        was_open = has_open_offer(state, rules)
        engine.apply_id(state, rules, actions[choice])
        if has_open_offer(state, rules):
            if rejected_in != rows[choice]:
                rejected_in, count = rows[choice], _add_answered(found, rules, count, state, Shows.REJECTED)
            if was_open:
                count = _add_answered(found, rules, count, state, Shows.ACCEPTED)
            if fill_offer(state, rules):
                count = _add_answered(found, rules, count, state, Shows.FILLED)
            found.partners[choice] = close_offer(state, rules, False)
        else:
            engine.play_forced(state, rules, moves)
            overwrite(found.records[first], state)
            found.probabilities[first], found.partners[choice] = 1.0, NO_PARTNER
            count = _throw(found, words, rules, first) if _is_mid_throw(state, rules) else first + 1
            found.shows[first:count] = Shows.RESULT
        found.choices[first:count] = choice
    return count


@kernel
def _add_answered(found: Successors, rules: Record, count: int, state: Record, shows: int) -> int:
    overwrite(found.records[count], state)
    close_offer(found.records[count], rules, shows != Shows.REJECTED)
    found.shows[count], found.probabilities[count] = shows, 1.0
    return count + 1


@kernel
def _throw(found: Successors, words: Array, rules: Record, first: int) -> int:
    """Replace the position at `first` by all that its dice lead to, with equal ones merged. Return their end."""
    moves, later, end, node = local_record(MOVES), local_record(MOVES), first + 1, first
    while node < end:
        engine.list_moves(found.records[node], rules, moves)
        if _is_mid_throw(found.records[node], rules) and end + moves.count <= first + MOST_OUTCOMES:
            total = 0.0
            for outcome in range(moves.count):
                total += moves.weight[outcome]
            for outcome in range(moves.count):
                overwrite(found.records[end], found.records[node])
                engine.apply_move(found.records[end], rules, moves.block[outcome], moves.index[outcome])
                engine.play_forced(found.records[end], rules, later)
                found.probabilities[end], twin = 0.0, _first_equal(words, node + 1, end)
                found.probabilities[twin] += found.probabilities[node] * moves.weight[outcome] / total
                end += twin == end
            found.probabilities[node] = 0.0
        node += 1
    kept = first
    for node in range(first, end):
        if found.probabilities[node] > 0:
            overwrite(found.records[kept], found.records[node])
            found.probabilities[kept] = found.probabilities[node]
            kept += 1
    return kept


@kernel
def _first_equal(words: Array, start: int, row: int) -> int:
    for other in range(start, row):
        same = True
        for word in range(words.shape[1]):
            same &= words[other, word] == words[row, word]
        if same:
            return other
    return row


@kernel
def _reject_offers(states: Array, rules: Record, had_offer: Array) -> None:
    for row in range(len(states)):
        had_offer[row] = has_open_offer(states[row], rules)
        if had_offer[row]:
            close_offer(states[row], rules, False)


@kernel
def _forbid_offers(states: Array, rules: Record, masks: Array) -> None:
    moves = local_record(MOVES)
    for row in range(len(states)):
        engine.list_moves(states[row], rules, moves)
        for position in range(0 if has_open_offer(states[row], rules) else moves.count):
            state = local_copy(states[row])
            engine.apply_move(state, rules, moves.block[position], moves.index[position])
            masks[row, engine.move_id(states[row], rules, moves, position)] = not has_open_offer(state, rules)


@kernel
def _play_until_valued(states: Array, rules: Record, actions: Array, deals: Array) -> None:
    moves = local_record(MOVES)
    for row in range(len(states)):
        state = states[row]
        engine.apply_id(state, rules, actions[row])
        engine.play_forced(state, rules, moves)
        while _is_mid_throw(state, rules):
            _roll(state, rules, deals[row], moves)


@kernel
def _throw_until_valued(states: Array, rules: Record, deals: Array) -> None:
    moves = local_record(MOVES)
    for row in range(len(states)):
        engine.list_moves(states[row], rules, moves)
        _roll(states[row], rules, deals[row], moves)
        while _is_mid_throw(states[row], rules):
            _roll(states[row], rules, deals[row], moves)


@kernel
def _roll(state: Record, rules: Record, deal: Record, moves: Record) -> None:
    """`moves` lists the state's outcomes, and is left listing the moves of the position that is reached."""
    outcome = engine.draw(deal, moves)
    engine.apply_move(state, rules, moves.block[outcome], moves.index[outcome])
    engine.play_forced(state, rules, moves)
