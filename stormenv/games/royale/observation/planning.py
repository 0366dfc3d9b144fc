"""What the turn planner, and a policy that sees successors, need to know of royale."""

from stormenv.games.royale.actions import Act
from stormenv.games.royale.observation import race, value
from stormenv.games.royale.options import RoyaleRules
from stormenv.games.royale.rules.board import LOCATIONS, LOOT_CARDS, Loot
from stormenv.games.royale.rules.decks import total
from stormenv.games.royale.rules.turn import apply_action
from stormenv.games.royale.state import Phase, RoyaleState, face_up
from stormenv.kit import NOBODY, Planning, kernel


@kernel
def is_valued(state: RoyaleState, rules: RoyaleRules) -> bool:
    """The two dice are one throw."""
    return state.phase != Phase.FACE


@kernel
def has_open_offer(state: RoyaleState, rules: RoyaleRules) -> bool:
    return state.partner != NOBODY


@kernel
def fill_offer(state: RoyaleState, rules: RoyaleRules) -> bool:
    if total(state.asked) > 0:
        return False
    for location in range(LOCATIONS):
        state.asked[location] = state.owner[location] == state.partner
    for card in range(LOOT_CARDS):
        state.asked[LOCATIONS + card] = face_up(state, state.partner, card)
    return True


@kernel
def close_offer(state: RoyaleState, rules: RoyaleRules, accepted: bool) -> int:
    partner = state.partner
    apply_action(state, rules, Act.ACCEPT if accepted else Act.REJECT, 0)
    return partner


@kernel
def worth_trying(state: RoyaleState, rules: RoyaleRules, root: RoyaleState, action: int, index: int) -> bool:
    """A plan uses one bouncer at most, and adds one asset at most to each side of an offer, which so grows by steps.

    Only a turn's first offer is planned, since a position does not tell which offers were refused.
    """
    if action == Act.OFFER:
        return state.offers_made == 0
    if action == Act.BOUNCER:
        return state.hand[state.turn, Loot.BOUNCER] >= root.hand[state.turn, Loot.BOUNCER]
    if Act.GIVE_LOCATION <= action <= Act.ASK_CARD:
        if action <= Act.GIVE_CARD:
            return total(state.given) == total(root.given)
        return total(state.asked) == total(root.asked)
    return True


PLANNING = Planning(
    encodings=(race.ENCODING, value.ENCODING),
    is_valued=is_valued,
    has_open_offer=has_open_offer,
    fill_offer=fill_offer,
    close_offer=close_offer,
    worth_trying=worth_trying,
)
