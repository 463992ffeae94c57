"""Turns Ctrl-C, SIGTERM and SIGHUP into a request to stop."""

import logging
import os
import signal
import threading
import time
from contextlib import suppress
from types import FrameType
from typing import Any, Self

STOP_SIGNALS = [
    int(getattr(signal, name)) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)
]
ECHO = 0.05  # seconds: a closing terminal, and the `timeout` command, send their signal twice

logger = logging.getLogger("s2learn")


class StopRequest:
    """Within the `with` block a first signal is only noted, and is raised at the end.

    A second is raised at once, and so is a first while there is `nothing_at_stake`. A signal
    that the program ignores or handles itself is left alone.
    """

    def __init__(self) -> None:
        self.signal: int | None = None
        self.forced = False
        self.nothing_at_stake = False  # as while choosing with no call in flight
        self._time = 0.0
        self._pid = os.getpid()
        self._previous: dict[int, Any] = {}

    def __enter__(self) -> Self:
        if threading.current_thread() is threading.main_thread():
            for number in STOP_SIGNALS:
                if signal.getsignal(number) in (signal.SIG_DFL, signal.default_int_handler):
                    self._previous[number] = signal.signal(number, self._handle)
        return self

    def __exit__(self, *_: object) -> None:
        for number, handler in self._previous.items():
            signal.signal(number, handler)
        if self.signal is not None and not self.forced:
            raise _exception_for(self.signal)

    def comes_within(self, seconds: float) -> bool:
        """Whether a stop is requested, now or shortly."""
        deadline = time.monotonic() + seconds
        while self.signal is None and time.monotonic() < deadline:
            time.sleep(0.005)
        return self.signal is not None

    def _handle(self, number: int, _frame: FrameType | None) -> None:
        if os.getpid() != self._pid:
            end_worker_on(number)  # a worker that was forked with this handler
        elif self.signal is None and self.nothing_at_stake:
            self.signal, self._time, self.forced = number, time.monotonic(), True
            raise _exception_for(number)
        elif self.signal is None:
            self.signal, self._time = number, time.monotonic()
            with suppress(RuntimeError):  # the signal may have come in the middle of a write
                logger.warning("finishing the calls in flight; interrupt again to abandon them")
        elif number == signal.SIGINT or time.monotonic() - self._time > ECHO:
            self.forced = True
            raise _exception_for(number)


def end_worker_on(number: int) -> None:
    """SIGTERM is how a pool ends its workers. The other signals are for the run to act on."""
    if number == signal.SIGTERM:
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)


def _exception_for(number: int) -> BaseException:
    return KeyboardInterrupt() if number == signal.SIGINT else SystemExit(128 + number)
