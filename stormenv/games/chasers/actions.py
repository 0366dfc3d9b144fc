"""Every action and every outcome of chance."""

from enum import auto

from stormenv.games.chasers.options import ChasersOptions
from stormenv.games.chasers.rules.pieces import DIE_SIDES, MOST_PLAYERS, Gear
from stormenv.kit import Axis, Blocks, Names


class Act(Blocks):
    PASS = "pass", "Do nothing for now."
    DRIVE_CLOSER = "drive:closer", "Driving check: Proximity rises by 2."
    DRIVE_AWAY = "drive:away", "Driving check: Proximity falls by 2, and below 1 the team escapes."
    TRACK = "track", "Tracking check: see the deck's top card."
    DATA = "data", "Data check: gain points equal to Proximity."
    FIX = "fix:{gear}", "Mechanics check: the gear works again."
    SHUFFLE = "shuffle", "Shuffle the tracked time check back into the deck."
    KEEP = "keep", "Leave the tracked time check on top."
    ASSIGN = "assign:{value}", "In set-up, give that value to the next skill."


class Outcome(Blocks):
    ROLL = "roll:{value}", "The die, for a check or in set-up."
    CARD = "card:{card}", "A card that is tracked or drawn."
    VICTIM = "victim:{absolute_seat}", "Who is knocked out."
    CAPTAIN = "captain:{absolute_seat}", "Who is the captain."
    OPENER = "opener:{absolute_seat}", "Who decides first in a round."


class Stream(Names):
    SHEET = auto()
    CARD = auto()
    VICTIM = auto()
    CHECK = auto()
    """The first of four, one a skill."""
    LOTS = 7


def axes(options: ChasersOptions) -> dict[str, Axis]:
    return {
        "gear": Axis.of(Gear.labels(), "gear"),
        "value": Axis.of(range(1, DIE_SIDES + 1), "value"),
        "card": Axis.of((card.name for card in options.deck), "card"),
        "absolute_seat": Axis.of(range(MOST_PLAYERS)),
    }
