"""The public learner for boxes of parameters."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from s2learn._checks import check_memory, whole_number
from s2learn._types import Array, FilePath, Floats, Ints, Seed
from s2learn.campaign.learner import ActiveClassifier
from s2learn.campaign.ledger import Ledger
from s2learn.campaign.strategy import Strategy
from s2learn.lattice.auto import Tracing
from s2learn.lattice.axes import Axis, to_plain
from s2learn.lattice.boundary import crossings, polylines
from s2learn.lattice.box import Box
from s2learn.lattice.gap import largest_gap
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
        "auto" traces the boundary with local smooth fits, and needs no settings. "s2" is the
        paper's algorithm, and "random" the passive baseline.
    resolution
        The paper's w: the number of cells along each axis. Left at `None`, S² runs on finer and
        finer lattices, and a known budget sizes the last one. With it, "auto" means "s2".
    noise
        The chance that an answer is wrong, in [0, 0.5). Left at `None`, "auto" works it out and
        "s2" takes it as 0.
    journal
        The path of a SQLite file that keeps every ask and answer. It is created, or resumed.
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
        journal: FilePath | None = None,
        random_state: Seed = None,
    ) -> None:
        self._box = Box(bounds)
        if resolution is not None:
            resolution = whole_number(resolution, "resolution", 1)
            cells = Grid(self._box, resolution, None).size
            if cells > MAX_CELLS:
                raise ValueError(
                    f"resolution {resolution:,} in {self._box.dimension} dimensions is past the "
                    f"limit of 2**27 = {MAX_CELLS:,} cells"
                )
            check_memory(1.5 * cells, f"a lattice of {cells:,} cells")
        self._resolution = resolution
        super().__init__(self._box, method, noise, random_state)
        if journal is not None:
            box = {"bounds": to_plain(self._box.axes), "named": self._box.named}
            self._keep_journal(journal, {"kind": "lattice", "resolution": resolution} | box)

    def _make_strategy(
        self, ledger: Ledger, random: np.random.Generator, notes: dict[str, int]
    ) -> Strategy:
        if self._resolution is not None:
            grid = Grid(self._box, self._resolution, self.noise)
            return FixedLattice(grid, ledger, random, bisect=self.method != "random")
        if self.method == "random":
            return UniformPoints(self._box, self.noise, ledger, random)
        if self.method == "auto":
            return Tracing(self._box, self.noise, ledger, random, notes)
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
        if self._resolution is not None or self.method != "s2":
            return self._resolution
        with self._campaign.lock:
            return self._campaign.strategy.notes().get("resolution")

    @property
    def cut_edges_(self) -> Array:
        """Pairs of neighbouring cell centres whose known labels differ, shape (k, 2, d)."""
        return self._cut_sites()

    @property
    def noise_(self) -> float:
        """The chance that an answer is wrong: as stated, or else as the answers suggest."""
        with self._campaign.lock:
            return self._model().noise_rate() if self.noise is None else self.noise

    def estimate_error(self) -> float:
        """The share of the volume that is probably misclassified.

        It cannot see an island that no answer has touched: for that, see `largest_gap`.
        """
        with self._campaign.lock:
            self._campaign.require_a_class()
            model, strategy = self._model(), self._campaign.strategy
            error = model.expected_error()
            if strategy is model:
                return error
            sites = self._box.from_unit(
                np.random.default_rng(0).random((2**17, self._box.dimension))
            )
            codes = np.arange(len(self._campaign.ledger.classes))
            differs = np.mean(strategy.predict(sites, codes) != model.predict(sites, codes))
            return float(np.hypot(error, differs))

    def _model(self) -> Tracing:
        """The default method's model of the answers, by which any method can be judged."""
        strategy = self._campaign.strategy
        if isinstance(strategy, Tracing):
            return strategy
        return Tracing(self._box, self.noise, self._campaign.ledger, np.random.default_rng(0), {})

    def largest_gap(self) -> float:
        """The radius of the largest ball without a label in it, where an island could still hide.

        Each axis is scaled to length 1, and the ball's centre may be anywhere in the box.
        """
        with self._campaign.lock:
            return largest_gap(self._box.to_unit(self._campaign.ledger.labelled()[0]))

    def _stopping_rule(self, tolerance: float) -> Callable[[], bool]:
        # One easy boundary can be settled long before the rest of the box has been looked at.
        fewest = min(1 / tolerance, 100)
        return lambda: (
            len(self._campaign.ledger.labelled()[1]) >= fewest
            and self.estimate_error() <= tolerance
        )

    def boundary(self) -> Any:
        """The estimated boundary, in the user's units.

        With two axes that vary it is a list of polylines; otherwise it is points on the boundary.
        Each is an array with a column an axis, or a DataFrame if the axes have names.
        """
        box = self._box

        def classify(unit: Floats) -> Ints:
            return self._campaign.predict(box.from_unit(unit))

        def in_units(unit: Floats) -> Any:
            points = box.from_unit(unit, rounded=False)
            return pd.DataFrame(points, columns=box.names) if box.named else points

        if box.dimension == 2:
            return [in_units(line) for line in polylines(classify)]
        return in_units(crossings(classify, box.to_unit(self._campaign.ledger.sites)))
