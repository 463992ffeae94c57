"""Rows as users hold them: a DataFrame of any columns, or an embedding that is dense or sparse."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse

from s2learn._types import Array, Ints

Rows: TypeAlias = Any  # a DataFrame, an array or a CSR matrix, as `checked_rows` returns them


def checked_rows(given: Any, name: str) -> Rows:
    """A copy that a journal can store, and gives back the same."""
    if sparse.issparse(given):
        rows = sparse.csr_array(given, dtype=float, copy=True)
        rows.sum_duplicates()
    elif isinstance(given, pd.DataFrame | pd.Series | Mapping) or _holds_records(given):
        rows = _plain_frame(pd.DataFrame(given))
    elif (rows := np.array(given)).dtype.kind in "OU" and rows.ndim in (1, 2):
        rows = _plain_frame(pd.DataFrame(np.array(given, dtype=object)).infer_objects())
    elif rows.dtype.kind in "biuf":
        rows = rows if rows.dtype == np.float32 else rows.astype(float, copy=False)
    else:
        raise TypeError(
            f"{name} must be a DataFrame, an array or a sparse matrix, not {type(given).__name__}"
        )
    if rows.ndim != 2:
        raise ValueError(f"{name} must have rows and columns, not the shape {rows.shape}")
    if not isinstance(rows, pd.DataFrame):
        _check_finite(rows, name)
    return rows


def _holds_records(given: Any) -> bool:
    return isinstance(given, list) and bool(given) and isinstance(given[0], Mapping)


def _check_finite(rows: Rows, name: str) -> None:
    if not np.isfinite(rows.data if sparse.issparse(rows) else rows).all():
        row = np.flatnonzero(~np.isfinite((rows * 0).sum(axis=1)))[0]
        raise ValueError(
            f"row {row} of {name} is NaN or infinite; columns with blanks must be in a DataFrame"
        )


def _plain_frame(frame: pd.DataFrame) -> pd.DataFrame:
    if frame.columns.has_duplicates:
        twice = frame.columns[frame.columns.duplicated()].tolist()[0]
        raise ValueError(f"there are several columns named {twice!r}")
    columns = {place: _plain_column(frame.iloc[:, place]) for place in range(frame.shape[1])}
    plain = pd.DataFrame(columns, pd.RangeIndex(len(frame)))
    return plain.set_axis(frame.columns.to_flat_index(), axis=1).set_axis(frame.index)


def _plain_column(column: pd.Series) -> pd.Series:
    """With one of NumPy's dtypes, or else of plain Python values and None."""
    if isinstance(column.dtype, pd.DatetimeTZDtype):
        column = column.dt.tz_convert(None)
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biufmM":
        return pd.Series(column.to_numpy(copy=True))
    return pd.Series(np.fromiter(map(_plain_cell, column), object, len(column)), dtype=object)


def _plain_cell(cell: Any) -> Any:
    if type(cell) is str:
        return cell
    cell = cell.item() if isinstance(cell, np.number | np.bool_) else cell
    if pd.isna(cell) is True:
        return None
    return cell if type(cell) in (bool, int, float) else str(cell)


def check_ids(ids: pd.Index, name: str) -> None:
    if ids.has_duplicates:
        twice = ids[ids.duplicated()].tolist()[0]
        raise ValueError(f"the id {twice!r} is on several rows of {name}; give each row its own")
    if ids.to_flat_index().hasnans:
        raise ValueError(f"a row of {name} has no id in its index")


def matched(features: Any, ids: Array) -> Rows:
    """The argument `features`, with a row for each id: by its index if it has one, or in order."""
    rows = checked_rows(features, "features")
    if not isinstance(features, pd.DataFrame | pd.Series):
        if rows.shape[0] != len(ids):
            raise ValueError(f"features has {rows.shape[0]:,} rows, but {len(ids):,} are needed")
        return rows
    check_ids(rows.index, "features")
    places = rows.index.to_flat_index().get_indexer(pd.Index(ids, tupleize_cols=False))
    if len(missing := ids[places < 0].tolist()):
        raise ValueError(
            f"features has {len(rows):,} rows, and none for the id {missing[0]!r}; "
            "a DataFrame is matched by its index"
        )
    return rows.iloc[places]


def conformed(new: Rows, rows: Rows, needed: list[Any]) -> Rows:
    """New rows in the form of `rows`. Of a DataFrame's columns, only the `needed` must be there."""
    if isinstance(rows, pd.DataFrame) and isinstance(new, pd.DataFrame):
        if missing := [name for name in needed if name not in new]:
            raise ValueError(f"the new rows lack the column {missing[0]!r}")
        return new.reindex(columns=rows.columns)
    if new.shape[1] != rows.shape[1]:
        raise ValueError(f"the new rows have {new.shape[1]} columns, and need {rows.shape[1]}")
    if isinstance(rows, pd.DataFrame):
        return pd.DataFrame(new.toarray() if sparse.issparse(new) else new, columns=rows.columns)
    if isinstance(new, pd.DataFrame):
        new = checked_rows(new.to_numpy(dtype=float), "the new rows")
    if sparse.issparse(rows):
        return sparse.csr_array(new)
    return new.toarray() if sparse.issparse(new) else new


def take(rows: Rows, places: Ints | slice) -> Rows:
    return rows.iloc[places] if isinstance(rows, pd.DataFrame) else rows[places]


def stacked(first: Rows, second: Rows) -> Rows:
    if isinstance(first, pd.DataFrame):
        return _plain_frame(pd.concat([first, second]))
    if sparse.issparse(first):
        return sparse.vstack([first, second], format="csr")
    return np.vstack([first, second])


def are_same(first: Rows, second: Rows) -> bool:
    """But for the last digits, in which an embedding may differ between machines."""
    if first.shape != second.shape or type(first) is not type(second):
        return False
    if isinstance(first, pd.DataFrame):
        if not (first.index.equals(second.index) and first.columns.equals(second.columns)):
            return False
        return all(_same_cells(first[name], second[name]) for name in first)
    return not first.size or bool(abs(first - second).max() <= 1e-5 * abs(first).max())


def _same_cells(first: pd.Series, second: pd.Series) -> bool:
    if first.dtype.kind == second.dtype.kind == "f":
        return bool(np.allclose(first, second, rtol=1e-6, atol=0, equal_nan=True))
    return bool(((first == second) | (first.isna() & second.isna())).all())
