"""The best way to spend an activation: every walk that the points allow, with the attack before it or after it."""

import numpy as np

from stormagents.baselines.riders.fighting import (
    LEDGER,
    NO_ATTACK,
    best_attack,
    meet_guards,
    open_ledger,
    price_wounds,
    survival,
    toll,
)
from stormagents.baselines.riders.judgement import worth
from stormenv.core.moves import MOVES
from stormenv.games.riders.actions import Act, target_index
from stormenv.games.riders.observation.odds import WOUNDS
from stormenv.games.riders.rules import movement, turn
from stormenv.games.riders.rules.board import CROWD, survey
from stormenv.games.riders.rules.limits import MOVEMENT
from stormenv.games.riders.rules.monsters import steps_draw_guards
from stormenv.games.riders.state import STATE, Phase, RidersRules, RidersState
from stormenv.jit import overwrite
from stormenv.kit import NOBODY, Array, Record, kernel, local_floats, local_ints, local_record, record

MOST_WALKS = 160
POINT_COST = 1e-4
"""Of two equal plans, take the shorter."""

WALKS = record(
    "riders walks",
    count=np.int64,
    signature=(np.int64, MOST_WALKS),
    action=(np.int64, MOST_WALKS),  # the walk's first
    index=(np.int64, MOST_WALKS),
    taken=(np.float64, (MOST_WALKS, WOUNDS)),  # the odds of each number of wounds from guards
    value=(np.float64, MOST_WALKS),
)
"""Beside it goes an array of the states in which the walks end, as if every guard missed."""

_SIGNATURE_BITS = 2**48 - 1
_STATE = STATE.dtype
_END_WORDS = MOST_WALKS * _STATE.itemsize // 4


@kernel
def plan(weights: Record, state: RidersState, rules: RidersRules) -> tuple[float, int, int]:
    """(Worth, first action, its index) of the best plan for the active hero.

    Every walk is valued with one ledger. The most promising then get a second look, each with a ledger of its own.
    """
    ends, walks = local_ints(_END_WORDS).view(_STATE), local_record(WALKS)
    crowd, ledger = local_record(CROWD), local_record(LEDGER)
    seat, hero, start = state.turn, state.active, worth(weights, state, rules, state.turn)
    open_ledger(ledger, start)
    ledger.wounding[hero, :] = 0
    if rules.figures > rules.first_monster:
        price_wounds(weights, state, rules, ledger, hero)
    _list_walks(state, rules, ends, walks)

    best: tuple[float, int, int]
    best, opening, staying = (NO_ATTACK, Act.END, 0), (NO_ATTACK, NOBODY, NOBODY), NO_ATTACK
    best_walk, may_attack = NO_ATTACK, state.phase == Phase.TARGET or not state.attacked
    for look in range(walks.count + int(weights.second_looks)):
        is_second = look >= walks.count
        walk = np.argmax(walks.value[: walks.count]) if is_second else look
        if is_second and walks.value[walk] <= NO_ATTACK / 2:
            break
        end, taken, walks.value[walk] = ends[walk], walks.taken[walk], NO_ATTACK
        survey(end, rules, hero, crowd)
        if end.phase == Phase.SHOVE or movement.is_passing_through(end, crowd):
            continue
        there = worth(weights, end, rules, seat)
        value = start + survival(end, rules, taken) * (there - start) + toll(state, end, rules, ledger, taken)
        value += POINT_COST * end.points
        best_walk, best = max(best_walk, value), _better(best, value, walks.action[walk], walks.index[walk])
        if not may_attack:
            continue
        if is_second:
            open_ledger(ledger, there)
        attack = best_attack(
            weights, state, end if is_second else state, end, rules, crowd, ledger, taken, there - start
        )
        if walk == 0:
            opening, staying = attack, value
        elif is_second:
            best = _better(best, value + attack[0], walks.action[walk], walks.index[walk])
        else:
            walks.value[walk] = value + attack[0]
    gain, weapon, target = opening
    if state.phase == Phase.TARGET:
        return gain, Act.TARGET, target_index(rules, seat, target)
    afterwards = best_walk + weights.attack_first if state.points == MOVEMENT else staying
    return _better(best, gain + afterwards, Act.ATTACK, weapon)


@kernel
def _better(best: tuple[float, int, int], value: float, action: int, index: int) -> tuple[float, int, int]:
    return (value, action, index) if value > best[0] else best


@kernel
def _list_walks(state: RidersState, rules: RidersRules, ends: Array, walks: Record) -> None:
    """Breadth first, from standing still. A walk is dropped if an earlier one ends alike and costs no more."""
    crowd, moves = local_record(CROWD), local_record(MOVES)
    overwrite(ends[0], state)
    walks.count, walks.action[0], walks.index[0], walks.signature[0] = 1, Act.END, 0, _signature(state, rules)
    for wounds in range(WOUNDS):
        walks.taken[0, wounds] = wounds == 0
    guarded, walk = local_floats(WOUNDS), -1
    while walk + 1 < walks.count and state.phase != Phase.TARGET:
        walk += 1
        end, moves.count = ends[walk], 0
        if end.phase != Phase.SHOVE and end.points == 0:
            continue
        survey(end, rules, end.active, crowd)
        for wounds in range(WOUNDS):
            guarded[wounds] = walks.taken[walk, wounds]
        if end.phase == Phase.SHOVE:
            movement.allow_shoves(end, rules, crowd, moves)
        else:
            movement.allow_movement(end, rules, crowd, moves)
            if steps_draw_guards(end, rules, end.active):
                meet_guards(end, rules, guarded)
        for choice in range(moves.count):
            new, action, index = walks.count, moves.block[choice], moves.index[choice]
            if new == MOST_WALKS:
                return
            overwrite(ends[new], end)
            _move(ends[new], rules, action, index)
            for wounds in range(WOUNDS):
                walks.taken[new, wounds] = guarded[wounds] if action == Act.STEP else walks.taken[walk, wounds]
            walks.action[new] = walks.action[walk] if walk else action
            walks.index[new] = walks.index[walk] if walk else index
            walks.signature[new] = _signature(ends[new], rules)
            walks.count += not _is_outdone(ends, walks, new)


@kernel
def _move(state: RidersState, rules: RidersRules, action: int, index: int) -> None:
    """A step goes as if every guard missed."""
    if action == Act.STEP:
        movement.spend_point(state, rules, action, index)
        turn.carry_on(state, rules, True)
    else:
        turn.take_action(state, rules, action, index)


@kernel
def _signature(state: RidersState, rules: RidersRules) -> int:
    """A hash of all that a walk can change."""
    signature = np.int64(
        state.mounted[state.active] + 2 * state.carrying[state.active] + 4 * state.delivered[state.turn]
    )
    for figure in range(rules.figures):
        signature = (signature * 8191 + state.position[figure]) & _SIGNATURE_BITS
    for door in range(rules.doors):
        signature = (signature * 3 + state.open_doors[door]) & _SIGNATURE_BITS
    return signature  # type: ignore[return-value]


@kernel
def _is_outdone(ends: Array, walks: Record, new: int) -> bool:
    for old in range(new):
        is_alike = walks.signature[old] == walks.signature[new]
        if is_alike and ends[old].points >= ends[new].points and walks.taken[old, 0] >= walks.taken[new, 0] - 1e-9:
            return True
    return False
