"""The public learner for graphs."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np

from s2learn._types import Array, FilePath, Floats, Ints, Seed
from s2learn.campaign.journal.graph import StoredGraph
from s2learn.graphs.graph import Graph
from s2learn.learners.classifier import ActiveClassifier, common_settings
from s2learn.learners.graph.features import GraphFeatures
from s2learn.learners.graph.method import GraphMethod
from s2learn.learners.graph.sheet import NodeColumn
from s2learn.learners.graph.space import NodeSpace
from s2learn.learners.graph.stopping import StoppingRule, beliefs_of, expected_error


class GraphActiveClassifier(ActiveClassifier):
    """Labels every node of a graph by asking about a few of them.

    Parameters
    ----------
    graph
        An adjacency matrix, a NetworkX graph, a DataFrame of edges or a `Graph`.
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
    >>> path = np.eye(1000, k=1)
    >>> learner = GraphActiveClassifier(path, method="s2", random_state=0)
    >>> learner.run(lambda node: node >= 618, budget=20).cut_edges_.tolist()
    [[617, 618]]
    """

    def __init__(
        self,
        graph: Any,
        *,
        method: str = "auto",
        noise: float | None = None,
        classes: Any = None,
        goal: str = "accuracy",
        journal: FilePath | None = None,
        random_state: Seed = None,
    ) -> None:
        self._graph = graph = Graph(graph)
        settings: dict[str, Any] = common_settings(method, noise, classes, random_state, goal) | {
            "kind": "graph"
        }
        params = {
            "graph": graph,
            "method": method,
            "noise": noise,
            "classes": classes,
            "goal": goal,
            "journal": journal,
            "random_state": random_state,
        }
        features = GraphFeatures(graph.adjacency)
        self._method = GraphMethod(graph.nodes, features, method, settings["noise"])
        space, column = NodeSpace(graph.index), NodeColumn(graph.nodes)
        super().__init__(space, column, self._method, settings, params)
        if journal is not None:
            self._keep_journal(journal, StoredGraph(graph.nodes.tolist(), graph.adjacency))
        elif method == "s2":
            _ = self._campaign.model  # its memory is claimed before any answer is paid for

    def __sklearn_clone__(self) -> Self:
        clone = super().__sklearn_clone__()
        clone._method.features = self._method.features  # so that each fold need not compute them
        return clone

    @property
    def graph_(self) -> Graph:
        """The graph as understood."""
        return self._graph

    @property
    def cut_edges_(self) -> Array:
        """The edges whose ends have different known labels, as pairs of nodes, shape (k, 2)."""
        return np.asarray(self._graph.nodes[self._cut_items()])

    def estimate_error(self) -> float:
        """The share of all nodes that is probably misclassified, those of unseen classes included.

        It cannot see a patch that no answer has touched and that the graph does not set apart.
        `run(tolerance=)` looks for those before it stops.
        """
        campaign = self._campaign
        with campaign.lock:
            campaign.require_a_class()
            return expected_error(campaign, beliefs_of(campaign, self._method.features))

    def _stopping_rule(self, tolerance: float) -> Callable[[], bool]:
        return StoppingRule(self._campaign, self._method.features, tolerance)

    def _second_opinions(self) -> tuple[Ints, Floats]:
        """For each labelled answer, the code that the others predict, and its chance of error."""
        if not len(self._campaign.state.classes):
            return np.empty(0, dtype=np.int32), np.empty(0)
        return beliefs_of(self._campaign, self._method.features).second_opinions()
