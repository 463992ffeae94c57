"""The rows that a learner learns from, with what their columns hold."""

from collections.abc import Collection, Hashable
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from s2learn._cached import cached_property
from s2learn._types import Ints
from s2learn.features.columns import EMBEDDING, NUMBER, USED, kinds_of
from s2learn.features.rows import Rows, take

if TYPE_CHECKING:
    from s2learn.features.encoding import Encoding

SAMPLE_SIZE = 25_000


class Described:
    """Making one is quick, and raises if there is nothing to learn from.

    `sample` has the places of a uniform sample of the rows, ascending: all, unless they are many.
    """

    def __init__(
        self,
        rows: Rows,
        text: Collection[Any] = (),
        ignored: Collection[Any] = (),
        cosine: bool = False,
    ) -> None:
        self.rows = rows
        self.size: int = rows.shape[0]
        self.sample: Ints = np.sort(np.random.default_rng(0).permutation(self.size)[:SAMPLE_SIZE])
        self._cosine = cosine
        self.kinds: dict[Hashable, str]
        if isinstance(rows, pd.DataFrame):
            self.kinds = kinds_of(rows, take(rows, self.sample), text, ignored)
        else:
            self.kinds = dict.fromkeys(range(rows.shape[1]), EMBEDDING)
        if cosine:  # an angle only means something between columns that share a unit
            self.kinds |= {name: EMBEDDING for name, kind in self.kinds.items() if kind == NUMBER}
        self.used = [name for name, kind in self.kinds.items() if kind in USED]
        for name in self.used:
            if str(name).strip().casefold() == "label":
                raise ValueError(
                    f"the column {name!r} would be learnt from, and give the answers away; drop or "
                    "ignore it and, if it has labels so far, pass those to fit"
                )
        if not self.used:
            found = ", ".join(f"{name!r} is {kind}" for name, kind in self.kinds.items())
            raise ValueError(
                f"there is no column to learn from ({found or 'none at all':.300}); "
                "if one is prose, name it in text"
            )

    @cached_property
    def encoding(self) -> "Encoding":
        # Imported here because scikit-learn is slow to load.
        from s2learn.features.encoding import Encoding

        return Encoding(take(self.rows, self.sample), self.kinds, self._cosine)

    def encoded(self, places: Ints) -> Any:
        if self.size <= SAMPLE_SIZE:
            return self.encoding.encoded[places]
        chunks = np.array_split(places, len(places) // SAMPLE_SIZE + 1)
        return np.vstack([self.encoding(take(self.rows, chunk)) for chunk in chunks])
