"""Listens, and hands each request to the routes."""

import re
import secrets
import socket
from contextlib import closing, suppress
from pathlib import Path

import uvicorn

import s2learn
from s2learn._types import FilePath
from s2learn.web.desk import Desk
from s2learn.web.guard import Guard
from s2learn.web.images import Images
from s2learn.web.routes import application
from s2learn.web.studio import Studio

TOKEN = re.compile(r"[\w-]{12,200}", re.ASCII)
EVERY_ADDRESS = ("0.0.0.0", "::")


def serve(
    journal: FilePath,
    *,
    port: int = 0,
    host: str = "127.0.0.1",
    images: FilePath | None = None,
    token: str | None = None,
) -> None:
    """Print the page's address, and serve it until Ctrl-C, as `s2learn serve` does.

    It starts a process for the pictures, so a script must call it under
    `if __name__ == "__main__":`.
    """
    token = secrets.token_urlsafe(24) if token is None else token
    if not TOKEN.fullmatch(token):
        raise ValueError("the token must be 12 to 200 letters, digits, hyphens or underscores")
    path, folder = Path(journal), None if images is None else Images.within(Path(images))
    with (
        _listening(host, port) as listener,
        s2learn.load(path) as learner,
        closing(Studio(path.resolve(), folder)) as studio,
    ):
        name = socket.gethostname() if host in EVERY_ADDRESS else host
        app = application(Desk(learner, folder), studio, folder, path.name, token)
        config = uvicorn.Config(
            Guard(app, token, name),
            ws="none",
            log_level="warning",
            access_log=False,  # which would hold the token
            proxy_headers=False,
            timeout_keep_alive=600,
            timeout_graceful_shutdown=3,
        )
        shown = f"[{name}]" if ":" in name else name
        print(f"http://{shown}:{listener.getsockname()[1]}/?token={token}", flush=True)
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


def _listening(host: str, port: int) -> socket.socket:
    if not host.strip():
        raise ValueError("the host is empty; give an address, or 0.0.0.0 for all of them")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise OSError(f"cannot listen on {host}, port {port}: {error.strerror}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)  # or each reply waits 40 ms
    return listener
