"""Users' labels, and the integer codes that stand for them."""

from collections.abc import Iterable, Mapping, Set
from difflib import get_close_matches
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from s2learn._types import Array, Ints

# An answer as it is stored. With a threshold it is a number, or a tuple with one for each output.
Label: TypeAlias = bool | int | str | float | tuple[float | None, ...]
Column: TypeAlias = list[Any] | Array  # of labels as the user gave them, not yet checked

NO_ANSWER = -1
MAX_CLASSES = 2**16
PLAIN_TYPES = frozenset({bool, int, str, type(None)})


def as_label(value: Any) -> Label | None:
    """Return the plain Python label that `value` stands for, or None for no answer."""
    if type(value) in PLAIN_TYPES:
        return value  # type: ignore[no-any-return]
    if type(value) is np.bool_:  # the commonest by far
        return bool(value)
    if isinstance(value, (np.generic, np.ndarray)) and value.size == 1:
        value = None if np.ma.is_masked(value) else value.item()
    if isinstance(value, bool):
        return value
    if isinstance(value, str):
        return str.__str__(value)
    if pd.isna(value) is True:
        return None
    if not isinstance(value, Real):
        advice = "; for several outputs, give a threshold" * isinstance(value, Mapping)
        raise TypeError(f"a label is a boolean, an integer or a string, not {value!r:.80}{advice}")
    if not float(value).is_integer():
        raise ValueError(
            f"the label {value!r} is a continuous value; "
            "turn it into a class or, in a box, give the learner a threshold"
        )
    return int(value)  # type: ignore[call-overload,no-any-return]


def label_column(y: Any) -> Column:
    """Return one label, or a sequence of them, as a column."""
    if isinstance(y, Mapping | Set):
        raise TypeError(f"labels must be a sequence in the order of X, not a {type(y).__name__}")
    if isinstance(y, np.ndarray | pd.Series | pd.DataFrame):
        masked = np.ma.is_masked(y)
        y = np.where(np.ma.getmask(y), np.array(None), y) if masked else np.asarray(y)
        if y.ndim > 1 and y.shape[1:] != (1,):
            raise ValueError(f"labels must be one column, not an array of shape {y.shape}")
        return np.asarray(y.ravel())
    return list(y) if isinstance(y, Iterable) and not isinstance(y, str | bytes) else [y]


def _plain_labels(values: Column) -> list[Label | None]:
    if not isinstance(values, np.ndarray):
        return list(map(as_label, values))
    labels: list[Any] = values.tolist()
    return labels if values.dtype.kind in "biU" else list(map(as_label, labels))


def _is_long_and_numeric(values: Column) -> bool:
    return len(values) > 100 and isinstance(values, np.ndarray) and values.dtype.kind in "biuf"


def checked_classes(classes: Any) -> list[Label]:
    """The argument `classes`, as plain labels in ascending order."""
    codes, known = Classes().encode(
        label_column(list(classes) if isinstance(classes, Set) else classes)
    )
    if len(known) < 2 or (codes == NO_ANSWER).any():
        raise ValueError(f"classes must be two or more different labels, not {classes!r}")
    return sorted(known.labels)


class Classes:
    """The classes seen so far. A class's code is its place in the order first seen."""

    columns: tuple[str, ...] = ("label",)  # in which a table gives the answers

    def __init__(self) -> None:
        self.labels: list[Label] = []
        self._codes: dict[Label | None, int] = {None: NO_ANSWER}
        self._closed = False

    @classmethod
    def only(cls, labels: list[Label]) -> "Classes":
        """These classes, with any other refused."""
        classes = cls()._extended([*labels])
        classes._closed = True
        return classes

    def __len__(self) -> int:
        return len(self.labels)

    def rows(self, y: Any) -> Any:
        """The user's answers for several items, in a form that has one entry for each."""
        return y

    def as_given(self, labels: list[Any]) -> pd.DataFrame:
        """Answers, checked or not, as the columns of a table."""
        return pd.DataFrame({self.columns[0]: pd.Series(np.fromiter(labels, object), dtype=object)})

    def restored(self, stored: list[Any]) -> list[Label | None]:
        """Answers from a journal, which anyone may have edited."""
        return list(map(as_label, stored))

    def classes_of(self, labels: list[Label | None]) -> list[Label | None]:
        """The class that each stored answer gives."""
        return labels

    def encode(self, values: Column) -> tuple[Ints, "Classes"]:
        """Return the codes of `values` and the classes that cover them. `self` never changes."""
        if _is_long_and_numeric(values):
            places, distinct = pd.factorize(values, use_na_sentinel=False)
            distinct_codes, classes = self.encode(distinct.tolist())
            return distinct_codes[places], classes
        codes, classes = self.encode_plain(_plain_labels(values))
        return np.array(codes, dtype=np.int32), classes

    def encode_plain(self, labels: list[Label | None]) -> tuple[list[int], "Classes"]:
        """Likewise, for labels that are already plain."""
        try:
            return list(map(self._codes.__getitem__, labels)), self
        except KeyError:
            return self._extended(labels).encode_plain(labels)

    def plain(self, values: Column) -> list[Label | None]:
        """`values` checked, and as the labels that they stand for."""
        if _is_long_and_numeric(values):
            many, classes = self.encode(values)
            return np.array([*classes.labels, None], dtype=object)[many].tolist()  # type: ignore[no-any-return]
        codes, classes = self.encode_plain(_plain_labels(values))
        return [None if code == NO_ANSWER else classes.labels[code] for code in codes]

    def _extended(self, labels: list[Label | None]) -> "Classes":
        if self._closed:
            raise self._refusal(next(label for label in labels if label not in self._codes))
        classes = Classes()
        classes.labels = [x for x in dict.fromkeys([*self.labels, *labels]) if x is not None]
        if len(classes.labels) > MAX_CLASSES:
            raise ValueError(f"there are over {MAX_CLASSES:,} different labels; are they ids?")
        classes._codes.update({label: code for code, label in enumerate(classes.labels)})
        by_kind = {isinstance(label, str): label for label in classes.labels}
        if len(by_kind) > 1:
            raise ValueError(
                f"labels mix strings and numbers: {by_kind[True]!r} and {by_kind[False]!r}"
            )
        return classes

    def _refusal(self, label: Label | None) -> ValueError:
        by_text = {str(known).casefold(): known for known in self.labels}
        near = get_close_matches(str(label).strip().casefold(), by_text, 1, cutoff=0.4)
        advice = f"; did you mean {by_text[near[0]]!r}?" if near else ""
        return ValueError(f"the label {label!r} is not in classes={self.labels!s:.200}{advice}")

    def order(self) -> Ints:
        """The codes, by ascending label."""
        return np.array(sorted(range(len(self)), key=self.labels.__getitem__), dtype=np.intp)

    def decode(self, codes: Ints) -> Array:
        """Labels in their natural dtype, or as objects if some are None."""
        known = np.array(self.labels)
        if known.dtype.kind in "bi" and (codes != NO_ANSWER).all():
            return known[codes]
        return np.array([*self.labels, None], dtype=object)[codes]
