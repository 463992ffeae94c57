"""A table as its owner gave it."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from s2learn._cached import cached_property
from s2learn._checks import check_node_count
from s2learn._types import Array
from s2learn.features.rows import Rows, check_ids, checked_rows, conformed, matched, stacked


@dataclass(frozen=True)
class Contents:
    """`table` is a DataFrame indexed by the ids. With `features`, it is only shown."""

    table: pd.DataFrame
    features: Rows | None = None

    @classmethod
    def checked(cls, table: Any, features: Any, first_id: int = 0) -> "Contents":
        """Rows that have no index are numbered from `first_id`."""
        rows = checked_rows(table, "the table")
        if not rows.shape[0]:
            raise ValueError("the table has no rows")
        check_node_count(rows.shape[0])
        ids = pd.RangeIndex(first_id, first_id + rows.shape[0])
        if not isinstance(rows, pd.DataFrame):
            if features is not None:
                raise ValueError(
                    "with features, the table is what is shown, and must be a DataFrame"
                )
            return cls(pd.DataFrame(index=ids), rows)
        if not isinstance(table, pd.DataFrame | pd.Series):
            rows = rows.set_axis(ids)
        check_ids(rows.index, "the table")
        return cls(rows, None if features is None else matched(features, cls(rows).ids))

    @cached_property
    def ids(self) -> Array:
        index = self.table.index.to_flat_index()
        whole = index.dtype.kind in "iu" and index.max() < 2**63
        return np.asarray(index.to_numpy(dtype=np.int64 if whole else object))

    @property
    def learnt(self) -> Rows:
        """What the models learn from."""
        return self.table if self.features is None else self.features

    def __len__(self) -> int:
        return len(self.table)

    def parts(self) -> dict[str, Rows]:
        return {"table": self.table} | (
            {} if self.features is None else {"features": self.features}
        )

    def more(self, rows: Any, features: Any, needed: list[Hashable]) -> "Contents":
        """Further rows in the form of these. They need only the columns that are learnt from."""
        numbered = self.ids.dtype != object
        if not (numbered or isinstance(rows, pd.DataFrame | pd.Series)):
            raise ValueError("the new rows need ids: pass a DataFrame that is indexed by them")
        new = Contents.checked(rows, features, int(self.ids.max()) + 1 if numbered else 0)
        if "label" in new.table and "label" not in self.table and new.table["label"].notna().any():
            raise ValueError(
                "the new rows have labels; add them without that column, and tell those"
            )
        if self.features is None:
            if features is not None:
                raise ValueError("the table has no features, so its new rows can have none")
            table = conformed(new.learnt, self.table, needed)
            return Contents(table.set_axis(new.table.index))
        if new.features is None and self.table.shape[1]:
            raise ValueError(
                "the table has features, so its new rows need them: add(rows, features)"
            )
        shown = new.table.reindex(columns=self.table.columns)
        return Contents(shown, conformed(new.learnt, self.features, needed))

    def extended(self, more: "Contents") -> "Contents":
        table = stacked(self.table, more.table)
        if len(held := more.table.index[more.table.index.isin(self.table.index)]):
            raise ValueError(f"the id {held.tolist()[0]!r} is repeated: the table has it already")
        return Contents(
            table, None if self.features is None else stacked(self.features, more.features)
        )
