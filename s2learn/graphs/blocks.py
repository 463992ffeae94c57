"""Products with tall blocks of vectors, which are row-major."""

import numpy as np

from s2learn import _core
from s2learn._core import overlaps
from s2learn._types import Floats

LEAST_SQUARE = 1e-14  # of a direction in the span, below which it is lost to rounding


def remove_overlaps(block: Floats, basis: Floats) -> Floats:
    """Takes from `block`, in place, its part along an orthonormal basis. Returns the amounts."""
    amounts = overlaps(basis, block)
    _core.combine(block, basis, -amounts, True)
    return amounts


def begun_with(vectors: Floats, room: int) -> Floats:
    """A block of `room` columns. Fresh pages are slow, so the core is the first to write."""
    block, count = np.empty((len(vectors), room)), vectors.shape[1]
    _core.combine(block[:, :count], np.ascontiguousarray(vectors), np.eye(count), False)
    return block


def rotate(vectors: Floats, rotation: Floats) -> Floats:
    """vectors · rotation, in the place of their first columns."""
    rotated = vectors[:, : rotation.shape[1]]
    _core.combine(rotated, vectors, rotation, False)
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
