"""What the turn planner needs to know of chasers."""

from stormenv.games.chasers.observation import value
from stormenv.games.chasers.options import ChasersRules
from stormenv.games.chasers.state import ChasersState, Phase
from stormenv.kit import Planning, kernel


@kernel
def is_valued(state: ChasersState, rules: ChasersRules) -> bool:
    """A check has few results, so a plan looks through it. The round's cards are one draw."""
    return state.phase == Phase.FIRST_CARD or state.phase == Phase.SHEET_ROLL


PLANNING = Planning(encodings=(value.ENCODING,), is_valued=is_valued)
