"""The games that a server holds."""

import contextlib
import functools
import secrets
import threading
from collections.abc import Iterator
from typing import Any

from cachetools import LRUCache

from stormagents.play.insight import Adviser
from stormagents.play.live_game import LiveGame
from stormagents.play.views import view
from stormenv.io import InputError

MOST_GAMES = 32
_REPLY_SECONDS = 0.05


class NotHosted(InputError):
    pass


class Stale(InputError):
    pass


class HostedGame:
    """A live game that several requests may reach at once."""

    def __init__(self, live: LiveGame) -> None:
        self.id = secrets.token_urlsafe(12)
        self.live = live
        self.lock = threading.RLock()
        self.adviser = functools.cache(functools.partial(Adviser, live.roster, live.game))

    @contextlib.contextmanager
    def at_revision(self, revision: int) -> Iterator[LiveGame]:
        with self.lock:
            if revision != self.live.revision:
                raise Stale("the game has moved on since that was asked, so nothing was changed")
            yield self.live

    def view(self, stop: int | None = None) -> dict[str, Any]:
        with self.lock:
            return {"id": self.id, **view(self.live, stop)}

    def replied(self) -> dict[str, Any]:
        """The view once agents have had a moment to move. The page asks again while any has yet to."""
        with self.lock:
            try:
                self.live.let_agents_play(_REPLY_SECONDS)
            except InputError as error:
                return self.view() | {"fault": str(error)}
            return self.view()


class HostedGames:
    """Past MOST_GAMES, the one longest unused is dropped. Its page keeps a copy, from which it opens it again."""

    def __init__(self) -> None:
        self._games: LRUCache[str, HostedGame] = LRUCache(MOST_GAMES)
        self._lock = threading.Lock()

    def add(self, live: LiveGame) -> HostedGame:
        hosted = HostedGame(live)
        with self._lock:
            self._games[hosted.id] = hosted
        return hosted

    def get(self, key: str) -> HostedGame | None:
        with self._lock:
            return self._games.get(key)

    def __getitem__(self, key: str) -> HostedGame:
        if (hosted := self.get(key)) is None:
            raise NotHosted("the server no longer has that game")
        return hosted
