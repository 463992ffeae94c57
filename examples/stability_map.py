"""Map where an upside-down pendulum stands up when its pivot is shaken, in parallel.

Each answer integrates the equation of motion. Stop the script at any moment and run it again: it
carries on from its journal.
"""

import argparse
import math
from concurrent.futures import ProcessPoolExecutor

from matplotlib.figure import Figure
from scipy.integrate import solve_ivp

from s2learn import LatticeActiveClassifier, Log, plot

GRAVITY, LENGTH = 9.81, 0.2  # m/s², m
BOUNDS = {"frequency (Hz)": Log(2, 40), "amplitude (m)": (0, 0.15)}


def upright(point):
    """Floquet's test: what one period of shaking does to two small disturbances."""
    speed = 2 * math.pi * point["frequency (Hz)"]

    def motion(time, state):
        pull = (GRAVITY - point["amplitude (m)"] * speed**2 * math.cos(speed * time)) / LENGTH
        return [state[1], pull * state[0], state[3], pull * state[2]]

    end = solve_ivp(motion, (0, 2 * math.pi / speed), [1, 0, 0, 1], rtol=1e-9, atol=1e-12).y[:, -1]
    trace = end[0] + end[3]
    return "topples" if trace > 2 else "swings out" if trace < -2 else "stands"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--budget", type=int, default=200, help="the number of answers")
    parser.add_argument("--workers", type=int, default=2)
    options = parser.parse_args()

    with (
        LatticeActiveClassifier(BOUNDS, journal="stability_map.db", random_state=0) as learner,
        ProcessPoolExecutor(options.workers) as pool,
    ):
        learner.run(upright, options.budget, executor=pool, batch_size=options.workers)
    print(
        f"{len(learner.history_)} answers; about {learner.estimate_error():.3%} of the map is wrong"
    )

    ax = Figure(figsize=(6, 6.6), layout="constrained").subplots()
    plot.lattice(learner, ax).set_title("Kapitza's pendulum, 20 cm long")
    ax.figure.savefig("stability_map.png", dpi=130)
    print("Saved stability_map.png")


if __name__ == "__main__":
    main()
