"""Small pictures on a grid of 24 by 24.

An icon is strokes between `|`. A stroke is a path in SVG's M, L, Q and C, which is filled if it ends in Z, or a disc
`O x y r`, or a ring `o x y r`. One that starts with `!` is cut out, in the colour behind the icon.
"""

import functools
import math
import re

from stormenv.drawing.scene import Panel, Point

_CLOUD = "O 7 10 4.5|O 12.5 7.5 5.5|O 17.5 10.5 4|M7 9L17.5 9L17.5 14.5L7 14.5Z"
_SHIELD = "M12 2Q16 5 21 5Q21 18 12 23Q3 18 3 5Q8 5 12 2Z"

ICONS = {
    "heart": "M12 22C-5 10 5 -3 12 6.5C19 -3 29 10 12 22Z",
    "flame": "M12 1C13 7 20 9 20 15C20 25 4 25 4 15Q4 11 7 8Q8 11 9.5 11Q9 5 12 1Z"
    "|!M12 13Q15.5 16 15.5 18C15.5 22 8.5 22 8.5 18Q8.5 16 12 13Z",
    "chest": "M2 21L2 10Q2 4 8 4L16 4Q22 4 22 10L22 21Z|!M2 11.5L22 11.5|!O 12 12 3.6|O 12 12 1.8",
    "spikes": "M1 22L1 19L4.5 7L8 18L12 2L16 18L19.5 7L23 19L23 22Z",
    "arrow": "M9 22L9 12L3 12L12 1L21 12L15 12L15 22Z",
    "bars": "M3 3L21 3|M3 21L21 21|M5 3L5 21|M9.7 3L9.7 21|M14.3 3L14.3 21|M19 3L19 21",
    "parking": "O 12 12 11|!M9 18L9 6.5L13 6.5C18 6.5 18 13.5 13 13.5L9 13.5",
    "lock": "o 12 8 5|M4 10L20 10L20 22L4 22Z|!O 12 15 2|!M12 15L12 18.5",
    "bolt": "M15 1L4 14L11 14L9 23L20 9.5L13 9.5Z",
    "bag": "M8 2L16 2L14 7C25 14 23 22 17 22L7 22C1 22 -1 14 10 7Z|!M8 8L16 8",
    "crosshairs": "o 12 12 7.5|O 12 12 1.8|M12 1.5L12 7|M12 17L12 22.5|M1.5 12L7 12|M17 12L22.5 12",
    "cross": "M8.5 2L15.5 2L15.5 8.5L22 8.5L22 15.5L15.5 15.5L15.5 22L8.5 22L8.5 15.5L2 15.5L2 8.5L8.5 8.5Z",
    "note": "O 6 18.5 3.7|O 17 16.5 3.7|M8.7 18L8.7 5|M19.7 16L19.7 3|M8 4L20.5 1.5L20.5 6L8 8.5Z",
    "bricks": "M1 3L23 3L23 21L1 21Z|!M1 9L23 9|!M1 15L23 15|!M12 3L12 9|!M6.5 9L6.5 15|!M17.5 9L17.5 15|!M12 15L12 21",
    "blaster": "M2 6L22 6L22 12L12 12L10 20L4 20L6 12L2 12Z|!M14 9L19 9",
    "bush": "O 6 15 5|O 12 9.5 6|O 18 15 5|M6 13L18 13L18 20L6 20Z",
    "bomb": "O 10.5 14.5 8|M14 9L17 5.5Q19 2.5 22 4|!M6 14Q6.5 10.5 10 10",
    "spring": "M4 3L20 3|M18 3L6 8L18 12L6 16L18 21|M4 21L20 21",
    "flask": "M9 2L15 2L15 8L21 19Q22 22 18 22L6 22Q2 22 3 19L9 8Z|!M8.5 16L15.5 16",
    "cloud": "O 6 14.5 5|O 12.5 11 6.5|O 18.5 15 4.5|M6 13L18.5 13L18.5 19.5L6 19.5Z",
    "rain": f"{_CLOUD}|M8 18L6.5 22|M13 18L11.5 22|M18 18L16.5 22",
    "crown": "M2 6L7.5 12L12 3L16.5 12L22 6L20 20L4 20Z",
    "skull": "O 12 10.5 9|M7 16L17 16L17 22L7 22Z|!O 8.3 11 2.5|!O 15.7 11 2.5|!M10.3 19L10.3 22|!M13.7 19L13.7 22",
    "star": "M12 1L15 8.6L23 9.2L16.8 14.4L18.8 22.4L12 18L5.2 22.4L7.2 14.4L1 9.2L9 8.6Z",
    "clock": "o 12 12 9.5|M12 6.5L12 12L16 14.5",
    "wheel": "o 12 12 9.5|O 12 12 3|M3 11L21 11|M12 12L12 21",
    "pin": "M12 23C-6 5 8 1 12 1C16 1 30 5 12 23Z|!O 12 9 3",
    "signal": "O 12 9 2.5|M12 9L8 22|M12 9L16 22|M7.5 5Q4.5 9 7.5 13|M16.5 5Q19.5 9 16.5 13"
    "|M4 2.5Q-1 9 4 15.5|M20 2.5Q25 9 20 15.5",
    "wrench": "O 16.5 7.5 6|M13 8L16 11L6 22L2 18Z|O 4 20 2.8|!M14.5 6.5L21 0L24 3L17.5 9.5Z",
    "swerve": "M4 21C4 9 14 19 17 7|M12 7L19 1L22 10Z",
    "tick": "M4 13L10 19L20 5",
    "no": "M5 5L19 19|M19 5L5 19",
    "eye": "M1 12Q12 -2 23 12Q12 26 1 12Z|!O 12 12 4.6|O 12 12 2.4",
    "shield": f"{_SHIELD}|!M12 7L12 17.5|!M8 10.5L16 10.5",
    "axe": "M5 22L16 3|M12 6Q18 9 21 4Q26 12 18 17Q18 11 11 10Z|M13 6L8 2L6.5 7L11 9Z",
    "bow": "M6 2C22 5 22 19 6 22|M6 2L6 22|M2 12L19 12|M18 8.5L24 12L18 15.5Z",
    "sword": "M22 2L21 7L11 16L8 13L17 3Z|M5.5 11.5L12.5 18.5|M9 15L3.5 20.5",
    "horse": "M6 22Q6 16 11.5 11.5L5.5 14L2.5 11L9 4L9.5 1L12.5 3.5Q22 5 21 22Z|!O 10 7.3 1.1",
    "wing": "M12 12Q8 2 0 3Q3 8 1 15Q5 12 7 17Q10 15 12 24Q14 15 17 17Q19 12 23 15Q21 8 24 3Q16 2 12 12Z"
    "|M9.5 2L12 4.5L14.5 2L14 9L12 14L10 9Z",
    "gem": "M6.5 3L17.5 3L23 9.5L12 22L1 9.5Z|!M4 9.5L20 9.5",
    "coin": "O 12 12 10|!o 12 12 6",
    "spiral": "M12 12Q15 11 15 14C14 19 7 17 7 12C7 4 20 4 20 13C20 25 2 24 2 12Q2 3 11 1.5",
    "imp": "O 12 13.5 7.5|M0 6L8 9L6 16Z|M24 6L16 9L18 16Z|!M8 12L10 13|!M16 12L14 13|!M10 17.3L14 17.3",
    "brute": "M4 8L2 1L9 5L15 5L22 1L20 8L21 17Q20 22 12 22Q4 22 3 17Z|!M7 10L10 11.5|!M17 10L14 11.5"
    "|!M7.5 15L8.5 18L15.5 18L16.5 15",
    "giant": "M7 2L17 2Q20 3 20 9L23 14Q23 22 17 22L7 22Q1 22 1 14L4 9Q4 3 7 2Z|!O 8.5 8.5 1.7|!O 15.5 8.5 1.7"
    "|!M5.5 18.5L5.5 12.5L9 16L15 16L18.5 12.5L18.5 18.5Z",
}

_STROKE = 2.1
_CURVE_STEPS = 7


def icon(panel: Panel, name: str, x: float, y: float, size: float, colour: str, behind: str) -> None:
    """Draw an icon with its centre at (x, y)."""
    zoom = size / 24
    for stroke in ICONS[name].split("|"):
        paint, path = behind if stroke[0] == "!" else colour, stroke.removeprefix("!")
        if path[0] in "Oo":
            across, down, radius = map(float, path.split()[1:])
            fill, ring = (paint, None) if path[0] == "O" else (None, paint)
            panel.circle(x + (across - 12) * zoom, y + (down - 12) * zoom, radius * zoom, fill, ring, _STROKE * zoom)
            continue
        points = [(x + (across - 12) * zoom, y + (down - 12) * zoom) for across, down in flattened(path)]
        if path.endswith("Z"):
            panel.polygon(points, paint)
        else:
            panel.line(points, paint, _STROKE * zoom)


@functools.cache
def flattened(path: str, steps: int = _CURVE_STEPS) -> tuple[Point, ...]:
    """A path's points, with each curve cut into straight steps."""
    points: list[Point] = []
    for command, arguments in re.findall(r"([MLQC])([^A-Z]+)", path):
        numbers = [float(number) for number in arguments.split()]
        controls = list(zip(numbers[::2], numbers[1::2], strict=True))
        if command in "ML":
            points += controls
        else:
            controls.insert(0, points[-1])
            points += [_on_curve(controls, step / steps) for step in range(1, steps + 1)]
    return tuple(points)


def _on_curve(controls: list[Point], along: float) -> Point:
    degree = len(controls) - 1
    pulls = [math.comb(degree, k) * along**k * (1 - along) ** (degree - k) for k in range(degree + 1)]
    x, y = (sum(pull * value for pull, value in zip(pulls, axis, strict=True)) for axis in zip(*controls, strict=True))
    return x, y
