"""Keeps the answers of worker processes from being lost with their pool.

A signal kills a pool's idle workers. The pool then fails every call, and terminates the workers
that are still busy. So a worker puts off signals until its call is over, and leaves a copy of the
outcome in a private folder, where the run can find it.
"""

import os
import pickle
import shutil
import signal
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil

from s2learn._processes import kill_tree
from s2learn.campaign.run.calls import Oracle, Outcome, call, kill_programs
from s2learn.campaign.run.signals import STOP_SIGNALS, end_worker_on


class Workers:
    """The run and each worker have a copy. A call's file holds its worker, then its outcome."""

    def __init__(self) -> None:
        self._run = os.getpid()
        self._stopping = False
        self._sent = False  # to another process; threads leave no files
        self._folder = Path(tempfile.mkdtemp(prefix="s2learn-"))

    def __getstate__(self) -> dict[str, Any]:
        self._sent = True
        return vars(self)

    def call(self, oracle: Oracle, argument: Any, token: str) -> Outcome | None:
        """In a worker: the outcome, or None if the run stopped before this call began."""
        if os.getpid() == self._run:
            return None if self._stopping else call(oracle, argument, token)
        if (self._folder / "stopping").exists():
            return None
        if threading.current_thread() is not threading.main_thread():
            return call(oracle, argument, token)
        with _signals_put_off():
            self._leave(token, os.getpid())
            outcome = call(oracle, argument, token)
            self._leave(token, outcome)
        return outcome

    def _leave(self, token: str, content: int | Outcome) -> None:
        # Another machine has no such folder. The outcome still goes back through the executor.
        with suppress(Exception):
            draft = self._folder / f"{token}.part"
            draft.write_bytes(pickle.dumps(content))
            draft.replace(self._folder / token)

    def _left(self, token: str) -> Any:
        with suppress(FileNotFoundError):
            return pickle.loads((self._folder / token).read_bytes())

    def recover(self, token: str) -> Outcome | None:
        """The outcome of a call that the executor has given up on, once its worker has finished."""
        while isinstance(worker := self._left(token), int) and _is_running(worker):
            time.sleep(0.02)
        outcome = self._left(token)
        return outcome if isinstance(outcome, Outcome) else None

    def kill(self, token: str) -> None:
        """End a call's programs, and its worker if that is a process."""
        kill_programs(token)
        if isinstance(worker := self._left(token), int):
            kill_tree(worker)

    def start_no_more(self) -> None:
        self._stopping = True
        with suppress(OSError):
            (self._folder / "stopping").touch()

    def forget(self, token: str) -> None:
        if self._sent:
            (self._folder / token).unlink(missing_ok=True)

    def close(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)


@contextmanager
def _signals_put_off() -> Iterator[None]:
    received: list[int] = []
    previous = {
        number: signal.signal(number, lambda number, _: received.append(number))
        for number in STOP_SIGNALS
        if signal.getsignal(number) not in (signal.SIG_IGN, None)
    }
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
        for number in received:
            end_worker_on(number)


def _is_running(pid: int) -> bool:
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False
