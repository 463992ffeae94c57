"""Watch the paper's S², the default method and random sampling spend the same number of answers."""

import argparse

from matplotlib.figure import Figure

from s2learn import LatticeActiveClassifier, plot
from s2learn.experiments import BOUNDARIES, VolumeSample, noisy

TITLES = {"s2": "S²", "auto": "The default", "random": "Random sampling"}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shape", choices=BOUNDARIES, default="disc")
    parser.add_argument("--noise", type=float, default=0, help="the chance of a wrong answer")
    parser.add_argument("--budget", type=int, default=300, help="the number of answers")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--output", default="trace_boundary.png")
    parser.add_argument(
        "--gif", nargs="?", const="trace_boundary.gif", help="also save an animation"
    )
    options = parser.parse_args()
    if not 0 <= options.noise < 0.5 or options.budget < 1:
        parser.error("--noise must be in [0, 0.5), and --budget at least 1")

    shape = BOUNDARIES[options.shape]
    sample = VolumeSample(shape, shape.dimension)
    figure = Figure(figsize=(4.6 * len(TITLES), 5.5), layout="constrained")
    learners = {}
    print(f"Share of the volume wrong after {options.budget:,} answers:")
    for (method, title), ax in zip(TITLES.items(), figure.subplots(1, len(TITLES)), strict=True):
        noise = None if method == "auto" else options.noise  # the default works it out
        learner = learners[method] = LatticeActiveClassifier(
            shape.dimension, method=method, noise=noise, random_state=options.seed
        )
        oracle = noisy(shape, options.noise, random_state=options.seed + 1)
        learner.run(oracle, options.budget, vectorized=True)
        error = sample.error(learner)
        print(f"  {title:<16} {error:.4%}")
        plot.lattice(learner, ax, truth=shape, vectorized=True)
        ax.set_title(f"{title}: {error:.4%} wrong\n{ax.get_title()}".strip())
    figure.savefig(options.output, dpi=130)
    print(f"Saved {options.output}")

    if options.gif:
        ax = Figure(figsize=(5, 5.6), layout="constrained").subplots()
        animation = plot.animate(learners["s2"], ax, truth=shape, vectorized=True)
        animation.save(options.gif, writer="pillow", dpi=80)
        print(f"Saved {options.gif}")


if __name__ == "__main__":
    main()
