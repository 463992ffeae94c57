"""The file itself: opening it, and reading and appending events."""

import json
import sqlite3
import weakref
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

from s2learn.campaign.events import Event
from s2learn.campaign.journal import format1
from s2learn.campaign.journal.lock import WriterLock
from s2learn.campaign.journal.records import Record, from_json, to_events, to_record
from s2learn.campaign.state import State

FORMAT_VERSION = 2
APPLICATION_ID = int.from_bytes(b"S2LJ")
PATIENCE = 300  # seconds to wait for a reader to finish

EVENTS = "CREATE TABLE events (id INTEGER PRIMARY KEY, kind TEXT NOT NULL, data TEXT NOT NULL)"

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
        self._lock: WriterLock | None = None
        self._closed: str | None = None
        self._version_read: int | None = None
        self._last_row = 0  # of the events that have been read or written
        if not (create or path.exists()):
            raise FileNotFoundError(f"{path}: there is no such journal")
        with self._explaining():
            # A path and not a URI, in which SQLite would refuse a Windows server's name.
            self._db = sqlite3.connect(
                self._place, timeout=PATIENCE, isolation_level=None, check_same_thread=False
            )
        weakref.finalize(self, self._db.close)
        with self.reading():
            self._check_format(create)
        self._db.execute("PRAGMA synchronous = EXTRA")
        self._db.execute("PRAGMA fullfsync = ON")  # on macOS, a plain sync stops at the cache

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
            elif self._place.is_dir():
                cause = "it is a folder, and a journal is a file"
            elif name.startswith("SQLITE_CANTOPEN"):
                cause = (
                    "the journal cannot be opened; does its folder exist, and may you write there?"
                )
            raise JournalError(f"{self.path}: {cause}") from error

    @contextmanager
    def _transaction(self, kind: str) -> Iterator[sqlite3.Connection]:
        self._check_open()
        with self._explaining(), self._db:
            self._db.execute(f"BEGIN {kind}")
            yield self._db

    def _check_open(self) -> None:
        if self._closed:
            raise JournalError(f"{self.path}: {self._closed}")

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """One consistent view of the file."""
        with self.blaming_the_file(), self._transaction("DEFERRED") as db:
            yield db

    @contextmanager
    def blaming_the_file(self) -> Iterator[None]:
        """For work on its contents, which anyone may have edited."""
        try:
            yield
        except JournalError:
            raise
        except (ValueError, TypeError, LookupError, AttributeError, OverflowError) as error:
            raise JournalError(
                f"{self.path}: it is damaged, or from a newer s2learn ({error})"
            ) from error

    def settings(self) -> dict[str, Any]:
        with self.reading() as db:
            if self._pragma("user_version") == 1:
                return format1.settings(db)
            rows = db.execute("SELECT data FROM events WHERE kind = 'settings' ORDER BY id")
            changes = from_json(text for (text,) in rows)
            return {name: value for change in changes for name, value in change.items()}

    @property
    def resumable(self) -> bool:
        """Whether it has been read as a log, so that `events` can go on from there."""
        return self._last_row > 0

    def events(self, state: State) -> list[Event]:
        """What takes this state, which is blank or as last read, to where the file now stands."""
        records: Iterable[Record] = ()
        with self.reading() as db:
            version, rows = self._pragma("data_version"), []
            start = self._last_row if state.settings else 0
            if self._pragma("user_version") == 1:
                records = format1.records(db)
            else:
                query = "SELECT id, kind, data FROM events WHERE id > ? ORDER BY id"
                rows = db.execute(query, [start]).fetchall()
        with self.blaming_the_file():  # outside the transaction, for which a writer has to wait
            if rows:
                ids, kinds, texts = zip(*rows, strict=True)
                records, start = zip(kinds, from_json(texts), strict=True), ids[-1]
            events = to_events(records, state)
        self._version_read, self._last_row = version, start
        return events

    def changed_by_others(self) -> bool:
        self._check_open()
        with self._explaining():
            return self._version_read not in (None, self._pragma("data_version"))

    @property
    def _lock_path(self) -> Path:
        return self._place.with_name(self._place.name + "-lock")

    def has_another_writer(self) -> bool:
        if self._lock is not None or not self._lock_path.exists():
            return False
        try:
            WriterLock(self._lock_path).release()  # as a crash leaves it
        except OSError:
            return True
        return False

    def hand_over(self) -> None:
        if self._lock is not None:
            self._lock.release()
            self._lock = None
            del _writers[self._place]

    def claim(self) -> bool:
        """Become the writer, and say whether that is news."""
        self._check_open()
        if self._lock is not None:
            return False
        if earlier := _writers.get(self._place):
            earlier.close("the journal was opened again, and the newer learner took it over")
        try:
            self._lock = WriterLock(self._lock_path)
        except BlockingIOError:
            raise JournalError(f"{self.path}: another process is writing to this journal") from None
        except OSError as error:
            raise JournalError(f"{self.path}: it cannot be locked: {error.strerror}") from None
        _writers[self._place] = self
        return True

    @contextmanager
    def creating(self, settings: dict[str, Any]) -> Iterator[sqlite3.Connection]:
        """Begin an empty file. The block adds any further tables."""
        with self._transaction("IMMEDIATE") as db:
            db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
            self._begin_log([("settings", settings)])
            yield db

    def writing(self) -> AbstractContextManager[sqlite3.Connection]:
        """For rows, which count only once an event refers to them."""
        return self._transaction("IMMEDIATE")

    def append(self, events: Sequence[Event]) -> None:
        """All of the events are on disk when this returns, or none."""
        if not events:
            return
        with self._transaction("IMMEDIATE") as db:
            if not self._place.exists():
                raise JournalError(f"{self.path}: the journal has been moved or deleted")
            if self.changed_by_others():
                raise JournalError(f"{self.path}: another writer has changed it; open it again")
            if self._pragma("user_version") == 1:
                # In the same transaction, so a crash leaves one format or the other, whole.
                records = format1.records(db)
                for table in format1.TABLES:
                    db.execute(f"DROP TABLE {table}")
                self._begin_log(records)
            self._insert(map(to_record, events))
            [last_row] = db.execute("SELECT max(id) FROM events").fetchone()
        self._last_row = last_row

    def _begin_log(self, records: Iterable[Record]) -> None:
        self._db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
        self._db.execute(EVENTS)
        self._insert(records)

    def _insert(self, records: Iterable[Record]) -> None:
        rows = [(kind, json.dumps(data)) for kind, data in records]
        self._db.executemany("INSERT INTO events (kind, data) VALUES (?, ?)", rows)

    def close(self, reason: str = "the journal is closed") -> None:
        self.hand_over()
        self._closed = self._closed or reason
        self._db.close()

    def discard_if_empty(self) -> None:
        """Close, and leave nothing behind of a journal that could not be created."""
        if self._lock is not None and self._place.stat().st_size == 0:
            self._db.close()
            self._place.unlink()
        self.close()
