"""Works out what each column of a table holds."""

import re
from collections import defaultdict
from collections.abc import Collection, Hashable
from typing import Any

import numpy as np
import pandas as pd

from s2learn._types import Floats
from s2learn.io.cells import is_blank
from s2learn.io.features import CODE, numbers_the_rows
from s2learn.io.quantities import form_of
from s2learn.io.tables import folded

NUMBER, DATE, EMBEDDING, CATEGORY, TEXT = "number", "date", "embedding", "category", "text"
USED = (NUMBER, DATE, EMBEDDING, CATEGORY, TEXT)
CONSTANT, EMPTY, ID_LIKE, IGNORED = "constant", "empty", "id-like", "ignored"

MOSTLY = 0.9  # of a column's cells decide what it is, so that a few stray ones do not
FEW_VALUES = 20  # make categories, even if each is on one row
PROSE_WORDS = 3  # in the usual cell; fewer are a name
PROSE_VARIETY = 0.3  # different cells over all cells; long names of categories have less
# Numbered columns, as in pc0, pc1…, share a unit if there are this many, and the widest spreads no
# more than this many times the usual one.
FAMILY_SIZE, FAMILY_SPREAD = 16, 10
FAILED_SUM = re.compile(r"#(n/a|div/0!|value!|ref!|num!|name\?)|[-+]?inf")


def kinds_of(
    table: pd.DataFrame, sample: pd.DataFrame, text: Collection[Any], ignored: Collection[Any]
) -> dict[Hashable, str]:
    """Each column's kind, judged by a `sample` of the rows."""
    kinds = {
        name: IGNORED if name in ignored else _kind_of(sample[name], name in text) for name in table
    }
    numeric = [name for name, kind in kinds.items() if kind == NUMBER]
    counters = [name for name in numeric if numbers_the_rows(str(name), as_numbers(table[name]))]
    if len(counters) < sum(kind in USED for kind in kinds.values()):  # alone, they are the data
        kinds |= dict.fromkeys(counters, ID_LIKE)
    families = defaultdict(list)
    for name in numeric:
        if kinds[name] == NUMBER and (numbered := re.fullmatch(r"(.*?)\d+", str(name))):
            families[numbered[1]].append(name)
    for names in families.values():
        if len(names) >= FAMILY_SIZE and _share_a_unit(sample[names]):
            kinds |= dict.fromkeys(names, EMBEDDING)
    return kinds


def _kind_of(column: pd.Series, is_text: bool) -> str:
    if column.dtype.kind in "iufmM" and not is_text:
        values = np.unique((values := as_numbers(column))[~np.isnan(values)])
        varies = len(values) > 1 or column.isna().any()
        kind = DATE if column.dtype.kind == "M" else NUMBER
        return EMPTY if not len(values) else kind if varies else CONSTANT
    words = as_words(column)
    filled, count = words[words != ""], words.nunique()
    if filled.empty or count == 1:
        return EMPTY if filled.empty else CONSTANT
    if is_text:
        return TEXT
    coded = column.dtype == bool or filled.str.fullmatch(CODE).mean() > 1 - MOSTLY
    if not coded and np.mean(~np.isnan(as_numbers(column)[words != ""])) >= MOSTLY:
        return DATE if form_of(filled)[1] else NUMBER
    variety = filled.nunique() / len(filled)
    if variety > PROSE_VARIETY and filled.str.count(" ").median() + 1 >= PROSE_WORDS:
        return TEXT
    return ID_LIKE if variety > MOSTLY and count > FEW_VALUES else CATEGORY


def _share_a_unit(columns: pd.DataFrame) -> bool:
    values = np.column_stack([as_numbers(columns[name]) for name in columns])
    spreads = np.std(values / np.nanmax(abs(values)), axis=0)
    return bool(spreads.max() <= FAMILY_SPREAD * np.median(spreads))


def as_words(column: pd.Series) -> pd.Series:
    """Text in one letter case, which is empty where a cell is blank or says that it is missing."""

    def word(cell: Any) -> str:
        text = folded(str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell))
        return "" if is_blank(text) or FAILED_SUM.fullmatch(text) else " ".join(text.split())

    places, distinct = pd.factorize(column.to_numpy())
    return pd.Series(np.array([*map(word, distinct), ""], dtype=object)[places], dtype=object)


def as_numbers(column: pd.Series, like: pd.Series | None = None) -> Floats:
    """With NaN where a cell is no finite number. A date is a number of seconds.

    Text is read as that of the column `like` is, as far as it can be, since a few cells may not
    show whether the day or the month comes first.
    """
    if column.dtype.kind in "mM":
        since = column - pd.Timestamp(0) if column.dtype.kind == "M" else column
        return np.asarray(since.dt.total_seconds())
    if column.dtype.kind in "biuf":
        values = column.to_numpy(dtype=float)
    else:
        places, distinct = pd.factorize(as_words(column))
        texts, values = pd.Series(distinct, dtype=object), np.full(len(distinct), np.nan)
        if like is not None and like.dtype == object:
            values[:] = form_of(as_words(like))[0](texts)
        if np.isnan(values[texts != ""]).sum() > (1 - MOSTLY) * len(texts):
            values = np.where(np.isnan(values), form_of(texts)[0](texts), values)
        values = values[places]
    return np.where(np.isfinite(values), values, np.nan)
