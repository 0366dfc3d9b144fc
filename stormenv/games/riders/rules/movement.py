"""What movement points buy, and shoving. `crowd` is always the board as the moving hero finds it."""

from stormenv.games.riders.actions import Act
from stormenv.games.riders.rules.board import across, can_clear, is_blocked, room
from stormenv.games.riders.rules.limits import DIRECTIONS
from stormenv.games.riders.state import RidersRules, RidersState, mount_life_left, rider_of, size_of
from stormenv.kit import NOBODY, Record, allow, kernel, report

PORTAL = DIRECTIONS
WAYS = DIRECTIONS + 1
"""The ways out of a space are the four directions and its portal."""


@kernel
def way_out(state: RidersState, rules: RidersRules, space: int, way: int) -> int:
    """Where a step or the portal leads, or NOBODY."""
    return rules.twin[space] if way == PORTAL else across(state, rules, space, way)


@kernel
def can_enter(state: RidersState, rules: RidersRules, crowd: Record, space: int) -> bool:
    """Whether the active hero may spend its next point on going there."""
    if space == NOBODY:
        return False
    if state.mounted[state.active]:
        return crowd.others[space] == 0 or can_clear(state, rules, crowd, space)
    return room(crowd, space) > 0 or _can_pass_through(state, rules, crowd, space, state.points - 1)


@kernel
def _can_pass_through(state: RidersState, rules: RidersRules, crowd: Record, space: int, points: int) -> bool:
    """At most two points are left after entering, so two loops try every path."""
    if points == 0 or is_blocked(crowd, space):
        return False
    for way in range(WAYS):
        second = way_out(state, rules, space, way)
        if second == NOBODY or is_blocked(crowd, second):
            continue
        if room(crowd, second) > 0:
            return True
        for onward in range(WAYS if points > 1 else 0):
            third = way_out(state, rules, second, onward)
            if third != NOBODY and room(crowd, third) > 0:
                return True
    return False


@kernel
def is_passing_through(state: RidersState, crowd: Record) -> bool:
    return room(crowd, state.position[state.active]) <= 0


@kernel
def mount_is_waiting(state: RidersState, rules: RidersRules, seat: int) -> bool:
    """Whether the guild's mount is alive and off the board."""
    return mount_life_left(state, rules, seat) > 0 and rider_of(state, rules, seat) == NOBODY


@kernel
def allow_movement(state: RidersState, rules: RidersRules, crowd: Record, moves: Record) -> None:
    hero = state.active
    space = state.position[hero]
    for way in range(WAYS):
        if can_enter(state, rules, crowd, way_out(state, rules, space, way)):
            allow(moves, Act.PORTAL if way == PORTAL else Act.STEP, way % DIRECTIONS)
    if is_passing_through(state, crowd):
        return
    for direction in range(DIRECTIONS):
        if rules.door[space, direction] != NOBODY:
            allow(moves, Act.DOOR, direction)
    if state.mounted[hero]:
        allow(moves, Act.DISMOUNT)
    elif mount_is_waiting(state, rules, state.turn) and can_clear(state, rules, crowd, space):
        allow(moves, Act.MOUNT)


@kernel
def spend_point(state: RidersState, rules: RidersRules, action: int, direction: int) -> None:
    hero = state.active
    space = state.position[hero]
    state.points -= 1
    if action == Act.STEP:
        state.position[hero] = rules.beyond[space, direction]
    elif action == Act.PORTAL:
        state.position[hero] = rules.twin[space]
    elif action == Act.DOOR:
        state.open_doors[rules.door[space, direction]] ^= 1
    else:
        state.mounted[hero] = action == Act.MOUNT
    report(state, "moves", when=state.position[hero] != space, figure=hero, space=state.position[hero])


@kernel
def next_shoved(state: RidersState, rules: RidersRules) -> int:
    """The first other figure in the space of the active hero, if that is a rider."""
    if state.mounted[state.active]:
        for figure in range(rules.figures):
            if state.position[figure] == state.position[state.active] and figure != state.active:
                return figure
    return NOBODY


@kernel
def allow_shoves(state: RidersState, rules: RidersRules, crowd: Record, moves: Record) -> None:
    size = size_of(state, next_shoved(state, rules))
    for direction in range(DIRECTIONS):
        neighbour = across(state, rules, state.position[state.active], direction)
        if neighbour != NOBODY and room(crowd, neighbour) >= size:
            allow(moves, Act.SHOVE, direction)


@kernel
def shove(state: RidersState, rules: RidersRules, direction: int) -> None:
    state.position[next_shoved(state, rules)] = rules.beyond[state.position[state.active], direction]
