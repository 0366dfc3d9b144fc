"""A window that shows pictures, where there is pygame and a screen."""

import os
from typing import Any

from stormenv.jit import Array

_UNSEEN_DRIVERS = ("dummy", "offscreen")


class NoWindow(Exception):
    """Why a window cannot be opened."""


class Window:
    def __init__(self, title: str, fps: int) -> None:
        os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
        try:
            import pygame
        except ImportError:
            raise NoWindow("a window needs pygame-ce, which is in stormenv's `play` extra") from None
        try:
            pygame.display.init()
        except pygame.error as error:
            raise NoWindow(f"there is no screen ({error})") from None
        if pygame.display.get_driver() in _UNSEEN_DRIVERS and "SDL_VIDEODRIVER" not in os.environ:
            raise NoWindow("there is no screen")
        self._pygame, self._title, self._fps = pygame, title, fps
        self._clock = pygame.time.Clock()
        self._window: Any = None
        self._closed = False

    def show(self, pixels: Array) -> None:
        """Show a picture, at no more than the window's frame rate. Once the user closes it, nothing is shown."""
        pygame, size = self._pygame, (pixels.shape[1], pixels.shape[0])
        if self._closed:
            return
        pygame.display.init()
        if self._window is None or self._window is not pygame.display.get_surface():
            self._window = pygame.display.set_mode(size)
            pygame.display.set_caption(self._title)
        self._window.blit(pygame.image.frombuffer(pixels.tobytes(), size, "RGB"), (0, 0))
        pygame.display.flip()
        self._clock.tick(self._fps)
        if any(event.type == pygame.QUIT for event in pygame.event.get()):
            self.close()

    def close(self) -> None:
        self._closed = True
        self._pygame.display.quit()
