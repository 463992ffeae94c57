"""The kinds of axis that a box can have. Each knows how to check, scale, print and store itself."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from numbers import Real
from typing import Any, ClassVar, Self

import numpy as np

from s2learn._checks import whole_number
from s2learn._types import Array, Floats

MAX_INTEGER = 2**48
ROUNDING = 1e-5  # of an axis's range: a told value this near an asked one is taken for it

_kinds: dict[str, type["Axis"]] = {}


@dataclass(frozen=True, eq=False)
class Axis:
    """An axis searched evenly from `low` to `high`, which is what a pair `(low, high)` means.

    It is the base of the other kinds. Each unpacks as, and equals, the pair of its bounds.
    """

    low: Any
    high: Any

    kind: ClassVar[str] = "linear"  # its name in a journal
    suffix: ClassVar[str] = ""  # its name on the command line
    scale: ClassVar[str] = "linear"  # Matplotlib's name for its scale

    def __init_subclass__(cls) -> None:
        _kinds.setdefault(cls.kind, cls)

    def __iter__(self) -> Iterator[Any]:
        return iter((self.low, self.high))

    def __len__(self) -> int:
        return 2

    def __getitem__(self, index: Any) -> Any:
        return (self.low, self.high)[index]

    def __eq__(self, other: object) -> bool:
        return tuple(self) == tuple(other) if isinstance(other, tuple | type(self)) else False

    def __hash__(self) -> int:
        return hash(tuple(self))

    # Reading and writing

    @classmethod
    def of(cls, given: Any, name: str = "the axis") -> "Axis":
        """The checked axis that a pair, or an axis of any kind, stands for."""
        ends = list(given) if isinstance(given, Iterable) else []
        if len(ends) != 2 or not all(isinstance(end, Real) for end in ends):
            raise ValueError(f"the bounds of {name} must be a pair (low, high), not {given!r}")
        low, high = map(float, ends)
        if not math.isfinite(high - low):
            raise ValueError(f"the bounds of {name} must be finite, not ({low}, {high})")
        if low > high:
            raise ValueError(
                f"the bounds of {name} are reversed: low {low:g} is above high {high:g}"
            )
        return (given if isinstance(given, Axis) else Axis(low, high))._checked(name)

    def _checked(self, name: str) -> Self:
        return type(self)(float(self.low), float(self.high))

    @staticmethod
    def parse(text: str) -> "Axis":
        """The axis written as `LOW:HIGH`, with `:log` or `:int` if wanted, or as one value."""
        parts = text.split(":")
        suffix = parts.pop().strip().lower() if len(parts) == 3 else ""
        kinds = [kind for kind in _kinds.values() if kind.suffix == suffix]
        if len(parts) > 2 or not kinds:
            raise ValueError(f"{text!r} is not LOW:HIGH")
        return kinds[0](float(parts[0]), float(parts[-1]))

    def to_json(self) -> dict[str, Any]:
        return {"low": self.low, "high": self.high, "scale": self.kind}

    @staticmethod
    def from_json(stored: dict[str, Any]) -> "Axis":
        return _kinds[stored["scale"]](stored["low"], stored["high"])

    def as_given(self) -> Any:
        """The axis as a user would write it in `bounds`."""
        return tuple(self) if type(self) is Axis else self

    def describe(self) -> str:
        return f"from {self.low:g} to {self.high:g}"

    # Values

    @property
    def varies(self) -> bool:
        return bool(self.low < self.high)

    @property
    def levels(self) -> int:
        """How many values it can take, or 0 if it is continuous."""
        return 0

    @property
    def extent(self) -> tuple[float, float]:
        """The positions that 0 and 1 in the unit cube stand for."""
        return self.low, self.high

    def to_unit(self, values: Any) -> Floats:
        start, end = self.extent
        return (values - start) / (end - start)  # type: ignore[no-any-return]

    def from_unit(self, unit: Any) -> Floats:
        """Positions along the axis, which `snap` turns into values."""
        start, end = self.extent
        return start + unit * (end - start)  # type: ignore[no-any-return]

    def snap(self, positions: Floats) -> Floats:
        return positions

    def typed(self, values: Floats) -> Array:
        """Values as the user gets them."""
        return values.astype(float)

    def ticks(self, count: int) -> Array:
        """Up to `count` evenly spread values, with both bounds among them."""
        return self.typed(np.unique(self.snap(np.linspace(self.low, self.high, count))))

    def rejects(self, values: Floats, slack: Any = 0) -> Array:
        """Which values are not on the axis, even if each may be off by `slack`."""
        # Single precision and printed digits put a value a hair outside the bounds.
        hair = 1e-7 * max(abs(self.low), abs(self.high))
        hair = min(hair, ROUNDING * (self.high - self.low)) if self.varies else hair
        slack = np.maximum(slack, hair)
        return np.asarray(~((values >= self.low - slack) & (values <= self.high + slack)))

    def requirement(self) -> str:
        """What a rejected value is not."""
        return f"within the bounds, {self.describe()}"


_kinds[Axis.kind] = Axis


class Log(Axis):
    """An axis searched evenly in the logarithm. Both bounds must be positive."""

    kind = suffix = scale = "log"

    def _checked(self, name: str) -> Self:
        if self.low <= 0:
            raise ValueError(
                f"{name} is a log axis, so its bounds must be positive, not {self.low:g}"
            )
        return super()._checked(name)

    def to_unit(self, values: Any) -> Floats:
        start, end = math.log(self.low), math.log(self.high)
        return (np.log(values) - start) / (end - start)  # type: ignore[no-any-return]

    def from_unit(self, unit: Any) -> Floats:
        start, end = math.log(self.low), math.log(self.high)
        return np.exp(start + unit * (end - start))  # type: ignore[no-any-return]

    def ticks(self, count: int) -> Array:
        return np.unique(np.geomspace(self.low, self.high, count if self.varies else 1))


class Integer(Axis):
    """An axis of the whole numbers from `low` to `high`, both included."""

    kind, suffix = "integer", "int"

    def _checked(self, name: str) -> Self:
        return type(self)(
            *(whole_number(end, f"a bound of {name}", -MAX_INTEGER, MAX_INTEGER) for end in self)
        )

    @property
    def levels(self) -> int:
        return int(self.high - self.low + 1)

    @property
    def extent(self) -> tuple[float, float]:
        return self.low - 0.5, self.high + 0.5  # an equal slice for each value

    def snap(self, positions: Floats) -> Floats:
        return np.asarray(np.floor(positions + 0.5))

    def typed(self, values: Floats) -> Array:
        return values.astype(int)

    def rejects(self, values: Floats, slack: Any = 0) -> Array:
        whole = values == np.floor(values)
        return np.asarray(~(whole & (values >= self.low) & (values <= self.high)))

    def requirement(self) -> str:
        return f"a whole number {self.describe()}, as an integer axis needs"
