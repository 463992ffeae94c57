"""Opens a journal without being told what is in it."""

from pathlib import Path

from s2learn._types import FilePath
from s2learn.campaign.journal.file import Journal
from s2learn.campaign.journal.graph import StoredGraph
from s2learn.graphs.graph import Graph
from s2learn.learners.box.axes import Axis
from s2learn.learners.box.classifier import LatticeActiveClassifier
from s2learn.learners.graph.classifier import GraphActiveClassifier


def load(path: FilePath) -> LatticeActiveClassifier | GraphActiveClassifier:
    """Reopen a journal as the learner that wrote it, with its answers and pending asks.

    It may be read while another learner writes it. The first `ask`, `tell` or `run` makes this
    learner the writer, and brings it up to date.
    """
    journal = Journal(Path(path), create=False)
    settings = journal.settings()
    learner: LatticeActiveClassifier | GraphActiveClassifier
    with journal.blaming_the_file():
        common = ("method", "noise", "classes", "goal", "random_state")
        options = {name: settings[name] for name in common}
        if settings["kind"] == "graph":
            stored = StoredGraph.read(journal)
            learner = GraphActiveClassifier(Graph(stored.adjacency, nodes=stored.nodes), **options)
        else:
            axes = {axis["name"]: Axis.from_json(axis) for axis in settings["bounds"]}
            bounds = axes if settings["named"] else list(axes.values())
            learner = LatticeActiveClassifier(bounds, resolution=settings["resolution"], **options)
    learner._read_journal(journal)
    return learner
