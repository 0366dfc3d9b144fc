"""How the heuristic trades.

It cannot know whether a partner is careless or shrewd, so it makes the offer with the best product of its own gain and
the chance of a yes, which is never nil and rises with the partner's gain. An open offer cannot be withdrawn, so each
step is rated by a complete offer that it leads to, and no step lowers that rating.
"""

import math

import numpy as np

from stormagents.baselines.royale.judgement import SURVEY, strength, strength_of_rest, take_survey
from stormenv.core.jit import kernel
from stormenv.core.records import NOBODY, Record, record
from stormenv.core.scratch import local_copy, local_floats, local_ints, local_record
from stormenv.games.royale.actions import Act
from stormenv.games.royale.board import ASSETS, LOCATIONS, MOST_PLAYERS
from stormenv.games.royale.decks import total
from stormenv.games.royale.options import RoyaleRules
from stormenv.games.royale.state import RoyaleState, in_game, seat_after
from stormenv.games.royale.trading import hand_over

NO_DEAL = -1.0
BOTH_SIDES = 2 * ASSETS

TABLE = record("royale table", partner=np.int64, own=np.float64, theirs=np.float64, rest=np.float64)
"""The strengths of the offerer, its partner and everyone else, before any trade."""


@kernel
def best_partner(taste: Record, state: RoyaleState, rules: RoyaleRules, moves: Record) -> int:
    """The position in `moves` of the offer to open, or NOBODY if none is worth making."""
    survey, table, strengths = local_record(SURVEY), local_record(TABLE), local_floats(MOST_PLAYERS)
    best, chosen, everyone = 0.0, NOBODY, 0.0
    for position in range(moves.count):
        if moves.block[position] != Act.OFFER:
            continue
        if everyone == 0:
            take_survey(taste, state, rules, survey)
            for seat in range(rules.num_players):
                strengths[seat] = strength(taste, state, rules, survey, seat) if in_game(state, seat) else 0.0
                everyone += strengths[seat]
        table.partner = seat_after(rules, state.turn, moves.index[position] + 1)
        table.own, table.theirs = strengths[state.turn], strengths[table.partner]
        table.rest = max(everyone - table.own - table.theirs, 0.0)
        _, rating = best_swap(taste, state, local_copy(state), rules, survey, table)
        if rating > best:
            best, chosen = rating, position
    return chosen


@kernel
def rate_offer_steps(taste: Record, state: RoyaleState, rules: RoyaleRules, moves: Record) -> None:
    survey, table, traded = local_record(SURVEY), local_record(TABLE), local_copy(state)
    sit_down(taste, state, traded, rules, survey, table)
    gift, gift_rating = NOBODY, NO_DEAL
    if total(state.asked) == 0 and total(state.given) < rules.trade_size:
        gift, gift_rating = best_swap(taste, state, traded, rules, survey, table)
    for position in range(moves.count):
        action, index = moves.block[position], moves.index[position]
        asset = LOCATIONS + index if action == Act.GIVE_CARD or action == Act.ASK_CARD else index
        if action == Act.GIVE_LOCATION or action == Act.GIVE_CARD:
            moves.weight[position] = gift_rating if asset == gift else NO_DEAL
        elif action == Act.SEND:
            moves.weight[position] = rate_deal(taste, traded, rules, survey, table)
        else:
            transfer(traded, asset, table.partner, state.turn)
            moves.weight[position] = rate_deal(taste, traded, rules, survey, table)
            transfer(traded, asset, state.turn, table.partner)


@kernel
def is_worth_accepting(taste: Record, state: RoyaleState, rules: RoyaleRules) -> bool:
    """The offerer chose the terms, perhaps knowing better, so the gain must clear a margin that grows with the stake."""
    survey, table, traded = local_record(SURVEY), local_record(TABLE), local_copy(state)
    sit_down(taste, state, traded, rules, survey, table)
    offerer = strength(taste, traded, rules, survey, state.turn)
    own = strength(taste, traded, rules, survey, table.partner)
    gain = math.log(own / (offerer + table.rest) * (table.own + table.rest) / table.theirs)
    margin = taste.margin + taste.margin_per_asset * total(state.asked) * survey.focus
    return gain > margin + taste.envy * max(math.log(offerer / table.own), 0.0)


@kernel
def sit_down(
    taste: Record, state: RoyaleState, traded: RoyaleState, rules: RoyaleRules, survey: Record, table: Record
) -> None:
    """Fill in the survey and the table for the open offer, and carry it out, as far as it goes, on the copy `traded`."""
    take_survey(taste, state, rules, survey)
    table.partner = state.partner
    table.own = strength(taste, state, rules, survey, state.turn)
    table.theirs = strength(taste, state, rules, survey, state.partner)
    table.rest = strength_of_rest(taste, state, rules, survey, state.turn, state.partner)
    hand_over(traded, state.given, state.turn, state.partner)
    hand_over(traded, state.asked, state.partner, state.turn)


@kernel
def best_swap(
    taste: Record, state: RoyaleState, traded: RoyaleState, rules: RoyaleRules, survey: Record, table: Record
) -> tuple[int, float]:
    """The best asset to give next, with the rating of the offer once one asset is asked in return.

    Pairs are compared as if each asset's effect were its own. The best pair is then rated as a whole.
    """
    seat, partner = state.turn, table.partner
    own = strength(taste, traded, rules, survey, seat)
    theirs = strength(taste, traded, rules, survey, partner)
    assets, own_factor, their_factor = local_ints(BOTH_SIDES), local_floats(BOTH_SIDES), local_floats(BOTH_SIDES)
    count, gifts = 0, 0
    for side in range(2):
        giver, taker = (partner if side else seat), (seat if side else partner)
        gifts = count
        for asset in range(ASSETS):
            if copies_held(state, giver, asset) > (state.given[asset] if giver == seat else 0):
                transfer(traded, asset, giver, taker)
                assets[count] = asset
                own_factor[count] = strength(taste, traded, rules, survey, seat) / own
                their_factor[count] = strength(taste, traded, rules, survey, partner) / theirs
                transfer(traded, asset, taker, giver)
                count += 1
    best, gift, wish = -np.inf, NOBODY, NOBODY
    for give in range(gifts):
        for ask in range(gifts, count):
            own_after = own * own_factor[give] * own_factor[ask]
            rating = expected_gain(taste, table, own_after, theirs * their_factor[give] * their_factor[ask])
            if rating > best:
                best, gift, wish = rating, assets[give], assets[ask]
    if gift == NOBODY:
        return NOBODY, NO_DEAL
    swapped = local_copy(traded)
    transfer(swapped, gift, seat, partner)
    transfer(swapped, wish, partner, seat)
    return gift, rate_deal(taste, swapped, rules, survey, table)


@kernel
def rate_deal(taste: Record, traded: RoyaleState, rules: RoyaleRules, survey: Record, table: Record) -> float:
    own = strength(taste, traded, rules, survey, traded.turn)
    return expected_gain(taste, table, own, strength(taste, traded, rules, survey, table.partner))


@kernel
def expected_gain(taste: Record, table: Record, own: float, theirs: float) -> float:
    """The offerer's gain in win chance from these new strengths, less a margin, times the chance of a yes."""
    before, after = table.own + table.theirs + table.rest, own + theirs + table.rest
    chance = table.own / before
    gain = own / after - chance - taste.offer_margin * chance * (1 - chance)
    appeal = (theirs / table.theirs - 1 - taste.partner_margin) / taste.partner_doubt
    shrewd_yes = 0.5 + 0.5 * appeal / math.sqrt(1 + appeal * appeal)
    return gain * (taste.careless + (1 - taste.careless) * shrewd_yes) if gain > 0 else gain / 2


@kernel
def copies_held(state: RoyaleState, seat: int, asset: int) -> int:
    return int(state.owner[asset] == seat) if asset < LOCATIONS else state.hand[seat, asset - LOCATIONS]


@kernel
def transfer(state: RoyaleState, asset: int, giver: int, taker: int) -> None:
    if asset < LOCATIONS:
        state.owner[asset] = taker
    else:
        state.hand[giver, asset - LOCATIONS] -= 1
        state.hand[taker, asset - LOCATIONS] += 1
