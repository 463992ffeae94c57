"""The largest ball that no point has been asked in."""

import numpy as np

from s2learn._types import Floats
from s2learn.graphs.search import QUICK_TREE_DIMENSION, Nearest
from s2learn.learners.box.region import Region

PROBES = 20_000
CLIMBERS = 256
MOST_PROBES = 40_000  # in many dimensions, where each is measured against every point


def largest_gap(points: Floats, region: Region) -> float:
    """The greatest distance from anywhere in the region to the nearest of the unit `points`."""
    cube = region.cube
    if not len(points):
        return float(np.sqrt(cube.dimension))
    nearest, random = Nearest(cube.euclidean(points)), np.random.default_rng(0)

    def measured(probes: Floats) -> tuple[Floats, Floats]:
        probes, density, _ = region.settle(probes.clip(0, 1))
        return probes, nearest(cube.euclidean(probes), 1)[0][:, 0] * (density > 0)

    # Clipping puts many probes on the faces and corners, where gaps tend to be widest.
    most = np.inf if cube.dimension <= QUICK_TREE_DIMENSION else MOST_PROBES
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
