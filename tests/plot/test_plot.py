import networkx as nx
import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from matplotlib.collections import PathCollection
from PIL import Image
from scipy.spatial.distance import pdist
from sklearn.datasets import load_digits
from sklearn.neighbors import KNeighborsClassifier

from s2learn import (
    Choice,
    GraphActiveClassifier,
    Integer,
    LatticeActiveClassifier,
    Log,
    Share,
    TableActiveClassifier,
    plot,
)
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


def marks(figure):
    scatters = [c for ax in figure.axes for c in ax.collections if isinstance(c, PathCollection)]
    return np.concatenate([c.get_offsets() for c in scatters])


def colour_at(ax, x, y):
    ax.figure.canvas.draw()
    pixels = np.asarray(ax.figure.canvas.buffer_rgba())[::-1, :, :3]
    column, row = ax.transData.transform((x, y)).astype(int)
    return tuple(np.median(pixels[row - 4 : row + 5, column - 4 : column + 5], axis=(0, 1)))


def test_three_shares_draw_as_a_triangle_with_names_in_place():
    learner = LatticeActiveClassifier(dict.fromkeys("abc", Share()), random_state=0)
    learner.tell(np.eye(3), ["a$ rich", "b$ rich", "c$ rich"]).run(
        lambda p: f"{max(p, key=p.get)}$ rich", 40
    )
    ax = plot.lattice(learner)
    corners = np.array([[0, 0], [1, 0], [0.5, 0.75**0.5]])
    for corner, name in zip(corners, "abc", strict=True):
        assert np.linalg.norm(marks(ax.figure) - corner, axis=1).min() < 1e-9
        [text] = [text for text in ax.texts if text.get_text() == rf"{name}\$ rich"]
        assert np.linalg.norm(text.get_position() - corner) < 0.5
    assert colour_at(ax, 0.05, 0.8) == (255, 255, 255) != colour_at(ax, 0.2, 0.15)


def test_many_classes_stay_distinct_and_named():
    points = (np.indices((6, 4)).reshape(2, -1).T + 0.5) / [6, 4]
    names = [f"a_rather_long_name_for_phase_{i:02}" for i in range(24)]
    ax = plot.lattice(LatticeActiveClassifier(2, noise=0).fit(points, names))
    assert pdist(plot.style.tints(24)).min() > 0.06
    assert legend(ax)[:24] == [f"{i + 1}: {name}" for i, name in enumerate(names)]
    assert {text.get_text() for text in ax.texts} == set(map(str, range(1, 25)))


def test_what_is_forbidden_or_never_answered_is_masked():
    learner = LatticeActiveClassifier(2, allowed="x0 + x1 < 1.5", random_state=0)
    points = learner.ask(150)
    learner.tell(points, [None if x < 0.3 else y > 0.5 for x, y in points])
    ax = plot.lattice(learner, truth=lambda x: 1 / (x.sum() < 1.501).item())
    assert {"not allowed", "never answered"} <= set(legend(ax))
    assert min(colour_at(ax, 0.92, 0.92)) > 240 < min(colour_at(ax, 0.1, 0.5))
    assert min(colour_at(ax, 0.7, 0.1)) < 225
    plot.probability(learner)


@pytest.mark.parametrize(
    ("more", "titles"),
    [
        ({"s": Choice("A", "B", "C")}, ["s = A", "s = B", "s = C"]),
        ({"z": (0, 8)}, ["z = 1", "z = 3", "z = 5", "z = 7"]),
        ({"z": (0, 8), "on": [False, True]}, ["z = 4, on = False", "z = 4, on = True"]),
    ],
)
def test_the_default_picture_shows_every_answer_and_class(more, titles):
    learner = LatticeActiveClassifier({"x": (0, 1), "y": (0, 1)} | more, random_state=0)
    learner.run(lambda p: "rare" if p.get("z", 0) > 7.5 else "a" if p["x"] > 0.5 else "b", 48)
    figure = plot.lattice(learner).figure
    assert [ax.get_title() for ax in figure.axes] == titles
    assert {text.get_text() for text in figure.legends[0].get_texts()} >= set(learner.classes_)
    assert (
        len(marks(figure)) == len(marks(plot.lattice(learner, pyplot.subplots()[1]).figure)) == 48
    )
    plot.animate(learner, frames=2).to_jshtml()


def test_surfaces_lie_on_the_boundary():
    shape = BOUNDARIES["ball3"]
    learner = LatticeActiveClassifier(3, random_state=0).run(shape, 200)
    corners = plot.solid._quads(plot.view.View(learner, most=3))[0]
    np.testing.assert_allclose(np.linalg.norm(corners - 0.5, axis=2), 0.35, atol=0.02)
    assert legend(plot.surfaces(learner)) == ["False", "True"]
    with pytest.raises(ValueError, match="three axes"):
        plot.surfaces(learner, at={0: 0.5})


def test_values_are_shaded_and_contoured():
    learner = LatticeActiveClassifier(2, threshold=10, allowed="x1 < 0.9", random_state=0)
    learner.run(lambda x: 10 ** (6 * x[0] - 2), 20)
    ax = plot.lattice(learner, truth=lambda x: 10 ** (6 * x[0] - 2))
    assert {"value", "true boundary"} <= set(legend(ax))
    shaded = plot.values(learner)
    assert (
        sum(colour_at(shaded, 0.1, 0.5))
        > sum(colour_at(shaded, 0.45, 0.5))
        > sum(colour_at(shaded, 0.9, 0.5))
    )
    with pytest.raises(ValueError, match="not one of the outputs"):
        plot.values(learner, output="stress")


def test_a_table_is_drawn_with_its_classes_apart_and_named():
    images, digits = load_digits(n_class=5, return_X_y=True)
    learner = TableActiveClassifier(images, random_state=0).run(lambda row: f"${digits[row]}$", 20)
    ax = plot.graph(learner)
    places = ax.collections[0].get_offsets()
    assert KNeighborsClassifier().fit(places[::9], digits[::9]).score(places, digits) > 0.95
    assert sorted(text.get_text() for text in ax.texts) == [rf"\${digit}\$" for digit in range(5)]
    doubts = plot.doubt(learner).collections[0].get_array()
    np.testing.assert_allclose(doubts, np.sort(1 - learner.predict_proba().max(axis=1)))
    answers, accuracy = plot.progress(learner, points=4).lines[0].get_data()
    assert (answers[-1], accuracy[-1]) == (20, pytest.approx(1 - learner.estimate_error()))


def test_the_progress_of_a_box_with_values_and_an_audit():
    learner = LatticeActiveClassifier(2, threshold=1, random_state=0).run(sum, 20)
    asked = learner.ask(10, audit=True)
    ax = plot.progress(learner.tell(asked, asked.sum(axis=1)))
    assert ax.lines[0].get_ydata()[-1] == pytest.approx(1 - learner.estimate_error())
    assert "audit of 10" in ax.get_legend_handles_labels()[1]
