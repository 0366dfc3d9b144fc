"""What Storm cards do."""

from stormenv.games.royale.actions import Act
from stormenv.games.royale.options import RoyaleRules
from stormenv.games.royale.rules.board import (
    FIRST_SPACE_CARD,
    GO,
    GO_TO_JAIL,
    GROUND,
    JAIL,
    LOCATIONS,
    SPACES,
    Ground,
    Storm,
    location_at,
    location_space,
)
from stormenv.games.royale.rules.health import lose_hp
from stormenv.games.royale.state import Jail, Phase, RoyaleState, ask, in_game, leave_to_chance, seat_after
from stormenv.kit import NOBODY, Record, allow, kernel, report


@kernel
def reveal_storm_card(state: RoyaleState, rules: RoyaleRules, seat: int, card: int) -> None:
    if state.storm_deck[card] > 0:
        state.storm_deck[card] -= 1
    if card == Storm.SURGE:
        state.surge_under = 1
        state.surge_drawer = seat
        leave_to_chance(state, seat, Phase.SURGE)
        report(state, "surge")
        return
    for space in range(SPACES):
        if can_take(state, rules, seat, card, space):
            state.storm_card = card
            ask(state, seat, Phase.STORM)
            report(state, "storm_card", card=card)
            return
    report(state, "storm_misses")


@kernel
def allow_storms(state: RoyaleState, rules: RoyaleRules, moves: Record) -> None:
    for space in range(SPACES):
        if can_take(state, rules, state.actor, state.storm_card, space):
            allow(moves, Act.STORM, space)


@kernel
def can_take(state: RoyaleState, rules: RoyaleRules, seat: int, card: int, space: int) -> bool:
    if state.stormed[space]:
        return False
    if card >= FIRST_SPACE_CARD:
        return space == card - FIRST_SPACE_CARD
    if card == Storm.CAMPFIRE:
        return GROUND[space] == Ground.CAMPFIRE
    if card == Storm.GO:
        return space == GO
    if card == Storm.JAIL:
        return space == JAIL
    if card == Storm.GO_TO_JAIL:
        return space == GO_TO_JAIL
    return GROUND[space] == Ground.LOCATION and not has_better_location(state, rules, seat, card, location_at(space))


@kernel
def has_better_location(state: RoyaleState, rules: RoyaleRules, seat: int, card: int, location: int) -> bool:
    """Whether the card must take some other location before this one."""
    for other in range(LOCATIONS):
        if not state.stormed[location_space(other)] and (
            (card == Storm.OWN_LOCATION and state.owner[other] == seat and state.owner[location] != seat)
            or (card == Storm.DEAREST and rules.cost[other] > rules.cost[location])
            or (card == Storm.CHEAPEST and rules.cost[other] < rules.cost[location])
        ):
            return True
    return False


@kernel
def take_space(state: RoyaleState, space: int) -> None:
    state.storm_card = NOBODY
    state.stormed[space] = 1
    report(state, "stormed", space=space)
    if GROUND[space] == Ground.LOCATION:
        state.owner[location_at(space)] = NOBODY
    elif space == JAIL:
        state.jail[:] = Jail.FREE


@kernel
def suffer_surge(state: RoyaleState, rules: RoyaleRules, seat: int, roll: int) -> None:
    lose_hp(state, seat, roll)
    following = seat_after(rules, seat, 1)
    while following != state.surge_drawer and not in_game(state, following):
        following = seat_after(rules, following, 1)
    if following == state.surge_drawer:
        state.surge_drawer = NOBODY
    else:
        leave_to_chance(state, following, Phase.SURGE)
