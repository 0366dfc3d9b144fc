"""Who can attack whom, and with how many dice."""

from stormenv.games.riders.actions import Act, target_index
from stormenv.games.riders.rules.board import door_setting, may_see, reaches
from stormenv.games.riders.rules.limits import MOST_WEAPONS
from stormenv.games.riders.state import RidersRules, RidersState, on_board
from stormenv.kit import Record, allow, bitset, kernel


@kernel
def fury_dice(state: RidersState, rules: RidersRules, figure: int) -> int:
    return rules.fury[figure] * (state.wounds[figure] > 0)


@kernel
def attack_dice(state: RidersState, rules: RidersRules, hero: int, weapon: int) -> int:
    if weapon == rules.mount_weapon:
        return rules.mount_dice[state.steed[rules.side[hero]]]
    return rules.card_dice[weapon] + fury_dice(state, rules, hero)


@kernel
def defense_dice(state: RidersState, rules: RidersRules, figure: int) -> int:
    upgrade = rules.upgrade_defense[state.upgrade[rules.side[figure]]] if state.mounted[figure] else 0
    return rules.defense[figure] + upgrade + fury_dice(state, rules, figure)


@kernel
def rerolls_of(state: RidersState, rules: RidersRules, figure: int) -> int:
    upgrade = rules.upgrade_rerolls[state.upgrade[rules.side[figure]]] if state.mounted[figure] else 0
    return rules.rerolls[figure] + upgrade


@kernel
def is_ranged(state: RidersState, rules: RidersRules, seat: int, weapon: int) -> bool:
    return (rules.mount_ranged[state.steed[seat]] if weapon == rules.mount_weapon else rules.card_ranged[weapon]) != 0


@kernel
def usable_weapons(state: RidersState, rules: RidersRules, hero: int) -> int:
    """The hero's weapons that have an attack and are ready, as a bitset."""
    seat, weapons = rules.side[hero], rules.attack_cards[hero]
    if state.mounted[hero] and rules.mount_dice[state.steed[seat]] > 0:
        weapons |= bitset.only(rules.mount_weapon)
    return weapons & bitset.where(state.exhausted, 0) >> int(seat * MOST_WEAPONS)


@kernel
def can_use(state: RidersState, rules: RidersRules, hero: int, weapon: int) -> bool:
    return bitset.has(usable_weapons(state, rules, hero), weapon)


@kernel
def enemies_in_sight(state: RidersState, rules: RidersRules) -> int:
    """The enemies that the active hero would see if no figure were in the way, as a bitset. It can strike no others."""
    space, setting, seen = state.position[state.active], door_setting(state, rules), 0
    for figure in range(rules.figures):
        is_enemy = on_board(state, figure) & (rules.side[figure] != state.turn)
        seen |= bitset.only(figure) * (is_enemy & may_see(rules, setting, space, state.position[figure] * is_enemy))
    return seen


@kernel
def from_next_target(state: RidersState, rules: RidersRules, crowd: Record, ranged: bool, enemies: int) -> int:
    """What is left of a bitset of enemies, from the first that the active hero can strike."""
    space = state.position[state.active]
    while enemies and not reaches(state, rules, crowd, ranged, space, state.position[bitset.first(enemies)]):
        enemies = bitset.rest(enemies)
    return enemies


@kernel
def allow_attacks(state: RidersState, rules: RidersRules, crowd: Record, moves: Record) -> None:
    weapons = usable_weapons(state, rules, state.active)
    enemies = enemies_in_sight(state, rules) if weapons else 0
    while weapons and enemies:
        weapon, weapons = bitset.first(weapons), bitset.rest(weapons)
        if from_next_target(state, rules, crowd, is_ranged(state, rules, state.turn, weapon), enemies):
            allow(moves, Act.ATTACK, weapon)


@kernel
def allow_targets(state: RidersState, rules: RidersRules, crowd: Record, moves: Record) -> None:
    ranged = is_ranged(state, rules, state.turn, state.weapon)
    enemies = from_next_target(state, rules, crowd, ranged, enemies_in_sight(state, rules))
    while enemies:
        allow(moves, Act.TARGET, target_index(rules, state.turn, bitset.first(enemies)))
        enemies = from_next_target(state, rules, crowd, ranged, bitset.rest(enemies))
