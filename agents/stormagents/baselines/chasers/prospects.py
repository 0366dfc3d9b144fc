"""What the heuristic expects from ending a round at each Proximity, by counting the deck."""

import math

import numpy as np

from stormenv.games.chasers.observation.forecast import forecast
from stormenv.games.chasers.options import ChasersRules
from stormenv.games.chasers.rules.pieces import CARDS_A_ROUND, CLOSEST, FURTHEST, GEARS, Effect
from stormenv.games.chasers.state import ChasersState, cards_left
from stormenv.kit import NOBODY, Record, kernel, record

PROSPECTS = record(
    "chasers prospects",
    survival=(np.float64, CLOSEST + 1),  # by Proximity, the chance that this round's cards kill nobody
    to_come=(np.float64, CLOSEST + 1),  # and the points expected after this round, the bonus included
    repair=(np.float64, GEARS),  # what working gear is worth in later rounds
    delay=np.float64,  # what tracking may gain by putting off a time check
)

_ROUNDS_GEAR_STAYS_DAMAGED = 2


@kernel
def look_ahead(weights: Record, state: ChasersState, rules: ChasersRules, prospects: Record) -> None:
    cards, checks = cards_left(state, rules), 0
    for card in range(rules.kinds):
        checks += int(state.deck[card]) * (rules.effect[card] == Effect.TIME_CHECK)
    rounds = _later_rounds(state, rules, cards, checks)
    future = rules.bonus + weights.round_worth * rounds
    gear_worth = (weights.engine, weights.gps, weights.antenna)
    for gear in range(GEARS):
        prospects.repair[gear] = gear_worth[gear] * min(rounds / _ROUNDS_GEAR_STAYS_DAMAGED, 1.0)
    knockout = _knockout_cost(weights, state, rules, rounds * CARDS_A_ROUND / cards, state.points + future)
    prospects.delay = checks / cards * weights.round_worth * (cards > CARDS_A_ROUND)

    next_death = 0.0
    for proximity in range(FURTHEST, CLOSEST + 1):
        death, lost = forecast(state, rules, proximity)
        next_start = max(proximity - 1, FURTHEST)
        if proximity > FURTHEST:
            next_death = 1 - prospects.survival[next_start]
        going_on = future + weights.closer_start * (next_start - FURTHEST)
        going_on -= weights.unavoidable * next_death * (state.points + future)
        going_on -= _expected_harm(state, rules, prospects, proximity, cards, knockout)
        prospects.survival[proximity] = 1 - death
        prospects.to_come[proximity] = lost * rules.bonus + (1 - death - lost) * going_on


@kernel
def _later_rounds(state: ChasersState, rules: ChasersRules, cards: int, checks: int) -> float:
    """About how many rounds follow this one, if any does. On average, time checks lie evenly through the deck."""
    needed, known = rules.time_checks_to_end - state.time_checks, int(state.top != NOBODY)
    if known and rules.effect[state.top] == Effect.TIME_CHECK:
        needed, checks = needed - 1, checks - 1
    draws = min(known + needed * (cards - known + 1) / (checks + 1), cards)
    return max((draws - 1) / CARDS_A_ROUND, 1.0)


@kernel
def _knockout_cost(
    weights: Record, state: ChasersState, rules: ChasersRules, share_drawn: float, stake: float
) -> float:
    """What knocking out everyone would cost: their next actions, and each one's higher chance of dying later.

    A player's later knockouts are taken as a Poisson count, from the cards that trigger where the team tends to be.
    """
    hits, time_there = 0.0, 1.0
    for proximity in range(FURTHEST, CLOSEST + 1):
        for card in range(rules.kinds):
            effect = rules.effect_at[proximity, card]
            victims = (effect == Effect.KNOCK_OUT_ALL) + (effect == Effect.KNOCK_OUT_ONE) / rules.num_players
            hits += time_there * share_drawn * state.deck[card] * victims
        time_there *= weights.closer_odds
    cost = 0.0
    for seat in range(rules.num_players):
        to_spare = rules.knockouts_to_die - state.knockouts[seat] - 1
        tips_the_balance = hits**to_spare * math.exp(-hits) / math.gamma(to_spare + 1) if to_spare else 0.0
        cost += weights.lost_action + weights.caution * stake * tips_the_balance
    return cost


@kernel
def _expected_harm(
    state: ChasersState, rules: ChasersRules, prospects: Record, proximity: int, cards: int, knockout: float
) -> float:
    """The points that this round's cards cost later rounds, short of death."""
    harm, known = 0.0, int(state.top != NOBODY)
    for card in range(rules.kinds):
        on_top, effect = int(card == state.top), rules.effect_at[proximity, card]
        draws = on_top + (CARDS_A_ROUND - known) * (state.deck[card] - on_top) / max(cards - known, 1)
        if effect == Effect.KNOCK_OUT_ONE:
            harm += draws * knockout / rules.num_players
        elif effect == Effect.KNOCK_OUT_ALL:
            harm += draws * knockout
        elif effect == Effect.DAMAGE and not state.damaged[rules.gear[card]]:
            harm += draws * prospects.repair[rules.gear[card]]
    return harm
