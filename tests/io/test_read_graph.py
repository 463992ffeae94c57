import gzip
import pickle

import networkx as nx
import numpy as np
import pytest
from scipy import io, sparse

from s2learn import read_graph
from s2learn.io import edge_list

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
        ("NA,nan\nnull,NA\nnan,1.0\n", ["NA", "nan", "null", "1.0"]),
        ("New York,Los Angeles\nSan Jose,New York\n", ["New York", "Los Angeles", "San Jose"]),
        ("from;to\nAmy, B.;C# dev\n", ["Amy, B.", "C# dev"]),
        ("user_a,user_b\nann,bo\n", ["ann", "bo"]),
        ("node1,node2\nnode2,node3\n", ["node1", "node2", "node3"]),
        ("a b\nfrom to\nb to\n", ["a", "b", "from", "to"]),
        ("node1,node2\nnode3,node4\n", ["node1", "node2", "node3", "node4"]),
        ("a,b\nsource,target\nb,c\n", ["a", "b", "source", "target", "c"]),
        ("a,2\n2.0,b\n", ["a", "2", "b"]),
        ('"#a","#b"\n', ["#a", "#b"]),
        ("id,from_node,to_node\n1,10,20\n", [10, 20]),
        ("source,target,year\n3,1,1999\n", [1, 3]),
    ],
)
def test_ids_are_kept_as_written(read, text, nodes):
    graph = read(text)
    assert graph.nodes.tolist() == nodes
    assert set(graph.adjacency.data) == {1}


PATH = {(1, 2): 1, (2, 3): 1}
WORDS = {("oak", "elm"): 1, ("elm", "fir"): 1}
PAIRS = "#Pair\tLeft gene\tRight gene\tScore\n70\t1\t2\t-\n71\t2\t3\t-\n"
DEFAULTED = """<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="k" for="edge" attr.name="Weight" attr.type="double"><default>7</default></key>
<graph edgedefault="directed"><edge source="1" target="2"/>
<edge source="2" target="3"><data key="k">4</data></edge></graph></graphml>"""


@pytest.mark.parametrize(
    ("name", "content", "options", "edges"),
    [
        ("g.txt", "1 2 {}\n2 3 {}\n", {}, PATH),
        (
            "g.txt",
            "1 2 {'a': 'b, c', 'weight': np.float64(0.5)}\n2 3 {}\n",
            {},
            PATH | {(1, 2): 0.5},
        ),
        ("g.txt", "1 2 0,5\n2 3 1\n", {}, PATH | {(1, 2): 0.5}),
        ("g.txt", PAIRS, {"source": "Left gene", "target": "right gene"}, PATH),
        ("g.txt", PAIRS, {"source": 1, "target": 2}, PATH),
        ("g.txt", "#from to\noak elm\nelm fir\n", {}, WORDS),
        ("g.txt", "oak likes elm\nelm likes fir\n", {"source": 0, "target": 2}, WORDS),
        ("g.txt", "1 2 1 1999\n2 3 1 2001\n", {"weight": 2}, PATH),
        ("g.txt", "3 2\n1 2\n2 3\n", {"header": True}, PATH),
        ("g.csv", '"V1","V2"\n"oak","elm"\n"elm","fir"\n', {}, WORDS),
        ("g.csv", "who,whom,when\noak,elm,May\nelm,fir,June\n", {"header": True}, WORDS),
        ("g.csv", "source,target\n1,2.0\nsource,target\n2.0,3e+00\n", {}, PATH),
        ("g.txt", "# my trees\nwho whom\noak elm\nelm fir\n", {"header": True}, WORDS),
        ("g.txt", "# who whom\noak elm\nelm fir\n", {"header": True}, WORDS),
        ("g.txt", '"V1" "V2"\n"1" 1 2\n"2" 2 3\n', {}, PATH),
        ("g.txt", '"from" "to"\n"7" "oak" "elm"\n"9" "elm" "fir"\n', {}, WORDS),
        ("g.csv", '"","V1","V2","V3"\n"1",0,1,\n"2",1,0,1\n"3",,1,0\n', {"format": "matrix"}, PATH),
        ("g.mtx", "3 3 2\n1 2\n2 3\n", {"format": "edgelist", "header": True}, PATH),
        ("out.g", "% bip\n1 1\n", {}, {("left 1", "right 1"): 1}),
        ("g.adjlist", "# a note\n2 1 3\n3 2\n", {}, PATH),
        ("g.txt", "elm: oak, fir\n", {"format": "adjlist"}, {("elm", "oak"): 1, ("elm", "fir"): 1}),
        ("g.txt", "0 3\n0 0\n", {"format": "matrix"}, {(0, 1): 3}),
        ("g.csv", "Ties;;;\n;3;2;1\n1;0;1;0\n2;1;0;1\n3;0;1;0\n", {"format": "matrix"}, PATH),
        ("g.txt", '"1" "2" "3"\n"1" 0 1 0\n"2" 1 0 1\n"3" 0 1 0\n', {"format": "matrix"}, PATH),
        ("g.net", '*Vertices 3\n1 "oak"\n2 elm\n3 "fir"\n*Arcs\n1 2\n*Edges :2\n2 3', {}, WORDS),
        ("g.net", "*Vertices 3\n*Edgeslist\n2 1 3\n", {}, PATH),
        ("g.graphml", DEFAULTED, {}, {(1, 2): 7, (2, 3): 4}),
        (
            "g.mtx",
            "%%MatrixMarket matrix coordinate real general\n2 2 2\n1 2 1\n1 2 2\n",
            {},
            {(0, 1): 3},
        ),
    ],
)
def test_files_of_every_kind(read, name, content, options, edges):
    assert edges_of(read(content, name, **options)) == edges
    assert edges_of(read(gzip.compress(content.encode()), f"{name}.gz", **options)) == edges


def test_the_header_can_be_stated(read):
    assert read("cat,dog\nowl,hen\n", header=True).nodes.tolist() == ["owl", "hen"]
    assert len(read("source,target\na,b\n", header=False)) == 4


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("e.csv", "", "empty"),
        ("e.csv", "who,whom\noak,elm\nelm,fir\n", "header or an edge.*header=True"),
        ("e.csv", "a,b\nc,d\n", "header or an edge"),
        ("e.txt", PAIRS, "'Pair', 'Left gene', 'Right gene', 'Score' .*source and target"),
        ("e.txt", "# pair a b\n70 1 2\n71 2 3\n", "comment or the header"),
        ("e.txt", "3 2\n1 2\n2 3\n", "count the nodes.*header="),
        ("e.txt", "1 2 3 4\n2 1\n", 'row 2 has 2 cells.*format="adjlist"'),
        ("e.txt", "0 1 0\n1 0 1\n0 1 0\n", 'format="matrix"'),
        ("e.csv", ",a,b\na,0,2\nb,2,0\n", 'format="matrix"'),
        ("e.txt", "1 2 1 1999\n2 3 1 2001\n", "4 columns and no header"),
        ("e.csv", "source,target\nLee, A.,Kim\n", "row 2 has more cells than the header"),
        ("e.txt", "V1 V2\n1 1 2\n2 1 3\n", "more cells than the header"),
        ("e.csv", "0,1,2\n1,1,3\n2,2,3\n3,3,4\n4,4,1\n", "number the rows"),
        ("e.txt", "".join(f"{i} 9 {10**9 + i}\n" for i in range(3, 9)), "weights or times"),
        ("e.csv", "p1,p2,from,to\nann,bo,2010,2023\n", "not clear which"),
        ("e.csv", "TF,target,source\n" + "a,b,KEGG\nb,c,KEGG\nc,a,GO\n" * 2, "not clear which"),
        ("e.csv", "from,to\n1,2\n3,4\n5,NA\n", "row 4: .*NA marks a missing"),
        ("e.csv", "0,1,2\n1,2,0.5\n1,3,2.0\n", "number the columns"),
        ("e.txt", "a #tag\n#tag x y\n", "comment or an edge"),
        ("e.txt", "n1 n2\na b\n", "header or an edge"),
        ("e.txt", "#tag a\n007 b\n", "comment or an edge"),
        ("e.lgl", "# a\nb 0.5\n", "not supported"),
        ("e.txt", "1 pp 2\n2 pp 3\n", "middle column"),
        ("e.txt", "a,b c\nc,d e\n", "',' or by spaces"),
        ("e.txt", "New York Boston {}\n", "row 1: an id holds the separator"),
        ("e.csv", "from,to\n1.23457E+17,5\n", "1.23457E.17 has lost digits"),
        ("e.csv", "0.5,0.25\n0.1,0.7\n0.3,0.2\n", "fractions"),
        ("e.csv", "a\nb\n", "no rows of two nodes"),
        ("e.csv", "a,b\n".encode("utf-16-le"), "UTF-8.*xlsx"),
        ("e.csv.gz", "a,b\n", "cannot be unpacked"),
        ("e.xlsx", "a,b\n", "not a workbook"),
        ("g.net", "*Vertices 2\n*Edges\n1 3\n", "row 3"),
        ("g.gexf", "<gexf/>", "not valid GEXF"),
        ("e.csv", "source,target\n", "no edges"),
        ("e.csv", "source,target\na,b\n\nc,\n", "row 4: an edge needs two nodes"),
        ("e.csv", "a,b,1\nb,c,heavy\n", "row 2: the third column.*'heavy'"),
        ("e.csv", "1,2,n/a\n2,3,1\n", "row 1: the third column"),
        ("e.csv", "target,weight\na,1\n", "two columns"),
        ("e.csv", "a,b,1\nb,c,-1\n", "row 2: the weight is negative"),
        ("e.tsv", "a\tb\t1,500\n", "decimals or thousands"),
        ("e.csv", "from,to\n#x,b\n#y,#x\nb,c\n", "comment or an edge"),
        ("e.txt", "New York Boston\nBoston Albany\n", "row 2 has 2 cells.*separator"),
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


def outcome(path, **options):
    try:
        graph = read_graph(path, **options)
    except ValueError as error:
        return str(error)
    return graph.origin, graph.nodes.tolist(), graph.adjacency.toarray().tolist()


@pytest.mark.parametrize(
    "top", ["", "# a comment\n", "source,target\n", "Title\n\nto,from\n", "60,301\n"]
)
@pytest.mark.parametrize("weight", ["", ",2", ",0.25"])
@pytest.mark.parametrize(
    "late",
    [
        "7,9",
        "007,9",
        "7.0,9",
        "-7,9",
        "1e3,9",
        "7,",
        "7",
        "7,9,1,1",
        "7, 9",
        "a,9",
        "7-1,9",
        "9" * 19 + ",9",
    ],
)
def test_a_long_plain_list_is_read_as_a_short_one_is(tmp_path, monkeypatch, top, weight, late):
    rows = [f"{a},{b}" for a, b in np.random.default_rng(0).integers(50, size=(300, 2))]
    rows.insert(250, late)
    if weight and top.endswith(("target\n", "from\n")):
        top = f"{top[:-1]},weight\n"
    (path := tmp_path / "edges.csv").write_text(top + "".join(f"{r}{weight}\r\n" for r in rows))
    expected = outcome(path)
    monkeypatch.setattr(edge_list, "OPENING", 400)
    monkeypatch.setattr(edge_list, "LONG", 800)
    if late == "7,9" and not top.startswith("60"):
        monkeypatch.delattr(edge_list, "_from_table")
    assert outcome(path) == expected


@pytest.mark.parametrize("mark", ".,")
def test_an_id_with_a_thousands_mark_is_not_a_small_number(tmp_path, mark):
    (path := tmp_path / "edges.csv").write_text(f"from;to\n2;2{mark}000\n2;2{mark}517\n")
    assert read_graph(path).nodes.tolist() == ["2", f"2{mark}000", f"2{mark}517"]
