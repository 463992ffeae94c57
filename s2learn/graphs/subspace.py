"""A Laplacian's lowest eigenvectors, by filtering a block of vectors (Zhou and Saad, 2006).

It is several times faster than Lanczos on a well-knit network, and hopeless on a large mesh.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from s2learn._types import Floats
from s2learn.graphs.chebyshev import ChebyshevFilter, Operator, ritz_pairs, rotate

SPARE, LEAST_SPARE = 0.4, 16  # further vectors, which open a gap above the wanted ones
GAIN = 1e6  # of a round, for the lowest vector
LEAST_GAP = 1.1  # between the last wanted value and those that are damped
MOST_ROUNDS, MOST_DEGREE = 10, 400
TOLERANCE = 5e-7  # of a residual, over the last wanted value
SINGLE_FLOOR = 2e-6  # of a residual, over `top`; above it, single precision is twice as fast
ENTRY_COST = 30  # of an entry of a factor, in entries of the matrix × the filter's degree


@dataclass(frozen=True)
class Subspace:
    """The `count` vectors after `null`, whose values are below `cutoff`. All are below `top`."""

    matrix: Any
    null: Floats
    count: int
    cutoff: float
    top: float

    def _filter(self, last: float, edge: float = 0) -> tuple[ChebyshevFilter, int]:
        chebyshev = ChebyshevFilter(min(max(LEAST_GAP * last, edge), 0.9 * self.top), self.top)
        return chebyshev, max(chebyshev.degree_for(GAIN, peak=0), 1)

    def worth_in_entries(self) -> int:
        """The size of a factor with which Lanczos would take about as long."""
        return int(self._filter(self.cutoff)[1] * self.matrix.nnz / ENTRY_COST)

    def lowest(self) -> Floats | None:
        """None if they come too slowly."""
        # Rows of like length then follow each other, which a processor predicts far better.
        order, count = np.argsort(np.diff(self.matrix.indptr), kind="stable"), self.count
        matrix, null = Operator(self.matrix[order][:, order]), self.null[order]
        width = -(-int(count + max(SPARE * count, LEAST_SPARE)) // 16) * 16
        vectors = np.random.default_rng(0).random((len(order), width)) - 0.5
        chebyshev, degree = self._filter(self.cutoff)
        worst = self.top
        for _ in range(MOST_ROUNDS):
            if degree > MOST_DEGREE:
                break
            precision = np.float32 if worst > SINGLE_FLOOR * self.top else float
            vectors = chebyshev.of(matrix, degree, precision)(vectors).astype(float, copy=False)
            vectors -= null * (null.T @ vectors)
            values, rotation = ritz_pairs(vectors, images := matrix @ vectors)
            rotate(vectors, rotation)
            rotate(images, rotation)
            last, residuals = (
                values[count - 1],
                images[:, :count] - values[:count] * vectors[:, :count],
            )
            worst = np.einsum("ij,ij->j", residuals, residuals).max() ** 0.5
            if worst <= TOLERANCE * last:
                found = vectors[np.argsort(order), :count]
                return found if np.allclose(found.T @ found, np.eye(count), 0, 1e-10) else None
            chebyshev, degree = self._filter(max(last, 1e-12 * self.top), values[-1])
        return None
