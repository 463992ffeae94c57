"""A learner's settings and graph, as a journal holds them."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from s2learn.campaign.journal import Journal, JournalError, from_json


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
        return cls(list(map(_with_tuples, ids)), adjacency)

    def node_texts(self) -> list[str]:
        return [json.dumps(node, default=_plain) for node in self.nodes]

    def edges(self) -> Any:
        upper = sparse.triu(self.adjacency, format="coo")
        for start in range(0, upper.nnz, 2**16):
            parts = (part[start : start + 2**16].tolist() for part in (*upper.coords, upper.data))
            yield from zip(*parts, strict=True)

    def matches(self, other: "StoredGraph") -> bool:
        if self.nodes != other.nodes:
            return False
        # Weights computed from features may differ in their last digits between machines.
        ours, theirs = sparse.triu(self.adjacency), sparse.triu(other.adjacency)
        return bool((abs(ours - theirs) - 1e-6 * ours).max() <= 0)


def open_for_writing(path: Path, settings: dict[str, Any], graph: StoredGraph | None) -> Journal:
    """Create a journal, or check that an existing one is for these settings."""
    texts = graph.node_texts() if graph else []
    journal = Journal(path, create=True)
    try:
        if journal.is_new:
            journal.claim()
        if journal.is_new:
            journal.create(settings, texts, graph.edges() if graph else [])
        else:
            _check_agreement(journal, settings, graph)
        journal.claim()
    except BaseException:
        journal.close()
        raise
    return journal


def _check_agreement(journal: Journal, settings: dict[str, Any], graph: StoredGraph | None) -> None:
    stored = journal.settings()
    advice = "give the same settings, reopen it with s2learn.load, or use another file"
    for name, value in settings.items():
        unset = name == "seed" or (name == "random_state" and None in (value, stored[name]))
        if not unset and stored.get(name) != value:
            raise JournalError(
                f"{journal.path}: the journal has {name}={stored.get(name)!r}, "
                f"not {value!r}; {advice}"
            )
    if graph and not graph.matches(StoredGraph.read(journal)):
        raise JournalError(f"{journal.path}: the journal has a different graph; {advice}")


def _plain(node: Any) -> Any:
    if isinstance(node, np.generic):
        return node.item()
    raise TypeError(f"a journal needs node ids that are numbers, strings or tuples, not {node!r}")


def _with_tuples(value: Any) -> Any:
    return tuple(map(_with_tuples, value)) if isinstance(value, list) else value
