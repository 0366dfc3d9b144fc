"""The derived features: what a space offers a hero, and what the decision at hand would lead to."""

import numpy as np

from stormenv.games.riders.actions import slot_of
from stormenv.games.riders.observation.features import Bearing, Feature
from stormenv.games.riders.observation.goals import to_home
from stormenv.games.riders.rules.board import (
    CROWD,
    across,
    distance,
    door_setting,
    is_unobstructed,
    may_see,
    survey,
)
from stormenv.games.riders.rules.limits import DIRECTIONS, MOST_SPACES, SPACE_SIZE
from stormenv.games.riders.rules.monsters import payback_space
from stormenv.games.riders.rules.movement import PORTAL, WAYS
from stormenv.games.riders.rules.quests import is_wanted, needs_relic
from stormenv.games.riders.rules.rest import MOST_RETURN_SPACES, list_places
from stormenv.games.riders.rules.tables import FAR
from stormenv.games.riders.rules.weapons import enemies_in_sight
from stormenv.games.riders.state import Phase, RidersRules, RidersState, heroes_of, is_monster, on_board
from stormenv.kit import (
    NOBODY,
    Array,
    Record,
    View,
    bitset,
    kernel,
    local_ints,
    local_record,
    record,
    show,
    squash_count,
)

GOALS = Bearing.RIVAL + 1
MEASURES = len(Bearing)

_UNWANTED = MEASURES
_LANES = 64
_NEARNESS = np.where(np.arange(FAR + 1) < FAR, 2 / (2 + np.arange(FAR + 1)), 0).astype(np.float32)

MAPS = record("bearing maps", setting=np.int64, of=(np.uint8, (MEASURES + 1, MOST_SPACES // _LANES, _LANES)))
"""A guild's bearings from every space, and one more map of the path to rivals that it does not want.

Paths and sight are the same both ways, so one row of their tables tells every space about a figure at once. The
spaces lie in blocks that fit a vector register.
"""


@kernel
def nearness(points: int) -> float:
    return _NEARNESS[points]


@kernel
def draw_maps(state: RidersState, rules: RidersRules, seat: int, maps: Record) -> None:
    maps.setting = door_setting(state, rules)
    for block in range((rules.spaces + _LANES - 1) // _LANES):
        for measure in range(MEASURES + 1):
            for lane in range(_LANES):
                maps.of[measure, block, lane] = FAR if measure < GOALS or measure == _UNWANTED else 0
        for relic in range(rules.relics if needs_relic(state, rules, seat) else 0):
            if state.relics[relic] != NOBODY:
                _add_path(rules, state.relics[relic], maps, block, Bearing.RELIC)
        for monster in range(rules.first_monster, rules.figures):
            if on_board(state, monster):
                _add_path(rules, state.position[monster], maps, block, Bearing.MONSTER)
                _add_sight(rules, state.position[monster], maps, block, Bearing.GUARDS, Bearing.MONSTER_SEEN)
        for hero in range(rules.first_monster):
            if on_board(state, hero) and rules.side[hero] != seat:
                measure = Bearing.RIVAL if is_wanted(state, rules, seat, hero) else _UNWANTED
                _add_path(rules, state.position[hero], maps, block, measure)
                _add_sight(rules, state.position[hero], maps, block, Bearing.RIVAL_CLOSE, Bearing.RIVAL_SEEN)


@kernel
def _add_path(rules: RidersRules, there: int, maps: Record, block: int, measure: int) -> None:
    setting = maps.setting
    for lane in range(_LANES):
        points = np.uint8(distance(rules, setting, there, block * _LANES + lane))
        maps.of[measure, block, lane] = min(maps.of[measure, block, lane], points)


@kernel
def _add_sight(rules: RidersRules, there: int, maps: Record, block: int, close: int, seen: int) -> None:
    setting = maps.setting
    for lane in range(_LANES):
        space = block * _LANES + lane
        visible = may_see(rules, setting, there, space)
        maps.of[close, block, lane] += visible & (distance(rules, setting, there, space) <= 1)
        maps.of[seen, block, lane] |= visible


@kernel
def look_from(state: RidersState, rules: RidersRules, maps: Record, hero: int, space: int, bearings: Array) -> None:
    """Fill in each `Bearing` as paths and counts."""
    block, lane = divmod(np.uint16(space), _LANES)
    for measure in range(MEASURES):
        bearings[measure] = maps.of[measure, block, lane]
    if state.carrying[hero]:
        bearings[Bearing.HOME] = to_home(rules, maps.setting, rules.side[hero], space)
    if bearings[Bearing.RIVAL] == FAR:
        bearings[Bearing.RIVAL] = maps.of[_UNWANTED, block, lane]
    bearings[Bearing.RIVAL_CLOSE] = bearings[Bearing.RIVAL_CLOSE] > 0


@kernel
def show_bearings(view: View, feature: int, index: int, bearings: Array) -> None:
    """All but the goals."""
    for measure in range(Bearing.GUARDS, MEASURES):
        value = squash_count(bearings[measure]) if measure == Bearing.GUARDS else bearings[measure]
        show(view, feature, value, index, measure)


@kernel
def show_heroes_bearings(state: RidersState, rules: RidersRules, seat: int, view: View) -> None:
    maps, bearings = local_record(MAPS), local_ints(MEASURES)
    draw_maps(state, rules, seat, maps)
    for hero in heroes_of(rules, seat):
        if on_board(state, hero):
            look_from(state, rules, maps, hero, state.position[hero], bearings)
            show_bearings(view, Feature.HERO_OUTLOOK, rules.rank[hero], bearings)
            for goal in range(GOALS):
                show(view, Feature.HERO_OUTLOOK, nearness(bearings[goal]), rules.rank[hero], goal)


@kernel
def show_places(state: RidersState, rules: RidersRules, view: View) -> None:
    maps, bearings, places = local_record(MAPS), local_ints(MEASURES), local_ints(MOST_RETURN_SPACES)
    draw_maps(state, rules, state.turn, maps)
    for index in range(list_places(state, rules, state.active, state.phase == Phase.PLACE_RIDER, places)):
        look_from(state, rules, maps, state.active, places[index], bearings)
        show(view, Feature.PLACE_RELIC, nearness(bearings[Bearing.RELIC]), rules.cell[places[index]])
        show(view, Feature.PLACE_RIVAL, nearness(bearings[Bearing.RIVAL]), rules.cell[places[index]])


@kernel
def show_surroundings(state: RidersState, rules: RidersRules, seat: int, view: View) -> None:
    """Of an active hero on the board."""
    crowd, here, there = local_record(CROWD), local_ints(MEASURES), local_ints(MEASURES)
    hero, space, maps = state.active, state.position[state.active], local_record(MAPS)
    draw_maps(state, rules, state.turn, maps)
    survey(state, rules, hero, crowd)
    show_reach(state, rules, crowd, seat, view)
    look_from(state, rules, maps, hero, space, here)
    show_bearings(view, Feature.HERE, 0, here)
    for goal in range(GOALS):
        show(view, Feature.HERE, nearness(here[goal]), goal)
    if state.phase != Phase.SHOVE and state.points == 0:
        return
    for way in range(WAYS):
        beyond = rules.twin[space] if way == PORTAL else rules.beyond[space, way]
        if beyond == NOBODY:
            continue
        feature, index = Feature.PORTAL if way == PORTAL else Feature.AHEAD, way % DIRECTIONS
        look_from(state, rules, maps, hero, beyond, there)
        show_bearings(view, feature, index, there)
        for goal in range(GOALS):
            is_as_near = (there[goal] <= here[goal]) & (here[goal] < FAR)
            show(view, feature, 0.5 * (there[goal] < here[goal]) + 0.5 * is_as_near, index, goal)
        if way != PORTAL:
            show(view, Feature.EDGE, 0.5 if across(state, rules, space, way) == NOBODY else 1.0, way)
            show(view, Feature.CROWD, crowd.others[beyond] / SPACE_SIZE, way)
            show(view, Feature.HOSTILE, crowd.enemies[beyond] / SPACE_SIZE, way)


@kernel
def show_reach(state: RidersState, rules: RidersRules, crowd: Record, seat: int, view: View) -> None:
    space, setting = state.position[state.active], door_setting(state, rules)
    for figure in range(rules.figures):
        shown = on_board(state, figure)
        points = distance(rules, setting, space, state.position[figure] * shown)
        show(view, Feature.NEAR, nearness(points) * shown, 0, slot_of(rules, seat, figure))
    enemies = enemies_in_sight(state, rules)
    while enemies:
        figure, enemies = bitset.first(enemies), bitset.rest(enemies)
        there = state.position[figure]
        if is_unobstructed(state, rules, crowd, space, there):
            is_beside = abs(rules.row[there] - rules.row[space]) + abs(rules.column[there] - rules.column[space]) <= 1
            show(view, Feature.REACH, 0.5 + 0.5 * is_beside, slot_of(rules, seat, figure))
            if state.phase == Phase.TARGET and is_monster(rules, figure):
                strikes_back = payback_space(state, rules, figure, state.active) != NOBODY
                show(view, Feature.PAYBACK, strikes_back, figure - rules.first_monster)
