"""The numbers that every game shares."""

CHANCE = -1
"""`to_move` at a chance node: a die or a card comes next."""
TERMINAL = -2
"""`to_move` once the game is over."""
NOBODY = 9999
"""No seat, space or card. It is out of range for every array, where -1 would quietly index the last entry."""

MAX_SEATS = 8
MAX_MOVES = 1024
"""The most actions, and the most outcomes, that a game can have."""
MAX_BLOCKS = 128
MAX_KEY = 2**63 - 1
