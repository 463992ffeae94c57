"""A symmetric operator's top eigenvectors, by block Lanczos with thick restarts (Wu and Simon).

An operator is several times faster for each vector of a block than for a single one, and a block
also finds as many copies of a repeated eigenvalue as it has vectors.
"""

import numpy as np

from s2learn._core import overlaps
from s2learn._types import Floats, Solver
from s2learn.graphs.blocks import begun_with, remove_overlaps, rotate, whitening

TIGHT, LOOSE = 1e-9, 1e-5  # of a residual, over its eigenvalue
MOST_RESTARTS = 60
ROOM, LEAST_ROOM = 4, 160  # vectors that are held: so many for each that is wanted, and at least
CHECK_GROWTH = 1.15  # of the basis, between tests of convergence
LEAST_SHARE, JITTER = 1e-5, 1e-15  # of a block's sum of squares, and of its size
TWINS = 1e-7  # eigenvalues that differ by this share count as one


def dominant(operator: Solver, count: int, known: Floats, start: Floats) -> Floats:
    """The top `count`, among those orthogonal to `known`. It spends `start`, the first block."""
    random, width = np.random.default_rng(0), start.shape[1]
    values, vectors = _Krylov(operator, known, count, random).converge(start)
    # An eigenvalue with a copy for each vector of the block may have more.
    while _has_full_cluster(values, width):
        rest = _Krylov(operator, np.hstack([known, vectors]), width, random)
        more = rest.converge(random.standard_normal(start.shape))
        better = more[0] > values[-1] * (1 + TWINS)
        if not better.any():
            break
        values = np.concatenate([values, more[0][better]])
        kept = np.argsort(-values, kind="stable")[:count]
        values, vectors = values[kept], np.hstack([vectors, more[1][:, better]])[:, kept]
    return vectors


def _has_full_cluster(descending: Floats, width: int) -> bool:
    """Copies of the last value do not matter."""
    firsts, lasts = descending[: max(len(descending) - width + 1, 0)], descending[width - 1 :]
    return bool(((lasts >= firsts * (1 - TWINS)) & (lasts > descending[-1] * (1 + TWINS))).any())


class _Krylov:
    """An orthonormal basis that begins with the known vectors, and the operator within the rest."""

    def __init__(
        self, operator: Solver, known: Floats, count: int, random: np.random.Generator
    ) -> None:
        self._operator, self._count, self._random = operator, count, random
        size, self._first = known.shape
        room = min(self._first + max(ROOM * count, LEAST_ROOM), size - 1)
        self._basis = begun_with(known, room)
        self._projected = np.zeros((room, room))
        self._end = self._first

    def converge(self, start: Floats) -> tuple[Floats, Floats]:
        """The values, descending, and their vectors."""
        count, width, first = self._count, start.shape[1], self._first
        block = self._orthonormal(start, self._remove_overlaps(start))
        restarts, next_check = 0, 2 * count
        while True:
            rest, removed = self._extend(block)
            full = self._end + width > self._basis.shape[1]
            if full or self._end - first >= next_check:
                own = slice(first, self._end)
                values, rotation = np.linalg.eigh(self._projected[own, own], UPLO="U")
                values, rotation = values[::-1], rotation[:, ::-1]
                tails = rotation[-width:, :count]
                squares = np.einsum("ij,ij->j", tails, overlaps(rest, rest) @ tails)
                worst = (np.sqrt(abs(squares)) / abs(values[:count])).max()
                # Eigenvalues that differ only by rounding cannot be told apart, and need not be.
                if worst <= (TIGHT if restarts < MOST_RESTARTS // 2 else LOOSE):
                    return values[:count], rotate(self._basis[:, own], rotation[:, :count]).copy()
                if restarts == MOST_RESTARTS:
                    raise RuntimeError("the eigenvectors did not converge")
            block = self._orthonormal(rest, removed)
            if full:
                self._restart(values, rotation[:, : (count + len(values) - width) // 2])
                restarts += 1
            if full or self._end - first >= next_check:
                next_check = int(CHECK_GROWTH * (self._end - first))

    def _extend(self, block: Floats) -> tuple[Floats, Floats]:
        """Adds an orthonormal block. Returns what the basis lacks of its image, as a last pass
        left it, and the overlaps which that removed."""
        new = slice(self._end, self._end + block.shape[1])
        self._basis[:, new], self._end = block, new.stop
        image = np.ascontiguousarray(self._operator(block))
        # All but rounding lies along the last two blocks, unless it has just restarted.
        recent = max(new.start - block.shape[1], 0)
        most = self._remove_overlaps(image, recent)
        self._projected[: new.stop, new] = removed = self._remove_overlaps(image)
        self._projected[recent : new.stop, new] += most
        return image, removed

    def _remove_overlaps(self, block: Floats, first: int = 0) -> Floats:
        return remove_overlaps(block, self._basis[:, first : self._end])

    def _orthonormal(self, block: Floats, removed: Floats) -> Floats:
        """A direction that has shrunk is partly rounding, and needs another pass."""
        while True:
            gram = overlaps(block, block)
            scale = np.trace(gram) + np.square(removed).sum() + np.finfo(float).tiny ** 0.5
            if np.linalg.eigvalsh(gram)[0] > LEAST_SHARE * scale:
                return rotate(block, whitening(gram))
            # Once the operator has no more directions to give, this supplies them.
            block += (
                JITTER * np.sqrt(scale / block.size) * self._random.standard_normal(block.shape)
            )
            removed = self._remove_overlaps(rotate(block, whitening(overlaps(block, block))))

    def _restart(self, values: Floats, rotation: Floats) -> None:
        first, kept = self._first, rotation.shape[1]
        rotate(self._basis[:, first : self._end], rotation)
        self._end = first + kept
        self._projected[first : self._end, first : self._end] = np.diag(values[:kept])
