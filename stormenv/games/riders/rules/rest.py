"""A Rest: readying, and bringing back the mount and the heroes."""

from stormenv.games.riders.actions import Act
from stormenv.games.riders.rules.board import CROWD, across, can_clear, room, survey
from stormenv.games.riders.rules.limits import DIRECTIONS, MOST_HEROES, MOST_HOME_SPACES, MOST_WEAPONS
from stormenv.games.riders.state import (
    Phase,
    RidersRules,
    RidersState,
    ask,
    heroes_of,
    mount_life_left,
    on_board,
)
from stormenv.kit import NOBODY, Array, Record, allow, kernel, local_ints, local_record, report

MOST_RETURN_SPACES = MOST_HOME_SPACES + MOST_HEROES * (DIRECTIONS + 1)


@kernel
def begin_rest(state: RidersState, rules: RidersRules) -> None:
    state.resting = 1
    report(state, "readies", when=state.exhausted[state.turn].any())
    for weapon in range(MOST_WEAPONS):
        state.exhausted[state.turn, weapon] = 0
    if mount_life_left(state, rules, state.turn) == 0:
        report(state, "mount_returns", seat=state.turn, life=state.mount_wounds[state.turn])
        state.mount_wounds[state.turn] = 0
        for hero in heroes_of(rules, state.turn):
            if can_revive(state, rules, hero):
                ask(state, Phase.REVIVE)
                return


@kernel
def list_places(state: RidersState, rules: RidersRules, hero: int, mounted: bool, places: Array) -> int:
    """Write the return spaces that can take a dead hero, each once, and return how many there are."""
    crowd, candidates = local_record(CROWD), local_ints(MOST_RETURN_SPACES)
    survey(state, rules, hero, crowd)
    seat, count = rules.side[hero], 0
    for index in range(_return_spaces(state, rules, seat, candidates)):
        space = candidates[index]
        fits = space != NOBODY and (can_clear(state, rules, crowd, space) if mounted else room(crowd, space) > 0)
        for earlier in range(count):
            fits &= places[earlier] != space
        if fits:
            places[count] = space
            count += 1
    return count


@kernel
def _return_spaces(state: RidersState, rules: RidersRules, seat: int, spaces: Array) -> int:
    """They may repeat, and a closed edge gives NOBODY."""
    count = rules.home_size[seat]
    for index in range(count):
        spaces[index] = rules.home[seat, index]
    for hero in heroes_of(rules, seat):
        if on_board(state, hero) and not state.returned[hero]:
            for direction in range(DIRECTIONS):
                spaces[count + direction] = across(state, rules, state.position[hero], direction)
            spaces[count + DIRECTIONS] = state.position[hero]
            count += DIRECTIONS + 1
    return count


@kernel
def can_revive(state: RidersState, rules: RidersRules, hero: int) -> bool:
    """Whether the mount can come back under the hero."""
    if not on_board(state, hero):
        return list_places(state, rules, hero, True, local_ints(MOST_RETURN_SPACES)) > 0
    crowd = local_record(CROWD)
    survey(state, rules, hero, crowd)
    return can_clear(state, rules, crowd, state.position[hero])


@kernel
def allow_returns(state: RidersState, rules: RidersRules, moves: Record) -> None:
    if state.phase == Phase.REVIVE:
        for hero in heroes_of(rules, state.turn):
            if can_revive(state, rules, hero):
                allow(moves, Act.REVIVE, rules.rank[hero])
        return
    places = local_ints(MOST_RETURN_SPACES)
    for index in range(list_places(state, rules, state.active, state.phase == Phase.PLACE_RIDER, places)):
        allow(moves, Act.PLACE, rules.cell[places[index]])


@kernel
def revive(state: RidersState, hero: int) -> None:
    state.active = hero
    if on_board(state, hero):
        state.mounted[hero] = 1
    else:
        ask(state, Phase.PLACE_RIDER)


@kernel
def place(state: RidersState, space: int, mounted: bool) -> None:
    state.position[state.active] = space
    state.mounted[state.active] = mounted
    state.returned[state.active] = 1
    report(state, "returns", figure=state.active)


@kernel
def call_next_hero(state: RidersState, rules: RidersRules) -> None:
    """If the first dead hero has no space to come back on, neither has any other."""
    state.active = NOBODY
    for hero in heroes_of(rules, state.turn):
        if not on_board(state, hero):
            if list_places(state, rules, hero, False, local_ints(MOST_RETURN_SPACES)) > 0:
                state.active = hero
                ask(state, Phase.PLACE)
            report(state, "no_room", when=state.active == NOBODY, figure=hero)
            return
