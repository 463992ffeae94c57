import numpy as np
import pytest
from scipy.spatial import KDTree

from s2learn import Integer, LatticeActiveClassifier
from s2learn.experiments import BOUNDARIES, Boundary, VolumeSample, noisy

DISC, WAVY = BOUNDARIES["disc"], BOUNDARIES["wavy"]


def auto(bounds=2, seed=0, **options):
    return LatticeActiveClassifier(bounds, random_state=seed, **options)


def error(learner, shape):
    return VolumeSample(shape, shape.dimension, 2**14).error(learner)


@pytest.mark.parametrize(
    ("name", "noise", "percent"),
    [
        ("disc", 0, 0.001),
        ("square", 0, 0.16),
        ("wavy", 0, 1.3),
        ("mandelbrot", 0, 3),
        ("ball3", 0, 0.005),
        ("ball6", 0, 0.8),
        ("disc", 0.1, 0.02),
        ("wavy", 0.2, 7),
    ],
)
def test_its_error_at_300_answers_is_within_twice_the_benchmarks(name, noise, percent):
    shape = BOUNDARIES[name]
    learners = [
        auto(shape.dimension, seed).run(
            noisy(shape, noise, random_state=seed), 300, vectorized=True
        )
        for seed in range(5)
    ]
    assert 100 * np.median([error(learner, shape) for learner in learners]) < percent
    assert np.mean([learner.noise_ for learner in learners]) == pytest.approx(noise, abs=0.07)


@pytest.mark.usefixtures("instruction_set")
def test_every_instruction_set_traces_a_disc():
    assert error(auto().run(DISC, 200), DISC) < 3e-5


def test_exact_answers_cost_few_checks_and_no_point_twice():
    learner = auto().run(DISC, 2000)
    points = learner.history_[["x0", "x1"]].to_numpy()
    gaps = KDTree(points).query(points, k=[2])[0]
    assert gaps.min() > 0
    assert np.sum(gaps < 1e-8) / 2 <= 12
    assert learner.noise_ == 0
    assert error(learner, DISC) < 5e-5


def test_noise_that_grows_towards_the_boundary():
    random = np.random.default_rng(0)
    learner = auto().run(lambda x: np.hypot(*(x - 0.5)) + random.normal(0, 0.02) < 0.3, 1000)
    assert error(learner, DISC) < 0.01
    assert 1 / 3 < learner.estimate_error() / error(learner, DISC) < 3


def test_a_stated_noise_is_used():
    points = np.random.default_rng(0).random((300, 2))
    labels = points[:, 0] > 0.5
    points[0], labels[0] = [0.9, 0.5], False
    predictions = [auto(noise=p).fit(points, labels).predict(points[0])[0] for p in (0, 0.1)]
    assert predictions == [False, True]


@pytest.mark.parametrize("count", [1000, 21_000])
def test_noise_is_found_in_a_table_of_earlier_answers(count):
    points = np.random.default_rng(0).random((count, 2))
    learner = auto().fit(points, noisy(DISC, 0.1, random_state=1)(points))
    assert learner.noise_ == pytest.approx(0.1, abs=0.03)
    assert error(learner, DISC) < 0.9 / np.sqrt(count)


def test_islands_and_late_classes_are_found():
    def labelling(X):
        islands = [np.hypot(*(X - centre).T) < 0.04 for centre in ([0.2, 0.7], [0.8, 0.85])]
        return np.select(islands, ["low", "rare"], np.where(X[:, 1] < 0.3, "low", "high"))

    learner = auto().run(Boundary(2, labelling), 1200)
    assert learner.classes_.tolist() == ["high", "low", "rare"]
    assert error(learner, Boundary(2, labelling)) < 3e-4


def test_many_classes():
    centres = np.random.default_rng(1).random((9, 2))
    cells = Boundary(2, lambda X: KDTree(centres).query(X)[1])
    learner = auto().run(cells, 600)
    assert error(learner, cells) < 0.003
    points = np.random.default_rng(0).random((5000, 2))
    assert (learner.predict_proba(points).argmax(axis=1) == learner.predict(points)).all()


def test_a_line_is_resolved_and_then_explored():
    learner = auto(1).run(lambda x: x[0] > 0.123456789, 600)
    assert learner.boundary().item() == pytest.approx(0.123456789, abs=1e-6)
    assert learner.largest_gap() < 0.005


def test_ten_dimensions():
    plane = Boundary(10, lambda X: X[:, 2] + X[:, 7] ** 2 > 0.8)
    assert error(auto(10).run(plane, 200), plane) < 0.02


def test_batches_spread_along_the_boundary():
    learner = auto().run(WAVY, 80)
    first, second = learner.ask(16), learner.ask(16)
    assert np.median(KDTree(first).query(second)[0]) > 0.02
    batched, single = (
        np.mean([error(auto(seed=s).run(WAVY, budget, batch_size=size), WAVY) for s in range(6)])
        for budget, size in [(150, 16), (100, None)]
    )
    assert batched < single


def test_a_region_of_failures_does_not_eat_the_budget():
    learner = auto().run(lambda x: None if x[0] > 0.7 else DISC(x), 400)
    assert learner.history_["label"].isna().mean() < 0.25
    points = np.random.default_rng(0).random((20_000, 2)) * [0.69, 1]
    assert learner.score(points, DISC(points)) > 0.999


def test_stray_failures_do_not_block_the_boundary():
    random = np.random.default_rng(0)
    learner = auto(1).run(lambda x: None if random.random() < 0.3 else x[0] > 0.3, 150)
    assert learner.boundary().item() == pytest.approx(0.3, abs=1e-4)


def test_an_integer_threshold_is_found_exactly():
    learner = auto({"n": Integer(0, 10_000)}).run(lambda p: p["n"] >= 6180, 60)
    assert learner.predict([6179, 6180]).tolist() == [False, True]
    assert learner.cut_edges_.tolist() in ([[[6179], [6180]]], [[[6180], [6179]]])


@pytest.mark.parametrize("method", ["auto", "s2", "random"])
def test_the_estimated_error_is_near_the_truth(method):
    learners = [auto(method=method, seed=seed).run(WAVY, 400) for seed in range(5)]
    assert 1 / 3 < np.median([one.estimate_error() / error(one, WAVY) for one in learners]) < 3


def test_probabilities_are_honest():
    points = np.random.default_rng(0).random((40_000, 2))
    doubts, wrong = [], []
    for seed in range(6):
        learner = auto(seed=seed).run(WAVY, 250)
        doubts.append(1 - learner.predict_proba(points).max(axis=1))
        wrong.append(learner.predict(points) != WAVY(points))
    doubts, wrong = np.concatenate(doubts), np.concatenate(wrong)
    for low, high in [(0, 0.02), (0.02, 0.2), (0.2, 0.5)]:
        band = (doubts >= low) & (doubts < high)
        assert wrong[band].mean() == pytest.approx(
            doubts[band].mean(), abs=0.005 + 0.6 * low + 0.3 * high
        )


def test_tolerance_stops_the_run():
    learner = auto().run(WAVY, 5000, tolerance=0.002)
    assert len(learner.history_) < 1500  # about 700 of them rule out islands
    assert error(learner, WAVY) < 0.002
    assert len(auto().run(lambda _: 0, 5000, tolerance=0.01).history_) >= 98
    with pytest.raises(ValueError, match="tolerance"):
        learner.run(WAVY, 5000, tolerance=0)


def test_largest_gap():
    corners = [[0, 0], [0, 10], [2, 0], [2, 10]]
    learner = auto([(0, 2), (0, 10)]).tell(corners, [0] * 4)
    assert learner.largest_gap() == pytest.approx(0.5**0.5, rel=0.01)
    assert learner.tell([1, 5], 0).largest_gap() == pytest.approx(0.5, rel=0.01)


def test_the_model_depends_on_the_answers_alone():
    learner = auto().run(noisy(WAVY, 0.1, random_state=0), 400, vectorized=True, batch_size=3)
    refitted = auto(seed=9).fit(learner.history_, learner.history_["label"])
    points = np.random.default_rng(0).random((2000, 2))
    np.testing.assert_array_equal(refitted.predict_proba(points), learner.predict_proba(points))


@pytest.mark.parametrize("noise", [None, 0, 0.3])
def test_degenerate_answers_give_finite_predictions(noise):
    random = np.random.default_rng(0)
    clump = 0.5 + random.normal(0, 1e-13, (150, 2))
    points = np.vstack([np.full((150, 2), 0.25), clump, np.linspace([0, 0], [1, 0], 150)])
    learner = auto(noise=noise).fit(points, random.integers(3, size=450))
    np.testing.assert_allclose(learner.predict_proba(learner.ask(50)).sum(axis=1), 1)


@pytest.mark.parametrize("seed", range(6))
def test_a_lone_island_is_not_taken_for_noise(seed):
    island = Boundary(2, lambda X: np.hypot(*(X - 0.6).T) < 0.12)
    learner = auto(seed=seed).run(island, 400, tolerance=0.01)
    assert error(learner, island) < 0.01
    assert learner.noise_ == 0


def test_it_does_not_settle_on_a_wrong_boundary_when_answers_there_are_coin_flips():
    shape, ratios = Boundary(2, lambda X: X[:, 0] + X[:, 1] ** 2 > 0.8), []
    for seed in range(8):
        rate = lambda X: 0.5 * np.exp(-abs(X[:, 0] + X[:, 1] ** 2 - 0.8) / 0.05)  # noqa: E731
        learner = auto(seed=seed).run(noisy(shape, rate, random_state=seed), 500, vectorized=True)
        ratios.append(error(learner, shape) / learner.estimate_error())
    assert max(ratios) < 10
    assert np.median(ratios) < 3
