"""Prospects over a game, as a line for each seat."""

import math
from collections.abc import Sequence

from stormenv import Game
from stormenv.drawing import Panel, Rect
from stormenv.drawing.colours import EDGE, FAINT, GOLD, LIGHT, RAISED, SEATS
from stormenv.drawing.parts import token
from stormenv.jit import Array

_PLOT = Rect(40, 12, 284, 146)
_LABEL_GAP = 19


def graph(game: Game, places: Sequence[int], prospects: Array, marked: int) -> Panel:
    """Each line ends in its seat's token, so that it can be followed without its colour. A team has one line."""
    panel, last = Panel(360, 184), max(1, places[-1])
    low, high = 0, 1
    if game.cooperative:
        low, high = min(0, math.floor(prospects.min())), max(1, math.ceil(prospects.max()))
        high += (low - high) % 4

    def at(place: float, value: float) -> tuple[float, float]:
        return _PLOT.x + _PLOT.width * place / last, _PLOT.bottom - _PLOT.height * (value - low) / (high - low)

    for value in (low + (high - low) * quarter / 4 for quarter in range(5)):
        panel.line([at(0, value), at(last, value)], RAISED)
        panel.text(_PLOT.x - 6, at(0, value)[1], f"{value:g}" if game.cooperative else f"{value:.0%}", 11, FAINT, "end")
    panel.text(_PLOT.x, _PLOT.bottom + 16, "start", 11, FAINT)
    panel.text(_PLOT.right, _PLOT.bottom + 16, f"position {places[-1]}", 11, FAINT, "end")
    panel.line([at(marked, low), at(marked, high)], LIGHT, 1)

    if game.cooperative:
        panel.line(map(at, places, prospects[:, 0]), GOLD, 2)
        return panel
    seats = sorted(range(game.num_players), key=lambda seat: prospects[-1, seat])
    floor = _PLOT.bottom + _LABEL_GAP
    for rank, seat in enumerate(seats):
        ceiling = _PLOT.y + (len(seats) - 1 - rank) * _LABEL_GAP
        floor = max(ceiling, min(at(last, prospects[-1, seat])[1], floor - _LABEL_GAP))
        panel.line([at(last, prospects[-1, seat]), (_PLOT.right + 16, floor)], EDGE)
        panel.line(map(at, places, prospects[:, seat]), SEATS[seat], 2)
        token(panel, seat, _PLOT.right + 22, floor, 8)
    return panel
