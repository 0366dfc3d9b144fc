"""Keeps other sites' pages away from the server, and requests small."""

import ipaddress
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MOST_REQUEST_BYTES = 1024 * 1024

_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_EVERY_ADDRESS = ("0.0.0.0", "::")
_HEADERS = [
    (b"content-security-policy", b"default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
    (b"cache-control", b"no-store"),
]


class Guard:
    def __init__(self, app: ASGIApp, host: str) -> None:
        self.app, self.host = app, host.lower()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", ()), *_HEADERS]
            await send(message)

        async def refuse(status: int, reason: str) -> None:
            await JSONResponse({"error": reason}, status)(scope, receive, send_with_headers)

        headers = Headers(scope=scope)
        host = headers.get("host", "")
        if not self._is_ours(host):
            return await refuse(403, "that Host is not this server's; use the address that it printed")
        if headers.get("origin", f"http://{host}") != f"http://{host}":
            return await refuse(403, "requests from other sites' pages are refused")
        # A form on another site cannot send JSON, even from a browser that leaves Origin out.
        if scope["method"] == "POST" and headers.get("content-type", "").split(";")[0].strip() != "application/json":
            return await refuse(415, "a request's body must be application/json")

        body, more = bytearray(), True
        while more:
            message = await receive()
            body += message.get("body", b"")
            more = message.get("more_body", False)
            if len(body) > MOST_REQUEST_BYTES:
                return await refuse(413, f"a request may be at most {MOST_REQUEST_BYTES // 1024:,} KiB")
        unread: list[Message] = [{"type": "http.request", "body": bytes(body)}]

        async def receive_again() -> Message:
            return unread.pop() if unread else await receive()

        return await self.app(scope, receive_again, send_with_headers)

    def _is_ours(self, host: str) -> bool:
        """Any port will do, since a tunnel may change it. Another site can point a name at us, but not a number."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
            if "@" in host or "/" in host:
                return False
            return name in (*_LOOPBACK, self.host) or (self.host in _EVERY_ADDRESS and bool(ipaddress.ip_address(name)))
        except ValueError:
            return False
