"""Face-down loot. A hand counts all of a player's cards, and `face_down` those of them that only it has seen."""

from stormenv.games.royale.options import RoyaleRules
from stormenv.games.royale.rules.board import FIRST_ONE_USE, LOOT_CARDS, MOST_PLAYERS, Loot
from stormenv.games.royale.rules.decks import is_drawn_face_down, take_loot, total
from stormenv.games.royale.state import Phase, RoyaleState
from stormenv.kit import State, kernel, local_ints, random_below

HIDDEN_DRAW = "loot:hidden"


@kernel
def put_back(state: RoyaleState, rules: RoyaleRules, seat: int) -> None:
    """Leave only what the seat knows: to it, the others' face-down cards might as well be in the deck."""
    for other in range(rules.num_players):
        if other != seat:
            for card in range(FIRST_ONE_USE, LOOT_CARDS):
                state.loot_deck[card] += state.face_down[other, card]
                state.hand[other, card] -= state.face_down[other, card]
                state.face_down[other, card] = 0


@kernel
def resample(state: RoyaleState, rules: RoyaleRules, seat: int, key: int) -> None:
    held, dealt = local_ints(MOST_PLAYERS), 0
    for other in range(rules.num_players):
        held[other] = 0 if other == seat else total(state.face_down[other])
    put_back(state, rules, seat)
    for other in range(rules.num_players):
        for _ in range(held[other]):
            card, place = FIRST_ONE_USE, random_below(total(state.loot_deck[FIRST_ONE_USE:]), key, dealt)
            while place >= state.loot_deck[card]:
                place -= state.loot_deck[card]
                card += 1
            take_loot(state, rules, other, card)
            dealt += 1


def known_to(position: State, seat: int | None) -> State:
    """A copy after `put_back`, to be shown and not played on. With no seat, nothing is put back."""
    known = position.clone()
    if seat is not None:
        put_back(known.record, position.game.rules, seat)
    return known


def disguise(position: State, move: str, seat: int) -> str:
    state = position.record
    if state.phase != Phase.LOOT_DRAW or state.actor == seat:
        return move
    return (
        HIDDEN_DRAW if is_drawn_face_down(state, position.game.rules, Loot.named(move.removeprefix("loot:"))) else move
    )
