"""Numbers against a threshold, and yes-or-no answers against a level."""

import json
import pickle
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy import stats
from scipy.special import ndtr

import s2learn
from s2learn import Choice, LatticeActiveClassifier, Share, Step
from s2learn.experiments import VolumeSample

pytestmark = pytest.mark.usefixtures("in_a_folder")

SQUARE = {"x": (0, 1), "y": (0, 1)}
LIMITS = {"stress": (None, 1.2), "gap": (-0.3, 0.3)}
POINTS = np.random.default_rng(0).random((5000, 2))


def learner_of(bounds=2, **options):
    return LatticeActiveClassifier(bounds, **{"random_state": 0} | options)


def height(points):
    x, y = np.transpose(points)
    return y - 0.45 - 0.2 * np.sin(5 * x)


def outputs(p):
    return {"stress": p["x"] + p["y"], "gap": p["x"] - p["y"], "note": "ignored"}


SAMPLE = VolumeSample(lambda points: height(points) > 0, 2, 2**14)


@pytest.mark.parametrize(
    ("shape", "most"),
    [
        pytest.param(lambda h: h, 0.02, id="smooth"),
        pytest.param(lambda h: 1e200 * h, 0.02, id="huge"),
        pytest.param(lambda h: np.expm1(40 * h), 0.1, id="decades"),
        pytest.param(lambda h: np.sqrt(np.maximum(h + 1e-4, 0)) - 0.01, 0.1, id="onset"),
        pytest.param(lambda h: np.maximum(h, 0), 0.1, id="flat at the threshold"),
        pytest.param(lambda h: np.where(h > 0.2, np.inf, h), 0.1, id="blows up"),
        pytest.param(lambda h: np.tanh(30 * h), 1.5, id="switch"),
        pytest.param(lambda h: np.sign(h) + h, 2.5, id="jump"),
        pytest.param(lambda h: np.sign(h) * (1.1 + np.sin(1e6 * h)), 2.5, id="useless"),
    ],
)
def test_values_are_trusted_as_far_as_they_deserve(shape, most):
    def error(seed, **options):
        oracle = (lambda x: shape(height(x))) if options else (lambda x: height(x) > 0)
        return SAMPLE.error(learner_of(random_state=seed, **options).run(oracle, 60))

    values, signs = ([error(seed, **mode) for seed in range(3)] for mode in ({"threshold": 0}, {}))
    assert np.mean(values) < most * np.mean(signs)


def test_noisy_values_beat_their_signs():
    errors = np.zeros(2)
    for seed in range(3):
        random = np.random.default_rng(seed)

        def noisy(x, random=random):
            return height(x) + 0.02 * random.normal()

        errors[0] += SAMPLE.error(learner_of(threshold=0).run(noisy, 100))
        errors[1] += SAMPLE.error(learner_of().run(lambda x, f=noisy: f(x) > 0, 100))
    assert errors[0] < 0.7 * errors[1]


@pytest.mark.parametrize("method", ["auto", "random", "s2"])
def test_the_value_is_predicted(method):
    learner = learner_of(threshold=30, method=method).run(lambda x: 30 * np.exp(3 * height(x)), 80)
    near = POINTS[abs(height(POINTS)) < 0.2]
    np.testing.assert_allclose(
        learner.predict_value(near), 30 * np.exp(3 * height(near)), rtol=0.02
    )
    assert list(learner.history_) == ["x0", "x1", "value", "label"]
    assert (
        learner.score(POINTS, 30 + height(POINTS))
        == learner.score(POINTS, height(POINTS) > 0)
        > 0.9
    )


def test_a_jump_is_predicted_from_each_side():
    def jump(points):
        return np.where(height(points) > 0, 5 + points.T[0], -2)

    learner = learner_of(threshold=0).run(jump, 60)
    clear = POINTS[abs(height(POINTS)) > 0.03]
    np.testing.assert_allclose(learner.predict_value(clear), jump(clear), atol=0.01)


@pytest.mark.parametrize("value", [-1, 0, 2.5, np.inf])
def test_a_constant_just_works(value):
    learner = learner_of(threshold=0).run(lambda x: value, 25)
    assert learner.classes_.tolist() == [False, True]
    assert set(learner.predict(POINTS)) == {value > 0}
    assert set(learner.predict_value(POINTS)) == {value}
    assert learner.volumes()["share"][value > 0] == pytest.approx(1)


def test_a_failure_is_foreseen_and_measured():
    def hat(x):
        return 0.5 * (x[0] - 2) ** 2 - 1.5 * (x[1] - 5) ** 3 - 3

    volumes = [
        learner_of([stats.norm()] * 2, threshold=0, random_state=s).run(hat, 20).volumes()
        for s in range(4)
    ]
    share, low, high = np.transpose([each.loc[False] for each in volumes]) / 2.872e-5
    assert abs(share - 1).mean() < 0.03
    assert ((low < 1) & (high > 1) & (high - low < 0.5)).all()


@pytest.mark.parametrize(
    "how", [{}, {"batch_size": 8, "vectorized": True}, {"batch_size": 3, "executor": 2}]
)
def test_several_limits(how):
    with ThreadPoolExecutor(2) as pool:
        learner = learner_of(SQUARE, threshold=LIMITS, journal="run.db")
        learner.run(outputs, 40, **how | ({"executor": pool} if "executor" in how else {}))
    table = pd.DataFrame(POINTS, columns=["x", "y"])
    truth = pd.DataFrame(outputs(table))[["stress", "gap"]]
    for view in (learner, s2learn.load("run.db"), pickle.loads(pickle.dumps(learner))):
        assert list(view.history_) == ["x", "y", "stress", "gap", "label"]
        assert view.score(table, truth) > 0.999
        pd.testing.assert_frame_equal(view.predict_value(table), truth, atol=0.01, rtol=0)
    failing = learner.predict_limits([[0.9, 0.9], [0.1, 0.7], [0.3, 0.3]]) < 0.5
    assert failing.to_numpy().tolist() == [[True, False], [False, True], [False, False]]
    assert learner.volumes()["share"][True] == pytest.approx(0.315, abs=0.003)


def test_a_limit_includes_its_ends_and_nan_is_no_answer():
    learner = learner_of(SQUARE, threshold=LIMITS, journal="run.db")
    learner.tell(
        POINTS[:4], {"stress": [1.2, -np.inf, np.nan, np.nan], "gap": [-0.3, 0.4, 0, None]}
    )
    history = s2learn.load("run.db").history_
    assert history["label"].tolist() == [True, False, None, None]
    np.testing.assert_array_equal(history["gap"], [-0.3, 0.4, 0, np.nan])
    with closing(sqlite3.connect("run.db")) as db:
        [(data,)] = db.execute("SELECT data FROM events WHERE kind = 'answered'")
    assert json.loads(data, parse_constant=pytest.fail)["labels"][1] == ["-inf", 0.4]


def test_every_kind_of_axis_and_change():
    bounds = dict.fromkeys("abc", Share()) | {"T": Step(0, 1, 0.1), "s": Choice("A", "B")}
    learner = learner_of(bounds, threshold=0.7, allowed="a < 0.9")

    def value(p):
        return p["a"] + 0.5 * p["T"] ** 2 + 0.1 * (p["s"] == "A")

    learner.run(value, 30).forget(learner.history_[:3]).set_bounds(bounds | {"T": Step(0, 1, 0.05)})
    points = learner.run(value, 40).ask(300, audit=True)
    assert learner.tell(points, value(points)).audit_.wrong <= 3
    assert len(learner.withdrawn_.dropna()) == 3
    assert learner.suspects()["chance"].max() < 0.9


def test_a_run_stops_within_its_tolerance():
    learner = learner_of(threshold=0).run(height, 1000, tolerance=0.01)
    assert len(learner.history_) < 300
    assert SAMPLE.error(learner) < learner.estimate_error() < 0.01


@pytest.mark.parametrize("name", ["asks.csv", "asks.xlsx"])
def test_sheets_of_values(name):
    learner = learner_of(SQUARE, threshold=1, journal="run.db")
    learner.ask_file(name, 5)
    sheet = pd.read_csv(name) if name.endswith("csv") else pd.read_excel(name)
    assert list(sheet) == ["id", "x", "y", "value"]
    filled = sheet.assign(value=["1,5", "−INF", "skip", "", "2e-1"]).rename(columns=str.title)
    Path("filled.csv").write_text(filled.to_csv(sep=";", decimal=",", index=False), "utf-8")
    receipts = [learner.tell_file("filled.csv") for _ in range(2)]
    assert [(r.added, r.known, r.blank) for r in receipts] == [(4, 0, 1), (0, 4, 1)]
    np.testing.assert_array_equal(learner.history_["value"], [1.5, -np.inf, np.nan, 0.2])
    assert learner.tell_table(learner.history_).added == 0
    assert learner.tell_table({"id": [1], "value": [0.5]}).corrections == [
        "row 0: corrected id 1 from 1.5 to 0.5"
    ]
    with pytest.raises(ValueError, match="value is 'high', which is not a number"):
        learner.tell_table({"id": [4], "value": ["high"]})


def test_a_sheet_needs_every_output():
    learner = learner_of(SQUARE, threshold=LIMITS)
    sheet = learner.ask_table(3).assign(stress=[1, 2, "skip"], gap=[0, None, None])
    with pytest.raises(ValueError, match="row 1 lacks gap"):
        learner.tell_table(sheet)
    assert learner.tell_table(sheet.drop(1)).added == 2
    sheet.drop(columns="gap").to_csv("sheet.csv")
    with pytest.raises(ValueError, match=r"no column named 'gap'$"):
        learner.tell_file("sheet.csv")


@pytest.mark.parametrize(
    ("options", "bad", "cause"),
    [
        ({"threshold": 0}, "high", "must be a number, not 'high'"),
        ({"threshold": 0}, True, "inf and -inf give the side"),
        ({"threshold": LIMITS}, {"stress": 1}, "lacks the output 'gap'"),
        ({"threshold": LIMITS}, 1.5, "a dict of stress, gap"),
        ({"level": 0.75}, 2, "yes or no"),
        ({"level": 0.75}, "maybe", "yes or no"),
        ({"level": 0.75}, 0.3, "yes or no"),
        ({}, 0.3, "give the learner a threshold"),
    ],
)
def test_a_bad_answer_is_refused_and_none_is_lost(options, bad, cause):
    good = {"stress": 1, "gap": 0} if options.get("threshold") else 1
    learner = learner_of(SQUARE, **options)
    with pytest.raises((TypeError, ValueError), match=cause) as caught:
        learner.run(lambda points: [good, bad, good], 3, batch_size=3, vectorized=True)
    assert (len(learner.history_), len(caught.value.unrecorded)) == (2, 1)
    assert caught.value.unrecorded.iloc[0, 2] == (1 if isinstance(bad, dict) else bad)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"threshold": {"a": (2, 1)}}, "limits of a are reversed"),
        ({"threshold": {"a": (None, None)}}, "a has no limit"),
        ({"threshold": {"a": 3}}, r"must be \(low, high\)"),
        ({"threshold": {"X": (0, 1)}}, "two columns"),
        ({"threshold": np.nan}, "threshold must be in"),
        ({"threshold": 0, "level": 0.5}, "not both"),
        ({"threshold": 0, "classes": ["a", "b"]}, "leave classes out"),
        ({"level": 1}, r"level must be in \(0, 1\)"),
        ({"level": 0.5, "noise": 0.1}, "leave noise out"),
        ({"level": 0.5, "method": "s2"}, "cannot serve level"),
    ],
)
def test_bad_arguments(options, cause):
    with pytest.raises(ValueError, match=cause):
        learner_of(SQUARE, **options)


@pytest.mark.parametrize(("level", "floor"), [(0.75, 0.5), (0.9, 0), (0.2, 0)])
def test_the_contour_at_a_level_is_found(level, floor):
    def chance(points):
        return floor + (1 - floor) * ndtr(height(points) / 0.12)

    def measured(seed):
        random = np.random.default_rng(seed)
        learner = learner_of(level=level, random_state=seed)
        learner.run(lambda x: random.random() < chance(x), 600)
        values = learner.predict_value(POINTS)
        np.testing.assert_array_equal(values > level, learner.predict(POINTS))
        return (
            1 - learner.score(POINTS, chance(POINTS) > level),
            learner.estimate_error(),
            abs(values - chance(POINTS))[abs(chance(POINTS) - level) < 0.05].mean(),
            np.mean(chance(learner.history_[["x0", "x1"]].to_numpy()) < floor + 0.01),
        )

    error, estimate, off, on_the_floor = np.mean(list(map(measured, range(6))), axis=0)
    assert error < 0.04
    assert error / 3 < estimate < 4 * error
    assert off < 0.07
    assert on_the_floor < 0.2


def test_trials_that_crowd_at_the_level_are_not_all_put_down_to_chance():
    def chance(points):
        return ndtr(1.2 * np.sin(7 * points[:, 0]) + 1.2 * np.sin(7 * points[:, 1]))

    for random in map(np.random.default_rng, range(3)):
        learner = learner_of(level=0.5)
        learner.run(lambda x, r=random: r.random(len(x)) < chance(x), 500, vectorized=True)
        trials = learner.history_.sample(frac=1, random_state=0)
        assert learner.fit(trials, trials["label"]).score(POINTS, chance(POINTS) > 0.5) > 0.85


def test_trials_repeat_on_a_grid_and_take_words():
    random = np.random.default_rng(0)
    learner = learner_of({"dose": Step(1, 8, 1)}, level=0.3, journal="run.db")
    learner.run(lambda p: "Yes" if random.random() < ndtr(p["dose"] - 5) else "no", 150)
    assert len(learner.history_) == 150
    assert s2learn.load("run.db").predict(np.arange(1, 9)).tolist() == [False] * 4 + [True] * 4
    assert learner.tell_table(learner.ask_table(3).assign(label=["y", "FALSE", "1"])).added == 3
    assert learner.history_["label"][-3:].tolist() == [True, False, True]


@pytest.mark.parametrize("method", ["auto", "random"])
def test_a_batch_of_trials_may_repeat_a_point(method):
    random = np.random.default_rng(0)
    learner = learner_of({"dose": Step(1, 6, 1)}, level=0.3, method=method)
    assert len(learner.ask(12)) == 12
    learner.release().run(lambda p: random.random() < ndtr(p["dose"] - 4), 120, batch_size=12)
    assert (learner.history_["dose"].isin([3, 4]).mean() > 0.5) == (method == "auto")
    assert learner.suspects()["chance"].max() == 0
    assert s2learn.plot.lattice(learner, Figure()).get_yticks().tolist() == [0, 0.5, 1]
