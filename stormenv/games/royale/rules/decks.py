"""Drawing and spending cards."""

from stormenv.games.royale.actions import Outcome
from stormenv.games.royale.rules.board import LOOT_CARDS, MOST_SPENT, STORM_CARDS, Storm
from stormenv.games.royale.state import Phase, RoyaleState, leave_to_chance
from stormenv.kit import NOBODY, Array, Record, kernel, weigh


@kernel
def total(counts: Array) -> int:
    count = 0
    for index in range(len(counts)):
        count += int(counts[index])
    return count


@kernel
def has_loot(state: RoyaleState) -> bool:
    return total(state.loot_deck) > 0 or state.spent[0] != NOBODY


@kernel
def draw_loot(state: RoyaleState, seat: int) -> None:
    if has_loot(state):
        leave_to_chance(state, seat, Phase.LOOT_DRAW)


@kernel
def weigh_loot(state: RoyaleState, moves: Record) -> None:
    for card in range(LOOT_CARDS):
        weigh(moves, Outcome.LOOT, card, state.loot_deck[card])
    if moves.count == 0 and state.spent[0] != NOBODY:
        weigh(moves, Outcome.LOOT, state.spent[0], 1)


@kernel
def take_loot(state: RoyaleState, seat: int, card: int) -> None:
    state.hand[seat, card] += 1
    if state.loot_deck[card] > 0:
        state.loot_deck[card] -= 1
    else:
        for place in range(MOST_SPENT - 1):
            state.spent[place] = state.spent[place + 1]
        state.spent[MOST_SPENT - 1] = NOBODY


@kernel
def spend(state: RoyaleState, seat: int, card: int) -> None:
    """A one-use card goes under the deck."""
    state.hand[seat, card] -= 1
    bottom = 0
    while state.spent[bottom] != NOBODY:
        bottom += 1
    state.spent[bottom] = card


@kernel
def draw_storm(state: RoyaleState, seat: int) -> None:
    if total(state.storm_deck) > 0 or state.surge_under:
        leave_to_chance(state, seat, Phase.STORM_DRAW)


@kernel
def weigh_storm(state: RoyaleState, moves: Record) -> None:
    for card in range(STORM_CARDS):
        weigh(moves, Outcome.STORM, card, state.storm_deck[card])
    if moves.count == 0:
        weigh(moves, Outcome.STORM, Storm.SURGE, state.surge_under)
