"""How far a hero is from what its guild is after, and the potential that is built on it. No rule depends on these."""

from stormenv.games.riders.rules.board import distance, door_setting
from stormenv.games.riders.rules.quests import board_quests_done, final_return, is_wanted, needs_relic
from stormenv.games.riders.rules.tables import FAR
from stormenv.games.riders.state import (
    Phase,
    RidersRules,
    RidersState,
    heroes_of,
    life_left,
    mount_life_left,
    on_board,
    on_map,
)
from stormenv.kit import NOBODY, TERMINAL, bitset, kernel

ALL_QUESTS = 0.6
"""The potential of `quests_to_win` quests. The parts of a quest below are shares of one."""
FETCHED = 0.4
CARRIED = 0.55
BROUGHT_HOME = 0.9

HERO_ALIVE = 0.015
HERO_LIFE = 0.045
MOUNT_LIFE = 0.03
MOUNTED = 0.004
READY_WEAPON = 0.003
NEAR_PREY = 0.03
WOUNDED_MONSTER = 0.02


@kernel
def to_relic(state: RidersState, rules: RidersRules, setting: int, space: int) -> int:
    nearest = FAR
    for relic in range(rules.relics):
        if state.relics[relic] != NOBODY:
            nearest = min(nearest, distance(rules, setting, space, state.relics[relic]))
    return nearest


@kernel
def to_home(rules: RidersRules, setting: int, seat: int, space: int) -> int:
    nearest = FAR
    for index in range(rules.home_size[seat]):
        nearest = min(nearest, distance(rules, setting, space, rules.home[seat, index]))
    return nearest


@kernel
def wanted_figures(state: RidersState, rules: RidersRules, seat: int) -> int:
    """The figures on the board whose death would advance one of the guild's quests, as a bitset."""
    monsters = bitset.below(rules.figures) & ~bitset.below(rules.first_monster)
    wanted = monsters * is_wanted(state, rules, seat, rules.first_monster)
    for rival in range(rules.num_players):
        first = int(rival * rules.heroes)
        wanted |= (bitset.below(rules.heroes) << first) * is_wanted(state, rules, seat, first)
    return wanted & ~bitset.where(state.position, NOBODY)


@kernel
def progress(rules: RidersRules, points: int) -> float:
    """1 at a goal, and 0 as far from it as a path can be."""
    return max(1 - points / rules.span, 0.0)


@kernel
def potential(state: RidersState, rules: RidersRules, seat: int) -> float:
    """The guild's standing less the mean of the others'. It is 0 during set-up, and the return at the end."""
    if state.to_move == TERMINAL:
        return final_return(state, rules, seat)
    if state.phase < Phase.TURN or state.phase == Phase.FIRST:
        return 0.0
    rules = on_map(state, rules)
    setting, lead = door_setting(state, rules), 0.0
    for guild in range(rules.num_players):
        standing = _quest_standing(state, rules, setting, guild) + _strength(state, rules, guild)
        lead += standing if guild == seat else -standing / (rules.num_players - 1)
    return min(max(lead + _closing_in(state, rules, setting, seat), -1.0), 1.0)


@kernel
def _quest_standing(state: RidersState, rules: RidersRules, setting: int, seat: int) -> float:
    rivals, fetching, relic = 0.0, needs_relic(state, rules, seat), float(state.delivered[seat])
    for rival in range(rules.num_players):
        rivals += state.kills[seat, rival] / rules.rival_kills
    if rules.hunt + rules.relics > 0 and board_quests_done(state, rules, seat) == 0:
        rivals = min(rivals, rules.quests_to_win - 1)
    for hero in heroes_of(rules, seat):
        space = state.position[hero]
        if state.carrying[hero]:
            relic = CARRIED + (BROUGHT_HOME - CARRIED) * progress(rules, to_home(rules, setting, seat, space))
        elif fetching and space != NOBODY:
            relic = max(relic, FETCHED * progress(rules, to_relic(state, rules, setting, space)))
    return ALL_QUESTS * (rivals + relic + state.hunted[seat] / max(rules.hunt, 1)) / rules.quests_to_win


@kernel
def _strength(state: RidersState, rules: RidersRules, seat: int) -> float:
    strength = MOUNT_LIFE * mount_life_left(state, rules, seat) / rules.mount_life[state.steed[seat]]
    for hero in heroes_of(rules, seat):
        if on_board(state, hero):
            strength += HERO_ALIVE + HERO_LIFE * life_left(state, rules, hero) / rules.life[hero]
            strength += MOUNTED * state.mounted[hero]
    for weapon in range(rules.mount_weapon + 1):
        strength -= READY_WEAPON * state.exhausted[seat, weapon]
    return strength


@kernel
def _closing_in(state: RidersState, rules: RidersRules, setting: int, seat: int) -> float:
    """Nearness to wanted figures, and wounds on wanted monsters. Rivals share both, so theirs are not taken off."""
    total, wanted = 0.0, wanted_figures(state, rules, seat)
    for hero in heroes_of(rules, seat):
        if on_board(state, hero):
            nearest, left = FAR, wanted
            while left:
                prey, left = bitset.first(left), bitset.rest(left)
                nearest = min(nearest, distance(rules, setting, state.position[hero], state.position[prey]))
            if nearest < FAR:
                total -= NEAR_PREY * (1 - progress(rules, max(nearest - 1, 0)))
    for monster in range(rules.first_monster, rules.figures):
        if is_wanted(state, rules, seat, monster) and life_left(state, rules, monster) > 0:
            total += WOUNDED_MONSTER * state.wounds[monster] / rules.life[monster]
    return total
