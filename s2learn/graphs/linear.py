"""Sparse linear algebra on Laplacians: direct where factors stay sparse, iterative elsewhere."""

from typing import Any

import numpy as np
from scipy.sparse.linalg import splu

from s2learn import _core
from s2learn._types import Floats, Solver
from s2learn._waiting import interruptibly
from s2learn.graphs.chebyshev import Operator

CHEAP_FACTOR = 10_000_000  # entries: a few seconds, and about 250 MB
ENTRIES_A_ROW = 100  # that a larger factor may have, which is enough for any flat mesh
QUICK_ITERATIONS = 150


class Elimination:
    """A plan for factorising a symmetric positive definite CSR matrix.

    `entries` is the size of the factor, or infinite if that is too large.
    """

    def __init__(self, matrix: Any) -> None:
        most_entries = max(ENTRIES_A_ROW * matrix.shape[0], CHEAP_FACTOR)
        pattern = _core.Adjacency(matrix.indptr, matrix.indices)
        self._matrix = matrix
        self._order, entries = interruptibly(
            lambda: _core.sparse_elimination(pattern, most_entries)
        )
        self.entries = entries if entries <= most_entries else np.inf

    def solver(self) -> Solver:
        order, places = self._order, np.argsort(self._order)
        ordered, options = self._matrix[order][:, order].tocsc(), {"SymmetricMode": True}
        factors = interruptibly(
            lambda: splu(ordered, permc_spec="NATURAL", diag_pivot_thresh=0, options=options)
        )
        return lambda right: np.asarray(factors.solve(right[order])[places])


def solve(matrix: Any, right: Floats) -> Floats:
    """Solve a symmetric positive definite system with a unit diagonal, for several columns.

    Well-knit graphs fill a factor in, but converge in a few iterations. Meshes do the opposite.
    """
    size = matrix.shape[0]
    if size > 1000:
        solution, converged = _conjugate_gradients(matrix, right, QUICK_ITERATIONS)
        if converged:
            return solution
    plan = Elimination(matrix)
    if plan.entries < np.inf:
        return plan.solver()(right)
    return _conjugate_gradients(matrix, right, 10 * size)[0]


def _conjugate_gradients(matrix: Any, right: Floats, iterations: int) -> tuple[Floats, bool]:
    # SciPy's cg takes one column. All of them together share each pass over the matrix.
    def dots(a: Floats, b: Floats) -> Floats:
        return np.asarray(np.einsum("ij,ij->j", a, b) + np.finfo(float).tiny)

    operator, solution = Operator(matrix), np.zeros_like(right)
    residual, direction = right.copy(), right.copy()
    error = dots(residual, residual)
    goal = 1e-18 * error.max()
    for _ in range(iterations):
        if error.max() <= goal + 2 * np.finfo(float).tiny:
            return solution, True
        image = operator @ direction
        step = error / dots(direction, image)
        solution += step * direction
        residual -= step * image
        previous, error = error, dots(residual, residual)
        direction *= error / previous
        direction += residual
    return solution, False
