"""Finds the smallest box round what a limit allows, so that models have the right scale."""

import numpy as np

from s2learn._types import Floats
from s2learn.learners.box.axes import Axis
from s2learn.learners.box.cube import Cube
from s2learn.learners.box.region import MOST_DRAWS, Permits, permitted

DRAWS = 2**15
ROUNDS = 6
TAIL = 30  # the outermost draws, whose spread says how far a tip may go on beyond them
LEAST_MARGIN = 0.02  # of the draws' range
WORTHWHILE = 0.9  # the longest share of an axis that is worth narrowing it to


def tightened(axes: dict[str, Axis], permits: Permits) -> dict[str, Axis] | None:
    """The axes, narrowed round what is permitted. There are none if nothing is."""
    cube = Cube(axes)
    if (grid := cube.grid()) is not None:
        items = permitted(grid, permits)
        return _around(items, axes, tail=1) if len(items) else None
    random, window, size = np.random.default_rng(0), axes, DRAWS
    found = np.empty((0, len(axes)))
    for _ in range(ROUNDS):
        items = cube.from_uniform(random.random((size, cube.uniforms)), widening=3)
        found = np.concatenate([found, permitted(items, permits)])
        if len(found) < TAIL and size < MOST_DRAWS:
            size = min(8 * size, MOST_DRAWS)
            continue
        if not len(found):
            return None
        # Zooming in finds more draws, and so the ends more surely. It also undoes a cut too close.
        before, window = window, _around(found, axes, TAIL) if len(found) > 1 else window
        if window == before:
            break
        cube, size = Cube(window), DRAWS
    return window


def _around(items: Floats, axes: dict[str, Axis], tail: int) -> dict[str, Axis]:
    columns = zip(axes.items(), np.sort(items, axis=0).T, strict=True)
    return {
        name: _narrowed(axis, values, min(tail, len(items))) for (name, axis), values in columns
    }


def _narrowed(axis: Axis, values: Floats, tail: int) -> Axis:
    if not axis.varies:
        return axis
    first, inner_first, inner_last, last = axis.to_unit(values[[0, tail - 1, -tail, -1]])
    least = max(LEAST_MARGIN * (last - first), 1.1 / axis.levels if axis.levels else 0)
    start = max(first - max(inner_first - first, least), 0)
    end = min(last + max(last - inner_last, least), 1)
    if not 0 < end - start <= WORTHWHILE:
        return axis
    low, high = np.clip(axis.snap(axis.from_unit(np.array([start, end]))), axis.low, axis.high)
    return axis.within(float(low), float(high))
