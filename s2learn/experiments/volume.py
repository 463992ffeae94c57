"""Measures small misclassified volumes accurately."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import ndimage

from s2learn._types import Array, Floats

STRATA = 2**18


class VolumeSample:
    """Weighted test points in the unit cube, half of them crowded near the true boundary.

    The weights sum to 1 and make every estimate unbiased, wherever the errors lie.

    Parameters
    ----------
    labelling
        The true labels of an array of points.
    """

    def __init__(
        self, labelling: Callable[[Floats], Any], dimension: int, size: int = 2**17
    ) -> None:
        random = np.random.default_rng(0)
        width = max(int(STRATA ** (1 / dimension) + 1e-9), 1)
        shape = (width,) * dimension
        corners = np.indices(shape).reshape(dimension, -1).T
        labels = np.asarray(labelling((corners + 0.5) / width))
        if labels.shape != (len(corners),):
            raise ValueError(
                f"the labelling must be vectorised: given points of shape {corners.shape}, "
                f"it returned shape {labels.shape}, not a label for each row"
            )
        codes = np.unique(labels, return_inverse=True)[1].reshape(shape)
        near = (ndimage.maximum_filter(codes, 3) != ndimage.minimum_filter(codes, 3)).ravel()

        chances = 1 + near * (len(near) / max(near.sum(), 1))
        chances /= chances.sum()
        # Evenly spaced draws leave less to chance than independent ones.
        cells = np.searchsorted(np.cumsum(chances), (np.arange(size) + random.random(size)) / size)
        cells = cells.clip(max=len(near) - 1)
        self.points: Floats = (corners[cells] + random.random((size, dimension))) / width
        self.weights: Floats = 1 / chances[cells] / (1 / chances[cells]).sum()
        self.labels: Array = np.asarray(labelling(self.points))

    def error(self, learner: Any) -> float:
        """The share of the volume that `learner.predict` gets wrong."""
        return float(self.weights @ (learner.predict(self.points) != self.labels))
