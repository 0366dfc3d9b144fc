"""What a seat sees."""

import numpy as np

from stormenv.games.royale.actions import LONGEST_BOUNCE
from stormenv.games.royale.observation.features import HP_SCALE, SPENT_PER_CELL, Effect, Feature
from stormenv.games.royale.observation.outlook import has_chest, show_bounce_outlook, show_outlook
from stormenv.games.royale.options import RoyaleRules
from stormenv.games.royale.rules.board import (
    DIE_SIDES,
    FIRST_ONE_USE,
    FIRST_SPACE_CARD,
    GO,
    LOCATIONS,
    MOST_PLAYERS,
    MOST_SPENT,
    ONE_USE_CARDS,
    SPACES,
    STORM_CARDS,
    Loot,
    ahead,
    distance,
    in_whole_sets,
    location_space,
)
from stormenv.games.royale.rules.combat import shot_damage
from stormenv.games.royale.rules.decks import total
from stormenv.games.royale.rules.movement import can_be_claimed, landing_hp, steps_taken
from stormenv.games.royale.rules.secrets import put_back
from stormenv.games.royale.rules.trading import estate_of
from stormenv.games.royale.state import Phase, RoyaleState, in_game, is_free_to_act, seat_after
from stormenv.kit import (
    NOBODY,
    View,
    add_to_feature,
    bitset,
    has_feature,
    kernel,
    local_copy,
    show,
    show_all,
    show_counts,
    squash_count,
)

HALF_RENT = 10


def _stop_chances() -> np.ndarray:
    """The chance that a move stops so many steps ahead, by whether its roll is known and by its greatest length.

    The steps run for two laps, so that any player's row of the board is one slice.
    """
    chances = np.zeros((2, DIE_SIDES + 1, SPACES))
    for reach in range(1, DIE_SIDES + 1):
        chances[0, reach] = np.bincount(np.arange(1, DIE_SIDES + 1).clip(max=reach), minlength=SPACES) * (1 / DIE_SIDES)
        chances[1, reach, reach] = 1
    return np.tile(chances, 2).astype(np.float32)


_STOP_CHANCES = _stop_chances()


@kernel
def observe(state: RoyaleState, rules: RoyaleRules, seat: int, view: View) -> None:
    known = state
    if rules.secret_loot and show_face_down(state, rules, seat, view):
        known = local_copy(state)
        put_back(known, rules, seat)
    show_position(known, rules, seat, view)


@kernel
def show_face_down(state: RoyaleState, rules: RoyaleRules, seat: int, view: View) -> bool:
    """Returns whether another seat holds any, which is seldom."""
    is_hidden = False
    for after in range(rules.num_players):
        held = total(state.face_down[seat_after(rules, seat, after)])
        if held:
            show(view, Feature.FACE_DOWN, squash_count(held), after)
            if after:
                is_hidden = True
            else:
                show_counts(view, Feature.OWN_FACE_DOWN, state.face_down[seat, FIRST_ONE_USE:])
    return is_hidden


@kernel
def show_position(state: RoyaleState, rules: RoyaleRules, seat: int, view: View) -> None:
    for after in range(rules.num_players):
        show_player(state, rules, seat, after, view)
    show_board(state, rules, seat, view)
    show_cards(state, view)
    show_turn(state, rules, seat, view)
    if state.roll and state.phase == Phase.MAIN:
        show_landing(state, rules, view)
    if state.hand[state.turn, Loot.BOUNCER] and is_free_to_act(state):
        show_bounces(state, rules, seat, view)
    if has_feature(view, Feature.ROAD):
        show_outlook(state, rules, seat, view)


@kernel
def seats_from(rules: RoyaleRules, seat: int, other: int) -> int:
    return other - seat if other >= seat else other - seat + rules.num_players


@kernel
def show_player(state: RoyaleState, rules: RoyaleRules, observer: int, after: int, view: View) -> None:
    seat = seat_after(rules, observer, after)
    hp, space = state.hp[seat], state.position[seat]
    show(view, Feature.SEATED, 1.0, after)
    show_counts(view, Feature.HAND, state.hand[seat], after)
    show_estate(state, rules, seat, after, view)
    if space != NOBODY:
        show(view, Feature.POSITION, (space + 1) / SPACES, after)
    if hp == 0:
        return
    show(view, Feature.IN_GAME, 1.0, after)
    show(view, Feature.HP, hp / rules.max_hp, after)
    show(view, Feature.LOW_HP, 1 / hp, after)
    show(view, Feature.JAIL, state.jail[seat] / 2, after)
    show(view, Feature.DAMAGE, shot_damage(state, seat) / 4, after)
    if space == NOBODY:
        return
    show_reach(state, seat, Feature.RIVAL_REACH if after else Feature.OWN_REACH, view)
    if has_feature(view, Feature.STANDS):
        show(view, Feature.STANDS, hp / rules.max_hp, after, space)
    if after and in_game(state, observer) and state.position[observer] != NOBODY:
        show(view, Feature.LEAD, distance(state.position[observer], space) / SPACES, after)


@kernel
def show_estate(state: RoyaleState, rules: RoyaleRules, seat: int, after: int, view: View) -> None:
    estate = estate_of(state, seat)
    rent, sets = bitset.total(rules.cost, estate), bitset.size(in_whole_sets(estate)) // 2
    show(view, Feature.ESTATE, bitset.size(estate) / LOCATIONS, after)
    show(view, Feature.RENT, rent / (rent + HALF_RENT), after)
    show(view, Feature.SETS, squash_count(sets), after)


@kernel
def show_reach(state: RoyaleState, seat: int, feature: int, view: View) -> None:
    origin, roll = state.position[seat], state.roll * (seat == state.turn)
    reach, to_go = steps_taken(state, origin, roll or DIE_SIDES), distance(origin, GO)
    for space in range(SPACES):
        add_to_feature(view, feature, _STOP_CHANCES[min(roll, 1), reach, to_go + space], 0, space)


@kernel
def show_board(state: RoyaleState, rules: RoyaleRules, seat: int, view: View) -> None:
    show_all(view, Feature.WALL, state.walls)
    show_all(view, Feature.STORMED, state.stormed)
    for location in range(LOCATIONS):
        show(view, Feature.MINE, state.owner[location] == seat, 0, location)
    if has_feature(view, Feature.OWNER):
        for location in range(LOCATIONS):
            after = seats_from(rules, seat, state.owner[location])
            is_a_rival = (after > 0) & (after < MOST_PLAYERS)
            show(view, Feature.OWNER, is_a_rival * (1 - after * (1 / MOST_PLAYERS)), 0, location)
    else:
        for location in range(LOCATIONS):
            if state.owner[location] != NOBODY:
                show(view, Feature.OWNS, 1.0, seats_from(rules, seat, state.owner[location]), location_space(location))


@kernel
def show_cards(state: RoyaleState, view: View) -> None:
    show_counts(view, Feature.LOOT_DECK, state.loot_deck)
    show_counts(view, Feature.STORM_DECK, state.storm_deck[:FIRST_SPACE_CARD])
    if total(state.storm_deck[FIRST_SPACE_CARD:]):
        show_counts(view, Feature.SPACE_CARDS, state.storm_deck[FIRST_SPACE_CARD:])
    show(view, Feature.SURGE_UNDER, state.surge_under)
    if state.storm_card != NOBODY:
        show(view, Feature.STORM_CARD, (state.storm_card + 1) / STORM_CARDS)
    if state.spent[0] != NOBODY:
        show(view, Feature.NEXT_SPENT, 1.0, state.spent[0] - FIRST_ONE_USE)
    digit = 1.0
    for place in range(MOST_SPENT):
        if state.spent[place] == NOBODY:
            break
        digit = (digit if place % SPENT_PER_CELL else 1.0) * (1 / (ONE_USE_CARDS + 1))
        add_to_feature(view, Feature.SPENT, (state.spent[place] - FIRST_ONE_USE + 1) * digit, place // SPENT_PER_CELL)


@kernel
def show_turn(state: RoyaleState, rules: RoyaleRules, seat: int, view: View) -> None:
    if state.phase == Phase.BEFORE_DICE:
        show(view, Feature.BEFORE_DICE, 1.0)
    else:
        show(view, Feature.PHASE, 1.0, state.phase)
    show(view, Feature.TURN, 1.0, seats_from(rules, seat, state.turn))
    show(view, Feature.ACTOR, 1.0, seats_from(rules, seat, state.actor))
    if state.surge_drawer != NOBODY:
        show(view, Feature.SURGE, 1.0, seats_from(rules, seat, state.surge_drawer))
    if state.roll:
        show(view, Feature.ROLL, 1.0, state.roll - 1)
    if state.face != NOBODY:
        show(view, Feature.FACE, 1.0, state.face)
    show(view, Feature.MOVED, state.moved)
    show(view, Feature.TRAIL_START, state.trail_start / SPACES)
    show(view, Feature.TRAIL_LENGTH, state.trail_length / (DIE_SIDES + 1))
    show(view, Feature.PASSED_GO, state.passed_go)
    show(view, Feature.ENDING, state.turn_is_ending)
    show(view, Feature.OFFERS, squash_count(rules.trade_offers - state.offers_made))
    show(view, Feature.CLOCK, state.turns / rules.max_turns)
    if state.partner != NOBODY:
        show(view, Feature.PARTNER, 1.0, seats_from(rules, seat, state.partner))
        show_all(view, Feature.GIVEN_LOCATION, state.given[:LOCATIONS])
        show_all(view, Feature.ASKED_LOCATION, state.asked[:LOCATIONS])
        show_counts(view, Feature.GIVEN_CARD, state.given[LOCATIONS:])
        show_counts(view, Feature.ASKED_CARD, state.asked[LOCATIONS:])


@kernel
def stop_of(state: RoyaleState, seat: int, steps: int) -> int:
    return ahead(state.position[seat], steps_taken(state, state.position[seat], steps))


@kernel
def show_landing(state: RoyaleState, rules: RoyaleRules, view: View) -> None:
    space = stop_of(state, state.turn, state.roll)
    change = landing_hp(state, rules, state.turn, space) * (1 / HP_SCALE)
    show(view, Feature.LANDING, max(change, 0.0), Effect.GAIN)
    show(view, Feature.LANDING, min(max(-change, 0.0), 1.0), Effect.LOSS)
    show(view, Feature.LANDING, can_be_claimed(state, space), Effect.CLAIM)
    show(view, Feature.LANDING, has_chest(state, space), Effect.CHEST)


@kernel
def show_bounces(state: RoyaleState, rules: RoyaleRules, observer: int, view: View) -> None:
    for after in range(rules.num_players):
        seat = seat_after(rules, observer, after)
        if in_game(state, seat):
            for bounce in range(LONGEST_BOUNCE):
                change = landing_hp(state, rules, seat, stop_of(state, seat, bounce + 1))
                show(view, Feature.BOUNCE, max(0.5 + change * (0.5 / HP_SCALE), 0.0), after, bounce)
            if has_feature(view, Feature.ROAD):
                show_bounce_outlook(state, rules, seat, after, view)
