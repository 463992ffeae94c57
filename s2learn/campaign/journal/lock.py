"""Keeps a second process from writing a journal."""

import os
import sys
import weakref
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

_held: weakref.WeakSet["WriterLock"] = weakref.WeakSet()


class WriterLock:
    """A lock on an empty file, which the system frees when the process dies.

    It is not one of SQLite's locks, because a process loses those when it closes any handle on the
    file, as copying the folder does. It raises BlockingIOError if another process has it.
    """

    def __init__(self, path: Path) -> None:
        while True:
            self._file = path.open("ab")
            try:
                _lock(self._file)
            except BaseException:
                self._file.close()
                raise
            # The last holder may have deleted the file in the meantime.
            with suppress(FileNotFoundError):
                if os.path.samestat(os.fstat(self._file.fileno()), path.stat()):
                    break
            self._file.close()
        self.release = weakref.finalize(self, _unlock, self._file, path)
        _held.add(self)


if sys.platform == "win32":
    import msvcrt

    def _lock(file: BinaryIO) -> None:
        try:
            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
        except PermissionError:
            raise BlockingIOError from None

    def _unlock(file: BinaryIO, path: Path) -> None:
        file.close()
        with suppress(OSError):
            path.unlink()

else:
    import fcntl

    def _lock(file: BinaryIO) -> None:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)

    def _unlock(file: BinaryIO, path: Path) -> None:
        with suppress(OSError):
            path.unlink()
        file.close()

    def _leave_to_parent() -> None:
        """A forked worker that outlived its parent would otherwise keep the locks."""
        for lock in _held:
            lock.release.detach()
            lock._file.close()

    os.register_at_fork(after_in_child=_leave_to_parent)
