"""The public learner for boxes of parameters."""

from typing import Any

import numpy as np
import pandas as pd

from s2learn._checks import whole_number
from s2learn._types import Array, Floats, Ints, Seed
from s2learn.campaign.learner import ActiveClassifier
from s2learn.campaign.ledger import Ledger
from s2learn.campaign.strategy import Strategy
from s2learn.lattice.boundary import crossings, polylines
from s2learn.lattice.box import Axis, Box
from s2learn.lattice.level import MAX_CELLS, Grid
from s2learn.lattice.passive import UniformPoints
from s2learn.lattice.s2 import FixedLattice, RefiningLattice


class LatticeActiveClassifier(ActiveClassifier):
    """Finds the boundary between classes in a box of parameters.

    Parameters
    ----------
    bounds
        A dimension d for [0,1]^d, a list of `(low, high)`, or a dict from names to `(low, high)`,
        `Log(low, high)` or `Integer(low, high)`. With a dict, points are dicts and DataFrames.
    method
        "s2" is the paper's algorithm, "random" the passive baseline, and "auto" the best that the
        project knows.
    resolution
        The paper's w: the number of cells along each axis. Left at `None`, S² runs on finer and
        finer lattices, and a known budget sizes the last one.
    noise
        The chance that an answer is wrong, in [0, 0.5).
    random_state
        The same seed and the same calls give the same results.

    Examples
    --------
    >>> learner = LatticeActiveClassifier(2, random_state=0)
    >>> learner = learner.run(lambda x: x[0] ** 2 + x[1] ** 2 < 0.5, budget=200)
    >>> learner.predict([[0.49, 0.49], [0.51, 0.51]]).tolist()
    [True, False]
    """

    def __init__(
        self,
        bounds: Any = 2,
        *,
        method: str = "auto",
        resolution: int | None = None,
        noise: float | None = None,
        random_state: Seed = None,
    ) -> None:
        self._box = Box(bounds)
        if resolution is not None:
            resolution = whole_number(resolution, "resolution", 1)
            if Grid(self._box, resolution, None).size > MAX_CELLS:
                raise ValueError(
                    f"resolution {resolution:,} in {self._box.dimension} dimensions is past the "
                    f"limit of 2**27 = {MAX_CELLS:,} cells"
                )
        self._resolution = resolution
        super().__init__(self._box, method, noise, random_state)

    def _make_strategy(
        self, ledger: Ledger, random: np.random.Generator, notes: dict[str, int]
    ) -> Strategy:
        if self._resolution is not None:
            grid = Grid(self._box, self._resolution, self.noise)
            return FixedLattice(grid, ledger, random, bisect=self.method != "random")
        if self.method == "random":
            return UniformPoints(self._box, self.noise, ledger, random)
        return RefiningLattice(self._box, self.noise, ledger, random, notes)

    @property
    def bounds_(self) -> dict[str, Axis] | Floats:
        """The bounds as understood: a dict if the axes have names, or else shape (d, 2)."""
        box = self._box
        return dict(box.axes) if box.named else np.column_stack([box.low, box.high])

    @property
    def axes_(self) -> dict[str, Axis]:
        """Each axis by its column in `history_`: `(low, high)`, a `Log` or an `Integer`."""
        return dict(self._box.axes)

    @property
    def resolution_(self) -> int | None:
        """The number of cells along each axis of the current lattice, if the method has one."""
        if self._resolution is not None:
            return self._resolution
        with self._campaign.lock:
            return self._campaign.strategy.notes().get("resolution")

    @property
    def cut_edges_(self) -> Array:
        """Pairs of neighbouring cell centres whose known labels differ, shape (k, 2, d)."""
        return self._cut_sites()

    def boundary(self) -> Any:
        """The estimated boundary, in the user's units.

        With two axes that vary it is a list of polylines; otherwise it is points on the boundary.
        Each is an array with a column an axis, or a DataFrame if the axes have names.
        """
        box = self._box

        def classify(unit: Floats) -> Ints:
            return np.asarray(self._campaign.predict_proba(box.from_unit(unit)).argmax(axis=1))

        def in_units(unit: Floats) -> Any:
            points = box.from_unit(unit, rounded=False)
            return pd.DataFrame(points, columns=box.names) if box.named else points

        if box.dimension == 2:
            return [in_units(line) for line in polylines(classify)]
        return in_units(crossings(classify, box.to_unit(self._campaign.ledger.sites)))
