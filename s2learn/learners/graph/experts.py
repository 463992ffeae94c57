"""The models of a blend. Each scores a row about 1 for its class, and about 0 for the others."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from warnings import catch_warnings

import numpy as np
from scipy.spatial.distance import pdist
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics.pairwise import rbf_kernel

from s2learn import _core
from s2learn._cached import cached_property
from s2learn._labels import NO_ANSWER
from s2learn._types import Floats, Ints
from s2learn.graphs.calibration import folds, thinned
from s2learn.graphs.stacking import kernel_ridge
from s2learn.learners.graph.attributed import Attributed, Sample
from s2learn.learners.graph.features import GraphFeatures, Subgraph
from s2learn.learners.graph.scores import LocalScores

FOLDS = 5
MOST_IN_KERNEL = 2000  # answers; the cost grows as their cube
# The ridge. Overlapping classes want much of it, and a rule in correlated columns very little.
FIRM_NOISE, LOOSE_NOISE, KERNEL_NOISE = 2.0, 0.02, 0.05
NARROW_FALL, BROAD_FALL = 1.5, 0.3  # of a kernel's log, between two rows that are near
TREES, TREES_IN_HASTE = 128, 32
MOST_IN_TREE = 20_000
SPLIT_SHARE, MOST_SPLITS = 0.3, 32  # of the columns, that are tried at each split


@dataclass(frozen=True)
class Lesson:
    """The told rows, each with its majority. In `haste`, a model only chooses asks."""

    told: Sample
    codes: Ints
    class_count: int
    haste: bool


class Expert(ABC):
    """`held_out` has its scores for each told row, made without that row's answer."""

    held_out: Floats

    @abstractmethod
    def scores(self, sample: Sample) -> Floats: ...


def experts_for(subject: Attributed, lesson: Lesson) -> dict[str, Expert]:
    def linear(rows: Sample, told: Sample) -> Floats:
        return np.asarray(rows.columns @ told.columns.T + 1)

    def curved(fall: float, block: slice | None = None) -> Expert:
        def view(sample: Sample) -> Floats:
            return sample.context if block is None else sample.columns[:, block]

        def kernel(rows: Sample, told: Sample) -> Floats:
            return np.asarray(rbf_kernel(view(rows), view(told), gamma) + 1)

        gamma = fall / _near(view(subject.pool))
        return KernelExpert(lesson, kernel, KERNEL_NOISE)

    makers: dict[str, Callable[[], Expert]] = {
        "joint": partial(FieldExpert, lesson, subject.joint),
        "graph": partial(FieldExpert, lesson, subject.plain),
        "linear": partial(KernelExpert, lesson, linear, FIRM_NOISE),
        "loose linear": partial(KernelExpert, lesson, linear, LOOSE_NOISE),
        "kernel": partial(curved, NARROW_FALL),
        "broad kernel": partial(curved, BROAD_FALL),
        "forest": partial(ForestExpert, lesson),
    }
    for name, block in subject.rows.encoding.blocks.items():
        makers[f"kernel on {name}"] = partial(curved, NARROW_FALL, block)
        makers[f"forest on {name}"] = partial(ForestExpert, lesson, block)
    return {name: make() for name, make in makers.items() if name in subject.priors}


def _near(rows: Floats) -> float:
    """The squared distance within which a tenth of the pairs of different rows lie."""
    squares = pdist(rows[:: len(rows) // 100 + 1], "sqeuclidean")
    return float(np.quantile(squares[squares > 0], 0.1)) if squares.any() else 1.0


class FieldExpert(Expert):
    """The default model of a graph. A row that is no node has the mean of its links."""

    def __init__(self, lesson: Lesson, graph: GraphFeatures) -> None:
        self._lesson = lesson
        self._graph = graph
        told, codes, embedding = lesson.told, lesson.codes, graph.embedding
        features = embedding.means(told.links)
        components = embedding.components[told.links.indices[told.links.indptr[:-1]]]
        self._field = _core.Field(embedding.widths)
        self._field.tell(features, components, codes)

        part = graph.around(np.unique(told.links.indices))
        self.held_out = np.empty((len(codes), lesson.class_count))
        for rows in folds(codes, FOLDS):
            ridge = self._field.ridge().without(features[rows], components[rows], codes[rows])
            scores = self._smoothed(ridge, part, np.delete(np.arange(len(codes)), rows))
            self.held_out[rows] = told.links[rows][:, part.nodes] @ scores

    def _smoothed(self, ridge: _core.ComponentRidge, part: Subgraph, rows: Ints) -> Floats:
        places, codes = part.places(self._lesson.told.nodes[rows]), self._lesson.codes[rows]
        told = np.full(len(part.nodes), NO_ANSWER, dtype=np.int32)
        told[places[places >= 0]] = codes[places >= 0]
        scores = LocalScores(ridge, part, told).scores
        # A class that was outvoted wherever it was told has no column yet.
        return np.pad(scores, [(0, 0), (0, self._lesson.class_count - scores.shape[1])])

    @cached_property
    def _everywhere(self) -> tuple[Ints, Floats]:
        part = self._graph.pool if self._lesson.haste else self._graph.whole
        rows = np.arange(len(self._lesson.codes))
        return part.nodes, self._smoothed(self._field.ridge(), part, rows)

    def scores(self, sample: Sample) -> Floats:
        nodes, scores = self._everywhere
        return np.asarray(sample.links[:, nodes] @ scores)


class KernelExpert(Expert):
    """Ridge regression onto the classes."""

    def __init__(
        self, lesson: Lesson, kernel: Callable[[Sample, Sample], Floats], noise: float
    ) -> None:
        # The rows that are left out are held out as they stand.
        kept = thinned(lesson.codes, MOST_IN_KERNEL)
        self._kernel, self._told = kernel, lesson.told[kept]
        targets = np.eye(lesson.class_count)[lesson.codes[kept]]
        self.held_out = np.empty((len(lesson.codes), lesson.class_count))
        weights, self.held_out[kept] = kernel_ridge(kernel(self._told, self._told), targets, noise)
        self._weights = weights.astype(np.float32)
        if len(others := np.delete(np.arange(len(lesson.codes)), kept)):
            self.held_out[others] = self.scores(lesson.told[others])

    def scores(self, sample: Sample) -> Floats:
        return np.asarray(self._kernel(sample, self._told) @ self._weights)


class ForestExpert(Expert):
    def __init__(self, lesson: Lesson, block: slice = slice(None)) -> None:
        self._block, columns = block, lesson.told.columns[:, block]
        self._forest = RandomForestClassifier(
            TREES_IN_HASTE if lesson.haste else TREES,
            max_features=int(np.clip(round(SPLIT_SHARE * columns.shape[1]), 1, MOST_SPLITS)),
            max_samples=min(len(columns), MOST_IN_TREE),
            oob_score=lambda *_: 0,
            random_state=len(columns),
        )
        # With few answers, it warns that some are in every tree, or that classes are many.
        with catch_warnings(action="ignore", category=UserWarning):
            self._forest.fit(columns, lesson.codes)
        self._places = np.eye(lesson.class_count)[self._forest.classes_]
        self.held_out = self._forest.oob_decision_function_ @ self._places

    def scores(self, sample: Sample) -> Floats:
        return np.asarray(self._forest.predict_proba(sample.columns[:, self._block]) @ self._places)


class BoxExpert(Expert):
    """The default model of a box. `answers` has the place, among its own, of one for each row."""

    def __init__(self, lesson: Lesson, box: _core.BoxModel, answers: Ints) -> None:
        self._box = box
        rivals, _, agreements = box.second_opinions()
        rivals, right = rivals[answers], agreements[answers, None]
        classes = np.eye(lesson.class_count)
        own = classes[lesson.codes]
        others = (1 - own) / max(lesson.class_count - 1, 1)
        others[rivals != lesson.codes] = classes[rivals[rivals != lesson.codes]]
        self.held_out = right * own + (1 - right) * others

    def scores(self, sample: Sample) -> Floats:
        assert sample.settings is not None
        return self._box.fitted_chances(sample.settings)
