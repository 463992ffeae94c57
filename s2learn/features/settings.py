"""A few columns of settings, as points of the unit cube on which the box's model works."""

from collections.abc import Hashable

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from s2learn._types import Floats
from s2learn.features.columns import CATEGORY, EMBEDDING, NUMBER, as_numbers, as_words
from s2learn.features.described import Described
from s2learn.features.rows import Rows, take

MOST_SETTINGS = 6
MOST_OPTIONS = 12
# Rows are even if, for four fifths of them, the distance to this neighbour is within this ratio.
EVEN_NEIGHBOURS, EVEN_RATIO = 30, 2.0
MOST_REPLICATES = 10  # of a candidate, on average
LOG_RANGE = 30  # a column may be spread by factors if its ends are this many times apart


class Settings:
    """`steps` has the number of options of each category, and 0 for each number."""

    def __init__(self, rows: Described) -> None:
        self._names = rows.used
        self._sample = sample = _frame(take(rows.rows, rows.sample))
        self._options: dict[Hashable, pd.Index] = {
            name: pd.Index(as_words(sample[name]).unique())
            for name in self._names
            if rows.kinds[name] == CATEGORY
        }
        self._scales = {
            name: _scale_of(as_numbers(sample[name]))
            for name in self._names
            if name not in self._options
        }
        self.steps = np.array([len(self._options.get(name, ())) for name in self._names])

    @classmethod
    def of(cls, rows: Described) -> "Settings | None":
        """Unless the rows are something else, such as cases that were observed."""
        kinds = {rows.kinds[name] for name in rows.used}
        if len(rows.used) > MOST_SETTINGS or not kinds <= {NUMBER, EMBEDDING, CATEGORY}:
            return None
        settings = cls(rows)
        if settings.steps.min() > 0 or settings.steps.max() > MOST_OPTIONS:
            return None
        return settings if _are_even(settings(take(rows.rows, rows.sample))) else None

    def __call__(self, rows: Rows) -> Floats:
        frame, columns = _frame(rows), []
        for name in self._names:
            if (options := self._options.get(name)) is not None:
                columns.append((options.get_indexer(as_words(frame[name])) + 0.5) / len(options))
                continue
            low, high, by_factors = self._scales[name]
            values = as_numbers(frame[name], self._sample[name]).clip(low, high)
            if by_factors:
                values, low, high = np.log(values), np.log(low), np.log(high)
            columns.append((values / 2 - low / 2) / (high / 2 - low / 2 or 1))
        return np.asarray(np.nan_to_num(np.column_stack(columns), nan=0.5).clip(0, 1))


def _are_even(points: Floats) -> bool:
    """Candidates are spread evenly over where they may be. Observed cases crowd and straggle."""
    count, points = len(points), np.unique(points, axis=0)
    if count > MOST_REPLICATES * len(points):
        return False
    neighbour = min(EVEN_NEIGHBOURS, len(points))
    gaps = KDTree(points).query(points[:: len(points) // 500 + 1], [neighbour])[0]
    return bool(np.quantile(gaps, 0.9) <= EVEN_RATIO * np.quantile(gaps, 0.1))


def _frame(rows: Rows) -> pd.DataFrame:
    return pd.DataFrame(rows.toarray() if hasattr(rows, "toarray") else rows)


def _scale_of(values: Floats) -> tuple[float, float, bool]:
    """The ends, and whether the median is nearer to their geometric mean than to their mean."""
    low, middle, high = np.nanquantile(values, [0, 0.5, 1], method="nearest").tolist()
    wide = 0 < LOG_RANGE * low < high
    return low, high, wide and abs(middle - low**0.5 * high**0.5) < abs(middle - low / 2 - high / 2)
