"""The further columns of a told table, which are kept beside its answers."""

import math
import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from s2learn.campaign.events import Notes
from s2learn.io.numbers import number
from s2learn.io.tables import Table, folded
from s2learn.io.text import unescaped

UNNAMED = re.compile(r"|unnamed: \d+")  # as pandas saves and restores its row numbers


def note_columns(table: Table, own: list[str]) -> list[int]:
    """The places of the columns that are not among a sheet's `own`, nor its row numbers."""
    taken = set(map(folded, own))
    names = list(map(folded, table.cells.columns))
    first = next(i for i, name in enumerate(names) if not UNNAMED.fullmatch(name))
    return [i for i, name in enumerate(names) if name not in taken and i >= first]


def notes_in(frame: pd.DataFrame, places: list[int], earlier: Iterable[Notes]) -> list[Notes]:
    """Each row's notes, without the blank ones. A name is spelt as in `earlier` notes."""
    rows: list[Notes] = [{} for _ in range(len(frame))]
    known = {name for notes in earlier for name in notes} if places else set()
    spellings, used = {folded(name): name for name in sorted(known)}, set()
    for place in places:
        name = base = str(frame.columns[place]).strip() or "note"
        for copy in range(2, len(places) + 1):
            name = f"{base} {copy}" if folded(name) in used else name
        used.add(folded(name))
        name = spellings.get(folded(name), name)
        for notes, cell in zip(rows, frame.iloc[:, place].tolist(), strict=True):
            if (value := _plain(cell)) != "":
                notes[name] = value
    return rows


def _plain(cell: Any) -> bool | int | float | str:
    value = cell.item() if isinstance(cell, np.number | np.bool_) else cell
    if isinstance(value, int) or (isinstance(value, float) and math.isfinite(value)):
        return value
    return "" if pd.isna(value) is True else unescaped(str(value).strip())


def differ(first: Any, second: Any) -> bool:
    """A note from a file is text, and the same note from a DataFrame may be a number."""
    a, b = folded(str(first)), folded(str(second))
    return a != b and number(a) != number(b)


def with_notes(table: pd.DataFrame, notes: list[Notes]) -> pd.DataFrame:
    return pd.concat([table, pd.DataFrame(notes)], axis=1) if any(notes) else table
