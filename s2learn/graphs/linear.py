"""Sparse linear algebra on Laplacians: direct where factors stay sparse, iterative elsewhere."""

from typing import Any

import numpy as np
from scipy.sparse.csgraph import connected_components, dijkstra
from scipy.sparse.linalg import splu

from s2learn._types import Floats


def separator_size(matrix: Any) -> int:
    """Roughly, the side of the dense block that factorising `matrix` would make.

    Each breadth-first layer separates the graph. Meshes have narrow layers, and social graphs have
    one that holds much of the graph. Only edges beyond a spanning tree can cause fill.
    """
    pattern = matrix.astype(bool)
    count, components = connected_components(pattern, directed=False)
    roots = np.unique(components, return_index=True)[1]
    depths = dijkstra(pattern, indices=roots, min_only=True, unweighted=True).astype(np.int64)
    widest = np.unique(depths * count + components, return_counts=True)[1].max()
    edges = (pattern.nnz - np.count_nonzero(pattern.diagonal())) // 2
    return int(min(widest, edges - len(components) + count))


def factorise(matrix: Any) -> Any:
    """Factorise a symmetric positive definite matrix, ordered to keep the factors sparse."""
    return splu(
        matrix.tocsc(),
        permc_spec="MMD_AT_PLUS_A",
        diag_pivot_thresh=0,
        options={"SymmetricMode": True},
    )


def solve(matrix: Any, right: Floats) -> Floats:
    """Solve a symmetric positive definite system with a unit diagonal, for several columns."""
    size = matrix.shape[0]
    if size <= 1000 or separator_size(matrix) ** 2 <= 30 * size:
        return np.asarray(factorise(matrix).solve(right))
    return _conjugate_gradients(matrix, right)


def _conjugate_gradients(matrix: Any, right: Floats) -> Floats:
    # SciPy's cg takes one column. All of them together share each pass over the matrix.
    def dots(a: Floats, b: Floats) -> Floats:
        return np.asarray(np.einsum("ij,ij->j", a, b) + np.finfo(float).tiny)

    solution = np.zeros_like(right)
    residual, direction = right.copy(), right.copy()
    error = dots(residual, residual)
    goal = 1e-18 * error.max()
    for _ in range(10 * len(right)):
        if error.max() <= goal + 2 * np.finfo(float).tiny:
            break
        image = matrix @ direction
        step = error / dots(direction, image)
        solution += step * direction
        residual -= step * image
        previous, error = error, dots(residual, residual)
        direction *= error / previous
        direction += residual
    return solution
