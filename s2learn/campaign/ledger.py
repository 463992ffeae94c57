"""What has been answered and what is pending.

A *site* is a point or a node in the form that is stored: a row of coordinates in the user's units,
or a node's position in its graph.
"""

from collections.abc import Hashable

import numpy as np

from s2learn._labels import NO_ANSWER, Classes
from s2learn._types import Array, Ints


def keys_of(sites: Array) -> list[Hashable]:
    """One hashable value a site, equal for equal sites."""
    if sites.ndim > 1:
        sites = np.ascontiguousarray(sites).view(f"V{sites.itemsize * sites.shape[1]}").ravel()
    return sites.tolist()  # type: ignore[no-any-return]


class Ledger:
    """The record from which any strategy can be rebuilt."""

    def __init__(self, no_sites: Array) -> None:
        self.classes = Classes()
        self._sites = no_sites
        self._codes: Ints = np.empty(0, dtype=np.int32)
        self._count = 0
        self._pending: dict[Hashable, int] = {}  # how many asks wait at each site, oldest first

    def __len__(self) -> int:
        return self._count

    @property
    def sites(self) -> Array:
        return self._sites[: self._count]

    @property
    def codes(self) -> Ints:
        return self._codes[: self._count]

    def labelled(self) -> tuple[Array, Ints]:
        """The sites and codes of the answers that gave a class."""
        real = self.codes != NO_ANSWER
        return self.sites[real], self.codes[real]

    def append(self, sites: Array, codes: Ints, classes: Classes) -> None:
        start, end = self._count, self._count + len(codes)
        if end > len(self._codes):
            room = end + start // 2 + 64
            self._sites = np.resize(self._sites, (room, *self._sites.shape[1:]))
            self._codes = np.resize(self._codes, room)
        self._sites[start:end] = sites
        self._codes[start:end] = codes
        self.classes, self._count = classes, end

    def keep_only(self, kept: Array) -> None:
        """Drop the other answers, and the classes that only they had."""
        sites, labels = self.sites[kept], self.classes.decode(self.codes[kept]).tolist()
        self._count = 0
        self.append(sites, *Classes().encode(labels))

    @property
    def pending(self) -> Array:
        keys = [key for key, count in self._pending.items() for _ in range(count)]
        if self._sites.ndim == 1:
            return np.array(keys, dtype=self._sites.dtype)
        return np.frombuffer(bytearray().join(keys)).reshape(-1, self._sites.shape[1])  # type: ignore[arg-type]

    @property
    def has_pending(self) -> bool:
        return bool(self._pending)

    def hold(self, sites: Array) -> None:
        for key in keys_of(sites):
            self._pending[key] = self._pending.get(key, 0) + 1

    def release(self, sites: Array) -> list[bool]:
        """End one pending ask at each site, and say which sites had one."""
        found = []
        for key in keys_of(sites):
            count = self._pending.pop(key, 0)
            if count > 1:
                self._pending[key] = count - 1
            found.append(count > 0)
        return found
