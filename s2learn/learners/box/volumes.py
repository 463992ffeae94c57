"""How much of a region each class has, however small, and how far that can be trusted."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree
from scipy.special import gammaincinv, logsumexp, ndtri

from s2learn._types import Floats, Ints
from s2learn.learners.box.auto import LocalFits
from s2learn.learners.box.region import Region

REPLICATES = 8  # independent samples, whose scatter measures the error of sampling
EVEN_POINTS = 2**14  # in each
MAX_LISTED = 2**17  # a grid with more points than this is sampled
ENOUGH_HITS = 5000  # a class with fewer gets draws of its own
OWN_POINTS = 2**12  # in each replicate, for each such class
TRIAL_POINTS = 2048  # in each round of adapting those draws
ROUNDS = 5
KERNELS = 64
DRAWS = 256  # from the posterior
# A fit's own doubt leaves out that of its hyperparameters, so each draw's deviations are widened to
# follow Student's t, with this scale and these degrees of freedom.
WIDENING, FREEDOM = 1.3, 5


@dataclass
class Sample:
    """Unit points, with the share of the region that each stands for, and its replicate."""

    points: Floats
    weights: Floats
    replicates: Ints | None  # None for a whole grid


def volumes(fits: LocalFits, confidence: float) -> tuple[Floats, Floats, Floats]:
    """Each class's share, by code, and the ends of its interval."""
    sample = weighted_sample(fits)
    codes, count = fits.core.predict(sample.points), fits.class_count
    shares = np.bincount(codes, sample.weights, count)
    levels = (np.arange(DRAWS) + 0.5) / DRAWS
    widenings = WIDENING * np.sqrt(FREEDOM / (2 * gammaincinv(FREEDOM / 2, levels)))
    drawn = fits.core.volume_draws(sample.points, sample.weights, widenings)
    tail = (1 - confidence) / 2
    low, high = np.quantile(drawn, [tail, 1 - tail], axis=1)
    sampling = np.zeros(count)
    if sample.replicates is not None:
        each = np.bincount(sample.replicates * count + codes, sample.weights, REPLICATES * count)
        sampling = each.reshape(REPLICATES, count).std(axis=0, ddof=1) * np.sqrt(REPLICATES)
        sampling *= -stdtrit(REPLICATES - 1, tail)
    # An island that no answer has met is taken to be of each class in proportion to its share.
    hidden = fits.core.hidden_share() * shares * (1 - shares) * -ndtri(tail)
    below = np.sqrt(np.maximum(shares - low, 0) ** 2 + sampling**2 + hidden**2)
    above = np.sqrt(np.maximum(high - shares, 0) ** 2 + sampling**2 + hidden**2)
    return shares, np.maximum(shares - below, 0), np.minimum(shares + above, 1)


def weighted_sample(fits: LocalFits) -> Sample:
    """Even draws over the region, and more in and round each class that those seldom hit.

    Each point counts by how densely all the kinds of draw fall about it, which is the balance
    heuristic of Veach and Guibas (1995).
    """
    region = fits.box.region
    if region.is_grid and 0 < len(region.grid) <= MAX_LISTED:
        return Sample(region.grid, np.full(len(region.grid), 1 / len(region.grid)), None)
    parts = [region.spread(EVEN_POINTS, seed) for seed in range(REPLICATES)]
    even = np.concatenate(parts)
    replicates = np.repeat(np.arange(REPLICATES), list(map(len, parts)))
    importance, codes = np.divide(*region.densities(even)), fits.core.predict(even)
    random, clouds = np.random.default_rng(0), []
    told, told_codes = fits.answers()
    for code in range(fits.class_count):
        if _effective_count(importance[codes == code]) < ENOUGH_HITS:
            starts = np.concatenate([told[told_codes == code], even[codes == code][:KERNELS]])
            if cloud := _cloud_over(
                lambda x, code=code: fits.core.predict(x) == code, starts, told, region, random
            ):  # type: ignore[misc]
                clouds.append(cloud)

    own = REPLICATES * OWN_POINTS
    points = np.concatenate([even, *(cloud.draw(own, random) for cloud in clouds)])
    replicates = np.append(replicates, np.arange(own * len(clouds)) % REPLICATES)
    settled, density, drawn = _settled(points, region)
    drawn = len(even) * drawn + own * sum(cloud.density(points, settled) for cloud in clouds)
    kept = density > 0
    weights = density[kept] / drawn[kept]
    return Sample(settled[kept], weights / weights.sum(), replicates[kept])
