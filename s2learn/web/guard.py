"""Lets through only those who have the token, and came to this server by its own name."""

from secrets import compare_digest

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

HEADERS = {
    "content-security-policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self' blob: data:; connect-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
    "cache-control": "no-store",
}


class Guard:
    """The token is never put in a cookie, which a browser would send to every other port."""

    def __init__(self, app: ASGIApp, token: str, name: str) -> None:
        self._app = app
        self._token = token.encode()
        self._names = {"localhost", "127.0.0.1", "::1", name.lower()}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        refusal = self._refusal(Request(scope)) if scope["type"] == "http" else None
        await (refusal or self._app)(scope, receive, with_headers)

    def _refusal(self, request: Request) -> JSONResponse | None:
        host = request.headers.get("host", "").lower()
        # The port is not compared, since a tunnel may change it.
        name, _, port = host.rpartition(":")
        name = (name if port.isdecimal() else host).strip("[]")
        if name not in self._names | {request.scope["server"][0]}:
            return JSONResponse({"error": "this server does not go by that host name"}, 403)
        if request.headers.get("origin") not in (None, f"http://{host}", f"https://{host}"):
            return JSONResponse({"error": "requests from another origin are refused"}, 403)
        scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
        token = bearer if scheme.lower() == "bearer" else request.query_params.get("token", "")
        if not compare_digest(token.strip().encode(), self._token):
            error = "the token is missing or wrong; it is in the address that s2learn serve printed"
            return JSONResponse({"error": error}, 401, {"www-authenticate": "Bearer"})
        return None
