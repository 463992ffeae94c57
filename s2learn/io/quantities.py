"""A column of amounts or dates, written for people: "$1,250.50", "12,5 kg" or "5 Jan 2024"."""

import re
from collections.abc import Callable
from functools import partial
from typing import TypeAlias

import numpy as np
import pandas as pd

from s2learn._types import Floats
from s2learn.io.numbers import numbers

Form: TypeAlias = Callable[[pd.Series], Floats]  # gives NaN for a text in any other form

UNIT = r"[^\d\s]{0,12}|[^\d\s]{0,10}[m^]-?[23]"  # as in years, mmol/L and kg/m2
AMOUNT = re.compile(rf"([-+−]?)[$€£¥₹]? ?([-+−]?[\d.,][\d.,' ]*?(?:e[-+]?\d+)?) ?({UNIT})")
GROUPED = r"[-+−]?\d{{1,3}}([{0}' ]\d{{3}})+({1}\d*)?"
DAYS = ["%m/%d/%Y", "%d/%m/%Y", "%m/%d/%y", "%d/%m/%y", "%d.%m.%Y", "%d-%m-%Y", "%Y/%m/%d"]
DAYS += ["%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y", "%d-%b-%y", "%d-%b-%Y"]
TRIED = 300  # different texts, by which a column's form is judged


def amounts(texts: pd.Series, decimal: str, unit: str) -> Floats:
    """Those that have this unit after them, or none."""
    thousands = "," if decimal == "." else "."
    grouped = re.compile(GROUPED.format(thousands, re.escape(decimal)))

    def bare(text: str) -> str:
        if not (found := AMOUNT.fullmatch(text)) or _singular(found[3]) not in ("", unit):
            return ""
        digits = found[1] + found[2]
        if grouped.fullmatch(digits):
            return re.sub(f"[{thousands}' ]", "", digits)
        return "" if thousands in digits else digits

    return numbers(list(map(bare, texts)))


def _singular(unit: str) -> str:
    return re.sub(r"(?<=[a-z]{3})s$", "", unit)  # but ms is not m


def dates(texts: pd.Series, day: str) -> Floats:
    """In seconds. Only the standard form keeps the time of day."""
    days = texts.str.replace(r",? \d\d?:\d\d.*", "", regex=True)
    if day == "ISO8601":
        days = texts.str.upper().where(texts.str.match(r"\d{4}-\d\d-\d\d"))
    moments = pd.to_datetime(days, errors="coerce", format=day, utc=True)
    return np.asarray((moments - pd.Timestamp(0, tz="UTC")).dt.total_seconds())


def form_of(texts: pd.Series) -> tuple[Form, bool]:
    """The form that reads the most of these texts, and whether it is one of dates."""
    tried = texts.drop_duplicates()
    tried = tried[:: len(tried) // TRIED + 1]
    tried = tried[tried.str.len().between(1, 40) & tried.str.contains(r"\d")]
    units = [_singular(found[3]) for found in map(AMOUNT.fullmatch, tried) if found and found[3]]
    unit = max(units, key=units.count, default="")
    forms: list[Form] = [partial(amounts, decimal=mark, unit=unit) for mark in ".,"]
    forms += [partial(dates, day=day) for day in ["ISO8601", *DAYS] if len(tried)]
    best = int(np.argmax([np.isfinite(form(tried)).sum() for form in forms]))
    return forms[best], best >= 2
