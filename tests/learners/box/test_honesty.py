"""The default in a box says when it may be wrong, and keeps its bearings in awkward cases."""

import zlib

import numpy as np
import pytest

from s2learn import Integer, LatticeActiveClassifier
from s2learn.experiments import BOUNDARIES, Boundary, noisy

DISC = BOUNDARIES["disc"]
STRIPES = Boundary(2, lambda X: (X[:, 0] > 0.7) | (X[:, 0] < 0.35))
POINTS = np.random.default_rng(99).random((40_000, 2))


def auto(bounds=2, seed=0, **options):
    return LatticeActiveClassifier(bounds, random_state=seed, **options)


def error(learner, shape):
    return 1 - learner.score(POINTS, shape(POINTS))


def ball(centre, radius):
    return Boundary(len(centre), lambda X: np.linalg.norm(X - centre, axis=1) < radius)


def after_a_cluster(count):
    earlier = [0.6, 0.4] + 0.2 * np.random.default_rng(0).random((count, 2))
    return auto().tell(earlier, STRIPES(earlier))


def repeating(shape, decimals, seed):
    """Wrong at a tenth of all points, once they are rounded."""
    return lambda x: shape(x) ^ (zlib.crc32(x.round(decimals).tobytes(), seed) % 10 == 0)


def test_doubt_grows_away_from_the_answers():
    learner = after_a_cluster(300)
    sure = learner.predict_proba([[0.62, 0.5], [0.45, 0.5], [0.05, 0.5]]).max(axis=1)
    assert sure[0] > 0.999 > sure[1] > 0.8 > sure[2]
    assert 1 / 3 < learner.estimate_error() / error(learner, STRIPES) < 3
    assert error(learner.run(STRIPES, 2000, tolerance=0.01), STRIPES) < 0.01


def test_clustered_earlier_data_do_not_hold_it_back():
    assert error(after_a_cluster(2000).run(STRIPES, 2150), STRIPES) < 5e-4


def test_released_asks_count_for_nothing():
    island = ball([0.3, 0.8], 0.07)
    shape = Boundary(2, lambda X: island(X) | (X[:, 1] < 0.3))
    for seed in range(5):
        learner = auto(seed=seed)
        learner.ask(300)
        assert learner.release().run(shape, 200).predict([0.3, 0.8])[0]


def test_where_the_oracle_fails_it_stays_in_doubt():
    learner = auto().run(lambda x: None if x[0] > 0.55 else DISC(x), 500, tolerance=0.002)
    assert len(learner.history_) == 500
    assert learner.predict_proba([0.95, 0.5]).max() < 0.95


def test_the_exact_disc_stops_in_good_time():
    learner = auto().run(DISC, 1000, tolerance=0.005)
    assert len(learner.history_) <= 300
    assert error(learner, DISC) < 0.005


def test_a_run_that_has_stopped_does_not_start_again(tmp_path):
    oracle, lengths = noisy(DISC, 0.1, random_state=0), set()
    for _ in range(4):
        with auto(journal=tmp_path / "run.db") as learner:
            lengths.add(len(learner.run(oracle, 1000, tolerance=0.02, batch_size=16).history_))
    assert len(lengths) == 1


@pytest.mark.parametrize("noise", [0, 0.1])
def test_a_run_does_not_stop_with_an_island_unmet(noise):
    for seed in range(6):
        island = ball(np.random.default_rng(seed).uniform(0.1, 0.9, 2), 0.08)
        oracle = noisy(island, noise, [False, True], seed)
        learner = auto(seed=seed).run(oracle, 1500, tolerance=0.005, vectorized=True)
        assert len(learner.history_) < 1500
        assert error(learner, island) < 0.005


@pytest.mark.parametrize("noise", [None, 0.1])
@pytest.mark.parametrize("decimals", [3, 6])
def test_errors_that_repeat_are_still_noise(decimals, noise):
    learners = [auto(seed=s, noise=noise).run(repeating(DISC, decimals, s), 400) for s in range(3)]
    assert max(error(learner, DISC) for learner in learners) < 0.006
    assert min(learner.noise_ for learner in learners) > 0.05


def test_noise_is_found_in_a_box_of_integers():
    shape = Boundary(2, lambda X: DISC((X + 0.5) / 100))
    grid = np.indices((100, 100)).reshape(2, -1).T
    for seed in range(4):
        learner = auto([Integer(0, 99)] * 2, seed)
        learner.run(noisy(shape, 0.1, random_state=seed), 300, vectorized=True)
        assert learner.score(grid, shape(grid)) > 0.985


def test_a_finished_grid_has_no_error():
    assert auto([Integer(0, 14)] * 2).run(lambda x: x @ x < 120, 1000).estimate_error() < 1e-12


def test_a_stated_noise_fills_the_budget_though_the_answers_never_vary():
    assert len(auto([Integer(0, 9)], noise=0.2).run(lambda x: x[0] > 4, 80).history_) == 80


def test_repeated_rows_do_not_switch_noise_off():
    labels = noisy(DISC, 0.1, random_state=1)(POINTS[:1000])
    rows = [0, 1, 2, 3, *range(1000)]
    assert error(auto().tell(POINTS[rows], labels[rows]), DISC) < 0.02


def test_checks_are_named_as_repeats():
    learner, oracle, repeats = auto(), noisy(DISC, 0.2, random_state=0), 0
    for _ in range(60):
        earlier, [x] = learner.history_[["x0", "x1"]].to_numpy(), learner.ask()
        repeats += len(learner.repeats_)
        assert len(learner.repeats_) == (abs(earlier - x).max(axis=1) < 1e-8).any()
        learner.tell(x, oracle(x))
    assert repeats > 0


def test_a_rare_class_is_traced_in_many_dimensions():
    inside = ball([0.4, 0.6, 0.5], 0.106)
    learner = auto(10).tell([0.4, 0.6, 0.5, *[0.45] * 7], True)
    learner.run(lambda X: inside(X[:, :3]), 400, vectorized=True)
    points = np.random.default_rng(0).random((100_000, 10))
    assert learner.predict(points[inside(points[:, :3])]).mean() > 0.8
