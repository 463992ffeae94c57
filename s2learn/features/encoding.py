"""Turns rows into numbers among which distance means something. scikit-learn does the work."""

from abc import ABC, abstractmethod
from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfTransformer, TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import (
    OneHotEncoder,
    QuantileTransformer,
    StandardScaler,
    normalize,
)

from s2learn._blas import one_blas_thread
from s2learn._types import Floats
from s2learn.features.columns import (
    CATEGORY,
    DATE,
    EMBEDDING,
    NUMBER,
    TEXT,
    as_numbers,
    as_words,
)
from s2learn.features.rows import Rows

PLAIN = "columns"
MOST_COLUMNS, REDUCED_COLUMNS = 512, 256
MOST_CATEGORIES = 48  # of one column; the rarer ones share a place
MOST_TERMS = 60_000
# A text's words count up to the first of these lengths. Its spelling, which is slower and
# only matters where words are few, counts up to the second.
TEXT_LENGTH, SPELT_LENGTH = 20_000, 300
TEXT_WEIGHT = 2  # the variance of a text, over that of all the plain columns together
HEAVY_TAILED = 0.85  # a column is, if it correlates with its ranks less than this
EXAMPLES = 2000  # rows that show how a column is written
GRID = 2.0**20
FARTHEST = 1e6  # in deviations, so that a new row cannot overflow
WILD, USUAL_ROWS = 30, 0.9  # no value of an embedding is so many times farther out than such rows


class Part(ABC):
    """Some columns of one kind. It is made from a sample of rows, to which it is fitted."""

    regularity = 1.0  # the share of it that is measurements without heavy tails

    @abstractmethod
    def __call__(self, rows: Rows) -> Any: ...


class Numbers(Part):
    """Each in units of its deviation. One with heavy tails also comes as its ranks."""

    def __init__(self, sample: pd.DataFrame, names: list[Hashable]) -> None:
        self._examples = sample[names][:EXAMPLES]
        values = self._values(sample)
        self._blank = np.isnan(values).any(axis=0)
        self._sizes = np.maximum(np.nanmax(abs(values), axis=0), np.finfo(float).tiny)
        self._fill = SimpleImputer(strategy="median")
        values = self._fill.fit_transform(self._shrunk(values))
        self._scale = StandardScaler().fit(values)
        self._rank = QuantileTransformer(n_quantiles=min(len(values), 200), subsample=None)
        scores, ranks = self._scale.transform(values), self._rank.fit_transform(values)
        self._scale_ranks = StandardScaler().fit(ranks)
        correlations = np.mean(scores * self._scale_ranks.transform(ranks), axis=0)
        # A column of two values is a category, and two categories are √2 apart.
        flags = ((values == values.min(axis=0)) | (values == values.max(axis=0))).all(axis=0)
        self._heavy = (correlations < HEAVY_TAILED) & ~flags
        self._weights = np.where(self._heavy, 0.5**0.5, 1)
        self._weights[flags] = 2**0.5 / np.maximum(np.ptp(scores, axis=0), 1)[flags]
        self.regularity = float(np.mean(~self._heavy & ~flags))

    def _values(self, rows: pd.DataFrame) -> Floats:
        return np.column_stack(
            [as_numbers(rows[name], like) for name, like in self._examples.items()]
        )

    def _shrunk(self, values: Floats) -> Floats:
        """So that no square overflows or vanishes, in any unit."""
        with np.errstate(over="ignore"):
            return np.asarray((values / self._sizes).clip(-FARTHEST, FARTHEST))

    def __call__(self, rows: Rows) -> Floats:
        given = self._values(rows)
        values = self._fill.transform(self._shrunk(given))
        parts = [self._weights * self._scale.transform(values), np.isnan(given[:, self._blank])]
        if self._heavy.any():
            ranks = self._scale_ranks.transform(self._rank.transform(values))
            parts.append(0.5**0.5 * ranks[:, self._heavy])
        return np.hstack(parts)


class Categories(Part):
    """A column for each value. One that was never seen has none."""

    regularity = 0.0

    def __init__(self, sample: pd.DataFrame, names: list[Hashable]) -> None:
        self._names = names
        self._encoder = OneHotEncoder(max_categories=MOST_CATEGORIES, handle_unknown="ignore")
        self._encoder.fit(self._words(sample))

    def _words(self, rows: pd.DataFrame) -> Any:
        return np.column_stack([as_words(rows[name]) for name in self._names])

    def __call__(self, rows: Rows) -> Any:
        return self._encoder.transform(self._words(rows)).toarray()


class Text(Part):
    """The main directions of TF-IDF, over words and over runs of letters, which survive typos."""

    def __init__(self, sample: pd.DataFrame, names: list[Hashable]) -> None:
        self._names = names
        options = {"sublinear_tf": True, "max_features": MOST_TERMS, "dtype": np.float32}
        self._words = TfidfVectorizer(token_pattern=r"\w+|[^\w\s]", **options)
        self._letters = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 5), **options)
        self._reduce = Reduction(self._terms(sample, "fit_transform"))

    def _terms(self, rows: pd.DataFrame, verb: str) -> Any:
        cells = zip(*(as_words(rows[name]) for name in self._names), strict=True)
        texts = pd.Series([" ".join(row).strip() for row in cells], dtype=object)
        words = getattr(self._words, verb)(texts.str[:TEXT_LENGTH])
        return sparse.hstack([words, getattr(self._letters, verb)(texts.str[:SPELT_LENGTH])], "csr")

    def __call__(self, rows: Rows) -> Floats:
        return np.asarray(normalize(self._reduce(self._terms(rows, "transform"))))


class Vectors(Part):
    """Columns that share a unit, and so are not rescaled. Counts of many terms get TF-IDF."""

    def __init__(self, sample: Rows, names: list[Hashable] | None, cosine: bool) -> None:
        self._names = names
        given = self._values(sample)
        self._centre = 0 if sparse.issparse(given) else np.median(given, axis=0)
        reaches = abs(given if sparse.issparse(given) else given - self._centre).max(axis=1)
        reaches = reaches.toarray() if sparse.issparse(reaches) else reaches
        usual = float(np.quantile(reaches, USUAL_ROWS, method="lower"))
        self._reach = WILD * usual if usual and not cosine else np.inf
        values = self._tamed(given)
        self._size = float(abs(values).max()) or 1.0
        filled = (values != 0).sum()
        counts = values.min() >= 0 and values.sum() < 3 * filled < 1.5 * np.prod(values.shape)
        wide = values.shape[1] > MOST_COLUMNS
        self._weigh = TfidfTransformer().fit(values) if counts and wide else None
        self._cosine = cosine
        self._reduce = Reduction(self._weighed(values)) if wide else None

    def _values(self, rows: Rows) -> Any:
        if self._names is None:
            return rows
        return np.nan_to_num(np.column_stack([as_numbers(rows[name]) for name in self._names]))

    def _tamed(self, values: Any) -> Any:
        """A fill value such as 10³⁰ would leave the other rows no digits."""
        if sparse.issparse(values):
            values = sparse.csr_array(values, dtype=float, copy=True)
            values.data = values.data.clip(-self._reach, self._reach)
            return values
        return values.clip(self._centre - self._reach, self._centre + self._reach)

    def _weighed(self, values: Any) -> Any:
        values = values / self._size
        values = self._weigh.transform(values) if self._weigh else values
        return normalize(values) if self._cosine else values

    def __call__(self, rows: Rows) -> Any:
        values = self._weighed(self._tamed(self._values(rows)))
        if self._reduce:
            values = self._reduce(values)
        values = values.toarray() if sparse.issparse(values) else values
        return normalize(values) if self._cosine or self._weigh else values


class Reduction:
    """Projects rows onto the main directions of a sample."""

    @one_blas_thread()
    def __init__(self, sample: Any, width: int = REDUCED_COLUMNS) -> None:
        self._directions = np.eye(1)
        if sample.shape[1] > 1:
            reducer = TruncatedSVD(min(width, *sample.shape), n_iter=3, random_state=0)
            with np.errstate(all="ignore"):  # it reports a share of a variance, which may be 0
                self._directions = np.ascontiguousarray(reducer.fit(sample).components_.T)

    @one_blas_thread()
    def __call__(self, rows: Any) -> Floats:
        return np.asarray(rows @ self._directions)


class Encoding:
    """Fitted to a sample, whose rows it centres and gives a mean square length of 1.

    Attributes
    ----------
    encoded
        The sample's own numbers.
    blocks
        The spans that come from plain "columns", from "text" and from an "embedding", if any do.
    regularity
        The share of the variance that is in text, embeddings and measurements without heavy tails.
        Distances mean much among those, and less among the rest, where trees do better.
    """

    def __init__(self, sample: Rows, kinds: dict[Hashable, str], cosine: bool = False) -> None:
        groups = _groups(sample, kinds, cosine)
        self._parts = [part for group in groups.values() for part in group]
        pieces = [np.asarray(part(sample), dtype=float) for part in self._parts]
        variances = np.array([piece.var(axis=0).sum() for piece in pieces]) + 1e-300
        plain = np.array([isinstance(part, Numbers | Categories) for part in self._parts])
        shares = np.where(plain, variances / max(variances[plain].sum(), 1e-300), TEXT_WEIGHT)
        shares /= shares.sum()
        self._factors = _on_grid(np.sqrt(shares / variances))
        self._offsets = [
            _on_grid(factor * piece.mean(axis=0))
            for factor, piece in zip(self._factors, pieces, strict=True)
        ]
        self.regularity = float(shares @ [part.regularity for part in self._parts])

        lasts = np.cumsum([*map(len, groups.values())]) - 1
        ends = np.cumsum([piece.shape[1] for piece in pieces])[lasts]
        self.blocks = dict(zip(groups, map(slice, [0, *ends[:-1]], ends), strict=True))
        self.encoded = self._joined(pieces)

    def _joined(self, pieces: list[Any]) -> Floats:
        scaled = zip(pieces, self._factors, self._offsets, strict=True)
        columns = np.hstack([piece * factor - offset for piece, factor, offset in scaled])
        return np.asarray(columns.clip(-FARTHEST, FARTHEST), dtype=np.float32)

    def __call__(self, rows: Rows) -> Floats:
        return self._joined([part(rows) for part in self._parts])


def _on_grid(values: Floats) -> Floats:
    """So that single precision holds categories exactly, and equal distances stay equal.

    Otherwise rounding would choose among tied neighbours, and along the same columns for every row.
    """
    return np.asarray(np.round(values * GRID) / GRID)


def _groups(sample: Rows, kinds: dict[Hashable, str], cosine: bool) -> dict[str, list[Part]]:
    if not isinstance(sample, pd.DataFrame):
        return {EMBEDDING: [Vectors(sample, None, cosine)]}

    def named(*wanted: str) -> list[Hashable]:
        return [name for name, kind in kinds.items() if kind in wanted]

    plain: list[Part] = [Numbers(sample, names)] if (names := named(NUMBER, DATE)) else []
    plain += [Categories(sample, names)] if (names := named(CATEGORY)) else []
    text: list[Part] = [Text(sample, names)] if (names := named(TEXT)) else []
    vectors: list[Part] = [Vectors(sample, names, cosine)] if (names := named(EMBEDDING)) else []
    groups = {PLAIN: plain, TEXT: text, EMBEDDING: vectors}
    return {name: group for name, group in groups.items() if group}
