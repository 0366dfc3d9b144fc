"""Guard attacks, payback and respawning."""

from stormenv.games.riders.rules.board import CROWD, across, is_blocked, is_close, reaches, room, survey
from stormenv.games.riders.rules.limits import DIRECTIONS, MOST_MOVE, MOST_SPACES, RESPAWN_AT, SPACE_SIZE
from stormenv.games.riders.state import RidersRules, RidersState, is_monster, on_board, size_of
from stormenv.kit import NOBODY, kernel, local_ints, local_record, report

_MOST_REACHED = 2 * MOST_MOVE * (MOST_MOVE + 1) + 1


@kernel
def next_guard(state: RidersState, rules: RidersRules, space: int, first: int) -> int:
    """The first monster from `first` on that is Close to a space, or NOBODY."""
    for monster in range(first, rules.figures):
        if is_close(state, rules, space, state.position[monster]):
            return monster
    return NOBODY


@kernel
def steps_draw_guards(state: RidersState, rules: RidersRules, hero: int) -> bool:
    return state.mounted[hero] != 0 or not rules.stealth[hero]


@kernel
def attack_draws_guards(state: RidersState, rules: RidersRules, space: int, target: int) -> bool:
    return not (is_monster(rules, target) and is_close(state, rules, space, state.position[target]))


@kernel
def payback_space(state: RidersState, rules: RidersRules, monster: int, hero: int) -> int:
    """Where the monster would strike back at the hero from, or NOBODY. It searches outwards, a step at a time."""
    crowd, reached, seen = local_record(CROWD), local_ints(_MOST_REACHED), local_ints(MOST_SPACES)
    survey(state, rules, monster, crowd)
    ranged, goal = rules.monster_ranged[monster] != 0, state.position[hero]
    reached[0], seen[state.position[monster]] = state.position[monster], 1
    begin, end = 0, 1
    for steps in range(rules.move[monster] + 1):
        best, count = NOBODY, end
        for place in range(begin, end):
            space = reached[place]
            if space < best and room(crowd, space) > 0 and reaches(state, rules, crowd, ranged, space, goal):
                best = space
            for direction in range(DIRECTIONS if steps < rules.move[monster] else 0):
                neighbour = across(state, rules, space, direction)
                if neighbour != NOBODY and not seen[neighbour] and not is_blocked(crowd, neighbour):
                    reached[count], seen[neighbour] = neighbour, 1
                    count += 1
        if best != NOBODY:
            return best
        begin, end = end, count
    return NOBODY


@kernel
def respawn_is_due(state: RidersState, rules: RidersRules) -> bool:
    dead = 0
    for monster in range(rules.first_monster, rules.figures):
        dead += not on_board(state, monster)
    return rules.spawns > 0 and dead >= min(RESPAWN_AT, rules.figures - rules.first_monster)


@kernel
def next_dead(state: RidersState, rules: RidersRules, first: int) -> int:
    for monster in range(first, rules.figures):
        if not on_board(state, monster):
            return monster
    return NOBODY


@kernel
def spawn(state: RidersState, rules: RidersRules, monster: int, space: int) -> None:
    load = 0
    for figure in range(rules.figures):
        load += size_of(state, figure) * (state.position[figure] == space)
    report(state, "no_room", when=load >= SPACE_SIZE, figure=monster)
    if load < SPACE_SIZE:
        state.position[monster] = space
        report(state, "returns", figure=monster)
