"""Scenes as pixels, with Pillow alone. Pillow draws hard edges, so a scene is drawn large and then reduced."""

import functools
import io
import math
from collections.abc import Sequence

from PIL import Image, ImageDraw

from stormenv.drawing.colours import BACKDROP
from stormenv.drawing.scene import BASELINE, Box, Path, Scene, Text, font

_OVERSAMPLING = 3
_LETTER_OVERSAMPLING = 2
_BOLD_STROKE = 0.025
_PALETTE_SAMPLES = 6
_COLOURS = 127
_LAST_FRAME_MS = 3000


def rasterise(scene: Scene, scale: float = 1.0) -> Image.Image:
    size = (round(scene.width * scale) * _OVERSAMPLING, round(scene.height * scale) * _OVERSAMPLING)
    image = Image.new("RGB", size, BACKDROP)
    pen, zoom, left = ImageDraw.Draw(image), scale * _OVERSAMPLING, 0
    for panel in scene.panels:
        for shape in panel.shapes:
            if isinstance(shape, Box):
                _box(pen, shape, left, zoom)
            elif isinstance(shape, Path):
                _path(pen, shape, left, zoom)
            else:
                _text(pen, shape, left, zoom)
        left += panel.width
    return image.reduce(_OVERSAMPLING)


def animate(scenes: Sequence[Scene], scale: float, seconds: float) -> bytes:
    """A looping GIF. All frames share a palette, so that each stores only what changed."""
    samples = [rasterise(scene, scale) for scene in scenes[:: -math.ceil(len(scenes) / _PALETTE_SAMPLES)]]
    width, height = samples[0].size
    sheet = Image.new("RGB", (width, height * len(samples)))
    for row, sample in enumerate(samples):
        sheet.paste(sample, (0, row * height))
    palette = sheet.quantize(_COLOURS, Image.Quantize.MAXCOVERAGE, kmeans=1)

    frames = (rasterise(scene, scale).quantize(palette=palette, dither=Image.Dither.NONE) for scene in scenes)
    durations = [round(1000 * seconds)] * (len(scenes) - 1) + [_LAST_FRAME_MS]
    file = io.BytesIO()
    next(frames).save(file, "GIF", save_all=True, append_images=frames, duration=durations, loop=0, optimize=True)
    return file.getvalue()


def _box(pen: ImageDraw.ImageDraw, box: Box, left: float, zoom: float) -> None:
    overhang = box.weight / 2 if box.stroke else 0
    x, y, width, height = box.rect.inset(-overhang)
    x0, y0 = round((left + x) * zoom), round(y * zoom)
    corners = (x0, y0, x0 + max(0, round(width * zoom) - 1), y0 + max(0, round(height * zoom) - 1))
    weight = max(1, round(box.weight * zoom))
    if 2 * box.radius >= max(box.rect.width, box.rect.height):
        pen.ellipse(corners, box.fill, box.stroke, weight)
    else:
        radius = min((box.radius + overhang) * zoom, (min(width, height) * zoom - 4) / 2)
        pen.rounded_rectangle(corners, max(0, int(radius)), box.fill, box.stroke, weight)


def _path(pen: ImageDraw.ImageDraw, path: Path, left: float, zoom: float) -> None:
    points = [((left + x) * zoom, y * zoom) for x, y in path.points]
    if path.fill:
        pen.polygon(points, path.fill)
        points.append(points[0])
    if path.stroke:
        pen.line(points, path.stroke, max(1, round(path.weight * zoom)))
        reach = max(0, path.weight * zoom - 1) / 2
        for x, y in points:
            pen.ellipse((x - reach, y - reach, x + reach, y + reach), path.stroke)


def _text(pen: ImageDraw.ImageDraw, text: Text, left: float, zoom: float) -> None:
    size = max(1, round(text.size * zoom * _LETTER_OVERSAMPLING))
    mask, across, down = _lettering(text.words, size, text.align, text.bold)
    x, y = (left + text.x) * zoom + across, (text.y + BASELINE * text.size) * zoom + down
    pen.bitmap((round(x), round(y)), mask, text.fill)


@functools.lru_cache(maxsize=1024)
def _lettering(words: str, size: int, align: str, bold: bool) -> tuple[Image.Image, float, float]:
    """A line's mask, and where its corner lies from the anchor. The typeface has one weight, so bold is an outline."""
    words = " ".join(words.splitlines())
    anchor, stroke = {"start": "ls", "middle": "ms", "end": "rs"}[align], round(size * _BOLD_STROKE * bold)
    left, top, right, bottom = font(size).getbbox(words, anchor=anchor, stroke_width=stroke)
    mask = Image.new("L", (math.ceil(right - left) + 2, math.ceil(bottom - top) + 2))
    ImageDraw.Draw(mask).text((-left, -top), words, 255, font(size), anchor, stroke_width=stroke)
    return mask.reduce(_LETTER_OVERSAMPLING), left / _LETTER_OVERSAMPLING, top / _LETTER_OVERSAMPLING
