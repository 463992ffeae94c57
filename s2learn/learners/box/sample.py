"""A weighted sample of a region, fine enough to measure every class however small."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from s2learn._types import Floats, Ints
from s2learn.learners.box.auto import LocalFits
from s2learn.learners.box.region import Region

MAX_LISTED = 2**17  # a grid with more points than this is sampled
REPLICATES = 8  # independent samples, whose scatter measures the error of sampling
EVEN_POINTS = 2**14  # in each
ENOUGH_HITS = 3000  # a class with fewer gets a cloud of its own
CLOUD_POINTS = 2**13  # in each replicate, for all the clouds together
KERNELS = 48
NEIGHBOURS = 6  # a kernel reaches about as far as this many others
ROUNDS = 5  # of fitting a cloud to its class
TRIAL_POINTS = 2048  # in each round


@dataclass
class Sample:
    """Unit points, each with its predicted code, its share of the region and its replicate."""

    points: Floats
    codes: Ints
    weights: Floats
    replicates: Ints | None  # None for a whole grid, which leaves nothing to chance


@dataclass
class Cloud:
    """An even mixture of round Gaussians, none narrower than a step on any axis."""

    centres: Floats
    deviations: Floats  # a row a kernel

    @classmethod
    def around(cls, centres: Floats, radii: Floats, steps: Ints) -> "Cloud":
        least = np.where(steps > 0, 1 / np.maximum(steps, 1), 1e-9)
        return cls(centres, np.maximum(radii[:, None] / np.sqrt(len(steps)), least))

    def draw(self, count: int, region: Region, random: np.random.Generator) -> tuple[Floats, Ints]:
        """Those of `count` draws that fall in the region, and their places among them all."""
        kernels = random.integers(len(self.centres), size=count)
        points = random.normal(self.centres[kernels], self.deviations[kernels])
        settled, density, _ = region.settle(points)
        kept = np.flatnonzero((density > 0) & ((points >= 0) & (points <= 1)).all(axis=1))
        return settled[kept], kept

    def density(self, points: Floats) -> Floats:
        total = np.zeros(len(points))
        for centre, deviation in zip(self.centres, self.deviations, strict=True):
            squares = cdist(centre[None], points, "sqeuclidean", w=deviation**-2.0)[0]
            near = squares < 200
            total[near] += np.exp(-squares[near] / 2) / np.prod(np.sqrt(2 * np.pi) * deviation)
        return total / len(self.centres)


def weighted_sample(fits: LocalFits) -> Sample:
    """Even draws over the region, and a cloud of more over each class that those seldom hit.

    Each point counts by how densely all the kinds of draw fall about it, which is the balance
    heuristic of Veach and Guibas (1995).
    """
    region, random = fits.box.region, np.random.default_rng(0)
    if region.is_grid and 0 < (size := len(region.grid)) <= MAX_LISTED:
        return Sample(region.grid, fits.core.predict(region.grid), np.full(size, 1 / size), None)
    parts = [region.spread(EVEN_POINTS, seed) for seed in range(REPLICATES)]
    even = np.concatenate(parts)
    replicates = [np.repeat(np.arange(REPLICATES), list(map(len, parts)))]
    importance, codes = np.divide(*region.densities(even)), fits.core.predict(even)
    clouds = []
    for code in range(fits.class_count):
        weights = importance[codes == code]
        if weights.sum() ** 2 <= ENOUGH_HITS * np.square(weights).sum():
            hits = (
                random.choice(even[codes == code], KERNELS // 2, p=weights / weights.sum())
                if weights.any()
                else even[:0]
            )
            if len(starts := np.concatenate([hits, fits.answers_of(code)])):
                clouds.append(_cloud_over(code, hits, starts, fits, random))

    count = REPLICATES * CLOUD_POINTS // max(len(clouds), 1)
    for cloud in clouds:
        points, places = cloud.draw(count, region, random)
        parts.append(points)
        replicates.append(places % REPLICATES)
    points, replicate = np.concatenate(parts), np.concatenate(replicates)
    density, drawn = region.densities(points)
    weights = density / (len(even) * drawn + count * sum(cloud.density(points) for cloud in clouds))
    weights /= REPLICATES * np.bincount(replicate, weights)[replicate]
    return Sample(
        points, np.append(codes, fits.core.predict(points[len(even) :])), weights, replicate
    )


def _cloud_over(
    code: int, hits: Floats, starts: Floats, fits: LocalFits, random: np.random.Generator
) -> Cloud:
    """Population Monte Carlo. It starts at every scale from the class's answers and known hits."""
    region, steps = fits.box.region, fits.box.steps
    starts = np.concatenate([hits, random.choice(starts, KERNELS - len(hits))])
    cloud = Cloud.around(starts, np.geomspace(0.2, 1e-5, KERNELS), steps)
    for _ in range(ROUNDS):
        points = cloud.draw(TRIAL_POINTS, region, random)[0]
        points = points[fits.core.predict(points) == code]
        # The root keeps a few heavy points from taking all the kernels.
        weights = np.sqrt(region.densities(points)[0] / cloud.density(points))
        if np.count_nonzero(weights) <= NEIGHBOURS:
            break
        count = min(KERNELS, int(np.count_nonzero(weights)))
        centres = random.choice(points, count, replace=False, p=weights / weights.sum())
        cloud = Cloud.around(
            centres, KDTree(centres).query(centres, [NEIGHBOURS + 1])[0][:, 0], steps
        )
    return cloud
