"""A campaign that writes every change to a journal before it makes it."""

import json
from collections import Counter
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

import numpy as np

from s2learn._labels import Classes, Column, Label
from s2learn._types import Array, Ints
from s2learn.campaign.campaign import Campaign
from s2learn.campaign.journal import Journal, JournalError, from_json
from s2learn.campaign.ledger import Ledger, keys_of


@dataclass
class Answer:
    """A row of the journal's answers."""

    id: int
    key: Hashable
    label: Label | None
    ask: int | None
    forgotten: bool


class JournalledCampaign(Campaign):
    """If `rerun`, the caller is taken to be the script that wrote the journal, run again."""

    def __init__(self, plain: Campaign, journal: Journal, *, rerun: bool) -> None:
        super().__init__(
            plain.space, plain._make_strategy, plain._check, journal.settings()["seed"]
        )
        self.journal = journal
        self._read()
        self.inherited = self.ledger.pending
        # What the script may tell again, and the earlier data with which it began.
        self._retold = Counter((a.key, a.label) for a in self.answers if rerun)
        first = takewhile(lambda answer: answer.ask is None, self.answers)
        self._opening = [(a.key, a.label) for a in first if rerun]

    def __reduce__(self) -> Any:
        """The copy is a plain campaign, with no journal."""
        arguments = self.space, self._make_strategy, self._check, self._seed
        return (
            Campaign,
            arguments,
            {name: vars(self)[name] for name in Campaign(*arguments).__getstate__()},
        )

    def _read(self) -> None:
        with self.journal.reading():
            asks = self.journal.select("id, site, pending FROM asks ORDER BY id")
            rows = self.journal.select("id, site, label, ask, forgotten FROM answers ORDER BY id")
            self._notes = self._stored_notes = self.journal.settings().get("notes", {})
            self.journal.mark_read()
        sites, labels = self._sites(row[1] for row in rows), from_json(row[2] for row in rows)
        self.answers = [
            Answer(row[0], key, label, row[3], bool(row[4]))
            for row, key, label in zip(rows, keys_of(sites), labels, strict=True)
        ]
        kept = np.array([not answer.forgotten for answer in self.answers], dtype=bool)
        self.ledger, self._strategy = Ledger(self.space.no_sites()), None
        self.ledger.append(
            sites[kept], *Classes().encode([a.label for a in self.answers if not a.forgotten])
        )

        self._asks = len(asks)
        pending = self._sites(site for _, site, waiting in asks if waiting)
        self.ledger.hold(pending)
        self._ask_ids: dict[Hashable, list[int]] = {}
        for key, (ask, *_) in zip(keys_of(pending), (row for row in asks if row[2]), strict=True):
            self._ask_ids.setdefault(key, []).append(ask)

    def _sites(self, texts: Any) -> Array:
        none = self.space.no_sites()
        return np.array(from_json(texts), dtype=none.dtype).reshape(-1, *none.shape[1:])

    def asked_sites(self) -> Array:
        """The site of every ask. Ask i is in row i − 1."""
        return self._sites(site for (site,) in self.journal.select("site FROM asks ORDER BY id"))

    def pending_asks(self) -> list[int]:
        return sorted(ask for asks in self._ask_ids.values() for ask in asks)

    def pending_at(self, key: Hashable) -> list[int]:
        return self._ask_ids.get(key, [])[:]

    def claim(self) -> None:
        if self.journal.claim() and self.journal.changed_by_others():
            self._read()
            self.inherited = self.ledger.pending

    @contextmanager
    def _changing(self) -> Iterator[None]:
        with self.lock:
            self.claim()
            try:
                yield
            except (KeyboardInterrupt, MemoryError):
                self._read()  # the file may be a step ahead of what is in memory
                raise

    def close(self) -> None:
        with self.lock:
            self.journal.close()

    def ask(self, limit: int, one_decision: bool = False) -> Array:
        with self._changing():
            first = self._asks + 1
            sites = super().ask(limit, one_decision)
            try:
                with self.journal.writing() as db:
                    rows = enumerate(map(json.dumps, sites.tolist()), first)
                    db.executemany("INSERT INTO asks VALUES (?, ?, 1)", rows)
                    notes = self._store_notes()
            except BaseException:
                self._asks = first - 1
                super().release(sites)
                raise
            self._stored_notes = notes
            for ask, key in enumerate(keys_of(sites), first):
                self._ask_ids.setdefault(key, []).append(ask)
            self._opening = []
            return sites

    def _store_notes(self) -> dict[str, int]:
        notes = self._notes if self._strategy is None else self._strategy.notes()
        if notes != self._stored_notes:
            self.journal.store_settings({"notes": notes})
        return notes

    def _match(self, sites: Array) -> list[int | None]:
        """The pending ask that each site answers, as the ledger would match them."""
        left = {key: self.pending_at(key) for key in keys_of(sites)}
        asks = [left[key].pop(0) if left[key] else None for key in keys_of(sites)]
        strays = [row for row, ask in enumerate(asks) if ask is None]
        if strays and self._ask_ids:
            pending = self.ledger.pending
            keys = keys_of(pending)
            places = self.space.stand_ins(sites[strays], pending)
            for row, place in zip(strays, places, strict=True):
                ids = (
                    left.setdefault(keys[place], self.pending_at(keys[place])) if place >= 0 else []
                )
                asks[row] = ids.pop(0) if ids else None
        return asks

    def _end_asks(self, sites: Array, asks: list[int | None]) -> None:
        ended = {ask for ask in asks if ask is not None}
        keys = set(keys_of(sites)) & self._ask_ids.keys()
        if not ended <= {ask for key in keys for ask in self._ask_ids[key]}:
            keys = set(self._ask_ids)
        for key in keys:
            self._ask_ids[key] = [ask for ask in self._ask_ids[key] if ask not in ended]
            if not self._ask_ids[key]:
                del self._ask_ids[key]
        if len(self.inherited):
            self.inherited = self.inherited[
                [key in self._ask_ids for key in keys_of(self.inherited)]
            ]

    def accept(self, sites: Array, labels: Column) -> None:
        with self._changing():
            plain, fresh, retold = self.ledger.classes.plain(labels), [], Counter[Any]()
            for row, answer in enumerate(zip(keys_of(sites), plain, strict=True)):
                if answer[0] not in self._ask_ids and retold[answer] < self._retold[answer]:
                    retold[answer] += 1
                else:
                    fresh.append(row)
            super().accept(sites[fresh], [plain[row] for row in fresh])
            self._retold.subtract(retold)

    def tell(self, sites: Array, labels: Column, asks: list[int | None] | None = None) -> Ints:
        with self._changing():
            plain = self.ledger.classes.plain(labels)
            asks = self._match(sites) if asks is None else asks
            first = len(self.answers) + 1
            texts = map(json.dumps, sites.tolist()), map(json.dumps, plain)
            with self.journal.writing() as db:
                rows = zip(range(first, first + len(asks)), *texts, asks, strict=True)
                db.executemany(
                    "INSERT INTO answers (id, site, label, ask) VALUES (?, ?, ?, ?)", rows
                )
                db.executemany("UPDATE asks SET pending = 0 WHERE id = ?", zip(asks))
            for key, label, ask in zip(keys_of(sites), plain, asks, strict=True):
                self.answers.append(Answer(len(self.answers) + 1, key, label, ask, False))
            self._end_asks(sites, asks)
            return super().tell(sites, plain)

    def release(self, sites: Array) -> None:
        with self._changing():
            asks = self._match(sites)
            with self.journal.writing() as db:
                db.executemany("UPDATE asks SET pending = 0 WHERE id = ?", zip(asks))
            self._end_asks(sites, asks)
            super().release(sites)

    def restart(self, sites: Array, labels: Column) -> None:
        with self._changing():
            given = Counter(zip(keys_of(sites), Classes().plain(labels), strict=True))
            held = Counter((a.key, a.label) for a in self.answers if not a.forgotten)
            if held <= given:
                self._retold = held
            elif not (given and self._opening and Counter(self._opening[: len(sites)]) <= given):
                raise JournalError(
                    f"{self.journal.path}: fit would discard answers that the journal holds; "
                    "use tell to add to them, or another journal to start afresh"
                )
            self.accept(sites, labels)
            self._opening = []

    def forget(self, sites: Array) -> None:
        with self._changing():
            # A script that is run again forgets again.
            gone = {a.key for a in self.answers if a.forgotten} - set(keys_of(self.ledger.sites))
            unwanted = self._answered_at(sites[[key not in gone for key in keys_of(sites)]])
            self.withdraw([a for a in self.answers if a.key in unwanted and not a.forgotten])
            unwanted |= set(keys_of(sites))
            self._retold = Counter({a: n for a, n in self._retold.items() if a[0] not in unwanted})

    def withdraw(self, answers: list[Answer]) -> None:
        with self.journal.writing() as db:
            db.executemany(
                "UPDATE answers SET forgotten = 1 WHERE id = ?", [(a.id,) for a in answers]
            )
        held = [answer for answer in self.answers if not answer.forgotten]
        for answer in answers:
            answer.forgotten = True
        self._keep_only(np.array([not answer.forgotten for answer in held], dtype=bool))

    def revise(
        self, withdrawn: list[Answer], sites: Array, labels: Column, asks: list[int | None]
    ) -> None:
        """Withdraw some answers and add others, all or nothing."""
        try:
            with self.journal.writing():
                if withdrawn:
                    self.withdraw(withdrawn)
                self._check(sites, labels, self.ledger)
                self.tell(sites, labels, asks)
        except BaseException:
            self._read()
            raise
