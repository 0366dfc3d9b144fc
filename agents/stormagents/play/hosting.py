"""The games that a server holds, in memory and on disk."""

import contextlib
import functools
import re
import secrets
import threading
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from cachetools import LRUCache

from stormagents.play.live_game import LiveGame, state_folder
from stormagents.play.prospects import Forecaster
from stormagents.play.reviewing import BackgroundReview, Review
from stormagents.play.roster import Roster
from stormagents.play.views import cover, view
from stormenv.io import InputError, require
from stormenv.replays import read_replay

MOST_GAMES = 32
_REPLY_SECONDS = 0.05
_ID = re.compile(r"[0-9a-f]{20}")


class NotHosted(InputError):
    """There is no game with that id."""


class Stale(InputError):
    """The request was made about an earlier position."""


class Unclaimed(InputError):
    """The request comes from a page that does not hold the screen."""


class HostedGame:
    """A live game that several requests may reach at once.

    Where people share a screen and have secrets, a hand-over issues a *claim*, which each later request must bring.
    A page holds it in memory alone, so a reloaded page or a second tab is sent only the cover.
    """

    def __init__(self, live: LiveGame, path: Path) -> None:
        self.id, self.live, self._path = path.stem, live, path
        self.lock = threading.RLock()
        self.forecaster = functools.cache(functools.partial(Forecaster, live.roster, live.game))
        self._claim = secrets.token_hex(16)
        self._reviews: dict[tuple[int, ...], BackgroundReview] = {}

    @contextlib.contextmanager
    def reading(self, claim: str, revision: int | None = None) -> Iterator[LiveGame]:
        """Lock the game for a request, unless it lacks the claim or names another revision."""
        with self.lock:
            if not self._admits(claim):
                raise Unclaimed("this screen has not been claimed, so nothing was shown or changed")
            self._require_revision(revision)
            yield self.live

    def view(self, claim: str = "", stop: int | None = None, known: str = "") -> dict[str, Any]:
        """The view of a position or, for a page without the claim, the cover."""
        with self.lock:
            shown = {"claim": claim, **view(self.live, stop, known)} if self._admits(claim) else cover(self.live)
            return {"id": self.id, **shown}

    def hand_over(self, revision: int, seat: int | None) -> dict[str, Any]:
        """Give the screen to a person. Any earlier claim lapses."""
        with self.lock:
            self._require_revision(revision)
            self.live.hand_over(seat)
            self._claim = secrets.token_hex(16)
            return self.view(self._claim)

    def replied(self, claim: str = "", known: str = "") -> dict[str, Any]:
        """The view once agents have had a moment to move. The page asks again while any has yet to."""
        with self.lock:
            fault = ""
            try:
                self.live.let_agents_play(_REPLY_SECONDS)
            except InputError as error:
                fault = str(error)
            self.store()
            return self.view(claim, None, known) | {"fault": fault}

    def store(self) -> None:
        """Write the game to its file. A folder that cannot be written to stops no game."""
        try:
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.live.replay(revision=self.live.revision, origin=self.live.origin).save(self._path)
        except OSError:
            advice = "save yours before you stop the server"
            warnings.warn(f"games cannot be kept in {self._path.parent}, so {advice}", stacklevel=1)

    def review(self, seats: list[int]) -> dict[str, Any]:
        """The status of the review of these seats. If it has not begun, it begins in place of any that is running."""
        key, review = (self.live.revision, *seats), Review(self.live, seats)
        if key not in self._reviews or self._reviews[key].is_cancelled:
            self.cancel_reviews()
            self._reviews[key] = BackgroundReview(review)
        return self._reviews[key].status()

    def cancel_reviews(self) -> None:
        for review in self._reviews.values():
            review.cancel()

    def _require_revision(self, revision: int | None) -> None:
        if revision not in (None, self.live.revision):
            raise Stale("the game has moved on since that was asked, so nothing was changed")

    def _admits(self, claim: str) -> bool:
        return not self.live.is_shared or secrets.compare_digest(claim.encode(), self._claim.encode())


class HostedGames:
    """The MOST_GAMES that were used last are in memory. Any other is read from its file, as after a restart."""

    def __init__(self, roster: Roster) -> None:
        self._roster, self.folder = roster, state_folder() / "page"
        self._games: LRUCache[str, HostedGame] = LRUCache(MOST_GAMES)
        self._lock = threading.Lock()

    def add(self, live: LiveGame) -> HostedGame:
        hosted = HostedGame(live, self.folder / f"{secrets.token_hex(10)}.yaml")
        hosted.store()
        with self._lock:
            self._games[hosted.id] = hosted
        return hosted

    def __getitem__(self, key: str) -> HostedGame:
        with self._lock:
            if key not in self._games:
                self._games[key] = self._restored(key)
            return self._games[key]

    def _restored(self, key: str) -> HostedGame:
        path = self.folder / f"{key}.yaml"
        if not (_ID.fullmatch(key) and path.is_file()):
            raise NotHosted("the server no longer has that game")
        replay = read_replay(path)
        live, revision = LiveGame.of_replay(self._roster, replay), replay.notes.get("revision")
        require(isinstance(revision, int), f"{path} has no revision among its notes; open it as a replay")
        live.revision = live.branch = replay.notes["revision"]
        live.origin = str(replay.notes.get("origin", ""))
        return HostedGame(live, path)
