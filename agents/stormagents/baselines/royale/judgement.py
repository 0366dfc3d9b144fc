"""How the heuristic judges a position.

Each player has a strength: the exponential of a score for its HP, assets and road ahead, times its chance of living
through the next round. Its chance of winning is its share of all strength.
"""

import math

import numpy as np

from stormenv.core.jit import kernel
from stormenv.core.records import NOBODY, Record, record
from stormenv.core.scratch import local_record
from stormenv.games.royale.board import (
    DIE_SIDES,
    FACE_SIDES,
    GO,
    GO_TO_JAIL,
    GROUND,
    LOCATIONS,
    MOST_PLAYERS,
    SPACES,
    Face,
    Ground,
    Loot,
    ahead,
    distance,
    location_at,
    location_space,
)
from stormenv.games.royale.combat import CLINGER_DAMAGE, MED_KIT_HP, STINK_BOMB_DAMAGE, shot_damage, sight
from stormenv.games.royale.decks import has_loot
from stormenv.games.royale.health import cards_held
from stormenv.games.royale.movement import GO_BONUS, can_be_claimed, landing_hp, steps_taken
from stormenv.games.royale.options import RoyaleRules
from stormenv.games.royale.state import Jail, RoyaleState, in_game

STRANGER = MOST_PLAYERS
"""A seat that owns nothing."""
CROSSHAIRS_CHANCE = FACE_SIDES[Face.CROSSHAIRS] / DIE_SIDES
BOOGIE_CHANCE = FACE_SIDES[Face.BOOGIE] / DIE_SIDES
NEARLY_FULL = 4
"""Within this many HP of the cap, healing starts to go to waste."""

SURVEY = record(
    "royale survey",
    toll=(np.int32, SPACES),  # what a stranger gains by landing on each space
    lap_toll=np.float64,  # their mean
    rivals=np.float64,
    horizon=np.float64,  # grows with the time left for assets to pay
    focus=np.float64,  # what a rival's lost HP is worth, where 1 is a duel
    unseen=np.float64,  # the chance of having nobody in sight
)
"""What all seats' strengths share. No trade changes it."""


@kernel
def win_chance(taste: Record, state: RoyaleState, rules: RoyaleRules, seat: int, owed: float) -> float:
    """`owed` is added to the seat's score, for cards that it has yet to draw."""
    if not in_game(state, seat):
        return 0.0
    survey = local_record(SURVEY)
    take_survey(taste, state, rules, survey)
    own = strength(taste, state, rules, survey, seat) * math.exp(owed)
    return own / (own + strength_of_rest(taste, state, rules, survey, seat, seat))


@kernel
def strength_of_rest(
    taste: Record, state: RoyaleState, rules: RoyaleRules, survey: Record, seat: int, partner: int
) -> float:
    rest = 0.0
    for other in range(rules.num_players):
        if other != seat and other != partner and in_game(state, other):
            rest += strength(taste, state, rules, survey, other)
    return rest


@kernel
def take_survey(taste: Record, state: RoyaleState, rules: RoyaleRules, survey: Record) -> None:
    lap = 0
    for space in range(SPACES):
        survey.toll[space] = landing_hp(state, rules, STRANGER, space)
        lap += survey.toll[space]
    players, hp, unseen = 0, 0, 1 / taste.unseen
    for seat in range(rules.num_players):
        if in_game(state, seat):
            players += 1
            hp += state.hp[seat]
            unseen *= taste.unseen
    survey.lap_toll = lap / SPACES
    survey.rivals = max(players - 1, 1)
    survey.unseen = unseen
    survey.focus = (1 + taste.crowd) / (survey.rivals + taste.crowd)
    rounds = (hp + taste.horizon_base) / (players + taste.horizon_crowd) / (1 + taste.haste * max(-survey.lap_toll, 0))
    survey.horizon = math.sqrt(min(rounds, (rules.max_turns - state.turns) / players))


@kernel
def strength(taste: Record, state: RoyaleState, rules: RoyaleRules, survey: Record, seat: int) -> float:
    hp = state.hp[seat]
    next_hp, next_prize, doom = next_landing(taste, state, rules, survey, seat)
    road_hp, estate = road_and_estate(taste, state, rules, survey, seat)
    fire, danger = under_fire(taste, state, rules, seat)
    life = (
        hp
        - taste.nearly_full * max(hp + NEARLY_FULL - rules.max_hp, 0) ** 2
        + taste.med_kit * MED_KIT_HP * state.hand[seat, Loot.MED_KIT]
        + taste.chug_jug * rules.max_hp * math.sqrt(state.hand[seat, Loot.CHUG_JUG])
        + taste.next_hp * next_hp
        + road_hp
        - taste.fire * fire * survey.focus
    )
    vigour = math.sqrt(max(life + taste.life_base, 0.1))
    lasting = estate + arsenal(taste, state, survey, seat)
    score = (
        vigour * (taste.life + taste.life_in_crowd * (1 - survey.focus))
        - taste.frailty / (hp + 1)
        + lasting * (survey.horizon + taste.own_horizon * vigour)
        + ammunition(taste, state, seat) * survey.focus * (1 + taste.ammunition_life * vigour) / (1 + survey.horizon)
        + next_prize
    )
    return math.exp(min(score, 300.0)) * (1 - taste.doom * doom) * (1 - danger)


@kernel
def prize(taste: Record, state: RoyaleState, rules: RoyaleRules, space: int) -> float:
    """The score for stopping on a space, HP apart."""
    if can_be_claimed(state, space):
        return taste.claim + taste.claim_cost * rules.cost[location_at(space)]
    if state.stormed[space]:
        return 0.0
    if GROUND[space] == Ground.CHEST and has_loot(state):
        return taste.chest
    return taste.go_to_jail if space == GO_TO_JAIL else 0.0


@kernel
def next_landing(
    taste: Record, state: RoyaleState, rules: RoyaleRules, survey: Record, seat: int
) -> tuple[float, float, float]:
    """What the seat expects of its next move: HP, a score for all else, and the chance that it is fatal."""
    if state.jail[seat] != Jail.FREE:
        idle = taste.jailed + taste.jailed_weapon * shot_damage(state, seat)
        return -taste.shelter * survey.lap_toll, idle * (1 if state.jail[seat] == Jail.JAILED else 0.5), 0.0
    here, hp = state.position[seat], state.hp[seat]
    least, most = (state.roll, state.roll) if seat == state.turn and state.roll else (1, DIE_SIDES)
    furthest = steps_taken(state, here, most)
    gain, prizes, fatal = 0, 0.0, 0
    for roll in range(least, most + 1):
        space = ahead(here, min(roll, furthest))
        change = landing_hp(state, rules, seat, space)
        gain += min(change, rules.max_hp - hp)
        fatal += hp + change + (GO_BONUS if space < here and not state.stormed[GO] else 0) <= 0
        prizes += prize(taste, state, rules, space)
    share = 1 / (most - least + 1)
    prizes *= share
    for fallen in range(rules.num_players):
        if not in_game(state, fallen) and state.position[fallen] != NOBODY:
            steps = distance(here + 1, state.position[fallen]) + 1
            prizes += taste.dropped_loot * cards_held(state, fallen) * (1 - steps / SPACES) ** 2
    return gain * share, prizes, fatal * share


@kernel
def road_and_estate(
    taste: Record, state: RoyaleState, rules: RoyaleRules, survey: Record, seat: int
) -> tuple[float, float]:
    """The HP that the coming lap holds for the seat, nearer spaces counting more, and a score for its locations."""
    here = state.position[seat]
    road, rent, bonus, locations = 0, 0, 0, 0
    for space in range(SPACES):
        road += survey.toll[space] * distance(space, here)
    for location in range(LOCATIONS):
        if state.owner[location] == seat:
            space = location_space(location)
            at_home = landing_hp(state, rules, seat, space)
            road += (at_home - survey.toll[space]) * distance(space, here)
            rent += rules.cost[location]
            bonus += at_home
            locations += 1
    hp = taste.road * road / SPACES + wall_ahead(taste, state, rules, seat)
    if not state.stormed[GO]:
        hp += taste.progress * here / SPACES
    rent_weight = taste.rent + taste.rent_in_duel * survey.focus
    return hp, rent_weight * rent + taste.set_bonus * bonus + taste.location * locations


@kernel
def wall_ahead(taste: Record, state: RoyaleState, rules: RoyaleRules, seat: int) -> float:
    """What a wall beyond the next move will do to the seat, in HP, if no other player is nearer to it."""
    here, lead = state.position[seat], SPACES
    for other in range(rules.num_players):
        if in_game(state, other) and state.position[other] != here:
            lead = min(lead, distance(here, state.position[other]))
    steps = steps_taken(state, here, lead + 1)
    if steps > lead:
        return 0.0
    space = ahead(here, steps)
    worth = landing_hp(state, rules, seat, space) + taste.wall_prize * prize(taste, state, rules, space)
    # The next move's landings already count the rolls that reach it.
    unreached = min(steps - 1, DIE_SIDES) / DIE_SIDES
    return (taste.wall * worth * unreached - taste.wall_delay) / (1 + taste.wall_fading * steps)


@kernel
def under_fire(taste: Record, state: RoyaleState, rules: RoyaleRules, seat: int) -> tuple[float, float]:
    """The damage that rivals could aim at the seat in the next round, and the chance that one of them finishes it."""
    here, hp = state.position[seat], state.hp[seat]
    first, count = (here, 1) if state.walls[here] else sight(state, here)
    fire, safety = 0.0, 1.0
    for other in range(rules.num_players):
        if other == seat or not in_game(state, other):
            continue
        there = state.position[other]
        if state.hand[other, Loot.SCOPE] or distance(first, there) < count:
            aim = 1.0
        else:
            aim = min(max(DIE_SIDES + 1 - distance(there, first), 0), count) / DIE_SIDES
        if other == state.turn and state.face == Face.CROSSHAIRS:
            aim = 1.0 if aim > 0 else 0.0
        else:
            aim *= CROSSHAIRS_CHANCE
        damage = shot_damage(state, other)
        fire += aim * damage
        left = hp - CLINGER_DAMAGE * state.hand[other, Loot.CLINGER]
        if left <= 0:
            safety *= 1 - taste.clinger_danger
        elif left <= max(damage, STINK_BOMB_DAMAGE * min(state.hand[other, Loot.STINK_BOMB], 1)):
            boogie = BOOGIE_CHANCE if left == 1 and not state.hand[seat, Loot.BUSH] else 0.0
            safety *= 1 - taste.shot_danger * min(aim + boogie, 1)
    return fire, 1 - safety


@kernel
def arsenal(taste: Record, state: RoyaleState, survey: Record, seat: int) -> float:
    """A score for the cards that are kept, for each unit of the horizon."""
    damage = shot_damage(state, seat)
    offence = taste.weapon * (damage - 1) * (1 - survey.unseen)
    if state.hand[seat, Loot.SCOPE]:
        offence += taste.scope + taste.scoped_weapon * damage * survey.unseen
    return offence * survey.focus + (taste.bush + taste.bush_rivals * survey.rivals) * (state.hand[seat, Loot.BUSH] > 0)


@kernel
def ammunition(taste: Record, state: RoyaleState, seat: int) -> float:
    """A score for the one-use cards that are played on rivals."""
    return (
        taste.clinger * state.hand[seat, Loot.CLINGER]
        + taste.bouncer * state.hand[seat, Loot.BOUNCER]
        + taste.stink_bomb * state.hand[seat, Loot.STINK_BOMB] / shot_damage(state, seat)
    )
