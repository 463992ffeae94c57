"""What the text in a cell, or a program's output, means as a label."""

import re
from collections.abc import Iterable
from typing import Any

from s2learn._labels import Label
from s2learn.io.tables import PLAIN_INTEGER, folded, unescaped

SKIP = "skip"
SPREADSHEET_ERROR = re.compile(r"#(N/A|(DIV/0|VALUE|REF|NUM|NULL)!|NAME\?)")
NUMBER = re.compile(r"[-+]?\d+[.,]\d*|[-+]?\d+([.,]\d*)?e[-+]?\d+")
TRUTHS = {"true": True, "false": False}


class LabelReader:
    """Matches text to the classes so far. Other text makes a new class of the same kind."""

    def __init__(self, classes: Iterable[Label], texts: Iterable[str] = ()) -> None:
        self._classes = list(classes)
        # Labels are all text or all numbers, so the first file decides by all of its cells.
        words = [text for text in texts if folded(text) != SKIP and _value(text) is None]
        self._textual = isinstance(self._classes[0], str) if self._classes else bool(words)

    def __call__(self, text: str) -> Label | None:
        """The label, or None for `skip`."""
        if text in self._classes and text != SKIP:
            return text
        text = unescaped(text)
        if folded(text) == SKIP:
            if SKIP in self._classes:
                raise ValueError(f"{text!r} is a class, but here it means no answer; rename it")
            return None
        if SPREADSHEET_ERROR.fullmatch(text):
            raise ValueError(
                f"the label {text} is a spreadsheet's error; clear it, or write {SKIP}"
            )
        value = _value(text)
        if self._textual or (value is None and not self._classes):
            return self._text_class(text)
        if value is None:
            raise ValueError(f"the label {text!r} is text, but the classes are {self._classes}")
        if isinstance(value, float):
            raise ValueError(f"the label {text} is a continuous value, not a class")
        return self._among(value, [label for label in self._classes if label == value])

    def _text_class(self, text: str) -> Label:
        self._textual = True
        same: list[Label] = [label for label in self._classes if label == text]
        alike = [label for label in self._classes if _loosely(label) == _loosely(text)]
        if not same and len(alike) > 1:
            raise ValueError(f"the label {text!r} could be any of {alike}")
        return self._among(text, same or alike)

    def _among(self, label: Label, matches: list[Label]) -> Label:
        if not matches:
            self._classes.append(label)
        return matches[0] if matches else label


def _loosely(label: Any) -> Any:
    """A text label without what a spreadsheet or a typist changes."""
    value = _value(label)
    return folded(label).rstrip(".") if value is None else (type(value), value)


def _value(text: str) -> bool | int | float | None:
    text = folded(text)
    if re.fullmatch(rf"\+?({PLAIN_INTEGER})", text):
        return int(text)
    if NUMBER.fullmatch(text):
        number = float(text.replace(",", "."))
        return int(number) if number.is_integer() else number
    return TRUTHS.get(text)
