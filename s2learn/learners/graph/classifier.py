"""The public learner for graphs."""

from collections.abc import Hashable
from typing import Any

from s2learn._types import FilePath, Seed
from s2learn.campaign.journal.graph import StoredGraph
from s2learn.campaign.journal.rows import StoredRows
from s2learn.features.described import Described
from s2learn.features.rows import matched
from s2learn.graphs.graph import Graph
from s2learn.learners.classifier import common_settings
from s2learn.learners.graph.attributed import Attributed, Network
from s2learn.learners.graph.base import NodeClassifier
from s2learn.learners.graph.features import GraphFeatures
from s2learn.learners.graph.method import GraphMethod
from s2learn.learners.graph.sheet import NodeColumn
from s2learn.learners.graph.space import NodeSpace


class GraphActiveClassifier(NodeClassifier):
    """Labels every node of a graph by asking about a few of them.

    Parameters
    ----------
    graph
        An adjacency matrix, a NetworkX graph, a DataFrame of edges or a `Graph`.
    features
        A row for each node: a DataFrame of any columns that is indexed by node, or an array or a
        sparse matrix in the order of `graph_.nodes`. How much they count comes from the answers.
    method
        "auto" covers the graph and then attacks the boundary, with no settings. "s2" is the paper's
        algorithm, and "random" the passive baseline, which predicts as "auto" does.
    noise
        The chance that an answer is wrong, in [0, 0.5). With "s2", a node is then labelled by the
        majority of repeated answers; otherwise the other answers may overrule it. Without it,
        a told label is final.
    classes
        The labels that are allowed. By default any is.
    goal
        With "accuracy", each node counts equally. With "balanced", each class counts equally
        however small it is, in what is asked and predicted: `predict_proba` then leans towards the
        small classes. `estimate_error` and `tolerance` still count nodes. "s2" has no goal.
    journal
        The path of a SQLite file that keeps every ask and answer. It is created, or resumed.
    random_state
        The same seed and the same calls give the same results.

    Examples
    --------
    >>> import numpy as np
    >>> path = np.eye(1000, k=1)
    >>> learner = GraphActiveClassifier(path, method="s2", random_state=0)
    >>> learner.run(lambda node: node >= 618, budget=20).cut_edges_.tolist()
    [[617, 618]]
    """

    def __init__(
        self,
        graph: Any,
        *,
        features: Any = None,
        method: str = "auto",
        noise: float | None = None,
        classes: Any = None,
        goal: str = "accuracy",
        journal: FilePath | None = None,
        random_state: Seed = None,
    ) -> None:
        self._graph = graph = Graph(graph)
        settings = common_settings(method, noise, classes, random_state, goal)
        subject: GraphFeatures | Attributed
        subject = bare = GraphFeatures(graph.adjacency)
        if features is not None:
            if method == "s2":
                raise ValueError('method="s2" is the paper\'s algorithm, which has no features')
            features = matched(features, graph.nodes)
            subject = Network(bare, Described(features))
        settings |= {"kind": "graph", "features": features is not None or None}
        params = {
            "graph": graph,
            "features": features,
            "method": method,
            "noise": noise,
            "classes": classes,
            "goal": goal,
            "journal": journal,
            "random_state": random_state,
        }
        self._method = GraphMethod(graph.nodes, subject, method, settings["noise"])
        space, column = NodeSpace(graph.index), NodeColumn(graph.nodes)
        super().__init__(space, column, self._method, settings, params)
        if journal is not None:
            rows = [] if features is None else [StoredRows({"features": features})]
            self._keep_journal(journal, StoredGraph(graph.nodes.tolist(), graph.adjacency), *rows)
        elif method == "s2":
            _ = self._campaign.model  # its memory is claimed before any answer is paid for

    @property
    def graph_(self) -> Graph:
        """The graph as understood."""
        return self._graph

    @property
    def columns_(self) -> dict[Hashable, str]:
        """How each column of `features` was understood, as for a table."""
        subject = self._method.subject
        return dict(subject.rows.kinds) if isinstance(subject, Attributed) else {}
