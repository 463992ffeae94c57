"""What the learners for graphs and for tables share."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, Self

import numpy as np
import pandas as pd

from s2learn._labels import Column
from s2learn._types import Array, Floats, Ints
from s2learn.graphs.graph import Graph
from s2learn.io.cells import is_blank
from s2learn.io.tables import folded
from s2learn.learners.classifier import ActiveClassifier
from s2learn.learners.graph.blend import Blend
from s2learn.learners.graph.method import GraphMethod
from s2learn.learners.graph.stopping import StoppingRule, beliefs_of, expected_error


class NodeClassifier(ActiveClassifier, ABC):
    """Labels a finite set of nodes, which in a table are its rows."""

    _method: GraphMethod

    def __sklearn_clone__(self) -> Self:
        clone = super().__sklearn_clone__()
        clone._method.subject = self._method.subject  # so that each fold need not compute it
        return clone

    def tell(self, X: Any, y: Any) -> Self:
        """Record answers, in any order, asked for or not: all of them or, on bad input, none.

        `None` or NaN means that no answer is to be had, so that node is not asked again. But if
        every node is listed and most are blank, it means that the node has no label yet.
        """
        with self._campaign.lock:
            self._campaign.tell(*self._filled(*self._labelled_items(X, y), afresh=False))
        return self

    def fit(self, X: Any, y: Any) -> Self:
        """Forget every earlier answer and pending ask, then `tell`.

        `y` may be partly filled: if every node is listed, or most labels are missing, those nodes
        have no label yet. With a journal it is refused if it would discard answers, unless it
        repeats the `fit` with which the journal began.
        """
        with self._campaign.lock:
            self._campaign.restart(*self._filled(*self._labelled_items(X, y), afresh=True))
        return self

    def _filled(self, items: Array, labels: Column, afresh: bool) -> tuple[Array, Column]:
        """Without the blanks, if these are a column of labels so far and not answers to asks."""
        campaign, size = self._campaign, len(self._method.nodes)
        whole = len(items) >= size and len(np.unique(items)) == size
        if not (whole or afresh):
            return items, labels
        cells = pd.Series(np.fromiter(labels, object, len(labels)), dtype=object)
        asked = np.isin(items, [] if afresh else campaign.state.pending_items)
        listed = campaign.state.settings["classes"] or ()
        marks = cells.map(lambda x: isinstance(x, str) and x not in listed and is_blank(x))
        if marks.sum() > len(cells) / 2 > 1:  # a few may be a class, as NA is North America
            cells[marks] = None
        plain = pd.Series(campaign.checked(cells.tolist(), afresh=afresh), dtype=object)
        if not listed:
            _question_minus_ones(plain[~asked])
        blank = (plain.isna() | (marks & (cells == ""))).to_numpy() & ~asked
        if not ((whole and afresh) or blank.sum() > len(blank) / 2):
            return items, labels
        if blank.any() and not listed:
            _question_spellings(plain[~blank])
        return items[~blank], plain[~blank].tolist()

    @property
    def cut_edges_(self) -> Array:
        """The edges whose ends have different known labels, as pairs of nodes, shape (k, 2)."""
        return np.asarray(self._method.nodes[self._cut_items()])

    @property
    @abstractmethod
    def graph_(self) -> Graph: ...

    @property
    def embedding_(self) -> Floats:
        """A row for each node of `graph_`. Those that the default model finds alike lie close."""
        from s2learn.graphs.joint import comparable

        with self._campaign.lock:
            embedding, members = self._method.embedding()
            ids = self._method.nodes[members]
            return comparable(embedding)[np.argsort(self.graph_.index.positions(ids))]

    @property
    def models_(self) -> pd.Series:
        """Each model's share in the predictions, as the answers have decided it."""
        with self._campaign.lock:
            self._campaign.require_a_class()
            model = self._campaign.model
            shares = model.beliefs.committee.shares if isinstance(model, Blend) else {"graph": 1.0}
        return pd.Series(shares, name="share").sort_values(ascending=False)

    def estimate_error(self) -> float:
        """The share of all nodes that is probably misclassified, those of unseen classes included.

        It cannot see a patch that no answer has touched and that the graph does not set apart.
        `run(tolerance=)` looks for those before it stops.
        """
        campaign = self._campaign
        with campaign.lock:
            campaign.require_a_class()
            return expected_error(campaign, beliefs_of(campaign, self._method))

    def _stopping_rule(self, tolerance: float) -> Callable[[], bool]:
        return StoppingRule(self._campaign, self._method, tolerance)

    def _second_opinions(self) -> tuple[Ints, Floats]:
        if not len(self._campaign.state.classes):
            return np.empty(0, dtype=np.int32), np.empty(0)
        return beliefs_of(self._campaign, self._method).second_opinions()


def _question_minus_ones(labels: pd.Series) -> None:
    """scikit-learn marks rows without a label by −1. Beside +1 alone, it is the papers' class."""
    if (labels == -1).sum() > len(labels) / 2 > 1 and set(labels.dropna()) != {-1, 1}:
        raise ValueError(
            "most of the labels are -1. If that means no label yet, write None or NaN in its "
            "place; if it is a class, list it in classes"
        )


def _question_spellings(labels: pd.Series) -> None:
    firsts: dict[str, str] = {}
    for label in labels.unique():
        if isinstance(label, str) and firsts.setdefault(folded(label), label) != label:
            raise ValueError(
                f"the labels {firsts[folded(label)]!r} and {label!r} differ only in letter case or "
                "spaces. If they are one class, pass labels.str.strip().str.lower(); if they are "
                "two, list them in classes"
            )
