"""S² on large grids against one multi-source Dijkstra pass, and a lattice's memory."""

import multiprocessing
import resource
from concurrent.futures import ProcessPoolExecutor

import numpy as np
from common import grid_with_disc, parser, seconds, show
from scipy.sparse.csgraph import dijkstra

import s2learn


def trace_grid(side, seeds):
    adjacency, inside = grid_with_disc(side)
    graph = s2learn.Graph(adjacency)
    rows, columns = adjacency.nonzero()
    boundary = np.unique(rows[inside[rows] != inside[columns]])
    queries, ours, peer = [], [], []
    for seed in range(seeds):
        learner = s2learn.GraphActiveClassifier(graph, method="s2", random_state=seed)
        ours.append(seconds(learner.run, lambda node: inside[node], round(4.8 * side)))
        asked = learner.history_["node"].to_numpy()
        found = np.flatnonzero(np.isin(asked, boundary))
        queries.append(found.max() + 1 if len(found) == len(boundary) else np.inf)
        peer.append(seconds(dijkstra, adjacency, indices=asked, min_only=True))
    return {
        "nodes": side**2,
        "|∂C|": len(boundary),
        "mean queries": np.mean(queries),
        "most queries": max(queries),
        "run s": np.median(ours),
        "dijkstra s": np.median(peer),
        "ratio": np.median(ours) / np.median(peer),
    }


def lattice_memory(dimension, resolution):
    def peak():
        return 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss

    before = peak()
    learner = s2learn.LatticeActiveClassifier(
        dimension, method="s2", resolution=resolution, random_state=0
    )
    learner.run(lambda x: np.linalg.norm(x - 0.5) < 0.2 * dimension**0.6, 30_000, batch_size=4)
    learner.predict(np.full(dimension, 0.5))
    cells = resolution**dimension
    return {"d": dimension, "cells": cells, "peak bytes a cell": (peak() - before) / cells}


def main():
    options = parser(__doc__, seeds=5).parse_args()
    # Memory first, each in a fresh process: a child starts with its parent's peak.
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, context, max_tasks_per_child=1) as pool:
        show(pool.map(lattice_memory, [1, 2, 3, 6], [2**24, 4096, 256, 16]))
    small, large = trace_grid(1000, options.seeds), trace_grid(3163, options.seeds)
    show([small, large])
    print(f"Ten times the nodes takes {large['run s'] / small['run s']:.1f} times as long.")


if __name__ == "__main__":
    main()
