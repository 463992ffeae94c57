"""A page and four calls over a journal. It needs the extra `s2learn[serve]`."""

from importlib.util import find_spec

if not (find_spec("starlette") and find_spec("uvicorn")):
    raise ImportError("serving needs Starlette and Uvicorn: install the extra s2learn[serve]")

from s2learn.web.server import serve

__all__ = ["serve"]
