import json
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import s2learn
from s2learn import Choice, LatticeActiveClassifier

BOUNDS = {
    "a": (0, 10),
    "flow rate": (0, 10),
    "µ": (0, 1),
    "s": Choice("A", "B and `C`", "D"),
    "n": Choice(1, 2, 8),
    "on": [False, True],
}
POINTS = LatticeActiveClassifier(BOUNDS, method="random", random_state=0).ask(500)


@pytest.mark.parametrize(
    ("text", "truth"),
    [
        ("a * `flow rate` <= 40 and a > 1", lambda p: p.a * p.iloc[1] <= 40 and p.a > 1),
        ("2 < a <= 7 or not µ ** 2 < 0.5", lambda p: 2 < p.a <= 7 or p.iloc[2] ** 2 >= 0.5),
        ("-a / 2 + a % 3 > -3 // 2", lambda p: -p.a / 2 + p.a % 3 > -2),
        ("s == 'B and `C`' or on", lambda p: p.s == "B and `C`" or p.on),
        ("s not in ('A', 'D') or n in [1, 8]", lambda p: p.s[0] == "B" or p.n != 2),
        ("n * a < 9 and on == False", lambda p: p.n * p.a < 9 and not p.on),
        ("(a > 5) + (µ > 0.5) + on <= 1", lambda p: (p.a > 5) + (p.iloc[2] > 0.5) + p.on <= 1),
        (" a < 5\n and a < 9 ** 9 ** 9", lambda p: p.a < 5),
    ],
)
def test_a_text_means_what_it_would_in_python(text, truth):
    allowed = LatticeActiveClassifier(BOUNDS, allowed=text).allows(POINTS)
    np.testing.assert_array_equal(allowed, POINTS.apply(truth, axis=1))


@pytest.mark.parametrize(
    ("allowed", "cause"),
    [
        ("a > 11", "no point is allowed"),
        ("a + µ == 1", "use Share"),
        ("flow_rate < 1", "'flow_rate', which is not one of the axes .* did you mean 'flow rate'"),
        ("flow rate < 1", "backticks"),
        ("a = 1", "cannot be read"),
        ("", "cannot use"),
        ("a + 1", "must be a comparison"),
        ("s == 'E'", "s is 'E', not one of"),
        ("s < 2", "compared with an option"),
        ("a < 1 & µ > 2", "cannot use"),
        ("abs(a) < 1", "no calls or attributes"),
        ("a.real < 1", "no calls or attributes"),
        ("[a][0] < 1", "cannot use"),
        ("'x' * 9 ** 9 == a", "cannot use"),
        ("(lambda: 1) < a", "cannot use"),
        ("(b := 1) < a", "cannot use"),
        pytest.param("a + " * 2000 + "1 < 2", "the limit is 5,000", id="long"),
        pytest.param("-" * 4000 + "a < 2", "nested", id="minuses"),
        pytest.param("a+" * 2000 + "a < 2", "nested", id="sums"),
        pytest.param("(" * 1000 + "a < 2" + ")" * 1000, "nested", id="brackets"),
        (lambda p: p["a"] < 5 and p["a"] > 1, "many points at once"),
        (lambda p: p["a"], "one True or False"),
        (lambda p: True, "one True or False"),
    ],
)
def test_a_bad_limit_is_refused(allowed, cause):
    with pytest.raises(ValueError, match=cause):
        LatticeActiveClassifier(BOUNDS, allowed=allowed)


@pytest.mark.usefixtures("in_a_folder")
@pytest.mark.parametrize(
    "change",
    [
        {"allowed": "__import__('pathlib').Path('ran').touch() or x0 < 1"},
        {"bounds": [{"name": "x0", "scale": "random", "family": "test", "parameters": {}}]},
    ],
)
def test_a_journal_cannot_make_it_run_anything(change):
    LatticeActiveClassifier(1, allowed="x0 < 0.5", journal="run.db").close()
    with closing(sqlite3.connect("run.db")) as db, db:
        db.execute("INSERT INTO events (kind, data) VALUES ('settings', ?)", [json.dumps(change)])
    with pytest.raises(s2learn.JournalError, match=r"cannot use|no distribution named"):
        s2learn.load("run.db")
    assert not Path("ran").exists()


def test_a_function_gets_what_ask_returns():
    kinds = set()

    def below(points):
        kinds.add(type(points))
        return np.sum(np.asarray(points), axis=1) < 0.5

    for bounds in (2, {"x": (0, 1), "y": (0, 1)}):
        assert below(LatticeActiveClassifier(bounds, allowed=below).ask(20)).all()
    assert kinds == {np.ndarray, pd.DataFrame}
