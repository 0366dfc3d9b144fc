"""Running the server."""

import contextlib
import errno
import ipaddress
import os
import secrets
import socket
import sys
import threading
import webbrowser

import uvicorn

from stormagents.play.live_game import LiveGame
from stormagents.play.lobby import Lobby
from stormagents.play.routes import make_app
from stormagents.play.views import view
from stormenv.io import InputError


def serve(lobby: Lobby, opened: LiveGame | None, host: str, port: int, *, browser: bool) -> None:
    with listen(host, port) as listener:
        bound, port = listener.getsockname()[:2]
        address = ipaddress.ip_address(bound)
        token = "" if address.is_loopback else secrets.token_urlsafe(24)
        app = make_app(lobby, opened, host, token)
        link = _link({"0.0.0.0": "127.0.0.1", "::": "::1"}.get(bound, host), port, token)
        print(f"Play at {link} (Ctrl-C stops the server)", flush=True)
        if address.is_unspecified:
            print(f"From another machine: {_link(socket.gethostname(), port, token)}", flush=True)
        if opened is None:
            threading.Thread(target=_warm_up, args=(lobby,), daemon=True).start()
        if browser and _has_screen():
            threading.Thread(target=webbrowser.open, args=(link,), daemon=True).start()
        config = uvicorn.Config(app, log_level="warning", ws="none", lifespan="off", timeout_graceful_shutdown=2)
        with contextlib.suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


def listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, UnicodeError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise InputError(f"port {port} is in use; choose another with --port, or any free one with 0") from None
        raise InputError(f"cannot listen on {host} port {port}: {getattr(error, 'strerror', error)}") from None
    # Connections inherit this. Without it a reply's body waits some 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _link(host: str, port: int, token: str) -> str:
    name = f"[{host}]" if ":" in host else host
    return f"http://{name}:{port}/" + (f"?token={token}" if token else "")


def _has_screen() -> bool:
    """Without one, `webbrowser` would start a text browser in the server's terminal."""
    return sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))


def _warm_up(lobby: Lobby) -> None:
    """Load the first game and its opponent, compiling them if need be, while the person reads the form."""
    with contextlib.suppress(InputError):  # it is told again when a game starts
        game, opponent = lobby.game, lobby.roster.names(lobby.game)[0]
        if opponent not in lobby.roster.named:
            live = LiveGame.start(lobby.roster, game, [opponent] * game.num_players)
            live.let_agents_play()
            view(live)
