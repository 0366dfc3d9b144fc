"""Keeps strangers and other sites' pages away from the server, and requests small."""

import re
import secrets

from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse, RedirectResponse, Response
from starlette.middleware.base import RequestResponseEndpoint
from starlette.middleware.body_limit import RequestBodyLimitMiddleware

MOST_REQUEST_BYTES = 1024 * 1024

_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_HEADERS = {
    "content-security-policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cache-control": "no-store",
}


def guard(app: FastAPI, address: str, token: str) -> None:
    """Guard an app that listens on this address.

    With a token, each request needs it: first in the link, and from then on in a cookie. Without one, a request must
    name this machine, since another site could point its own name at 127.0.0.1.
    """
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=MOST_REQUEST_BYTES)

    def is_token(text: str) -> bool:
        return secrets.compare_digest(text.encode(), token.encode())

    @app.middleware("http")
    async def check(request: Request, answer: RequestResponseEndpoint) -> Response:
        host, kind = request.headers.get("host", ""), request.headers.get("content-type", "")
        name = re.sub(r":\d+$", "", host).strip("[]").lower()  # any port will do, since a tunnel may change it
        cookie = f"stormenv-{request.url.port}"  # a browser shares cookies among the ports of a host
        if token and is_token(request.query_params.get("token", "")):
            response: Response = RedirectResponse("/", 303)
            response.set_cookie(cookie, token, httponly=True)
        elif token and not is_token(request.cookies.get(cookie, "")):
            response = _refusal(403, "open the whole link that `stormenv play` printed, with its token")
        elif not token and name not in (*_LOOPBACK, address.lower()):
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
