"""Graphs from users' files."""

from pathlib import Path

from s2learn._types import FilePath
from s2learn.graphs.graph import Graph
from s2learn.io.graph_files import read_graph_file
from s2learn.io.tables import naming


def read_graph(
    path: FilePath, *, weight: str | None = "weight", header: bool | None = None
) -> Graph:
    """Read a graph: Matrix Market (`.mtx`), `.graphml`, `.gml`, SciPy's `.npz`, or an edge list.

    Ids are integers if every one is written plainly (`7`, not `007`), and otherwise strings.

    Parameters
    ----------
    weight
        The column or attribute that holds the weights. `None` ignores weights.
    header
        Whether an edge list's first row names its columns. By default this is worked out.
    """
    with naming(Path(path)):
        return Graph(read_graph_file(Path(path), weight, header), weight=weight)
