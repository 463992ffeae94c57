"""Tables as JSON, and back."""

import json
import math
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from s2learn._checks import with_tuples

Record: TypeAlias = dict[str, Any]

MAX_CELLS = 2_000_000  # records × different names, since a table has a cell for each pair


def parsed(body: bytes) -> Any:
    """None if there is no body."""
    try:
        value = json.loads(body or "null")
        json.dumps(value, ensure_ascii=False).encode()  # half of a character could not be stored
    except (ValueError, RecursionError) as error:
        raise ValueError(f"the body is not JSON in UTF-8: {error}") from None
    return value


def options_in(body: Any, **defaults: Any) -> Record:
    if not isinstance(body, dict | None):
        raise ValueError(f"the body must be an object with any of {', '.join(defaults)}")
    if unknown := (body or {}).keys() - defaults.keys():
        raise ValueError(f"the body has {min(unknown)!r:.60}, and may have {', '.join(defaults)}")
    return defaults | (body or {})


def table_of(body: Any) -> pd.DataFrame:
    """A list of records, numbered from 1, or a single one, as MATLAB writes a list of one."""
    records = [body] if isinstance(body, dict) else body
    if not (isinstance(records, list) and all(isinstance(record, dict) for record in records)):
        raise ValueError("the body must be a list of records, such as [{...}, {...}]")
    if len(records) * len({name for record in records for name in record}) > MAX_CELLS:
        raise ValueError(f"the records make a table of over {MAX_CELLS:,} cells; send fewer")
    rows = [{name: _cell(name, value) for name, value in record.items()} for record in records]
    return pd.DataFrame(rows, range(1, len(rows) + 1), dtype=object)


def _cell(name: str, value: Any) -> Any:
    if name == "node":
        return with_tuples(value)
    if isinstance(value, float) and math.isnan(value):  # which is no answer, and not a blank
        return "NaN"
    if value == []:  # MATLAB's null
        return None
    if isinstance(value, list | dict):
        raise ValueError(f"{name!r:.60} must be one number, text or boolean, not {value!r:.60}")
    return value


def records_of(table: pd.DataFrame) -> list[Record]:
    rows = table.to_numpy(dtype=object).tolist()
    return [dict(zip(table.columns, map(plain, row), strict=True)) for row in rows]


def plain(value: Any) -> Any:
    """As JSON can hold it, with every digit."""
    if isinstance(value, np.number | np.bool_):
        value = value.item()
    if isinstance(value, tuple):
        return list(map(plain, value))
    if isinstance(value, int | str) or (isinstance(value, float) and math.isfinite(value)):
        return value
    return None if pd.isna(value) is True else str(value)


def text_of(value: Any) -> str:
    """For the page, since JavaScript would round a long integer."""
    return "" if pd.isna(value) is True else str(value)
