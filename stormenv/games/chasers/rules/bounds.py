"""What no game exceeds."""

from stormenv.games.chasers.options import ChasersOptions, rounds_in
from stormenv.games.chasers.rules.pieces import CARDS_A_ROUND, CLOSEST, SKILLS


def most_moves(options: ChasersOptions) -> int:
    seats = options.num_players
    attempt = 5  # the action, its check, the top card, the second check and the shuffle
    passes = seats * (seats + 1)  # each attempt lets those who passed decide again
    cards = 2 * CARDS_A_ROUND  # each may pick a victim
    return seats * 2 * SKILLS + _most_rounds(options) * (seats * attempt + passes + cards)


def score_range(options: ChasersOptions) -> tuple[float, float]:
    return 0, CLOSEST * _most_rounds(options) + options.bonus


def _most_rounds(options: ChasersOptions) -> int:
    return rounds_in(sum(card.copies for card in options.deck))
