"""The largest ball that no point has been asked in."""

import numpy as np
from scipy.spatial import KDTree

from s2learn._types import Floats

PROBES = 20_000
CLIMBERS = 256


def largest_gap(points: Floats) -> float:
    """The greatest distance from anywhere in the unit cube to the nearest of `points`."""
    dimension = points.shape[1]
    if not len(points):
        return float(np.sqrt(dimension))
    tree, random = KDTree(points), np.random.default_rng(0)
    # Clipping puts many probes on the faces and corners, where gaps tend to be widest.
    probes = random.uniform(-0.1, 1.1, (PROBES + 4 * len(points), dimension)).clip(0, 1)
    gaps = tree.query(probes)[0]
    best = np.argsort(gaps)[-CLIMBERS:]
    probes, gaps = probes[best], gaps[best]
    for stride in np.geomspace(0.5, 0.002, 60):
        moved = (probes + stride * gaps[:, None] * random.normal(size=probes.shape)).clip(0, 1)
        moved_gaps = tree.query(moved)[0]
        wider = moved_gaps > gaps
        probes[wider], gaps[wider] = moved[wider], moved_gaps[wider]
    return float(gaps.max())
