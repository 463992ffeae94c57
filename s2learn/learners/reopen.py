"""Opens a journal without being told what is in it."""

from pathlib import Path
from typing import Any, TypeAlias

from s2learn._checks import with_tuples
from s2learn._types import FilePath
from s2learn.campaign.journal.file import Journal, JournalError
from s2learn.campaign.journal.graph import StoredGraph
from s2learn.campaign.journal.rows import StoredRows
from s2learn.graphs.graph import Graph
from s2learn.learners.box.classifier import LatticeActiveClassifier
from s2learn.learners.box.limit import FUNCTION, absent_function
from s2learn.learners.box.space import axes_from_json
from s2learn.learners.graph.classifier import GraphActiveClassifier
from s2learn.learners.table.classifier import TableActiveClassifier

Learner: TypeAlias = LatticeActiveClassifier | GraphActiveClassifier | TableActiveClassifier


def load(path: FilePath, *, allowed: Any = None) -> Learner:
    """Reopen a journal as the learner that wrote it, with its answers and pending asks.

    It may be read while another learner writes it. The first `ask`, `tell` or `run` makes this
    learner the writer, and brings it up to date.

    A journal cannot keep a function, so if `allowed` was one, pass it again here. Without it the
    learner can predict and be told answers, but cannot ask, measure volumes or be drawn.
    """
    journal = Journal(Path(path), create=False)
    settings = journal.settings()
    learner: Learner
    with journal.blaming_the_file():
        common = ("method", "noise", "classes", "goal", "random_state")
        options = {name: settings[name] for name in common}
        limit = settings.get("allowed")
        if settings["kind"] == "graph":
            stored = StoredGraph.read(journal)
            options |= StoredRows.read(journal).parts if settings.get("features") else {}
            learner = GraphActiveClassifier(Graph(stored.adjacency, nodes=stored.nodes), **options)
        elif settings["kind"] == "table":
            options |= {
                name: with_tuples(settings[name]) for name in ("text", "ignore", "k", "metric")
            }
            learner = TableActiveClassifier(**StoredRows.read(journal).parts, **options)
        else:
            axes = axes_from_json([*settings["earlier_bounds"], settings["bounds"]][0])
            learner = LatticeActiveClassifier(
                axes if settings["named"] else list(axes.values()),
                allowed=(allowed or absent_function) if limit == FUNCTION else limit,
                **{name: settings[name] for name in ("resolution", "threshold", "level")},
                **options,
            )
    if allowed is not None and allowed != limit and not (callable(allowed) and limit == FUNCTION):
        raise JournalError(f"{journal.path}: the journal has allowed={limit!r}, not {allowed!r}")
    learner._read_journal(journal)
    return learner
