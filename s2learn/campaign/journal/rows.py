"""A table, or a graph's features, as a journal holds them: NumPy's format, and never a pickle."""

import io
import json
import sqlite3
from collections import defaultdict
from dataclasses import dataclass
from typing import Any
from zipfile import BadZipFile

import numpy as np
import pandas as pd
from scipy import sparse

from s2learn._checks import with_tuples
from s2learn._types import Array
from s2learn.campaign.journal.file import Journal
from s2learn.campaign.journal.records import plain_id
from s2learn.features.rows import Rows, are_same, take

ROWS = (
    "CREATE TABLE IF NOT EXISTS rows "
    "(start INTEGER NOT NULL, part TEXT NOT NULL, piece INTEGER NOT NULL, data BLOB NOT NULL)"
)
PIECE = 2**26  # bytes, well within SQLite's limit


@dataclass(frozen=True)
class StoredRows:
    """Rows that came together, from the place `start` on. Each part has all of them."""

    parts: dict[str, Rows]
    start: int = 0

    @classmethod
    def read(cls, journal: Journal, start: int = 0) -> "StoredRows":
        pieces = defaultdict(list)
        with journal.reading() as db:
            query = "SELECT part, data FROM rows WHERE start = ? ORDER BY piece"
            for part, data in db.execute(query, [start]):
                pieces[part].append(data)
            if not pieces:
                raise ValueError("some of its rows are missing")
            return cls({part: _restored(b"".join(data)) for part, data in pieces.items()}, start)

    def write(self, db: sqlite3.Connection) -> None:
        db.execute(ROWS)
        db.execute("DELETE FROM rows WHERE start = ?", [self.start])  # of an add that was cut short
        for part, rows in self.parts.items():
            np.savez(file := io.BytesIO(), **_arrays(rows))
            data = file.getbuffer()
            for piece, first in enumerate(range(0, len(data), PIECE)):
                values = [self.start, part, piece, data[first : first + PIECE]]
                db.execute("INSERT INTO rows VALUES (?, ?, ?, ?)", values)

    def difference_from(self, journal: Journal) -> str | None:
        """These rows may go on into those that the journal had added since it began."""
        start, count = 0, next(iter(self.parts.values())).shape[0]
        while start < count and (not start or start < journal.settings().get("rows", 0)):
            for part, held in StoredRows.read(journal, start).parts.items():
                end = start + held.shape[0]
                if not are_same(held, take(self.parts[part], slice(start, end))):
                    return (
                        "a different table, or its rows in another order"
                        if part == "table"
                        else "different features"
                    )
            start = end
        return None if start == count else "fewer rows, to which `add` can add"


def _arrays(rows: Rows) -> dict[str, Any]:
    if sparse.issparse(rows):
        return {name: getattr(rows, name) for name in ("data", "indices", "indptr", "shape")}
    if not isinstance(rows, pd.DataFrame):
        return {"array": rows}
    columns = [rows.index.to_flat_index(), *(rows.iloc[:, i] for i in range(rows.shape[1]))]
    arrays = {"names": _as_json([rows.index.name, *rows.columns])}
    for place, column in enumerate(np.asarray(each) for each in columns):
        plain = column.dtype != object
        arrays[f"{'column' if plain else 'json'} {place}"] = column if plain else _as_json(column)
    return arrays


def _as_json(values: Any) -> Array:
    return np.frombuffer(json.dumps(list(values), default=plain_id).encode(), dtype=np.uint8)


def _from_json(data: Array) -> Array:
    return np.fromiter(map(with_tuples, json.loads(data.tobytes())), dtype=object)


def _restored(data: bytes) -> Rows:
    try:
        arrays = dict(np.load(io.BytesIO(data), allow_pickle=False))
    except (BadZipFile, EOFError) as error:
        raise ValueError(error) from None
    if "array" in arrays:
        return arrays["array"]
    if "indptr" in arrays:
        parts = arrays["data"], arrays["indices"], arrays["indptr"]
        matrix = sparse.csr_array(parts, shape=tuple(arrays["shape"]))
        matrix.check_format()
        return matrix
    names = _from_json(arrays["names"]).tolist()
    ids, *columns = (
        _from_json(arrays[f"json {place}"])
        if f"json {place}" in arrays
        else arrays[f"column {place}"]
        for place in range(len(names))
    )
    cells = {place: pd.Series(column, dtype=column.dtype) for place, column in enumerate(columns)}
    frame = pd.DataFrame(cells, pd.RangeIndex(len(ids)))
    frame.columns = pd.Index(names[1:], tupleize_cols=False)
    return frame.set_axis(pd.Index(ids, name=names[0], tupleize_cols=False))
