"""The largest ball that no point has been asked in."""

from collections.abc import Callable

import numpy as np
from scipy.spatial import KDTree

from s2learn._types import Floats
from s2learn.learners.box.region import Region

PROBES = 20_000
CLIMBERS = 256
TREE_DIMENSION = 7  # beyond which a tree has to look at most points
CHUNK = 2**18  # distances that stay in the cache


def largest_gap(points: Floats, region: Region) -> float:
    """The greatest distance from anywhere in the region to the nearest of the unit `points`."""
    cube = region.cube
    if not len(points):
        return float(np.sqrt(cube.dimension))
    distances, random = _distances_to(cube.euclidean(points)), np.random.default_rng(0)

    def measured(probes: Floats) -> tuple[Floats, Floats]:
        probes, density, _ = region.settle(probes.clip(0, 1))
        return probes, distances(cube.euclidean(probes)) * (density > 0)

    # Clipping puts many probes on the faces and corners, where gaps tend to be widest.
    most = np.inf if cube.dimension <= TREE_DIMENSION else 2 * PROBES
    spread = random.uniform(-0.1, 1.1, (int(min(PROBES + 4 * len(points), most)), cube.dimension))
    probes, gaps = measured(np.concatenate([spread, region.draw(PROBES // 10, 0)[0]]))
    best = np.argsort(gaps)[-CLIMBERS:]
    probes, gaps = probes[best], gaps[best]
    for stride in np.geomspace(0.5, 0.002, 60):
        moved, moved_gaps = measured(
            probes + stride * gaps[:, None] * random.normal(size=probes.shape)
        )
        wider = moved_gaps > gaps
        probes[wider], gaps[wider] = moved[wider], moved_gaps[wider]
    return float(gaps.max())


def _distances_to(points: Floats) -> Callable[[Floats], Floats]:
    """A function that gives each probe's distance to the nearest of the points."""
    if points.shape[1] <= TREE_DIMENSION:
        tree = KDTree(points)
        return lambda probes: np.asarray(tree.query(probes)[0])
    # |p − x|² − |p|² is the product of (p, 1) and this.
    terms = np.vstack([-2 * points.T, np.sum(points**2, axis=1)]).astype(np.float32)

    def distances(probes: Floats) -> Floats:
        extended = np.column_stack([probes, np.ones(len(probes))]).astype(np.float32)
        chunks = np.array_split(extended, len(probes) // max(CHUNK // len(points), 64) + 1)
        nearest = np.concatenate([(chunk @ terms).argmin(axis=1) for chunk in chunks])
        return np.asarray(np.linalg.norm(probes - points[nearest], axis=1))

    return distances
