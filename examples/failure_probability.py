"""The chance that a pulse overloads a spring, with its interval, from 30 simulations."""

import argparse

import numpy as np
from matplotlib.figure import Figure
from scipy.stats import norm

from s2learn import LatticeActiveClassifier, plot

INPUTS = {
    "force": norm(1, 0.2),
    "duration": norm(1, 0.2),
    "mass": norm(1, 0.05),
    "stiffness": norm(1.1, 0.1),
    "yield length": norm(0.5, 0.05),
}


def ductility(point):
    """The largest swing of an undamped oscillator, over the length at which its spring yields."""
    frequency = np.sqrt(point["stiffness"] / point["mass"])
    swing = 2 * point["force"] / point["stiffness"] * np.sin(frequency * point["duration"] / 2)
    return abs(swing) / point["yield length"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--budget", type=int, default=30, help="the number of simulations")
    learner = LatticeActiveClassifier(INPUTS, threshold=3, random_state=0)
    learner.run(ductility, parser.parse_args().budget)

    share, low, high = learner.volumes().loc[True]
    print(f"It fails with probability {share:.4f} (95% interval: {low:.4f} to {high:.4f})")
    draws = {name: each.rvs(10**6, random_state=i) for i, (name, each) in enumerate(INPUTS.items())}
    print(f"A million simulations say {np.mean(ductility(draws) > 3):.4f}")
    print(learner.importances_.round(2).to_string())

    ax = plot.values(learner, Figure(figsize=(7.2, 5.6), layout="constrained").subplots())
    ax.figure.savefig("failure_probability.png", dpi=110)
    print("Saved failure_probability.png")


if __name__ == "__main__":
    main()
