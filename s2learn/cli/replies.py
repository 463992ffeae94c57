"""Reads the last line that a program prints: a label, a yes or no, or numbers."""

import math
import re
import threading
from typing import Any

from s2learn._labels import Label
from s2learn._readings import Threshold, Trials
from s2learn.io.cells import LabelReader, trial_in, unmeasured
from s2learn.io.numbers import THOUSANDS, is_number, number

PATIENCE = 20  # calls that each give a new class, at the start of a run
WORD = r"((?:[^\s,;}]|,(?=\d))+)"  # a comma is part of it only as a decimal comma


class RunawayClasses(BaseException):
    """Stops the run. It is no failure of one call, so `--on-error skip` must not catch it."""


class Reader:
    """Of a yes or no. It is the base of the others."""

    def __call__(self, text: str) -> Any:
        return Trials().plain([trial_in(text)])[0]

    def check_progress(self, program: str) -> None:
        """Raise if the replies so far show that the program prints the wrong thing."""


class ClassReader(Reader):
    def __init__(self, classes: list[Label], *, are_listed: bool) -> None:
        self._seen = set(classes)
        self._read_label = LabelReader(classes)
        self._lock = threading.Lock()
        self._novel: list[Label] | None = None if are_listed else []  # until one repeats

    def __call__(self, text: str) -> Label | None:
        with self._lock:
            label = self._read_label(text)
            if label in self._seen:
                self._novel = None
            elif label is not None and self._novel is not None:
                self._seen.add(label)
                self._novel.append(label)
            return label

    def check_progress(self, program: str) -> None:
        if (novel := self._novel) is not None and len(novel) >= PATIENCE:
            raise RunawayClasses(
                f"{program}'s first {PATIENCE} calls each gave a new class, such as "
                f"{novel[0]!r} and {novel[1]!r}; the label must be the last line that it prints. "
                "They are recorded, so forget them or, if they really are classes, run again"
            )


class NumberReader(Reader):
    """Of one number, or of `NAME=NUMBER` for each output, which may also be written as JSON."""

    def __init__(self, threshold: Threshold) -> None:
        self._names = threshold.columns

    def __call__(self, text: str) -> Any:
        if len(self._names) == 1 and (is_number(text) or unmeasured(text) is not None):
            return _number_in(text)
        if math.isnan(unmeasured(text) or 0):
            return None
        values = {}
        for name in self._names:
            pattern = rf"""(?:^|[\s,;{{])["']?{re.escape(name)}["']?\s*[=:]\s*{WORD}"""
            if not (found := re.search(pattern, text, re.IGNORECASE)):
                wanted = "a number" if len(self._names) == 1 else f"{name}=NUMBER"
                raise ValueError(f"its last line, {text!r:.200}, lacks {wanted}")
            values[name] = _number_in(found[1])
        return values["value"] if self._names == ("value",) else values


def _number_in(text: str) -> float:
    if (special := unmeasured(text)) is not None:
        return special
    if not is_number(text):
        raise ValueError(f"{text!r:.80} is not a number")
    if "," in text and THOUSANDS.fullmatch(text):
        raise ValueError(f"the comma in {text!r} could mark decimals or thousands; leave it out")
    return number(text)


def reader_for(learner: Any) -> Reader:
    params = learner.get_params()
    if params.get("threshold") is not None:
        return NumberReader(Threshold(params["threshold"]))
    if params.get("level") is not None:
        return Reader()
    listed = params["classes"]
    return ClassReader(listed or learner.classes_.tolist(), are_listed=bool(listed))
