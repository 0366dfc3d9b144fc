"""One attack, by a hero or a monster: the rolls, the wounds and the deaths."""

from enum import auto

import numpy as np

from stormenv.games.riders.actions import Act, Face, Outcome, Stream
from stormenv.games.riders.rules.limits import MOST_SUCCESSES
from stormenv.games.riders.rules.quests import credit_kill, drop_relic
from stormenv.games.riders.rules.weapons import defense_dice, is_ranged, rerolls_of
from stormenv.games.riders.state import (
    Phase,
    RidersRules,
    RidersState,
    is_monster,
    leave_to_chance,
    life_left,
    mount_life_left,
)
from stormenv.kit import NOBODY, Names, Record, allow, draw_on, kernel, report, weigh


class Die(Names):
    MELEE = auto()
    RANGED = auto()
    DEFENSE = auto()


SIDES = np.array([(3, 1, 2), (2, 1, 3), (1, 1, 4)], np.float64)
"""By die and face."""
FACES = len(Face)


@kernel
def begin_attack(state: RidersState, rules: RidersRules, attacker: int, target: int, dice: int) -> None:
    state.attacker, state.target = attacker, target
    state.dice, state.rerolls = dice, rerolls_of(state, rules, attacker)
    leave_to_chance(state, Phase.ATTACK_ROLL)
    report(state, "attack", figure=attacker, target=target, dice=dice)


@kernel
def weigh_die(state: RidersState, rules: RidersRules, moves: Record) -> None:
    if state.phase == Phase.DEFENSE_ROLL:
        die = Die.DEFENSE
        if is_monster(rules, state.target):
            draw_on(moves, Stream.MONSTER_DEFENSE, state.turn)
        else:
            draw_on(moves, Stream.HERO_DEFENSE, rules.side[state.target])
    elif is_monster(rules, state.attacker):
        die = Die.RANGED if rules.monster_ranged[state.attacker] else Die.MELEE
        draw_on(moves, Stream.MONSTER_ATTACK, state.turn)
    else:
        die = Die.RANGED if is_ranged(state, rules, state.turn, state.weapon) else Die.MELEE
        draw_on(moves, Stream.HERO_ATTACK, state.turn)
    for face in range(FACES):
        weigh(moves, Outcome.DIE, face, SIDES[die, face])


@kernel
def count_die(state: RidersState, face: int) -> bool:
    """Return whether the roll is over. A crit and a rerolled miss each leave as many dice to roll as before."""
    rerolled = (face == Face.MISS) & (state.rerolls > 0)
    report(state, "crit", when=face == Face.CRIT)
    report(state, "reroll", when=rerolled)
    state.successes += face != Face.MISS
    state.rerolls -= rerolled
    state.dice -= 1 - (face == Face.CRIT) - rerolled
    return state.dice == 0 or state.successes == MOST_SUCCESSES


@kernel
def finish_roll(state: RidersState, rules: RidersRules) -> None:
    successes = state.successes
    state.dice = state.rerolls = state.successes = 0
    if state.phase == Phase.DEFENSE_ROLL:
        report(state, "saves", figure=state.target, saved=min(successes, state.hits), hits=state.hits)
        state.hits = max(state.hits - successes, 0)
    else:
        report(state, "hits", hits=successes)
        if state.weapon != NOBODY and rules.card_drains[state.weapon]:
            report(state, "drains", figure=state.attacker, life=min(successes, state.wounds[state.attacker]))
            state.wounds[state.attacker] = max(state.wounds[state.attacker] - successes, 0)
        state.hits, state.weapon = successes, NOBODY
        if successes > 0 and defense_dice(state, rules, state.target) > 0:
            state.dice, state.rerolls = defense_dice(state, rules, state.target), rerolls_of(state, rules, state.target)
            state.phase = Phase.DEFENSE_ROLL
            report(state, "defends", figure=state.target, dice=state.dice)
            return
    state.phase = Phase.IDLE
    if must_split(state, rules):
        state.phase, state.to_move = Phase.SPLIT, rules.side[state.target]
        report(state, "must_split", figure=state.target, hits=state.hits)
    elif state.mounted[state.target] and state.hits > 0:
        wound_mount(state, rules, mount_life_left(state, rules, rules.side[state.target]))


@kernel
def must_split(state: RidersState, rules: RidersRules) -> bool:
    """Whether the target is a rider, and the wounds are some but too few to kill both it and its mount."""
    rider = state.target
    if not state.mounted[rider]:
        return False
    return 0 < state.hits < life_left(state, rules, rider) + mount_life_left(state, rules, rules.side[rider])


@kernel
def allow_splits(state: RidersState, rules: RidersRules, moves: Record) -> None:
    least = max(state.hits - life_left(state, rules, state.target), 0)
    for share in range(least, min(state.hits, mount_life_left(state, rules, rules.side[state.target])) + 1):
        allow(moves, Act.SPLIT, share)


@kernel
def wound_mount(state: RidersState, rules: RidersRules, share: int) -> None:
    """The target's mount takes that many of the attack's wounds."""
    seat = rules.side[state.target]
    report(state, "mount_wounded", when=share > 0, seat=seat, life=-share)
    state.hits -= share
    state.mount_wounds[seat] += share
    if mount_life_left(state, rules, seat) == 0:
        state.mounted[state.target] = 0


@kernel
def finish_attack(state: RidersState, rules: RidersRules) -> None:
    """The target takes the wounds that are left."""
    attacker, target, wounds = state.attacker, state.target, state.hits
    report(state, "wounded", when=wounds > 0, figure=target, life=-min(wounds, life_left(state, rules, target)))
    state.attacker = state.target = NOBODY
    state.hits = 0
    state.wounds[target] = min(state.wounds[target] + wounds, rules.life[target])
    if life_left(state, rules, target) == 0:
        credit_kill(state, rules, attacker, target)
        if not is_monster(rules, target):
            drop_relic(state, rules, target)
            remove_if_dead(state, rules, target)
    if is_monster(rules, attacker):
        remove_if_dead(state, rules, attacker)
    elif is_monster(rules, target) and wounds >= rules.overkill[target]:
        report(state, "overkill", figure=target, hits=wounds)
        call_off_payback(state, rules)


@kernel
def call_off_payback(state: RidersState, rules: RidersRules) -> None:
    if state.avenger != NOBODY:
        remove_if_dead(state, rules, state.avenger)
        state.avenger = NOBODY


@kernel
def remove_if_dead(state: RidersState, rules: RidersRules, figure: int) -> None:
    if life_left(state, rules, figure) == 0:
        report(state, "removed", figure=figure)
        state.position[figure] = NOBODY
        state.wounds[figure] = state.mounted[figure] = 0
