"""What no game exceeds."""

from stormenv.games.riders.options import RidersOptions
from stormenv.games.riders.rules.limits import DIRECTIONS, MOST_SUCCESSES, MOVEMENT, SPACE_SIZE
from stormenv.games.riders.state import LARGEST_ROLL


def most_moves(options: RidersOptions) -> int:
    """An activation can be far longer than a Rest, so every turn counts as one."""
    monsters = options.frame.monsters
    guards = min(monsters, (1 + DIRECTIONS) * SPACE_SIZE)
    steps = MOVEMENT + 1  # one can be lost with the mount
    attacks = (steps + 1) * guards + 2  # the hero's own draws guards too, and then payback
    attack = 2 * (MOST_SUCCESSES + 2 * LARGEST_ROLL) + 1  # two rolls with their crits and rerolls, and a split
    turn = 4 + steps * (1 + SPACE_SIZE) + attacks * attack + monsters  # with shoves and respawning
    return options.map_digits + 1 + options.num_players * (3 + options.max_rounds * turn)
