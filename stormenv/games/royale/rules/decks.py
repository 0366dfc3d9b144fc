"""Drawing and spending cards."""

from stormenv.games.royale.actions import Outcome
from stormenv.games.royale.options import RoyaleRules
from stormenv.games.royale.rules.board import FIRST_ONE_USE, LOOT_CARDS, MOST_SPENT, STORM_CARDS, Storm
from stormenv.games.royale.state import Phase, RoyaleState, leave_to_chance
from stormenv.kit import NOBODY, Array, Record, kernel, report, weigh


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
def is_drawn_face_down(state: RoyaleState, rules: RoyaleRules, card: int) -> bool:
    return rules.secret_loot > 0 and card >= FIRST_ONE_USE and state.loot_deck[card] > 0


@kernel
def take_loot(state: RoyaleState, rules: RoyaleRules, seat: int, card: int) -> None:
    state.hand[seat, card] += 1
    if is_drawn_face_down(state, rules, card):
        state.face_down[seat, card] += 1
        report(state, "face_down", card=card, seen_by=seat)
    report(state, "loot", when=not is_drawn_face_down(state, rules, card), card=card)
    if state.loot_deck[card] > 0:
        state.loot_deck[card] -= 1
    else:
        for place in range(MOST_SPENT - 1):
            state.spent[place] = state.spent[place + 1]
        state.spent[MOST_SPENT - 1] = NOBODY


@kernel
def turn_up(state: RoyaleState, seat: int, card: int, copies: int) -> None:
    """Have that many of the seat's copies face up, and turn no more than that takes."""
    state.face_down[seat, card] = min(state.face_down[seat, card], state.hand[seat, card] - copies)


@kernel
def spend(state: RoyaleState, seat: int, card: int) -> None:
    """A one-use card goes under the deck."""
    turn_up(state, seat, card, 1)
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
