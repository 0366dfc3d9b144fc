"""Offers, built one asset at a time."""

from stormenv.games.royale.actions import Act
from stormenv.games.royale.options import RoyaleRules
from stormenv.games.royale.rules.board import ASSETS, LOCATIONS, LOOT_CARDS
from stormenv.games.royale.rules.decks import total, turn_up
from stormenv.games.royale.rules.health import cards_held
from stormenv.games.royale.state import Phase, RoyaleState, ask, face_up, in_game, seat_after
from stormenv.kit import NOBODY, Array, Record, allow, allow_if, bitset, kernel, report

_ALL_ASSETS = bitset.of(range(ASSETS))


@kernel
def estate_of(state: RoyaleState, seat: int) -> int:
    """The seat's locations, as a bitset."""
    return bitset.where(state.owner, seat)


@kernel
def locations_owned(state: RoyaleState, seat: int) -> int:
    return bitset.size(estate_of(state, seat))


@kernel
def can_give(state: RoyaleState, seat: int) -> bool:
    return locations_owned(state, seat) + cards_held(state, seat) > 0


@kernel
def can_be_asked(state: RoyaleState, rules: RoyaleRules, seat: int) -> bool:
    """Only a location or a face-up card can be asked for."""
    hidden = total(state.face_down[seat]) if rules.secret_loot else 0
    return in_game(state, seat) and locations_owned(state, seat) + cards_held(state, seat) > hidden


@kernel
def allow_offers(state: RoyaleState, rules: RoyaleRules, moves: Record) -> None:
    if state.offers_made < rules.trade_offers and can_give(state, state.turn):
        for rival in range(rules.num_players - 1):
            allow_if(can_be_asked(state, rules, seat_after(rules, state.turn, rival + 1)), moves, Act.OFFER, rival)


@kernel
def allow_offer_steps(state: RoyaleState, rules: RoyaleRules, moves: Record) -> None:
    given, asked = bitset.total(state.given, _ALL_ASSETS), bitset.total(state.asked, _ALL_ASSETS)
    if asked == 0 and given < rules.trade_size:
        allow_assets(state, moves, False)
    if given > 0 and asked < rules.trade_size:
        allow_assets(state, moves, True)
    if asked > 0:
        allow(moves, Act.SEND)


@kernel
def allow_assets(state: RoyaleState, moves: Record, asking: bool) -> None:
    """The partner's assets, or else the offerer's, that are not yet on that side of the offer."""
    seat, side = (state.partner, state.asked) if asking else (state.turn, state.given)
    for_location, for_card = (Act.ASK_LOCATION, Act.ASK_CARD) if asking else (Act.GIVE_LOCATION, Act.GIVE_CARD)
    locations = estate_of(state, seat)
    while locations:
        location, locations = bitset.first(locations), bitset.rest(locations)
        allow_if(side[location] == 0, moves, for_location, location)
    for card in range(LOOT_CARDS):
        copies = face_up(state, seat, card) if asking else state.hand[seat, card]
        allow_if(copies > side[LOCATIONS + card], moves, for_card, card)


@kernel
def trade(state: RoyaleState, rules: RoyaleRules, action: int, index: int) -> None:
    if action == Act.ACCEPT or action == Act.REJECT:
        report(state, "trade" if action == Act.ACCEPT else "no_trade", given=state.given, asked=state.asked)
        if action == Act.ACCEPT:
            hand_over(state, state.given, state.turn, state.partner)
            hand_over(state, state.asked, state.partner, state.turn)
        state.partner = NOBODY
        state.given[:] = 0
        state.asked[:] = 0
    elif action == Act.SEND:
        ask(state, state.partner, Phase.ANSWER)
        report(state, "offer", given=state.given, asked=state.asked)
    else:
        if action == Act.OFFER:
            state.offers_made += 1
            state.partner = seat_after(rules, state.turn, index + 1)
        else:
            side = state.given if action == Act.GIVE_LOCATION or action == Act.GIVE_CARD else state.asked
            side[LOCATIONS + index if action == Act.GIVE_CARD or action == Act.ASK_CARD else index] += 1
            if action == Act.GIVE_CARD:
                turn_up(state, state.turn, index, side[LOCATIONS + index])
        ask(state, state.turn, Phase.OFFER)


@kernel
def hand_over(state: RoyaleState, side: Array, giver: int, taker: int) -> None:
    for location in range(LOCATIONS):
        if side[location]:
            state.owner[location] = taker
    for card in range(LOOT_CARDS):
        state.hand[giver, card] -= side[LOCATIONS + card]
        state.hand[taker, card] += side[LOCATIONS + card]
