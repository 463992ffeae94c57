import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from s2learn import Integer, LatticeActiveClassifier, Log

methods = pytest.mark.parametrize("method", ["auto", "s2", "random"])


@pytest.mark.parametrize(
    ("bounds", "cause"),
    [
        (0, "at least 1"),
        (10**9, "at most"),
        ([], "at least 1"),
        ([(1, 0)], "reversed"),
        ([(0, np.inf)], "finite"),
        ([(0, np.nan)], "finite"),
        ([(1, 1)], "nothing to search"),
        ((0, 1), "pair"),
        ("2", "bounds are"),
        ({"k": Log(0, 1)}, "positive"),
        ({"n": Integer(0.5, 3)}, "whole"),
        ({"label": (0, 1)}, "name"),
    ],
)
def test_bad_bounds_are_refused(bounds, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        LatticeActiveClassifier(bounds)


@pytest.mark.parametrize(
    ("X", "cause"),
    [
        ([[0.5, 1.001]], "x1 = 1.001"),
        ([[np.nan, 0]], "x0 = nan"),
        ([[0.5, 0.5, 0.5]], "dimension 2"),
        ([["a", "b"]], "real numbers"),
        (None, "needs the points"),
    ],
)
def test_bad_points_are_refused(X, cause):
    learner = LatticeActiveClassifier(2).tell([0.5, 0.5], True)
    with pytest.raises((TypeError, ValueError), match=cause):
        learner.predict(X)


@methods
@given(low=st.floats(1e-9, 1e9), ratio=st.floats(1.000001, 1e9))
def test_no_asked_point_leaves_the_bounds(method, low, ratio):
    high = low * ratio
    bounds = {"a": (low, high), "b": Log(low, high), "c": (low, low)}
    points = LatticeActiveClassifier(bounds, method=method, noise=0.1).ask(20).to_numpy()
    assert ((points >= low) & (points <= high)).all()


@methods
def test_named_axes_speak_in_the_users_names_and_units(method):
    def oracle(point):
        assert (type(point["n"]), point["g"]) == (int, 9.81)
        return point["rate"] * point["n"] > 1

    bounds = {"rate": Log(1e-4, 1e2), "g": (9.81, 9.81), "n": Integer(1, 50)}
    learner = LatticeActiveClassifier(bounds, method=method, random_state=0).run(oracle, 400)
    assert list(learner.history_) == ["rate", "g", "n", "label"]
    assert list(learner.ask(2)) == ["rate", "g", "n"]
    assert learner.bounds_ == bounds
    probes = pd.DataFrame({"n": 20, "extra": "x", "rate": [0.01, 0.25], "g": 9.81})
    assert learner.predict(probes).tolist() == [False, True]
    line = max(learner.boundary(), key=len)
    assert np.median(line["rate"] * line["n"]) == pytest.approx(1, rel=0.3)


@methods
def test_an_exact_oracle_is_asked_each_integer_point_once(method):
    bounds = {"a": Integer(-3, 9), "b": Integer(0, 4)}
    learner = LatticeActiveClassifier(bounds, method=method, random_state=0)
    history = learner.run(lambda p: p["a"] > p["b"], 1000, batch_size=3).history_
    assert len(history) == len(history.drop_duplicates(["a", "b"])) == 13 * 5
    assert learner.score(history, history["label"]) == 1


def test_votes_on_an_integer_axis_stay_in_their_cell():
    learner = LatticeActiveClassifier([Integer(0, 9)], method="s2", resolution=4, noise=0.1)
    history = learner.run(lambda x: 1, 1000).history_
    assert ((history["x0"] + 0.5) // 2.5).value_counts().tolist() == [5] * 4


@methods
def test_a_rounded_point_answers_its_pending_original(method):
    learner = LatticeActiveClassifier([(0, 0.3), (5, 700)], method=method, random_state=0)
    asked = learner.ask(6)
    assert len(learner.tell(asked[:4].astype(np.float32), [0, 1, 0, 1]).pending_) == 2
    assert len(learner.forget(asked[:1]).history_) == 3
