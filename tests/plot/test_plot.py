import networkx as nx
import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from PIL import Image

from s2learn import GraphActiveClassifier, Integer, LatticeActiveClassifier, Log, plot
from s2learn.experiments import BOUNDARIES


@pytest.fixture(autouse=True)
def close_figures():
    yield
    pyplot.close("all")


def legend(ax):
    ax.figure.canvas.draw()
    return [text.get_text() for text in ax.get_legend().get_texts()]


def drawn(ax, label):
    return next(item for item in ax.collections if item.get_label() == label)


def traced(name, budget):
    shape = BOUNDARIES[name]
    return LatticeActiveClassifier(shape.dimension, method="s2", random_state=0).run(shape, budget)


def test_lattice_draws_on_the_axes_given():
    learner, ax = traced("disc", 120), pyplot.subplots()[1]
    assert plot.lattice(learner, ax, truth=BOUNDARIES["disc"], vectorized=True) is ax
    assert set(legend(ax)) == {"False", "True", "estimated boundary", "true boundary", "cut edges"}
    np.testing.assert_allclose(drawn(ax, "cut edges").get_segments(), learner.cut_edges_)
    assert len(drawn(ax, "True").get_offsets()) == learner.history_["label"].sum()


def test_users_names_and_units_are_shown_as_text():
    def oracle(point):
        return r"$\oops$" if point["$k_$"] > 1 else "_low"

    learner = LatticeActiveClassifier({"$k_$": Log(0.01, 100), "n": Integer(1, 9)}).run(oracle, 40)
    ax = plot.lattice(learner, truth=oracle)
    assert legend(ax)[:2] == [r"\$\oops\$", " _low"]
    assert (ax.get_xscale(), ax.get_xlim(), ax.get_ylabel()) == ("log", (0.01, 100), "n")


def test_probability():
    learner = LatticeActiveClassifier(2, random_state=0).run(BOUNDARIES["disc"], 30)
    mesh = plot.probability(learner, label=True).collections[0]
    assert mesh.get_array()[200, 200] > 0.9 > 0.1 > mesh.get_array()[0, 0]
    assert 0.45 < plot.probability(learner).collections[0].get_array().max() <= 0.5


def test_a_line_and_slices():
    line = LatticeActiveClassifier(1, method="s2").run(lambda x: x[0] > 0.3, 20)
    assert "estimated boundary" in legend(plot.lattice(line))
    learner = traced("ball3", 500)
    panels = plot.slices(learner, along=0, values=[0.02, 0.5])
    assert [ax.get_title() for ax in panels] == ["x0 = 0.02", "x0 = 0.5"]
    assert ["True" in ax.get_legend_handles_labels()[1] for ax in panels] == [False, True]
    with pytest.raises(ValueError, match="unknown axis 'z'"):
        plot.lattice(learner, at={"z": 0})


@pytest.mark.parametrize("placed", [False, True])
def test_graph(placed, tmp_path):
    graph = nx.convert_node_labels_to_integers(nx.grid_2d_graph(8, 8))
    graph.add_node(64)
    learner = GraphActiveClassifier(graph, method="s2").run(lambda node: node < 24, 40)
    positions = {node: divmod(node, 8) for node in graph} if placed else None
    segments = drawn(plot.graph(learner, positions=positions), "cut edges").get_segments()
    assert np.shape(segments) == (8, 2, 2)
    assert np.isfinite(segments).all()
    plot.animate(learner, frames=3, positions=positions).save(tmp_path / "a.gif", writer="pillow")
    with Image.open(tmp_path / "a.gif") as gif:
        assert gif.n_frames == 3


def test_curves():
    results = pd.DataFrame({"method": list("aabb"), "answers": [1, 2] * 2, "error": [4, 2, 1, 0]})
    ax = plot.curves(results)
    assert legend(ax) == ["a", "b"]
    assert ax.lines[0].get_ydata().tolist() == [4, 2]
