"""Numbers as people and spreadsheets write them. Nothing else in the package parses one."""

import math
import re
from collections.abc import Collection
from contextlib import suppress
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

from s2learn._types import Array, Floats

NUMBER = re.compile(r"[-+−]?(\d+[.,]?\d*|[.,]\d+)([eE][-+−]?\d+)?")
PLAIN_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,99}")
THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")  # or else three decimals
FLOAT_FORM = re.compile(r"-?(0|[1-9][0-9]*)([.,][0-9]+([eE]\+[0-9]{1,3})?|[eE]\+[0-9]{1,3})")
ROUNDED_FROM = 10**11  # a spreadsheet shows a longer number with an exponent, and saves it so


def is_number(text: str) -> bool:
    return NUMBER.fullmatch(text) is not None


def number(text: str) -> float:
    """With a decimal point or a decimal comma. It is NaN if the text is no number."""
    return float(_plain(text)) if is_number(text) else math.nan


def numbers(texts: Any) -> Floats:
    """`number` of each text, and far faster if they are all written plainly."""
    if re.fullmatch(r"[-+.0-9eE]*", "".join(texts)):
        with suppress(ValueError):
            return np.array(texts, dtype=float)
    return np.array(list(map(number, texts)), dtype=float)


def last_digit(text: str) -> float:
    """What the last digit of a number is worth."""
    digits, _, exponent = _plain(text).lower().partition("e")
    return math.pow(10, min(max(float(exponent or 0) - len(digits.partition(".")[2]), -300), 300))


def whole(text: str) -> int | None:
    """The integer, if it is written plainly or as a float: 7 and 7.0, but not 007."""
    if PLAIN_INTEGER.fullmatch(text):
        return int(text)
    if FLOAT_FORM.fullmatch(text) and number(text).is_integer() and not is_rounded(text):
        exact = Decimal(_plain(text))
        return int(exact) if exact == int(exact) else None
    return None


def is_rounded(text: str) -> bool:
    """Whether it is a long whole number that has lost its last digits, as 1.23457E+17 has."""
    if not FLOAT_FORM.fullmatch(text) or abs(number(text)) < ROUNDED_FROM:
        return False
    return last_digit(text) > 1 or abs(number(text)) > 2**53


def decimal_marks(texts: Collection[str]) -> set[str]:
    """The marks among these texts that cannot stand for thousands."""
    return {
        mark
        for mark in ".,"
        if any(mark in text and is_number(text) and not THOUSANDS.fullmatch(text) for text in texts)
    }


def _plain(text: str) -> str:
    return text.replace(",", ".").replace("−", "-")


def as_ids(texts: Any) -> Array:
    """Integers if every text is a whole number, and otherwise the texts.

    Even then 2.0 is 2, if that is among them, but 2,000 is not.
    """
    places, distinct = pd.factorize(np.asarray(texts, dtype=object))
    values = list(map(whole, distinct))
    if None not in values:
        fits = max(map(abs, filter(None, values)), default=0) < 2**63
        return np.asarray(np.array(values, dtype=np.int64 if fits else object)[places])
    for text in filter(is_rounded, distinct):
        raise ValueError(
            f"the id {text} has lost digits, as a spreadsheet rounds long numbers; "
            "export the ids again, as text"
        )
    written = set(distinct)
    ids = [
        str(value)
        if value is not None and str(value) in written and not THOUSANDS.fullmatch(text)
        else text
        for text, value in zip(distinct, values, strict=True)
    ]
    return np.asarray(np.array(ids, dtype=object)[places])
