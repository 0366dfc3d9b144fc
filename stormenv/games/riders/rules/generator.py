"""Scenarios from seeds. A seed's scenario is part of riders-v1, so nothing here may change what it gives.

Like `crossroads`, a scenario is a square that looks the same after a quarter turn, with a guild on each side. So all is
placed in *orbits*: a space or an edge, together with its images under those turns.

A place is a (line, character) of the map's drawing. Both are odd for a space, and one of them for an edge.
"""

import itertools
from collections.abc import Iterator, Sequence
from string import ascii_lowercase
from typing import Any, TypeVar

from stormenv.games.riders.rules.maps import Map
from stormenv.kit import random_below

SIDES = (5, 6, 6, 7, 7)
"""The smallest has the fewest different maps, and so is drawn least."""
_TURNS = (0, 2, 1, 3)
"""Quarter turns, in the order of the seats. Two guilds face each other."""

Place = tuple[int, int]
Thing = TypeVar("Thing")


def generate(seed: int, kinds: Sequence[str]) -> dict[str, Any]:
    """Give the options that a seed sets. The last of the `kinds` of monster guards the centre, if the map has one."""
    dungeon = _Dungeon(seed)
    side, pick = dungeon.side, dungeon.pick
    corner = pick(range(side - 2))
    home = pick(
        [((1, 2 * corner + 1), (1, 2 * corner + 3)), ((1, 2 * corner + 1), (3, 2 * corner + 1))][: 1 + (corner > 1)]
    )
    homes = {image for space in home for image in dungeon.orbit(space)}
    for mark in "#" * pick(range(side - 3, 2 * side - 6)) + "D" * pick((0, 1)):
        dungeon.add_edges(mark, spared=home)

    centre = [(side, side)] * (side % 2)
    free = [space for space in dungeon.spaces if space not in (*homes, *centre)]
    quiet = [space for space in free if homes.isdisjoint(dungeon.neighbours(space))]
    monsters = [(kinds[-1], space) for space in centre]
    for _ in range(pick((1, 2))):
        lairs = dungeon.orbit(pick(quiet)) if quiet else []
        kind, quiet = pick(kinds[:-1] or kinds), [space for space in quiet if space not in lairs]
        monsters += [(kind, space) for space in lairs]
    inner = [space for space in free if max(abs(each - side) for each in space) < side - 2]
    is_hoard = bool(centre) and pick(range(3)) < 2
    relics = centre * len(_TURNS) if is_hoard else dungeon.orbit(pick(inner))
    portals = dungeon.orbit(pick(free)) if pick((True, False)) else []
    return {
        "map": dungeon.text(),
        "starts": tuple(zip(*(_names(dungeon.orbit(space)) for space in home), strict=True)),
        "monsters": [{"kind": kind, "space": _names([space])[0]} for kind, space in monsters],
        "relics": _names(relics),
        "spawns": _names(dungeon.orbit(pick(free))),
        "portals": tuple(_names(portals[first : first + 2]) for first in range(0, len(portals), 2)),
    }


def _names(spaces: Sequence[Place]) -> tuple[str, ...]:
    return tuple(f"{ascii_lowercase[across // 2]}{down // 2 + 1}" for down, across in spaces)


class _Dungeon:
    def __init__(self, seed: int) -> None:
        self.seed, self.draws = seed, itertools.count()
        self.side = self.pick(SIDES)
        self.spaces = list(itertools.product(range(1, 2 * self.side, 2), range(1, 2 * self.side, 2)))
        self.marks: dict[Place, str] = {}
        """`#` on an inner wall, and `D` on a door."""

    def pick(self, things: Sequence[Thing]) -> Thing:
        return things[random_below(len(things), self.seed, next(self.draws))]

    def orbit(self, place: Place) -> list[Place]:
        images = [place]
        for _ in range(3):
            images.append((images[-1][1], 2 * self.side - images[-1][0]))
        return [images[turns] for turns in _TURNS]

    def neighbours(self, space: Place) -> Iterator[Place]:
        """Those that no wall shuts off."""
        for down, across in ((-1, 0), (0, 1), (1, 0), (0, -1)):
            edge = space[0] + down, space[1] + across
            if min(edge) > 0 and max(edge) < 2 * self.side and self.marks.get(edge) != "#":
                yield edge[0] + down, edge[1] + across

    def add_edges(self, mark: str, spared: Sequence[Place]) -> None:
        """Mark an orbit of open edges. The map stays connected, and the `spared` pair of spaces joined."""
        (top, left), (bottom, right) = spared
        untried = list(itertools.product(range(1, 2 * self.side, 2), range(2, 2 * self.side, 2)))
        while untried:
            edges = self.orbit(untried.pop(self.pick(range(len(untried)))))
            if edges[0] not in self.marks and ((top + bottom) // 2, (left + right) // 2) not in edges:
                before, self.marks = self.marks, self.marks | dict.fromkeys(edges, mark)
                if mark == "D" or self._is_connected():
                    return
                self.marks = before

    def _is_connected(self) -> bool:
        reached, front = {self.spaces[0]}, {self.spaces[0]}
        while front:
            front = {each for space in front for each in self.neighbours(space)} - reached
            reached |= front
        return len(reached) == len(self.spaces)

    def text(self) -> str:
        last = 2 * self.side

        def drawn(down: int, across: int) -> str:
            if down % 2 == across % 2:
                return "." if down % 2 else "+"
            mark = "#" if down in (0, last) or across in (0, last) else self.marks.get((down, across), " ")
            return "-|"[down % 2] if mark == "#" else mark

        return Map(tuple("".join(drawn(down, across) for across in range(last + 1)) for down in range(last + 1))).text()
