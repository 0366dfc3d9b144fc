"""What no game exceeds."""

from stormenv.games.royale.options import RoyaleOptions


def most_moves(options: RoyaleOptions) -> int:
    """Spent cards come back, but no bounce leads from chest to chest. So two a turn and one a seat can be drawn."""
    seats = options.num_players
    landing = 1 + seats  # at most a Storm card, and a Surge roll for everyone
    card = 1 + landing
    offer = 3 + 2 * options.trade_size
    plain_steps = 8  # two in Jail, `roll`, two dice, `move`, the action die, `end`
    turn = plain_steps + 2 * landing + 2 * card + options.trade_offers * offer  # passing Go is like a second landing
    return 1 + seats * (1 + card) + options.max_turns * turn
