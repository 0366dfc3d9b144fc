"""The lie of the land: all that the heuristic reads from a position and that no trade can change."""

import math

import numpy as np

from stormenv.games.royale.observation.outlook import STRANGER, has_chest, leads_to_jail, nearness, possible_rolls
from stormenv.games.royale.options import RoyaleRules
from stormenv.games.royale.rules.board import (
    DIE_SIDES,
    GO,
    MOST_PLAYERS,
    SPACES,
    ahead,
    distance,
    location_at,
)
from stormenv.games.royale.rules.combat import sight
from stormenv.games.royale.rules.decks import has_loot
from stormenv.games.royale.rules.health import cards_held
from stormenv.games.royale.rules.movement import can_be_claimed, landing_hp, steps_taken
from stormenv.games.royale.state import Jail, RoyaleState, in_game
from stormenv.kit import NOBODY, Record, kernel, record

SURVEY = record(
    "royale survey",
    toll=(np.int16, SPACES),  # the HP that a stranger gains by stopping on each space
    prize=(np.float64, SPACES),  # the score for stopping there, HP apart
    mean_toll=np.float64,
    rivals=np.float64,
    horizon=np.float64,  # grows with the time left for assets to pay
    focus=np.float64,  # what a rival's lost HP is worth, where a duel has 1
    unseen=np.float64,  # the chance of having no rival in sight
    # For each seat in the game
    road=(np.float64, MOST_PLAYERS),  # the HP that the coming lap would hold for it as a stranger
    prizes=(np.float64, MOST_PLAYERS),  # a score for the claims and cards within its reach
    reach=(np.int16, MOST_PLAYERS),  # how far its next move can go
    aim=(np.int8, (MOST_PLAYERS, MOST_PLAYERS)),  # for each rival, how many of its rolls would let it see the seat
)


@kernel
def take_survey(weights: Record, state: RoyaleState, rules: RoyaleRules, survey: Record) -> None:
    lap, chest = 0, weights.chest * has_loot(state)
    for space in range(SPACES):
        survey.toll[space] = landing_hp(state, rules, STRANGER, space)
        survey.prize[space] = prize(weights, state, rules, space, chest)
        lap += survey.toll[space]
    players, hp, unseen = 0, 0, 1 / weights.unseen
    for seat in range(rules.num_players):
        if in_game(state, seat):
            players += 1
            hp += state.hp[seat]
            unseen *= weights.unseen
            survey_road(weights, state, rules, survey, seat)
            survey_prizes(weights, state, rules, survey, seat)
            survey_aim(state, rules, survey, seat)
    survey.mean_toll = lap / SPACES
    survey.rivals = max(players - 1, 1)
    survey.unseen = unseen
    survey.focus = (1 + weights.crowd) / (survey.rivals + weights.crowd)
    rounds = hp / players / (1 + weights.haste * max(-survey.mean_toll, 0))
    survey.horizon = math.sqrt(min(rounds, (rules.max_turns - state.turns) / players))


@kernel
def prize(weights: Record, state: RoyaleState, rules: RoyaleRules, space: int, chest: float) -> float:
    claim = (weights.claim + weights.claim_cost * rules.cost[location_at(space)]) * can_be_claimed(state, space)
    return claim + chest * has_chest(state, space) + weights.go_to_jail * leads_to_jail(state, space)


@kernel
def survey_road(weights: Record, state: RoyaleState, rules: RoyaleRules, survey: Record, seat: int) -> None:
    here, road = state.position[seat], 0
    for space in range(SPACES):
        road += survey.toll[space] * nearness(here, space)
    progress = 0 if state.stormed[GO] else here
    wall = wall_ahead(weights, state, rules, survey, seat)
    survey.road[seat] = (weights.road * road + weights.progress * progress) / SPACES + wall


@kernel
def wall_ahead(weights: Record, state: RoyaleState, rules: RoyaleRules, survey: Record, seat: int) -> float:
    """What the next wall will do to the seat, in HP, unless another player is nearer to it."""
    here, lead = state.position[seat], SPACES
    for other in range(rules.num_players):
        if in_game(state, other) and state.position[other] != here:
            lead = min(lead, distance(here, state.position[other]))
    steps = steps_taken(state, here, lead + 1)
    if steps > lead:
        return 0.0
    space = ahead(here, steps)
    worth = landing_hp(state, rules, seat, space) + weights.wall_prize * survey.prize[space]
    falls_short = min(steps - 1, DIE_SIDES) / DIE_SIDES  # the rolls that get there count with the next landing
    return (weights.wall * worth * falls_short - weights.wall_delay) / (1 + weights.wall_fading * steps)


@kernel
def survey_prizes(weights: Record, state: RoyaleState, rules: RoyaleRules, survey: Record, seat: int) -> None:
    here, prizes = state.position[seat], 0.0
    least, most = possible_rolls(state, seat)
    survey.reach[seat] = reach = steps_taken(state, here, most)
    if state.jail[seat] == Jail.FREE:
        for roll in range(least, most + 1):
            prizes += survey.prize[ahead(here, min(roll, reach))]
        prizes /= most - least + 1
    for fallen in range(rules.num_players):
        if not in_game(state, fallen) and state.position[fallen] != NOBODY:
            near = nearness(here, state.position[fallen]) / SPACES
            prizes += weights.dropped_loot * cards_held(state, fallen) * near * near
    survey.prizes[seat] = prizes


@kernel
def survey_aim(state: RoyaleState, rules: RoyaleRules, survey: Record, seat: int) -> None:
    """Sight goes both ways, so rivals see the seat from the spaces that it sees, unless it stands behind a wall."""
    here = state.position[seat]
    first, count = (here, 1) if state.walls[here] else sight(state, here)
    for other in range(rules.num_players):
        there = state.position[other]
        arriving = min(max(DIE_SIDES + 1 - distance(there, first), 0), count)
        survey.aim[seat, other] = DIE_SIDES if distance(first, there) < count else arriving
