"""A picture as plain shapes, which the SVG writer and the rasteriser both read."""

import functools
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import Literal, NamedTuple

from PIL import ImageFont

from stormenv.core.game import State
from stormenv.drawing.colours import FAINT, LIGHT

Point = tuple[float, float]
Align = Literal["start", "middle", "end"]

BASELINE = 0.36
"""How far a line of text's baseline lies below its middle, as a share of its size."""


class Rect(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.x + self.width

    @property
    def bottom(self) -> float:
        return self.y + self.height

    @property
    def centre(self) -> Point:
        return self.x + self.width / 2, self.y + self.height / 2

    def inset(self, by: float) -> "Rect":
        return Rect(self.x + by, self.y + by, self.width - 2 * by, self.height - 2 * by)

    @classmethod
    def around(cls, x: float, y: float, reach: float) -> "Rect":
        return cls(x - reach, y - reach, 2 * reach, 2 * reach)


class Box(NamedTuple):
    """A rectangle, or with a large enough radius a circle. As in SVG, the stroke straddles the edge."""

    rect: Rect
    radius: float
    fill: str | None
    stroke: str | None
    weight: float


class Path(NamedTuple):
    """A polygon if it has a fill, and otherwise an open line."""

    points: tuple[Point, ...]
    fill: str | None
    stroke: str | None
    weight: float


class Text(NamedTuple):
    """One line, whose middle is at height `y`."""

    x: float
    y: float
    words: str
    size: float
    fill: str
    align: Align
    bold: bool


class Spot(NamedTuple):
    """A place to click, for whichever of the named actions are legal."""

    rect: Rect
    actions: tuple[str, ...]


class Panel:
    """A part of a scene that a narrow screen may move. Colours are `#rrggbb`, and later shapes cover earlier ones."""

    def __init__(self, width: int, height: int) -> None:
        self.width, self.height = width, height
        self.shapes: list[Box | Path | Text] = []
        self.spots: list[Spot] = []
        self._name_tags: list[tuple[int, float, float, float]] = []

    def box(
        self, rect: Rect, fill: str | None, radius: float = 0, stroke: str | None = None, weight: float = 1
    ) -> None:
        if rect.width > 0 and rect.height > 0:
            self.shapes.append(Box(rect, min(radius, rect.width / 2, rect.height / 2), fill, stroke, weight))

    def circle(
        self, x: float, y: float, radius: float, fill: str | None, stroke: str | None = None, weight: float = 1
    ) -> None:
        self.box(Rect.around(x, y, radius), fill, radius, stroke, weight)

    def polygon(self, points: Iterable[Point], fill: str, stroke: str | None = None, weight: float = 1) -> None:
        self.shapes.append(Path(tuple(points), fill, stroke, weight))

    def line(self, points: Iterable[Point], stroke: str, weight: float = 1) -> None:
        self.shapes.append(Path(tuple(points), None, stroke, weight))

    def text(
        self,
        x: float,
        y: float,
        words: object,
        size: float = 14,
        fill: str = LIGHT,
        align: Align = "start",
        *,
        bold: bool = False,
        fit: float | None = None,
    ) -> None:
        """Write a line, smaller if need be to `fit` that width."""
        line = str(words)
        if fit is not None and (width := text_width(line, size, bold)) > fit:
            size *= fit / width
        self.shapes.append(Text(x, y, line, size, fill, align, bold))

    def spot(self, rect: Rect, actions: Iterable[str]) -> None:
        self.spots.append(Spot(rect, tuple(actions)))

    def name_tag(self, seat: int, x: float, y: float, width: float) -> None:
        """Leave room to say who sits in a seat, which a state does not know."""
        self._name_tags.append((seat, x, y, width))

    def write_names(self, names: Sequence[str]) -> None:
        for seat, x, y, width in self._name_tags:
            name = names[seat] if len(names[seat]) <= 20 else f"…{names[seat][-19:]}"
            self.text(x, y, name, 13, FAINT, fit=width)


class Part(NamedTuple):
    """One list in a form, from which a person ticks at least one choice and at most `most`."""

    title: str
    choices: tuple[tuple[str, str], ...]
    """(action name, label). An action that can be played twice is listed twice."""
    most: int


class Form(NamedTuple):
    """A run of actions that a person makes in one dialog: the one that opens it, those ticked, then `last`."""

    title: str
    parts: tuple[Part, ...]
    last: str
    button: str


class Guide(NamedTuple):
    """What a newcomer is told about a game."""

    summary: str = ""
    how_to_play: tuple[str, ...] = ()
    die: Callable[[str], Panel | None] = lambda outcome: None
    """A small picture of the named outcome, if it is a die's."""
    presets: tuple[str, ...] = ()
    """What the option `preset` may be, where its type does not say."""
    label: Callable[[State, str], str] = lambda state, action: state.tell(action).removesuffix(".")
    """The named action on a button, best as an order: "Try to drive"."""
    effect: Callable[[State, str], str] = lambda state, action: ""
    """What the named action would do here, for the small print on its button."""
    options: Mapping[str, str] = MappingProxyType({})
    """Titles for the options whose names do not say enough."""
    endings: Mapping[str, str] = MappingProxyType({})
    """Plainer words for those of `Definition.ending`."""
    leading_actions: tuple[str, ...] = ()
    """The names of the actions that are offered first, wherever they are legal."""


@dataclass
class Scene:
    """Panels side by side, the board first. Their sizes depend on the game's options alone, as a video needs."""

    panels: list[Panel]
    prompt: str = ""
    """What the seat to move is being asked."""
    forms: dict[str, Form] = field(default_factory=dict)
    """By the name of the action that opens each."""
    guide: Guide = field(default_factory=Guide)
    standings: tuple[str, ...] = ()
    """A few words for each seat, such as "12 HP", which a narrow screen keeps in sight."""
    standings_key: str = ""
    """What the figures in the standings mean, where they do not say so themselves."""

    @property
    def width(self) -> int:
        return sum(panel.width for panel in self.panels)

    @property
    def height(self) -> int:
        return max(panel.height for panel in self.panels)


@functools.lru_cache(maxsize=256)
def font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    """The typeface inside Pillow, so that no font need be installed."""
    return ImageFont.load_default(size)


def text_width(words: str, size: float, bold: bool = False) -> float:
    """The room that a line needs, with some to spare for a browser's own typeface."""
    return _width_at_100(words) * size / 100 * (1.1 if bold else 1.03)


@functools.lru_cache(maxsize=4096)
def _width_at_100(words: str) -> float:
    return font(100).getlength(words)
