"""The kinds of axis that a box can have."""

from typing import Any, NamedTuple, TypeAlias

Axis: TypeAlias = tuple[float, float]


class Log(NamedTuple):
    """An axis searched evenly in the logarithm. Both bounds must be positive."""

    low: float
    high: float


class Integer(NamedTuple):
    """An axis of the whole numbers from `low` to `high`, both included."""

    low: int
    high: int


def to_plain(axes: dict[str, Axis]) -> list[dict[str, Any]]:
    """Axes as a journal stores them."""
    scales = {Log: "log", Integer: "integer", tuple: "linear"}
    return [
        {"name": name, "low": axis[0], "high": axis[1], "scale": scales[type(axis)]}
        for name, axis in axes.items()
    ]


def from_plain(stored: list[dict[str, Any]]) -> dict[str, Axis]:
    kinds: dict[str, Any] = {"log": Log, "integer": Integer, "linear": lambda *ends: ends}
    return {axis["name"]: kinds[axis["scale"]](axis["low"], axis["high"]) for axis in stored}
