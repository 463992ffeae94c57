"""Map which solids a mixture of three aromatics leaves at 32 °C, in steps of 5%.

The three melt as a nearly ideal solution, so the "experiment" is a solubility calculation.
"""

import argparse
import math

from matplotlib.figure import Figure

from s2learn import LatticeActiveClassifier, Share, plot

KELVIN = 305
# Each one's melting point in K, and its heat of fusion in J/mol.
SOLIDS = {
    "naphthalene": (353.4, 19_000),
    "biphenyl": (342.2, 18_600),
    "phenanthrene": (372.4, 16_500),
}
SOLUBILITY = {
    name: math.exp(heat / 8.314 * (1 / melting - 1 / KELVIN))
    for name, (melting, heat) in SOLIDS.items()
}


def phases(mixture):
    """The most oversaturated ingredient crystallises, which concentrates the others."""
    solids = []
    for name in sorted(SOLIDS, key=lambda name: -mixture[name] / SOLUBILITY[name]):
        dissolved = sum(mixture[other] for other in SOLIDS if other not in solids)
        room = 1 - sum(SOLUBILITY[solid] for solid in solids)
        if mixture[name] * room > SOLUBILITY[name] * dissolved:
            solids.append(name)
    return " + ".join(["liquid", *sorted(name[0].upper() for name in solids)])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--budget", type=int, default=70, help="the number of experiments")
    budget = parser.parse_args().budget

    bounds = {name: Share(step=5, total=100) for name in SOLIDS}
    learner = LatticeActiveClassifier(bounds, goal="balanced", random_state=0).run(phases, budget)
    print(learner.volumes().round(3))
    print(learner.crossings("biphenyl", at={"phenanthrene": 20}).round(1))

    ax = plot.lattice(learner, Figure(layout="constrained"))
    ax.set_title(f"{len(learner.history_)} of the 231 mixtures, in mole percent")
    ax.figure.savefig("ternary_diagram.png", dpi=110)
    print("Saved ternary_diagram.png")


if __name__ == "__main__":
    main()
