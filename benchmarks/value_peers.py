"""What users with a number would otherwise pick: a stock Gaussian process, and AK-MCS."""

import warnings
from types import SimpleNamespace

import numpy as np
from scipy.stats import qmc
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern

warnings.filterwarnings("ignore", module="sklearn|scipy|value_peers")


class Kriging:
    """With a length for each axis, tuned each time that the answers have grown by a fifth."""

    def __init__(self, dimension, nu):
        self.first = ConstantKernel(1, (1e-3, 1e6)) * Matern([0.5] * dimension, (1e-2, 1e3), nu=nu)
        self.kernel, self.tuned_at = self.first, 0

    def fit(self, points, values, jitter=1e-10):
        finite = values[np.isfinite(values)]
        values = values.clip(finite.min(), finite.max())
        options = {"alpha": jitter, "normalize_y": True}
        try:
            if len(points) >= 1.2 * self.tuned_at:
                starts = [GaussianProcessRegressor(k, **options) for k in (self.kernel, self.first)]
                fits = [start.fit(points, values) for start in starts]
                self.kernel = max(fits, key=lambda fit: fit.log_marginal_likelihood_value_).kernel_
                self.tuned_at = len(points)
            model = GaussianProcessRegressor(self.kernel, optimizer=None, **options)
            return model.fit(points, values)
        except np.linalg.LinAlgError:
            return self.fit(points, values, 100 * jitter)


def straddle(function, dimension, budgets, seed, nu):
    """The rule of Bryan et al. (2005): ask where 1.96 deviations most exceed |mean|."""
    random, kriging = np.random.default_rng(seed), Kriging(dimension, nu)
    points = qmc.Sobol(dimension, rng=seed).random(max(10, 2 * dimension))
    for budget in budgets:
        while (model := kriging.fit(points, function(points))) and len(points) < budget:
            candidates = random.random((1500, dimension))
            mean, deviation = model.predict(candidates, return_std=True)
            points = np.vstack([points, candidates[np.argmax(1.96 * deviation - abs(mean))]])
        yield SimpleNamespace(predict=lambda x, model=model: model.predict(x) > 0)


def ak_mcs(limit_state, inputs, budget, seed, population):
    """Echard, Gayton and Lemaire (2011): ask at the least sure member of a population."""
    random = np.random.default_rng(seed)
    members = np.column_stack([each.rvs(population, random_state=random) for each in inputs])
    scaled, asked = (members - members.mean(axis=0)) / members.std(axis=0) / 6, list(range(12))
    kriging = Kriging(len(inputs), np.inf)
    while True:
        model = kriging.fit(scaled[asked], limit_state(*members[asked].T))
        mean, deviation = model.predict(scaled, return_std=True)
        if len(asked) == budget:
            return np.mean(mean <= 0)
        sureness = abs(mean) / (deviation + 1e-300)
        sureness[asked] = np.inf
        asked.append(sureness.argmin())
