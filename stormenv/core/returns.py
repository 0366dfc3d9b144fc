"""Competitive returns. One win is shared among the winners, and scaled so that the seats' returns sum to zero."""

from stormenv.jit import kernel


@kernel
def share_of_win(num_players: int, winners: int, has_won: bool) -> float:
    """A seat's competitive return, when `winners` seats tie for first place. A sole winner's is 1."""
    return ((num_players / winners if has_won else 0.0) - 1) / (num_players - 1)


@kernel
def share_to_return(share: float, num_players: int) -> float:
    """The return that a share of a win, or a chance of one, is worth."""
    return (share * num_players - 1) / (num_players - 1)


@kernel
def return_to_share(value: float, num_players: int) -> float:
    """The inverse of `share_to_return`."""
    return (value * (num_players - 1) + 1) / num_players
