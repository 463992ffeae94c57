"""A polynomial of a matrix that brings out one end of its spectrum."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from s2learn import _core
from s2learn._types import Floats, Solver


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

    def of(self, matrix: "Operator", degree: int, precision: type | None = None) -> Solver:
        """A function that applies it to vectors, by default in the matrix's precision."""
        doubled = matrix.values.astype(precision or matrix.values.dtype)
        doubled[matrix.diagonal] -= (self.near + self.far) / 2
        doubled *= 4 / (self.near - self.far)
        steps = _core.single_chebyshev if doubled.dtype == np.float32 else _core.chebyshev

        def apply(vectors: Floats) -> Floats:
            block = vectors.reshape(len(vectors), -1)
            return steps(matrix.pattern, doubled, degree, block).reshape(vectors.shape)

        return apply


class Operator:
    """A square sparse matrix in the core's form, with a place for every entry of its diagonal."""

    def __init__(self, matrix: Any) -> None:
        own = matrix.diagonal()
        filled = (matrix + sparse.diags_array(1 + 2 * abs(own))).tocsr()
        rows = np.repeat(np.arange(len(own), dtype=np.int32), np.diff(filled.indptr))
        self.pattern = _core.Adjacency(filled.indptr, filled.indices)
        self.values, self.diagonal = filled.data, np.flatnonzero(filled.indices == rows)
        self.values[self.diagonal] = own

    def __matmul__(self, vectors: Floats) -> Floats:
        """For many vectors, it is several times faster than SciPy."""
        return ChebyshevFilter(near=1, far=-1).of(self, 1)(vectors)
