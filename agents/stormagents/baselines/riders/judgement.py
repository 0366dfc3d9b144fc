"""What a position is worth to a guild whose turn has just ended."""

import numpy as np

from stormagents.baselines.riders.foresight import foresight
from stormagents.baselines.riders.race import approach, steps_to_strike, work_left
from stormenv.games.riders.observation.odds import NO_DEFENSE, at_least, defense_roll, mean_wounds, stamina, weapon_roll
from stormenv.games.riders.rules.board import door_setting
from stormenv.games.riders.rules.limits import MOVEMENT
from stormenv.games.riders.rules.quests import has_enough_quests, is_wanted, quests_done
from stormenv.games.riders.rules.weapons import can_use, is_ranged
from stormenv.games.riders.state import RidersRules, RidersState, heroes_of, life_left, mount_life_left, on_board
from stormenv.kit import Record, kernel

_HOME_STRETCH = 3.0
"""The work left at which a guild has half of the `home_stretch` bonus."""


@kernel
def worth(weights: Record, state: RidersState, rules: RidersRules, seat: int) -> float:
    setting, total, leader, pack = door_setting(state, rules), 0.0, -np.inf, 0.0
    lateness = (state.rounds + 1) / rules.max_rounds
    for guild in range(rules.num_players):
        work = work_left(weights, state, rules, setting, guild)
        standing = (
            weights.home_stretch * _HOME_STRETCH / (_HOME_STRETCH + work) - work + _means(weights, state, rules, guild)
        )
        standing += weights.victory * has_enough_quests(state, rules, guild)
        standing += weights.coin * lateness**2 * state.coins[guild]
        if weights.foresight:
            standing += foresight(weights, state, rules, setting, guild, guild == seat)
        attacks = _next_attacks(weights, state, rules, setting, guild, seat)
        if guild == seat:
            total += (
                standing + weights.opening * attacks - weights.closing_in * _straggling(state, rules, setting, seat)
            )
        else:
            total -= (weights.spite * standing + weights.threat * (1 - lateness) * attacks) / (rules.num_players - 1)
            leader, pack = max(leader, standing), pack + standing / (rules.num_players - 1)
    return total - weights.leader * (leader - pack)


@kernel
def _means(weights: Record, state: RidersState, rules: RidersRules, seat: int) -> float:
    """Life and ready attacks."""
    mount = mount_life_left(state, rules, seat)
    means = weights.mount_alive * (mount > 0) + weights.mount_life * mount
    for hero in heroes_of(rules, seat):
        if not on_board(state, hero):
            continue
        rides, strength = state.mounted[hero], 0.0
        for weapon in range(rules.first_card[hero], rules.mount_weapon + 1):
            if can_use(state, rules, hero, weapon):
                strength += mean_wounds(weapon_roll(state, rules, hero, weapon), NO_DEFENSE)
        per_life = weights.life + weights.rider_life * rides + weights.carrier_life * state.carrying[hero]
        means += weights.alive + per_life * life_left(state, rules, hero) + weights.mounted * rides
        means += (weights.ready + weights.rider_ready * rides) * strength + weights.armed * (strength > 0)
    return means


@kernel
def _straggling(state: RidersState, rules: RidersRules, setting: int, seat: int) -> float:
    """How far the guild's heroes are, all told, from the rivals that it has to kill."""
    total = 0.0
    for hero in heroes_of(rules, seat):
        nearest = float(rules.span)
        if on_board(state, hero):
            for prey in range(rules.first_monster):
                if on_board(state, prey) and is_wanted(state, rules, seat, prey):
                    nearest = min(nearest, approach(rules, setting, state.position[hero], state.position[prey]))
        total += nearest
    return total


@kernel
def _next_attacks(
    weights: Record, state: RidersState, rules: RidersRules, setting: int, guild: int, judge: int
) -> float:
    """The worth of the guild's best attack on a hero next turn, and a little for its other heroes' best.

    Of a rival's attacks, only those on the judging guild count.
    """
    best = total = 0.0
    for hero in heroes_of(rules, guild):
        if not on_board(state, hero):
            continue
        own_best = 0.0
        for weapon in range(rules.first_card[hero], rules.mount_weapon + 1):
            if not can_use(state, rules, hero, weapon):
                continue
            ranged, roll = is_ranged(state, rules, guild, weapon), weapon_roll(state, rules, hero, weapon)
            for prey in range(rules.first_monster) if guild == judge else heroes_of(rules, judge):
                if rules.side[prey] == guild or not on_board(state, prey):
                    continue
                steps = steps_to_strike(rules, setting, ranged, state.position[hero], state.position[prey])
                if steps <= MOVEMENT:
                    value = _blow(weights, state, rules, guild, roll, prey)
                    own_best = max(own_best, value * (1 - weights.far_threat * max(steps, 0) / MOVEMENT))
        best, total = max(best, own_best), total + own_best
    return best + weights.other_threats * (total - best)


@kernel
def _blow(weights: Record, state: RidersState, rules: RidersRules, guild: int, roll: int, prey: int) -> float:
    defense, per_wound = defense_roll(state, rules, prey), weights.wound_risk
    death = weights.death_risk + weights.carrier_risk * state.carrying[prey]
    if is_wanted(state, rules, guild, prey):
        per_wound += weights.wanted_wound_risk
        death += weights.wanted_death_risk
        if state.kills[guild, rules.side[prey]] + 1 == rules.rival_kills:
            death += weights.victory * (quests_done(state, rules, guild) + 1 >= rules.quests_to_win)
    return per_wound * mean_wounds(roll, defense) + death * at_least(roll, defense, stamina(state, rules, prey))
