"""A second process that follows the journal, so that no picture or refit holds up an ask."""

import asyncio
import multiprocessing
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import psutil
from threadpoolctl import threadpool_limits

from s2learn._core import thread_count
from s2learn.web.images import Images
from s2learn.web.views import Views

POLITENESS = 10  # as for `nice`


class Studio:
    """It starts when it is first needed, and again if it has died.

    A process pool would outlive a server that is killed. This ends when its pipe closes.
    """

    def __init__(self, journal: Path, images: Images | None) -> None:
        self._subject = journal, images
        self._courier = ThreadPoolExecutor(1)
        self._process: Any = None

    async def make(self, view: str, *arguments: Any) -> Any:
        """What the method of `Views` with this name returns."""
        return await asyncio.wrap_future(self._courier.submit(self._fetch, view, arguments))

    def _fetch(self, *order: Any) -> Any:
        if self._process is None or not self._process.is_alive():
            context = multiprocessing.get_context("spawn")
            self._pipe, theirs = context.Pipe()
            self._process = context.Process(target=_work, args=(theirs, *self._subject))
            with theirs:
                self._process.start()
        try:
            self._pipe.send(order)
            result = self._pipe.recv()
        except (EOFError, OSError):
            raise ChildProcessError("the process that draws has died; is memory short?") from None
        if isinstance(result, Exception):
            raise result
        return result

    def close(self) -> None:
        self._courier.shutdown(wait=False, cancel_futures=True)
        if self._process is not None:
            self._process.kill()


def _work(pipe: Any, journal: Path, images: Images | None) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    windows = sys.platform == "win32"
    with suppress(psutil.AccessDenied):
        psutil.Process().nice(
            vars(psutil)["BELOW_NORMAL_PRIORITY_CLASS"] if windows else POLITENESS
        )
    opened = cache(Views)
    with suppress(EOFError, ConnectionError):
        while True:
            view, arguments = pipe.recv()
            try:
                (views := opened(journal, images)).catch_up()
                with threadpool_limits(max(thread_count() // 2, 1)):
                    result = getattr(views, view)(*arguments)
            except Exception as error:
                result = error
            pipe.send(result)
