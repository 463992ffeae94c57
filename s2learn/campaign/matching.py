"""Finds what a told item refers to: a pending ask, or an answer that is already held."""

from collections import defaultdict, deque
from collections.abc import Collection, Hashable, Iterable, Sequence

import numpy as np

from s2learn._labels import Label
from s2learn._types import Array, Floats
from s2learn.campaign.events import UNASKED
from s2learn.campaign.parts import Space
from s2learn.campaign.state import State


def keys_of(items: Array) -> list[Hashable]:
    """One hashable value an item, equal for equal items."""
    if items.ndim > 1:
        items = np.ascontiguousarray(items).view(f"V{items.itemsize * items.shape[1]}").ravel()
    return items.tolist()  # type: ignore[no-any-return]


def originals_of(
    space: Space, items: Array, stored: Array, precision: Floats | None = None
) -> list[tuple[int, Hashable]]:
    """Rows of `items`, each with the key of a stored item that it may stand for, closest first."""
    if not len(items) or not len(stored):
        return []
    rows = {key: row for row, key in enumerate(keys_of(stored))}
    keys = list(rows)
    pairs = space.rounded_copies(items, stored[list(rows.values())], precision)
    return [(row, keys[original]) for row, original in pairs]


class PendingAsks:
    """Finds the ask that an item answers, when it comes without an id."""

    def __init__(self, space: Space, state: State) -> None:
        self._space = space
        self._state = state
        # A run knows its asks' ids, so they are indexed only once something is looked up.
        self._indexed = 0
        self._by_key: dict[Hashable, list[int]] = {}

    def _at(self, key: Hashable) -> list[int]:
        state = self._state
        if self._indexed < state.ask_count:
            new = range(self._indexed + 1, state.ask_count + 1)
            asks = [ask for ask in new if ask in state.pending]
            for ask, asked in zip(asks, keys_of(state.asked_items(asks)), strict=True):
                self._by_key.setdefault(asked, []).append(ask)
            self._indexed = state.ask_count
        if asks := [ask for ask in self._by_key.pop(key, ()) if ask in state.pending]:
            self._by_key[key] = asks
        return asks

    def __contains__(self, key: Hashable) -> bool:
        return bool(self._at(key))

    def repeats(self) -> list[int]:
        """The pending asks at, or all but at, an item that has been given a class."""
        items, answered = self._state.pending_items, self._state.labelled()[0]
        held = set(keys_of(answered))
        rows = {row for row, key in enumerate(keys_of(items)) if key in held}
        rows.update(row for row, _ in originals_of(self._space, items, answered))
        return [ask for row, ask in enumerate(self._state.pending) if row in rows]

    def match(
        self, items: Array, precision: Floats | None = None, taken: Collection[int] = ()
    ) -> list[int]:
        """A different ask for each item, or `UNASKED`. Exact matches go first, then rounded."""
        asks, used = [UNASKED] * len(items), set(taken)

        def assign(pairs: Iterable[tuple[int, Hashable]]) -> None:
            for row, key in pairs:
                if asks[row] == UNASKED:
                    asks[row] = next((ask for ask in self._at(key) if ask not in used), UNASKED)
                    used.add(asks[row])

        if self._state.pending:
            assign(enumerate(keys_of(items)))
            if UNASKED in asks:
                assign(originals_of(self._space, items, self._state.pending_items, precision))
        return asks


def keys_of_answers(space: Space, items: Array, stored: Array) -> set[Hashable]:
    """The keys of the stored items that `items` equal or, failing that, are rounded copies of."""
    held, keys = set(keys_of(stored)), keys_of(items)
    strays = items[[key not in held for key in keys]]
    nearest = dict(reversed(originals_of(space, strays, stored)))
    if missing := [row for row in range(len(strays)) if row not in nearest]:
        [item] = space.present_each(strays[missing[:1]])
        raise ValueError(f"there is no answer at {item!r} to forget")
    return held.intersection(keys).union(nearest.values())


class EarlierCalls:
    """Recognises a call or file that repeats the whole of an earlier one.

    Anything less is a repeated measurement, which was paid for and must count.
    """

    def __init__(self, state: State, ignored: Iterable[int] = ()) -> None:
        self._answers = [*zip(keys_of(state.told_items), state.told_labels, strict=False)]
        self._spent = set(ignored)
        self._members: dict[int, list[int]] = defaultdict(list)
        self._calls_at: dict[Hashable, set[int]] = defaultdict(set)
        for answer, call in [*enumerate(state.told_calls[: state.told_count], 1), *state.retold]:
            self._members[call].append(answer)
            self._calls_at[self._answers[answer - 1][0]].add(call)

    def spend(self, answers: Iterable[int]) -> None:
        """These answers cannot be repeated again."""
        self._spent.update(answers)

    def repeated_by(
        self,
        keys: Sequence[Hashable],
        labels: Sequence[Label | None],
        originals: Iterable[tuple[int, Hashable]] = (),
    ) -> dict[int, int]:
        """The answer that each row repeats, by row. `originals` is from `originals_of`."""
        free: dict[tuple[Hashable, Label | None], deque[int]] = defaultdict(deque)
        for row, told in enumerate(zip(keys, labels, strict=True)):
            free[told].append(row)
        copies = {key: {key: None} for key in keys}  # the rows' keys that may stand for a key
        for row, key in originals:
            copies.setdefault(key, {})[keys[row]] = None

        repeats: dict[int, int] = {}
        calls = {call for key in copies for call in self._calls_at.get(key, ())}
        spent: set[int] = set()
        for call in sorted(calls, key=lambda call: (-len(self._members[call]), call)):
            found: dict[int, int] = {}
            for answer in self._members[call]:
                if answer in self._spent or answer in spent:
                    continue
                key, label = self._answers[answer - 1]
                rows = next(filter(None, (free.get((k, label)) for k in copies.get(key, ()))), None)
                if rows is None and label is None:
                    continue  # `history_` leaves these blank
                if rows is None:
                    for row in reversed(found):
                        free[keys[row], labels[row]].appendleft(row)
                    break
                found[rows.popleft()] = answer
            else:
                repeats |= found
                spent.update(found.values())
        return repeats
