"""The derived features: what a space offers a hero, and what the decision at hand would lead to."""

import numpy as np

from stormenv.games.riders.actions import slot_of
from stormenv.games.riders.observation.features import Bearing, Feature
from stormenv.games.riders.observation.goals import to_home, to_relic
from stormenv.games.riders.rules.board import (
    CROWD,
    across,
    distance,
    door_setting,
    is_close,
    line_is_clear,
    may_see,
    survey,
)
from stormenv.games.riders.rules.limits import DIRECTIONS, MOST_FIGURES, SPACE_SIZE
from stormenv.games.riders.rules.monsters import payback_space
from stormenv.games.riders.rules.movement import PORTAL, WAYS
from stormenv.games.riders.rules.quests import is_wanted, needs_relic
from stormenv.games.riders.rules.record import FAR
from stormenv.games.riders.rules.rest import MOST_RETURN_SPACES, list_places
from stormenv.games.riders.state import Phase, RidersRules, RidersState, heroes_of, is_monster, on_board
from stormenv.kit import NOBODY, Array, Record, View, kernel, local_ints, local_record, record, show, squash_count

GOALS = Bearing.RIVAL + 1
MEASURES = len(Bearing)

FOES = record(
    "foes",
    **dict.fromkeys(("setting", "fetching", "monsters", "all_told"), np.int64),
    space=(np.uint16, MOST_FIGURES + 1),
    wanted=(np.int8, MOST_FIGURES + 1),
)
"""A guild's enemies on the board, monsters first, and what else is the same from every space."""


@kernel
def nearness(points: int) -> float:
    return 2 / (2 + points) if points < FAR else 0.0


@kernel
def list_foes(state: RidersState, rules: RidersRules, seat: int, foes: Record) -> None:
    foes.setting, foes.fetching, count = door_setting(state, rules), needs_relic(state, rules, seat), 0
    for monster in range(rules.first_monster, rules.figures):
        foes.space[count] = state.position[monster]
        count += on_board(state, monster)
    foes.monsters = count
    for rival in range(rules.first_monster):
        foes.space[count], foes.wanted[count] = state.position[rival], is_wanted(state, rules, seat, rival)
        count += on_board(state, rival) & (rules.side[rival] != seat)
    foes.all_told = count


@kernel
def look_from(state: RidersState, rules: RidersRules, foes: Record, hero: int, space: int, bearings: Array) -> None:
    """Fill in each `Bearing` as paths and counts."""
    setting = foes.setting
    bearings[Bearing.RELIC] = to_relic(state, rules, setting, space) if foes.fetching else FAR
    bearings[Bearing.HOME] = to_home(rules, setting, rules.side[hero], space) if state.carrying[hero] else FAR
    nearest, close, seen = FAR, 0, False
    for foe in range(foes.monsters):
        points, visible = _path_and_sight(rules, setting, space, foes.space[foe])
        nearest, close, seen = min(nearest, points), close + (visible & (points <= 1)), seen | visible
    bearings[Bearing.MONSTER], bearings[Bearing.GUARDS], bearings[Bearing.MONSTER_SEEN] = nearest, close, seen
    nearest, wanted, close, seen = FAR, FAR, 0, False
    for foe in range(foes.monsters, foes.all_told):
        points, visible = _path_and_sight(rules, setting, space, foes.space[foe])
        nearest, close, seen = min(nearest, points), close | (visible & (points <= 1)), seen | visible
        wanted = min(wanted, points if foes.wanted[foe] else FAR)
    bearings[Bearing.RIVAL] = wanted if wanted < FAR else nearest
    bearings[Bearing.RIVAL_CLOSE], bearings[Bearing.RIVAL_SEEN] = close, seen


@kernel
def _path_and_sight(rules: RidersRules, setting: int, space: int, there: int) -> tuple[int, bool]:
    return distance(rules, setting, space, there), may_see(rules, setting, space, there)


@kernel
def show_bearings(view: View, feature: int, index: int, bearings: Array) -> None:
    """All but the goals."""
    for measure in range(Bearing.GUARDS, MEASURES):
        value = squash_count(bearings[measure]) if measure == Bearing.GUARDS else bearings[measure]
        show(view, feature, value, index, measure)


@kernel
def show_heroes_bearings(state: RidersState, rules: RidersRules, seat: int, view: View) -> None:
    foes, bearings = local_record(FOES), local_ints(MEASURES)
    list_foes(state, rules, seat, foes)
    for hero in heroes_of(rules, seat):
        if on_board(state, hero):
            look_from(state, rules, foes, hero, state.position[hero], bearings)
            show_bearings(view, Feature.HERO_OUTLOOK, rules.rank[hero], bearings)
            for goal in range(GOALS):
                show(view, Feature.HERO_OUTLOOK, nearness(bearings[goal]), rules.rank[hero], goal)


@kernel
def show_places(state: RidersState, rules: RidersRules, view: View) -> None:
    foes, bearings, places = local_record(FOES), local_ints(MEASURES), local_ints(MOST_RETURN_SPACES)
    list_foes(state, rules, state.turn, foes)
    for index in range(list_places(state, rules, state.active, state.phase == Phase.PLACE_RIDER, places)):
        look_from(state, rules, foes, state.active, places[index], bearings)
        show(view, Feature.PLACE_RELIC, nearness(bearings[Bearing.RELIC]), places[index])
        show(view, Feature.PLACE_RIVAL, nearness(bearings[Bearing.RIVAL]), places[index])


@kernel
def show_surroundings(state: RidersState, rules: RidersRules, seat: int, view: View) -> None:
    """Of an active hero on the board."""
    crowd, here, there = local_record(CROWD), local_ints(MEASURES), local_ints(MEASURES)
    hero, space, foes = state.active, state.position[state.active], local_record(FOES)
    list_foes(state, rules, state.turn, foes)
    survey(state, rules, hero, crowd)
    show_reach(state, rules, crowd, seat, view)
    look_from(state, rules, foes, hero, space, here)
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
        look_from(state, rules, foes, hero, beyond, there)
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
        there, slot = state.position[figure], slot_of(rules, seat, figure)
        if there == NOBODY:
            continue
        show(view, Feature.NEAR, nearness(distance(rules, setting, space, there)), slot)
        is_candidate = (rules.side[figure] != state.turn) & may_see(rules, setting, space, there)
        if is_candidate and line_is_clear(state, rules, crowd, space, there):
            show(view, Feature.REACH, 1.0 if is_close(state, rules, space, there) else 0.5, slot)
            if state.phase == Phase.TARGET and is_monster(rules, figure):
                strikes_back = payback_space(state, rules, figure, state.active) != NOBODY
                show(view, Feature.PAYBACK, strikes_back, figure - rules.first_monster)
