"""Creates a journal, or resumes one that has the same settings."""

import sqlite3
from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Any, Protocol

from s2learn.campaign.journal.file import Journal, JournalError

# The settings that need not match the file's.
FREE = ("seed", "classes", "earlier_bounds", "window", "rows")


class Stored(Protocol):
    """What a journal holds besides events: a graph, or rows."""

    def write(self, db: sqlite3.Connection) -> None: ...

    def difference_from(self, journal: Journal) -> str | None:
        """What the journal has in place of this, if that is anything else."""


def open_for_writing(path: Path, settings: dict[str, Any], contents: Sequence[Stored]) -> Journal:
    journal = Journal(path, create=True)
    try:
        if journal.is_new:
            journal.claim()
        # Another process may have created it before the claim.
        if journal.is_new:
            with journal.creating(settings) as db:
                for each in contents:
                    each.write(db)
        else:
            _check_agreement(journal, settings, contents)
        journal.claim()
    except BaseException:
        journal.discard_if_empty()
        raise
    return journal


def _check_agreement(
    journal: Journal, settings: dict[str, Any], contents: Sequence[Stored]
) -> None:
    stored = journal.settings()
    advice = "give the same settings, reopen it with s2learn.load, or use another file"
    for name, value in sorted(settings.items(), key=lambda pair: pair[0] != "kind"):
        free = name in FREE or (name == "random_state" and None in (value, stored.get(name)))
        # A script that is run again gives what it began with, though it has changed that since.
        if not free and value not in [stored.get(name), *stored.get(f"earlier_{name}", ())]:
            if name == "bounds":
                pairs = zip_longest(stored[name], value)
                held, given = next(pair for pair in pairs if pair[0] != pair[1])
                raise JournalError(
                    f"{journal.path}: the journal has other bounds: {held}, not {given}; {advice}, "
                    "and change bounds with set_bounds"
                )
            raise JournalError(
                f"{journal.path}: the journal has {name}={stored.get(name)!r}, "
                f"not {value!r}; {advice}"
            )
    for each in contents:
        if difference := each.difference_from(journal):
            raise JournalError(f"{journal.path}: the journal has {difference}; {advice}")
