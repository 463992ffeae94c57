"""A polynomial of a matrix that brings out one end of its spectrum."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from s2learn._types import Floats
from s2learn.graphs.linear import Solver


@dataclass(frozen=True)
class ChebyshevFilter:
    """Within ±1 for eigenvalues from `near` to `far`, and growing fast on the other side of `near`.

    With t(λ) the line through t(near) = 1 and t(far) = −1, it is T(t(λ)), by the recurrence
    Tₖ₊₁ = 2t·Tₖ − Tₖ₋₁.
    """

    near: float
    far: float

    def degree_for(self, gain: float, peak: float) -> int:
        """The highest degree that multiplies the eigenvalue `peak` by no more than `gain`."""
        height = (2 * peak - self.near - self.far) / (self.near - self.far)
        return int(math.acosh(gain) / max(math.acosh(height), 1e-9))

    def of(self, matrix: Any, degree: int) -> Solver:
        """A function that applies it to vectors, in the matrix's precision."""
        middle = (self.near + self.far) / 2 * sparse.eye_array(matrix.shape[0], dtype=matrix.dtype)
        doubled = ((matrix - middle) * (4 / (self.near - self.far))).astype(matrix.dtype).tocsr()

        def apply(vectors: Floats) -> Floats:
            before, now = vectors, doubled @ vectors / 2
            for _ in range(degree - 1):
                following = doubled @ now
                following -= before
                before, now = now, following
            return np.asarray(now)

        return apply
