"""Secret sheets. A seat knows its own, and of the others' only what their checks have ruled out."""

import itertools

import numpy as np

from stormenv.games.chasers.options import ChasersRules
from stormenv.games.chasers.rules.pieces import DIE_SIDES, SKILLS
from stormenv.games.chasers.state import ChasersState, Phase
from stormenv.kit import NOBODY, State, bitset, kernel, random_below

HIDDEN = "hidden"

_SHEETS = np.array(list(itertools.permutations(range(1, DIE_SIDES + 1), SKILLS)), np.int8)


@kernel
def possible_stats(state: ChasersState, seat: int, skill: int) -> tuple[int, int]:
    """The lowest and the highest that the seat's checks leave."""
    return state.too_low[seat, skill] + 1, DIE_SIDES - state.too_high[seat, skill]


@kernel
def assigned_values(state: ChasersState, seat: int) -> int:
    """How many of the seat's values are with their skills. The rest stand in rising order."""
    if state.phase == Phase.SHEET_ROLL or (state.phase == Phase.ASSIGN and seat > state.actor):
        return 0
    return state.assigned if state.phase == Phase.ASSIGN and seat == state.actor else SKILLS


@kernel
def resample(state: ChasersState, rules: ChasersRules, seat: int, key: int) -> None:
    """Every sheet that agrees with the checks is equally likely, as if the others assigned their values at random."""
    for other in range(rules.num_players):
        if other == seat:
            continue
        count = 0
        for sheet in range(len(_SHEETS)):
            count += _agrees(state, rules, other, sheet)
        sheet, left = -1, random_below(count, key, other)
        while left >= 0:
            sheet += 1
            left -= _agrees(state, rules, other, sheet)
        for place in range(SKILLS):
            state.sheets[other, place] = _SHEETS[sheet, place] * (state.sheets[other, place] > 0)
        first = assigned_values(state, other)
        for end in range(first + 1, SKILLS):
            for place in range(end, first, -1):
                earlier, later = state.sheets[other, place - 1], state.sheets[other, place]
                if 0 < later < earlier:
                    state.sheets[other, place - 1], state.sheets[other, place] = later, earlier


@kernel
def _agrees(state: ChasersState, rules: ChasersRules, seat: int, sheet: int) -> bool:
    agrees = True
    for skill in range(SKILLS):
        lowest, highest = possible_stats(state, seat, skill)
        value = _SHEETS[sheet, skill]
        agrees &= (lowest <= value) & (value <= highest) & bitset.has(rules.sheet_values, value)
    return agrees


def disguise(position: State, move: str, seat: int) -> str:
    state = position.record
    is_secret = state.phase < Phase.ACT and state.actor != seat and state.captain != NOBODY
    return f"{move.partition(':')[0]}:{HIDDEN}" if is_secret else move
