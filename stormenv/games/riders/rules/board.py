"""Edges, room, Close and sight."""

import numpy as np

from stormenv.games.riders.rules.limits import DIRECTIONS, MOST_SIDE, MOST_SPACES, SPACE_SIZE, Direction
from stormenv.games.riders.state import RidersRules, RidersState, on_board, size_of
from stormenv.kit import NOBODY, Record, bitset, clear_record, kernel, record

CROWD = record(
    "crowd",
    **dict.fromkeys(("others", "enemies", "riders"), (np.int8, MOST_SPACES)),
    blocked=(np.uint16, MOST_SIDE),  # for each row, a bitset of the columns in which the space is Blocked
)
"""The board as one figure finds it: the total size, on each space, of the other figures and of its enemies."""


@kernel
def survey(state: RidersState, rules: RidersRules, figure: int, crowd: Record) -> None:
    clear_record(crowd)
    for other in range(rules.figures):
        counts = on_board(state, other) & (other != figure)  # the rest add 0 to space 0, which saves a branch
        space, size = state.position[other] * counts, size_of(state, other) * counts
        crowd.others[space] += size
        crowd.enemies[space] += size * (rules.side[other] != rules.side[figure])
        crowd.riders[space] |= state.mounted[other] * counts
        crowd.blocked[rules.row[space]] |= bitset.only(rules.column[space]) * is_blocked(crowd, space)


@kernel
def room(crowd: Record, space: int) -> int:
    return SPACE_SIZE - crowd.others[space]


@kernel
def is_blocked(crowd: Record, space: int) -> bool:
    return crowd.enemies[space] >= SPACE_SIZE


@kernel
def across(state: RidersState, rules: RidersRules, space: int, direction: int) -> int:
    """The neighbour across an open edge, or NOBODY."""
    door = rules.door[space, direction]
    return rules.beyond[space, direction] if door == NOBODY or state.open_doors[door] else NOBODY


@kernel
def is_close(state: RidersState, rules: RidersRules, space: int, other: int) -> bool:
    """`other` may be NOBODY, which is Close to nothing."""
    gap = abs(other - space)
    if gap == rules.columns:
        return across(state, rules, space, Direction.S if other > space else Direction.N) == other
    if gap == 1:
        return across(state, rules, space, Direction.E if other > space else Direction.W) == other
    return gap == 0


@kernel
def line_is_clear(state: RidersState, rules: RidersRules, crowd: Record, space: int, goal: int) -> bool:
    """Follow the line between two centres, one edge or corner at a time."""
    rows, columns = rules.row[goal] - rules.row[space], rules.column[goal] - rules.column[space]
    upright = Direction.S if rows > 0 else Direction.N
    level = Direction.E if columns > 0 else Direction.W
    rows, columns = abs(rows), abs(columns)
    lag = rows - columns  # how much later the line meets the next column than the next row
    while space != goal:
        if lag == 0:
            corner = _round_corner(state, rules, crowd, space, level, upright)
            space = corner if corner != NOBODY else _round_corner(state, rules, crowd, space, upright, level)
        else:
            space = across(state, rules, space, level if lag < 0 else upright)
        lag += 2 * (rows * (lag <= 0) - columns * (lag >= 0))
        if space == NOBODY or (space != goal and is_blocked(crowd, space)):
            return False
    return True


@kernel
def is_unobstructed(state: RidersState, rules: RidersRules, crowd: Record, space: int, goal: int) -> bool:
    """`line_is_clear` for a goal that the hero `may_see`. It skips the walk if nothing between the two is Blocked."""
    top, bottom = min(rules.row[space], rules.row[goal]), max(rules.row[space], rules.row[goal])
    left, right = min(rules.column[space], rules.column[goal]), max(rules.column[space], rules.column[goal])
    blocked = 0
    for row in range(MOST_SIDE):
        but_the_goal = ~(bitset.only(rules.column[goal]) * (row == rules.row[goal]))
        blocked |= (crowd.blocked[row] & but_the_goal) * ((top <= row) & (row <= bottom))
    is_sure = (blocked & bitset.below(right + 1) & ~bitset.below(left) == 0) & (rules.tabled_doors == rules.doors)
    return is_sure or line_is_clear(state, rules, crowd, space, goal)


@kernel
def _round_corner(state: RidersState, rules: RidersRules, crowd: Record, space: int, first: int, second: int) -> int:
    middle = across(state, rules, space, first)
    return NOBODY if middle == NOBODY or is_blocked(crowd, middle) else across(state, rules, middle, second)


@kernel
def door_setting(state: RidersState, rules: RidersRules) -> int:
    """Which of the sight and path tables fits the doors as they are: the bitset of those with tables that are shut."""
    return bitset.where(state.open_doors, 0) & bitset.below(rules.tabled_doors)


@kernel
def _entry(rules: RidersRules, setting: int, space: int, other: int) -> int:
    return np.uint64((setting * rules.spaces + space) * rules.spaces + other)  # type: ignore[return-value]


@kernel
def distance(rules: RidersRules, setting: int, space: int, other: int) -> int:
    """Movement points from one space to another, by portals too and opening doors on the way.

    Like the two below, it takes no figure to be in the way, and any door without tables to be open.
    """
    return np.int64(rules.distance[_entry(rules, setting, space, other)])  # type: ignore[return-value]


@kernel
def to_sight(rules: RidersRules, setting: int, space: int, other: int) -> int:
    """Movement points from a space to the nearest one that sees another."""
    return np.int64(rules.to_sight[_entry(rules, setting, space, other)])  # type: ignore[return-value]


@kernel
def may_see(rules: RidersRules, setting: int, space: int, other: int) -> bool:
    return to_sight(rules, setting, space, other) == 0


@kernel
def reaches(state: RidersState, rules: RidersRules, crowd: Record, ranged: bool, space: int, other: int) -> bool:
    """Whether an attack from one space can strike another."""
    if not ranged:
        return is_close(state, rules, space, other)
    return may_see(rules, door_setting(state, rules), space, other) and is_unobstructed(
        state, rules, crowd, space, other
    )


@kernel
def can_clear(state: RidersState, rules: RidersRules, crowd: Record, space: int) -> bool:
    """Whether the other figures in a space can all be shoved."""
    total = most = 0
    for direction in range(DIRECTIONS):
        neighbour = across(state, rules, space, direction)
        if neighbour != NOBODY:
            total += room(crowd, neighbour)
            most = max(most, room(crowd, neighbour))
    return (most if crowd.riders[space] else total) >= crowd.others[space]
