"""The largest ball that no point has been asked in."""

import numpy as np
from scipy.spatial import KDTree

from s2learn._types import Floats
from s2learn.learners.box.region import Region

PROBES = 20_000
CLIMBERS = 256


def largest_gap(points: Floats, region: Region) -> float:
    """The greatest distance from anywhere in the region to the nearest of the unit `points`."""
    cube = region.cube
    if not len(points):
        return float(np.sqrt(cube.dimension))
    tree, random = KDTree(cube.euclidean(points)), np.random.default_rng(0)

    def measured(probes: Floats) -> tuple[Floats, Floats]:
        probes, density, _ = region.settle(probes.clip(0, 1))
        return probes, tree.query(cube.euclidean(probes))[0] * (density > 0)

    # Clipping puts many probes on the faces and corners, where gaps tend to be widest.
    spread = random.uniform(-0.1, 1.1, (PROBES + 4 * len(points), cube.dimension))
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
