"""Each address, and what answers at it."""

import asyncio
import json
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from html import escape
from importlib.resources import files
from string import Template
from typing import Any

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, HTMLResponse, Response
from starlette.routing import Route

from s2learn import JournalError
from s2learn.web.desk import Desk
from s2learn.web.images import Images
from s2learn.web.records import parsed
from s2learn.web.studio import Studio

MAX_BODY = 8 * 2**20
PAGE = files(__package__) / "page"
TYPES = {"css": "text/css", "js": "text/javascript", "png": "image/png", "csv": "text/csv"}
# Most particular first. The journal's errors are worth a retry, and the others are not.
STATUSES: dict[type[Exception], int] = {
    JournalError: 409,
    ChildProcessError: 503,
    ValueError: 400,
    TypeError: 400,
    OverflowError: 400,
    RecursionError: 400,
    ClientDisconnect: 400,
}


def application(
    desk: Desk, studio: Studio, images: Images | None, title: str, token: str
) -> Starlette:
    clerk = ThreadPoolExecutor(1)

    async def at_desk(work: Callable[..., Any], *arguments: Any) -> Any:
        return await asyncio.wrap_future(clerk.submit(work, *arguments))

    def posted(path: str, work: Callable[[Any], Any]) -> Route:
        async def handle(request: Request) -> Response:
            return _json(await at_desk(work, parsed(await _body_of(request))))

        return Route(path, handle, methods=["POST"])

    def made(name: str) -> Route:
        async def handle(request: Request) -> Response:
            content = await studio.make(name.replace(".", "_"))
            return Response(content, media_type=TYPES[name.rpartition(".")[2]])

        return Route(f"/page/{name}", handle)

    def shipped(name: str) -> Route:
        content = Response((PAGE / name).read_bytes(), media_type=TYPES[name.rpartition(".")[2]])
        return Route(f"/page/{name}", content, methods=["GET"])

    async def status(request: Request) -> Response:
        return _json(await at_desk(desk.status))

    async def judgement(request: Request) -> Response:
        return _json(await studio.make("judgement"))

    async def suggestions(request: Request) -> Response:
        return _json(await studio.make("suggestions", request.path_params["ask"]))

    def image(request: Request) -> Response:
        if not (path := images and images.file(request.path_params["name"])):
            raise HTTPException(404, "there is no such image in the folder")
        # An SVG may hold a script, which must not run as this origin.
        policy = "sandbox; default-src 'none'; style-src 'unsafe-inline'"
        headers = {"content-security-policy": policy, "cache-control": "private, max-age=60"}
        return FileResponse(path, headers=headers)

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        async def keep_tidy() -> None:
            while True:
                await asyncio.sleep(1)
                await at_desk(desk.tidy)

        with clerk:
            tidying = asyncio.create_task(keep_tidy())
            yield
            tidying.cancel()

    template = Template((PAGE / "index.html").read_text("utf-8"))
    routes = [
        posted("/api/ask", desk.ask),
        posted("/api/tell", desk.tell),
        posted("/api/predict", desk.predict),
        Route("/api/status", status),
        Route(
            "/",
            HTMLResponse(template.substitute(title=escape(title), token=token)),
            methods=["GET"],
        ),
        *map(shipped, ["style.css", "common.js", "hand.js", "label.js", "watch.js", "main.js"]),
        posted("/page/sync", desk.sync),
        posted("/page/audit", desk.audit),
        posted("/page/correct", desk.correct),
        Route("/page/judgement", judgement),
        Route("/page/suggestions/{ask:int}", suggestions),
        *map(made, ["classes.png", "progress.png", "predictions.csv", "history.csv"]),
        Route("/images/{name:path}", image),
    ]
    handlers: dict[Any, Any] = dict.fromkeys([*STATUSES, HTTPException], _refusal)
    return Starlette(routes=routes, exception_handlers=handlers, lifespan=lifespan)


async def _body_of(request: Request) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BODY:
            raise HTTPException(413, f"the body is over {MAX_BODY // 2**20} MiB; send it in parts")
    return bytes(body)


def _json(value: Any, status: int = 200) -> Response:
    return Response(json.dumps(value) + "\n", status, media_type="application/json")


async def _refusal(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return _json({"error": error.detail}, error.status_code)
    status = next(status for kind, status in STATUSES.items() if isinstance(error, kind))
    return _json({"error": str(error)}, status)
