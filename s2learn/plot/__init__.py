"""Pictures of learners and experiments. Each draws on the Matplotlib Axes given, or a new one."""

from s2learn.plot.animation import animate
from s2learn.plot.box import lattice, probability, slices, values
from s2learn.plot.network import doubt, graph
from s2learn.plot.progress import progress
from s2learn.plot.results import curves
from s2learn.plot.solid import surfaces

__all__ = [
    "animate",
    "curves",
    "doubt",
    "graph",
    "lattice",
    "probability",
    "progress",
    "slices",
    "surfaces",
    "values",
]
