"""Pictures of positions. A game draws one `Scene`, which becomes pixels, SVG or a frame of an animation."""

import os
import pkgutil
from collections.abc import Iterable

import numpy as np

from stormenv.core.constants import CHANCE
from stormenv.core.game import State
from stormenv.drawing.parts import typewritten
from stormenv.drawing.raster import animate, rasterise
from stormenv.drawing.scene import Form, Guide, Panel, Part, Rect, Scene
from stormenv.drawing.vector import scene_svg
from stormenv.io import InputError, check_outputs, require_type, short_repr, write_atomically
from stormenv.jit import Array

__all__ = ["Form", "Guide", "Panel", "Part", "Rect", "Scene", "picture", "scene_of", "svg", "write_gif"]

MOST_FRAMES = 300


def scene_of(state: State, *, seat: int | None = None) -> Scene:
    """The game's drawing of the position, or its `describe()` if the game has no drawing.

    Like each function here, it shows what `seat` may know, or without a seat everything.
    """
    require_type(state, State, "a State")
    definition, viewer = state.game.definition, state.game.checked_viewer(seat)
    if definition.draw is None:
        return Scene([typewritten(state.describe(viewer))])
    draw = pkgutil.resolve_name(definition.draw) if isinstance(definition.draw, str) else definition.draw
    return draw(state, viewer) if definition.secrets else draw(state)


def picture(state: State, scale: float = 1.0, *, seat: int | None = None) -> Array:
    """(height, width, 3) bytes of red, green and blue. Every position of one game has the same size."""
    return np.array(rasterise(scene_of(state, seat=seat), _checked("scale", scale, 0.1, 4)))


def svg(state: State, *, seat: int | None = None) -> str:
    """The picture as SVG text. It is what a `State` shows in Jupyter."""
    return scene_svg(scene_of(state, seat=seat))


State._repr_svg_ = svg  # type: ignore[attr-defined]  # set here, since the core cannot import drawing


def write_gif(
    states: Iterable[State],
    path: str | os.PathLike[str],
    *,
    scale: float = 0.75,
    seconds: float = 0.5,
    seat: int | None = None,
) -> None:
    """Animate positions, `seconds` apart. Chance nodes are skipped, and a long game is thinned to MOST_FRAMES."""
    scale, seconds = _checked("scale", scale, 0.1, 2), _checked("seconds", seconds, 0.02, 60)
    check_outputs({"path": path})
    require_type(states, Iterable, "states, such as `replay.states()`")
    given = [_copy_of(state) for state in states]
    if not given:
        raise InputError("there are no positions to animate")
    frames = [state for state in given[:-1] if state.to_move != CHANCE] + given[-1:]
    kept = np.linspace(0, len(frames) - 1, min(len(frames), MOST_FRAMES)).round().astype(int)
    write_atomically(path, animate([scene_of(frames[index], seat=seat) for index in kept], scale, seconds))


def _copy_of(state: State) -> State:
    require_type(state, State, "states, such as `replay.states()`")
    return state.clone()


def _checked(name: str, value: float, low: float, high: float) -> float:
    if not isinstance(value, int | float) or not low <= value <= high:
        raise InputError(f"{name} must be a number from {low} to {high}, not {short_repr(value)}")
    return value
