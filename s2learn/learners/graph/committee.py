"""Several models of the same answers, each weighed by how well it predicts them."""

import numpy as np

from s2learn._blas import one_blas_thread
from s2learn._types import Floats
from s2learn.graphs.calibration import sample_of
from s2learn.graphs.stacking import stack
from s2learn.learners.graph.attributed import Attributed, Sample
from s2learn.learners.graph.experts import Expert, Lesson, experts_for

NEGLIGIBLE = 0.02  # a model with less than this share is left out
BOX_PRIOR = 0.5


class Committee(Expert):
    """Its scores are a weighted mean, and softmax(`sharpness` × scores) are its chances."""

    @one_blas_thread()
    def __init__(self, subject: Attributed, lesson: Lesson, box: Expert | None = None) -> None:
        experts = experts_for(subject, lesson) | ({"box": box} if box else {})
        priors = np.array([subject.priors.get(name, BOX_PRIOR) for name in experts])
        held_out = np.array([expert.held_out for expert in experts.values()])
        rows = sample_of(np.arange(len(lesson.codes)))
        weights = stack(held_out[:, rows], lesson.codes[rows], priors)[0]
        self.shares = dict(zip(experts, (weights / weights.sum()).tolist(), strict=True))

        counted = weights >= NEGLIGIBLE * weights.sum()
        self._experts = [e for e, counts in zip(experts.values(), counted, strict=True) if counts]
        self.sharpness = float(weights[counted].sum())
        self._weights = weights[counted] / self.sharpness
        self.held_out = np.tensordot(self._weights, held_out[counted], 1)

    @one_blas_thread()
    def scores(self, sample: Sample) -> Floats:
        each = np.array([expert.scores(sample) for expert in self._experts], np.float32)
        return np.tensordot(self._weights, each, 1)
