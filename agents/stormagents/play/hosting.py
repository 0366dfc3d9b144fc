"""The games that a server holds."""

import contextlib
import functools
import secrets
import threading
from collections.abc import Iterator
from typing import Any

from cachetools import LRUCache

from stormagents.play.live_game import LiveGame
from stormagents.play.prospects import Forecaster
from stormagents.play.reviewing import BackgroundReview, Review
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
        self.forecaster = functools.cache(functools.partial(Forecaster, live.roster, live.game))
        self._reviews: dict[tuple[int, ...], BackgroundReview] = {}

    @contextlib.contextmanager
    def at_revision(self, revision: int) -> Iterator[LiveGame]:
        with self.lock:
            if revision != self.live.revision:
                raise Stale("the game has moved on since that was asked, so nothing was changed")
            yield self.live

    def view(self, stop: int | None = None, known: str = "") -> dict[str, Any]:
        with self.lock:
            return {"id": self.id, **view(self.live, stop, known)}

    def replied(self, known: str = "") -> dict[str, Any]:
        """The view once agents have had a moment to move. The page asks again while any has yet to."""
        with self.lock:
            try:
                self.live.let_agents_play(_REPLY_SECONDS)
            except InputError as error:
                return self.view(None, known) | {"fault": str(error)}
            return self.view(None, known)

    def review(self, revision: int, seats: list[int]) -> dict[str, Any]:
        """How the review of these seats stands. It is begun if need be, and any other that is running is given up."""
        with self.at_revision(revision) as live:
            key = (revision, *seats)
            for other, running in self._reviews.items():
                running.is_given_up |= other != key and "mistakes" not in running.status()
            self._reviews = {other: each for other, each in self._reviews.items() if not each.is_given_up}
            if key not in self._reviews:
                self._reviews[key] = BackgroundReview(Review(live, seats))
            return self._reviews[key].status()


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
