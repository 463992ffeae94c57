"""What the text in a cell, or a program's output, means as a label."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from s2learn._labels import Label
from s2learn.io.numbers import NUMBER, THOUSANDS, is_number, number, whole
from s2learn.io.tables import folded
from s2learn.io.text import unescaped

SKIP = "skip"
TRUTHS = {"true": True, "false": False}
MISSING = re.compile(r"[<(]?(n[./]?\s?a\.?|n[./]d\.?|nan|nat|null|missing|tbd)[>)]?|[-–—−?._/]+")
# Such as #N/A, #DIV/0!, #ЗНАЧ!, #¡VALOR!, #### and Err:502, but not #tag or #1.
SPREADSHEET_ERROR = re.compile(r"#\D*(/0)?[!?]?|\w+ ?: ?5\d\d")
DATE_OR_TIME = re.compile(r"(\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d{4})?[ T]?(\d\d:\d\d:\d\d)?")
MEASUREMENT = re.compile(rf"[<>~≈≤≥]?=? ?(?P<number>{NUMBER.pattern}) ?(%|°?[^\W\d]{{0,3}})")


class LabelReader:
    """Matches text to the classes so far. Other text makes a new class of the same kind."""

    def __init__(self, classes: Iterable[Label], texts: Iterable[str] = ()) -> None:
        self._classes: dict[Label, Label] = {}
        self._spellings: dict[Any, list[Label]] = defaultdict(list)
        for label in classes:
            self._add(label)
        # Labels are all text or all numbers, so the first file decides by all of its cells.
        words = [text for text in set(texts) if folded(text) != SKIP and _value(text) is None]
        self._textual = bool(self._spellings if self._classes else words)

    def _add(self, label: Label) -> Label:
        self._classes[label] = label
        if isinstance(label, str):
            self._spellings[_loosely(label)].append(label)
        return label

    def __call__(self, text: str) -> Label | None:
        """The label, or None for `skip`."""
        if text in self._classes and text != SKIP:
            return text
        text = unescaped(text)
        if folded(text) == SKIP:
            if SKIP in self._classes:
                raise ValueError(f"{text!r} is a class, but here it means no answer; rename it")
            return None
        value = _value(text)
        if (
            known := self._classes.get(text if self._textual or value is None else value)
        ) is not None:
            return known
        if alike := self._spellings.get(_loosely(text)):
            if len(alike) > 1:
                raise ValueError(f"the label {text!r} could be any of {alike}")
            return alike[0]
        _check_could_be_a_class(text)
        self._textual = self._textual or (value is None and not self._classes)
        if value is None and not self._textual:
            raise ValueError(f"the label {text!r} is text, but the classes are {[*self._classes]}")
        return self._add(text if self._textual or value is None else value)


def is_blank(text: str) -> bool:
    """Whether a cell is empty, or says that its value is missing."""
    return not (word := folded(text)) or MISSING.fullmatch(word) is not None


def labels_by_text(texts: Any, read: Callable[[str], Label | None]) -> dict[str, Label | None]:
    """What `read` makes of each text in a column. Its errors gain the row's number."""
    labels = {}
    for text in texts.value_counts().index:  # a new class takes its commonest spelling
        try:
            labels[text] = read(text)
        except ValueError as error:
            raise ValueError(f"row {(texts == text).idxmax()}: {error}") from None
    return labels


def listed_classes(texts: list[str]) -> list[Label]:
    """Classes that the user has named, which may be any text."""
    values = [value for value in map(_value, texts) if value is not None]
    return [*(values if len(values) == len(texts) else texts)]


def option_in(text: str, options: Sequence[Any]) -> Any:
    """The option that a spreadsheet or a typist may have written so, or else the text."""

    def loosely(value: Any) -> Any:
        word = folded(str(value))
        return number(word) if is_number(word) else listed_classes([word])[0]

    text = unescaped(text)
    for spelling in (lambda value: str(value).strip(), loosely):
        if len(found := [o for o in options if spelling(o) == spelling(text)]) == 1:
            return found[0]
    return text


def trial_in(text: str) -> Label | None:
    """The yes or no that a text stands for, None for `skip`, or else the text."""
    value = _value(text)
    return None if folded(text) == SKIP else text if value is None else value


def unmeasured(text: str) -> float | None:
    """What stands in a cell in place of a number: ±inf for a side alone, or NaN for no answer."""
    word = folded(unescaped(text)).replace("−", "-").replace("∞", "inf")
    if word == SKIP or re.fullmatch(r"[-+]?nan", word):
        return math.nan
    return float(word) if re.fullmatch(r"[-+]?inf(inity)?", word) else None


def one_slip_apart(first: Label, second: Label) -> bool:
    """Whether two words differ by one letter that is added, changed or swapped with the next."""
    if not (isinstance(first, str) and isinstance(second, str)):
        return False
    short, long = sorted(map(folded, (first, second)), key=len)
    start = next((i for i, letter in enumerate(short) if letter != long[i]), len(short))
    a, b = short[start:], long[start:]
    numbered = a[:1].isdigit() and b[:1].isdigit()
    slip = a == b[1:] or a[1:] == b[1:] or (a[:2] == b[1::-1] and a[2:] == b[2:])
    return slip and len(long) > 2 and not numbered


def _check_could_be_a_class(text: str) -> None:
    advice = f"leave it blank, write {SKIP}, or list it in classes"
    if MISSING.fullmatch(folded(text)):
        raise ValueError(f"the label {text!r} marks a missing value; {advice}")
    if SPREADSHEET_ERROR.fullmatch(text) and (text == text.upper() or ":" in text):
        raise ValueError(f"the label {text} is a spreadsheet's error; {advice}")
    measured = MEASUREMENT.fullmatch(text)
    if measured and _value(text) is None and re.search(r"[.,]|e[-+]", measured["number"].lower()):
        raise ValueError(
            f"the label {text} is a continuous value, not a class; "
            "turn it into one, list it in classes or, in a box, use a threshold"
        )
    if DATE_OR_TIME.fullmatch(text):
        raise ValueError(f"the label {text} is a date or a time; {advice}")
    if "\n" in text:
        raise ValueError(f"the label {text!r:.60} spans several lines")


def _loosely(label: Any) -> Any:
    """A text label without what a spreadsheet or a typist changes."""
    value = _value(label)
    if value is not None:
        return type(value), value
    text = folded(label).rstrip(".")
    return text.replace(",", ".") if is_number(text) else text


def _value(text: str) -> bool | int | None:
    text = folded(text).removeprefix("+")
    if THOUSANDS.fullmatch(text):
        return None
    return TRUTHS.get(text, whole(text.removesuffix(".")))
