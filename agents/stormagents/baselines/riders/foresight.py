"""What version 1 of the heuristic sees, and version 0 does not.

Life and attacks matter only while a quest hangs on them, a carrier is slowed by guards, a Rest mends many things at
once, and the last quest is worth far more than the others.
"""

from stormagents.baselines.riders.race import steps_to_strike
from stormenv.games.riders.observation.goals import to_home
from stormenv.games.riders.observation.odds import (
    NO_DEFENSE,
    at_least,
    defense_roll,
    mean_wounds,
    monster_roll,
    roll_of,
    stamina,
    weapon_roll,
)
from stormenv.games.riders.rules.limits import MOVEMENT
from stormenv.games.riders.rules.monsters import next_guard, steps_draw_guards
from stormenv.games.riders.rules.quests import quests_done
from stormenv.games.riders.rules.weapons import can_use, is_ranged
from stormenv.games.riders.state import RidersRules, RidersState, heroes_of, life_left, mount_life_left, on_board
from stormenv.kit import NOBODY, Record, kernel

_TYPICAL_DICE = 3
_TYPICAL_REROLLS = 1


@kernel
def foresight(weights: Record, state: RidersState, rules: RidersRules, setting: int, guild: int, own: bool) -> float:
    """What to add to a guild's standing. The judge's `own` guild has just moved, and a rival moves before it."""
    done = quests_done(state, rules, guild)
    is_last = done + 1 >= rules.quests_to_win
    total = weights.quest * done + _rest_value(weights, state, rules, guild) - _peril(weights, state, rules, guild)
    has_prey, quarry = state.hunted[guild] < rules.hunt, 0.0
    for rival in range(rules.num_players):
        has_prey |= rival != guild and state.kills[guild, rival] < rules.rival_kills
    for hero in heroes_of(rules, guild):
        if not on_board(state, hero):
            continue
        weapon, firepower = _arms(state, rules, hero)
        guards = _guard_wounds(state, rules, hero)
        total += weights.needed_ready * firepower * has_prey - weights.pinned * guards
        if state.mounted[hero]:
            total += weights.rider_stealth * rules.stealth[hero] - weights.rider_frailty / stamina(state, rules, hero)
        if state.carrying[hero]:
            total += weights.carrier_stealth * rules.stealth[hero] - weights.pinned_carrier * guards
            total -= (weights.carrier_frailty + weights.last_guards * guards * is_last) / stamina(state, rules, hero)
            if is_last:
                turns = max(to_home(rules, setting, guild, state.position[hero]) - 1, 0) // MOVEMENT + 1
                total += weights.last_trip / turns + weights.match_point * (turns == 1 and not own)
        if weapon != NOBODY and state.hunted[guild] < rules.hunt:
            quarry = max(quarry, _monster_kill_chance(state, rules, setting, hero, weapon))
    if is_last and state.hunted[guild] + 1 == rules.hunt:
        total += (weights.last_quarry if own else weights.rival_last_quarry) * quarry
    return total + weights.quarry * quarry


@kernel
def _peril(weights: Record, state: RidersState, rules: RidersRules, guild: int) -> float:
    """How easy the guild's heroes are to kill, as far as rivals still need to."""
    hunters = finishers = 0.0
    for rival in range(rules.num_players):
        kills = rules.rival_kills - state.kills[rival, guild]
        if rival != guild and kills > 0:
            hunters += 1 / (rules.num_players - 1)
            finishers += kills == 1 and quests_done(state, rules, rival) + 1 >= rules.quests_to_win
    peril, weakest, shot = 0.0, 0.0, roll_of(True, _TYPICAL_DICE, _TYPICAL_REROLLS)
    for hero in heroes_of(rules, guild):
        if on_board(state, hero):
            risk = at_least(shot, defense_roll(state, rules, hero), stamina(state, rules, hero))
            peril += weights.hunted_risk * risk + weights.hunted_wounds * state.wounds[hero]
            peril += weights.hunted_rider * state.mounted[hero]
            weakest = max(weakest, risk)
    return hunters * peril + weights.last_weakest * finishers * weakest


@kernel
def _rest_value(weights: Record, state: RidersState, rules: RidersRules, guild: int) -> float:
    """One Rest makes good every loss, so each further loss costs less than the first."""
    spent, has_dead = 0, mount_life_left(state, rules, guild) == 0
    for weapon in range(rules.mount_weapon + 1):
        spent += state.exhausted[guild, weapon]
    for hero in heroes_of(rules, guild):
        has_dead |= not on_board(state, hero)
    return weights.rest_revives * has_dead + weights.rest_readies * spent**2


@kernel
def _arms(state: RidersState, rules: RidersRules, hero: int) -> tuple[int, float]:
    """The hero's strongest ready weapon, or NOBODY, and the mean wounds of all its ready weapons together."""
    strongest, most, firepower = NOBODY, 0.0, 0.0
    for weapon in range(rules.first_card[hero], rules.mount_weapon + 1):
        if can_use(state, rules, hero, weapon):
            wounds = mean_wounds(weapon_roll(state, rules, hero, weapon), NO_DEFENSE)
            firepower += wounds
            if wounds > most:
                strongest, most = weapon, wounds
    return strongest, firepower


@kernel
def _guard_wounds(state: RidersState, rules: RidersRules, hero: int) -> float:
    """The mean wounds that the hero's next step would cost it."""
    wounds, space = 0.0, state.position[hero]
    guard = next_guard(state, rules, space, rules.first_monster) if steps_draw_guards(state, rules, hero) else NOBODY
    while guard != NOBODY:
        wounds += mean_wounds(monster_roll(rules, guard), defense_roll(state, rules, hero))
        guard = next_guard(state, rules, space, guard + 1)
    return wounds


@kernel
def _monster_kill_chance(state: RidersState, rules: RidersRules, setting: int, hero: int, weapon: int) -> float:
    """The best chance of killing a monster in the hero's next activation."""
    ranged, roll = is_ranged(state, rules, rules.side[hero], weapon), weapon_roll(state, rules, hero, weapon)
    best, space = 0.0, state.position[hero]
    for monster in range(rules.first_monster, rules.figures):
        there = state.position[monster]
        if there != NOBODY and steps_to_strike(rules, setting, ranged, space, there) <= MOVEMENT:
            best = max(best, at_least(roll, defense_roll(state, rules, monster), life_left(state, rules, monster)))
    return best
