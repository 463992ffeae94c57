"""Turns a field's scores into chances that match how often they prove right.

A class's odds are (1 + score / SCORE_SCALE) ** sharpness. A share of the nodes, the scatter,
ignores the graph and has any class. Both numbers are inferred from the told nodes, each scored
without its label.

The constants were fitted to runs on the development graphs of benchmarks/graph_honesty.py.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, softmax

from s2learn._types import Array, Floats, Ints

FOLDS = 10
SAMPLE_SIZE = 5000  # of nodes, told or not; more would not move the fit
SCORE_SCALE = 0.0015  # below this, a score says little more than none
# A node's scores add up to about 1 among labels, and to 0 far from them. Below this total, which is
# a little less than one label gives its own node, its class is more and more anyone's guess.
REACHED_TOTAL = 0.6
MOST_REMOTENESS = 0.99  # so that the scores still order the classes
# Classes yet to be seen have a score of zero. There are this many, and more for each class that has
# been seen only once, as in Good and Turing's estimate.
UNSEEN_CLASSES, UNSEEN_PER_RARITY = 0.36, 0.31
# The prior is normal in log sharpness and logit scatter: each pair is a mean and a deviation.
LOG_SHARPNESS, LOGIT_SCATTER = (1.2, 0.97), (-7.7, 3.8)
COUPLING = 2.4  # deviations less of scatter for one more of sharpness: clean graphs have both
TRUST_BY_VARIANCE = -0.23  # of log sharpness, for the log of the field's variance at the node
LEAST_VARIANCE = 0.01

# The posterior is held on a grid, with a row for each sharpness and a column for each scatter.
_ROWS, _COLUMNS = np.linspace(-2.5, 2.5, 21), np.linspace(-2.5, 2.5, 37)  # in deviations
_LOG_SHARPNESSES = LOG_SHARPNESS[0] + LOG_SHARPNESS[1] * _ROWS
_SCATTERS = expit(LOGIT_SCATTER[0] + LOGIT_SCATTER[1] * _COLUMNS)
_FITTED_PRIOR = softmax(-(_ROWS[:, None] ** 2 + (_COLUMNS + COUPLING * _ROWS[:, None]) ** 2) / 2)
# In the scatter, these are Beta(1, 1), which is flat, and Beta(3, 3), which expects a great deal.
_WARY_PRIOR, _ODD_PRIOR = (
    softmax(-(_ROWS[:, None] ** 2) / 2 + power * np.log(_SCATTERS * (1 - _SCATTERS)))
    for power in (1, 3)
)


@dataclass(frozen=True)
class Temper:
    """What sets one kind of model apart.

    Attributes
    ----------
    odd_share
        The share of the prior for cases unlike those fitted, with much scatter at any sharpness.
    hardness
        A node that was asked for being doubtful is harder than another with the same scores. This
        is its loss of log sharpness, for each unit by which told nodes rank below others in margin.
    hardening
        That grows as this power of the labels a class has, since the first only cover the graph.
    """

    odd_share: float
    hardness: float
    hardening: float


FIELD = Temper(0.4, 0.16, 0.35)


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

    def __setitem__(self, rows: Array, opinions: "Opinions") -> None:
        self.scores[rows], self.trust[rows] = opinions.scores, opinions.trust

    def margins(self) -> Floats:
        ordered = np.sort(np.pad(self.scores, [(0, 0), (0, 2)]), axis=1)
        return np.asarray(ordered[:, -1] - ordered[:, -2])


def trust_by_variance(variances: Floats) -> Floats:
    return np.asarray(TRUST_BY_VARIANCE * np.log(variances + LEAST_VARIANCE))


def sample_of(nodes: Ints) -> Ints:
    return np.random.default_rng(0).permutation(nodes)[:SAMPLE_SIZE]


def folds(codes: Ints, count: int = FOLDS) -> Iterator[Ints]:
    """Rows to hold out together. Each class is spread evenly over them."""
    order = np.argsort(codes, kind="stable")
    return (order[start::count] for start in range(min(count, len(codes))))


def thinned(codes: Ints, most: int) -> Ints:
    """Up to this many rows, among which each class keeps its share."""
    return next(folds(codes, -(-len(codes) // most)))


class Calibration:
    """Fitted to the `held_out` opinions of told nodes, whose `codes` are wrong with chance `noise`.

    `untold` is a sample of the nodes to be predicted, and `counts` has the labels of each class.

    Confidence should be right on average, so its fit expects a typical graph. A bound on the error
    should hold on any graph, so its fit allows any scatter. Both see only whether the leading class
    was right. Doubting an answer turns on the other classes' chances, so that fit sees which class
    was told.
    """

    def __init__(
        self,
        held_out: Opinions,
        codes: Ints,
        untold: Opinions,
        counts: Ints,
        noise: float,
        temper: Temper = FIELD,
    ) -> None:
        self._unseen = UNSEEN_CLASSES + UNSEEN_PER_RARITY * int(np.sum(counts == 1))
        self._usual_trust = self._hardness = 0.0
        if len(untold.trust):
            self._usual_trust = float(untold.trust.mean())
        elif len(codes):
            self._usual_trust = float(held_out.trust.mean())
        if len(untold.trust) and len(codes):
            margins, own = np.sort(untold.margins()), held_out.margins()
            ranks = np.searchsorted(margins, own, "left") + np.searchsorted(margins, own, "right")
            lag = 0.5 - float(ranks.mean()) / (2 * len(margins))
            self._hardness = temper.hardness * lag * float(counts.mean()) ** temper.hardening

        rows = sample_of(np.arange(len(codes)))
        evidence, codes = held_out[rows], codes[rows]
        count, right = evidence.scores.shape[1], evidence.scores.argmax(axis=1) == codes

        def chances_told(followed: Floats) -> Floats:
            true = _scattered(followed, _SCATTERS[:, None], count)
            return np.asarray(true * (1 - noise) + (1 - true) * noise / max(count - 1, 1))

        by_leader, by_class = np.empty((2, *_WARY_PRIOR.shape))
        for row, log_sharpness in enumerate(_LOG_SHARPNESSES):
            followed = self._followed(evidence, log_sharpness - self._hardness)
            leading = chances_told(followed.max(axis=1))
            by_leader[row] = np.log(np.where(right, leading, 1 - leading)).sum(axis=1)
            by_class[row] = np.log(chances_told(followed[np.arange(len(codes)), codes])).sum(axis=1)
        typical = (1 - temper.odd_share) * _FITTED_PRIOR + temper.odd_share * _ODD_PRIOR
        self._for_confidence = softmax(by_leader + np.log(typical))
        self._for_bounds = softmax(by_leader + np.log(_WARY_PRIOR))
        self._for_answers = softmax(by_class + np.log(_WARY_PRIOR))

    @property
    def scatter(self) -> float:
        """The share of told nodes whose class ignores the graph."""
        return _means(self._for_answers)[1]

    def chances(self, opinions: Opinions) -> Floats:
        """A column a class. What a row lacks of 1 is the chance of a class not yet seen."""
        log_sharpness, scatter = _means(self._for_confidence)
        followed = self._followed(opinions, log_sharpness)
        return _scattered(followed, scatter, followed.shape[1])

    def held_out_chances(self, opinions: Opinions, scatter: float) -> Floats:
        """Likewise for told nodes."""
        followed = self._followed(opinions, _means(self._for_answers)[0] - self._hardness)
        return _scattered(followed, scatter, followed.shape[1])

    def error_margin(self, untold: Opinions, confidence: float) -> float:
        """How far the error on these nodes may be above what `chances` implies."""
        leading = [self._followed(untold, each).max(axis=1).mean() for each in _LOG_SHARPNESSES]
        errors = 1 - _scattered(np.array(leading)[:, None], _SCATTERS, untold.scores.shape[1])
        order = np.argsort(errors, axis=None)
        most = errors.flat[
            order[np.searchsorted(self._for_bounds.flat[order].cumsum(), confidence)]
        ]
        return max(float(most - 1 + self.chances(untold).max(axis=1).mean()), 0)

    def _followed(self, opinions: Opinions, log_sharpness: float) -> Floats:
        """The chances of nodes that follow the graph."""
        scores = np.maximum(opinions.scores, 0)
        remoteness = np.maximum(1 - scores.sum(axis=1, keepdims=True) / REACHED_TOTAL, 0) ** 2
        odds = np.log1p(scores / SCORE_SCALE, dtype=float)
        odds *= np.exp(log_sharpness + opinions.trust - self._usual_trust)[:, None]
        top = odds.max(axis=1, keepdims=True)
        np.exp(odds - top, out=odds)
        odds /= odds.sum(axis=1, keepdims=True) + self._unseen * np.exp(-top)
        return _scattered(odds, MOST_REMOTENESS * remoteness.astype(float), odds.shape[1])


def among_seen(chances: Floats) -> Floats:
    """Rows that add up to 1: the chance of an unseen class is shared out evenly, as plain doubt."""
    lack = np.maximum(1 - chances.sum(axis=1, keepdims=True), 0)
    return np.asarray(chances + lack / chances.shape[1])


def _means(posterior: Floats) -> tuple[float, float]:
    """Of the log sharpness and the scatter."""
    return float(posterior.sum(axis=1) @ _LOG_SHARPNESSES), float(posterior.sum(axis=0) @ _SCATTERS)


def _scattered(chances: Floats, scatter: Floats | float, class_count: int) -> Floats:
    return np.asarray(chances * (1 - scatter) + scatter / (class_count + 1))
