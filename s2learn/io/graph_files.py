"""Graph files as matrices, tables of edges or NetworkX graphs."""

import re
import zipfile
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

from scipy import io, sparse

from s2learn._checks import check_node_count
from s2learn.io.edge_list import parse_edge_list
from s2learn.io.tables import as_ids, read_text


def read_graph_file(path: Path, weight: str | None, header: bool | None) -> Any:
    kind = path.suffix.lower()
    if kind in (".mtx", ".mm"):
        return _matrix_market(path)
    if kind == ".npz":
        return _npz(path)
    if kind in (".graphml", ".gml"):
        return _networkx(path, kind)
    return parse_edge_list(read_text(path), weight, header)


def _matrix_market(path: Path) -> Any:
    size = path.stat().st_size
    try:
        rows, columns, entries, *_ = io.mminfo(path)
        check_node_count(max(rows, columns))
        if entries > size:
            raise ValueError(f"its header claims {entries:,} entries, more than the file can hold")
        return io.mmread(path, spmatrix=False)
    except OverflowError as error:
        raise ValueError(f"a number is too large: {error}") from None


def _npz(path: Path) -> Any:
    try:
        matrix = sparse.load_npz(path)  # which never unpickles
    except (KeyError, TypeError, ValueError, EOFError, zipfile.BadZipFile):
        raise ValueError("it is not a sparse matrix saved by scipy.sparse.save_npz") from None
    if hasattr(matrix, "check_format"):
        matrix.check_format(full_check=True)
    return matrix


def _networkx(path: Path, kind: str) -> Any:
    try:
        import networkx as nx
    except ImportError:
        raise ImportError(f"reading {kind} files needs NetworkX: pip install networkx") from None
    try:
        if kind == ".graphml":
            graph = nx.read_graphml(path)
            names = list(graph)
        else:
            # Many GML files repeat an edge without saying that they may.
            text = re.sub(r"\bgraph\s*\[", "graph [ multigraph 1 ", read_text(path), count=1)
            graph = nx.parse_gml(text, label=None)
            names = [label for _, label in graph.nodes(data="label")]
            if None in names or len(set(map(str, names))) < len(names):
                names = list(graph)
    except (nx.NetworkXError, ParseError, KeyError) as error:
        raise ValueError(f"it is not valid {kind[1:].upper()}: {error}") from None
    ids = as_ids([str(name) for name in names]).tolist()
    return nx.relabel_nodes(graph, dict(zip(graph, ids, strict=True)))
