"""Answers that are more than a class: numbers against a threshold, and trials against a level.

Both have the classes False and True, with the codes 0 and 1, as soon as there is any answer.
"""

import math
from collections.abc import Iterable, Mapping
from copy import copy
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from s2learn._checks import number_in
from s2learn._labels import NO_ANSWER, Classes, Column, Label, as_label
from s2learn._types import Floats, Ints

MAX_OUTPUTS = 32
HAIR = 1e-300  # a margin that is only a side
WORDS = {"yes": True, "y": True, "true": True, "no": False, "n": False, "false": False}


def classes_for(settings: dict[str, Any]) -> Classes:
    """No classes yet, of the kind that a campaign's settings call for."""
    if settings.get("threshold") is not None:
        return Threshold(settings["threshold"])
    return Classes() if settings.get("level") is None else Trials()


def checked_threshold(threshold: Any) -> float | dict[str, list[float | None]]:
    """The argument `threshold`, as a journal stores it."""
    if not isinstance(threshold, Mapping):
        if isinstance(threshold, tuple | list):
            raise TypeError(f"for limits on a value, write threshold={{'name': {threshold!r}}}")
        return number_in(threshold, "threshold", "(-inf, inf)")
    if not 1 <= len(threshold) <= MAX_OUTPUTS:
        raise ValueError(f"threshold must have 1 to {MAX_OUTPUTS} outputs, not {len(threshold)}")
    return {name: _checked_limits(name, limits) for name, limits in threshold.items()}


def _checked_limits(name: Any, limits: Any) -> list[float | None]:
    if not isinstance(name, str) or not name.strip():
        raise ValueError(f"an output's name must be a word, not {name!r}")
    ends = list(limits) if isinstance(limits, tuple | list | np.ndarray) else []
    if len(ends) != 2:
        raise ValueError(
            f"the limits of {name} must be (low, high), with None for no limit, not {limits!r}"
        )
    low, high = (
        open_end if end is None else number_in(end, f"a limit of {name}", "[-inf, inf]")
        for end, open_end in zip(ends, (-math.inf, math.inf), strict=True)
    )
    if low >= high:
        raise ValueError(
            f"the limits of {name} are reversed: low {low:g} is not below high {high:g}"
        )
    if math.isinf(low) and math.isinf(high):
        raise ValueError(f"{name} has no limit; give it one, or leave it out")
    return [end if math.isfinite(end) else None for end in (low, high)]


class TwoSides(Classes):
    """Each answer has a margin for each limit, which is positive if it is met."""

    def margins(self, labels: list[Label | None]) -> Floats:
        """A row an answer. It has a NaN if the answer gives no class."""
        raise NotImplementedError

    def encode_plain(self, labels: list[Label | None]) -> tuple[list[int], Classes]:
        margins = self.margins(labels)
        codes = np.where(np.isnan(margins).any(axis=1), NO_ANSWER, (margins > 0).all(axis=1))
        classes = self
        if not self.labels and (codes != NO_ANSWER).any():
            classes = copy(self)
            classes.labels = [False, True]
        return codes.tolist(), classes

    def encode(self, values: Column) -> tuple[Ints, Classes]:
        """To score against, answers may also be given as their classes."""
        values = list(values)
        is_class = [isinstance(value, bool | np.bool_) for value in values]
        codes, classes = self.encode_plain(
            self.plain([None if c else v for c, v in zip(is_class, values, strict=True)])
        )
        return np.array(
            [v if c else code for c, v, code in zip(is_class, values, codes, strict=True)], np.int32
        ), classes

    def classes_of(self, labels: list[Label | None]) -> list[Label | None]:
        return [(False, True, None)[code] for code in self.encode_plain(labels)[0]]


class Trials(TwoSides):
    """Each answer is a yes or a no."""

    def plain(self, values: Column) -> list[Label | None]:
        return list(map(_as_trial, values))

    def restored(self, stored: list[Any]) -> list[Label | None]:
        return self.plain(stored)

    def margins(self, labels: list[Label | None]) -> Floats:
        return np.asarray((np.array(labels, dtype=float).reshape(-1, 1) - 0.5) * np.inf)


def _as_trial(value: Any) -> bool | None:
    label = as_label(value) if not isinstance(value, float) or not 0 < value < 1 else value
    label = WORDS.get(label.strip().casefold(), label) if isinstance(label, str) else label
    if label not in (None, False, True):
        raise ValueError(
            f"with a level, an answer is yes or no, True or False, or 1 or 0; not {label!r}"
        )
    return None if label is None else bool(label)


class Threshold(TwoSides):
    """Each answer is a number or, with named outputs, a tuple of them."""

    def __init__(self, threshold: Any) -> None:
        super().__init__()
        threshold = checked_threshold(threshold)
        self.named = isinstance(threshold, dict)
        self.outputs = threshold if isinstance(threshold, dict) else {"value": [threshold, None]}
        self.columns = tuple(self.outputs)
        limits = [
            (place, end, sign)
            for place, ends in enumerate(self.outputs.values())
            for end, sign in zip(ends, (1, -1), strict=True)
            if end is not None
        ]
        self.places, self.ends, self.signs = map(np.array, zip(*limits, strict=True))

    def rows(self, y: Any) -> Any:
        if not self.named:
            return y
        if isinstance(y, pd.Series) and set(self.outputs) <= set(y.index):
            y = y.to_dict()
        if isinstance(y, Mapping):
            wanted = {name: y[name] for name in self.outputs if name in y}
            y = pd.DataFrame(wanted) if any(map(np.ndim, wanted.values())) else [y]
        return y.to_dict("records") if isinstance(y, pd.DataFrame) else y

    def as_given(self, labels: list[Any]) -> pd.DataFrame:
        if not self.named:
            return super().as_given(labels)
        rows = [
            dict(zip(self.columns, label, strict=False))
            if isinstance(label, tuple)
            else dict(label)
            if isinstance(label, Mapping)
            else {self.columns[0]: label}
            for label in labels
        ]
        return pd.concat(
            [
                pd.DataFrame(columns=list(self.columns), dtype=object),
                pd.DataFrame(rows, dtype=object),
            ]
        )

    def plain(self, values: Column) -> list[Label | None]:
        if self.named:
            return list(map(self._outputs_of, values))
        return [_as_number(value, "the value") for value in values]

    def _outputs_of(self, answer: Any) -> tuple[float | None, ...] | None:
        if not isinstance(answer, Mapping | pd.Series):
            if not isinstance(answer, Iterable) and (len(self.columns) == 1 or pd.isna(answer)):
                answer = dict.fromkeys(self.columns, answer)
            else:
                raise TypeError(
                    f"an answer must be a dict of {', '.join(self.columns)}, not {answer!r:.80}"
                )
        if missing := [name for name in self.columns if name not in answer]:
            raise ValueError(
                f"the answer lacks the output {missing[0]!r}; it has {list(dict(answer))!s:.200}"
            )
        numbers = tuple(_as_number(answer[name], name) for name in self.columns)
        return None if set(numbers) == {None} else numbers

    def restored(self, stored: list[Any]) -> list[Label | None]:
        def number(value: Any) -> Any:
            return float(value) if value in ("inf", "-inf") else value

        return self.plain(
            [
                dict(zip(self.columns, map(number, x), strict=True))
                if isinstance(x, list)
                else number(x)
                for x in stored
            ]
        )

    def numbers(self, labels: list[Label | None]) -> Floats:
        """A column an output, with NaN for no answer."""
        none = (None,) * len(self.columns) if self.named else None
        rows = [none if label is None else label for label in labels]
        return np.array(rows, dtype=float).reshape(-1, len(self.columns))

    def margins(self, labels: list[Label | None]) -> Floats:
        with np.errstate(over="ignore"):
            margins = (self.numbers(labels)[:, self.places] - self.ends) * self.signs
        # A value at a limit is within it, but one at a bare threshold is not above it.
        return np.asarray(np.where(margins == 0, HAIR if self.named else -HAIR, margins))

    def values(self, margins: Floats) -> Floats:
        """The value that each margin stands for."""
        return np.asarray(self.ends + self.signs * np.where(abs(margins) > HAIR, margins, 0))


def _as_number(value: Any, name: str) -> float | None:
    if isinstance(value, np.generic | np.ndarray) and value.size == 1:
        value = None if np.ma.is_masked(value) else value.item()
    if pd.isna(value) is True:
        return None
    if isinstance(value, bool) or not isinstance(value, Real | Decimal):
        advice = "; inf and -inf give the side alone" * isinstance(value, bool)
        raise TypeError(f"with a threshold, {name} must be a number, not {value!r:.80}{advice}")
    return float(value) + 0.0
