"""Find the boundary between classes with as few labels as possible."""

import importlib
import pkgutil
from types import ModuleType

# In a checkout this folder hides the installed package, which holds the compiled core.
__path__ = pkgutil.extend_path(__path__, __name__)

from s2learn.campaign.journal.file import JournalError
from s2learn.graphs.complexity import CutComplexity, cut_complexity
from s2learn.graphs.graph import Graph
from s2learn.graphs.neighbours import knn_graph
from s2learn.graphs.read import read_graph
from s2learn.graphs.spectrum import SpectralBasis, spectral_basis
from s2learn.learners.audit import Audit
from s2learn.learners.box.axes import Axis, Integer, Log, Step
from s2learn.learners.box.choice import Choice
from s2learn.learners.box.classifier import LatticeActiveClassifier
from s2learn.learners.box.mixture import Share
from s2learn.learners.graph.classifier import GraphActiveClassifier
from s2learn.learners.reopen import Learner, load
from s2learn.learners.sheets import Receipt
from s2learn.learners.stream.paper import AGS, CGS, COLA, GPA, OLLGC, SSLGC
from s2learn.learners.stream.selective import SelectiveSampler
from s2learn.learners.table.classifier import TableActiveClassifier

__version__ = "0.2.0"

__all__ = [
    "AGS",
    "CGS",
    "COLA",
    "GPA",
    "OLLGC",
    "SSLGC",
    "Audit",
    "Axis",
    "Choice",
    "CutComplexity",
    "Graph",
    "GraphActiveClassifier",
    "Integer",
    "JournalError",
    "LatticeActiveClassifier",
    "Learner",
    "Log",
    "Receipt",
    "SelectiveSampler",
    "Share",
    "SpectralBasis",
    "Step",
    "TableActiveClassifier",
    "cut_complexity",
    "knn_graph",
    "load",
    "read_graph",
    "spectral_basis",
]


def __getattr__(name: str) -> ModuleType:
    """These load on first use, which spares everyone else Matplotlib and the server."""
    if name in ("plot", "experiments", "web"):
        return importlib.import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
