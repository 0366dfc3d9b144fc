"""Maps as text, drawn as on the game's page."""

import functools
import re
from dataclasses import dataclass
from string import ascii_lowercase

from stormenv.games.riders.rules.limits import MOST_DOORS, MOST_SIDE, Direction
from stormenv.kit import SettingError, short_repr

_MARKS = {
    # (on a row of spaces, in a column of spaces): what may be drawn there
    (False, False): ("+", "a corner, `+`"),
    (False, True): (" -D", "an edge: a blank, `-` or `D`"),
    (True, False): (" |D", "an edge: a blank, `|` or `D`"),
    (True, True): (".", "a space, `.`"),
}
_STEPS = {Direction.N: (-1, 0), Direction.E: (0, 1), Direction.S: (1, 0), Direction.W: (0, -1)}


@dataclass(frozen=True)
class Map:
    """Spaces are numbered in reading order."""

    lines: tuple[str, ...]
    """The drawing from corner to corner, with no labels."""

    @property
    def rows(self) -> int:
        return len(self.lines) // 2

    @property
    def columns(self) -> int:
        return len(self.lines[0]) // 2

    @functools.cached_property
    def names(self) -> list[str]:
        return space_names(self.rows, self.columns)

    @functools.cached_property
    def passages(self) -> list[tuple[int, Direction, int, bool]]:
        """(space, direction, neighbour, whether it is a door) for both sides of every edge that is not a wall."""
        found = []
        for space in range(self.rows * self.columns):
            row, column = divmod(space, self.columns)
            for direction, (down, along) in _STEPS.items():
                mark = self.lines[2 * row + 1 + down][2 * column + 1 + along]
                if mark in " D":
                    found.append((space, direction, space + down * self.columns + along, mark == "D"))
        return found

    def text(self) -> str:
        """The drawing with its column letters and row numbers, as `read_map` takes it."""
        rows = [f"{place // 2 + 1 if place % 2 else '':>2} {line}" for place, line in enumerate(self.lines)]
        return "\n".join([f"    {' '.join(ascii_lowercase[: self.columns])}", *rows, ""])

    def doors(self) -> list[tuple[int, int]]:
        """The two spaces at each door, in reading order."""
        return [(space, other) for space, _, other, is_door in self.passages if is_door and space < other]


def space_names(rows: int, columns: int) -> list[str]:
    return [f"{letter}{row + 1}" for row in range(rows) for letter in ascii_lowercase[:columns]]


@functools.lru_cache(maxsize=32)
def read_map(text: str) -> Map:
    """The column letters above the drawing and the row numbers to its left are optional."""
    drawn = {number: line.rstrip() for number, line in enumerate(text.split("\n")) if line.strip()}
    if drawn and re.fullmatch(r"[A-Za-z ]+", drawn[min(drawn)]):
        del drawn[min(drawn)]
    top = min(drawn, default=0)
    frame = re.fullmatch(r"( *)\+(-\+)+", drawn.get(top, ""))
    if frame is None:
        raise SettingError(
            (top,), "a map starts with its top wall, such as `+-+-+-+`, in a block that opens with `map: |2`"
        )
    margin, width = frame.end(1), frame.end() - frame.end(1)
    if max(width, len(drawn)) > 2 * MOST_SIDE + 1:
        raise SettingError((top,), f"the map is larger than the limit of {MOST_SIDE} by {MOST_SIDE} spaces")
    for place, (number, line) in enumerate(drawn.items()):
        if len(line) != margin + width or not re.fullmatch(r"[\d ]*", line[:margin]):
            first, last = margin + 1, margin + width
            raise SettingError(
                (number,), f"the map is ragged: each line must run from character {first} to character {last}"
            )
        _check_marks(line[margin:], place % 2 == 1, number)
    if len(drawn) == 1 or drawn[max(drawn)] != drawn[top]:
        raise SettingError((max(drawn),), "a map ends with its bottom wall, drawn like the top one")
    board = Map(tuple(line[margin:] for line in drawn.values()))
    if len(board.doors()) > MOST_DOORS:
        raise SettingError((top,), f"the map has more doors than the limit of {MOST_DOORS}")
    return board


def _check_marks(line: str, has_spaces: bool, number: int) -> None:
    for place, mark in enumerate(line):
        allowed, expected = _MARKS[has_spaces, place % 2 == 1]
        if mark not in allowed:
            column = ascii_lowercase[min(place, len(line) - 2) // 2]
            raise SettingError((number,), f"at column {column}, expected {expected}, not {short_repr(mark)}")
    if has_spaces and line[0] + line[-1] != "||":
        raise SettingError((number,), "a row starts and ends with the outer wall, `|`")
