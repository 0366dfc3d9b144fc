"""How the heuristic assigns its values: as a team, in which each player takes on a different skill."""

import itertools

import numpy as np

from stormenv.games.chasers.options import ChasersRules
from stormenv.games.chasers.rules.pieces import MOST_PLAYERS, SKILLS
from stormenv.games.chasers.state import ChasersState
from stormenv.kit import Record, kernel, local_floats

_ORDERS = np.array(list(itertools.permutations(range(SKILLS))))
_SEATS_AND_SKILLS = MOST_PLAYERS * SKILLS


@kernel
def team_strength(weights: Record, state: ChasersState, rules: ChasersRules, value: int) -> float:
    """The best that the team's sheets can become once the actor gives this value to its next skill."""
    lead = (weights.lead_driving, weights.lead_tracking, weights.lead_data, weights.lead_mechanics)
    spare = (weights.spare_driving, weights.spare_tracking, weights.spare_data, weights.spare_mechanics)
    in_role = local_floats(_SEATS_AND_SKILLS)
    for seat in range(rules.num_players):
        for order in range(len(_ORDERS)):
            if _is_still_possible(state, seat, order, value):
                standing_in = 0.0
                for skill in range(SKILLS):
                    standing_in += spare[skill] * state.sheets[seat, _ORDERS[order, skill]]
                for role in range(SKILLS):
                    strength = standing_in + lead[role] * state.sheets[seat, _ORDERS[order, role]]
                    in_role[seat * SKILLS + role] = max(in_role[seat * SKILLS + role], strength)

    best = 0.0
    for order in range(len(_ORDERS)):
        strength = 0.0
        for seat in range(rules.num_players):
            strength += in_role[seat * SKILLS + _ORDERS[order, seat]]
        best = max(best, strength)
    return best


@kernel
def _is_still_possible(state: ChasersState, seat: int, order: int, value: int) -> bool:
    """Whether the seat's values can end up in this order."""
    if seat > state.actor:
        return True
    for skill in range(SKILLS if seat < state.actor else state.assigned):
        if _ORDERS[order, skill] != skill:
            return False
    return seat < state.actor or state.sheets[seat, _ORDERS[order, state.assigned]] == value
