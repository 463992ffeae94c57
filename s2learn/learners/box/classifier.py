"""The public learner for boxes of parameters."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from s2learn._checks import check_memory, whole_number
from s2learn._types import Array, FilePath, Floats, Ints, Seed
from s2learn.learners.box.auto import LocalFits
from s2learn.learners.box.boundary import crossings, polylines
from s2learn.learners.box.gap import largest_gap
from s2learn.learners.box.grid import MAX_CELLS, Grid
from s2learn.learners.box.method import BoxMethod
from s2learn.learners.box.s2 import CellVotes
from s2learn.learners.box.sheet import CoordinateColumns
from s2learn.learners.box.space import Box
from s2learn.learners.box.stopping import may_stop
from s2learn.learners.classifier import ActiveClassifier, common_settings

SLIPS = 0.02  # the share of wrong answers that `suspects` allows for, where no noise is known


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
    classes
        The labels that are allowed. By default any is.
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
        classes: Any = None,
        goal: str = "accuracy",
        journal: FilePath | None = None,
        random_state: Seed = None,
    ) -> None:
        self._box = box = Box(bounds)
        if resolution is not None:
            resolution = whole_number(resolution, "resolution", 1)
            cells = Grid(self._box, resolution, None).size
            if cells > MAX_CELLS:
                raise ValueError(
                    f"resolution {resolution:,} in {self._box.dimension} dimensions is past the "
                    f"limit of 2**27 = {MAX_CELLS:,} cells"
                )
            check_memory(1.5 * cells, f"a lattice of {cells:,} cells")
        settings: dict[str, Any] = common_settings(method, noise, classes, random_state, goal) | {
            "kind": "lattice",
            "resolution": resolution,
            "bounds": [{"name": name} | axis.to_json() for name, axis in box.axes.items()],
            "named": box.named,
        }
        params = {
            "bounds": list(self.axes_.values()) if isinstance(bounds, Iterator) else bounds,
            "method": method,
            "resolution": resolution,
            "noise": noise,
            "classes": classes,
            "goal": goal,
            "journal": journal,
            "random_state": random_state,
        }
        self._method = BoxMethod(box, method, resolution, settings["noise"])
        super().__init__(box, CoordinateColumns(box.axes), self._method, settings, params)
        if journal is not None:
            self._keep_journal(journal)

    @property
    def bounds_(self) -> dict[str, Any] | Floats:
        """The bounds as understood: a dict if the axes have names, or else shape (d, 2)."""
        box = self._box
        return self.axes_ if box.named else np.column_stack([box.low, box.high])

    @property
    def axes_(self) -> dict[str, Any]:
        """Each axis by its column in `history_`: `(low, high)`, a `Log` or an `Integer`."""
        return {name: axis.as_given() for name, axis in self._box.axes.items()}

    @property
    def resolution_(self) -> int | None:
        """The number of cells along each axis of the current lattice, if the method has one."""
        if self._method.resolution is not None or self.method != "s2":
            return self._method.resolution
        with self._campaign.lock:
            model = self._campaign.model
            return model.grid.resolution if isinstance(model, CellVotes) else None

    @property
    def cut_edges_(self) -> Array:
        """Pairs of neighbouring cell centres whose known labels differ, shape (k, 2, d)."""
        return self._cut_items()

    @property
    def noise_(self) -> float:
        """The chance that an answer is wrong: as stated, or else as the answers suggest."""
        with self._campaign.lock:
            return self._local_fits().core.noise_rate() if self.noise is None else self.noise

    def estimate_error(self) -> float:
        """The share of the volume that is probably misclassified.

        It counts the doubt along the boundary, and the room that the answers leave for islands.
        """
        with self._campaign.lock:
            self._campaign.require_a_class()
            return self._error_by(self._local_fits())

    def _error_by(self, fits: LocalFits) -> float:
        error, model = fits.core.expected_error(), self._campaign.model
        if model is fits:
            return error
        items = self._box.from_unit(np.random.default_rng(0).random((2**17, self._box.dimension)))
        codes = np.arange(len(self._campaign.state.classes))
        differs = np.mean(model.predict(items, codes) != fits.predict(items, codes))
        return float(np.hypot(error, differs))

    def _local_fits(self) -> LocalFits:
        """The default method's model of the answers, by which any method can be judged."""
        model = self._campaign.model
        if isinstance(model, LocalFits):
            return model
        return LocalFits(self._box, self.noise, self._campaign.state)

    def largest_gap(self) -> float:
        """The radius of the largest ball without a label in it, where an island could still hide.

        Each axis is scaled to length 1, and the ball's centre may be anywhere in the box.
        """
        with self._campaign.lock:
            return largest_gap(self._box.to_unit(self._campaign.state.labelled()[0]))

    def _stopping_rule(self, tolerance: float) -> Callable[[], bool]:
        def done() -> bool:
            with self._campaign.lock:
                if not len(self.classes_):
                    return False
                fits = self._local_fits()
                return may_stop(tolerance, self._error_by(fits), fits, self._campaign.chooser)

        return done

    def _second_opinions(self) -> tuple[Ints, Floats]:
        fits = self._local_fits()
        if not fits.core.noisy():  # exact fits bend round every answer, and so suspect none
            fits = LocalFits(self._box, SLIPS, self._campaign.state)
        return fits.core.second_opinions()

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
        return in_units(crossings(classify, box.to_unit(self._campaign.state.items)))
