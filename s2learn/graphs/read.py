"""Graphs from users' files."""

from pathlib import Path

from s2learn._checks import one_of
from s2learn._types import FilePath
from s2learn.graphs.graph import Graph
from s2learn.io import adjacency, graph_files
from s2learn.io.edge_list import EdgeOptions, read_edge_list
from s2learn.io.files import ending, naming

FORMATS = ("edgelist", "adjlist", "matrix", "mtx", "npz", "graphml", "gml", "gexf", "pajek")
ENDINGS = {f".{name}": name for name in FORMATS} | {".mm": "mtx", ".net": "pajek", ".paj": "pajek"}
# Some of these would pass for an edge list, of another graph.
NOT_READ = (".clq", ".col", ".dimacs", ".dot", ".gr", ".gv", ".json", ".lgl", ".metis", ".tgf")


def read_graph(
    path: FilePath,
    *,
    format: str | None = None,
    source: str | int | None = None,
    target: str | int | None = None,
    weight: str | int | None = "weight",
    header: bool | None = None,
) -> Graph:
    """Read a graph from a file, which may be gzipped. One that could be read two ways is refused.

    Ids are integers if every one is a whole number (`7` or `7.0`, not `007`), and otherwise
    strings. The graph's `origin` says how the file was understood.

    Parameters
    ----------
    format
        "edgelist", "adjlist", "matrix", "mtx", "npz", "graphml", "gml", "gexf" or "pajek". By
        default the file's ending decides, and any other ending means an edge list.
    source, target
        The columns of an edge list that hold the nodes, by name or by position from 0.
    weight
        The column or attribute that holds the weights. `None` ignores weights.
    header
        Whether an edge list's first row names its columns. By default this is worked out.
    """
    path = Path(path)
    if format is None and ending(path) in NOT_READ:
        raise ValueError(
            f"{path}: {ending(path)} files are not supported; save it as GraphML or, if it is a "
            'plain list of edges, say format="edgelist"'
        )
    if format is None:
        format = ENDINGS.get(ending(path), "edgelist")
    one_of(format, "format", FORMATS)
    if (source is None) != (target is None):
        raise ValueError("give both source and target, or neither")
    if source is not None and format != "edgelist":
        raise ValueError(f"source and target pick the columns of an edge list, not of {format}")

    ids, origin = None, f"format {format}"
    with naming(path):
        if format == "edgelist":
            data, origin = read_edge_list(path, EdgeOptions(source, target, weight, header))
            weight = "weight"
        elif format == "adjlist":
            data, ids = adjacency.read_adjacency_list(path)
        elif format == "matrix":
            data, ids = adjacency.read_matrix(path)
        elif format == "mtx":
            data = graph_files.read_matrix_market(path)
        elif format == "npz":
            data = graph_files.read_npz(path)
        else:
            data, origin = graph_files.read_with_networkx(path, format, weight)
        graph = Graph(data, weight=weight, nodes=ids)
    graph.origin = origin
    return graph
