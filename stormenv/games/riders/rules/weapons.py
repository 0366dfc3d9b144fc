"""Who can attack whom, and with how many dice."""

from stormenv.games.riders.actions import Act, slot_of
from stormenv.games.riders.rules.board import reaches
from stormenv.games.riders.state import RidersRules, RidersState, on_board
from stormenv.kit import NOBODY, Record, allow, kernel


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
def can_use(state: RidersState, rules: RidersRules, hero: int, weapon: int) -> bool:
    """Whether the weapon is the hero's, has an attack and is ready."""
    seat = rules.side[hero]
    if state.exhausted[seat, weapon]:
        return False
    if weapon == rules.mount_weapon:
        return state.mounted[hero] != 0 and rules.mount_dice[state.steed[seat]] > 0
    return rules.first_card[hero] <= weapon < rules.end_card[hero] and rules.card_dice[weapon] > 0


@kernel
def next_target(state: RidersState, rules: RidersRules, crowd: Record, ranged: bool, first: int) -> int:
    """The first figure from `first` on that the active hero can strike, or NOBODY."""
    space = state.position[state.active]
    for figure in range(first, rules.figures):
        is_enemy = on_board(state, figure) and rules.side[figure] != state.turn
        if is_enemy and reaches(state, rules, crowd, ranged, space, state.position[figure]):
            return figure
    return NOBODY


@kernel
def allow_attacks(state: RidersState, rules: RidersRules, crowd: Record, moves: Record) -> None:
    searched, ranged, target = False, False, NOBODY
    for weapon in range(rules.first_card[state.active], rules.mount_weapon + 1):
        if can_use(state, rules, state.active, weapon):
            if not searched or ranged != is_ranged(state, rules, state.turn, weapon):
                searched, ranged = True, is_ranged(state, rules, state.turn, weapon)
                target = next_target(state, rules, crowd, ranged, 0)
            if target != NOBODY:
                allow(moves, Act.ATTACK, weapon)


@kernel
def allow_targets(state: RidersState, rules: RidersRules, crowd: Record, moves: Record) -> None:
    ranged, target = is_ranged(state, rules, state.turn, state.weapon), -1
    while True:
        target = next_target(state, rules, crowd, ranged, target + 1)
        if target == NOBODY:
            return
        allow(moves, Act.TARGET, slot_of(rules, state.turn, target) - rules.heroes)
