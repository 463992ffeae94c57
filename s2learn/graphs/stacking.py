"""Weighs several models by how well they predict answers that they were not shown."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from s2learn._types import Floats, Ints

USUAL_SHARPNESS = 6.0  # the sum of the weights
PRIOR_DEVIATION = 1.0  # of the log of each


def stack(held_out: Floats, codes: Ints, priors: Floats) -> tuple[Floats, float]:
    """The likeliest weights w, and their loss, if the chances are softmax(Σ wₑ · scoresₑ).

    `held_out` has shape (models, answers, classes), and `priors` has each model's usual share.
    """
    telling = np.bincount(codes)[codes] > 1  # no model can predict the only answer of a class
    held_out, codes = held_out[:, telling], codes[telling]
    truth = codes[:, None] == np.arange(held_out.shape[2])
    usual = np.log(USUAL_SHARPNESS * priors / priors.sum())

    def loss(logs: Floats) -> tuple[float, Floats]:
        weights, excess = np.exp(logs), (logs - usual) / PRIOR_DEVIATION
        log_chances = log_softmax(np.tensordot(weights, held_out, 1), axis=1)
        slopes = weights * np.tensordot(held_out, np.exp(log_chances) - truth, 2)
        value = excess @ excess / 2 - np.sum(log_chances, where=truth)
        return value, slopes + excess / PRIOR_DEVIATION

    best = minimize(loss, usual, jac=True, method="L-BFGS-B", bounds=[(-10, 10)] * len(usual))
    return np.exp(best.x), float(best.fun)


def kernel_ridge(gram: Floats, targets: Floats, noise: float) -> tuple[Floats, Floats]:
    """Its weights, and what it makes of each row without it (Rasmussen and Williams, 5.12)."""
    inverse = np.linalg.inv(gram + noise * np.eye(len(gram)))
    weights = inverse @ targets
    return weights, targets - weights / inverse.diagonal()[:, None]
