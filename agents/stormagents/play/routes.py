"""The page and the requests that it makes. They are private to the page, and may change with any release."""

import secrets
from pathlib import Path
from typing import Annotated, Any

from fastapi import FastAPI, Query, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, Response
from pydantic import BaseModel, ConfigDict, Field

from stormagents.play.graph import graph
from stormagents.play.guard import guard
from stormagents.play.hosting import HostedGames, NotHosted, Stale, Unclaimed
from stormagents.play.insight import advice
from stormagents.play.live_game import LiveGame
from stormagents.play.lobby import Lobby, typed_game
from stormagents.play.prospects import amounts
from stormenv.core.constants import MAX_SEATS
from stormenv.drawing.vector import panel_svg
from stormenv.io import InputError, short_repr
from stormenv.replays import Replay

_STATIC = Path(__file__).with_name("static")
# Spelt out because Windows' registry can give scripts a type that browsers refuse.
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_GRAPH_SECONDS = 0.25

Json = dict[str, Any]
Name = Annotated[str, Field(max_length=4096)]
Short = Annotated[str, Query(max_length=40)]
Seats = Annotated[list[Name], Field(max_length=MAX_SEATS)]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class Setup(Body):
    game: Name
    options: Annotated[dict[Name, str], Field(max_length=64)] = {}


class NewGame(Setup):
    seats: Seats
    seed: Name = ""


class Upload(Body):
    text: str
    name: Name = "the file"


class Change(Body):
    revision: int
    warned: bool = False
    """The person has been told how this could show it a secret."""


class HandOver(Change):
    seat: int | None = None


class Moves(Change):
    moves: Annotated[list[Name], Field(min_length=1, max_length=128)]


class TakeOver(Change):
    at: int
    seats: Seats


class Reviewed(Change):
    seats: Annotated[list[int], Field(min_length=1, max_length=MAX_SEATS)]


def make_app(lobby: Lobby, opened: LiveGame | None = None, host: str = "127.0.0.1", token: str = "") -> FastAPI:
    """`opened` is a game for the page to show first."""
    app, games = FastAPI(openapi_url=None), HostedGames(lobby.roster)
    guard(app, host, token)
    app.add_exception_handler(InputError, _refusal)
    app.add_exception_handler(RequestValidationError, _refusal)
    first_game, run = games.add(opened).id if opened else None, secrets.token_hex(8)
    files = {file.name: file for file in _STATIC.iterdir() if file.suffix in _MEDIA_TYPES}

    @app.get("/")
    @app.get("/static/{name}")
    def static(name: str = "index.html") -> Response:
        if name not in files:
            return JSONResponse({"error": "there is no such file"}, 404)
        return Response(files[name].read_bytes(), media_type=_MEDIA_TYPES[files[name].suffix])

    @app.get("/api/lobby")
    def first_form() -> Json:
        return lobby.first_form() | {"table": first_game, "run": run}

    @app.post("/api/lobby")
    def form(setup: Setup) -> Json:
        return lobby.form(typed_game(setup.game, setup.options), setup.options)

    @app.post("/api/tables")
    def start(new: NewGame) -> Json:
        game = typed_game(new.game, new.options)
        return games.add(LiveGame.start(lobby.roster, game, new.seats, _seed(new.seed))).replied()

    @app.post("/api/replays")
    def open_replay(upload: Upload) -> Json:
        return games.add(LiveGame.of_replay(lobby.roster, Replay.loads(upload.text, upload.name[:100]))).view()

    _add_game_routes(app, games)
    _add_insight_routes(app, games)
    return app


def _add_game_routes(app: FastAPI, games: HostedGames) -> None:
    @app.get("/api/tables/{key}")
    def view(key: str, at: int | None = None, claim: Short = "", known: Short = "") -> Json:
        return games[key].view(claim, at, known)

    @app.get("/api/tables/{key}/replay")
    def save(key: str, warned: bool = False, claim: Short = "") -> Json:
        with games[key].reading(claim) as live:
            if live.is_shared and not live.is_over:
                raise InputError("The file would show you the others' secrets. The game is kept under Earlier games.")
            _require_warning(live, "save", warned)
            return {"text": live.replay().dumps()}

    @app.post("/api/tables/{key}/moves")
    def move(key: str, change: Moves, claim: Short = "", known: Short = "") -> Json:
        with games[key].reading(claim, change.revision) as live:
            live.play(change.moves)
            return games[key].replied(claim, known)

    @app.post("/api/tables/{key}/replies")
    def reply(key: str, change: Change, claim: Short = "", known: Short = "") -> Json:
        with games[key].reading(claim, change.revision):
            return games[key].replied(claim, known)

    @app.post("/api/tables/{key}/hand-over")
    def hand_over(key: str, change: HandOver) -> Json:
        return games[key].hand_over(change.revision, change.seat)

    @app.post("/api/tables/{key}/undo")
    def undo(key: str, change: Change, claim: Short = "") -> Json:
        with games[key].reading(claim, change.revision) as live:
            _require_warning(live, "undo", change.warned)
            live.undo()
            games[key].store()
            return games[key].view(claim)

    @app.post("/api/tables/{key}/take-over")
    def take_over(key: str, change: TakeOver, claim: Short = "") -> Json:
        with games[key].reading(claim, change.revision) as live:
            _require_warning(live, "take_over", change.warned)
            copy = live.taken_over(change.at, change.seats)
        copy.origin = key
        return games.add(copy).replied()


def _add_insight_routes(app: FastAPI, games: HostedGames) -> None:
    """These hold a game's lock only to read it, so that a slow opinion delays no move."""

    @app.get("/api/tables/{key}/opinions")
    def opinions(key: str, agent: str, at: int, claim: Short = "") -> Json:
        with games[key].reading(claim) as live:
            node, viewer = live.nodes[live.node_at(at)], live.viewer
        given = advice(live.roster, agent, node, viewer)
        return given._asdict() | {"opinions": [opinion._asdict() for opinion in given.opinions]}

    @app.get("/api/tables/{key}/prospects")
    def prospects(key: str, at: int, claim: Short = "") -> Json:
        forecaster = games[key].forecaster()
        with games[key].reading(claim) as live:
            here, viewer = live.nodes[live.node_at(at)].state, live.viewer
            states = [live.nodes[node].state for node in live.stops]
        now = forecaster.prospects([here], viewer)[0]
        history = forecaster.history(states, viewer, _GRAPH_SECONDS)
        return {
            "caption": forecaster.caption,
            "now": amounts(live.game, now),
            "graph": panel_svg(graph(live.game, history.places, history.prospects, at)),
            "is_whole": history.is_whole,
        }

    @app.post("/api/tables/{key}/review")
    def review(key: str, asked: Reviewed, claim: Short = "") -> Json:
        with games[key].reading(claim, asked.revision):
            return games[key].review(asked.seats)

    @app.post("/api/tables/{key}/cancel-review")
    def cancel_review(key: str, claim: Short = "") -> Json:
        with games[key].reading(claim):
            games[key].cancel_reviews()
        return {}


def _require_warning(live: LiveGame, deed: str, warned: bool) -> None:
    if deed in live.warnings and not warned:
        raise InputError(f"this game has secrets, so that needs your word. {live.warnings[deed]}")


def _seed(typed: str) -> int | None:
    if not (text := typed.strip()):
        return None
    if not (text.isascii() and text.isdigit() and len(text) < 39):
        raise InputError(f"Seed: must be a whole number from 0 up, not {short_repr(typed)}")
    return int(text)


def _refusal(request: Request, error: Exception) -> Response:
    message = str(error)
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        message = f"{'.'.join(map(str, first['loc']))[:100]}: {first['msg']}"
    status = 404 if isinstance(error, NotHosted) else 409 if isinstance(error, Stale) else 400
    is_behind = isinstance(error, Stale | Unclaimed)
    return JSONResponse({"error": message.encode(errors="replace").decode(), "is_behind": is_behind}, status)
