"""The sight and path tables, of which there is a pair for each setting of the doors. `board` reads them."""

from stormenv.games.riders.rules.board import CROWD, across, line_is_clear
from stormenv.games.riders.rules.limits import DIRECTIONS
from stormenv.games.riders.state import RidersRules, RidersState
from stormenv.kit import NOBODY, Array, clear_record, kernel, local_record

FAR = 250
"""The distance to a space that cannot be reached."""


@kernel
def write_tables(state: RidersState, rules: RidersRules) -> None:
    """`state` is working memory."""
    count, nobody = rules.spaces, local_record(CROWD)
    clear_record(nobody)
    rules.span = 1
    for setting in range(1 << rules.tabled_doors):
        for door in range(rules.doors):
            state.open_doors[door] = not setting >> door & 1
        paths, to_sight = rules.distance[setting * count * count :], rules.to_sight[setting * count * count :]
        _shortest_paths(state, rules, paths)
        for space in range(count):
            for other in range(count):
                rules.span = max(rules.span, paths[space * count + other] * (paths[space * count + other] < FAR))
                to_sight[space * count + other] = paths[space * count + other]
        for space in range(count):
            for other in range(space):
                # Shutting a door only hides spaces, so the first table rules most pairs out of the others.
                if not (setting and rules.to_sight[space * count + other]) and line_is_clear(
                    state, rules, nobody, space, other
                ):
                    _shorten(to_sight[space * count :], paths[other * count :], 0, count)
                    _shorten(to_sight[other * count :], paths[space * count :], 0, count)
        for space in range(count):  # so far a row was of the space that is seen
            for other in range(space):
                there, back = space * count + other, other * count + space
                to_sight[there], to_sight[back] = to_sight[back], to_sight[there]


@kernel
def _shortest_paths(state: RidersState, rules: RidersRules, paths: Array) -> None:
    """Floyd and Warshall's method. A shut door takes a point to open."""
    count = rules.spaces
    for space in range(count):
        row = paths[space * count :]
        for other in range(count):
            row[other] = FAR
        for direction in range(DIRECTIONS):
            if rules.beyond[space, direction] != NOBODY:
                row[rules.beyond[space, direction]] = 1 + (across(state, rules, space, direction) == NOBODY)
        if rules.twin[space] != NOBODY:
            row[rules.twin[space]] = 1
        row[space] = 0
    for middle in range(count):
        for space in range(count):
            _shorten(paths[space * count :], paths[middle * count :], paths[space * count + middle], count)


@kernel
def _shorten(paths: Array, others: Array, detour: int, count: int) -> None:
    for space in range(count if detour < FAR else 0):
        paths[space] = min(int(paths[space]), int(others[space]) + int(detour))
