"""The ordered kinds of axis. Each knows how to check, scale, print and store itself."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields, replace
from decimal import Decimal
from numbers import Real
from typing import Any, ClassVar, Self

import numpy as np

from s2learn._checks import number_in, whole_number
from s2learn._types import Array, Floats

MAX_INTEGER = 2**48
MAX_STEPS = 10**9
ROUNDING = 1e-5  # of an axis's range: a told value this near an asked one is taken for it
FIT = 1e-6  # of a step: a length this near a whole number of steps is one

_kinds: dict[str, type["Axis"]] = {}


@dataclass(frozen=True, eq=False)
class Axis:
    """An axis searched evenly from `low` to `high`, which is what a pair `(low, high)` means.

    It is the base of the other kinds. Each unpacks as, and equals, the pair of its bounds.
    """

    low: Any
    high: Any

    kind: ClassVar[str] = "linear"  # its name in a journal
    suffix: ClassVar[str | None] = ""  # its name on the command line
    scale: ClassVar[str] = "linear"  # Matplotlib's name for its scale
    ordered: ClassVar[bool] = True
    strict: ClassVar[bool] = False  # whether there is nothing between its levels

    def __init_subclass__(cls) -> None:
        _kinds.setdefault(cls.kind, cls)

    def __iter__(self) -> Iterator[Any]:
        return iter((self.low, self.high))

    def __len__(self) -> int:
        return 2

    def __getitem__(self, index: Any) -> Any:
        return (self.low, self.high)[index]

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Axis):
            return self.to_json() == other.to_json()
        return isinstance(other, tuple) and tuple(self) == other

    def __hash__(self) -> int:
        return hash(tuple(self))

    # Reading and writing

    @classmethod
    def of(cls, given: Any, name: str = "the axis") -> "Axis":
        """The checked axis that a pair, a distribution, or an axis of any kind stands for."""
        if not isinstance(given, Axis):
            given = list(given) if isinstance(given, Iterator) else given
            implied = (kind._implied_by(given, name) for kind in _kinds.values())
            given = next(filter(None, implied), given)
        ends = list(given) if isinstance(given, Iterable) else []
        if len(ends) != 2 or not all(isinstance(end, Real) for end in ends):
            raise ValueError(
                f"the bounds of {name} must be a pair (low, high), or a kind of axis such as Step "
                f"or Choice, not {given!r}"
            )
        low, high = map(float, ends)
        if not math.isfinite(high - low):
            raise ValueError(f"the bounds of {name} must be finite, not ({low}, {high})")
        if low > high:
            raise ValueError(
                f"the bounds of {name} are reversed: low {low:g} is above high {high:g}"
            )
        return (given if isinstance(given, Axis) else Axis(low, high))._checked(name)

    @classmethod
    def _implied_by(cls, given: Any, name: str) -> "Axis | None":
        """An axis of this kind, if that is what something other than an axis stands for."""
        return None

    def _checked(self, name: str) -> Self:
        return replace(self, low=float(self.low), high=float(self.high))

    @staticmethod
    def parse(text: str) -> "Axis":
        """The axis that `--axis NAME=TEXT` means, such as `3:9`, `3:9:step=0.1` or `A,B,C`."""
        for kind in reversed(_kinds.values()):
            if axis := kind._parsed(text):
                return axis
        raise ValueError(f"{text!r} is not an axis")

    @classmethod
    def _parsed(cls, text: str) -> "Axis | None":
        """Reads the bounds, any suffix, and the further fields as `NAME=NUMBER`, between colons."""
        parts = [part.strip().lower() for part in text.split(":")]
        if cls.suffix is None or (cls.suffix and cls.suffix not in parts):
            return None
        try:
            named = dict(part.split("=") for part in parts if "=" in part)
            ends = [float(part) for part in parts if "=" not in part and part != cls.suffix]
            ends *= 2 if len(ends) == 1 else 1
            numbers: dict[str, Any] = {key.strip(): float(value) for key, value in named.items()}
            return cls(*ends, **numbers) if len(ends) <= 2 else None
        except (TypeError, ValueError):
            return None

    def to_json(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)} | {
            "scale": self.kind
        }

    @staticmethod
    def from_json(stored: dict[str, Any]) -> "Axis":
        kind = _kinds[stored["scale"]]
        return kind._restored({k: v for k, v in stored.items() if k not in ("name", "scale")})

    @classmethod
    def _restored(cls, stored: dict[str, Any]) -> "Axis":
        return cls(**stored)

    def as_given(self) -> Any:
        """The axis as a user would write it in `bounds`."""
        return tuple(self) if type(self) is Axis else self

    def describe(self) -> str:
        return f"from {self.low:g} to {self.high:g}"

    # Other bounds

    def within(self, low: float, high: float) -> "Axis":
        """The part of the axis between two of its values."""
        return replace(self, low=low, high=high)

    def held_at(self, value: float) -> "Axis":
        return Axis(value, value)

    def widened(self, later: "Axis") -> "Axis":
        """An axis that holds the values of this and of one that replaces it."""
        return replace(self, low=min(self.low, later.low), high=max(self.high, later.high))

    def may_become(self, later: "Axis") -> bool:
        return type(later) is type(self) or {type(self), type(later)} == {Axis, Step}

    # Values

    @property
    def varies(self) -> bool:
        return bool(self.low < self.high)

    @property
    def levels(self) -> int:
        """How many values can be asked, or 0 if it is continuous."""
        return 0

    @property
    def support(self) -> tuple[float, float]:
        """The least and greatest values that can be told."""
        return self.low, self.high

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

    def span_at(self, values: Floats) -> Floats:
        """How long the axis would be, if it had everywhere the scale that it has at each value."""
        if not self.varies:
            return np.zeros(len(values))
        unit = self.to_unit(np.clip(values, self.low, self.high))
        return np.abs(self.from_unit(unit + ROUNDING) - self.from_unit(unit)) / ROUNDING

    def snap(self, positions: Floats) -> Floats:
        return positions

    def coded(self, values: Any, name: str) -> Floats:
        """The user's values as they are stored, which is as numbers."""
        if np.iscomplexobj(values):
            raise TypeError("they are complex")
        return np.asarray(values, dtype=float)

    def typed(self, values: Floats) -> Array:
        """Stored values as the user gets them."""
        return values.astype(float)

    def ticks(self, count: int) -> Floats:
        """Up to `count` evenly spread values, with both bounds among them."""
        return np.unique(self.snap(np.linspace(self.low, self.high, count)))

    def rejects(self, values: Floats, slack: Any = 0) -> Array:
        """Which values are not on the axis, even if each may be off by `slack`."""
        # Single precision and printed digits put a value a hair outside the bounds.
        hair = 1e-7 * max(abs(self.low), abs(self.high))
        hair = min(hair, ROUNDING * (self.high - self.low)) if self.varies else hair
        slack = np.maximum(slack, hair)
        return np.asarray(~((values >= self.low - slack) & (values <= self.high + slack)))

    def refuses(self, values: Floats, slack: Any = 0) -> Array:
        """Likewise for told values, which may have missed a setting at a bound."""
        low, high = self.support
        missed = ((low <= values) & (values < self.low)) | ((self.high < values) & (values <= high))
        return np.asarray(self.rejects(values, slack) & ~missed)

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

    def ticks(self, count: int) -> Floats:
        return np.unique(np.geomspace(self.low, self.high, count if self.varies else 1))


class Integer(Axis):
    """An axis of the whole numbers from `low` to `high`, both included."""

    kind, suffix = "integer", "int"
    strict = True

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


@dataclass(frozen=True, eq=False)
class Step(Axis):
    """What an instrument can be set to: `low`, `low + step`, and so on up to `high`.

    Only those values are asked. One between them may still be told, or predicted.
    """

    step: float

    kind = "step"

    def _checked(self, name: str) -> Self:
        step = checked_step(self.step, self.high - self.low, name)
        if not is_whole((self.high - self.low) / step):
            raise ValueError(
                f"the step of {name} does not fit: from {self.low:g} to {self.high:g} is "
                f"{(self.high - self.low) / step:.8g} steps of {step:g}"
            )
        return replace(super()._checked(name), step=step)

    def describe(self) -> str:
        return f"{super().describe()} in steps of {self.step:g}"

    @property
    def levels(self) -> int:
        return round(float(self.high - self.low) / self.step) + 1

    @property
    def extent(self) -> tuple[float, float]:
        return self.low - self.step / 2, self.high + self.step / 2

    support = extent

    def snap(self, positions: Floats) -> Floats:
        return on_steps(np.floor((positions - self.low) / self.step + 0.5), self.low, self.step)


def checked_step(step: Any, length: float, name: str) -> float:
    size = number_in(step, f"the step of {name}", "(0, inf)")
    if length / size > MAX_STEPS:
        raise ValueError(f"{name} has over {MAX_STEPS:,} steps; leave the step out")
    return size


def is_whole(steps: Any) -> Any:
    return np.abs(steps - np.rint(steps)) <= FIT


def on_steps(counts: Floats, low: float, step: float) -> Floats:
    """`low + counts * step` as a person would write it: 0.3, and not 0.30000000000000004."""
    written = [Decimal(f"{number:.14g}").normalize() for number in (low, step)]
    decimals = max(-int(number.as_tuple().exponent) for number in written)
    return np.asarray(np.round(low + counts * step, min(max(decimals, 0), 300)))
