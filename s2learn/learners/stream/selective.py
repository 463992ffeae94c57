"""The recommended stream sampler."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from s2learn import _core
from s2learn._checks import draw_seed, number_in
from s2learn._labels import Classes
from s2learn._types import Array, Floats, Ints, Seed
from s2learn.features.described import Described
from s2learn.features.rows import matched
from s2learn.graphs.embedding import embed, embed_basis
from s2learn.graphs.graph import Graph
from s2learn.graphs.regions import regions
from s2learn.learners.stream.chances import Chances
from s2learn.learners.stream.sampler import StreamSampler, checked_basis, is_basis

if TYPE_CHECKING:
    from s2learn.learners.stream.share import FeatureShare

# The allowance is paced region by region. A few regions suffice to tell that a stream is sorted.
LABELS_A_REGION, LEAST_REGIONS, MOST_REGIONS = 4, 8, 64
TIE_BREAK = 1e-9  # of chance, for the class that `predict` gives


class SelectiveSampler(StreamSampler):
    """Labels a stream of nodes in any number of classes, within an allowance of true labels.

    It finds the classes as they come, and predicts `None` until it has a label.

    Parameters
    ----------
    graph_or_basis
        A graph, or its `spectral_basis(graph, 200, normalized=True)` to share between samplers.
    features
        A row for each node, as for `GraphActiveClassifier`. They need the graph, and not a basis.
        How much they count comes from the labels.
    query_rate
        The share of the graph's nodes whose labels you can afford in one pass. It is a cap, and
        is spent mostly on the first nodes to arrive from each part of the graph.
        The allowance renews once every node has been observed.
    random_state
        The same seed and the same calls give the same results.

    Examples
    --------
    >>> sampler = SelectiveSampler(np.eye(500, k=1), query_rate=0.1, random_state=0)
    >>> stream = np.random.default_rng(0).permutation(500)
    >>> int(sampler.run(stream, lambda node: node // 100)["queried"].sum())
    50
    >>> sampler.predict([50, 250]).tolist()
    [0, 2]
    """

    _core: _core.SelectiveSampler

    def __init__(
        self,
        graph_or_basis: Any,
        *,
        features: Any = None,
        query_rate: float = 0.1,
        random_state: Seed = None,
    ) -> None:
        rate, seed = number_in(query_rate, "query_rate", "(0, 1]"), draw_seed(random_state)
        self._share: FeatureShare | None = None
        if is_basis(graph_or_basis):
            if features is not None:
                raise ValueError("features are spread along edges, so pass the graph, not a basis")
            basis = checked_basis(graph_or_basis)
            nodes, embedding = basis.nodes, embed_basis(basis.values, basis.vectors)
        else:
            nodes = (graph := Graph(graph_or_basis)).nodes
            if features is not None:
                # Imported here because scikit-learn is slow to load.
                from s2learn.learners.stream import share

                self._share = share.FeatureShare(graph, Described(matched(features, nodes)))
            embedding = self._share.embedding if self._share else embed(graph.adjacency)
        self._embedding = embedding
        self._chances: Chances | None = None
        self._allowance = math.floor(rate * len(nodes) + 1e-9)
        parts = regions(
            embedding, np.clip(self._allowance / LABELS_A_REGION, LEAST_REGIONS, MOST_REGIONS)
        )
        core = _core.SelectiveSampler(
            embedding.widths, embedding.components, parts, self._allowance, seed
        )
        super().__init__(nodes, embedding.features, core, Classes())

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_chances": None}

    def predict_proba(self, nodes: Any = None) -> Floats:
        """The chance of each class, in the order of `classes_`, for `nodes` or by default all."""
        positions = self._index.positions(self._index.nodes if nodes is None else nodes)
        with self.lock:
            codes, told = self._core.classes(), self._core.told()
            if not len(codes):
                # Imported here because scikit-learn is slow to load.
                from sklearn.exceptions import NotFittedError

                raise NotFittedError("no label has given a class yet: call tell or run first")
            if self._chances is None or not np.array_equal(self._chances.told, told):
                self._chances = Chances(self._embedding, self._core.ridge(), told)
            chances = self._chances.of(positions)
            predicted = self._core.predict(self._features, positions)[:, None] == codes
            order = np.argsort(self._classes.decode(codes))
        chances += TIE_BREAK * predicted
        return np.asarray(chances[:, order] / chances.sum(axis=1, keepdims=True))

    def _tell(self, position: int, code: int) -> None:
        super()._tell(position, code)
        self._count_labels(1)

    def _run(self, positions: Ints, codes: Ints) -> tuple[Ints, Array]:
        """In stretches too short to pass a review, so that it equals a loop of `observe`."""
        if self._share is None or not len(positions):
            return super()._run(positions, codes)
        stretches, start = [], 0
        while start < len(positions):
            stretch = positions[start : start + self._share.labels_left]
            stretches.append(super()._run(stretch, codes))
            self._count_labels(int(stretches[-1][1].sum()))
            start += len(stretch)
        predictions, queried = map(np.concatenate, zip(*stretches, strict=True))
        return predictions, queried

    def _count_labels(self, count: int) -> None:
        if (share := self._share) is None:
            return
        share.labels_left -= count
        if not share.labels_left and share.review(self._core.told()):
            self._embedding, self._features = share.embedding, share.embedding.features
            self._core.relearn(self._features)
            self._chances = None

    def _release(self, position: int) -> None:
        with self.lock:
            self._core.release(position)

    @property
    def feature_share_(self) -> float:
        """How much the features count at present, from 0 to 1."""
        return self._share.share if self._share else 0.0

    @property
    def allowance_(self) -> int:
        """The most labels that it asks for in one pass."""
        return self._allowance

    @property
    def classes_(self) -> Array:
        """The classes told so far, ascending."""
        with self.lock:
            return np.sort(self._classes.decode(self._core.classes()))
