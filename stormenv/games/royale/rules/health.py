"""HP, elimination and the result."""

from stormenv.games.royale.options import RoyaleRules
from stormenv.games.royale.rules.board import FIRST_ONE_USE, LOCATIONS, LOOT_CARDS
from stormenv.games.royale.state import Jail, RoyaleState, in_game
from stormenv.kit import NOBODY, kernel, report, share_of_win, share_to_return


@kernel
def gain_hp(state: RoyaleState, rules: RoyaleRules, seat: int, amount: int) -> None:
    report(state, "gains_hp", seat=seat, hp=min(amount, rules.max_hp - state.hp[seat]))
    state.hp[seat] = min(state.hp[seat] + amount, rules.max_hp)


@kernel
def lose_hp(state: RoyaleState, seat: int, amount: int) -> None:
    report(state, "loses_hp", when=amount > 0, seat=seat, hp=-min(amount, state.hp[seat]))
    state.hp[seat] -= amount
    if state.hp[seat] <= 0:
        eliminate(state, seat)


@kernel
def eliminate(state: RoyaleState, seat: int) -> None:
    """The player's cards stay in its hand, which now lies face up on its space."""
    state.hp[seat] = 0
    for card in range(FIRST_ONE_USE, LOOT_CARDS):
        state.face_down[seat, card] = 0
    report(state, "drops_cards", when=cards_held(state, seat) > 0, seat=seat, cards=state.hand[seat])
    report(state, "frees_locations", when=seat in state.owner, seat=seat)
    state.jail[seat] = Jail.FREE
    if cards_held(state, seat) == 0:
        state.position[seat] = NOBODY
    for location in range(LOCATIONS):
        if state.owner[location] == seat:
            state.owner[location] = NOBODY


@kernel
def cards_held(state: RoyaleState, seat: int) -> int:
    count = 0
    for card in range(LOOT_CARDS):
        count += state.hand[seat, card]
    return count


@kernel
def players_left(state: RoyaleState, rules: RoyaleRules) -> int:
    count = 0
    for seat in range(rules.num_players):
        count += in_game(state, seat)
    return count


@kernel
def is_out(state: RoyaleState, rules: RoyaleRules, seat: int) -> bool:
    return not in_game(state, seat)


@kernel
def final_return(state: RoyaleState, rules: RoyaleRules, seat: int) -> float:
    """Those with the most HP win, which covers the last player standing too."""
    most, winners = 0, 0
    for other in range(rules.num_players):
        if state.hp[other] > most:
            most, winners = state.hp[other], 0
        winners += state.hp[other] == most
    return share_of_win(rules.num_players, winners, state.hp[seat] == most)


@kernel
def potential(state: RoyaleState, rules: RoyaleRules, seat: int) -> float:
    """The return if the chance of winning were the seat's share of all HP."""
    total = 0
    for other in range(rules.num_players):
        total += state.hp[other]
    return share_to_return(state.hp[seat] / total, rules.num_players)
