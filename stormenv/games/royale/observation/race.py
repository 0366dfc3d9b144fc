"""The `race` encoding: `value`, and who will get to the free locations first.

`value` shows a player its road, but not that a rival is just ahead and will take what lies there. That decides a drop.
"""

import numpy as np

from stormenv.games.royale.observation import value
from stormenv.games.royale.observation.outlook import is_on_board
from stormenv.games.royale.observation.value import Value
from stormenv.games.royale.options import RoyaleRules
from stormenv.games.royale.rules.board import (
    DIE_SIDES,
    GO_TO_JAIL,
    JAIL,
    LOCATIONS,
    MOST_PLAYERS,
    SPACES,
    ahead,
    distance,
    location_space,
    other_of_set,
)
from stormenv.games.royale.rules.movement import can_be_claimed, steps_taken
from stormenv.games.royale.state import Jail, RoyaleState, seat_after
from stormenv.kit import Array, Record, ValueEncoding, View, kernel, local_record, record, show

STRETCHES = (0, *value.RACE_TURNS)
CELL = SPACES - Jail.JAILED
"""A player in Jail stands at `CELL + jail`, which is past the board's spaces."""

RACE = record(
    "royale race",
    **dict.fromkeys(("free", "claimed"), (np.float32, (LOCATIONS,))),  # each location's chance, and the seat's
    starts=(np.int32, (MOST_PLAYERS,)),  # where the players stand, in the order of their next moves
    players=np.int32,
    own=np.int32,  # the seat's place in that order
)


def _first_stops() -> Array:
    """(start, turn, location): the chance of stopping there in that turn, for a player who has not yet done so.

    It assumes a board without walls or the Storm, and a prisoner who rolls for release.
    """
    turn = np.zeros((SPACES + 2, SPACES + 2))
    for space in range(SPACES):
        for stop in (space + 1 + np.arange(DIE_SIDES)) % SPACES:
            turn[space, CELL + Jail.JAILED if stop == GO_TO_JAIL else stop] += 1 / DIE_SIDES
    for jail, later in ((Jail.JAILED, CELL + Jail.FAILED_ONCE), (Jail.FAILED_ONCE, JAIL)):
        turn[CELL + jail] = turn[JAIL] / DIE_SIDES
        turn[CELL + jail, later] = 1 - 1 / DIE_SIDES
    chances = np.zeros((len(turn), STRETCHES[-1], LOCATIONS), np.float32)
    for location in range(LOCATIONS):
        standing, space = np.eye(len(turn)), location_space(location)
        for number in range(STRETCHES[-1]):
            standing = standing @ turn
            chances[:, number, location] = standing[:, space] / standing.sum(axis=1)
            standing[:, space] = 0
    return chances


FIRST_STOPS = _first_stops()


@kernel
def observe(state: RoyaleState, rules: RoyaleRules, seat: int, view: View) -> None:
    value.observe(state, rules, seat, view)
    if not is_on_board(state, seat):
        return
    here = state.position[seat]
    show(view, Value.SPACE, 1.0, here)
    for other in range(rules.num_players):
        if other != seat and is_on_board(state, other):
            show(view, Value.RIVAL_AT, 1.0, distance(here, state.position[other]))
    race = local_record(RACE)
    if note_race(state, rules, seat, race):
        show_claims(state, rules, seat, race, view)


@kernel
def note_race(state: RoyaleState, rules: RoyaleRules, seat: int, race: Record) -> bool:
    """Play any move that has been rolled, and line the players up. Say whether a location was free."""
    stop, left = state.position[state.turn], 0
    if state.roll:
        stop = ahead(stop, steps_taken(state, stop, state.roll))
    for location in range(LOCATIONS):
        is_free = can_be_claimed(state, location_space(location))
        is_taken = is_free & (state.roll > 0) & (location_space(location) == stop)
        race.free[location], race.claimed[location] = is_free - is_taken, is_taken & (seat == state.turn)
        left += is_free
    player, race.players = seat_after(rules, state.turn, max(state.moved, state.turn_is_ending, state.roll > 0)), 0
    for _ in range(rules.num_players):
        if player == seat:
            race.own = race.players
        if is_on_board(state, player):
            start = stop if player == state.turn else state.position[player]
            race.starts[race.players] = start if state.jail[player] == Jail.FREE else CELL + state.jail[player]
            race.players += 1
        player = seat_after(rules, player, 1)
    return left > 0


@kernel
def show_claims(state: RoyaleState, rules: RoyaleRules, seat: int, race: Record, view: View) -> None:
    """Play the turns to come in order. Each player takes its share of the chance that a location is still free."""
    for index in range(len(STRETCHES) - 1):
        for turn in range(STRETCHES[index], STRETCHES[index + 1]):
            for player in range(race.players):
                start, is_own = np.uint64(race.starts[player]), np.float32(player == race.own)
                for location in range(LOCATIONS):
                    taken = race.free[location] * FIRST_STOPS[start, np.uint64(turn), location]
                    race.free[location] -= taken
                    race.claimed[location] += taken * is_own
        rent = sets = locations = 0.0
        for location in range(LOCATIONS):
            chance, partner = race.claimed[location], other_of_set(location)
            rent, locations = rent + chance * rules.cost[location], locations + chance
            sets += chance * ((state.owner[partner] == seat) + race.claimed[partner] / 2)
        for what, amount in enumerate((rent / 4, 2 * sets, locations / 2)):
            show(view, Value.WILL_CLAIM, amount, index, what)


ENCODING = ValueEncoding(name=value.RACE, features=Value, axes=lambda options: value.AXES, observe=observe)
