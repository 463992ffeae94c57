"""Volumes, crossings, importances and the boundary between two classes; and the balanced goal."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.exceptions import NotFittedError
from sklearn.metrics import balanced_accuracy_score, f1_score

from s2learn import Choice, LatticeActiveClassifier, Share, Step

SQUARE = {"x": (0, 1), "y": (0, 1)}


def learner_of(bounds=SQUARE, seed=0, **options):
    return LatticeActiveClassifier(bounds, random_state=seed, **options)


def bands(p):
    return "low" if p["y"] < 0.2 + 0.2 * p["x"] else "mid" if p["y"] < 0.7 else "top"


def test_volumes_and_crossings_cover_the_truth():
    volumes, crossings = [], []
    for seed in range(10):
        learner = learner_of(seed=seed).run(bands, 50)
        volumes.append(learner.volumes().assign(truth=[0.3, 0.4, 0.3]))
        crossings.append(learner.crossings("y", {"x": 0.5}).assign(truth=[0.3, 0.7]))
    assert volumes[0].index.tolist() == ["low", "mid", "top"]
    assert list(crossings[0]) == ["y", "low", "high", "below", "above", "truth"]
    assert crossings[0][["below", "above"]].to_numpy().tolist() == [["low", "mid"], ["mid", "top"]]
    for table in map(pd.concat, (volumes, crossings)):
        assert table["truth"].between(table["low"], table["high"]).mean() >= 0.9
        assert (table["high"] - table["low"]).median() < 0.04
    narrow = learner.volumes(confidence=0.5)
    assert (narrow["high"] - narrow["low"] < volumes[-1]["high"] - volumes[-1]["low"]).all()


@pytest.mark.parametrize("truth", [0.2, 3e-5, 2e-7])
def test_a_small_probability_is_found_from_signs(truth):
    load, strength = stats.lognorm(0.25), stats.lognorm(0.1)
    margin = np.exp(stats.norm.isf(truth) * np.hypot(0.25, 0.1))
    learner = learner_of([load, strength]).run(lambda x: x[0] > margin * x[1], 120)
    share, low, high = learner.volumes().loc[True]
    assert share == pytest.approx(truth, rel=0.05)
    assert 0.7 * truth < low < truth < high < 1.3 * truth


def test_a_speck_is_measured():
    radius, random = np.sqrt(1e-6 / np.pi), np.random.default_rng(0)
    points = 0.4 + radius * random.normal(size=(300, 2)) * np.geomspace(0.5, 500, 300)[:, None]
    points = points.clip(0, 1)

    def inside(x):
        return np.linalg.norm(x - 0.4, axis=-1) < radius

    learner = learner_of(2, noise=0, goal="balanced").tell(points, inside(points)).run(inside, 500)
    assert learner.volumes()["share"][True] == pytest.approx(1e-6, rel=0.2)


def test_volumes_cover_the_allowed_part_of_a_mixture():
    learner = learner_of(dict.fromkeys("abc", Share()), allowed="a < 0.5")
    share = learner.run(lambda p: p["b"] > 0.5, 60).volumes()["share"][True]
    assert share == pytest.approx(1 / 3, abs=0.005)
    assert learner.crossings("b", {"a": 0.2})["b"].tolist() == pytest.approx([0.5], abs=0.01)
    assert learner.crossings("b", {"a": 0.1, "c": 0.3})["b"].item() == pytest.approx(0.5, abs=0.01)
    assert learner.importances_["b"] > 0.75
    [line] = learner.boundary()
    np.testing.assert_allclose(line["b"], 0.5, atol=0.02)
    assert learner.allows(line).all()


def test_importances_find_the_axes_that_matter():
    bounds = SQUARE | {"idle": (0, 1), "c": Choice("A", "B"), "fixed": (1, 1)}
    learner = learner_of(bounds).run(
        lambda p: p["x"] + p["y"] / 3 > 0.6 + 0.1 * (p["c"] == "A"), 150
    )
    first, second = np.random.default_rng(0).random((2, 5, 100_000))
    above = [
        (x[0] + x[1] / 3 > 0.6 + 0.1 * (x[3] < 0.5))
        for x in [first, *(np.where(np.arange(5)[:, None] == i, second, first) for i in range(5))]
    ]
    effects = np.mean(above[1:] != above[0], axis=1)
    assert learner.importances_.index.tolist() == list(bounds)
    np.testing.assert_allclose(learner.importances_, effects / effects.sum(), atol=0.03)


@pytest.mark.parametrize(
    "bounds", [SQUARE, SQUARE | {"z": (0, 1)}, SQUARE | {"c": Choice("A", "B")}]
)
def test_the_boundary_between_two_classes(bounds):
    learner = learner_of(bounds).run(bands, 150)
    found = learner.boundary(between=("top", "mid"))
    points = pd.concat(found) if len(bounds) == 2 else found
    assert len(points) > 100
    np.testing.assert_allclose(points["y"], 0.7, atol=0.02)
    assert len(learner.boundary(between=("low", "top"))) == 0
    with pytest.raises(ValueError, match="two of the classes"):
        learner.boundary(between=("low", "high"))


def test_questions_that_cannot_be_answered():
    learner = learner_of(SQUARE | {"c": Choice("A", "B")})
    with pytest.raises(NotFittedError):
        learner.volumes()
    learner.tell([[0.5, 0.5, "A"]], ["only"])
    assert learner.volumes().loc["only"].tolist() == pytest.approx([1, 0, 1], abs=0.4)
    assert learner.importances_.sum() == pytest.approx(1)
    assert learner.crossings("x", {"y": 0, "c": "B"}).empty
    for axis, at, cause in [
        ("x", {"y": 0}, "give a value for c"),
        ("c", {"x": 0, "y": 0}, "has an order"),
        ("z", {}, "unknown axis"),
        ("x", {"y": 2, "c": "A"}, "not within the bounds"),
    ]:
        with pytest.raises(ValueError, match=cause):
            learner.crossings(axis, at)


def eutectic(x, y):
    """Large phases, a thin wedge, a sliver on a wall, and a speck where three meet."""
    rules = {
        "sliver": (x == 1) & (y > 0.3) & (y < 0.6),
        "speck": np.hypot(x - 0.6, y - 0.4) < 0.04,
        "solid": y < 0.4,
        "wedge": (x > 0.6) & (y < 0.4 + 0.15 * (x - 0.6)),
        "mush": y < 0.4 + 0.8 * (0.6 - x),
    }
    return np.select(list(rules.values()), list(rules), "liquid")


def test_the_balanced_goal_finds_and_draws_small_classes():
    axes = dict.fromkeys("xy", Step(0, 1, 0.02))
    grid = np.indices((51, 51)).reshape(2, -1).T / 50
    gaps = {}
    for goal in ("accuracy", "balanced"):
        learners = [
            learner_of(axes, seed, goal=goal).run(lambda p: eutectic(**p).item(), 80)
            for seed in range(48)  # a run's gap is set by whether it meets the speck
        ]
        scores = [
            f1_score(eutectic(*grid.T), each.predict(grid), average="macro") for each in learners
        ]
        gaps[goal] = 1 - np.mean(scores)
    assert gaps["balanced"] < 0.7 * gaps["accuracy"]
    history = learners[0].history_
    assert learners[0].score(history, history["label"]) == 1


@pytest.mark.parametrize("method", ["auto", "random"])
def test_the_balanced_goal_favours_a_small_class_in_predictions(method):
    random = np.random.default_rng(0)
    told, points = random.random((300, 2)), random.random((20_000, 2))
    labels = (np.hypot(*(told - 0.5).T) < 0.15) ^ (random.random(300) < 0.05)
    scores = []
    for goal in ("accuracy", "balanced"):
        learner = learner_of(2, goal=goal, method=method, noise=0.05).fit(told, labels)
        predicted = learner.predict(points)
        np.testing.assert_array_equal(predicted, learner.predict_proba(points).argmax(axis=1))
        scores.append(balanced_accuracy_score(np.hypot(*(points - 0.5).T) < 0.15, predicted))
    assert scores[1] > scores[0]


@pytest.mark.parametrize(
    "gap", [stats.uniform(9, 2), stats.beta(0.5, 3, 9, 2)], ids=["even", "beta"]
)
def test_an_input_with_bounds_is_learnt_to_its_ends(gap):
    learner = learner_of({"F": stats.norm(10, 2), "d": gap}).run(lambda p: p["F"] > p["d"] + 4, 80)
    for end in (9, 11):
        assert learner.crossings("F", {"d": end})["F"].item() == pytest.approx(end + 4, abs=0.3)
    truth = gap.expect(lambda d: stats.norm(10, 2).sf(d + 4))
    assert learner.volumes()["share"][True] == pytest.approx(truth, rel=0.02)


def test_a_trace_can_matter():
    bounds = dict.fromkeys("ABC", Share(total=100)) | {"t": Share(0, 0.5, step=0.05, total=100)}
    importances = learner_of(bounds).run(lambda p: p["C"] + 25 * p["t"] > 30, 80).importances_
    assert importances["C"] > importances["t"] > 0.1 > importances[["A", "B"]].sum()
