"""Every action and every outcome of chance."""

from enum import auto

from stormenv.games.royale.rules.board import (
    DIE_SIDES,
    FIRST_ONE_USE,
    LOOT_CARDS,
    MOST_PLAYERS,
    SPACES,
    STORM_CARD_NAMES,
    Face,
    Loot,
    Storm,
)
from stormenv.kit import Axis, Blocks, Names

LONGEST_BOUNCE = 4


class Act(Blocks):
    DROP = "drop:{space}", "Start on that space."
    JAIL_PAY = "jail:pay", "Lose 2 HP and leave Jail."
    JAIL_ROLL = "jail:roll", "Roll for a 6 to leave Jail."
    MOVE = "move", "Go forward by the roll."
    END = "end", "End the turn."
    CLAIM = "claim", "Take the location."
    DECLINE = "decline", "Leave the location unclaimed."
    BANDAGE = "bandage", "Gain 2 HP."
    BOOGIE = "boogie", "Every rival without a bush loses 1 HP, and all walls fall."
    WALL = "wall:{space}", "Put a wall there."
    SHOOT = "shoot:{rival}", "Shoot that player."
    SHOOT_WALL = "shoot_wall:{space}", "Remove that wall."
    STINK_BOMB = "use:stink_bomb", "Every rival in sight loses 3 HP."
    CLINGER = "use:clinger:{rival}", "Every rival on that player's space loses 4 HP."
    BOUNCER = "use:bouncer:{seat}:{bounce}", "Move that player that far."
    MED_KIT = "use:med_kit", "Gain 5 HP."
    CHUG_JUG = "use:chug_jug", "Go to full HP."
    STORM = "storm:{space}", "The Storm takes that space."
    OFFER = "offer:{rival}", "Open an offer to that player."
    GIVE_LOCATION = "give:{location}", "Add one of your locations to the offer."
    GIVE_CARD = "give:{card}", "Add one of your cards to the offer."
    ASK_LOCATION = "ask:{location}", "Ask for one of their locations."
    ASK_CARD = "ask:{card}", "Ask for one of their cards."
    SEND = "send", "Send the offer."
    ACCEPT = "accept", "Make the trade."
    REJECT = "reject", "Refuse the trade."
    ROLL = "roll", "Roll the dice. Only with `act_before_dice`."


class Outcome(Blocks):
    FIRST = "first:{absolute_seat}", "Who goes first."
    ROLL = "roll:{pips}", "The number die."
    FACE = "face:{face}", "The action die."
    LOOT = "loot:{card}", "A loot card."
    STORM = "storm:{storm_card}", "A Storm card."


class Stream(Names):
    FIRST = auto()
    ROLL = auto()
    FACE = auto()
    JAIL = auto()
    LOOT = auto()
    STORM = auto()
    SURGE = auto()


_SPACE = Axis.of(range(SPACES), "space", board=(1, SPACES))
_SEAT = Axis.relative_seats(MOST_PLAYERS)
_CARD = Axis.of(Loot.labels(), "card")

AXES = {
    "space": _SPACE,
    "location": _SPACE.only(range(1, SPACES, 2)),
    "seat": _SEAT,
    "rival": _SEAT.only(range(1, MOST_PLAYERS)),
    "absolute_seat": Axis.of(range(MOST_PLAYERS)),
    "card": _CARD,
    "one_use_card": _CARD.only(range(FIRST_ONE_USE, LOOT_CARDS)),
    "bounce": Axis.of(range(1, LONGEST_BOUNCE + 1), "bounce"),
    "pips": Axis.of(range(1, DIE_SIDES + 1)),
    "face": Axis.of(Face.labels()),
    "storm_card": Axis.of(STORM_CARD_NAMES),
    "storm_kind": Axis.of(Storm.labels()),
}
