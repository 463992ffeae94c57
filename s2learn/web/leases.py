"""Which of the pending asks each open page has, so that no two show the same one."""

import math
from collections.abc import Collection, Iterable
from dataclasses import dataclass

SILENCE = 120  # seconds after which a page counts as closed; a hidden one speaks once a minute
GRACE = 20  # seconds for which an ask that was left waits for another page


@dataclass
class Lease:
    """A `lasting` ask waits for a page however long that takes."""

    page: str | None
    since: float
    lasting: bool


class Leases:
    def __init__(self) -> None:
        self._leases: dict[int, Lease] = {}

    def offer(self, asks: Iterable[int], *, lasting: bool, now: float) -> None:
        for ask in asks:
            self._leases[ask] = Lease(None, now, lasting)

    def keep_only(self, pending: Collection[int]) -> None:
        self._leases = {ask: lease for ask, lease in self._leases.items() if ask in pending}

    def hold(self, page: str, asks: Collection[int], now: float) -> set[int]:
        """Give the page those of these asks that no other has. It leaves any others that it had."""
        for ask, lease in self._leases.items():
            if lease.page == page or (lease.page is None and ask in asks):
                lease.page, lease.since = page if ask in asks else None, now
        return {ask for ask, lease in self._leases.items() if lease.page == page}

    def waiting(self) -> list[int]:
        return [ask for ask, lease in self._leases.items() if lease.page is None]

    def any_held(self) -> bool:
        return any(lease.page or not lease.lasting for lease in self._leases.values())

    def lapsed(self, now: float) -> list[int]:
        """Take asks back from silent pages, and list those that no page has come for."""
        for lease in self._leases.values():
            if lease.page is not None and now - lease.since > SILENCE:
                lease.page, lease.since = None, now
        return [
            ask
            for ask, lease in self._leases.items()
            if lease.page is None and now - lease.since > (math.inf if lease.lasting else GRACE)
        ]
