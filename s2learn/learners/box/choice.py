"""An axis of options that have no order."""

import json
import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any, Self, TypeAlias

import numpy as np
import pandas as pd

from s2learn._types import Array, Floats
from s2learn.learners.box.axes import Axis, Integer

MAX_OPTIONS = 1000

Option: TypeAlias = str | bool | int | float


class UnknownOptionError(ValueError):
    pass


@dataclass(frozen=True, eq=False, init=False, repr=False)
class Choice(Integer):
    """Options that have no order, such as solvents: words, numbers, or False and True.

    They share what they have in common, and differ where the answers say so.
    """

    options: tuple[Option, ...]

    kind, suffix = "choice", ""
    ordered = False

    def __init__(self, *options: Any) -> None:
        if len(options) == 1 and isinstance(options[0], Iterable) and not _is_option(options[0]):
            options = tuple(options[0])
        plain = tuple(o.item() if isinstance(o, np.generic) else o for o in options)
        # An option is stored as its place among the options.
        vars(self).update(low=0, high=len(plain) - 1, options=plain)
        if not 1 <= len(plain) <= MAX_OPTIONS:
            raise ValueError(f"a Choice needs 1 to {MAX_OPTIONS:,} options, not {len(plain):,}")
        for option in plain:
            if not _is_option(option):
                raise ValueError(f"an option is a word, a number, False or True, not {option!r}")
        if len(set(plain)) < len(plain) or len({str(o).strip() for o in plain}) < len(plain):
            raise ValueError(f"{self!r} has an option twice")

    def __repr__(self) -> str:
        return f"Choice({', '.join(map(repr, self.options))})"

    def _checked(self, name: str) -> Self:
        return self

    @classmethod
    def _implied_by(cls, given: Any, name: str) -> "Choice | None":
        """Words and truth values have no range between them, so a list of them is its options."""
        listed = list(given) if isinstance(given, list | tuple | np.ndarray) else []
        words = [option for option in listed if isinstance(_literal(option), str)]
        truths = [option for option in listed if isinstance(option, bool | np.bool_)]
        return cls(*listed) if listed and len(listed) in (len(words), len(truths)) else None

    @classmethod
    def _parsed(cls, text: str) -> "Choice | None":
        words = [word.strip() for word in text.split(",")]
        if len(words) < 2 or "" in words or ":" in text:
            return None
        values = list(map(_literal, words))
        return cls(*(words if any(isinstance(value, str) for value in values) else values))

    def to_json(self) -> dict[str, Any]:
        return {"options": list(self.options), "scale": self.kind}

    @classmethod
    def _restored(cls, stored: dict[str, Any]) -> "Choice":
        return cls(*stored["options"])

    def describe(self) -> str:
        return f"one of {', '.join(map(repr, self.options))}"

    def requirement(self) -> str:
        return self.describe()

    def within(self, low: float, high: float) -> Self:
        return self

    def widened(self, later: Axis) -> "Choice":
        """Its own options keep their places, since stored answers refer to those."""
        assert isinstance(later, Choice)
        return Choice(*dict.fromkeys(self.options + later.options))

    def coded(self, values: Any, name: str) -> Floats:
        places, distinct = pd.factorize(np.asarray(values, dtype=object), use_na_sentinel=False)
        codes = np.array([self.code_of(value, name) for value in distinct], dtype=float)
        return np.asarray(codes[places])

    def code_of(self, value: Any, name: str) -> int:
        """The place of an option. Its text will do, as when NumPy has made a row all text."""
        if _is_option(value) and value in self.options:
            return self.options.index(value)
        if str(value) in (texts := list(map(str, self.options))):
            return texts.index(str(value))
        near = get_close_matches(str(value), texts, 1)
        raise UnknownOptionError(
            f"{name} is {value!r}, not {self.describe()}"
            + "".join(f"; did you mean {word!r}?" for word in near)
        )

    def typed(self, values: Floats) -> Array:
        alike = len(set(map(type, self.options))) == 1 and not isinstance(self.options[0], str)
        return np.array(self.options, dtype=None if alike else object).take(values.astype(int))

    def ticks(self, count: int) -> Floats:
        return np.arange(self.levels, dtype=float)


def _is_option(value: Any) -> bool:
    if isinstance(value, str):
        return bool(value.strip())
    return isinstance(value, int) or (isinstance(value, float) and math.isfinite(value))


def _literal(word: Any) -> Any:
    """The number or truth value that a word spells as Python would, or else the word."""
    if isinstance(word, str) and re.fullmatch(
        r"true|false|-?(0|[1-9]\d{0,17})(\.\d+)?", word.lower()
    ):
        return json.loads(word.lower())
    return word
