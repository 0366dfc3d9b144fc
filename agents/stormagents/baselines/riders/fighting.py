"""What attacks, guards and payback are worth, from the exact odds and the change that each result makes."""

import numpy as np

from stormagents.baselines.riders.judgement import worth
from stormenv.games.riders.observation.odds import (
    WOUNDS,
    at_least,
    defense_roll,
    exactly,
    monster_roll,
    stamina,
    suffer,
    weapon_roll,
)
from stormenv.games.riders.rules.board import reaches
from stormenv.games.riders.rules.combat import finish_attack, remove_if_dead, wound_mount
from stormenv.games.riders.rules.limits import MOST_FIGURES, MOST_WEAPONS
from stormenv.games.riders.rules.monsters import attack_draws_guards, next_guard, payback_space
from stormenv.games.riders.rules.weapons import can_use, is_ranged
from stormenv.games.riders.state import RidersRules, RidersState, is_monster, mount_life_left, on_board
from stormenv.kit import NOBODY, Array, Record, kernel, local_copy, local_floats, record

LEDGER = record(
    "riders ledger",
    worth=np.float64,
    wounding=(np.float64, (MOST_FIGURES, WOUNDS)),
    exhausting=(np.float64, MOST_WEAPONS),
    wounding_known=(np.int8, MOST_FIGURES),
    exhausting_known=(np.int8, MOST_WEAPONS),
)
"""How the worth of one position, the *base*, changes with wounds on each figure and with each weapon's use.

Entries are worked out when first needed, and serve for every position that the active hero can walk to.
"""

NO_ATTACK = -1e9


@kernel
def open_ledger(ledger: Record, base_worth: float) -> None:
    ledger.worth = base_worth
    ledger.wounding_known[:] = 0
    ledger.exhausting_known[:] = 0


@kernel
def price_wounds(weights: Record, base: RidersState, rules: RidersRules, ledger: Record, figure: int) -> None:
    """A rider is taken to spend its mount first, but for the mount's last life while it can bear the rest."""
    ledger.wounding_known[figure] = 1
    ledger.wounding[figure, 0] = 0.0
    deadly = stamina(base, rules, figure)
    for wounds in range(1, WOUNDS):
        if wounds > deadly:
            ledger.wounding[figure, wounds] = ledger.wounding[figure, deadly]
            continue
        after = local_copy(base)
        after.attacker = base.active if figure != base.active else rules.figures - 1
        after.target, after.hits = figure, wounds
        if base.mounted[figure]:
            mount = mount_life_left(base, rules, rules.side[figure])
            wound_mount(after, rules, min(wounds, mount - (wounds < deadly - 1)))
        finish_attack(after, rules)
        remove_if_dead(after, rules, figure)
        ledger.wounding[figure, wounds] = worth(weights, after, rules, base.turn) - ledger.worth


@kernel
def meet_guards(state: RidersState, rules: RidersRules, taken: Array) -> None:
    """Add the attacks of the monsters that are Close to the active hero."""
    space = state.position[state.active]
    guard = next_guard(state, rules, space, rules.first_monster)
    while guard != NOBODY:
        suffer(taken, monster_roll(rules, guard), defense_roll(state, rules, state.active), 1.0)
        guard = next_guard(state, rules, space, guard + 1)


@kernel
def survival(state: RidersState, rules: RidersRules, taken: Array) -> float:
    chance = 0.0
    for wounds in range(min(stamina(state, rules, state.active), WOUNDS)):
        chance += taken[wounds]
    return chance


@kernel
def toll(start: RidersState, state: RidersState, rules: RidersRules, ledger: Record, taken: Array) -> float:
    """The change in worth from the active hero's wounds. They were priced at the start of its walk."""
    hero, change = state.active, 0.0
    deadly, deadly_at_start = stamina(state, rules, hero), stamina(start, rules, hero)
    for wounds in range(1, WOUNDS):
        if taken[wounds] > 0:
            like = deadly_at_start if wounds >= deadly else min(wounds, deadly_at_start - 1)
            change += taken[wounds] * ledger.wounding[hero, min(like, WOUNDS - 1)]
    return change


@kernel
def best_attack(
    weights: Record,
    start: RidersState,
    base: RidersState,
    state: RidersState,
    rules: RidersRules,
    crowd: Record,
    ledger: Record,
    taken: Array,
    stake: float,
) -> tuple[float, int, int]:
    """(Gain, weapon, target) for the active hero in `state`. If it has chosen a weapon, only that is tried.

    `taken` is the odds of its wounds on the way there, and `stake` what it would lose of the way's gains by dying.
    """
    hero, space = state.active, state.position[state.active]
    best, after = (NO_ATTACK, NOBODY, NOBODY), local_floats(WOUNDS)
    alive, toll_before = survival(state, rules, taken), toll(start, state, rules, ledger, taken)
    for target in range(rules.figures):
        if rules.side[target] == state.turn or not on_board(state, target):
            continue
        if not reaches(state, rules, crowd, True, space, state.position[target]):
            continue
        is_close = reaches(state, rules, crowd, False, space, state.position[target])
        strikes_back = is_monster(rules, target) and (is_close or payback_space(state, rules, target, hero) != NOBODY)
        for weapon in range(rules.first_card[hero], rules.mount_weapon + 1):
            is_usable = can_use(state, rules, hero, weapon) if state.weapon == NOBODY else weapon == state.weapon
            if not (is_usable and (is_close or is_ranged(state, rules, state.turn, weapon))):
                continue
            if not ledger.wounding_known[target]:
                price_wounds(weights, base, rules, ledger, target)
            if not ledger.exhausting_known[weapon]:
                _price_weapon(weights, base, rules, ledger, weapon)
            roll, defense = weapon_roll(state, rules, hero, weapon), defense_roll(state, rules, target)
            gain = ledger.exhausting[weapon]
            for wounds in range(WOUNDS):
                gain += exactly(roll, defense, wounds) * ledger.wounding[target, wounds]
                after[wounds] = taken[wounds]
            if rules.card_drains[weapon]:
                for healed in range(1, state.wounds[hero] + 1):
                    gain += weights.healing * at_least(roll, 0, healed)
            if attack_draws_guards(state, rules, space, target):
                meet_guards(state, rules, after)
            if strikes_back:
                chance = 1 - at_least(roll, defense, rules.overkill[target])
                suffer(after, monster_roll(rules, target), defense_roll(state, rules, hero), chance)
            gain = alive * gain + toll(start, state, rules, ledger, after) - toll_before
            gain -= stake * (alive - survival(state, rules, after))
            if gain > best[0]:
                best = (gain, weapon, target)
    return best


@kernel
def _price_weapon(weights: Record, base: RidersState, rules: RidersRules, ledger: Record, weapon: int) -> None:
    after = local_copy(base)
    after.exhausted[base.turn, weapon] = 1
    ledger.exhausting[weapon] = worth(weights, after, rules, base.turn) - ledger.worth
    ledger.exhausting_known[weapon] = 1
