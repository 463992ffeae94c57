"""Turns a field's scores into chances that match how often they prove right.

A class's odds are (1 + score / SCORE_SCALE) ** sharpness. A share of the nodes, the scatter, ignores
the graph and has any class. Both numbers are inferred from told nodes, each scored without its label.

The constants were fitted to runs on the development graphs of benchmarks/graph_honesty.py.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from s2learn._types import Array, Floats, Ints

FOLDS = 10
MOST_EVIDENCE = 4000  # told nodes; more would not move the fit
SCORE_SCALE = 0.01  # below this, a score says little more than none
# Classes yet to be seen have a score of zero. There are this many, and more for each class that has
# been seen only once, as in Good and Turing's estimate.
UNSEEN_CLASSES, UNSEEN_PER_RARITY = 0.3, 0.35
# The prior is normal in log sharpness and logit scatter: each pair is a mean and a deviation.
LOG_SHARPNESS, LOGIT_SCATTER = (1.23, 0.87), (-6.75, 3.35)
COUPLING = 2.2  # deviations less of scatter for one more of sharpness: clean graphs have both
# A node that was asked for being doubtful is harder than another with the same scores. This is its
# loss of log sharpness, for each unit by which told nodes rank below the others in margin.
HARDNESS = 0.84
TRUST_BY_VARIANCE = -0.25  # of log sharpness, for the log of the field's variance at the node
LEAST_VARIANCE = 0.01


@dataclass(frozen=True)
class Opinions:
    """What a field makes of some nodes.

    `scores` has a column a class. `trust` is what else is known of each node, as a term of its log
    sharpness.
    """

    scores: Floats
    trust: Floats

    def __getitem__(self, rows: Array | slice) -> "Opinions":
        return Opinions(self.scores[rows], self.trust[rows])

    def margins(self) -> Floats:
        ordered = np.sort(np.pad(self.scores, [(0, 0), (0, 2)]), axis=1)
        return np.asarray(ordered[:, -1] - ordered[:, -2])


def trust_by_variance(variances: Floats) -> Floats:
    return np.asarray(TRUST_BY_VARIANCE * np.log(variances + LEAST_VARIANCE))


def folds(codes: Ints) -> Iterator[Ints]:
    """Rows to hold out together. Each class is spread evenly over them."""
    order = np.argsort(codes, kind="stable")
    return (order[start::FOLDS] for start in range(min(FOLDS, len(codes))))


class Calibration:
    """Fitted to the `held_out` opinions of told nodes, whose `codes` are wrong with chance `noise`.

    `untold` is a sample of the nodes to be predicted, and `rarities` counts the classes told once.
    """

    def __init__(
        self, held_out: Opinions, codes: Ints, untold: Opinions, rarities: int, noise: float
    ) -> None:
        self._unseen = UNSEEN_CLASSES + UNSEEN_PER_RARITY * rarities
        self._usual_trust = self._hardness = 0.0
        if len(untold.trust):
            self._usual_trust = float(untold.trust.mean())
        elif len(codes):
            self._usual_trust = float(held_out.trust.mean())
        if len(untold.trust) and len(codes):
            margins, own = np.sort(untold.margins()), held_out.margins()
            ranks = np.searchsorted(margins, own, "left") + np.searchsorted(margins, own, "right")
            self._hardness = HARDNESS * (0.5 - float(ranks.mean()) / (2 * len(margins)))

        first, second = np.linspace(-2.5, 2.5, 21), np.linspace(-2.5, 2.5, 13)  # in deviations
        self._log_sharpnesses = LOG_SHARPNESS[0] + LOG_SHARPNESS[1] * first
        self._scatters = expit(LOGIT_SCATTER[0] + LOGIT_SCATTER[1] * second)
        merits = -(first[:, None] ** 2 + (second + COUPLING * first[:, None]) ** 2) / 2
        rows = np.random.default_rng(0).permutation(len(codes))[:MOST_EVIDENCE]
        evidence = held_out[rows]
        right = evidence.scores.argmax(axis=1) == codes[rows]
        stray = noise / max(evidence.scores.shape[1] - 1, 1)
        for merit, log_sharpness in zip(merits, self._log_sharpnesses, strict=True):
            best = self._best_chances(evidence, log_sharpness - self._hardness)
            agrees = best * (1 - noise) + (1 - best) * stray
            merit += np.log(np.where(right, agrees, 1 - agrees)).sum(axis=1)
        posterior = np.exp(merits - merits.max())
        self._posterior = posterior / posterior.sum()
        self._log_sharpness = float(self._posterior.sum(axis=1) @ self._log_sharpnesses)
        self.scatter = float(self._posterior.sum(axis=0) @ self._scatters)

    def chances(self, opinions: Opinions) -> Floats:
        """A column a class. What a row lacks of 1 is the chance of a class not yet seen."""
        return _scattered(self._followed(opinions, self._log_sharpness), self.scatter)

    def held_out_chances(self, opinions: Opinions, scatter: float) -> Floats:
        """Likewise for told nodes."""
        return _scattered(self._followed(opinions, self._log_sharpness - self._hardness), scatter)

    def error_margin(self, untold: Opinions, confidence: float) -> float:
        """How far the error on these nodes may be above what `chances` implies."""
        errors = np.ravel(
            [1 - self._best_chances(untold, each).mean(axis=1) for each in self._log_sharpnesses]
        )
        order = np.argsort(errors)
        most = errors[order][np.searchsorted(self._posterior.ravel()[order].cumsum(), confidence)]
        return max(float(most - 1 + self.chances(untold).max(axis=1).mean()), 0)

    def _best_chances(self, opinions: Opinions, log_sharpness: float) -> Floats:
        """The leading class's chance, with a row for each scatter of the prior's grid."""
        best, scatters = self._followed(opinions, log_sharpness).max(axis=1), self._scatters[:, None]
        return np.asarray(best * (1 - scatters) + scatters / (opinions.scores.shape[1] + 1))

    def _followed(self, opinions: Opinions, log_sharpness: float) -> Floats:
        """The chances of nodes that follow the graph."""
        odds = np.log1p(np.maximum(opinions.scores, 0) / SCORE_SCALE, dtype=float)
        odds *= np.exp(log_sharpness + opinions.trust - self._usual_trust)[:, None]
        top = odds.max(axis=1, keepdims=True)
        np.exp(odds - top, out=odds)
        odds /= odds.sum(axis=1, keepdims=True) + self._unseen * np.exp(-top)
        return np.asarray(odds)


def among_seen(chances: Floats) -> Floats:
    """Rows that add up to 1: the chance of an unseen class is shared out evenly, as plain doubt."""
    lack = np.maximum(1 - chances.sum(axis=1, keepdims=True), 0)
    return np.asarray(chances + lack / chances.shape[1])


def _scattered(chances: Floats, scatter: float) -> Floats:
    return chances * (1 - scatter) + scatter / (chances.shape[1] + 1)
