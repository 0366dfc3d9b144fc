"""Skills, gear and the other things that the rules name."""

from enum import auto

from stormenv.kit import Names

MOST_PLAYERS = 4
MOST_KINDS = 32
MOST_CARDS = 99
DIE_SIDES = 6
CARDS_A_ROUND = 2

FURTHEST, CLOSEST = 1, 4
"""The ends of the Proximity track."""


class Skill(Names):
    DRIVING = auto()
    TRACKING = auto()
    DATA = auto()
    MECHANICS = auto()


class Gear(Names):
    """Each piece has the number of the skill that needs it."""

    ENGINE = auto()
    GPS = auto()
    ANTENNA = auto()


SKILLS = len(Skill)
GEARS = len(Gear)


class Effect(Names):
    NONE = auto()
    TIME_CHECK = auto()
    DAMAGE = auto()
    KNOCK_OUT_ONE = auto()
    KNOCK_OUT_ALL = auto()
    DEBUFF = auto()
    SHIFT = auto()
