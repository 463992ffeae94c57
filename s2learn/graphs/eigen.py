"""The lowest eigenpairs of one connected graph's Laplacian."""

from functools import partial
from typing import Any

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import ArpackError, LinearOperator, eigsh

from s2learn._types import Floats
from s2learn.graphs.chebyshev import ChebyshevFilter, Operator
from s2learn.graphs.linear import CHEAP_FACTOR, Solver, factorise
from s2learn.graphs.subspace import Subspace

DENSE_SIZE = 600
TIGHT, LOOSE = 1e-9, 1e-5  # ARPACK's tolerances
CHUNK = 2**15  # numbers that stay in the cache
MAX_RESTARTS = 300
# Lanczos on an exact operator can run out of directions, and ARPACK then draws its own numbers.
JITTER = 1e-13
MAX_DEGREE = 24  # of the polynomial filter


class Laplacian:
    """D − S of a connected graph with two or more nodes, or D^−½ (D − S) D^−½."""

    def __init__(self, adjacency: Any, normalized: bool) -> None:
        # Solving with the largest weight at 1 keeps every product within range.
        self._unit = 1 if normalized else adjacency.data.max()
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
        try:
            dense = self._size <= max(DENSE_SIZE, 5 * count)
            vectors = self._dense(count) if dense else self._sparse(count)
        except ArpackError as error:
            raise RuntimeError(f"the eigenvectors did not converge: {error}") from None
        values = self._energies(vectors)
        if not self._converged(vectors, values):
            raise RuntimeError("the eigenvectors did not converge: their residuals are too large")
        order = np.argsort(values, kind="stable")
        return values[order] * self._unit, vectors[:, order]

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
        cutoff = self._cutoff(count)
        shift = sparse.diags_array(1e-9 * cutoff + 1e-15 * self._matrix.diagonal())
        shifted, most = (self._matrix + shift).tocsr(), max(self._size * count, CHEAP_FACTOR)
        block = Subspace(self._matrix, self._null, count, cutoff, self._top)
        if not (inverse := factorise(shifted, min(block.worth_in_entries(), most))):
            if (found := block.lowest()) is not None:
                return found
            inverse = factorise(shifted, most)
        vectors = self._search(inverse or self._filter(cutoff), count, cutoff)
        if inverse and not self._converged(vectors, self._energies(vectors)):
            # What is small beside the inverse's eigenvalues can be large beside L's. One more
            # step damps it.
            polished = np.linalg.qr(np.hstack([self._null, inverse(vectors)])).Q
            return np.asarray(polished[:, 1:])
        return vectors

    def _search(self, operator: Solver, count: int, cutoff: float) -> Floats:
        random = np.random.default_rng(0)
        vectors = self._dominant(operator, count, self._null, random, TIGHT)

        # Lanczos can miss copies of a repeated eigenvalue. Look again among what is left.
        wanted = 4
        while True:
            values, known = self._energies(vectors), np.hstack([self._null, vectors])
            [next_value] = self._energies(self._dominant(operator, 1, known, random, LOOSE))
            if next_value >= (1 - 1e-9) * values.max() - 1e-15 * cutoff:
                return vectors
            more = self._dominant(operator, min(wanted, count), known, random, TIGHT)
            kept = np.argsort(np.concatenate([values, self._energies(more)]), kind="stable")
            if kept[:count].max() < count:
                return vectors
            vectors, wanted = np.hstack([vectors, more])[:, kept[:count]], 4 * wanted

    def _filter(self, cutoff: float) -> Solver:
        """A Chebyshev polynomial of L that is large below `cutoff` and within ±1 above it.

        Each Lanczos step then does the work of many, for one orthogonalisation.
        """
        low = min(1.05 * cutoff, 0.9 * self._top)
        chebyshev = ChebyshevFilter(near=low, far=self._top)
        # Its range stays within 10⁴, so that rounding does not swamp the last wanted vectors.
        degree = min(chebyshev.degree_for(1e4, peak=0), MAX_DEGREE) if low > cutoff else 1
        filtered = chebyshev.of(self._operator, degree)
        # Lifted clear of zero, which is where the vectors already found are sent.
        return lambda vector: filtered(vector) + 2 * vector

    def _dominant(
        self, operator: Solver, count: int, known: Floats, random: np.random.Generator, tol: float
    ) -> Floats:
        """The operator's top eigenvectors, among those orthogonal to the columns of `known`."""

        def project(vector: Floats) -> Floats:
            # einsum, because waking BLAS's threads for each vector costs more than the sum.
            return np.asarray(vector - np.einsum("ij,j", known, np.einsum("ij,i", known, vector)))

        jitter = 1 + JITTER * random.standard_normal(self._size)

        def apply(vector: Floats) -> Floats:
            return project(jitter * operator(project(vector)))

        lanczos = partial(
            eigsh,
            LinearOperator(self._matrix.shape, apply, dtype=float),
            count,
            which="LA",
            v0=project(random.standard_normal(self._size)),
            ncv=count + max(count // 2, 30),
            maxiter=MAX_RESTARTS,
        )
        try:
            return np.asarray(lanczos(tol=tol)[1])
        except ArpackError:
            # Eigenvalues that differ only by rounding cannot be told apart, and need not be.
            return np.asarray(lanczos(tol=LOOSE)[1])


def null_vector(adjacency: Any, normalized: bool) -> Floats:
    """The eigenvector of a connected graph's zero eigenvalue."""
    vector = np.ones(adjacency.shape[0])
    if normalized and adjacency.nnz:
        vector = np.sqrt(
            np.add.reduceat(adjacency.data / adjacency.data.max(), adjacency.indptr[:-1])
        )
    return np.asarray(vector / np.linalg.norm(vector))
