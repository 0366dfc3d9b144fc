"""Scenes as SVG. There is no script, style sheet or link in it, and text stays text."""

import re
from html import escape

from stormenv.drawing.colours import BACKDROP
from stormenv.drawing.scene import BASELINE, Box, Panel, Path, Scene, Text, text_width

_NOT_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")
_SQUEEZE = 'lengthAdjust="spacingAndGlyphs"'


def scene_svg(scene: Scene) -> str:
    parts, left = [f'<rect width="100%" height="100%" fill="{BACKDROP}"/>'], 0
    for panel in scene.panels:
        parts.append(f'<g transform="translate({left})">{_shapes(panel)}</g>')
        left += panel.width
    return _document(scene.width, scene.height, "".join(parts))


def panel_svg(panel: Panel) -> str:
    """One panel, with no background."""
    return _document(panel.width, panel.height, _shapes(panel))


def _document(width: int, height: int, body: str) -> str:
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" '
        'font-family="Helvetica, Arial, Liberation Sans, sans-serif" stroke-linecap="round" stroke-linejoin="round">'
        f"{body}</svg>"
    )


def _shapes(panel: Panel) -> str:
    return "".join(map(_element, panel.shapes))


def _element(shape: Box | Path | Text) -> str:
    paint = f'fill="{escape(shape.fill or "none")}"'
    if isinstance(shape, Text):
        place = f'x="{shape.x:.1f}" y="{shape.y + BASELINE * shape.size:.1f}" text-anchor="{shape.align}"'
        weight = ' font-weight="bold"' if shape.bold else ""
        if len(shape.words) > 2 and shape.words.isascii():  # a wider typeface, such as DejaVu, must fit the same room
            place += f' textLength="{text_width(shape.words, shape.size, shape.bold):.1f}" {_SQUEEZE}'
        words = escape(_NOT_XML.sub(" ", shape.words))
        return f'<text {place} font-size="{shape.size:.1f}"{weight} {paint}>{words}</text>'
    if shape.stroke:
        paint += f' stroke="{escape(shape.stroke)}" stroke-width="{shape.weight:.1f}"'
    if isinstance(shape, Box):
        x, y, width, height = shape.rect
        size = f'width="{width:.1f}" height="{height:.1f}" rx="{shape.radius:.1f}"'
        return f'<rect x="{x:.1f}" y="{y:.1f}" {size} {paint}/>'
    points = " ".join(f"{x:.1f},{y:.1f}" for x, y in shape.points)
    return f'<{"polygon" if shape.fill else "polyline"} points="{points}" {paint}/>'
