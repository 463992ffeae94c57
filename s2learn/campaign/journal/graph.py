"""A learner's graph, as a journal holds it."""

import json
import sqlite3
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from s2learn._checks import with_tuples
from s2learn.campaign.journal.file import Journal
from s2learn.campaign.journal.records import from_json, plain_id

NODES = "CREATE TABLE nodes (position INTEGER PRIMARY KEY, id TEXT NOT NULL)"
EDGES = (
    "CREATE TABLE edges (source INTEGER NOT NULL, target INTEGER NOT NULL, weight REAL NOT NULL)"
)
CHUNK = 2**16  # edges turned into Python's numbers at a time


@dataclass(frozen=True)
class StoredGraph:
    nodes: list[Any]
    adjacency: Any  # only its upper triangle counts

    @classmethod
    def read(cls, journal: Journal) -> "StoredGraph":
        with journal.reading() as db:
            ids = from_json(
                text for (text,) in db.execute("SELECT id FROM nodes ORDER BY position")
            )
            rows = db.execute("SELECT source, target, weight FROM edges")
            edges = np.fromiter(rows, dtype="i4, i4, f8")
            adjacency = sparse.csr_array((edges["f2"], (edges["f0"], edges["f1"])), (len(ids),) * 2)
        return cls(list(map(with_tuples, ids)), adjacency)

    def write(self, db: sqlite3.Connection) -> None:
        db.execute(NODES)
        texts = (json.dumps(node, default=plain_id) for node in self.nodes)
        db.executemany("INSERT INTO nodes VALUES (?, ?)", enumerate(texts))
        db.execute(EDGES)
        upper = sparse.triu(self.adjacency, format="coo")
        for start in range(0, upper.nnz, CHUNK):
            parts = (part[start : start + CHUNK].tolist() for part in (*upper.coords, upper.data))
            db.executemany("INSERT INTO edges VALUES (?, ?, ?)", zip(*parts, strict=True))

    def difference_from(self, journal: Journal) -> str | None:
        return None if self._matches(StoredGraph.read(journal)) else "a different graph"

    def _matches(self, other: "StoredGraph") -> bool:
        if self.nodes != other.nodes:
            return False
        # Weights computed from features may differ in their last digits between machines.
        ours, theirs = sparse.triu(self.adjacency), sparse.triu(other.adjacency)
        return bool((abs(ours - theirs) - 1e-6 * ours).max() <= 0)
