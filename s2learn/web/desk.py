"""The server's own learner, which asks and is told. One thread uses it, a request at a time."""

import time
from contextlib import suppress
from dataclasses import asdict
from typing import Any

import pandas as pd

from s2learn import JournalError, LatticeActiveClassifier, Learner, Receipt
from s2learn._checks import whole_number, with_tuples
from s2learn.io.tables import folded
from s2learn.report import facts
from s2learn.report.tables import predictions
from s2learn.web.cards import card_to_answer
from s2learn.web.images import Images
from s2learn.web.leases import Leases
from s2learn.web.records import Record, options_in, plain, records_of, table_of

MAX_ASKS = 10_000  # in one call
MAX_HELD = 10  # by one page
RECEIPT = ("added", "known", "corrected", "blank", "new_classes", "message")
IDLE = 3  # seconds without work, after which another process may write the journal


class Desk:
    def __init__(self, learner: Learner, images: Images | None) -> None:
        self._learner = learner
        self._images = images
        self._items, self._answers = facts.item_columns(learner), facts.answer_columns(learner)
        self._leases = Leases()
        self._lapsed: set[int] = set()  # released, but their experiments may be under way
        self._with_programs: set[int] = set()
        self._worked_at = time.monotonic()
        self._version = time.time_ns() // 1000  # it changes with the answers, and with the server
        self._summary: Record = {}
        if not learner.read_only_:  # as `run` does, it takes up what was left pending
            self._leases.offer(self._pending(), lasting=True, now=self._worked_at)

    def _pending(self) -> dict[int, Record]:
        return {ask["id"]: ask for ask in self._learner.ask_table(None).to_dict("records")}

    def _catch_up(self) -> None:
        self._version += self._learner.refresh()

    def _begin_work(self) -> None:
        self._catch_up()
        self._worked_at = time.monotonic()

    def tidy(self) -> None:
        """Release what closed pages have left, and let go of a journal that nobody is using."""
        learner, now = self._learner, time.monotonic()
        if (lapsed := self._leases.lapsed(now)) and not learner.read_only_:
            with suppress(JournalError):  # the next call will report it
                self._catch_up()
                sheet = learner.ask_table(None)
                learner.release(sheet[sheet["id"].isin(lapsed)][self._items])
                self._lapsed.update(lapsed if isinstance(learner, LatticeActiveClassifier) else ())
                self._leases.keep_only(self._pending().keys() - lapsed)
        if now - self._worked_at > IDLE and not (self._with_programs or self._leases.any_held()):
            learner.hand_over()

    # The calls for programs

    def ask(self, body: Any) -> list[Record]:
        given = options_in(body, n=1, audit=False, at=None)
        n = None if given["n"] is None else whole_number(given["n"], "n", 0, MAX_ASKS)
        if not (isinstance(given["audit"], bool) and isinstance(given["at"], dict | None)):
            raise ValueError("audit must be true or false, and at must be an object")
        self._begin_work()
        asks = records_of(self._learner.ask_table(n, audit=given["audit"], at=given["at"]))
        if n is not None:
            self._with_programs.update(ask["id"] for ask in asks)
        return asks

    def tell(self, body: Any) -> Record:
        receipt = self._tell(body)
        counts = asdict(receipt) | {"corrected": len(receipt.corrections), "message": str(receipt)}
        return {name: counts[name] for name in RECEIPT}

    def _tell(self, body: Any) -> Receipt:
        table = table_of(body)
        # Empty columns for the item say that an id is an ask's, and never a node's.
        missing = [name for name in self._items if name not in table] if "id" in table else []
        missing += [] if len(table) else self._answers
        self._begin_work()
        # Where answers vary, one that is sent twice without an id is most likely a second trial.
        varies = self._learner.noise or self._learner.get_params().get("level")
        table = table.assign(**dict.fromkeys(missing))
        receipt = self._learner.tell_table(table, afresh=bool(varies))
        self._version += 1
        if self._with_programs:
            self._with_programs &= set(self._learner.ask_table(None)["id"].tolist())
        return receipt

    def predict(self, body: Any) -> list[Record]:
        self._catch_up()
        if (is_box := isinstance(self._learner, LatticeActiveClassifier)) or _are_records(body):
            X = table_of(body).infer_objects()
            if is_box and len(X) and (missing := [name for name in self._items if name not in X]):
                raise ValueError(f"the points lack the axis {missing[0]!r}")
            names = X.filter(self._items).reset_index(drop=True)
        elif isinstance(body, list):
            X = names = pd.DataFrame({"node": pd.Series(map(with_tuples, body), dtype=object)})
        else:
            raise ValueError("the body must be a list of nodes, or of records")
        return records_of(predictions(self._learner, X, names)) if len(X) else []

    def status(self) -> Record:
        self._catch_up()
        learner = self._learner
        return {
            "answers": len(learner.history_),
            "pending": len(learner.pending_),
            "classes": list(map(plain, learner.classes_.tolist())),
            "estimated_error": facts.estimated_error(learner),
        }

    # The calls for the page

    def sync(self, body: Any) -> Record:
        """Do what a page wants, and tell it how things stand.

        It `holds` some asks, and may bring an `answer`, `undo` one, or want `more`.
        """
        given = options_in(body, page="", holds=[], more=0, answer=None, note="", undo=None)
        page, holds, more = given["page"], given["holds"], whole_number(given["more"], "more", 0, 2)
        if not (page and isinstance(page, str) and isinstance(holds, list)):
            raise ValueError("a page must give its name, and a list of the asks that it holds")
        holds = [whole_number(ask, "an id", 1) for ask in holds[:MAX_HELD]]
        self._catch_up()
        reply: Record = {}
        if not isinstance(given["answer"], dict | None):
            raise ValueError("an answer must be a record")
        if given["answer"] is not None:
            note = {self._note_column(): given["note"]} if given["note"] else {}
            reply["remarks"] = _remarks(self._tell([given["answer"] | note]))
        now, fresh = time.monotonic(), []
        if given["undo"] is not None:
            self._begin_work()
            fresh = self._offer(self._learner.undo([given["undo"]]))
            self._version += 1
        read_only, pending = self._learner.read_only_, self._pending()
        self._leases.keep_only(pending)
        self._leases.hold(page, holds, now)
        if more and not read_only:
            fresh += self._next_asks(more)
            pending = self._pending()
        held = self._leases.hold(page, [*holds, *fresh], now)
        return reply | {
            "cards": [card_to_answer(self._learner, pending[ask], self._images) for ask in fresh],
            "lost": [ask for ask in holds if ask not in held and ask not in self._lapsed],
            "campaign": self._summarised() | {"pending": len(pending), "readOnly": read_only},
        }

    def _next_asks(self, count: int) -> list[int]:
        self._begin_work()
        asks = self._leases.waiting()[:count]
        return asks + self._offer(self._learner.ask_table(count - len(asks)))

    def _offer(self, sheet: pd.DataFrame) -> list[int]:
        """To release an audit's ask would favour the items that people like to answer."""
        asks, audits = sheet["id"].tolist(), set(self._learner.audit_.pending)
        for ask in asks:
            self._leases.offer([ask], lasting=ask in audits, now=time.monotonic())
        return list(asks)

    def audit(self, body: Any) -> Record:
        count = whole_number(options_in(body, n=1)["n"], "n", 1, MAX_ASKS)
        self._begin_work()
        return {"asked": len(self._offer(self._learner.ask_table(count, audit=True)))}

    def correct(self, body: Any) -> Record:
        given = options_in(body, row=None, answer=None)
        rows = table_of([given["answer"]]).set_axis([whole_number(given["row"], "row", 0)])
        self._begin_work()
        self._learner.correct(rows)
        self._version += 1
        return {}

    def _note_column(self) -> str:
        """A note under the name of one of the sheet's own columns would not be kept."""
        name, taken = "note", [folded(name) for name in self._learner.ask_table(None)]
        while name in taken:
            name += "_"
        return name

    def _summarised(self) -> Record:
        if self._summary.get("version") == self._version:
            return self._summary
        learner, params = self._learner, self._learner.get_params()
        labels, is_box = learner.history_["label"], isinstance(learner, LatticeActiveClassifier)
        trials, numbers = params.get("level") is not None, params.get("threshold") is not None
        labels = labels.map({True: "yes", False: "no"}) if trials else labels
        listed = ["yes", "no"] if trials else list(params["classes"] or [])
        # In the order first seen, so that a new class does not change the others' keys.
        counts = dict.fromkeys(listed, 0) | labels.value_counts(sort=False).to_dict()
        blended = learner.method == "auto" and bool(getattr(learner, "columns_", None))
        self._summary = {
            "version": self._version,
            "domain": facts.domain(learner),
            "isBox": is_box,
            "answers": len(labels),
            "skipped": int(labels.isna().sum()),
            "classes": [[str(label), count] for label, count in counts.items()],
            "closed": bool(listed),
            "columns": self._answers,
            "isNumeric": numbers,
            "suggests": not (trials or numbers),
            "slow": blended,
        }
        return self._summary


def _are_records(body: Any) -> bool:
    return isinstance(body[0] if isinstance(body, list) and body else body, dict)


def _remarks(receipt: Receipt) -> str:
    slips = [
        f"The new class {new} is one slip from {old}." for new, old in receipt.lookalikes.items()
    ]
    return " ".join(slips + ["It replaced another answer."] * len(receipt.corrections))
