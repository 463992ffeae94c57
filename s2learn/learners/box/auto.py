"""The default method in a box: local Gaussian processes that trace the boundary."""

import numpy as np
from scipy.spatial import KDTree

from s2learn import _core
from s2learn._readings import TwoSides
from s2learn._types import Array, Floats, Ints
from s2learn.campaign.parts import Chooser, Model
from s2learn.campaign.state import State
from s2learn.learners.box.region import Region
from s2learn.learners.box.space import Box

# For a balanced goal, a class's chance is divided by its share to this power. The whole share would
# suit exact chances, but a fit overstates a small class's chance away from its answers.
FAVOUR = 0.3
LEAST_SHARE = 1e-3


class LocalFits(Model):
    def __init__(
        self,
        box: Box,
        noise: float | None,
        state: State,
        *,
        balanced: bool = False,
        signs_only: bool = False,
    ) -> None:
        self.box, self.balanced = box, balanced
        cube, stated = box.cube, -1 if noise is None else noise
        level = state.settings.get("level") or np.nan
        self.core = _core.BoxModel(cube.steps, stated, cube.options, cube.skew, box.probes, level)
        self._signs_only = signs_only
        self._state = state
        self.tell(state.items, state.codes)

    def tell(self, items: Array, codes: Ints) -> None:
        self._weights: Floats | None = None
        classes = self._state.classes
        margins: Floats = np.empty((len(items), 0))
        if isinstance(classes, TwoSides) and not self._signs_only:
            margins = classes.margins(self._state.latest_labels(len(items)))
        self.core.tell(self.box.to_unit(items), codes, margins)

    def predict(self, items: Array, order: Ints) -> Ints:
        if self.balanced:
            return super().predict(items, order)
        return np.asarray(np.argsort(order)[self.core.predict(self.box.to_unit(items))])

    def predict_proba(self, items: Array) -> Floats:
        if self._weights is None:
            shares = self.core.class_shares() if self.balanced else np.zeros(0)
            self._weights = (shares + LEAST_SHARE) ** -FAVOUR
        return self.core.chances(self.box.to_unit(items), self._weights)

    @property
    def class_count(self) -> int:
        return len(self._state.classes)

    def answers_of(self, code: int) -> Floats:
        """As unit points."""
        return self.box.to_unit(self._state.items[self._state.codes == code])

    def boundary_gain(self) -> float:
        """The volume that the best ask on the boundary is expected to put right."""
        return _core.BoxChooser(self.core, 0, False).boundary_gain(
            self.core, self.box.region.for_core
        )

    def cut_edges(self) -> Array:
        """Pairs of differing answers with no other answer in the ball that they span."""
        items, codes = self._state.labelled()
        if len(items) < 2:
            return np.empty((0, 2, items.shape[1]))
        points = self.box.cube.euclidean(self.box.to_unit(items))
        tree = KDTree(points)
        near = tree.query(points, k=min(len(points), 4 * self.box.dimension + 1))[1]
        rows, ranks = np.nonzero(codes[near] != codes[:, None])
        pairs = np.unique(np.sort(np.column_stack([rows, near[rows, ranks]])), axis=0)
        ends = points[pairs]
        radii = np.linalg.norm(ends[:, 0] - ends[:, 1], axis=1) / 2
        return np.asarray(items[pairs[tree.query(ends.mean(axis=1))[0] >= radii * (1 - 1e-9)]])


class BoundaryChooser(Chooser):
    """Asks where an answer should put the most volume right, and sometimes far from all others."""

    def __init__(
        self, model: LocalFits, region: Region, state: State, random: np.random.Generator
    ) -> None:
        self._box = model.box
        self._region = region
        self._model = model.core
        # Random inputs are studied for a small probability, whose error counts against its size.
        balanced = model.balanced or bool(len(region.cube.random))
        self._core = _core.BoxChooser(model.core, int(random.integers(2**63)), balanced)
        self._core.hold(self._box.to_unit(state.pending_items))

    def ask(self, limit: int, one_decision: bool) -> Array:
        unit = self._core.ask(self._model, self._region.for_core, 1 if one_decision else limit)
        return self._region.items_asked(unit)

    def tell(self, items: Array, codes: Ints) -> None:
        self._core.update(self._model)

    def release(self, items: Array) -> None:
        self._core.release(self._box.to_unit(items))

    def set_budget(self, budget: int | None) -> None:
        self.set_negligible_gain(0)  # that lasts no longer than the run which set it

    def set_negligible_gain(self, gain: float) -> None:
        """While the boundary has no more than this to give, every ask explores."""
        self._core.set_negligible_gain(gain)
