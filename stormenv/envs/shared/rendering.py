"""The render modes of every face."""

from typing import Any

import gymnasium

from stormenv.core.game import State
from stormenv.drawing import picture
from stormenv.drawing.window import NoWindow, Window
from stormenv.io import InputError, short_repr, suggest

RENDER_MODES = ["ansi", "rgb_array", "human"]
RENDER_FPS = 4


class Renderer:
    """`human` is a window. Where there can be none, it says why once and prints the text board."""

    def __init__(self, mode: str | None) -> None:
        if mode is not None and mode not in RENDER_MODES:
            raise InputError(f"render_mode: there is no mode {short_repr(mode)}; {suggest(mode, RENDER_MODES)}")
        self.mode = mode
        self._window: Window | None = None
        self._prints = False

    def render(self, state: State, seat: int | None = None) -> Any:
        if self.mode is None:
            gymnasium.logger.warn("render() does nothing: make the environment with a render_mode")
            return None
        if self.mode == "ansi":
            return state.describe(seat)
        if self.mode == "rgb_array":
            return picture(state, seat=seat)
        if window := self._open_window(state.game.name):
            window.show(picture(state, seat=seat))
        else:
            print(state.describe(seat), end="\n\n")
        return None

    def close(self) -> None:
        if self._window:
            self._window.close()
            self._window = None

    def _open_window(self, title: str) -> Window | None:
        if self._window is None and not self._prints:
            try:
                self._window = Window(title, RENDER_FPS)
            except NoWindow as reason:
                gymnasium.logger.warn("render_mode 'human' prints the board as text, because %s", reason)
                self._prints = True
        return self._window

    def __reduce__(self) -> tuple[Any, ...]:
        # A copy opens a window of its own.
        return Renderer, (self.mode,)
