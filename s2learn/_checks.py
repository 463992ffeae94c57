"""Checks of the scalar arguments that many functions share."""

from collections.abc import Collection
from numbers import Integral, Real

import numpy as np

from s2learn._types import Seed


def whole_number(value: object, name: str, low: int, high: int | None = None) -> int:
    """Return `value` as an int within the limits. Whole floats such as 1e4 pass."""
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name} must be a whole number, not {value!r}")
    if not isinstance(value, Integral) and not float(value).is_integer():
        raise ValueError(f"{name} must be a whole number, not {value!r}")
    number: int = int(value)  # type: ignore[call-overload]
    if number < low:
        raise ValueError(f"{name} must be at least {low}, not {number}")
    if high is not None and number > high:
        raise ValueError(f"{name} must be at most {high:,}, not {number:,}")
    return number


def number_in(value: object, name: str, interval: str) -> float:
    """Return `value` as a float in an interval written as in maths, such as "[0, 0.5)"."""
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name} must be a number in {interval}, not {value!r}")
    number = float(value)
    low, high = map(float, interval[1:-1].split(","))
    above = number >= low if interval[0] == "[" else number > low
    below = number <= high if interval[-1] == "]" else number < high
    if not (above and below):
        raise ValueError(f"{name} must be in {interval}, not {number:g}")
    return number


def one_of(value: object, name: str, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")
    return value


def draw_seed(random_state: Seed) -> int:
    if not isinstance(random_state, np.random.Generator | np.random.RandomState | None):
        random_state = whole_number(random_state, "random_state", 0)
    return int(np.random.default_rng(random_state).integers(2**63))
