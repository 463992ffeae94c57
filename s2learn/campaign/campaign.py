"""Turns what the user does into events, and keeps the journal, state, model and chooser in step."""

import logging
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import takewhile
from typing import Any

import numpy as np

from s2learn._labels import Classes, Column, Label
from s2learn._locked import Locked
from s2learn._readings import classes_for
from s2learn._types import Array, Floats, Ints
from s2learn.campaign.events import (
    UNASKED,
    Answered,
    Asked,
    Audited,
    Event,
    Released,
    Retold,
    SettingsChanged,
    Withdrawn,
)
from s2learn.campaign.journal.file import Journal, JournalError
from s2learn.campaign.matching import EarlierCalls, PendingAsks, keys_of, keys_of_answers
from s2learn.campaign.parts import Chooser, Method, Model, Space
from s2learn.campaign.state import State

logger = logging.getLogger("s2learn")


class Campaign(Locked):
    """Every change goes through `commit`. Hold the lock to use the state, model or chooser."""

    def __init__(self, space: Space, method: Method, settings: dict[str, Any]) -> None:
        super().__init__()
        self.space = space
        self.method = method
        self.journal: Journal | None = None
        self._model: Model | None = None
        self._chooser: Chooser | None = None
        self._budget: int | None = None
        self._earlier: EarlierCalls | None = None  # what a script that is run again may repeat
        self._asks_when_opened = 0
        self._replay([SettingsChanged(settings)])

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"journal": None}

    # The record

    def attach(self, journal: Journal, *, rerun: bool) -> None:
        """Take up a journal. If `rerun`, the caller may be the script that wrote it, run again."""
        self.journal = journal
        self._read(journal)
        if rerun and self.state.told_count:
            self._earlier, self._asks_when_opened = EarlierCalls(self.state), self.state.ask_count

    def _read(self, journal: Journal) -> None:
        self._replay(self._unread(journal, State(self.space.no_items())))

    def _unread(self, journal: Journal, state: State) -> list[Event]:
        events = journal.events(state)
        with journal.blaming_the_file():
            for event in events:
                if isinstance(event, SettingsChanged):
                    self.method.follow(event.settings, journal)
                elif isinstance(event, Asked | Answered) and not self.space.holds(event.items):
                    raise ValueError("it has a point or node that is not in its space")
        return events

    def _replay(self, events: Sequence[Event]) -> None:
        state = State(self.space.no_items())
        for event in events:
            state.apply(event)
        self.state, self.pending = state, PendingAsks(self.space, state)
        self.unfinished = list(state.pending)  # asks that no run is waiting for
        self._discard_fit()

    def refresh(self) -> bool:
        """Take in what others have written, and say whether there was any. The model goes on."""
        journal, state = self.journal, self.state
        if journal is None or not journal.changed_by_others():
            return False
        if not journal.resumable:
            self._read(journal)
            return True
        try:
            settings, events = dict(state.settings), self._unread(journal, state)
            if self._chooser is not None or events[0] != SettingsChanged(settings):
                self._discard_fit()
            self._apply(events)
        except BaseException:
            self._recover()
            raise
        self.unfinished = list(state.pending)
        return True

    def claim(self) -> None:
        """Become the journal's writer, and catch up with it. Do this before making events."""
        if self.journal is not None and self.journal.claim() and self.journal.changed_by_others():
            self._read(self.journal)

    def commit(self, *events: Event) -> None:
        """Store the events and then apply them: all of them or, if they cannot be stored, none."""
        try:
            if self.journal is not None:
                self.journal.append(events)
            self._apply(events)
        except JournalError:
            raise
        except BaseException:
            self._recover()
            raise

    def _apply(self, events: Sequence[Event]) -> None:
        state = self.state
        count, withdrawn, ended = state.told_count, len(state.withdrawn), []
        for event in events:
            ended += state.apply(event)
        if len(state.withdrawn) > withdrawn:
            self._discard_fit()
        elif ended or state.told_count > count:
            self._update_fit(state.told_count - count, ended)

    def _recover(self) -> None:
        self._discard_fit()
        if self.journal is not None:
            self._read(self.journal)  # the file may be a step ahead

    def close(self) -> None:
        with self.lock:
            if self.journal is not None:
                self.journal.close()

    # The model and the chooser, which are made when first needed

    @property
    def model(self) -> Model:
        if self._model is None:
            self._model = self.method.model(self.state, self._random())
        return self._model

    @property
    def chooser(self) -> Chooser:
        if self._chooser is None:
            random = self._random(self.state.told_count)
            self._chooser = self.method.chooser(self.state, random, lambda: self.model)
            self._chooser.set_budget(self._budget)
        return self._chooser

    def _random(self, *more: int) -> np.random.Generator:
        """A stream that differs as the campaign goes on, so that no draw comes round again."""
        return np.random.default_rng([self.state.settings["seed"], self.state.ask_count, *more])

    def _discard_fit(self) -> None:
        self._model = self._chooser = None

    def _update_fit(self, added: int, ended: list[int]) -> None:
        if added and (self._model or self._chooser):
            items, codes = self.state.latest(added)
            if self._model is not None:
                self._model.tell(items, codes)
            if self._chooser is not None:
                self._chooser.tell(items, codes)
        if ended and self._chooser is not None:
            self._chooser.release(self.state.asked_items(ended))

    def set_budget(self, budget: int | None) -> None:
        with self.lock:
            self._budget = budget
            if self._chooser is not None:
                self._chooser.set_budget(budget)

    def predict_proba(self, items: Array) -> Floats:
        """One column a class, by ascending label."""
        with self.lock:
            self.require_a_class()
            return self.model.predict_proba(items)[:, self.state.classes.order()]

    def predict(self, items: Array) -> Ints:
        """The place of each item's likeliest class among the labels in ascending order."""
        with self.lock:
            self.require_a_class()
            return self.model.predict(items, self.state.classes.order())

    def require_a_class(self) -> None:
        if not len(self.state.classes):
            # Imported here because scikit-learn is slow to load.
            from sklearn.exceptions import NotFittedError

            raise NotFittedError("no answer has given a class yet: call tell or run first")

    # The verbs

    def ask(self, limit: int, one_decision: bool = False) -> tuple[range, Array]:
        """The ids and items of up to `limit` new asks."""
        with self.lock:
            self.claim()
            first = self.state.ask_count + 1
            try:
                items = batch = (
                    self._ask_once(limit, one_decision) if limit else self.space.no_items()
                )
                while len(batch) and len(items) < limit and not one_decision:
                    batch = self._ask_once(limit - len(items), one_decision)
                    items = np.concatenate([items, batch])
            except BaseException:
                self._discard_fit()
                self.give_back(range(first, self.state.ask_count + 1))
                raise
            return range(first, first + len(items)), items

    def _ask_once(self, limit: int, one_decision: bool) -> Array:
        chooser, state = self._chooser or self.chooser, self.state
        items, first = chooser.ask(limit, one_decision), state.ask_count + 1
        events: list[Event] = [Asked(range(first, first + len(items)), items)] if len(items) else []
        if (checkpoint := chooser.checkpoint()) and checkpoint != state.settings.get("checkpoint"):
            events.append(SettingsChanged({"checkpoint": checkpoint}))
        self.commit(*events)
        return items

    def audit(self, count: int) -> tuple[range, Array]:
        """The ids and items of up to `count` random asks, whose predictions are recorded."""
        with self.lock:
            self.claim()
            self.require_a_class()
            state = self.state
            # The last number keeps these draws apart from a chooser's.
            random = self._random(state.told_count, 1)
            items = self.space.draw(
                count, np.concatenate([state.items, state.pending_items]), random
            )
            codes = state.classes.order()[self.predict(items)].tolist() if len(items) else []
            return self.ask_aside(items, [state.classes.labels[code] for code in codes]), items

    def ask_at(self, count: int, at: Any) -> tuple[range, Array]:
        """The ids and items of up to `count` asks that hold some axes at given values."""
        with self.lock:
            self.claim()
            random = self._random(self.state.told_count, 2)
            chooser = self.method.chooser_at(at, self.state, random, lambda: self.model)
            items = chooser.ask(count, False) if count else self.space.no_items()
            return self.ask_aside(items), items

    def ask_aside(
        self, items: Array, predicted: Sequence[Label | None] = (), *also: Event
    ) -> range:
        """Record asks that did not come from the chooser. Those with a prediction are an audit."""
        first, waiting = self.state.ask_count + 1, self.state.pending_items
        asks = range(first, first + len(items))
        audits = {ask: label for ask, label in enumerate(predicted, first) if label is not None}
        audited = [Audited(list(audits), list(audits.values()))] if audits else []
        if len(items):
            self.commit(Asked(asks, items), *audited, *also)
        if self._chooser is not None:
            # The next one will hold all that is pending, perhaps in a model that they share.
            self._chooser.release(waiting)
            self._chooser = None
        return asks

    def change_space(self, settings: dict[str, Any], left_out: Sequence[int]) -> None:
        """Store a new space, and release the pending asks that it has no place for."""
        self._discard_fit()
        self.commit(SettingsChanged(settings), *[Released(left_out)] * bool(left_out))

    def take_unfinished(self, most: int) -> list[int]:
        """Some of the asks that an earlier run left pending, for this one to answer."""
        with self.lock:
            asks: list[int] = []
            while self.unfinished and not asks:
                asks = [ask for ask in self.unfinished[:most] if ask in self.state.pending]
                del self.unfinished[:most]
            return asks

    def release(self, items: Array | None) -> None:
        """End the pending asks at these items, or all of them."""
        with self.lock:
            self.claim()
            self._release(self.state.pending if items is None else self.pending.match(items))

    def _release(self, asks: Collection[int]) -> None:
        if asks := [ask for ask in asks if ask in self.state.pending]:
            self.commit(Released(asks))

    def give_back(self, asks: Collection[int]) -> None:
        """Release asks after a failure. If the journal has failed too, the next run takes them."""
        with self.lock:
            try:
                self._release(asks)
            except JournalError:
                self.unfinished += asks

    def set_classes(self, allowed: list[Label]) -> None:
        """Change which labels are allowed. The standing ones must be among them."""
        if allowed != self.state.settings["classes"]:
            try:
                Classes.only(allowed).encode(self.state.classes.labels)
            except ValueError as error:
                raise JournalError(f"the journal has other answers: {error}") from None
            self.commit(SettingsChanged({"classes": allowed}))

    def known_labels(self) -> list[Label]:
        """The labels that are allowed or, if any is, those that stand."""
        return self.state.settings["classes"] or self.state.classes.labels

    def checked(self, labels: Column, *, afresh: bool = False) -> list[Label | None]:
        """Labels in plain form, if they can go with the standing ones or, if `afresh`, alone."""
        if (allowed := self.state.settings["classes"]) is not None:
            return Classes.only(allowed).plain(labels)
        return (classes_for(self.state.settings) if afresh else self.state.classes).plain(labels)

    def answers(
        self,
        items: Array,
        labels: Sequence[Label | None],
        asks: Sequence[int],
        retold: Collection[int] = (),
    ) -> list[Event]:
        """The events for one call's new answers, and the earlier ones that it also listed."""
        call = self.state.next_call()
        events: list[Event] = [Answered(items, labels, asks, [call] * len(items))]
        if retold:
            events.append(Retold(list(retold), [call] * len(retold)))
        return events if len(items) else []

    def tell(self, items: Array, told: Column) -> None:
        with self.lock:
            self.claim()
            labels = self.checked(told)
            if repeats := self._repeats(items, labels):
                fresh = [row for row in range(len(items)) if row not in repeats]
                items, labels = items[fresh], [labels[row] for row in fresh]
            self.method.check(items, labels, self.state, ())
            self.commit(*self.answers(items, labels, self.pending.match(items), repeats.values()))
            if repeats and self._earlier is not None:
                self._earlier.spend(repeats.values())
                logger.warning(
                    "skipped %d answers that repeat an earlier call, and that the journal holds",
                    len(repeats),
                )

    def _repeats(self, items: Array, labels: list[Label | None]) -> dict[int, int]:
        if self._earlier is None:
            return {}
        # What answers a pending ask is new, whatever it looks like.
        keys = [None if key in self.pending else key for key in keys_of(items)]
        return self._earlier.repeated_by(keys, labels)

    def restart(self, items: Array, told: Column) -> None:
        """Hold these answers alone, with nothing pending."""
        with self.lock:
            self.claim()
            state, labels = self.state, self.checked(told, afresh=True)
            held, given = state.ids.tolist(), [*zip(keys_of(items), labels, strict=True)]
            standing = [*zip(keys_of(state.items), state.labels_of(held), strict=True)]
            discards = not Counter(standing) <= Counter(given)
            if (discards or len(given) == len(held)) and self._repeats_the_start(items, labels):
                self.tell(items, labels)
                return
            if discards and self.journal is not None:
                raise JournalError(
                    f"{self.journal.path}: fit would discard answers that the journal holds; "
                    "use tell to add to them, or another journal to start afresh"
                )
            self.method.check(items, labels, state, held)
            # The answers that come first in both stay, with their notes and their asks.
            same = (repr(a) == repr(b) for a, b in zip(standing, given, strict=False))
            kept = len(list(takewhile(bool, same)))
            asks = [UNASKED] * (len(items) - kept)
            self._discard_fit()
            self.commit(
                SettingsChanged({"checkpoint": {}}),
                Released(list(state.pending)),
                Withdrawn(held[kept:]),
                *self.answers(items[kept:], labels[kept:], asks, held[:kept]),
            )

    def _repeats_the_start(self, items: Array, labels: list[Label | None]) -> bool:
        """Whether a script that is run again is giving the data with which it began."""
        fresh = self.state.ask_count == self._asks_when_opened
        return fresh and 1 in self._repeats(items, labels).values()

    def forget(self, items: Array) -> None:
        with self.lock:
            self.claim()
            state = self.state
            told = keys_of(state.told_items)
            # A script that is run again forgets again what is already gone.
            known = state.items if self.journal is None else state.told_items
            keys = keys_of_answers(self.space, items, known)
            answers = [answer for answer, key in enumerate(told, 1) if key in keys]
            if standing := [answer for answer in answers if answer not in state.withdrawn]:
                self.commit(Withdrawn(standing))
            if self._earlier is not None:
                self._earlier.spend(answers)
