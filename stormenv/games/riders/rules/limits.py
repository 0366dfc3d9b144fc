"""The sizes of the records, which are the limits on a scenario, and the numbers that no scenario changes."""

from enum import auto

from stormenv.kit import Names

MOST_SIDE = 16
MOST_SPACES = MOST_SIDE * MOST_SIDE
MOST_DOORS = 32
MOST_RELICS = 8
MOST_SPAWNS = 32
MOST_GUILDS = 4
MOST_HOME_SPACES = 8
MOST_HEROES = 4
MOST_MONSTERS = 32
MOST_FIGURES = MOST_GUILDS * MOST_HEROES + MOST_MONSTERS
MOST_CARDS = 12
MOST_WEAPONS = MOST_CARDS + 1
MOST_MOUNTS = 8
MOST_UPGRADES = 8
MOST_LIFE = 30
MOST_DICE = 12
MOST_REROLLS = 6
MOST_MOVE = 6
SEED_DIGITS = 9
MOST_SEED = 10**SEED_DIGITS - 1
TERRAIN_FEATURES = 405
TRAIT_FEATURES = 117

MONSTERS = MOST_GUILDS
"""The side that monsters are on. A hero's side is its guild's seat."""

SPACE_SIZE = 2
MOVEMENT = 3
MOST_SUCCESSES = 30
RESPAWN_AT = 5


class Direction(Names):
    N = auto()
    E = auto()
    S = auto()
    W = auto()


DIRECTIONS = len(Direction)
