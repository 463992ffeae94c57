"""The default method's own time: against its peers, in six dimensions, and at scale."""

import lattice_peers as peers
import numpy as np
from common import parser, seconds, show

from s2learn import LatticeActiveClassifier
from s2learn.experiments import BOUNDARIES


def run_time(shape, budget):
    learner = LatticeActiveClassifier(shape.dimension, random_state=0)
    return seconds(learner.run, shape, budget), learner


def main():
    parser(__doc__).parse_args()
    ball, rows = BOUNDARIES["ball6"], []
    for name in ("disc", "square", "wavy", "mandelbrot"):
        shape = BOUNDARIES[name]
        ours = run_time(shape, 3000)[0]
        svc = seconds(list, peers.active_svc(shape, 2, [3000], 0, gamma=20, C=1e3))
        adaptive = seconds(list, peers.python_adaptive(shape, 2, [3000], 0))
        rows.append(
            {
                "shape": name,
                "3,000 answers s": ours,
                "SVC ÷ ours": svc / ours,
                "adaptive ÷ ours": adaptive / ours,
            }
        )
    show(rows)

    learner, asks, tells = LatticeActiveClassifier(6, random_state=0), [], []
    for _ in range(3000):
        asks.append(1000 * seconds(learner.ask))
        tells.append(1000 * seconds(learner.tell, learner.pending_, ball(learner.pending_)))
    show(
        {"d = 6": verb, "mean ms": np.mean(times), "most ms": max(times)}
        for verb, times in [("ask", asks), ("tell", tells)]
    )

    points, rows = np.random.default_rng(0).random((10**6, 2)), []
    for name in ("disc", "mandelbrot"):
        small, (large, learner) = (
            run_time(BOUNDARIES[name], 10**4)[0],
            run_time(BOUNDARIES[name], 10**5),
        )
        rows.append(
            {"shape": name, "10⁵ answers s": large, "÷ 10⁴": large / small}
            | {"10⁶ predictions s": seconds(learner.predict_proba, points)}
        )
    show(rows)


if __name__ == "__main__":
    main()
