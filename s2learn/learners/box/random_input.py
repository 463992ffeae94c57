"""An axis that is a random input, with a distribution of its own."""

import ast
import re
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.special import ndtr, ndtri

from s2learn._cached import cached_property
from s2learn._types import Array, Floats
from s2learn.learners.box.axes import ROUNDING, Axis

REACH = 6  # normal deviations each way, which leave out a probability of 10⁻⁹
CALL = re.compile(r"\s*(\w{1,40})\(([-+\w\s.,=]{0,200})\)\s*")


@dataclass(frozen=True, eq=False, init=False, repr=False)
class RandomInput(Axis):
    """What a frozen `scipy.stats` distribution becomes.

    The unit axis is even in the standard normal score of a value, so the tails have room.
    """

    distribution: Any

    kind, suffix = "random", ""

    def __init__(self, distribution: Any) -> None:
        with np.errstate(all="ignore"):
            low, high = distribution.ppf(ndtr(-REACH)), distribution.isf(ndtr(-REACH))
        vars(self).update(low=low, high=high, distribution=distribution)

    def __repr__(self) -> str:
        given = self.distribution
        numbers = [f"{x:g}" for x in given.args] + [f"{k}={x:g}" for k, x in given.kwds.items()]
        return f"{given.dist.name}({', '.join(numbers)})"

    def _checked(self, name: str) -> Self:
        return self

    @classmethod
    def _implied_by(cls, given: Any, name: str) -> "RandomInput | None":
        if hasattr(given, "pmf") and not hasattr(given, "pdf"):
            raise ValueError(
                f"{name} has a discrete distribution, and a random input must be continuous; "
                "for separate values, use Integer, Step or Choice"
            )
        if not hasattr(given, "cdf"):
            return None
        if not (hasattr(given, "dist") and hasattr(given, "ppf")):
            raise ValueError(
                f"{name} must be a frozen distribution of one variable, like scipy.stats.norm(0, 1)"
            )
        axis = _input_for(given)
        if np.ndim(axis.low) or not axis.low < axis.high:
            raise ValueError(f"the distribution of {name} has bad parameters")
        return axis

    @classmethod
    def _parsed(cls, text: str) -> Axis | None:
        """Reads a call such as `norm(10, 2)` or `lognorm(s=0.2, scale=10)`."""
        if not CALL.fullmatch(text):
            return None
        try:
            call: Any = ast.parse(text.strip(), mode="eval").body
            args = list(map(ast.literal_eval, call.args))
            kwds = {word.arg: ast.literal_eval(word.value) for word in call.keywords}
            frozen = _family(call.func.id.lower())(*args, **kwds)
        except (SyntaxError, TypeError, AttributeError):
            return None
        return cls._implied_by(frozen, text)

    def to_json(self) -> dict[str, Any]:
        """The parameters are listed by name, so that two spellings of one distribution agree."""
        given = self.distribution
        names = [*(given.dist.shapes or "").replace(",", " ").split(), "loc", "scale"]
        values = {"loc": 0, "scale": 1} | dict(zip(names, given.args, strict=False)) | given.kwds
        parameters = {name: float(values[name]) for name in names}
        return {"family": given.dist.name, "parameters": parameters, "scale": self.kind}

    @classmethod
    def _restored(cls, stored: dict[str, Any]) -> "RandomInput":
        parameters = {name: float(value) for name, value in stored["parameters"].items()}
        return _input_for(_family(stored["family"])(**parameters))

    def check_storable(self, name: str) -> None:
        from scipy import stats

        family = self.distribution.dist
        if type(getattr(stats, family.name, None)) is not type(family):
            raise ValueError(
                f"a journal cannot store the distribution of {name}, which is not one of the "
                "named families in scipy.stats"
            )

    def as_given(self) -> Any:
        return self.distribution

    def describe(self) -> str:
        return f"distributed as {self!r}"

    def within(self, low: float, high: float) -> Self:
        return self

    def widened(self, later: Axis) -> Axis:
        assert isinstance(later, RandomInput)
        (low, high), widest = later.support, _input_for(later.distribution)
        vars(widest)["support"] = min(low, self.support[0]), max(high, self.support[1])
        return widest

    def may_become(self, later: Axis) -> bool:
        return isinstance(later, RandomInput)

    @cached_property
    def support(self) -> tuple[float, float]:
        low, high = np.nan_to_num(self.distribution.support())
        return float(low), float(high)

    def to_unit(self, values: Any) -> Floats:
        # Each tail is worked out from its own end, where the chance keeps its digits.
        below, above = self.distribution.cdf(values), self.distribution.sf(values)
        scores = np.where(below < above, ndtri(below), -ndtri(above))
        return np.asarray(0.5 + np.clip(scores, -1.2 * REACH, 1.2 * REACH) / (2 * REACH))

    def from_unit(self, unit: Any) -> Floats:
        scores = score_at(np.asarray(unit, dtype=float))
        values, upper, tail = np.empty(scores.shape), scores > 0, ndtr(-abs(scores))
        values[upper] = self.distribution.isf(tail[upper])
        values[~upper] = self.distribution.ppf(tail[~upper])
        return values

    def units(self, uniform: Floats, widening: float) -> Floats:
        """Random places on the unit axis: as the input falls or, if widened, more in its tails."""
        cut = ndtr(-REACH / widening)
        return np.asarray(0.5 + widening * ndtri(cut + uniform * (1 - 2 * cut)) / (2 * REACH))

    def density(self, unit: Floats, widening: float) -> Floats:
        """Of such places."""
        peak = 2 * REACH / (widening * np.sqrt(2 * np.pi) * (1 - 2 * ndtr(-REACH / widening)))
        return np.asarray(peak * np.exp(-np.square(score_at(unit) / widening) / 2))

    def ticks(self, count: int) -> Floats:
        return np.unique(self.from_unit(np.linspace(0, 1, count)))

    def rejects(self, values: Floats, slack: Any = 0) -> Array:
        low, high = self.support
        return np.asarray(~((values + slack >= low) & (values - slack <= high)))

    def requirement(self) -> str:
        return f"a value that {self!r} can take"


class BoundedInput(RandomInput):
    """One that fills a range between two ends. With no long tails, it is even in the value."""

    def __init__(self, distribution: Any) -> None:
        low, high = map(float, distribution.support())
        vars(self).update(low=low, high=high, distribution=distribution)

    to_unit, from_unit, ticks = Axis.to_unit, Axis.from_unit, Axis.ticks

    def units(self, uniform: Floats, widening: float) -> Floats:
        return uniform if widening > 1 else self.to_unit(self.distribution.ppf(uniform)).clip(0, 1)

    def density(self, unit: Floats, widening: float) -> Floats:
        if widening > 1:
            return np.ones(len(unit))
        # The mean over a short stretch, since the density itself may be infinite at an end.
        start, end = np.clip([unit - ROUNDING, unit + ROUNDING], 0, 1)
        below = self.distribution.cdf(self.from_unit(np.stack([start, end])))
        return np.asarray((below[1] - below[0]) / np.maximum(end - start, ROUNDING) + 1e-30)


def _input_for(distribution: Any) -> RandomInput:
    with np.errstate(all="ignore"):
        bounded = np.ptp(distribution.interval(0.998)) > np.ptp(distribution.support()) / 3
    return (BoundedInput if bounded else RandomInput)(distribution)


def score_at(unit: Floats) -> Floats:
    return (2 * unit - 1) * REACH


def _family(name: str) -> Any:
    from scipy import stats  # slow to load

    family = getattr(stats, name, None)
    if not isinstance(family, stats.rv_continuous | stats.rv_discrete):
        raise ValueError(f"scipy.stats has no distribution named {name!r}")
    return family
