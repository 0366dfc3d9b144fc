"""Where the heuristic drops: before the richest stretch of road that its rivals will not reach first."""

import numpy as np

from stormenv.games.royale.options import RoyaleRules
from stormenv.games.royale.rules.board import (
    DIE_SIDES,
    GO,
    GO_TO_JAIL,
    GROUND,
    SIDE,
    SPACES,
    Ground,
    ahead,
    distance,
    location_at,
)
from stormenv.games.royale.rules.decks import has_loot
from stormenv.games.royale.rules.movement import landing_hp
from stormenv.games.royale.state import RoyaleState
from stormenv.kit import NOBODY, Record, kernel, local_floats


def _visit_chances() -> np.ndarray:
    """The chance that a player ever stops on the space so many steps ahead, within a lap and without walls."""
    chances = [1.0]
    for _ in range(1, SPACES):
        chances.append(sum(chances[-DIE_SIDES:]) / DIE_SIDES)
    return np.array([0.0, *chances[1:]])


VISITS = _visit_chances()


@kernel
def rate_drops(weights: Record, state: RoyaleState, rules: RoyaleRules, moves: Record) -> None:
    worth = local_floats(SPACES)
    for space in range(SPACES):
        worth[space] = first_visit_worth(weights, state, rules, space)
    for position in range(moves.count):
        here = moves.index[position]
        rating, weight = -weights.drop_company * company(state, rules, here), 1.0
        for steps in range(1, SPACES):
            space = ahead(here, steps)
            rating += weight * (VISITS[steps] * worth[space] + (weights.drop_go if space == GO else 0.0))
            weight *= weights.drop_patience * (1 - VISITS[steps] if space == GO_TO_JAIL else 1.0)
        moves.weight[position] = rating


@kernel
def first_visit_worth(weights: Record, state: RoyaleState, rules: RoyaleRules, space: int) -> float:
    """In HP of rent, like all of a drop's rating."""
    worth = 0.0
    if GROUND[space] == Ground.CHEST and has_loot(state):
        worth = weights.drop_chest
    elif space == GO_TO_JAIL:
        worth = weights.drop_jail
    elif GROUND[space] == Ground.LOCATION:
        worth = weights.drop_location + rules.cost[location_at(space)]
        for other in range(rules.num_players):
            if state.position[other] != NOBODY:
                steps = distance(state.position[other], space)
                worth *= 1 - weights.drop_crowding * VISITS[steps] * (1 - steps / SPACES) ** 2
    return worth + weights.drop_hp * landing_hp(state, rules, state.actor, space)


@kernel
def company(state: RoyaleState, rules: RoyaleRules, space: int) -> float:
    """How many rivals have dropped near the space. One that is a side's length away no longer counts."""
    near = 0.0
    for other in range(rules.num_players):
        if state.position[other] != NOBODY:
            apart = min(distance(space, state.position[other]), distance(state.position[other], space))
            near += max(1 - apart / SIDE, 0.0)
    return near
