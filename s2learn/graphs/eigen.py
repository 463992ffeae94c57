"""The lowest eigenpairs of one connected graph's Laplacian."""

from functools import cache, partial
from typing import Any

import numpy as np
from scipy import linalg, sparse

from s2learn._types import Floats, Solver
from s2learn.graphs.blocks import remove_overlaps, ritz_pairs, rotate
from s2learn.graphs.chebyshev import ChebyshevFilter, Operator
from s2learn.graphs.lanczos import dominant
from s2learn.graphs.linear import Elimination

DENSE_SIZE = 600
CHUNK = 2**15  # numbers that stay in the cache
WIDTH = 16  # of a block of vectors
# How much a filter raises the lowest vector: what single precision can hold, and at most.
ROUGH_GAIN, MOST_GAIN = 1e3, 1e12
DENSE_COST = 5  # of a Lanczos step, for each entry of the result, in entries of the matrix
SETTLED = 0.5  # a bound that keeps this share of the last is not worth another round
MARGIN = 1.5  # a filter damps eigenvalues from this many times the last that is wanted
MOST_DEGREE = 1000
ENTRY_COST = 30  # of an entry of a factor, in entries of the matrix × the filter's degree


class Laplacian:
    """D − S of a connected graph with two or more nodes, or D^−½ (D − S) D^−½."""

    def __init__(self, adjacency: Any, normalized: bool) -> None:
        # Solving with the largest weight at 1 keeps every product within range.
        self._unit = 1 if normalized else adjacency.data.max()
        # Rows of like length then follow each other, which a processor predicts far better.
        self._order = np.argsort(np.diff(adjacency.indptr), kind="stable")
        adjacency = adjacency[self._order][:, self._order]
        weights = adjacency.copy()
        weights.data /= adjacency.data.max()
        degrees = np.maximum(weights.sum(axis=1), np.finfo(float).tiny)
        self._scale = degrees**-0.5 if normalized else np.ones(len(degrees))
        scale = sparse.diags_array(self._scale)
        self._matrix = (scale @ (sparse.diags_array(degrees) - weights) @ scale).tocsr()
        self._operator = Operator(self._matrix)
        self._edges = sparse.triu(weights, format="coo")
        self._null = null_vector(adjacency, normalized)[:, None]
        self._size = len(degrees)
        self._top = self._largest_bound()

    def lowest(self, count: int) -> tuple[Floats, Floats]:
        """The `count` lowest eigenvalues after the zero, ascending, and their vectors."""
        dense = self._size <= max(DENSE_SIZE, 5 * count)
        vectors = self._dense(count) if dense else self._sparse(count)
        values = self._energies(vectors)
        if not self._converged(vectors, values):
            raise RuntimeError("the eigenvectors did not converge: their residuals are too large")
        order = np.argsort(values, kind="stable")
        return values[order] * self._unit, vectors[np.argsort(self._order)][:, order]

    def _converged(self, vectors: Floats, values: Floats) -> bool:
        allowed = 1e-6 * values.max() + 1e-12 * self._top
        residuals = self._operator @ vectors - values * vectors
        return bool((np.einsum("ij,ij->j", residuals, residuals) ** 0.5 <= allowed).all())

    def _energies(self, vectors: Floats) -> Floats:
        """vᵀLv as a sum over edges, which has no cancellation and so is never negative."""
        rows, columns = self._edges.coords
        scaled = np.multiply(vectors, self._scale[:, None], order="C")
        sums = np.zeros(vectors.shape[1])
        for start in range(0, len(rows), step := CHUNK // len(sums) + 1):
            edges = slice(start, start + step)
            gaps = scaled.take(rows[edges], axis=0)
            gaps -= scaled.take(columns[edges], axis=0)
            sums += self._edges.data[edges] @ np.square(gaps, out=gaps)
        return sums

    def _largest_bound(self) -> float:
        # Collatz and Wielandt: no eigenvalue exceeds max (|L| v) / v, for any positive v.
        magnitudes, vector = abs(self._matrix), np.ones(self._size)
        for _ in range(4):
            vector = magnitudes @ vector + 1e-3 * vector
        return float((magnitudes @ vector / vector).max())

    def _cutoff(self, count: int) -> float:
        """At least the highest wanted eigenvalue: those of a principal submatrix interlace."""
        nodes = np.argsort(self._matrix.diagonal(), kind="stable")[: count + 1]
        return float(linalg.eigvalsh(self._matrix[nodes][:, nodes].toarray())[-1])

    def _dense(self, count: int) -> Floats:
        lifted = self._matrix.toarray() + (2 * self._top * self._null) @ self._null.T
        return np.asarray(linalg.eigh(lifted, driver="evd", overwrite_a=True)[1][:, :count])

    def _sparse(self, count: int) -> Floats:
        operator, start = self._sharpest(count)
        vectors = dominant(operator, count, self._null, start)
        if self._converged(vectors, self._energies(vectors)):
            return vectors
        # What is small beside the operator's eigenvalues can be large beside L's. One more step
        # damps it.
        return np.asarray(np.linalg.qr(np.hstack([self._null, operator(vectors)])).Q[:, 1:])

    def _sharpest(self, count: int) -> tuple[Solver, Floats]:
        """An operator whose top eigenvectors are those wanted, and a block to start from.

        It is L's inverse if that is cheap, as on a mesh. Otherwise it is a polynomial of L. That is
        the sharper the better the wanted eigenvalues are bounded. Rough filters find that bound.
        """
        random, bound = np.random.default_rng(0), self._cutoff(count)
        shift = sparse.diags_array(1e-9 * bound + 1e-15 * self._matrix.diagonal())
        plan = cache(lambda: Elimination((self._matrix + shift).tocsr()))
        vectors = random.random((self._size, count + WIDTH), dtype=np.float32) - 0.5
        settled = False
        while True:
            chebyshev = self._filter(MARGIN * bound)
            degree = self._degree(chebyshev, count) if chebyshev.near > bound else 1
            worth = degree * self._matrix.nnz / ENTRY_COST
            if worth > self._matrix.nnz and plan().entries < worth:
                operator = plan().solver()
                break
            if settled or degree > MOST_DEGREE:
                operator = partial(_lifted, chebyshev.of(self._operator, min(degree, MOST_DEGREE)))
                break
            rough = self._filter(bound)
            degree = max(rough.degree_for(ROUGH_GAIN, peak=0), 1)
            vectors = rough.of(self._operator, degree, np.float32)(vectors).astype(float)
            remove_overlaps(vectors, self._null)
            values, rotation = ritz_pairs(vectors, self._operator @ vectors)
            rotate(vectors, rotation)
            settled, bound = values[count - 1] > SETTLED * bound, min(values[count - 1], bound)
        return operator, vectors @ random.standard_normal((vectors.shape[1], WIDTH))

    def _filter(self, near: float) -> ChebyshevFilter:
        return ChebyshevFilter(near=min(near, 0.9 * self._top), far=self._top)

    def _degree(self, chebyshev: ChebyshevFilter, count: int) -> int:
        """The filter should cost about as much as the rest of a Lanczos step."""
        least, most = (chebyshev.degree_for(gain, peak=0) for gain in (ROUGH_GAIN, MOST_GAIN))
        return max(int(np.clip(DENSE_COST * self._size * count / self._matrix.nnz, least, most)), 1)


def _lifted(operator: Solver, vectors: Floats) -> Floats:
    """Clear of zero, since convergence is judged against each eigenvalue's size."""
    return operator(vectors) + 2 * vectors


def null_vector(adjacency: Any, normalized: bool) -> Floats:
    """The eigenvector of a connected graph's zero eigenvalue."""
    vector = np.ones(adjacency.shape[0])
    if normalized and adjacency.nnz:
        vector = np.sqrt(
            np.add.reduceat(adjacency.data / adjacency.data.max(), adjacency.indptr[:-1])
        )
    return np.asarray(vector / np.linalg.norm(vector))
