"""AGS against a plain NumPy loop, and spectral_basis against SciPy's eigsh."""

import multiprocessing
import resource
from concurrent.futures import ProcessPoolExecutor

import numpy as np
from common import grid_with_disc, load, parser, planted_communities, seconds, show
from scipy.sparse.csgraph import laplacian
from scipy.sparse.linalg import eigsh

import s2learn

RANK, MU, H = 100, 0.01, 0.001


def numpy_ags(basis, stream, labels):
    random = np.random.default_rng(0)
    inverse = np.diag(1 / (MU * np.maximum(basis.values, basis.values[1])))
    b = np.zeros(RANK)
    for node in stream:
        x = basis.vectors[node]
        image = inverse @ x
        r, p = x @ image, image @ b
        theta = abs(p) - r / (2 + 4 * r)
        if random.random() < H / (H + max(theta, 0)) and (theta <= 0 or labels[node] * p <= 0):
            b += labels[node] * x
            inverse -= np.outer(image, image / (0.5 + r))


def stream_row(graph, classes, passes):
    basis = s2learn.spectral_basis(graph, RANK)
    labels = np.where(classes == classes.iloc[0], 1, -1)
    stream = np.tile(np.random.default_rng(0).permutation(len(graph)), passes)
    samplers = [s2learn.AGS(basis, mu=MU, h=H, random_state=seed) for seed in range(9)]
    ours = np.median([seconds(sampler.run, stream, labels) for sampler in samplers])
    peer = np.median([seconds(numpy_ags, basis, stream, labels) for _ in range(3)])
    return {
        "steps": len(stream),
        "µs a step": 1e6 * ours / len(stream),
        "NumPy ÷ ours": peer / ours,
    }


def basis_row(name, graph, with_lanczos):
    matrix = laplacian(graph.adjacency).tocsc()
    ours = seconds(s2learn.spectral_basis, graph, RANK)
    row = {"graph": name, "ours s": ours}
    row["shift-invert ÷ ours"] = seconds(eigsh, matrix, RANK, sigma=-1e-3) / ours
    if with_lanczos:
        row['"SA" ÷ ours'] = seconds(eigsh, matrix, RANK, which="SA") / ours
    return row


def large_row(kind):
    adjacency = grid_with_disc(448)[0] if kind == "grid" else planted_communities(200_000)[0]
    graph = s2learn.Graph(adjacency)
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    time = seconds(s2learn.spectral_basis, graph, RANK)
    grown = 1024 * (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before)
    return {
        "graph": kind,
        "nodes": len(graph),
        "s": time,
        "peak ÷ basis": grown / (8 * RANK * len(graph)),
    }


def main():
    options = parser(__doc__, data=True)
    options.add_argument("parts", nargs="+", choices=["stream", "basis", "large"])
    options = options.parse_args()
    if "large" in options.parts:
        context = multiprocessing.get_context("spawn")
        with ProcessPoolExecutor(1, context, max_tasks_per_child=1) as pool:
            show(pool.map(large_row, ["grid", "communities"]))
    if "stream" in options.parts:
        show(stream_row(*load(options.data / "pubmed"), passes) for passes in (1, 10))
    if "basis" in options.parts:
        for name in ("pubmed", "amazon_photo", "coauthor_cs"):
            show([basis_row(name, load(options.data / name)[0], name != "pubmed")])


if __name__ == "__main__":
    main()
