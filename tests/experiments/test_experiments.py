import numpy as np
import pandas as pd
import pytest

from s2learn import experiments
from s2learn.experiments import BOUNDARIES, VolumeSample


@pytest.mark.parametrize(
    ("name", "volume"),
    [
        ("disc", np.pi * 0.3**2),
        ("square", 0.44**2),
        ("wavy", 0.5),
        ("ball3", np.pi * 0.35**3 / 0.75),
    ],
)
def test_the_test_points_measure_known_volumes(name, volume):
    shape = BOUNDARIES[name]
    sample = VolumeSample(shape, shape.dimension)
    assert sample.weights @ sample.labels == pytest.approx(volume, rel=0.01)


def test_the_test_points_measure_a_thin_shell():
    sample = VolumeSample(BOUNDARIES["disc"], 2)
    shell = abs(np.hypot(*(sample.points - 0.5).T) - 0.3) < 2e-5
    assert sample.weights @ shell == pytest.approx(2 * np.pi * 0.3 * 4e-5, rel=0.15)


def test_noise_picks_evenly_among_the_other_classes():
    oracle = experiments.noisy(lambda X: np.full(len(X), "b"), 0.3, ["c", "a", "b"], 0)
    shares = pd.Series(oracle(np.zeros((20_000, 2)))).value_counts(normalize=True)
    np.testing.assert_allclose(shares[["a", "b", "c"]], [0.15, 0.7, 0.15], atol=0.01)


def test_s2_falls_at_about_the_theorems_rate():
    results = experiments.excess_risk(
        BOUNDARIES["disc"], [1e4, 1e5], noise=0.1, methods=["s2"], seeds=2
    )
    np.testing.assert_allclose(results["excess_risk"], 0.8 * results["error"])
    assert experiments.slopes(results)["slope"].item() < -0.8


def test_the_passive_learner_averages_out_noise_that_varies():
    results = experiments.excess_risk(
        lambda X: X[:, 0] > 0.5,
        [2000],
        dimension=1,
        noise=lambda X: 0.4 * X[:, 0],
        methods=["passive", "random"],
        seeds=1,
    )
    assert (results["error"] < 0.04).all()
    assert (results["excess_risk"] < results["error"]).all()


def test_bands_and_slopes():
    results = pd.DataFrame({"method": "m", "answers": [100, 100, 1, 1], "error": [0.1, 0.3, 1, 3]})
    np.testing.assert_allclose(experiments.summarize(results)["high"], [14.706, 1.4706], rtol=1e-4)
    assert experiments.slopes(results, y="error")["slope"].item() == pytest.approx(-0.5)
    assert experiments.theorem_rate(np.e, 3) == pytest.approx(np.e**-0.5)
