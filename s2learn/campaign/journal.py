"""The SQLite file that keeps a campaign. docs/journal.md specifies its format."""

import json
import sqlite3
import weakref
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

FORMAT_VERSION = 1
APPLICATION_ID = int.from_bytes(b"S2LJ")
PATIENCE = 300  # seconds to wait for a reader to finish

SCHEMA = """
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE nodes (position INTEGER PRIMARY KEY, id TEXT NOT NULL);
CREATE TABLE edges (source INTEGER NOT NULL, target INTEGER NOT NULL, weight REAL NOT NULL);
CREATE TABLE asks (id INTEGER PRIMARY KEY, site TEXT NOT NULL, pending INTEGER NOT NULL);
CREATE TABLE answers (
    id INTEGER PRIMARY KEY,
    site TEXT NOT NULL,
    label TEXT NOT NULL,
    ask INTEGER REFERENCES asks,
    forgotten INTEGER NOT NULL DEFAULT 0
)
"""

_writers: weakref.WeakValueDictionary[Path, "Journal"] = weakref.WeakValueDictionary()


class JournalError(OSError, ValueError):
    """A journal cannot be used as asked. The file is as it was."""


class Journal:
    """Any number of readers, and one writer.

    It uses SQLite's rollback journal, not write-ahead logging, so that every acknowledged answer is
    in the one file, and so that the file may be on a cluster's network drive.
    """

    def __init__(self, path: Path, *, create: bool) -> None:
        self.path = path
        self._place = path.resolve()
        self._guard: sqlite3.Connection | None = None
        self._closed: str | None = None
        self._version_read: int | None = None
        if not (create or path.exists()):
            raise FileNotFoundError(f"{path}: there is no such journal")
        with self._explaining():
            self._db = sqlite3.connect(
                f"{self._place.as_uri()}?mode={'rwc' if create else 'rw'}",
                uri=True,
                timeout=PATIENCE,
                isolation_level=None,
                check_same_thread=False,
            )
        weakref.finalize(self, self._db.close)
        with self.reading():
            self._check_format(create)
        self._db.execute("PRAGMA synchronous = EXTRA")

    def _check_format(self, may_be_empty: bool) -> None:
        if self._pragma("application_id") != APPLICATION_ID:
            if not (may_be_empty and self._place.stat().st_size == 0):
                raise JournalError(f"{self.path}: it is not an s2learn journal")
        elif (version := self._pragma("user_version")) > FORMAT_VERSION:
            raise JournalError(
                f"{self.path}: its format, version {version}, is newer than this s2learn reads "
                f"({FORMAT_VERSION}); upgrade s2learn"
            )

    def _pragma(self, name: str) -> int:
        return int(self._db.execute(f"PRAGMA {name}").fetchone()[0])

    @property
    def is_new(self) -> bool:
        return self._pragma("application_id") == 0

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            name = getattr(error, "sqlite_errorname", "")
            cause = f"{error}"
            if name == "SQLITE_NOTADB":
                cause = "it is not an s2learn journal"
            elif name.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
                cause = f"nothing was written; is the disk full? ({error})"
            elif name.startswith("SQLITE_CANTOPEN"):
                cause = (
                    "the journal cannot be opened; does its folder exist, and may you write there?"
                )
            raise JournalError(f"{self.path}: {cause}") from error

    @contextmanager
    def _transaction(self, kind: str) -> Iterator[sqlite3.Connection]:
        if self._closed:
            raise JournalError(f"{self.path}: {self._closed}")
        if self._db.in_transaction:
            yield self._db
            return
        with self._explaining(), self._db:
            self._db.execute(f"BEGIN {kind}")
            yield self._db

    def reading(self) -> Any:
        """One consistent view of the file."""
        return self._transaction("DEFERRED")

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """All of the block's changes are on disk when it ends, or none."""
        with self._transaction("IMMEDIATE") as db:
            if not self._place.exists():
                raise JournalError(f"{self.path}: the journal has been moved or deleted")
            if self.changed_by_others():
                raise JournalError(f"{self.path}: another writer has changed it; open it again")
            yield db

    def mark_read(self) -> None:
        self._version_read = self._pragma("data_version")

    def changed_by_others(self) -> bool:
        return self._version_read not in (None, self._pragma("data_version"))

    def claim(self) -> bool:
        """Become the writer, and say whether that is news."""
        if self._closed:
            raise JournalError(f"{self.path}: {self._closed}")
        if self._guard is not None:
            return False
        if earlier := _writers.get(self._place):
            earlier.close("the journal was opened again, and the newer learner took it over")
        # The lock is an open transaction on an empty database beside the journal. The system frees
        # it when the process dies, and forked workers do not inherit it.
        lock = self._place.with_name(self._place.name + "-lock")
        with self._explaining():
            guard = sqlite3.connect(lock, timeout=0, isolation_level=None, check_same_thread=False)
        try:
            guard.execute("PRAGMA journal_mode = OFF")
            guard.execute("BEGIN EXCLUSIVE")
        except sqlite3.OperationalError:
            guard.close()
            raise JournalError(f"{self.path}: another process is writing to this journal") from None
        self._guard, _writers[self._place] = guard, self
        self._unlock = weakref.finalize(self, _unlock, guard, lock)
        return True

    def close(self, reason: str = "the journal is closed") -> None:
        if self._guard is not None and not self._closed:
            self._unlock()
            del _writers[self._place]
        self._closed = self._closed or reason
        self._db.close()

    def create(self, settings: dict[str, Any], nodes: list[str], edges: Iterable[Any]) -> None:
        with self.writing() as db:
            for statement in SCHEMA.split(";"):
                db.execute(statement)
            db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
            db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
            self.store_settings(settings)
            db.executemany("INSERT INTO nodes VALUES (?, ?)", enumerate(nodes))
            db.executemany("INSERT INTO edges VALUES (?, ?, ?)", edges)

    def store_settings(self, settings: dict[str, Any]) -> None:
        rows = [(name, json.dumps(value)) for name, value in settings.items()]
        self._db.executemany("REPLACE INTO settings VALUES (?, ?)", rows)

    def settings(self) -> dict[str, Any]:
        return {name: json.loads(text) for name, text in self.select("name, value FROM settings")}

    def select(self, query: str) -> list[Any]:
        with self.reading() as db:
            return list(db.execute(f"SELECT {query}"))


def _unlock(guard: sqlite3.Connection, lock: Path) -> None:
    with suppress(OSError):
        lock.unlink()
    guard.close()


def from_json(texts: Iterable[str]) -> list[Any]:
    """Many values in one call of the parser."""
    return list(json.loads(f"[{','.join(texts)}]"))
