"""The public learner for boxes of parameters."""

from collections.abc import Callable, Iterator
from typing import Any, Self

import numpy as np
import pandas as pd

from s2learn._checks import check_memory, listed, number_in, whole_number
from s2learn._readings import Threshold, TwoSides, checked_threshold
from s2learn._types import Array, FilePath, Floats, Ints, Seed
from s2learn.io.tables import folded
from s2learn.learners.box import questions
from s2learn.learners.box.auto import LocalFits
from s2learn.learners.box.boundary import FORBIDDEN, polylines, scattered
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
        A dimension d for [0,1]^d, a list of axes, or a dict from names to axes. An axis is
        `(low, high)`, a `Log`, `Integer`, `Step`, `Choice` or `Share`, or a frozen `scipy.stats`
        distribution. With a dict, points are dicts and DataFrames.
    allowed
        Where it may ask: a text such as `"flow * time <= 40 and flow > 1"`, or a function that
        takes many points, as `ask` returns them, and gives True or False for each.
    threshold
        The oracle returns a number, and the class is whether it is above this. With a dict such as
        `{"stress": (None, 160), "life": (1e4, None)}` it returns a dict, and the class is whether
        all are within their limits.
    level
        Answers are yes or no by chance, and the class is whether that chance is above this.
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
    goal
        "accuracy" gets the most volume right. With "balanced", each class counts equally however
        small it is.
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
        allowed: Any = None,
        threshold: Any = None,
        level: float | None = None,
        method: str = "auto",
        resolution: int | None = None,
        noise: float | None = None,
        classes: Any = None,
        goal: str = "accuracy",
        journal: FilePath | None = None,
        random_state: Seed = None,
    ) -> None:
        self._box = box = Box(bounds, allowed)
        if resolution is not None:
            resolution = whole_number(resolution, "resolution", 1)
            cells = Grid(self._box, resolution, None).size
            if cells > MAX_CELLS:
                raise ValueError(
                    f"resolution {resolution:,} in {self._box.dimension} dimensions is past the "
                    f"limit of 2**27 = {MAX_CELLS:,} cells"
                )
            check_memory(1.5 * cells, f"a lattice of {cells:,} cells")
        settings = common_settings(method, noise, classes, random_state, goal) | box.settings()
        settings |= {"kind": "lattice", "resolution": resolution}
        settings |= _answer_settings(threshold, level, settings, box.names)
        params = {
            "bounds": list(self.axes_.values()) if isinstance(bounds, Iterator) else bounds,
            "allowed": allowed,
            "threshold": threshold,
            "level": level,
            "method": method,
            "resolution": resolution,
            "noise": noise,
            "classes": classes,
            "goal": goal,
            "journal": journal,
            "random_state": random_state,
        }
        self._method = BoxMethod(box, method, resolution, settings["noise"], goal == "balanced")
        self._method.check_space()
        if level is not None:
            self._method.refuse_on_lattice("level")
        super().__init__(box, CoordinateColumns(box), self._method, settings, params)
        if journal is not None:
            box.check_storable()
            self._keep_journal(journal)

    @property
    def bounds_(self) -> dict[str, Any] | Floats:
        """The bounds as understood: a dict if the axes have names, or else shape (d, 2)."""
        box = self._box
        return self.axes_ if box.named else np.array(list(map(tuple, box.axes.values())), float)

    @property
    def axes_(self) -> dict[str, Any]:
        """Each axis by its column in `history_`, as it would be written in `bounds`."""
        return {name: axis.as_given() for name, axis in self._box.axes.items()}

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The constructor's arguments, with the bounds as they now stand."""
        bounds = self.axes_ if self._box.named else list(self.axes_.values())
        return super().get_params() | ({"bounds": bounds} if self._box.earlier else {})

    def set_bounds(self, bounds: Any) -> Self:
        """Widen or narrow the same axes, or change their steps or options.

        Every answer stays in `history_`. Pending asks that the new bounds leave out are released,
        and can still be told.
        """
        self._method.refuse_on_lattice("set_bounds")
        campaign = self._campaign
        with campaign.lock:
            campaign.claim()
            box, state = self._box.with_bounds(bounds), campaign.state
            if campaign.journal is not None:
                box.check_storable()
            if box.axes != self._box.axes:
                kept = zip(state.pending, box.allows(state.pending_items), strict=True)
                campaign.change_space(box.settings(), [ask for ask, stays in kept if not stays])
                self._box.follow(campaign.state.settings)
        return self

    def allows(self, X: Any) -> Array:
        """Whether each point is within the bounds, has shares that add up, and passes `allowed`."""
        return self._box.allows(self._box.coordinates(X))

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
        """Pairs of neighbouring answers, or S²'s cells, whose labels differ, shape (k, 2, d)."""
        edges = self._cut_items()
        return self._box.as_array(edges.reshape(-1, edges.shape[2])).reshape(edges.shape)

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
        error, model = fits.core.expected_error(self._box.region.for_core), self._campaign.model
        if model is fits and not fits.balanced:
            return error
        items = self._box.region.sample(2**13 if model is fits else 2**17, np.random.default_rng(0))
        codes = np.arange(len(self._campaign.state.classes))
        differs = np.mean(
            model.predict(items, codes) != fits.core.predict(self._box.to_unit(items))
        )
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
            answered = self._box.to_unit(self._campaign.state.labelled()[0])
            return largest_gap(answered, self._box.region)

    def _stopping_rule(self, tolerance: float) -> Callable[[], bool]:
        def done() -> bool:
            with self._campaign.lock:
                if not len(self.classes_):
                    return False
                fits = self._local_fits()
                return may_stop(tolerance, self._error_by(fits), fits, self._campaign.chooser)

        return done

    def _second_opinions(self) -> tuple[Ints, Floats]:
        if self._params["level"] is not None:  # either outcome of a trial is a right answer
            codes = self._campaign.state.labelled()[1]
            return codes, np.zeros(len(codes))
        fits = self._local_fits()
        if not fits.core.noisy():  # exact fits bend round every answer, and so suspect none
            fits = LocalFits(self._box, SLIPS, self._campaign.state, signs_only=True)
        return fits.core.second_opinions()[:2]

    def predict_value(self, X: Any) -> Any:
        """The modelled number at each point or, with a `level`, the chance of a yes.

        With named outputs it is a DataFrame, with a column for each.
        """
        with self._campaign.lock:
            answers, points = self._two_sides("predict_value"), self._box.items(X)
            margins = self._local_fits().core.margins(self._box.to_unit(points))
        if not isinstance(answers, Threshold):
            return margins[:, 0]
        values, columns = answers.values(margins), {}
        for place, name in enumerate(answers.columns):
            own = np.flatnonzero(answers.places == place)  # of two limits, the nearer knows better
            columns[name] = values[np.arange(len(points)), own[margins[:, own].argmin(axis=1)]]
        return pd.DataFrame(columns) if answers.named else columns["value"]

    def predict_limits(self, X: Any) -> pd.DataFrame:
        """The chance that each output is within its limits, which says why a point fails."""
        with self._campaign.lock:
            answers, points = self._two_sides("predict_limits"), self._box.items(X)
            if not isinstance(answers, Threshold):
                raise TypeError("predict_limits needs a learner with a threshold")
            failing = 1 - self._local_fits().core.limit_chances(self._box.to_unit(points))
        columns = [failing[:, answers.places == i].sum(axis=1) for i in range(len(answers.columns))]
        return pd.DataFrame((1 - np.transpose(columns)).clip(0), columns=list(answers.columns))

    def _two_sides(self, verb: str) -> TwoSides:
        if not isinstance(answers := self._campaign.state.classes, TwoSides):
            raise TypeError(f"{verb} needs a learner with a threshold or a level")
        self._campaign.require_a_class()
        return answers

    def boundary(self, between: Any = None) -> Any:
        """The estimated boundary in the user's units: all of it, or that `between` two classes.

        In a plane it is a list of polylines. Two ordered axes that vary make a plane, and so do
        three shares. Otherwise it is points on the boundary. Each is an array with a column an
        axis, or a DataFrame if the axes have names.
        """
        box, pair = self._box, None if between is None else self._places_of(between)

        def classify(unit: Floats) -> Ints:
            points = box.nearest_told(box.cube.positions(unit))
            codes, allowed = np.full(len(unit), FORBIDDEN), box.allows(points)
            codes[allowed] = self._campaign.predict(points[allowed])
            return codes

        if box.dimension == 2 and not box.cube.options.any():
            return [self._in_units(line) for line in polylines(classify, pair)]
        told = box.to_unit(self._campaign.state.items).clip(0, 1)
        return self._in_units(scattered(classify, pair, told, box.region))

    def _places_of(self, between: Any) -> list[int]:
        classes, wanted = self.classes_.tolist(), listed(between)
        if len(wanted) != 2 or wanted[0] == wanted[1] or any(c not in classes for c in wanted):
            raise ValueError(f"between must be two of the classes {classes}, not {between!r}")
        return sorted(map(classes.index, wanted))

    def _in_units(self, unit: Floats) -> Any:
        box = self._box
        columns = {
            name: x if axis.ordered else axis.typed(axis.snap(x))
            for (name, axis), x in zip(box.widest.items(), box.cube.positions(unit).T, strict=True)
        }
        return pd.DataFrame(columns) if box.named else pd.DataFrame(columns).to_numpy(copy=True)

    def volumes(self, confidence: float = 0.95) -> pd.DataFrame:
        """The `share` of the allowed volume that each class has, from `low` to `high`.

        With random inputs the shares are probabilities. They are resolved down to 10⁻⁷. The
        interval covers the doubt in the boundaries, and cannot see a class that is yet to be met.
        """
        confidence = number_in(confidence, "confidence", "(0, 1)")
        with self._campaign.lock:
            self._campaign.require_a_class()
            order = self._campaign.state.classes.order()
            table = np.column_stack(questions.volumes(self._local_fits(), confidence))[order]
            return pd.DataFrame(
                table, pd.Index(self.classes_, name="class"), ["share", "low", "high"]
            )

    def crossings(self, axis: str | int, at: Any = None, confidence: float = 0.95) -> pd.DataFrame:
        """Where the class changes along one axis, with the others held `at` given values.

        Each change has a row: its position under the axis's name, an interval from `low` to `high`,
        and the classes `below` and `above` it. Along a share, the shares that are not held make
        room in equal parts or, if all are held, they keep their proportions.
        """
        box, confidence = self._box, number_in(confidence, "confidence", "(0, 1)")
        name = box.name_of(axis)
        with self._campaign.lock:
            line = questions.line_through(box, name, box.values({} if at is None else at))
            self._campaign.require_a_class()
            along, codes = questions.crossings(self._local_fits(), line, confidence)
            below, above = map(self._campaign.state.classes.decode, codes.T)
        position, low, high = (line(x[:, None])[:, box.names.index(name)] for x in along.T)
        results = {"low": low, "high": high, "below": below, "above": above}
        return pd.DataFrame({name + "_" * (name in results): position} | results)

    @property
    def importances_(self) -> pd.Series:
        """How much the class depends on each axis, adding up to 1.

        Each is in proportion to how often the class changes when that axis alone is drawn afresh.
        """
        with self._campaign.lock:
            self._campaign.require_a_class()
            effects = questions.importances(self._local_fits())
        return pd.Series(effects, self._box.names, name="importance")


def _answer_settings(
    threshold: Any, level: Any, settings: dict[str, Any], axes: list[str]
) -> dict[str, Any]:
    """The arguments `threshold` and `level`, checked against each other and the rest."""
    if threshold is not None and level is not None:
        raise ValueError(
            "give threshold, for answers that are numbers, or level, for yes or no; not both"
        )
    if threshold is not None or level is not None:
        given = "threshold" if level is None else "level"
        if settings["classes"] is not None:
            raise ValueError(f"with a {given} the classes are False and True, so leave classes out")
        if settings["noise"] or (level is not None and settings["noise"] is not None):
            raise ValueError(f"with a {given} the noise is worked out, so leave noise out")
    if threshold is not None:
        threshold = checked_threshold(threshold)
        taken = [folded(name) for name in ("id", "label", *axes)]
        for name in Threshold(threshold).columns:
            if folded(name) in taken:
                raise ValueError(f"{name!r} would name two columns; rename the axis or the output")
            taken.append(folded(name))
    return {
        "threshold": threshold,
        "level": None if level is None else number_in(level, "level", "(0, 1)"),
    }
