"""Draws the README's picture of each learner, and the plot that leads benchmarks.md."""

import re
from pathlib import Path

import networkx as nx
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from sklearn.datasets import load_digits

import s2learn
from s2learn import experiments, plot

DOCS = Path(__file__).parent


def save(figure, name, dpi=70):
    figure.savefig(DOCS / "images" / f"{name}.png", dpi=dpi)


def tile():
    return Figure(figsize=(3.6, 3), layout="constrained").subplots()


def learners():
    box = s2learn.LatticeActiveClassifier(2, random_state=0).run(
        experiments.BOUNDARIES["wavy"], 300
    )
    save(plot.lattice(box, tile(), legend=False).figure, "learner_box")

    images, digits = load_digits(return_X_y=True)
    table = s2learn.TableActiveClassifier(images, random_state=0).run(digits.take, 50)
    save(plot.graph(table, tile(), legend=False).figure, "learner_table")

    network = nx.planted_partition_graph(4, 60, 0.12, 0.004, seed=0)
    graph = s2learn.GraphActiveClassifier(network, random_state=0).run(lambda n: n // 60, 16)
    places = nx.spring_layout(network, seed=0)
    save(plot.graph(graph, tile(), positions=places, legend=False).figure, "learner_graph")

    nodes, ax = np.random.default_rng(0).permutation(len(digits)), tile()
    sampler = s2learn.SelectiveSampler(s2learn.knn_graph(images), query_rate=0.1, random_state=0)
    right = sampler.run(nodes, digits)["prediction"] == digits[nodes]
    ax.plot(right.expanding().mean().to_numpy(), color="#0072B2")
    ax.set(xlabel="nodes so far", ylabel="right on arrival", ylim=(0, 1))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.spines[["top", "right"]].set_visible(False)
    save(ax.figure, "learner_stream")


def rows_under(header):
    """The numbers in each cell of the table in benchmarks.md whose header begins so."""
    text = (DOCS / "benchmarks.md").read_text("utf-8")
    for line in text[text.index(header) :].split("\n\n")[0].splitlines()[2:]:
        yield [np.array(re.findall(r"[\d.]+", cell), float) for cell in line.split("|")[2:-1]]


def overview():
    boxes, graphs = rows_under("| model | default"), rows_under("| graph | default")
    tables, streams = rows_under("| `held-out` | ours"), rows_under("| graph | `query_rate`")
    ratios = {
        "boxes, held out": [np.exp(np.log(own / peer).mean()) for own, peer, _ in boxes],
        "tables, held out": [((100 - own) / (100 - max(peers)))[0] for own, *peers in tables],
        "graphs": [(100 - r[0].mean()) / (100 - r[3].mean()) for r in graphs if len(r[3])],
        "streams": [(row[2] / min(row[3:]))[0] for row in streams],
    }
    ax = Figure(figsize=(7.5, 2.8), layout="constrained").subplots()
    for name, values in reversed(ratios.items()):
        ax.scatter(values, [name] * len(values), color="#0072B2", alpha=0.6, linewidths=0, s=60)
    ax.axvline(1, color="0.3", linewidth=1)
    ax.set(
        xscale="log", xlabel="our error ÷ the best peer's; a dot is a problem, and left is better"
    )
    ax.set_xticks(ticks := [0.1, 0.25, 0.5, 1, 2, 4], labels=map(str, ticks))
    ax.minorticks_off()
    ax.margins(y=0.15)
    ax.spines[["top", "right"]].set_visible(False)
    save(ax.figure, "overview", dpi=110)


if __name__ == "__main__":
    learners()
    overview()
