"""The dungeon from above: its floor, walls and doors, and the figures on it."""

from string import ascii_lowercase, ascii_uppercase

import numpy as np

from stormenv.drawing import Panel, Rect, parts
from stormenv.drawing.colours import FAINT, GOLD, INK, LIGHT, PAPER, RED, SEATS, WOOD, blend
from stormenv.drawing.icons import icon
from stormenv.games.riders.actions import Act, target_index
from stormenv.games.riders.rules.limits import Direction
from stormenv.games.riders.ui.text import action_at, options_of, rules_of
from stormenv.kit import NOBODY, TERMINAL, State

HERO_ICONS = ("shield", "axe", "bow", "star")
PORTAL = "#7a4fd6"
RELIC = "#0f9fb5"
SPAWN = "#9c917c"
FLOOR = "#e9e0cc"

_AREA = Rect(28, 82, 574, 574)
_LARGEST_CELL = 115
_STONE = "#4a5573"
_MONSTER = "#3a2a3c"
_MONSTER_LOOKS = (("imp", "#9be07c"), ("brute", "#ff9a76"), ("giant", "#c9d2e6"), ("skull", GOLD), ("eye", "#f08cc0"))


def monster_look(position: State, kind: str) -> tuple[str, str]:
    """An icon and a colour."""
    return _MONSTER_LOOKS[list(options_of(position).bestiary).index(kind) % len(_MONSTER_LOOKS)]


def mount_icon(position: State, mount: int) -> str:
    return "wing" if rules_of(position).mount_ranged[mount] else "horse"


def draw_door(panel: Panel, start: tuple[float, float], end: tuple[float, float], width: float, is_open: bool) -> None:
    """A plank between two posts. An open door is swung aside."""
    (x0, y0), (x1, y1) = start, end
    hinge, latch = (x0 + (x1 - x0) * 0.16, y0 + (y1 - y0) * 0.16), (x1 - (x1 - x0) * 0.16, y1 - (y1 - y0) * 0.16)
    tip = (hinge[0] + (y1 - y0) * 0.24, hinge[1] + (x1 - x0) * 0.24) if is_open else latch
    panel.line([start, hinge], _STONE, width)
    panel.line([latch, end], _STONE, width)
    panel.line([hinge, tip], INK, width * (0.9 if is_open else 1.6))
    panel.line([hinge, tip], blend(WOOD, GOLD, 0.3), width * (0.55 if is_open else 1.2))
    if not is_open:
        panel.circle((x0 + x1) / 2, (y0 + y1) / 2, width * 0.33, INK)


class Dungeon:
    def __init__(self, panel: Panel, position: State) -> None:
        self.panel, self.position, self.state, self.rules = panel, position, position.record, rules_of(position)
        self.options, self.names = options_of(position), options_of(position).board.names
        rows, columns = int(self.rules.rows), int(self.rules.columns)
        self.side = min(_LARGEST_CELL, _AREA.width / columns, _AREA.height / rows)
        x, y = _AREA.centre
        self.frame = Rect(x - columns * self.side / 2, y - rows * self.side / 2, columns * self.side, rows * self.side)

    def draw(self) -> None:
        spaces, frame = range(self.rules.spaces), self.frame
        for column in range(self.rules.columns):
            self.panel.text(self._cell(column).centre[0], frame.y - 14, ascii_lowercase[column], 14, FAINT, "middle")
        for row in range(self.rules.rows):
            self.panel.text(frame.x - 15, self._cell(row * self.rules.columns).centre[1], row + 1, 14, FAINT, "middle")
        for space in spaces:
            self._floor(space)
        self.panel.box(frame, None, 2, _STONE, self.side / 11)
        for space in spaces:
            self._edges(space)
        self._space_spots()
        for space in spaces:
            self._figures(space)

    def _cell(self, space: int) -> Rect:
        row, column = divmod(int(space), int(self.rules.columns))
        return Rect(self.frame.x + column * self.side, self.frame.y + row * self.side, self.side, self.side)

    def _floor(self, space: int) -> None:
        panel, cell, unit, name = self.panel, self._cell(space), self.side / 82, self.names[space]
        floor = blend(FLOOR, INK, 0.06 * ((self.rules.row[space] + self.rules.column[space]) % 2))
        if (home := self.rules.home_of[space]) != NOBODY:
            floor = blend(floor, SEATS[home], 0.42)
        panel.box(cell, floor)
        empty = not (self.state.position[: self.rules.figures] == space).any()
        left, right, top = cell.x + 15 * unit, cell.right - 15 * unit, cell.y + 14 * unit
        if home != NOBODY:
            panel.text(cell.centre[0], top - 2 * unit, f"home {home}", 12 * unit, blend(floor, INK, 0.75), "middle")
        if name in self.options.spawns:
            at, size = (cell.centre, 30) if empty else ((right, cell.bottom - 12 * unit), 14)
            icon(panel, "skull", *at, size * unit, SPAWN, floor)
        for pair, ends in enumerate(self.options.portals):
            if name in ends:
                at, size = (cell.centre, 42) if empty else ((left, top), 18)
                icon(panel, "spiral", *at, size * unit, PORTAL, floor)
                letter = ascii_uppercase[pair % len(ascii_uppercase)]
                panel.text(left + 17 * unit * (not empty), top, letter, 14 * unit, PORTAL, "middle", bold=True)
        if relics := int((self.state.relics[: self.rules.relics] == space).sum()):
            at, size = (cell.centre, 34) if empty else ((right, top), 18)
            icon(panel, "gem", *at, size * unit, RELIC, floor)
            if relics > 1:
                panel.text(right - 16 * unit * (not empty), top, relics, 14 * unit, INK, "middle", bold=True)

    def _edge(self, space: int, direction: Direction) -> tuple[tuple[float, float], tuple[float, float]]:
        cell = self._cell(space)
        start = (
            cell.right if direction == Direction.E else cell.x,
            cell.bottom if direction == Direction.S else cell.y,
        )
        return start, (
            cell.x if direction == Direction.W else cell.right,
            cell.y if direction == Direction.N else cell.bottom,
        )

    def _edges(self, space: int) -> None:
        for direction in (Direction.E, Direction.S):
            if (door := self.rules.door[space, direction]) != NOBODY:
                draw_door(self.panel, *self._edge(space, direction), self.side / 11, self.state.open_doors[door])
            elif self.rules.beyond[space, direction] == NOBODY:
                self.panel.line(self._edge(space, direction), _STONE, self.side / 11)

    def _space_spots(self) -> None:
        for space, name in enumerate(self.names):
            self.panel.spot(self._cell(space).inset(3), [f"place:{name}"])
        if self.state.active == NOBODY or (here := self.state.position[self.state.active]) == NOBODY:
            return
        if (twin := self.rules.twin[here]) != NOBODY:
            self.panel.spot(self._cell(twin).inset(3), ["portal"])
        for direction in Direction:
            if (beyond := self.rules.beyond[here, direction]) != NOBODY:
                self.panel.spot(self._cell(beyond).inset(4), [f"step:{direction.label}", f"shove:{direction.label}"])
                (x0, y0), (x1, y1) = self._edge(here, direction)
                self.panel.spot(Rect(x0, y0, x1 - x0, y1 - y0).inset(-self.side / 8), [f"door:{direction.label}"])

    def _figures(self, space: int) -> None:
        """A rider takes two places, with its mount in the first."""
        state, (x, y) = self.state, self._cell(space).centre
        here = np.flatnonzero(state.position[: self.rules.figures] == space).tolist()
        places = len(here) + int(state.mounted[here].sum())
        radius = self.side * (0.28 if places == 1 else 0.215 if places == 2 else 0.17)
        rows, taken = (places + 1) // 2, 0

        def next_place() -> tuple[float, float]:
            nonlocal taken
            row, column = divmod(taken, 2)
            taken += 1
            across = 0 if taken == places and column == 0 else (column - 0.5) * 2.12
            return x + across * radius, y + (row - (rows - 1) / 2) * 2.5 * radius + self.side * 0.03

        for figure in sorted(here, key=lambda figure: -state.mounted[figure]):
            saddle = next_place() if state.mounted[figure] else None
            self._figure(figure, next_place(), saddle, radius)

    def _figure(self, figure: int, at: tuple[float, float], saddle: tuple[float, float] | None, radius: float) -> None:
        panel, state, rules, (x, y) = self.panel, self.state, self.rules, at
        body = Rect.around(x, y, radius)
        if saddle:
            body = Rect(saddle[0] - radius, body.y, x - saddle[0] + 2 * radius, body.height)
        monster = figure - int(rules.first_monster)
        corner = radius * (0.4 if monster >= 0 else 1)
        if figure in (state.active, state.attacker, state.target) and state.to_move != TERMINAL:
            panel.box(
                body.inset(-radius / 4.5), RED if figure == state.target else GOLD, corner + radius / 4.5, INK, 1.5
            )
        if monster >= 0:
            picture, colour = monster_look(self.position, self.options.monsters[monster].kind)
            panel.box(body, _MONSTER, corner, INK, 1.5)
            icon(panel, picture, x, y - radius * 0.06, radius * 1.45, colour, _MONSTER)
            self._badge(x - radius * 0.55, y + radius * 1.05, radius, f"#{monster}", _MONSTER, LIGHT)
        else:
            seat = int(rules.side[figure])
            panel.box(body, SEATS[seat], corner, INK, 1.5)
            icon(panel, HERO_ICONS[rules.rank[figure]], x, y - radius * 0.08, radius * 1.3, INK, SEATS[seat])
            if saddle:
                self._mount(seat, *saddle, radius)
            parts.token(panel, seat, body.x + radius * 0.42, y + radius * 1.02, self._badge_size(radius) * 0.92)
            if state.carrying[figure]:
                panel.circle(x + radius * 0.6, y - radius * 0.9, radius * 0.52, PAPER, INK, 1)
                icon(panel, "gem", x + radius * 0.6, y - radius * 0.87, radius * 0.75, RELIC, PAPER)
        self._life(x, y, radius, rules.life[figure] - state.wounds[figure])
        panel.spot(body.inset(-radius / 5), figure_actions(self.position, figure))

    def _mount(self, seat: int, x: float, y: float, radius: float) -> None:
        steed = int(self.state.steed[seat])
        icon(self.panel, mount_icon(self.position, steed), x + 2, y - radius * 0.08, radius * 1.35, INK, SEATS[seat])
        self._life(x, y, radius, self.rules.mount_life[steed] - self.state.mount_wounds[seat])

    def _badge_size(self, radius: float) -> float:
        return min(radius * 0.5, self.side / 8.5)

    def _badge(self, x: float, y: float, radius: float, words: str, fill: str, ink: str) -> None:
        reach = self._badge_size(radius)
        self.panel.box(Rect(x - reach * 1.1, y - reach * 0.8, reach * 2.2, reach * 1.6), fill, reach / 2, INK, 1)
        self.panel.text(x, y, words, reach * 1.25, ink, "middle", fit=reach * 2)

    def _life(self, x: float, y: float, radius: float, life: int) -> None:
        """A heart at the lower right of the figure at (x, y)."""
        x, y, reach = x + radius * 0.55, y + radius * 1.05, self._badge_size(radius)
        icon(self.panel, "heart", x, y + reach * 0.1, reach * 2.6, "#c2352b", INK)
        self.panel.text(x, y, max(0, life), reach * 1.4, LIGHT, "middle", bold=True, fit=reach * 1.7)


def figure_actions(position: State, figure: int) -> list[str]:
    """What a click on a figure may mean."""
    rules, seat = rules_of(position), position.to_move
    if seat < 0:
        return []
    if rules.side[figure] != seat:
        return [action_at(position, Act.TARGET, target_index(rules, seat, figure))]
    return [action_at(position, block, rules.rank[figure]) for block in (Act.RIDER, Act.ACTIVATE, Act.REVIVE)]
