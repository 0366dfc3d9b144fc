"""Keeps other sites' pages away from the server, and requests small."""

import ipaddress
from urllib.parse import urlsplit

from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse, Response
from starlette.middleware.base import RequestResponseEndpoint
from starlette.middleware.body_limit import RequestBodyLimitMiddleware

MOST_REQUEST_BYTES = 1024 * 1024

_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_EVERY_ADDRESS = ("0.0.0.0", "::")
_HEADERS = {
    "content-security-policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cache-control": "no-store",
}


def guard(app: FastAPI, address: str) -> None:
    """Guard an app that listens on this address."""
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=MOST_REQUEST_BYTES)

    @app.middleware("http")
    async def check(request: Request, answer: RequestResponseEndpoint) -> Response:
        host, kind = request.headers.get("host", ""), request.headers.get("content-type", "")
        if not _is_ours(host, address.lower()):
            response = _refusal(403, "that Host is not this server's; use the address that it printed")
        elif request.headers.get("origin", f"http://{host}") != f"http://{host}":
            response = _refusal(403, "requests from other sites' pages are refused")
        elif request.method == "POST" and kind.split(";")[0].strip() != "application/json":
            # A form on another site cannot send JSON, even from a browser that leaves Origin out.
            response = _refusal(415, "a request's body must be application/json")
        elif (response := await answer(request)).status_code == 413:
            response = _refusal(413, f"a request may be at most {MOST_REQUEST_BYTES // 1024:,} KiB")
        response.headers.update(_HEADERS)
        return response


def _refusal(status: int, reason: str) -> Response:
    return JSONResponse({"error": reason}, status)


def _is_ours(host: str, address: str) -> bool:
    """Any port will do, since a tunnel may change it. Another site can point a name at us, but not a number."""
    try:
        name = urlsplit(f"//{host}").hostname or ""
        if "@" in host or "/" in host:
            return False
        return name in (*_LOOPBACK, address) or (address in _EVERY_ADDRESS and bool(ipaddress.ip_address(name)))
    except ValueError:
        return False
