"""The odds of an attack, worked out in advance. A roll with more dice or rerolls than these counts as the largest."""

import numpy as np

from stormenv.games.riders.rules.combat import SIDES, Die
from stormenv.games.riders.rules.weapons import attack_dice, defense_dice, is_ranged, rerolls_of
from stormenv.games.riders.state import RidersRules, RidersState, life_left, mount_life_left
from stormenv.kit import Array, kernel

DICE = 8
REROLLS = 4
WOUNDS = 12
"""Wounds are counted from 0 to one less than this, which stands for that many or more."""

NO_DEFENSE = 0

_SUCCESSES = 24


def _rolls() -> Array:
    """The chance of each number of successes, by die, dice and rerolls."""
    rolls = np.zeros((len(Die), DICE, REROLLS, _SUCCESSES))
    rolls[:, 0, :, 0] = 1
    hit, crit, miss = (SIDES / SIDES.sum(axis=1, keepdims=True)).T
    for dice, rerolls, successes in np.ndindex(DICE - 1, REROLLS, _SUCCESSES):
        fewer, same = rolls[:, dice, rerolls], rolls[:, dice + 1, rerolls]
        same[:, successes] = miss * (rolls[:, dice + 1, rerolls - 1] if rerolls else fewer)[:, successes]
        if successes:
            same[:, successes] += hit * fewer[:, successes - 1] + crit * same[:, successes - 1]
    return rolls


def _wounds(rolls: Array) -> Array:
    """The chance of each number of wounds, by attack and defense."""
    counts = np.arange(_SUCCESSES)
    gives = np.clip(counts[:, None] - counts, 0, WOUNDS - 1)[..., None] == np.arange(WOUNDS)
    attacks, defenses = rolls[: Die.DEFENSE].reshape(-1, _SUCCESSES), rolls[Die.DEFENSE].reshape(-1, _SUCCESSES)
    return np.einsum("as,dsw->adw", attacks, np.einsum("dt,stw->dsw", defenses, gives)).reshape(-1, WOUNDS)


_ROLLS = _rolls()
_EXACTLY = _wounds(_ROLLS)
_AT_LEAST = np.ascontiguousarray(_EXACTLY[:, ::-1].cumsum(axis=1)[:, ::-1], np.float32)
_MEAN = (_EXACTLY @ np.arange(WOUNDS)).astype(np.float32)


@kernel
def roll_of(ranged: bool, dice: int, rerolls: int) -> int:
    """An attack roll's index in the odds. A defense roll is numbered like a melee one."""
    return (ranged * DICE + min(dice, DICE - 1)) * REROLLS + min(rerolls, REROLLS - 1)


@kernel
def weapon_roll(state: RidersState, rules: RidersRules, hero: int, weapon: int) -> int:
    ranged = is_ranged(state, rules, rules.side[hero], weapon)
    return roll_of(ranged, attack_dice(state, rules, hero, weapon), rerolls_of(state, rules, hero))


@kernel
def monster_roll(rules: RidersRules, monster: int) -> int:
    return roll_of(rules.monster_ranged[monster] != 0, rules.monster_dice[monster], 0)


@kernel
def defense_roll(state: RidersState, rules: RidersRules, figure: int) -> int:
    return roll_of(False, defense_dice(state, rules, figure), rerolls_of(state, rules, figure))


@kernel
def mean_wounds(attack: int, defense: int) -> float:
    return _MEAN[attack * DICE * REROLLS + defense]


@kernel
def at_least(attack: int, defense: int, wounds: int) -> float:
    return _AT_LEAST[attack * DICE * REROLLS + defense, wounds] if wounds < WOUNDS else 0.0


@kernel
def exactly(attack: int, defense: int, wounds: int) -> float:
    return at_least(attack, defense, wounds) - at_least(attack, defense, wounds + 1)


@kernel
def stamina(state: RidersState, rules: RidersRules, figure: int) -> int:
    """The wounds that it takes to kill a figure, with its mount if it rides."""
    mount = mount_life_left(state, rules, rules.side[figure]) if state.mounted[figure] else 0
    return life_left(state, rules, figure) + mount


@kernel
def suffer(taken: Array, attack: int, defense: int, chance: float) -> None:
    """Add an attack that comes with some chance to `taken`, the odds of each number of wounds so far."""
    for before in range(WOUNDS - 2, -1, -1):
        struck = taken[before] * chance
        if struck > 0:
            taken[before] -= struck * at_least(attack, defense, 1)
            taken[WOUNDS - 1] += struck * at_least(attack, defense, WOUNDS - 1 - before)
            for more in range(1, WOUNDS - 1 - before):
                taken[before + more] += struck * exactly(attack, defense, more)
