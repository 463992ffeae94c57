"""Lets Ctrl-C stop a run only at moments when no answer can be lost."""

import signal
import threading
from collections.abc import Callable
from types import FrameType
from typing import Any, Self


class InterruptGate:
    """Within the `with` block, Ctrl-C waits for the next `call`. A second one does not wait."""

    def __init__(self) -> None:
        self._open = False
        self._waiting = False
        self._installed = False

    def __enter__(self) -> Self:
        self._installed = (
            threading.current_thread() is threading.main_thread()
            and signal.getsignal(signal.SIGINT) is signal.default_int_handler
        )
        if self._installed:
            signal.signal(signal.SIGINT, self._handle)
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        if self._installed:
            signal.signal(signal.SIGINT, signal.default_int_handler)
        if self._waiting and error_type is None:
            raise KeyboardInterrupt

    def call(self, function: Callable[[Any], Any], argument: Any) -> Any:
        """Call a function that may be interrupted."""
        self._open = True
        try:
            if self._waiting:
                raise KeyboardInterrupt
            return function(argument)
        finally:
            self._open = self._waiting = False

    def _handle(self, _signal: int, _frame: FrameType | None) -> None:
        if self._open or self._waiting:
            raise KeyboardInterrupt
        self._waiting = True
