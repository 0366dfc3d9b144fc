"""How the heuristic judges a position.

Each player has a strength: the exponential of a score for its HP, assets and road ahead, times its chance of living
through the next round. Its chance of winning is its share of all strength.
"""

import math

from stormagents.baselines.royale.survey import SURVEY, take_survey
from stormenv.games.royale.observation.outlook import CROSSHAIRS_CHANCE, nearness, possible_rolls
from stormenv.games.royale.options import RoyaleRules
from stormenv.games.royale.rules.board import (
    DIE_SIDES,
    FACE_SIDES,
    GO,
    SPACES,
    Face,
    Loot,
    ahead,
    in_whole_sets,
    location_space,
)
from stormenv.games.royale.rules.combat import CLINGER_DAMAGE, MED_KIT_HP, STINK_BOMB_DAMAGE, shot_damage
from stormenv.games.royale.rules.movement import GO_BONUS, SET_BONUS, landing_hp
from stormenv.games.royale.rules.trading import estate_of
from stormenv.games.royale.state import Jail, RoyaleState, in_game
from stormenv.kit import Record, bitset, kernel, local_record

BOOGIE_CHANCE = FACE_SIDES[Face.BOOGIE] / DIE_SIDES
NEARLY_FULL = 4
"""Within this many HP of the cap, healing starts to go to waste."""


@kernel
def win_chance(weights: Record, state: RoyaleState, rules: RoyaleRules, seat: int, owed: float) -> float:
    """`owed` is added to the seat's score, for cards that it has yet to draw."""
    if not in_game(state, seat):
        return 0.0
    survey = local_record(SURVEY)
    take_survey(weights, state, rules, survey)
    own = strength(weights, state, rules, survey, seat) * math.exp(owed)
    return own / (own + strength_of_rest(weights, state, rules, survey, seat, seat))


@kernel
def strength_of_rest(
    weights: Record, state: RoyaleState, rules: RoyaleRules, survey: Record, seat: int, partner: int
) -> float:
    rest = 0.0
    for other in range(rules.num_players):
        if other != seat and other != partner and in_game(state, other):
            rest += strength(weights, state, rules, survey, other)
    return rest


@kernel
def strength(weights: Record, state: RoyaleState, rules: RoyaleRules, survey: Record, seat: int) -> float:
    fire, safety = under_fire(weights, state, rules, survey, seat)
    return strength_under_fire(weights, state, rules, survey, seat, fire, safety)


@kernel
def strength_under_fire(
    weights: Record, state: RoyaleState, rules: RoyaleRules, survey: Record, seat: int, fire: float, safety: float
) -> float:
    """`strength`, given the results of `under_fire`, which trading a location does not change."""
    hp = state.hp[seat]
    next_hp, doom = next_landing(weights, state, rules, survey, seat)
    relief, estate = judge_estate(weights, state, rules, survey, seat)
    life = (
        hp
        - weights.nearly_full * max(hp + NEARLY_FULL - rules.max_hp, 0) ** 2
        + weights.med_kit * MED_KIT_HP * state.hand[seat, Loot.MED_KIT]
        + weights.chug_jug * rules.max_hp * math.sqrt(state.hand[seat, Loot.CHUG_JUG])
        + next_hp
        + survey.road[seat]
        + relief
        - weights.fire * fire * survey.focus
    )
    vigour = math.sqrt(max(life + weights.life_base, 0.1))
    score = (
        vigour * (weights.life + weights.life_in_crowd * (1 - survey.focus))
        - weights.frailty / (hp + 1)
        + (estate + arsenal(weights, state, survey, seat)) * (survey.horizon + weights.own_horizon * vigour)
        + ammunition(weights, state, seat)
        * survey.focus
        * (1 + weights.ammunition_life * vigour)
        / (1 + survey.horizon)
        + survey.prizes[seat]
    )
    return math.exp(score) * (1 - weights.doom * doom) * safety


@kernel
def next_landing(
    weights: Record, state: RoyaleState, rules: RoyaleRules, survey: Record, seat: int
) -> tuple[float, float]:
    """What the seat's next move is worth in HP, and the chance that it is fatal."""
    if state.jail[seat] != Jail.FREE:
        idleness = weights.jailed + weights.jailed_weapon * shot_damage(state, seat)
        stay = 1.0 if state.jail[seat] == Jail.JAILED else weights.jailed_again
        return -(idleness + weights.shelter * survey.mean_toll) * stay, 0.0
    here, hp = state.position[seat], state.hp[seat]
    least, most = possible_rolls(state, seat)
    gain, fatal = 0, 0
    for roll in range(least, most + 1):
        space = ahead(here, min(roll, survey.reach[seat]))
        change = landing_hp(state, rules, seat, space)
        gain += min(change, rules.max_hp - hp)
        if hp + change <= 0:
            fatal += space > here or state.stormed[GO] == 1 or hp + change + GO_BONUS <= 0
    share = 1 / (most - least + 1)
    return weights.next_hp * gain * share, fatal * share


@kernel
def judge_estate(
    weights: Record, state: RoyaleState, rules: RoyaleRules, survey: Record, seat: int
) -> tuple[float, float]:
    """The HP that the seat's locations save it on the coming lap, and their score for each unit of the horizon."""
    estate = left = estate_of(state, seat)
    relief, rent, in_sets = 0, bitset.total(rules.cost, estate), in_whole_sets(estate)
    while left:
        location, left = bitset.first(left), bitset.rest(left)
        space, at_home = location_space(location), SET_BONUS * bitset.has(in_sets, location)
        relief += (at_home - survey.toll[space]) * nearness(state.position[seat], space)
    bonus, locations = SET_BONUS * bitset.size(in_sets), bitset.size(estate)
    score = (weights.rent + weights.rent_in_duel * survey.focus) * rent + weights.set_bonus * bonus
    return weights.road * relief / SPACES, score + weights.location * locations


@kernel
def under_fire(
    weights: Record, state: RoyaleState, rules: RoyaleRules, survey: Record, seat: int
) -> tuple[float, float]:
    """The damage that rivals could aim at the seat in the next round, and the chance that none of them finishes it."""
    fire, safety = 0.0, 1.0
    for other in range(rules.num_players):
        if other == seat or not in_game(state, other):
            continue
        aim = 1.0 if state.hand[other, Loot.SCOPE] else survey.aim[seat, other] * (1 / DIE_SIDES)
        if other == state.turn and state.face == Face.CROSSHAIRS:
            aim = 1.0 if aim > 0 else 0.0
        else:
            aim *= CROSSHAIRS_CHANCE
        damage = shot_damage(state, other)
        fire += aim * damage
        left = state.hp[seat] - CLINGER_DAMAGE * state.hand[other, Loot.CLINGER]
        if left <= 0:
            safety *= 1 - (weights.sure_danger if other == state.turn and state.roll else weights.clinger_danger)
        elif left <= max(damage, STINK_BOMB_DAMAGE * min(state.hand[other, Loot.STINK_BOMB], 1)):
            boogie = BOOGIE_CHANCE if left == 1 and not state.hand[seat, Loot.BUSH] else 0.0
            safety *= 1 - (weights.sure_danger if aim == 1 else weights.shot_danger * (aim + boogie))
    return fire, safety


@kernel
def arsenal(weights: Record, state: RoyaleState, survey: Record, seat: int) -> float:
    """A score for the cards that are kept, for each unit of the horizon."""
    damage = shot_damage(state, seat)
    offence = weights.weapon * (damage - 1) * (1 - survey.unseen)
    if state.hand[seat, Loot.SCOPE]:
        offence += weights.scope + damage * (weights.scoped_weapon * survey.unseen + weights.scoped_choice)
    return offence * survey.focus + (weights.bush + weights.bush_rivals * survey.rivals) * (
        state.hand[seat, Loot.BUSH] > 0
    )


@kernel
def ammunition(weights: Record, state: RoyaleState, seat: int) -> float:
    """A score for the one-use cards that are played on rivals."""
    return (
        weights.clinger * state.hand[seat, Loot.CLINGER]
        + weights.bouncer * state.hand[seat, Loot.BOUNCER]
        + weights.stink_bomb * state.hand[seat, Loot.STINK_BOMB] / shot_damage(state, seat)
    )
