"""Drawing a game's map. Its seed is drawn a digit at a time, so that ten outcomes serve any range of seeds."""

from typing import Any

import numpy as np

from stormenv.games.riders.actions import Outcome, Stream
from stormenv.games.riders.rules.board import door_setting
from stormenv.games.riders.rules.generator import SIDES
from stormenv.games.riders.rules.limits import MOST_GUILDS, SEED_DIGITS
from stormenv.games.riders.rules.record import RULES
from stormenv.games.riders.state import RidersRules, RidersState, on_map
from stormenv.kit import Record, draw_on, kernel, prefetch, report, weigh

_PLACE_VALUES = 10 ** np.arange(SEED_DIGITS + 1)
_MOST_SPACES = max(SIDES) ** 2
_OFFSETS: Any = RULES.fields
_HOME_TO_TRAITS = (_OFFSETS["to_sight"][1] - _OFFSETS["home"][1]) // (RULES["home"].itemsize // MOST_GUILDS)
"""The small fields lie end to end, and take the room of this many rows of the first."""


@kernel
def lay_out(state: RidersState, rules: RidersRules) -> None:
    """Put the monsters and the relics of the state's map in their places."""
    rules = on_map(state, rules)
    for figure in range(rules.most_figures):
        state.position[figure] = rules.lair[figure]
    for relic in range(rules.most_relics):
        state.relics[relic] = rules.relic_space[relic]


@kernel
def seeds_after(state: RidersState, rules: RidersRules, digit: int) -> tuple[int, int]:
    """The first and the last seed that this next digit would leave. If it leaves none, the last is the lower."""
    place = _PLACE_VALUES[state.digits - 1]
    first = state.map - state.map % _PLACE_VALUES[state.digits] + digit * place
    return max(first, rules.first_map), min(first + place - 1, rules.last_map)


@kernel
def weigh_digits(state: RidersState, rules: RidersRules, moves: Record) -> None:
    draw_on(moves, Stream.MAP, 0)
    for digit in range(10):
        first, last = seeds_after(state, rules, digit)
        weigh(moves, Outcome.MAP, digit, last + 1 - first)


@kernel
def take_digit(state: RidersState, rules: RidersRules, digit: int) -> None:
    state.map = seeds_after(state, rules, digit)[0]
    state.digits -= 1
    lay_out(state, rules)
    report(state, "map", when=state.digits == 0, seed=state.map)


@kernel
def prefetch_map(state: RidersState, rules: RidersRules) -> None:
    """A thousand maps do not fit in the cache."""
    if not rules.map_digits:
        return
    rules = on_map(state, rules)
    prefetch(rules.home, 0, _HOME_TO_TRAITS)
    for by_space in (rules.row, rules.column, rules.twin, rules.home_of):
        prefetch(by_space, 0, _MOST_SPACES)
    prefetch(rules.beyond, 0, _MOST_SPACES)
    prefetch(rules.door, 0, _MOST_SPACES)
    size = rules.spaces * rules.spaces
    prefetch(rules.to_sight, door_setting(state, rules) * size, size)
    prefetch(rules.distance, door_setting(state, rules) * size, size)
