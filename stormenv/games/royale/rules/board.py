"""The board and the cards."""

from enum import auto

import numpy as np

from stormenv.kit import Names, bitset, kernel

MOST_PLAYERS = 7
SPACES = 32
SIDE = 8
LOCATIONS = 16
DIE_SIDES = 6
MOST_COPIES = 8

GO, JAIL, FREE_PARKING, GO_TO_JAIL = 0, 8, 16, 24

LOCATION_NAMES = (
    *("Paradise Palms", "Dusty Divot", "Tomato Town", "Snobby Shores"),
    *("Viking Village", "Retail Row", "Lonely Lodge", "Pleasant Park"),
    *("Flush Factory", "Wailing Woods", "Salty Springs", "Haunted Hills"),
    *("Greasy Grove", "Loot Lake", "Lazy Links", "Tilted Towers"),
)
CORNER_NAMES = ("GO", "Jail", "Free Parking", "Go to Jail")


class Ground(Names):
    CORNER = auto()
    LOCATION = auto()
    CAMPFIRE = auto()
    CHEST = auto()
    SPIKE_TRAP = auto()


_BETWEEN_LOCATIONS = (Ground.CORNER, Ground.CAMPFIRE, Ground.CHEST, Ground.SPIKE_TRAP)
GROUND = np.array([kind for other in _BETWEEN_LOCATIONS for kind in (other, Ground.LOCATION)] * 4, np.int16)


class Face(Names):
    CROSSHAIRS = auto()
    BANDAGES = auto()
    BOOGIE = auto()
    WALL = auto()


FACE_SIDES = np.array([2, 2, 1, 1])
FACES = len(Face)


class Loot(Names):
    RARE_WEAPON = auto()
    EPIC_WEAPON = auto()
    LEGENDARY_WEAPON = auto()
    SCOPE = auto()
    BUSH = auto()
    STINK_BOMB = auto()
    CLINGER = auto()
    BOUNCER = auto()
    MED_KIT = auto()
    CHUG_JUG = auto()


LOOT_CARDS = len(Loot)
FIRST_ONE_USE = int(Loot.STINK_BOMB)
ONE_USE_CARDS = LOOT_CARDS - FIRST_ONE_USE
MOST_SPENT = ONE_USE_CARDS * MOST_COPIES


class Storm(Names):
    """The Storm cards that do not name a numbered space. `space_0` to `space_31` follow them."""

    CAMPFIRE = auto()
    LOCATION = auto()
    OWN_LOCATION = auto()
    DEAREST = auto()
    CHEAPEST = auto()
    GO = auto()
    JAIL = auto()
    GO_TO_JAIL = auto()
    SURGE = auto()


FIRST_SPACE_CARD = len(Storm)
STORM_CARD_NAMES = (*Storm.labels(), *(f"space_{space}" for space in range(SPACES)))
STORM_CARDS = len(STORM_CARD_NAMES)

# An asset is a location, by its number in board order, or a loot card after those.
ASSETS = LOCATIONS + LOOT_CARDS

_FIRSTS_OF_SETS = bitset.of(range(0, LOCATIONS, 2))


@kernel
def is_location(space: int) -> bool:
    return space & 1 == 1


@kernel
def location_space(location: int) -> int:
    return 2 * location + 1


@kernel
def location_at(space: int) -> int:
    return space >> 1


@kernel
def other_of_set(location: int) -> int:
    """Locations 0 and 1 are a colour set, then 2 and 3, and so on."""
    return location ^ 1


@kernel
def in_whole_sets(locations: int) -> int:
    """Those of a bitset of locations whose `other_of_set` is in it too."""
    firsts = locations & (locations >> 1) & _FIRSTS_OF_SETS
    return firsts | firsts << 1


@kernel
def ahead(space: int, steps: int) -> int:
    return (space + steps) & (SPACES - 1)  # the remainder, in a form that the compiler knows is never negative


@kernel
def distance(origin: int, space: int) -> int:
    """Steps forward from one space to another."""
    return ahead(space, -origin)


def space_name(space: int) -> str:
    if GROUND[space] == Ground.LOCATION:
        return LOCATION_NAMES[space // 2]
    if GROUND[space] == Ground.CORNER:
        return CORNER_NAMES[space // SIDE]
    return Ground(GROUND[space]).label.replace("_", " ")
