"""Checks of the scalar arguments that many functions share."""

from collections.abc import Collection, Iterable
from numbers import Integral, Real
from typing import Any

import numpy as np
import psutil

from s2learn._core import MAX_NODES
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


def listed(values: Any) -> list[Any]:
    """One value or several, as a list."""
    return (
        list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]
    )


def draw_seed(random_state: Seed) -> int:
    if not isinstance(random_state, np.random.Generator | np.random.RandomState | None):
        random_state = whole_number(random_state, "random_state", 0)
    return int(np.random.default_rng(random_state).integers(2**63))


def check_memory(floats: float, what: str) -> None:
    """Refuse work that cannot fit, before the system starts swapping or kills the process."""
    limits = [psutil.virtual_memory().total]
    if hasattr(psutil, "RLIMIT_AS"):  # a cap on this process, as a cluster's scheduler may set
        limits.append(psutil.Process().rlimit(psutil.RLIMIT_AS)[0])
    needed, total = 8 * floats / 2**30, min(limit for limit in limits if limit > 0) / 2**30
    if needed > total:
        raise ValueError(
            f"{what} needs about {needed:,.0f} GiB of memory, past the limit of {total:,.0f} here"
        )


def check_node_count(nodes: int) -> None:
    if nodes == 0:
        raise ValueError("the graph has no nodes")
    if nodes > MAX_NODES:
        raise ValueError(f"the graph has {nodes:,} nodes; the limit is {MAX_NODES:,}")
    check_memory(6 * nodes, f"a graph of {nodes:,} nodes")


def with_tuples(value: Any) -> Any:
    """An id as it was before JSON made lists of its tuples."""
    return tuple(map(with_tuples, value)) if isinstance(value, list) else value
