"""Every public feature, at a usual size and at ten times that. A ratio far above 10 is a gap.

The inputs are used nowhere else. It needs the extra `test`.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from common import parser, planted_communities, seconds, show
from matplotlib.figure import Figure
from sklearn.datasets import make_blobs

import s2learn
from s2learn import plot

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from serving import serving


def drawn(draw, learner):
    draw(learner, (figure := Figure()).subplots())
    figure.draw_without_rendering()


def command(*words):
    subprocess.check_output([sys.executable, "-m", "s2learn", *map(str, words)])


def tell_and_predict(learner, oracle, X):
    learner.run(oracle, len(learner.history_) + 1).predict(X)


def fill_in(sheet, labels):
    table = pd.read_csv(sheet)
    table.assign(label=np.resize(labels, len(table))).to_csv(sheet, index=False)


def in_python(learner, oracle, budget, X):
    """Each job is a name, a function and its arguments. They run in order."""
    yield "first ask", lambda: learner.release(learner.ask())
    yield "run", learner.run, oracle, budget
    yield "predict one", learner.predict, X[:1]
    yield "predict_proba", learner.predict_proba, X
    yield "tell, and predict one", tell_and_predict, learner, oracle, X[:1]
    yield "estimate_error", learner.estimate_error
    yield "suspects", learner.suspects
    yield "error_history", learner.error_history, 4
    yield "ask a tenth more", learner.ask_table, budget // 10
    yield "forget and ask", lambda: learner.forget(learner.history_[:1]).ask()


def everywhere(learner, oracle, budget, X, journal):
    yield from in_python(learner, oracle, budget, X)
    learner.close()
    yield "load", s2learn.load, journal
    yield "command: status", command, "status", journal
    yield "command: predict", command, "predict", journal, "-o", journal.with_suffix(".csv")
    yield "command: plot", command, "plot", journal, "-o", journal.with_suffix(".png")
    shutil.copy(journal, copy := journal.with_suffix(".copy.db"))
    sheet = journal.with_suffix(".sheet.csv")
    yield "command: ask", command, "ask", copy, "-n", budget // 10, "-o", sheet
    fill_in(sheet, learner.classes_)
    yield "command: tell", command, "tell", copy, sheet
    with serving(journal) as server:
        yield "page: first ask", server.call, "/api/ask", {}
        yield "page: status", server.client.get, "/api/status"
        yield "page: first picture", server.client.get, "/page/classes.png"


def points(scale, dimension):
    return np.random.default_rng(0).random((20_000 * scale, dimension))


def box(scale, journal):
    def phase(x):
        return int(x[0] + 0.3 * np.sin(5 * x[1]) > 0.6) + int(x[1] * x[2] > 0.4)

    learner = s2learn.LatticeActiveClassifier(3, journal=journal, random_state=0)
    yield from everywhere(learner, phase, 200 * scale, points(scale, 3), journal)
    yield "volumes", learner.volumes
    yield "importances_", lambda: learner.importances_
    yield "crossings", learner.crossings, "x0", {"x1": 0.5, "x2": 0.5}
    yield "boundary", learner.boundary
    yield "largest_gap", learner.largest_gap
    yield "plot.probability", drawn, plot.probability, learner
    yield "plot.surfaces", lambda: plot.surfaces(learner, Figure())
    many = points(scale, 20)[: 1000 * scale]
    wide = s2learn.LatticeActiveClassifier(20).tell(many, np.zeros(len(many)))
    yield "largest_gap, 20 axes", wide.largest_gap


def values(scale, journal):
    def stress(x):
        return np.exp(x[0] * x[1]) + np.sin(6 * x[2]) * abs(x[3] - 0.4)

    learner = s2learn.LatticeActiveClassifier(4, threshold=1.3, random_state=0)
    yield from in_python(learner, stress, 100 * scale, X := points(scale, 4))
    yield "predict_value", learner.predict_value, X
    yield "plot.values", drawn, plot.values, learner
    random = np.random.default_rng(0)
    trials = s2learn.LatticeActiveClassifier(2, level=0.75, random_state=0)
    yield "run, level", trials.run, lambda x: random.random() < x[0] + x[1] ** 2, 200 * scale


def space(scale, journal):
    def phase(x):
        return int(x["Al"] + 0.1 * (x["flux"] == "B") > x["heat"] / 2000) + int(x["Cu"] > 0.5)

    axes = dict.fromkeys(["Al", "Cu", "Zn"], s2learn.Share(step=0.01))
    axes |= {"heat": s2learn.Step(300, 1200, 5), "flux": s2learn.Choice("A", "B", "C")}
    learner = s2learn.LatticeActiveClassifier(axes, allowed="Zn * heat < 600", random_state=0)
    X = pd.DataFrame(np.random.default_rng(0).dirichlet([1] * 3, 20_000 * scale), None, [*axes][:3])
    yield from in_python(learner, phase, 100 * scale, X.assign(heat=600, flux="A"))
    yield "volumes", learner.volumes
    yield "plot.lattice", drawn, plot.lattice, learner


def graph(scale, journal):
    rows, labels = make_blobs(5000 * scale, 6, centers=12, cluster_std=2.5, random_state=0)
    yield "knn_graph", s2learn.knn_graph, rows
    network = s2learn.knn_graph(rows)
    learner = s2learn.GraphActiveClassifier(network, journal=journal, random_state=0)
    yield from everywhere(learner, labels.take, 200, network.nodes, journal)
    yield "plot.graph", drawn, plot.graph, learner
    yield "cut_complexity", s2learn.cut_complexity, network, labels
    yield "cut_complexity, planted", s2learn.cut_complexity, *planted_communities(10_000 * scale)
    described = s2learn.GraphActiveClassifier(network, features=rows, random_state=0)
    yield "run, features", described.run, labels.take, 100
    yield "predict, features", described.predict


def papers(scale, journal):
    rows, labels = make_blobs(5000 * scale, 6, centers=12, cluster_std=2.5, random_state=0)
    network = s2learn.knn_graph(rows)
    learner = s2learn.GraphActiveClassifier(network, method="s2", random_state=0)
    yield from in_python(learner, labels.take, 200 * scale, network.nodes)
    lattice = s2learn.LatticeActiveClassifier(2, method="s2", random_state=0)
    yield "run, lattice", lattice.run, lambda x: x[0] ** 2 > x[1], 2000 * scale
    yield "predict, lattice", lattice.predict, points(scale, 2)
    yield "spectral_basis", s2learn.spectral_basis, network, 30
    yield "AGS", lambda: s2learn.AGS(network, classes=range(12)).run(network.nodes, labels)
    sampler = s2learn.SelectiveSampler(network)
    yield "SelectiveSampler, one by one", sampler.run, network.nodes[::2], labels.take
    yield "SelectiveSampler", sampler.run, network.nodes[1::2], labels


def table(scale, journal):
    rows, labels = make_blobs(5000 * scale, 12, centers=5, cluster_std=6, random_state=0)
    frame = pd.DataFrame(rows).assign(site=(rows[:, 0] // 6).astype(int).astype(str))
    frame["site"] += " street"
    learner = s2learn.TableActiveClassifier(frame, journal=journal, random_state=0)
    yield from everywhere(learner, labels.take, 100, frame.index, journal)
    yield "predict new rows", learner.predict, frame


KINDS = {kind.__name__: kind for kind in (box, values, space, graph, papers, table)}


def main():
    options = parser(__doc__)
    options.add_argument("kinds", nargs="*", default=KINDS, help=", ".join(KINDS))
    times = {}
    for kind in options.parse_args().kinds:
        with tempfile.TemporaryDirectory() as folder:
            for scale in (1, 10):
                for name, *job in KINDS[kind](scale, Path(folder) / f"{scale}.db"):
                    times.setdefault((kind, name), []).append(seconds(*job))
    show(
        {"kind": kind, "job": name, "usual, s": a, "ten times, s": b, "ratio": b / a}
        for (kind, name), (a, b) in times.items()
    )


if __name__ == "__main__":
    main()
