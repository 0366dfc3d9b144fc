"""The games that a server holds."""

import contextlib
import secrets
import threading
from collections.abc import Iterator
from typing import Any

from stormagents.play.insight import Adviser
from stormagents.play.sitting import Sitting
from stormagents.play.views import view
from stormenv.io import InputError

MOST_TABLES = 32
_REPLY_SECONDS = 0.05


class NoTable(InputError):
    pass


class Stale(InputError):
    pass


class Table:
    """A sitting that several requests may reach at once."""

    def __init__(self, sitting: Sitting) -> None:
        self.id = secrets.token_urlsafe(12)
        self.sitting = sitting
        self.lock = threading.RLock()
        self._advisers: dict[str, Adviser] = {}

    @contextlib.contextmanager
    def at_revision(self, revision: int) -> Iterator[Sitting]:
        with self.lock:
            if revision != self.sitting.revision:
                raise Stale("the game has moved on since that was asked, so nothing was changed")
            yield self.sitting

    def view(self, stop: int | None = None) -> dict[str, Any]:
        with self.lock:
            return {"id": self.id, **view(self.sitting, stop)}

    def replied(self) -> dict[str, Any]:
        """The view once agents have had a moment to move. The page asks again while any has yet to."""
        with self.lock:
            try:
                self.sitting.let_agents_play(_REPLY_SECONDS)
            except InputError as error:
                return self.view() | {"fault": str(error)}
            return self.view()

    def adviser(self, name: str) -> Adviser:
        if name not in self._advisers:
            self._advisers[name] = Adviser(self.sitting.roster, name, self.sitting.game)
        return self._advisers[name]


class Tables:
    """Past MOST_TABLES, the one longest unused is dropped. Its page keeps a copy, from which it opens it again."""

    def __init__(self) -> None:
        self._tables: dict[str, Table] = {}
        self._lock = threading.Lock()

    def add(self, sitting: Sitting) -> Table:
        table = Table(sitting)
        with self._lock:
            self._tables[table.id] = table
            if len(self._tables) > MOST_TABLES:
                del self._tables[next(iter(self._tables))]
        return table

    def __getitem__(self, table_id: str) -> Table:
        with self._lock:
            if table_id not in self._tables:
                raise NoTable("the server no longer has that game")
            self._tables[table_id] = table = self._tables.pop(table_id)
            return table
