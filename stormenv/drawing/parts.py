"""Pieces that the games' drawings share."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from stormenv.drawing.colours import CARD, EDGE, FAINT, GOLD, INK, LIGHT, RAISED, SEATS, blend
from stormenv.drawing.icons import icon
from stormenv.drawing.scene import Align, Panel, Rect, text_width

BOARD = 720
"""The side of a board's panel."""
SIDEBAR = 368
MARGIN = 8

# Each seat's token: its corners (none for a disc), its first corner's angle, and how far corners reach.
_OUTLINES = ((0, 0, 1.0), (4, 45, 1.25), (4, 0, 1.25), (6, 0, 1.1), (5, -90, 1.15), (3, 90, 1.4), (8, 22.5, 1.05))
_PIPS = ("4", "26", "246", "0268", "02468", "023568")


def token(panel: Panel, seat: int, x: float, y: float, radius: float, *, faded: bool = False) -> None:
    """A seat's own shape and colour, with its number."""
    corners, angle, reach = _OUTLINES[seat % len(_OUTLINES)]
    colour, weight = EDGE if faded else SEATS[seat], radius / 8
    if corners:
        turns = (math.radians(angle) + math.tau * corner / corners for corner in range(corners))
        outline = [(x + radius * reach * math.cos(turn), y + radius * reach * math.sin(turn)) for turn in turns]
        panel.polygon(outline, colour, INK, weight)
    else:
        panel.circle(x, y, radius, colour, INK, weight)
    panel.text(x, y, seat, radius * 1.25, LIGHT if faded else INK, "middle", bold=True)


def seat_card(panel: Panel, rect: Rect, seat: int, title: str, *, to_move: bool, out: bool = False) -> None:
    """The frame of a seat's card, whose heading takes the top 38. The seat to move has an outline and a pointer."""
    panel.box(rect, CARD, 10, GOLD if to_move else None, 2)
    if to_move:
        panel.polygon([(rect.x, rect.y + 13), (rect.x + 9, rect.y + 21), (rect.x, rect.y + 29)], GOLD)
    token(panel, seat, rect.x + 28, rect.y + 21, 12, faded=out)
    panel.text(rect.x + 50, rect.y + 21, title, 16, FAINT if out else LIGHT, bold=True)
    after = 58 + text_width(title, 16, bold=True)
    panel.name_tag(seat, rect.x + after, rect.y + 22, rect.width - after - 96)


def die(panel: Panel, rect: Rect, face: int | str, colour: str = LIGHT) -> None:
    """A die that shows 1 to 6 pips, or the named icon."""
    panel.box(rect, blend(colour, INK, 0.3), rect.width / 5)
    top = rect._replace(height=rect.height * 0.93)
    panel.box(top, colour, rect.width / 5)
    x, y = top.centre
    if isinstance(face, str):
        icon(panel, face, x, y, rect.width * 0.64, INK, colour)
        return
    for row, column in (divmod(int(place), 3) for place in _PIPS[face - 1]):
        panel.circle(x + (column - 1) * rect.width / 4, y + (row - 1) * top.height / 4, rect.width / 11, INK)


def lone_die(face: int | str, colour: str = LIGHT) -> Panel:
    panel = Panel(40, 40)
    die(panel, Rect(1, 1, 38, 38), face, colour)
    return panel


def meter(panel: Panel, rect: Rect, value: int, most: int, colour: str) -> None:
    """A bar, in steps if there are few enough to count."""
    if most > 20:
        panel.box(rect, RAISED, 2)
        panel.box(rect._replace(width=rect.width * value / most), colour, 2)
        return
    step = (rect.width + 2) / most
    for index in range(most):
        panel.box(Rect(rect.x + index * step, rect.y, step - 2, rect.height), colour if index < value else RAISED, 2)


def heading(panel: Panel, x: float, y: float, words: str, align: Align = "start") -> None:
    panel.text(x, y, words.upper(), 12, FAINT, align, bold=True)


class Chip(NamedTuple):
    words: str
    icon: str | None = None
    colour: str = LIGHT
    actions: tuple[str, ...] = ()
    spent: bool = False
    """Struck through."""


def chips(panel: Panel, rect: Rect, items: Sequence[Chip], size: float = 14) -> None:
    """Labels in rows, made smaller until they all fit."""
    while (places := _flow(rect, items, size)) and places[-1].bottom > rect.bottom and size > 4:
        size *= 0.94
    for chip, place in zip(items, places, strict=True):
        left, middle, behind = place.x + size * 0.45, place.centre[1], CARD if chip.spent else RAISED
        panel.box(place, behind, size * 0.4, EDGE if chip.spent else None)
        if chip.icon:
            icon(panel, chip.icon, left + size * 0.55, middle, size * 1.1, FAINT if chip.spent else chip.colour, behind)
            left += size * 1.4
        panel.text(left, middle, chip.words, size, FAINT if chip.spent else LIGHT, fit=place.right - left)
        if chip.spent:
            panel.line([(left - 1, middle), (place.right - size * 0.45, middle)], FAINT, 1.2)
        if chip.actions:
            panel.spot(place, chip.actions)


def _flow(rect: Rect, items: Sequence[Chip], size: float) -> list[Rect]:
    places, x, y, height, gap = [], rect.x, rect.y, size * 1.6, size * 0.28
    for chip in items:
        width = min(rect.width, text_width(chip.words, size) + size * (2.3 if chip.icon else 0.9))
        if x > rect.x and x + width > rect.right:
            x, y = rect.x, y + height + gap
        places.append(Rect(x, y, width, height))
        x += width + gap
    return places


def paragraph(panel: Panel, rect: Rect, words: str, size: float = 14, fill: str = LIGHT) -> None:
    """Centred lines, made smaller until they fit."""
    while len(lines := _wrapped(words, size, rect.width)) * size * 1.25 > rect.height and size > 4:
        size *= 0.94
    x, y = rect.centre
    for row, line in enumerate(lines):
        panel.text(x, y + (row - (len(lines) - 1) / 2) * size * 1.25, line, size, fill, "middle", fit=rect.width)


def _wrapped(words: str, size: float, width: float) -> list[str]:
    lines: list[str] = []
    for word in words.split():
        if lines and text_width(f"{lines[-1]} {word}", size) <= width:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines


def typewritten(text: str) -> Panel:
    """Text with its columns lined up, for a game that has no drawing."""
    panel, lines = Panel(BOARD, BOARD), text.expandtabs().splitlines() or [""]
    room = BOARD - 6 * MARGIN
    size = min(28, room / len(lines) / 1.3, room / max(1, *map(len, lines)) / 0.66)
    for row, line in enumerate(lines):
        for column, letter in enumerate(line):
            if letter != " ":
                x, y = 3 * MARGIN + (column + 0.5) * size * 0.66, 3 * MARGIN + (row + 0.5) * size * 1.3
                panel.text(x, y, letter, size, LIGHT, "middle")
    return panel
