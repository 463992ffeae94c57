"""The experiments of Yang, Zhao, Zheng and Li: Table II, curves, sweeps and mistake bounds."""

import numpy as np
import pandas as pd
from common import load, parser, show
from matplotlib.figure import Figure

from s2learn import experiments, plot, spectral_basis

H = {"cora": 0.01, "pubmed": 0.001}
PAPER_ERRORS = {
    "cora": [0.1169, 0.0755, 0.0832, 0.0760, 0.0687, 0.0566],
    "pubmed": [0.2256, 0.1803, 0.1721, 0.1795, 0.1540, 0.1492],
}
PAPER_QUERIES = {
    "cora": [2485, 2485, 1525, 2485, 1078, 275],
    "pubmed": [19717, 19717, 5312, 19717, 1613, 530],
}


def table(name, samplers, curves):
    ends = curves[curves["step"] == curves["step"].max()].drop(columns=["seed", "step"])
    means = ends.groupby("method", sort=False).mean()
    means.insert(0, "mu", [sampler.keywords.get("mu") for sampler in samplers.values()])
    means["paper error"], means["paper queries"] = PAPER_ERRORS[name], PAPER_QUERIES[name]
    show(means.reset_index())


def draw(name, graph, basis, labels, samplers, curves):
    figure = Figure(figsize=(15, 7.5), layout="constrained")
    figure.suptitle(f"{name}: means over the one-against-rest tasks")
    errors, queries = figure.subplots(2, 4)
    randomised = {key: samplers[key] for key in ("CGS", "AGS")}
    kappas = np.arange(1, 10) / 10
    panels = {
        "step": curves,
        "rank": experiments.rank_sweep(samplers, spectral_basis(graph, 1000), labels),
        "h": experiments.parameter_sweep(randomised, basis, labels),
        "kappa": experiments.parameter_sweep(
            {"SSLGC": samplers["SSLGC"]}, basis, labels, "kappa", kappas
        ),
    }
    for (x, results), above, below in zip(panels.items(), errors, queries, strict=True):
        log = "x" if x in ("rank", "h") else ""
        results = results.assign(method=pd.Categorical(results["method"], list(samplers)))
        plot.curves(results, above, x=x, y="task_error", log=log)
        plot.curves(results, below, x=x, y="task_queries", log=log)
    for row in (errors, queries):
        row[3].sharey(row[2])
        row[3].autoscale()
    figure.savefig(f"stream_{name}.png", dpi=90)


def main():
    options = parser(__doc__, data=True, seeds=20)
    options.add_argument("--graphs", nargs="+", choices=H, default=list(H))
    options.add_argument("--plots", action="store_true", help="also run the sweeps, and save plots")
    options = options.parse_args()
    for name in options.graphs:
        graph, labels = load(options.data / name)
        basis = spectral_basis(graph)
        samplers = experiments.tuned_samplers(basis, labels, H[name])
        curves = experiments.stream_curves(samplers, basis, labels, seeds=options.seeds)
        print(name)
        table(name, samplers, curves)
        largest = labels == labels.mode()[0]
        bounds = experiments.mistake_bounds(basis, largest, **samplers["AGS"].keywords)
        show(bounds.drop(columns="seed").groupby("method").mean().reset_index())
        if options.plots:
            draw(name, graph, basis, labels, samplers, curves)


if __name__ == "__main__":
    main()
