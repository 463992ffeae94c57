"""Random problems on which it is easy to stop too soon."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import qmc, special_ortho_group

from s2learn.experiments import Boundary


@dataclass
class Problem:
    kind: str
    shape: Boundary
    noise: float
    earlier: np.ndarray  # points that were answered before the run
    tolerance: float


def below(field, share, sample):
    """The region where a field is lowest, and that holds this share of the volume."""
    level = np.quantile(field(sample), share)
    return lambda points: field(points) < level


def slope(dimension, random):
    """A field that rises across the cube, with some bends."""
    direction = random.normal(size=dimension)
    direction /= np.linalg.norm(direction)
    waves = random.normal(0, 3 / np.sqrt(dimension), (dimension, 3))
    phases = random.uniform(0, 2 * np.pi, 3)
    return lambda points: points @ direction + 0.06 * np.sin(points @ waves + phases).sum(axis=1)


def island(dimension, random, sample):
    """An ellipsoid, up to twice as long as it is wide, with 0.2% to 8% of the volume."""
    centre = random.random(dimension)
    turn = special_ortho_group.rvs(dimension, random_state=random) if dimension > 1 else [[1]]
    axes = turn * 2 ** random.uniform(-0.5, 0.5, dimension)
    share = np.exp(random.uniform(np.log(0.002), np.log(0.08)))
    return below(lambda points: np.linalg.norm((points - centre) @ axes, axis=1), share, sample)


def sheet(dimension, random, sample):
    """A thin, bent region right across the cube, with 2% to 8% of the volume."""
    field = slope(dimension, random)
    middle = np.quantile(field(sample), random.uniform(0.2, 0.8))
    return below(lambda points: abs(field(points) - middle), random.uniform(0.02, 0.08), sample)


def draw(number):
    random = np.random.default_rng([number, 1])
    dimension = int(random.choice([1, 2, 2, 2, 2, 3, 3, 3, 4, 6]))
    sample = qmc.Sobol(dimension, rng=random).random(2**14)
    kind = str(random.choice(["island", "boundary and islands", "thin"], p=[0.3, 0.5, 0.2]))
    if kind == "boundary and islands":
        regions = [below(slope(dimension, random), random.uniform(0.2, 0.6), sample)]
        regions += [island(dimension, random, sample) for _ in range(random.integers(1, 4))]
    else:
        regions = [(island if kind == "island" else sheet)(dimension, random, sample)]
    shape = Boundary(dimension, lambda points: np.any([inside(points) for inside in regions], 0))
    count = random.choice([0, 0, 300])
    earlier = random.uniform(0, 0.75, dimension) + 0.25 * random.random((count, dimension))
    noise, tolerance = random.choice([0, 0, 0.05, 0.1, 0.2]), random.choice([0.02, 0.005])
    return Problem(kind, shape, float(noise), earlier, float(tolerance))


def with_repeating_errors(shape, rate, decimals, seed):
    """An oracle that is wrong at a share of all points, once they are rounded."""
    mixer = np.random.default_rng(seed).integers(2**62, size=shape.dimension, dtype=np.uint64)

    def oracle(points):
        key = (np.round(points * 10**decimals).astype(np.uint64) + 1) @ (2 * mixer + 1)
        key = (key ^ (key >> np.uint64(31))) * np.uint64(0xBF58476D1CE4E5B9)
        return shape(points) ^ (key / 2**64 < rate)

    return oracle
