"""Experiments that measure the learners. Each returns a DataFrame with a row for each run."""

from s2learn.experiments.boundaries import BOUNDARIES, Boundary
from s2learn.experiments.bounds import mistake_bounds
from s2learn.experiments.labelling import compare_on_graph
from s2learn.experiments.risk import excess_risk, noisy, theorem_rate
from s2learn.experiments.statistics import slopes, summarize
from s2learn.experiments.streams import (
    parameter_sweep,
    rank_sweep,
    stream_curves,
    stream_table,
    tuned_samplers,
)
from s2learn.experiments.volume import VolumeSample

__all__ = [
    "BOUNDARIES",
    "Boundary",
    "VolumeSample",
    "compare_on_graph",
    "excess_risk",
    "mistake_bounds",
    "noisy",
    "parameter_sweep",
    "rank_sweep",
    "slopes",
    "stream_curves",
    "stream_table",
    "summarize",
    "theorem_rate",
    "tuned_samplers",
]
