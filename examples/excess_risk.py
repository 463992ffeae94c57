"""Excess risk against the number of answers: S², the default and a tuned passive learner."""

import argparse

import numpy as np
from matplotlib.figure import Figure

from s2learn import experiments, plot


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shape", choices=experiments.BOUNDARIES, default="disc")
    parser.add_argument("--noise", type=float, default=0.1, help="the chance of a wrong answer")
    parser.add_argument("--budgets", type=float, nargs="+", default=[300, 1e3, 3e3, 1e4])
    parser.add_argument("--methods", nargs="+", default=["s2", "auto", "passive"])
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--output", default="excess_risk.png")
    options = parser.parse_args()

    shape = experiments.BOUNDARIES[options.shape]
    results = experiments.excess_risk(
        shape, options.budgets, noise=options.noise, methods=options.methods, seeds=options.seeds
    )
    summary = experiments.summarize(results, y="excess_risk")
    print(summary.to_string(index=False), end="\n\n")
    print(experiments.slopes(results).to_string(index=False))

    ax = Figure(figsize=(6.4, 4.4), layout="constrained").subplots()
    plot.curves(results, ax, y="excess_risk")
    # The theorem gives a rate and no constant, so its curve starts at the first measured point.
    budgets = np.geomspace(min(options.budgets), max(options.budgets))
    rate = experiments.theorem_rate(budgets, shape.dimension)
    ax.plot(budgets, rate / rate[0] * summary["mean"].iloc[0], "k--", lw=1, label="theorem's rate")
    ax.legend(frameon=False)
    ax.set_title(f"{options.shape}, {options.noise:.0%} of answers flipped")
    ax.figure.savefig(options.output, dpi=130)
    print(f"\nSaved {options.output}")


if __name__ == "__main__":
    main()
