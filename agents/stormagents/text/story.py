"""A game's moves and its result in words, for the page, the terminal, replays, reports and language models alike."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

from stormenv import TERMINAL, Game, State
from stormenv.core.events import ENDING
from stormenv.drawing import Guide, scene_of


class Told(NamedTuple):
    """One move."""

    move: str
    caused: str
    ending: str
    """Why the game is over, if this move ended it."""

    def __str__(self) -> str:
        return " ".join(filter(None, self))


@functools.lru_cache(maxsize=8)
def guide_of(game: Game) -> Guide:
    return scene_of(game.new_state()).guide


def told(before: State, move: int | str, seat: int | None = None) -> Told:
    """A legal move and what comes of it, as one seat is told them or with nothing hidden."""
    events = before.events(move, seat)
    caused, ending = (" ".join(each.text for each in events if (each.kind == ENDING) == last) for last in (False, True))
    return Told(before.tell(move, seat), caused, ending)


def ending_of(game: Game, ending: str) -> str:
    return guide_of(game).endings.get(ending, ending)


def result(state: State, seats: Sequence[str]) -> str:
    """How a game ended, or nothing if it goes on."""
    if state.to_move != TERMINAL:
        return ""
    game, returns = state.game, state.returns()
    how = ending_of(game, game.definition.ending(state)) if game.definition.ending else ""
    if game.cooperative:
        return f"The team scores {returns[0]:g}" + (f" ({how})." if how else ".")
    winners = [f"player {seat} ({seats[seat]})" for seat, value in enumerate(returns) if value == max(returns)]
    words = f"{' and '.join(winners)} {'wins' if len(winners) == 1 else 'share the win'}"
    return words[0].upper() + words[1:] + (f": {how}." if how else ".")
