import pickle

import networkx as nx
import numpy as np
import pytest
from scipy import io, sparse

from s2learn import read_graph

WEIGHTED = {(1, 2): 0.5, (2, 10**12): 3}


def edges_of(graph):
    nodes, upper = graph.nodes.tolist(), sparse.triu(graph.adjacency, format="coo")
    return {(nodes[a], nodes[b]): w for a, b, w in zip(*upper.coords, upper.data, strict=True)}


@pytest.fixture
def read(tmp_path):
    def read(content, name="edges.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_graph(tmp_path / name, **options)

    return read


@pytest.mark.parametrize(
    "text",
    [
        "1,2,0.5\n2,1000000000000,3",
        "1  2 0.5 # first\n\n 2\t1000000000000   3\n",
        "# Nodes: 3\n# From\tTo\n1\t2\t5e-1\n% note\n2\t1000000000000\t3\n",
        "\ufeffSource,Target,Weight\r\n1,2,0.5\r\n,,\r\n2,1000000000000,3\r\n",
        "sep=;\nfrom;to;weight\n1;2;0,5\n2;1000000000000;3\n",
        'Friends, as of May\n\nWEIGHT ,type,target,source,\n0.5,"a,b",2,1,\n3,c,1000000000000,2,\n',
        "My graph;;\n1;2;0.5\n2;1000000000000;3\n",
        "A long title of many words\n1 2 0.5\n2 1000000000000 3\n",
        "paper,cites,weight\n1, 2, 0.5\n2, 1000000000000, 3\n",
        ",u,v,weight\n0,1,2,0.5\n1,2,1000000000000,3\n",
    ],
)
def test_edge_lists_as_people_save_them(read, text):
    assert edges_of(read(text)) == WEIGHTED
    assert edges_of(read(text, weight=None)) == dict.fromkeys(WEIGHTED, 1)


@pytest.mark.parametrize(
    ("text", "nodes"),
    [
        ("007,7\n7,NA\n", ["007", "7", "NA"]),
        ("NA,nan\nnull,1.0\n", ["NA", "nan", "null", "1.0"]),
        ("New York,Los Angeles\nSan Jose,New York\n", ["New York", "Los Angeles", "San Jose"]),
        ("from;to\nAmy, B.;C# dev\n", ["Amy, B.", "C# dev"]),
        ("user_a,user_b\nann,bo\n", ["ann", "bo"]),
        ("node1,node2\nnode2,node3\n", ["node1", "node2", "node3"]),
        ("a b\nfrom to\n", ["a", "b", "from", "to"]),
        ('"#a","#b"\n', ["#a", "#b"]),
        ("id,from_node,to_node\n1,10,20\n", [10, 20]),
        ("source,target,year\n3,1,1999\n", [1, 3]),
    ],
)
def test_ids_are_kept_as_written(read, text, nodes):
    graph = read(text)
    assert graph.nodes.tolist() == nodes
    assert set(graph.adjacency.data) == {1}


def test_the_header_can_be_stated(read):
    assert read("cat,dog\nowl,hen\n", header=True).nodes.tolist() == ["owl", "hen"]
    assert len(read("source,target\na,b\n", header=False)) == 4


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("e.csv", "", "empty"),
        ("e.csv", "source,target\n", "no edges"),
        ("e.csv", "source,target\na,b\n\nc,\n", "row 4: an edge needs two nodes"),
        ("e.csv", "a,b,1\nb,c,heavy\n", "row 2: the third column.*'heavy'"),
        ("e.csv", "1,2,n/a\n2,3,1\n", "row 1: the third column"),
        ("e.csv", "target,weight\na,1\n", "two columns"),
        ("e.csv", "a,b,1\nb,c,-1\n", "row 2: the weight is negative"),
        ("e.tsv", "a\tb\t1,500\n", "decimals or thousands"),
        ("e.csv", "from,to\n#x,b\n#y,#x\nb,c\n", "comment or an edge"),
        ("e.txt", "New York Boston\nBoston Albany\n", "row 1: the third column"),
        ("e.csv", "#a,#b\nc,#a\n", "comment or an edge"),
        ("e.csv", "é,b\n".encode("latin-1"), "UTF-8"),
        (
            "g.mtx",
            f"%%MatrixMarket matrix coordinate real general\n{10**12} {10**12} 1\n1 2 1\n",
            "limit",
        ),
        (
            "g.mtx",
            f"%%MatrixMarket matrix coordinate real general\n5 5 {10**11}\n1 2 1\n",
            "claims",
        ),
        ("g.mtx", "%%MatrixMarket matrix coordinate real general\n2 2 1\n1 9 1\n", "bounds"),
        ("g.npz", pickle.dumps([1]), "not a sparse matrix"),
        ("g.graphml", "<graphml", "not valid GRAPHML"),
        ("g.gml", "graph [ node [", "not valid GML"),
    ],
)
def test_bad_files_are_named_with_their_cause(read, name, content, cause):
    with pytest.raises(ValueError, match=f"{name}: .*{cause}"):
        read(content, name)


def test_other_formats(tmp_path):
    graph = nx.Graph([(1, 2, {"weight": 0.5}), (2, 10**12, {"weight": 3.0})])
    nx.write_graphml(graph, tmp_path / "g.GraphML")
    nx.write_gml(graph, tmp_path / "g.gml")
    for name in ("g.GraphML", "g.gml"):
        assert edges_of(read_graph(tmp_path / name)) == WEIGHTED
    matrix = nx.to_scipy_sparse_array(graph)
    io.mmwrite(tmp_path / "g.mtx", matrix)
    sparse.save_npz(tmp_path / "g.npz", matrix)
    for name in ("g.mtx", "g.npz"):
        np.testing.assert_array_equal(
            read_graph(tmp_path / name).adjacency.toarray(), matrix.toarray()
        )


@pytest.mark.parametrize(
    ("name", "nodes", "edges"),
    [
        ("cora.cites", 2708, 5278),
        ("crisis-edges.csv", 96, 273),
        ("quakers-network.graphml", 96, 162),
        ("polbooks.gml", 105, 441),
    ],
)
def test_files_as_their_authors_saved_them(data, name, nodes, edges):
    graph = read_graph(data / "files" / name)
    assert (len(graph), graph.adjacency.nnz // 2) == (nodes, edges)
