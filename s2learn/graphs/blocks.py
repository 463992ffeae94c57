"""Sums over tall blocks of vectors, on every core.

They go by chunks of rows that are the same for any number of threads, as those of BLAS are not.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from s2learn import _core
from s2learn._types import Floats

CHUNK = 2048  # rows
LEAST_SQUARE = 1e-14  # of a direction in the span, below which it is lost to rounding


def overlaps(left: Floats, right: Floats) -> Floats:
    """leftᵀ right, in double precision."""

    def part(rows: slice) -> Floats:
        return np.asarray(left[rows].astype(float, copy=False).T @ right[rows])

    return np.asarray(np.sum(_by_chunks(part, len(left)), axis=0))


def subtract(target: Floats, vectors: Floats, amounts: Floats) -> None:
    """target −= vectors · amounts"""

    def part(rows: slice) -> None:
        target[rows] -= vectors[rows] @ amounts

    _by_chunks(part, len(target))


def rotate(vectors: Floats, rotation: Floats) -> Floats:
    """vectors · rotation, in the place of their first columns."""
    rotation = np.ascontiguousarray(rotation, dtype=vectors.dtype)
    rotated = vectors[:, : rotation.shape[1]]
    _by_chunks(lambda rows: np.copyto(rotated[rows], vectors[rows] @ rotation), len(vectors))
    return rotated


def whitening(gram: Floats) -> Floats:
    """The rotation that makes vectors orthonormal, given their overlaps.

    With sums in double precision it does the work of a QR factorisation, several times faster.
    """
    lengths = np.sqrt(gram.diagonal())
    squares, axes = np.linalg.eigh(gram / lengths / lengths[:, None])
    return np.asarray(axes / np.sqrt(np.maximum(squares, LEAST_SQUARE)) / lengths[:, None])


def ritz_pairs(vectors: Floats, images: Floats) -> tuple[Floats, Floats]:
    """A symmetric matrix's eigenvalues within the span of `vectors`, ascending, given its `images`.

    The second result rotates `vectors` to the orthonormal eigenvectors.
    """
    white = whitening(overlaps(vectors, vectors))
    values, rotation = np.linalg.eigh(white.T @ overlaps(vectors, images) @ white)
    return values, white @ rotation


def _by_chunks(work: Callable[[slice], Any], size: int) -> list[Any]:
    chunks = [slice(row, row + CHUNK) for row in range(0, size, CHUNK)]
    if len(chunks) == 1:
        return [work(chunks[0])]
    with ThreadPoolExecutor(_core.thread_count()) as pool:
        return list(pool.map(work, chunks))
