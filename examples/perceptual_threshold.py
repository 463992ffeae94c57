"""Find the contrast at which a simulated observer gets 75% of two-choice trials right."""

import argparse

import numpy as np
from matplotlib.figure import Figure

from s2learn import LatticeActiveClassifier, Log, plot

BOUNDS = {"cycles a degree": Log(0.5, 30), "contrast": Log(0.001, 1)}


def chance_right(trial):
    """Sensitivity peaks at 3 cycles a degree. The observer guesses, and sometimes lapses."""
    threshold = 0.006 * 10 ** (1.3 * np.log10(trial["cycles a degree"] / 3) ** 2)
    return 0.98 - 0.48 * np.exp(-((trial["contrast"] / threshold) ** 2.5))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=300)
    random = np.random.default_rng(0)
    learner = LatticeActiveClassifier(BOUNDS, level=0.75, random_state=0)
    learner.run(lambda trial: random.random() < chance_right(trial), parser.parse_args().trials)

    for frequency in (1, 3, 10):
        for row in learner.crossings("contrast", at={"cycles a degree": frequency}).itertuples():
            print(f"{frequency:2} cycles: {row.contrast:.4f} ({row.low:.4f} to {row.high:.4f})")

    figure = Figure(layout="constrained")
    plot.lattice(learner, figure, truth=lambda trials: chance_right(trials) > 0.75, vectorized=True)
    figure.savefig("perceptual_threshold.png", dpi=110)
    print("Saved perceptual_threshold.png")


if __name__ == "__main__":
    main()
