"""Limit states from the literature. Failure is g ≤ 0. The first three played a part in tuning."""

import numpy as np
from scipy import stats

NORMAL = stats.norm()


def lognormal(mean, deviation):
    spread = np.sqrt(np.log1p((deviation / mean) ** 2))
    return stats.lognorm(spread, scale=mean * np.exp(-(spread**2) / 2))


def four_branch(a, b):
    return np.minimum(3 + 0.1 * (a - b) ** 2 - abs(a + b) / 2**0.5, 6 / 2**0.5 - abs(a - b))


def oscillator(m, c1, c2, r, force, time):
    return 3 * r - abs(2 * force / (c1 + c2) * np.sin(time / 2 * np.sqrt((c1 + c2) / m)))


def hat(a, b):
    return 0.5 * (a - 2) ** 2 - 1.5 * (b - 5) ** 3 - 3


def shaft(strength, span, load, moment, torque):
    bending = span * load / 4000 + moment
    return strength - 32 / (np.pi * 39**3) * 1000 * np.hypot(bending, torque)


# Each has its limit state, inputs and budget.
PROBLEMS = {
    "four-branch": (four_branch, [NORMAL] * 2, 63),
    "oscillator": (
        oscillator,
        [
            stats.norm(*each)
            for each in [(1, 0.05), (1, 0.1), (0.1, 0.01), (0.5, 0.05), (1, 0.2), (1, 0.2)]
        ],
        30,
    ),
    "hat": (hat, [NORMAL] * 2, 20),
    "convex": (lambda a, b: 0.1 * (a - b) ** 2 - (a + b) / 2**0.5 + 2.5, [NORMAL] * 2, 20),
    "sine": (
        lambda a, b: np.sin(2.5 * a) + 2 - (a**2 + 4) * (b - 1) / 20,
        [stats.norm(1.5), stats.norm(2.5)],
        40,
    ),
    "cubic": (lambda a, b: a**3 + b**3 - 18, [stats.norm(10, 5), stats.norm(9.9, 5)], 25),
    "cantilever": (
        lambda w, h: 6000 / 325 - 1.5 * w * 1e-6 * 6000**4 / (2.6e4 * h**3),
        [stats.norm(1000, 200), stats.norm(250, 37.5)],
        20,
    ),
    "axial beam": (
        lambda r, f: r - f / (100 * np.pi),
        [lognormal(300, 30), stats.norm(75_000, 5000)],
        20,
    ),
    "shaft": (
        shaft,
        [
            stats.uniform(70, 10),
            stats.norm(400, 1),
            stats.gumbel_r(1342, 273),
            stats.norm(0, 10),
            stats.norm(250, 35),
        ],
        40,
    ),
    "frame": (
        lambda a, b, c, d, e, f: a + 2 * b + 2 * c + d - 5 * e - 5 * f,
        [lognormal(120, 12)] * 4 + [lognormal(50, 10), lognormal(40, 8)],
        40,
    ),
}


def probability(limit_state, inputs):
    """By 2²³ Sobol points, whose normal scores are drawn half as wide again and weighted."""
    draws, total = stats.qmc.Sobol(len(inputs), rng=0), 0
    for _ in range(8):
        scores = 1.5 * NORMAL.ppf(draws.random(2**20)).clip(-4, 4).T
        weights = np.prod(1.5 * np.exp(scores**2 * (1 / 1.5**2 - 1) / 2), axis=0)
        values = [each.ppf(NORMAL.cdf(z)) for each, z in zip(inputs, scores, strict=True)]
        total += np.mean(weights * (limit_state(*values) <= 0)) / 8
    return total
