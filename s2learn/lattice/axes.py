"""The kinds of axis that a box can have."""

from typing import NamedTuple


class Log(NamedTuple):
    """An axis searched evenly in the logarithm. Both bounds must be positive."""

    low: float
    high: float


class Integer(NamedTuple):
    """An axis of the whole numbers from `low` to `high`, both included."""

    low: int
    high: int
