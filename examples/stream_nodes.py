"""Label a network's nodes as they arrive, paying for the true labels of only a few."""

import argparse

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from sklearn.datasets import load_digits

from s2learn import AGS, SelectiveSampler, knn_graph, plot


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rate", type=float, default=0.05, help="the share of labels to pay for")
    parser.add_argument("--output", default="stream_nodes.png")
    options = parser.parse_args()

    images, digits = load_digits(return_X_y=True)
    graph = knn_graph(images)
    stream = np.random.default_rng(0).permutation(len(digits))
    steps = np.arange(1, len(stream) + 1)
    samplers = {
        "SelectiveSampler": SelectiveSampler(graph, query_rate=options.rate, random_state=0),
        "AGS": AGS(graph, classes=range(10), random_state=0),
    }
    tables = []
    for name, sampler in samplers.items():
        run = sampler.run(stream, digits)
        mistakes, labels = (run["prediction"] != digits[stream]).cumsum(), run["queried"].cumsum()
        print(f"{name:<17} {mistakes.iloc[-1]:4} mistakes, {labels.iloc[-1]:4} labels paid for")
        columns = {"nodes_seen": steps, "mistakes": mistakes, "labels_paid_for": labels}
        tables.append(pd.DataFrame({"method": name} | columns))

    figure = Figure(figsize=(10, 4), layout="constrained")
    for ax, y in zip(figure.subplots(1, 2), ["mistakes", "labels_paid_for"], strict=True):
        plot.curves(pd.concat(tables), ax, x="nodes_seen", y=y, log="")
    figure.savefig(options.output, dpi=130)
    print(f"Saved {options.output}")


if __name__ == "__main__":
    main()
