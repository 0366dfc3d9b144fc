"""Drawing a game's map. Its seed is drawn a digit at a time, so that ten outcomes serve any range of seeds."""

import numpy as np

from stormenv.games.riders.actions import Outcome, Stream
from stormenv.games.riders.rules.limits import SEED_DIGITS
from stormenv.games.riders.state import RidersRules, RidersState, on_map
from stormenv.kit import Record, draw_on, kernel, report, weigh

_PLACE_VALUES = 10 ** np.arange(SEED_DIGITS + 1)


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
