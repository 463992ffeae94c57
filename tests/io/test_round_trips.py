"""What a library writes by default comes back equal, or is refused. What we write comes back."""

import tempfile
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy import io, sparse

from s2learn import GraphActiveClassifier, LatticeActiveClassifier, read_graph

WORDS = ["a", "b", "NA", "x y", "p,q", "#tag", "007", "to", "é", 'say "hi"', "n1", "n2", "=1+1"]
ids = st.sampled_from([st.integers(0, 6), st.integers(-3, 10**14), st.sampled_from(WORDS)])
weights = st.sampled_from([st.none(), st.integers(1, 9), st.floats(1e-9, 1e9)])


@st.composite
def graphs(draw):
    node, weight = draw(ids), draw(weights)
    ends = st.tuples(node, node).filter(lambda pair: pair[0] != pair[1])
    graph = nx.Graph()
    for pair in draw(st.lists(ends, min_size=1, max_size=8)):
        graph.add_edge(*pair, **({} if (value := draw(weight)) is None else {"weight": value}))
    return graph


def unweighted(graph):
    return nx.Graph(list(graph.edges))


def numbered(graph):
    return nx.convert_node_labels_to_integers(graph)


def rows_of(graph):
    return np.array([(a, b, w) for a, b, w in numbered(graph).edges(data="weight", default=1)])


# A file's name, how it is written, the format to state, and the graph that it then holds.
WRITERS = [
    ("g.txt", nx.write_edgelist, None, None),
    ("g.txt.gz", nx.write_weighted_edgelist, None, None),
    ("g.adjlist", nx.write_adjlist, None, unweighted),
    ("g.graphml", nx.write_graphml, None, None),
    ("g.gml.gz", nx.write_gml, None, None),
    ("g.gexf", nx.write_gexf, None, None),
    ("g.net", nx.write_pajek, None, None),
    ("g.csv", lambda g, path: nx.to_pandas_edgelist(g).to_csv(path), None, None),
    ("g.xlsx", lambda g, path: nx.to_pandas_edgelist(g).to_excel(path), None, None),
    ("g.csv", lambda g, path: pd.DataFrame(list(g.edges)).to_csv(path), None, unweighted),
    ("g.csv", lambda g, path: nx.to_pandas_adjacency(g).to_csv(path), None, None),
    ("g.csv", lambda g, path: nx.to_pandas_adjacency(g).to_csv(path), "matrix", None),
    ("g.txt", lambda g, path: np.savetxt(path, nx.to_numpy_array(g)), None, numbered),
    ("g.txt", lambda g, path: np.savetxt(path, nx.to_numpy_array(g)), "matrix", numbered),
    ("g.txt", lambda g, path: np.savetxt(path, rows_of(g)), None, numbered),
    ("g.mtx", lambda g, path: io.mmwrite(path, nx.to_scipy_sparse_array(g)), None, numbered),
    ("g.npz", lambda g, path: sparse.save_npz(path, nx.to_scipy_sparse_array(g)), None, numbered),
]


def comes_back(graph, name, write, format, held):
    """True if it does, and False if it is refused. Anything else fails."""
    with tempfile.TemporaryDirectory() as folder:
        write(graph, path := str(Path(folder) / name))
        try:
            found = read_graph(path, format=format)
        except ValueError as error:
            assert str(error).startswith(path)  # noqa: PT017
            return False
    expected = held(graph) if held else graph
    order = found.nodes.tolist()
    assert set(order) == set(expected)
    np.testing.assert_allclose(found.adjacency.toarray(), nx.to_numpy_array(expected, order))
    return True


@pytest.mark.parametrize("writer", WRITERS)
@settings(max_examples=40)
@given(graph=graphs())
def test_a_graph_comes_back_equal_or_is_refused(writer, graph):
    # This writer quotes nothing, so its edge from "x y" to 7 is just as well x to y, with weight 7.
    spaced = any(" " in str(node) for node in graph)
    assume(not (spaced and writer[1] is nx.write_weighted_edgelist))
    comes_back(graph, *writer)


def test_an_ordinary_graph_is_refused_only_as_a_matrix_that_is_not_said_to_be_one():
    for graph in (nx.karate_club_graph(), nx.les_miserables_graph()):
        refused = [place for place, writer in enumerate(WRITERS) if not comes_back(graph, *writer)]
        assert refused == [10, 12]


texts = st.sampled_from([*WORDS, "'=x", "-1", "@me", "#N/A", "TRUE", "1e5", "a\tb", "x;y", "1.0"])


@pytest.mark.parametrize("name", ["asks.csv", "asks.xlsx", "asks.tsv.gz"])
@settings(max_examples=25)
@given(
    nodes=st.lists(texts | st.integers(2, 10**20), min_size=2, max_size=6, unique_by=str),
    axes=st.dictionaries(texts, st.floats(1e-300, 1e300), min_size=1, max_size=3),
)
def test_a_sheet_comes_back_equal(name, nodes, axes):
    box = LatticeActiveClassifier({axis: (-size, size) for axis, size in axes.items()})
    for learner in (GraphActiveClassifier(nx.path_graph(nodes), method="s2"), box):
        with tempfile.TemporaryDirectory() as folder:
            learner.ask_file(path := Path(folder) / name, 6)
            assert np.array_equal(learner.read_file(path), learner.pending_)
