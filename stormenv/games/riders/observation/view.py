"""What a seat sees."""

import numpy as np

from stormenv.games.riders.actions import slot_of
from stormenv.games.riders.observation.bearings import show_heroes_bearings, show_places, show_surroundings
from stormenv.games.riders.observation.features import Feature
from stormenv.games.riders.observation.scenario import show_scenario
from stormenv.games.riders.rules.board import across
from stormenv.games.riders.rules.limits import DIRECTIONS, MOST_FIGURES, MOST_RELICS, MOVEMENT, SPACE_SIZE
from stormenv.games.riders.rules.movement import next_shoved
from stormenv.games.riders.rules.quests import is_wanted, quests_done
from stormenv.games.riders.rules.weapons import attack_dice, defense_dice, usable_weapons
from stormenv.games.riders.state import (
    Phase,
    RidersRules,
    RidersState,
    heroes_of,
    is_monster,
    life_left,
    mount_life_left,
    on_board,
    on_map,
    seat_after,
    seats_from,
    size_of,
)
from stormenv.kit import NOBODY, View, add_to_feature, bitset, cap_feature, has_feature, kernel, show, squash_count

HALF_DICE = 4
HALF_COINS = 10
"""The amounts that show as 0.5."""
_DICE = (np.arange(256) / (np.arange(256) + HALF_DICE)).astype(np.float32)


@kernel
def observe(state: RidersState, rules: RidersRules, seat: int, view: View) -> None:
    rules = on_map(state, rules)
    show_figures(state, rules, seat, view)
    for after in range(rules.num_players):
        show_guild(state, rules, seat, after, view)
    show_board(state, rules, view)
    show_turn(state, rules, seat, view)
    if state.attacker != NOBODY:
        show_attack(state, rules, seat, view)
    if state.phase == Phase.TURN or state.phase == Phase.REVIVE:
        show_heroes_bearings(state, rules, seat, view)
    elif state.phase == Phase.PLACE or state.phase == Phase.PLACE_RIDER:
        show_places(state, rules, view)
    elif state.active != NOBODY:
        show_surroundings(state, rules, seat, view)
    if has_feature(view, Feature.DIGITS):
        show_scenario(state, rules, view)
    if has_feature(view, Feature.OWN_AT):
        show_figure_planes(state, rules, seat, view)
        show_map_planes(state, rules, seat, view)


@kernel
def dice(count: int) -> float:
    return _DICE[np.uint8(count)]


@kernel
def show_figures(state: RidersState, rules: RidersRules, seat: int, view: View) -> None:
    for hero in range(rules.first_monster):
        defense, wanted = defense_dice(state, rules, hero), is_wanted(state, rules, seat, hero)
        show_figure(state, rules, hero, slot_of(rules, seat, hero), defense, wanted, view)
    wanted = is_wanted(state, rules, seat, rules.first_monster)
    for number in range(rules.figures - rules.first_monster):
        monster = rules.first_monster + number
        show_figure(state, rules, monster, rules.monster_slot + number, rules.defense[monster], wanted, view)


@kernel
def show_figure(
    state: RidersState, rules: RidersRules, figure: int, slot: int, defense: int, wanted: bool, view: View
) -> None:
    shown = on_board(state, figure)  # a factor, not a branch, so that the compiler can lift the rest out of the loop
    space = np.uint8(state.position[figure] * shown)
    show(view, Feature.LIFE, shown * life_left(state, rules, figure) * (1 / rules.most_life), 0, slot)
    show(view, Feature.ROW, shown * (rules.row[space] + 1) * (1 / rules.frame_rows), 0, slot)
    show(view, Feature.COLUMN, shown * (rules.column[space] + 1) * (1 / rules.frame_columns), 0, slot)
    show(view, Feature.DEFENSE, dice(shown * defense), 0, slot)
    show(view, Feature.WANTED, shown & wanted, 0, slot)


@kernel
def show_guild(state: RidersState, rules: RidersRules, observer: int, after: int, view: View) -> None:
    seat = seat_after(rules, observer, after)
    show(view, Feature.SEATED, 1.0, after)
    if state.steed[seat] == NOBODY:
        return
    show(view, Feature.STEED, 1.0, after, state.steed[seat])
    if state.upgrade[seat] != NOBODY:
        show(view, Feature.UPGRADE, 1.0, after, state.upgrade[seat])
    show(view, Feature.MOUNT_LIFE, mount_life_left(state, rules, seat) / rules.mount_life[state.steed[seat]], after)
    for weapon in range(rules.mount_weapon + 1):
        show(view, Feature.EXHAUSTED, state.exhausted[seat, weapon], after, weapon)
    for victim in range(rules.num_players):
        kills = state.kills[seat, seat_after(rules, observer, victim)]
        show(view, Feature.KILLS, kills / rules.rival_kills, after, victim)
    show(view, Feature.HUNTED, state.hunted[seat] / max(rules.hunt, 1), after)
    show(view, Feature.DELIVERED, state.delivered[seat], after)
    show(view, Feature.QUESTS, min(quests_done(state, rules, seat) / rules.quests_to_win, 1.0), after)
    show(view, Feature.COINS, state.coins[seat] / (state.coins[seat] + HALF_COINS), after)
    for hero in heroes_of(rules, seat):
        slot = after * rules.hero_slots + rules.rank[hero]
        show(view, Feature.ARMED, squash_count(bitset.size(usable_weapons(state, rules, hero))), slot)
        show(view, Feature.MOUNTED, state.mounted[hero], slot)
        show(view, Feature.CARRYING, state.carrying[hero], slot)


@kernel
def show_board(state: RidersState, rules: RidersRules, view: View) -> None:
    for door in range(rules.doors):
        show(view, Feature.OPEN, state.open_doors[door], door)
    for relic in range(rules.relics):
        space = state.relics[relic]
        if space != NOBODY:
            show(view, Feature.RELIC_ROW, (rules.row[space] + 1) / rules.frame_rows, relic)
            show(view, Feature.RELIC_COLUMN, (rules.column[space] + 1) / rules.frame_columns, relic)


@kernel
def show_turn(state: RidersState, rules: RidersRules, seat: int, view: View) -> None:
    show(view, Feature.SEAT, 1.0, seat)
    show(view, Feature.PHASE, 1.0, state.phase)
    show(view, Feature.TURN, 1.0, seats_from(rules, seat, state.turn))
    show(view, Feature.FIRST, 1.0, seats_from(rules, seat, state.first))
    show(view, Feature.CLOCK, state.rounds / rules.max_rounds)
    show(view, Feature.POINTS, state.points / MOVEMENT)
    show(view, Feature.UNMOVED, state.points == MOVEMENT)
    show(view, Feature.ATTACKED, state.attacked)
    show_named(rules, seat, Feature.SPAWNING, state.spawning, view)
    if state.resting:
        show(view, Feature.RESTING, 1.0)
        for hero in heroes_of(rules, state.turn):
            show(view, Feature.RETURNED, state.returned[hero], rules.rank[hero])
    if state.active == NOBODY:
        return
    show(view, Feature.ACTIVE, 1.0, slot_of(rules, seat, state.active))
    if state.phase == Phase.SHOVE:
        show(view, Feature.SUBJECT, 1.0, slot_of(rules, seat, next_shoved(state, rules)))
    if state.weapon != NOBODY:
        show(view, Feature.WEAPON, 1.0, state.weapon)
    weapons = 0 if state.attacked else usable_weapons(state, rules, state.active)
    while weapons:
        weapon, weapons = bitset.first(weapons), bitset.rest(weapons)
        show(view, Feature.STRENGTH, dice(attack_dice(state, rules, state.active, weapon)), weapon)


@kernel
def show_named(rules: RidersRules, seat: int, feature: int, figure: int, view: View) -> None:
    if figure != NOBODY:
        show(view, feature, (slot_of(rules, seat, figure) + 1) / MOST_FIGURES)


@kernel
def show_attack(state: RidersState, rules: RidersRules, seat: int, view: View) -> None:
    show(view, Feature.SUBJECT, 1.0, slot_of(rules, seat, state.target))
    show_named(rules, seat, Feature.ATTACKER, state.attacker, view)
    show_named(rules, seat, Feature.GUARD, state.guard, view)
    if state.avenger != NOBODY:
        show(view, Feature.PAYBACK, 1.0, state.avenger - rules.first_monster)
    if state.heading != NOBODY:
        show(view, Feature.HEADING, 1.0, state.heading)
    for index, tally in enumerate((state.dice, state.rerolls, state.successes, state.hits)):
        show(view, Feature.ROLL, dice(tally), index)
    if state.phase == Phase.SPLIT:
        rider, mount = life_left(state, rules, state.target), mount_life_left(state, rules, state.to_move)
        for share in range(max(state.hits - rider, 0), min(state.hits, mount) + 1):
            show(view, Feature.RIDER_LEFT, squash_count(rider - state.hits + share), share)
            show(view, Feature.MOUNT_LEFT, squash_count(mount - share), share)


@kernel
def show_figure_planes(state: RidersState, rules: RidersRules, seat: int, view: View) -> None:
    """A space holds one figure too many while a hero passes through it or shoves, so the sums are capped."""
    for figure in range(rules.figures):
        if not on_board(state, figure):
            continue
        space, share = rules.cell[state.position[figure]], size_of(state, figure) / SPACE_SIZE
        life = life_left(state, rules, figure) / rules.most_life / (SPACE_SIZE + 1)
        add_to_feature(view, Feature.LIFE_AT, life, space)
        if is_monster(rules, figure):
            add_to_feature(view, Feature.MONSTERS_AT, share, space)
            continue
        add_to_feature(view, Feature.GUILD_AT, share, seats_from(rules, seat, rules.side[figure]), space)
        add_to_feature(view, Feature.RELICS_AT, state.carrying[figure] / MOST_RELICS, space)
        if state.mounted[figure]:
            show(view, Feature.RIDER_AT, 1.0, space)
        if figure == state.active:
            show(view, Feature.ACTIVE_AT, 1.0, space)
        if rules.side[figure] == seat:
            show(view, Feature.OWN_AT, 1.0, rules.rank[figure], space)
    cap_feature(view, Feature.GUILD_AT, rules.num_players * rules.cells)
    cap_feature(view, Feature.LIFE_AT, rules.cells)


@kernel
def show_map_planes(state: RidersState, rules: RidersRules, seat: int, view: View) -> None:
    for space in range(rules.spaces):
        for direction in range(DIRECTIONS):
            if rules.beyond[space, direction] != NOBODY:
                is_shut = across(state, rules, space, direction) == NOBODY
                show(view, Feature.EDGE_AT, 0.5 if is_shut else 1.0, direction, rules.cell[space])
        if rules.home_of[space] != NOBODY:
            show(view, Feature.HOME_AT, 1.0 if rules.home_of[space] == seat else 0.5, rules.cell[space])
        if rules.twin[space] != NOBODY:
            show(view, Feature.PORTAL_AT, (rules.twin[space] + 1) / rules.spaces, rules.cell[space])
    for spawn in range(rules.spawns):
        show(view, Feature.SPAWN_AT, 1.0, rules.cell[rules.spawn_space[spawn]])
    for relic in range(rules.relics):
        if state.relics[relic] != NOBODY:
            add_to_feature(view, Feature.RELICS_AT, 1 / MOST_RELICS, rules.cell[state.relics[relic]])
