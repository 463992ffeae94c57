"""Lets Ctrl-C through while another library does a long sum."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

T = TypeVar("T")


def interruptibly(work: Callable[[], T]) -> T:
    """`work` must release the GIL and change nothing, since an interrupt leaves it running."""
    result: Future[T] = Future()

    def run() -> None:
        try:
            result.set_result(work())
        except Exception as error:
            result.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    while not wait([result], timeout=0.1).done:  # Windows sees no signal during an endless wait
        pass
    return result.result()
