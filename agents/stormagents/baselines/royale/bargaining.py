"""How the heuristic trades.

It cannot know whether a partner is careless or shrewd, so it makes the offer with the best product of its own gain and
the chance of a yes, which is never nil and rises with the partner's gain. An open offer cannot be withdrawn, so each
step is rated by a complete offer that it leads to, and no step lowers that rating.
"""

import math

import numpy as np

from stormagents.baselines.royale.judgement import strength, strength_of_rest, strength_under_fire, under_fire
from stormagents.baselines.royale.survey import SURVEY, take_survey
from stormenv.games.royale.actions import Act
from stormenv.games.royale.options import RoyaleRules
from stormenv.games.royale.rules.board import ASSETS, LOCATIONS, LOOT_CARDS, MOST_PLAYERS
from stormenv.games.royale.rules.decks import total
from stormenv.games.royale.rules.trading import estate_of, hand_over
from stormenv.games.royale.state import RoyaleState, face_up, in_game, seat_after
from stormenv.kit import NOBODY, Record, bitset, kernel, local_copy, local_floats, local_record, record

NO_DEAL = -1.0

TRADE = record(
    "royale trade",
    partner=np.int64,
    # The strengths of the offerer, the partner and everyone else, before any trade
    own=np.float64,
    theirs=np.float64,
    rest=np.float64,
    # The assets that could join the offer, the offerer's first, and the two strengths with each of them added
    gifts=np.int64,
    count=np.int64,
    asset=(np.int64, 2 * ASSETS),
    own_with=(np.float64, 2 * ASSETS),
    theirs_with=(np.float64, 2 * ASSETS),
)


@kernel
def best_partner(weights: Record, state: RoyaleState, rules: RoyaleRules, moves: Record) -> int:
    """The position in `moves` of the offer to open, or NOBODY if none is worth making."""
    survey, trade, strengths = local_record(SURVEY), local_record(TRADE), local_floats(MOST_PLAYERS)
    best, chosen, surveyed = 0.0, NOBODY, False
    for position in range(moves.count):
        if moves.block[position] != Act.OFFER:
            continue
        if not surveyed:
            surveyed = True
            take_survey(weights, state, rules, survey)
            for seat in range(rules.num_players):
                strengths[seat] = strength(weights, state, rules, survey, seat) if in_game(state, seat) else 0.0
        trade.partner = seat_after(rules, state.turn, moves.index[position] + 1)
        trade.own, trade.theirs = strengths[state.turn], strengths[trade.partner]
        trade.rest = 0.0
        for seat in range(rules.num_players):
            trade.rest += strengths[seat] if seat != state.turn and seat != trade.partner else 0.0
        traded = local_copy(state)
        try_assets(weights, state, traded, rules, survey, trade)
        _, rating = best_swap(weights, traded, rules, survey, trade, trade.own, trade.theirs)
        if rating > best:
            best, chosen = rating, position
    return chosen


@kernel
def rate_offer_steps(weights: Record, state: RoyaleState, rules: RoyaleRules, moves: Record) -> None:
    survey, trade, traded = local_record(SURVEY), local_record(TRADE), local_copy(state)
    own, theirs = begin_trade(weights, state, traded, rules, survey, trade)
    try_assets(weights, state, traded, rules, survey, trade)
    ask_ratings = local_floats(ASSETS)
    for entry in range(trade.gifts, trade.count):
        ask_ratings[trade.asset[entry]] = expected_gain(weights, trade, trade.own_with[entry], trade.theirs_with[entry])
    gift, gift_rating = best_swap(weights, traded, rules, survey, trade, own, theirs)
    for position in range(moves.count):
        action, index = moves.block[position], moves.index[position]
        asset = LOCATIONS + index if action == Act.GIVE_CARD or action == Act.ASK_CARD else index
        if action == Act.GIVE_LOCATION or action == Act.GIVE_CARD:
            moves.weight[position] = gift_rating if asset == gift else NO_DEAL
        elif action == Act.SEND:
            moves.weight[position] = expected_gain(weights, trade, own, theirs)
        else:
            moves.weight[position] = ask_ratings[asset]


@kernel
def is_worth_accepting(weights: Record, state: RoyaleState, rules: RoyaleRules) -> bool:
    """The offerer chose the terms, maybe knowing better, so the gain must clear a margin that grows with the stake."""
    survey, trade = local_record(SURVEY), local_record(TRADE)
    offerer, answerer = begin_trade(weights, state, local_copy(state), rules, survey, trade)
    gain = math.log(answerer / (offerer + trade.rest) * (trade.own + trade.rest) / trade.theirs)
    margin = weights.margin + weights.margin_per_asset * total(state.asked) * survey.focus
    return gain > margin + weights.envy * max(math.log(offerer / trade.own), 0.0)


@kernel
def begin_trade(
    weights: Record, state: RoyaleState, traded: RoyaleState, rules: RoyaleRules, survey: Record, trade: Record
) -> tuple[float, float]:
    """Begin `trade` for the open offer, carry it out on the copy `traded`, and give the two new strengths."""
    seat, partner = state.turn, state.partner
    take_survey(weights, state, rules, survey)
    trade.partner = partner
    trade.own = strength(weights, state, rules, survey, seat)
    trade.theirs = strength(weights, state, rules, survey, partner)
    trade.rest = strength_of_rest(weights, state, rules, survey, seat, partner)
    hand_over(traded, state.given, seat, partner)
    hand_over(traded, state.asked, partner, seat)
    return strength(weights, traded, rules, survey, seat), strength(weights, traded, rules, survey, partner)


@kernel
def try_assets(
    weights: Record, state: RoyaleState, traded: RoyaleState, rules: RoyaleRules, survey: Record, trade: Record
) -> None:
    """List in `trade` each asset that could still join the offer, which `traded` has carried out so far."""
    seat, partner = state.turn, trade.partner
    can_give = total(state.asked) == 0 and total(state.given) < rules.trade_size
    trade.count = 0
    own_fire, own_safety = under_fire(weights, traded, rules, survey, seat)
    their_fire, their_safety = under_fire(weights, traded, rules, survey, partner)
    for asking in range(0 if can_give else 1, 2):
        trade.gifts = trade.count
        giver, taker = (partner if asking else seat), (seat if asking else partner)
        left = assets_to_add(state, giver, asking)
        while left:
            asset, left = bitset.first(left), bitset.rest(left)
            transfer(traded, asset, giver, taker)
            if asset < LOCATIONS:
                own = strength_under_fire(weights, traded, rules, survey, seat, own_fire, own_safety)
                theirs = strength_under_fire(weights, traded, rules, survey, partner, their_fire, their_safety)
            else:
                own = strength(weights, traded, rules, survey, seat)
                theirs = strength(weights, traded, rules, survey, partner)
            trade.asset[trade.count], trade.own_with[trade.count], trade.theirs_with[trade.count] = asset, own, theirs
            trade.count += 1
            transfer(traded, asset, taker, giver)


@kernel
def best_swap(
    weights: Record, traded: RoyaleState, rules: RoyaleRules, survey: Record, trade: Record, own: float, theirs: float
) -> tuple[int, float]:
    """The best asset to give next, and the offer's rating once one is asked in return, from these two strengths.

    Pairs are compared as if each asset's effect were its own. The best pair is then rated as a whole.
    """
    best, gift, wish = -np.inf, NOBODY, NOBODY
    for give in range(trade.gifts):
        own_left, theirs_more = trade.own_with[give] / own, trade.theirs_with[give] / theirs
        for ask in range(trade.gifts, trade.count):
            rating = expected_gain(weights, trade, own_left * trade.own_with[ask], theirs_more * trade.theirs_with[ask])
            if rating > best:
                best, gift, wish = rating, trade.asset[give], trade.asset[ask]
    if gift == NOBODY:
        return NOBODY, NO_DEAL
    swapped, seat, partner = local_copy(traded), traded.turn, trade.partner
    transfer(swapped, gift, seat, partner)
    transfer(swapped, wish, partner, seat)
    own, theirs = strength(weights, swapped, rules, survey, seat), strength(weights, swapped, rules, survey, partner)
    return gift, expected_gain(weights, trade, own, theirs)


@kernel
def expected_gain(weights: Record, trade: Record, own: float, theirs: float) -> float:
    """The offerer's gain in win chance from these new strengths, less a margin, times the chance of a yes."""
    chance = trade.own / (trade.own + trade.theirs + trade.rest)
    gain = own / (own + theirs + trade.rest) - chance - weights.offer_margin * chance * (1 - chance)
    if gain <= 0:
        return gain / 2
    appeal = (theirs / trade.theirs - 1 - weights.partner_margin) / weights.partner_doubt
    shrewd_yes = 0.5 + 0.5 * appeal / math.sqrt(1 + appeal * appeal)
    careless = weights.careless if trade.rest > 0 else weights.careless_in_duel
    return gain * (careless + (1 - careless) * shrewd_yes)


@kernel
def assets_to_add(state: RoyaleState, seat: int, asking: int) -> int:
    """The seat's assets that are not yet on its side of the offer, as a bitset."""
    side = state.asked if asking else state.given
    assets = estate_of(state, seat) & (bitset.where(state.asked, 0) if asking else bitset.where(state.given, 0))
    for card in range(LOOT_CARDS):
        copies = face_up(state, seat, card) if asking else state.hand[seat, card]
        assets |= bitset.only(LOCATIONS + card) * (copies > side[LOCATIONS + card])
    return assets


@kernel
def transfer(state: RoyaleState, asset: int, giver: int, taker: int) -> None:
    if asset < LOCATIONS:
        state.owner[asset] = taker
    else:
        state.hand[giver, asset - LOCATIONS] -= 1
        state.hand[taker, asset - LOCATIONS] += 1
