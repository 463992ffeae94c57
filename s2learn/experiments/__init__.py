"""Experiments that measure the learners. Each returns a DataFrame with a row for each run."""

from s2learn.experiments.boundaries import BOUNDARIES, Boundary
from s2learn.experiments.risk import excess_risk, noisy, theorem_rate
from s2learn.experiments.statistics import slopes, summarize
from s2learn.experiments.volume import VolumeSample

__all__ = [
    "BOUNDARIES",
    "Boundary",
    "VolumeSample",
    "excess_risk",
    "noisy",
    "slopes",
    "summarize",
    "theorem_rate",
]
