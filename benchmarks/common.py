"""What the benchmark scripts share: options, data, timing and tables."""

import argparse
import time
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

import s2learn


def parser(description, *, data=False, seeds=None):
    options = argparse.ArgumentParser(description=description)
    if data:
        options.add_argument(
            "--data", type=Path, required=True, help="folders that hold edges.csv and labels.csv"
        )
    if seeds:
        options.add_argument("--seeds", type=int, default=seeds)
    return options


def load(folder):
    """A graph, and its labels as a Series in the graph's order."""
    graph = s2learn.Graph(pd.read_csv(folder / "edges.csv"))
    return graph, pd.read_csv(folder / "labels.csv", index_col="node")["label"].loc[graph.nodes]


def grid_with_disc(side):
    """A square grid's adjacency, and whether each node is within 0.3 × side of its centre."""
    path = sparse.eye_array(side, k=1) + sparse.eye_array(side, k=-1)
    rows, columns = np.divmod(np.arange(side * side), side)
    inside = np.hypot(rows - (side - 1) / 2, columns - (side - 1) / 2) < 0.3 * side
    return sparse.kronsum(path, path, format="csr"), inside


def planted_communities(size, count=10):
    """A graph with five edges a node, nine in ten of them within a community, and its labels."""
    random = np.random.default_rng(0)
    sources, targets = random.integers(size, size=(2, 5 * size))
    inside = random.random(len(sources)) < 0.9
    targets[inside] += sources[inside] % count - targets[inside] % count
    edges = sparse.coo_array((np.ones(len(sources)), (sources, targets)), shape=(size, size))
    return edges, np.arange(size) % count


def seconds(function, *args, **kwargs):
    start = time.perf_counter()
    function(*args, **kwargs)
    return time.perf_counter() - start


def show(rows):
    table = pd.DataFrame(rows)
    print(table.to_string(index=False, float_format="{:.5g}".format), end="\n\n", flush=True)
