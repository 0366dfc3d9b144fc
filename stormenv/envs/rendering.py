"""The render modes of both faces."""

from typing import Any

import gymnasium

from stormenv.core.errors import InputError, shown, suggest
from stormenv.core.state import State

RENDER_MODES = ["ansi"]
RENDER_FPS = 4


class Renderer:
    def __init__(self, mode: str | None) -> None:
        if mode is not None and mode not in RENDER_MODES:
            raise InputError(f"render_mode: there is no mode {shown(mode)}; {suggest(mode, RENDER_MODES)}")
        self.mode = mode

    def render(self, state: State) -> Any:
        if self.mode is None:
            gymnasium.logger.warn("render() does nothing: make the environment with a render_mode")
            return None
        return state.describe()

    def close(self) -> None:
        """Text holds nothing open."""
