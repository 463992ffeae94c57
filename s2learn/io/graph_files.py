"""The graph formats that SciPy and NetworkX parse, with checks that they have dropped nothing."""

import io
import re
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from scipy import sparse
from scipy.io import mminfo, mmread

from s2learn._checks import check_memory, check_node_count
from s2learn.io.files import check_archive, read_bytes, read_text
from s2learn.io.numbers import as_ids, is_number, number
from s2learn.io.tables import folded

PAJEK_LABEL = re.compile(r'\s*\d+\s+(?:"(.+?)"(?=\s+[^"]*$|\s*$|\s+[-\d.])|(\S+))')


def read_matrix_market(path: Path) -> Any:
    content = read_bytes(path)
    if b"%matrixmarket" not in content[:20].lower():
        raise ValueError(
            'it lacks the first line of Matrix Market; if it lists edges say format="edgelist", '
            "with header=True if a line counts them"
        )
    try:
        rows, columns, entries, *_ = mminfo(io.BytesIO(content))
        check_node_count(max(rows, columns))
        if entries > len(content):
            raise ValueError(f"its header claims {entries:,} entries, more than the file can hold")
        return mmread(io.BytesIO(content), spmatrix=False)
    except (ValueError, OverflowError) as error:
        raise ValueError(f"it cannot be read as Matrix Market: {error}") from None


def read_npz(path: Path) -> Any:
    content = read_bytes(path)
    refusal = ValueError("it is not a sparse matrix saved by scipy.sparse.save_npz")
    if not zipfile.is_zipfile(io.BytesIO(content)):
        raise refusal
    try:
        check_archive(zipfile.ZipFile(io.BytesIO(content)))
    except zipfile.BadZipFile:
        raise refusal from None
    try:
        matrix = sparse.load_npz(io.BytesIO(content))  # which never unpickles
    except (KeyError, TypeError, ValueError, EOFError, MemoryError, zipfile.BadZipFile):
        raise refusal from None
    if hasattr(matrix, "check_format"):
        matrix.check_format(full_check=True)
    return matrix


def read_with_networkx(path: Path, kind: str, weight: Any) -> tuple[Any, str]:
    """A multigraph, with its weights under the very name `weight`, and how it was understood."""
    try:
        import networkx as nx
    except ImportError:
        raise ImportError(f"reading {kind} files needs NetworkX: pip install networkx") from None
    content = read_bytes(path) if kind in ("graphml", "gexf") else read_text(path)
    try:
        graph, names = READERS[kind](nx, content)
    except MemoryError:
        raise
    except Exception as error:  # its parsers let anything through
        raise ValueError(f"it is not valid {kind.upper()}: {error}") from None

    defaults = graph.graph.get("edge_default", {})
    for *_, data in graph.edges(data=True) if weight is not None else ():
        for name, value in [*defaults.items(), *data.items()]:
            if folded(str(name)) == folded(str(weight)):
                data[weight] = value
    ids = as_ids([str(name) for name in names]).tolist()
    attributes = {name for *_, data in graph.edges(data=True) for name in data}
    said = f"format {kind}, " + (
        f"weighted by {weight!r}" if weight in attributes else "without weights"
    )
    if ignored := sorted(repr(name) for name in attributes if folded(name) != folded(str(weight))):
        said += f", ignoring {', '.join(ignored[:20])}"
    return nx.relabel_nodes(nx.MultiDiGraph(graph), dict(zip(graph, ids, strict=True))), said


def _graphml(nx: Any, content: bytes) -> tuple[Any, Any]:
    # NetworkX applies no default from a key that is for all elements.
    content = re.sub(rb"""\bfor=["']all["']""", b'for="edge"', content)
    graph = nx.read_graphml(io.BytesIO(content), force_multigraph=True)
    if len(re.findall(rb"<graph[\s>]", content)) > 1 and (
        len(re.findall(rb"<edge\s", content)) > len(graph.edges)
    ):
        raise ValueError("it holds several graphs; save one to a file")
    return graph, graph


def _gexf(nx: Any, content: bytes) -> tuple[Any, Any]:
    graph = nx.read_gexf(io.BytesIO(content))
    return graph, graph


def _gml(nx: Any, text: str) -> tuple[Any, Any]:
    # Many files repeat an edge without saying that they may.
    text = re.sub(r"^\s*multigraph\s+\d", "", text, count=1, flags=re.MULTILINE)
    graph = nx.parse_gml(re.sub(r"\bgraph\s*\[", "graph [ multigraph 1 ", text, count=1), None)
    return graph, _unique_or_else([label for _, label in graph.nodes(data="label")], graph)


def _pajek(nx: Any, text: str) -> tuple[Any, Any]:
    """NetworkX's own parser takes any line after the vertices for an edge, even a heading."""
    graph, labels, section = nx.MultiGraph(), {}, ""
    for row, line in enumerate(text.split("\n"), 1):
        words = line.split()
        if not words or words[0].startswith("%"):
            continue
        if words[0].startswith("*"):
            section = words[0].lower()
            if section == "*vertices" and not graph:
                check_node_count(int(words[1]))
                check_memory(60 * int(words[1]), f"a graph of {words[1]} vertices")
                graph.add_nodes_from(range(1, int(words[1]) + 1))
            elif section not in ("*network", "*edges", "*arcs", "*edgeslist", "*arcslist"):
                raise ValueError(f"row {row}: the section {words[0]} is not supported here")
            continue
        nodes = words[:1] if section == "*vertices" else words if "list" in section else words[:2]
        if not all(word.isdecimal() and int(word) in graph for word in nodes):
            raise ValueError(f"row {row} does not begin with the numbers of vertices")
        first, *others = map(int, nodes)
        if section == "*vertices":
            label = PAJEK_LABEL.match(line)
            labels[first] = (label[1] or label[2]) if label else first
        elif "list" in section:
            graph.add_edges_from((first, other) for other in others)
        elif others and all(map(is_number, words[2:3])):
            graph.add_edge(first, *others, weight=number(words[2]) if words[2:] else 1)
        else:
            raise ValueError(f"row {row} is not two vertices and perhaps a weight")
    return graph, _unique_or_else([labels.get(node, node) for node in graph], graph)


def _unique_or_else(labels: list[Any], ids: Any) -> Any:
    return labels if None not in labels and len(set(map(str, labels))) == len(labels) else ids


READERS: dict[str, Callable[[Any, Any], tuple[Any, Any]]] = {
    "graphml": _graphml,
    "gexf": _gexf,
    "gml": _gml,
    "pajek": _pajek,
}
