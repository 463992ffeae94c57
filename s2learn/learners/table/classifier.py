"""The public learner for tables."""

import json
from collections.abc import Hashable
from difflib import get_close_matches
from typing import Any, Self

import numpy as np
import pandas as pd

from s2learn._checks import listed, one_of, whole_number
from s2learn._labels import Column, label_column
from s2learn._types import Array, FilePath, Floats, Ints, Seed
from s2learn.campaign.journal.records import plain_id
from s2learn.campaign.journal.rows import StoredRows
from s2learn.features.columns import IGNORED
from s2learn.features.rows import Rows, are_same, checked_rows, conformed, take
from s2learn.graphs.graph import Graph
from s2learn.learners.classifier import common_settings, one_for_each
from s2learn.learners.graph.base import NodeClassifier
from s2learn.learners.graph.blend import CHUNK, Blend
from s2learn.learners.table.contents import Contents
from s2learn.learners.table.method import TableMethod


class TableActiveClassifier(NodeClassifier):
    """Labels every row of a table by asking about a few of them.

    Rows are asked and told by their ids, which are the table's index.

    Parameters
    ----------
    table
        A DataFrame whose columns may be numbers in any units, dates, categories or prose, with
        blanks. An array or a sparse matrix is an embedding, whose columns share a unit.
    text
        The columns that hold prose. One that plainly does is found without this.
    ignore
        Columns that are shown to whoever gives the labels, and not learnt from.
    features
        What to learn from in place of the table's columns, such as a pretrained model's embeddings:
        a DataFrame with the same index, or an array or a sparse matrix in the table's order.
    classes
        The labels that are allowed. By default any is.
    goal
        With "accuracy", each row counts equally. With "balanced", each class counts equally however
        small it is, in what is asked and predicted.
    method
        "auto" blends several models by how well they predict the answers, and asks where the blend
        is in doubt. "random" is the passive baseline, which predicts as "auto" does. "s2" is the
        paper's algorithm, on the graph of nearest neighbours.
    noise
        The chance that an answer is wrong, in [0, 0.5). Without it, a told label is final.
    k, metric
        Each row's number of neighbours in that graph, and "euclidean" or "cosine". Under "cosine",
        all columns of numbers are taken to share a unit.
    journal
        The path of a SQLite file that keeps the table, and every ask and answer. It is created, or
        resumed.
    random_state
        The same seed and the same calls give the same results.

    Examples
    --------
    >>> table = pd.DataFrame({"mass": np.linspace(1, 9, 300), "coat": ["wax", "oil", None] * 100})
    >>> floats = (table["mass"] < 4) | (table["coat"] == "wax")
    >>> learner = TableActiveClassifier(table, random_state=0).run(floats.get, budget=30)
    >>> learner.predict(pd.DataFrame({"mass": [8, 8], "coat": ["wax", "oil"]})).tolist()
    [True, False]
    """

    _method: TableMethod

    def __init__(
        self,
        table: Any,
        *,
        text: Any = None,
        ignore: Any = (),
        features: Any = None,
        classes: Any = None,
        goal: str = "accuracy",
        method: str = "auto",
        noise: float | None = None,
        k: int = 10,
        metric: str = "euclidean",
        journal: FilePath | None = None,
        random_state: Seed = None,
    ) -> None:
        contents = Contents.checked(table, features)
        prose, ignored = (
            _columns_in(contents, text, "text"),
            _columns_in(contents, ignore, "ignore"),
        )
        settings = common_settings(method, noise, classes, random_state, goal) | {
            "kind": "table",
            "rows": len(contents),
            "features": contents.features is not None,
            "text": json.loads(json.dumps(prose, default=plain_id)),
            "ignore": json.loads(json.dumps(ignored, default=plain_id)),
            "k": whole_number(k, "k", 1),
            "metric": one_of(metric, "metric", ("euclidean", "cosine")),
        }
        params = {
            "text": text,
            "ignore": ignore,
            "classes": classes,
            "goal": goal,
            "method": method,
            "noise": noise,
            "k": k,
            "metric": metric,
            "journal": journal,
            "random_state": random_state,
        }
        self._method = own = TableMethod(contents, settings, text=prose, ignored=ignored)
        super().__init__(own.space, own.columns, own, settings, params)
        if journal is not None:
            self._keep_journal(journal, StoredRows(contents.parts()))
        self._to_repeat = own.added  # what the script that wrote it, if run again, will add again

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The constructor's arguments, with any rows that were added."""
        return {"features": None} | self._method.contents.parts() | super().get_params()

    @property
    def table_(self) -> pd.DataFrame:
        """The rows' own columns, by id. An embedding has none."""
        return self._method.contents.table.copy(deep=False)

    @property
    def columns_(self) -> dict[Hashable, str]:
        """How each column was understood.

        Those that are learnt from are "number", "date", "category", "text" or "embedding". Those
        that are set aside are "constant", "empty", "id-like" or "ignored".
        """
        return dict.fromkeys(self._method.contents.table, IGNORED) | self._method.subject.rows.kinds

    @property
    def graph_(self) -> Graph:
        """Each row joined to its nearest. Beyond 25,000 rows, it has a sample of them."""
        with self._campaign.lock:
            method = self._method
            return Graph(method.graph.adjacency, nodes=method.nodes[method.subject.members])

    def add(self, rows: Any, features: Any = None) -> Self:
        """Extend the table. Every answer stays, and so does every sheet that was handed out.

        A DataFrame brings its own ids, and other rows are numbered on from the highest. If the
        learner was given `features`, the new rows need theirs. Labels go to `tell`.
        """
        campaign, method = self._campaign, self._method
        with campaign.lock:
            campaign.claim()
            more = method.contents.more(rows, features, method.subject.rows.used)
            if self._to_repeat and _repeats(
                more, self._to_repeat[0], isinstance(rows, pd.DataFrame)
            ):
                del self._to_repeat[0]
                return self
            contents = method.contents.extended(more)
            described = method.described(contents)
            if campaign.journal is not None:
                with campaign.journal.writing() as db:
                    StoredRows(more.parts(), len(method.contents)).write(db)
            campaign.change_space({"rows": len(contents)}, [])
            method.adopt(contents, described)
            self._to_repeat.clear()
        return self

    def predict_proba(self, X: Any = None) -> Floats:
        """The chance of each class, in the order of `classes_`. `X` is as for `predict`."""
        if not self._method.space.holds_rows(X):
            return super().predict_proba(X)
        with self._campaign.lock:
            self._campaign.require_a_class()
            order, known = self._campaign.state.classes.order(), self._method.subject.rows
            rows = conformed(checked_rows(X, "X"), known.rows, known.used)
            chances = np.empty((rows.shape[0], len(order)))
            for start in range(0, len(chances), CHUNK):
                chunk = slice(start, start + CHUNK)
                chances[chunk] = self._chances_of_new(take(rows, chunk))[:, order]
        return chances

    def _chances_of_new(self, rows: Rows) -> Floats:
        subject, model = self._method.subject, self._campaign.model
        sample = subject.new_sample(rows)
        if isinstance(model, Blend):
            return model.beliefs.shown(model.beliefs.committee.scores(sample))
        return np.asarray(sample.links @ model.predict_proba(subject.members))

    def predict(self, X: Any = None) -> Array:
        """The likeliest label of every row in the table's order, of a list of ids, or of new rows.

        New rows have two dimensions, and the columns that are learnt from: with `features`, those.
        """
        if not self._method.space.holds_rows(X):
            return super().predict(X)
        with self._campaign.lock:
            likeliest = self.predict_proba(X).argmax(axis=1)
            return np.asarray(self.classes_[likeliest])

    def _likeliest_beside(self, X: Any, y: Any) -> tuple[Ints, Column]:
        if not self._method.space.holds_rows(X):
            return super()._likeliest_beside(X, y)
        likeliest = self.predict_proba(X).argmax(axis=1)
        return likeliest, one_for_each(likeliest, label_column(y))


def _columns_in(contents: Contents, names: Any, argument: str) -> list[Hashable]:
    """Those that `names` lists, in the table's order."""
    columns, wanted = contents.table.columns.tolist(), [] if names is None else listed(names)
    for name in wanted:
        if name not in columns:
            near = get_close_matches(str(name), list(map(str, columns)), 1)
            advice = f"; did you mean {near[0]!r}?" if near else ""
            raise ValueError(f"{argument} names {name!r}, which is no column of the table{advice}")
    return [name for name in columns if name in wanted]


def _repeats(new: Contents, held: Contents, has_ids: bool) -> bool:
    if len(new) != len(held):
        return False
    table = new.table if has_ids else new.table.set_axis(held.table.index)
    same_features = new.features is None or are_same(held.features, new.features)
    return same_features and are_same(held.table, table)
