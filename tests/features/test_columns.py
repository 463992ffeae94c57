"""What each column is taken for, and the numbers that it becomes."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import pdist

from s2learn.features.columns import as_numbers
from s2learn.features.described import Described
from s2learn.features.rows import checked_rows
from s2learn.features.settings import Settings

RANDOM, SIZE = np.random.default_rng(0), 60
NUMBERS = RANDOM.normal(size=SIZE)


def described(table, **options):
    return Described(checked_rows(table, "table"), **options)


@pytest.mark.parametrize(
    ("column", "kind"),
    [
        (RANDOM.random(SIZE), "number"),
        (1e-310 * RANDOM.random(SIZE), "number"),
        (1e300 * RANDOM.random(SIZE), "number"),
        ([np.inf, np.nan, *RANDOM.random(SIZE - 2)], "number"),
        (pd.array([None, *RANDOM.integers(5, size=SIZE - 1)], dtype="Int64"), "number"),
        (["?", "<5", *[f"{x:.2f}".replace(".", ",") for x in NUMBERS[2:]]], "number"),
        ([1.0, None] * 30, "number"),
        (pd.to_timedelta(RANDOM.random(SIZE), "h"), "number"),
        (pd.date_range("2024", periods=SIZE, tz="UTC"), "date"),
        (pd.date_range("2024", periods=SIZE).astype(str), "date"),
        ([True, False] * 30, "category"),
        (pd.Categorical(["a", "b", None] * 20), "category"),
        (["the first of two", "the second of two"] * 30, "category"),
        ([f"this is note {i}" if i % 7 else "" for i in range(SIZE)], "text"),
        ([f"{i * 37:05}" for i in range(SIZE)], "id-like"),
        ([7] * SIZE, "constant"),
        (["Yes", " yes"] * 30, "constant"),
        ([None] * SIZE, "empty"),
        ([np.nan] * SIZE, "empty"),
        (["", "N/A"] * 30, "empty"),
        (RANDOM.permutation(SIZE), "id-like"),
        ([f"INV-{i}" for i in range(SIZE)], "id-like"),
    ],
)
def test_each_kind_of_column(column, kind):
    rows = described(pd.DataFrame({"x": NUMBERS, "other": column}))
    assert rows.kinds == {"x": "number", "other": kind}
    encoded = rows.encoding.encoded
    assert (encoded.shape[1] > 1) == (kind in ("number", "date", "category", "text"))
    assert np.mean(np.sum(encoded**2, axis=1)) == pytest.approx(1, rel=1e-4)
    np.testing.assert_allclose(rows.encoding(rows.rows[:3]), encoded[:3], atol=1e-5)


def test_units_do_not_matter_unless_they_are_shared():
    values = RANDOM.normal(size=(SIZE, 20)) * np.linspace(1, 4, 20)
    units = 10.0 ** RANDOM.integers(-6, 6, 20)
    named, numbered = [f"{c}_" for c in "abcdefghijklmnopqrst"], [f"pc{i}" for i in range(20)]

    def distances(rows):
        return pdist(described(rows).encoding.encoded)

    standard = distances(pd.DataFrame(values, columns=named))
    np.testing.assert_allclose(
        distances(pd.DataFrame(values * units, columns=numbered)), standard, 1e-4
    )
    for shared in (values, sparse.csr_array(values), pd.DataFrame(values, columns=numbered)):
        assert np.ptp(distances(shared) / pdist(values)) < 1e-5


def test_only_rows_that_are_spread_evenly_are_settings():
    even = pd.DataFrame({"rate": 10 ** RANDOM.uniform(-3, 3, 2000), "T": RANDOM.random(2000)})
    points = Settings.of(described(even))(even)
    np.testing.assert_allclose(points[:, 0], (np.log10(even["rate"]) + 3) / 6, atol=0.01)
    assert Settings.of(described(RANDOM.normal(size=(2000, 2)))) is None
    assert Settings.of(described(RANDOM.integers(3, size=(2000, 3)))) is None


@pytest.mark.parametrize(
    "texts",
    [
        ["$1,250.50", "-$3", "980"],
        ["1.250,5 €", "-3 €", "980 €"],
        ["1 250,5 kg", "−3 kg", "980"],
        ["1.2505e3", "-3", "980"],
        ["1250.5", "-3", "980 mmol/L"],
        ["1250.5 kg/m2", "-3 kg/m2", "980 kg/m2"],
        ["1250.5 years", "-3 year", "980 years"],
    ],
)
def test_amounts_as_people_write_them(texts):
    np.testing.assert_array_equal(
        as_numbers(pd.Series([*texts, "#DIV/0!"])), [1250.5, -3, 980, np.nan]
    )


@pytest.mark.parametrize(
    "form", ["%d/%m/%Y", "%m/%d/%Y 00:00", "%d.%m.%Y", "%B %d, %Y", "%Y-%m-%dT%H:%M"]
)
def test_dates_as_people_write_them(form):
    days = pd.Series(pd.to_datetime(["2024-01-05", "2024-03-17"]))
    texts = days.dt.strftime(form).astype(object)
    np.testing.assert_array_equal(as_numbers(texts), as_numbers(days))
    assert as_numbers(texts[:1], like=texts) == as_numbers(days[:1])
