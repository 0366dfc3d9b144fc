"""How the heuristic trades.

It cannot know whether a partner is careless or shrewd, so it makes the offer with the best product of its own gain and
the chance of a yes, which is never nil and rises with the partner's gain. An open offer cannot be withdrawn, so each
step is rated by a complete offer that it leads to, and no step lowers that rating.
"""

import math

import numpy as np

from stormagents.baselines.royale.judgement import strength, strength_of_rest
from stormagents.baselines.royale.survey import SURVEY, take_survey
from stormenv.games.royale.actions import Act
from stormenv.games.royale.options import RoyaleRules
from stormenv.games.royale.rules.board import ASSETS, LOCATIONS, MOST_PLAYERS
from stormenv.games.royale.rules.decks import total
from stormenv.games.royale.rules.trading import hand_over
from stormenv.games.royale.state import RoyaleState, in_game, seat_after
from stormenv.kit import NOBODY, Record, kernel, local_copy, local_floats, local_record, record

NO_DEAL = -1.0

TABLE = record(
    "royale table",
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
def best_partner(taste: Record, state: RoyaleState, rules: RoyaleRules, moves: Record) -> int:
    """The position in `moves` of the offer to open, or NOBODY if none is worth making."""
    survey, table, strengths = local_record(SURVEY), local_record(TABLE), local_floats(MOST_PLAYERS)
    best, chosen, surveyed = 0.0, NOBODY, False
    for position in range(moves.count):
        if moves.block[position] != Act.OFFER:
            continue
        if not surveyed:
            surveyed = True
            take_survey(taste, state, rules, survey)
            for seat in range(rules.num_players):
                strengths[seat] = strength(taste, state, rules, survey, seat) if in_game(state, seat) else 0.0
        table.partner = seat_after(rules, state.turn, moves.index[position] + 1)
        table.own, table.theirs = strengths[state.turn], strengths[table.partner]
        table.rest = 0.0
        for seat in range(rules.num_players):
            table.rest += strengths[seat] if seat != state.turn and seat != table.partner else 0.0
        traded = local_copy(state)
        try_assets(taste, state, traded, rules, survey, table)
        _, rating = best_swap(taste, traded, rules, survey, table, table.own, table.theirs)
        if rating > best:
            best, chosen = rating, position
    return chosen


@kernel
def rate_offer_steps(taste: Record, state: RoyaleState, rules: RoyaleRules, moves: Record) -> None:
    survey, table, traded = local_record(SURVEY), local_record(TABLE), local_copy(state)
    own, theirs = sit_down(taste, state, traded, rules, survey, table)
    try_assets(taste, state, traded, rules, survey, table)
    ask_ratings = local_floats(ASSETS)
    for entry in range(table.gifts, table.count):
        ask_ratings[table.asset[entry]] = expected_gain(taste, table, table.own_with[entry], table.theirs_with[entry])
    gift, gift_rating = best_swap(taste, traded, rules, survey, table, own, theirs)
    for position in range(moves.count):
        action, index = moves.block[position], moves.index[position]
        asset = LOCATIONS + index if action == Act.GIVE_CARD or action == Act.ASK_CARD else index
        if action == Act.GIVE_LOCATION or action == Act.GIVE_CARD:
            moves.weight[position] = gift_rating if asset == gift else NO_DEAL
        elif action == Act.SEND:
            moves.weight[position] = expected_gain(taste, table, own, theirs)
        else:
            moves.weight[position] = ask_ratings[asset]


@kernel
def is_worth_accepting(taste: Record, state: RoyaleState, rules: RoyaleRules) -> bool:
    """The offerer chose the terms, maybe knowing better, so the gain must clear a margin that grows with the stake."""
    survey, table = local_record(SURVEY), local_record(TABLE)
    offerer, answerer = sit_down(taste, state, local_copy(state), rules, survey, table)
    gain = math.log(answerer / (offerer + table.rest) * (table.own + table.rest) / table.theirs)
    margin = taste.margin + taste.margin_per_asset * total(state.asked) * survey.focus
    return gain > margin + taste.envy * max(math.log(offerer / table.own), 0.0)


@kernel
def sit_down(
    taste: Record, state: RoyaleState, traded: RoyaleState, rules: RoyaleRules, survey: Record, table: Record
) -> tuple[float, float]:
    """Set the table for the open offer, carry it out on the copy `traded`, and give the two new strengths."""
    seat, partner = state.turn, state.partner
    take_survey(taste, state, rules, survey)
    table.partner = partner
    table.own = strength(taste, state, rules, survey, seat)
    table.theirs = strength(taste, state, rules, survey, partner)
    table.rest = strength_of_rest(taste, state, rules, survey, seat, partner)
    hand_over(traded, state.given, seat, partner)
    hand_over(traded, state.asked, partner, seat)
    return strength(taste, traded, rules, survey, seat), strength(taste, traded, rules, survey, partner)


@kernel
def try_assets(
    taste: Record, state: RoyaleState, traded: RoyaleState, rules: RoyaleRules, survey: Record, table: Record
) -> None:
    """List on the table each asset that could still join the offer, which `traded` has carried out so far."""
    seat, partner = state.turn, table.partner
    can_give = total(state.asked) == 0 and total(state.given) < rules.trade_size
    table.count = 0
    for asking in range(0 if can_give else 1, 2):
        table.gifts = table.count
        giver, taker = (partner if asking else seat), (seat if asking else partner)
        side = state.asked if asking else state.given
        for asset in range(ASSETS):
            if copies_held(state, giver, asset) > side[asset]:
                transfer(traded, asset, giver, taker)
                table.asset[table.count] = asset
                table.own_with[table.count] = strength(taste, traded, rules, survey, seat)
                table.theirs_with[table.count] = strength(taste, traded, rules, survey, partner)
                table.count += 1
                transfer(traded, asset, taker, giver)


@kernel
def best_swap(
    taste: Record, traded: RoyaleState, rules: RoyaleRules, survey: Record, table: Record, own: float, theirs: float
) -> tuple[int, float]:
    """The best asset to give next, and the offer's rating once one is asked in return, from these two strengths.

    Pairs are compared as if each asset's effect were its own. The best pair is then rated as a whole.
    """
    best, gift, wish = -np.inf, NOBODY, NOBODY
    for give in range(table.gifts):
        own_left, theirs_more = table.own_with[give] / own, table.theirs_with[give] / theirs
        for ask in range(table.gifts, table.count):
            rating = expected_gain(taste, table, own_left * table.own_with[ask], theirs_more * table.theirs_with[ask])
            if rating > best:
                best, gift, wish = rating, table.asset[give], table.asset[ask]
    if gift == NOBODY:
        return NOBODY, NO_DEAL
    swapped, seat, partner = local_copy(traded), traded.turn, table.partner
    transfer(swapped, gift, seat, partner)
    transfer(swapped, wish, partner, seat)
    own, theirs = strength(taste, swapped, rules, survey, seat), strength(taste, swapped, rules, survey, partner)
    return gift, expected_gain(taste, table, own, theirs)


@kernel
def expected_gain(taste: Record, table: Record, own: float, theirs: float) -> float:
    """The offerer's gain in win chance from these new strengths, less a margin, times the chance of a yes."""
    chance = table.own / (table.own + table.theirs + table.rest)
    gain = own / (own + theirs + table.rest) - chance - taste.offer_margin * chance * (1 - chance)
    if gain <= 0:
        return gain / 2
    appeal = (theirs / table.theirs - 1 - taste.partner_margin) / taste.partner_doubt
    shrewd_yes = 0.5 + 0.5 * appeal / math.sqrt(1 + appeal * appeal)
    careless = taste.careless if table.rest > 0 else taste.careless_in_duel
    return gain * (careless + (1 - careless) * shrewd_yes)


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
