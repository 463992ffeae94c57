"""Options, limits, mixtures, small probabilities, and the coverage of intervals."""

import numpy as np
import pandas as pd
from common import parser, show
from scipy import stats
from scipy.special import ndtr

from s2learn import Choice, LatticeActiveClassifier, Share
from s2learn.experiments import BOUNDARIES

OPTIONS = list("ABCDE")
# Each has a shift for each option, drawn evenly from −1 to 1.
ALIKE = {
    "shifted wave": lambda x, y, s: y > 0.5 + 0.15 * np.sin(6 * x) + 0.08 * s,
    "tilted line": lambda x, y, s: y > 0.3 + (0.4 + 0.15 * s) * x,
    "growing disc": lambda x, y, s: np.hypot(x - 0.5, y - 0.5) < 0.3 + 0.04 * s,
    "moving disc": lambda x, y, s: np.hypot(x - 0.5 - 0.05 * s, y - 0.45) < 0.3,
    "hyperbola": lambda x, y, s: (x + 0.1) * (y + 0.1) > 0.25 + 0.05 * s,
    "twins": lambda x, y, s: y > 0.5 + 0.2 * np.sin(8 * x),
    "nothing alike": lambda x, y, s: np.cos(9 * s) * (x - 0.5) + np.sin(9 * s) * (y - 0.5) > 0.1,
}
# A limit that leaves about 1% of the unit square, the box round it, and a boundary through it.
LIMITS = {
    "disc": (
        "(x - 0.7)**2 + (y - 0.3)**2 < 0.0032",
        (0.643, 0.757),
        (0.243, 0.357),
        lambda p: p["y"] > 0.3 + 0.02 * np.sin(60 * p["x"]),
    ),
    "corner": (
        "x + y < 0.142",
        (0, 0.142),
        (0, 0.142),
        lambda p: np.hypot(p["x"] - 0.04, p["y"] - 0.04) < 0.03,
    ),
    "strip": (
        "0.5 < y < 0.51",
        (0, 1),
        (0.5, 0.51),
        lambda p: p["y"] > 0.505 + 0.003 * np.sin(7 * p["x"]),
    ),
    "diagonal": (
        "-0.005 < x - y < 0.005",
        (0, 1),
        (0, 1),
        lambda p: np.sin(9 * p["x"]) + 40 * (p["y"] - p["x"]) > 0.3,
    ),
}
NORMAL = stats.norm()
# Failure as a function of two inputs, and their distributions.
RARE = {
    "line": (lambda a, b: a + b > 5.675, NORMAL, NORMAL),
    "hat": (lambda a, b: 0.5 * (a - 2) ** 2 - 1.5 * (b - 5) ** 3 - 3 <= 0, NORMAL, NORMAL),
    "load and strength": (
        lambda a, b: a > b,
        stats.lognorm(0.25, scale=100),
        stats.lognorm(0.1, scale=295),
    ),
    "parabola": (lambda a, b: b > 4.2 - 0.1 * a**2, NORMAL, NORMAL),
    "two modes": (lambda a, b: abs(a - 0.3 * b) > 4.35, NORMAL, NORMAL),
    "four branches": (
        lambda a, b: np.minimum(4.3 + 0.1 * (a - b) ** 2 - abs(a + b) / 2**0.5, 6 - abs(a - b)) < 0,
        NORMAL,
        NORMAL,
    ),
    "product": (lambda a, b: a * b < 146.14, stats.norm(78064, 11710), stats.norm(0.0104, 0.00156)),
    "corner": (lambda a, b: (a > 2.5) & (b < -2.6), NORMAL, NORMAL),
    "ring": (lambda a, b: np.hypot(a, b) > 4.56, NORMAL, NORMAL),
    "common": (lambda a, b: b > 0.8 + 0.5 * np.sin(2 * a), NORMAL, NORMAL),
}


def wrong(learner, points, truth):
    return 100 * np.mean(learner.predict(points) != truth)


def options(seeds):
    """Five options with 150 answers in all, against five campaigns of 30."""
    points = pd.DataFrame(np.random.default_rng(0).random((20_000, 2)), columns=["x", "y"])
    square = {"x": (0, 1), "y": (0, 1)}
    for name, shape in ALIKE.items():
        joint, apart = [], []
        for seed in range(seeds):
            shifts = dict(zip(OPTIONS, np.random.default_rng(seed).uniform(-1, 1, 5), strict=True))
            learner = LatticeActiveClassifier(square | {"c": Choice(*OPTIONS)}, random_state=seed)
            learner.run(lambda p: shape(p["x"], p["y"], shifts[p["c"]]), 150)  # noqa: B023
            for place, (option, shift) in enumerate(shifts.items()):
                truth = shape(points["x"], points["y"], shift)
                alone = LatticeActiveClassifier(square, random_state=5 * seed + place)
                alone.run(lambda p: shape(p["x"], p["y"], shift), 30)  # noqa: B023
                joint.append(wrong(learner, points.assign(c=option), truth))
                apart.append(wrong(alone, points, truth))
        yield {
            "boundary": name,
            "joint %": np.mean(joint),
            "apart %": np.mean(apart),
            "ratio": np.mean(joint) / np.mean(apart),
        }


def limits(seeds):
    """A limit in the unit square, against the same limit in a box drawn tightly round it."""
    for name, (limit, x, y, oracle) in LIMITS.items():
        tight = {"x": x, "y": y}
        drawn = LatticeActiveClassifier(tight, allowed=limit, method="random", random_state=0)
        points = drawn.ask(50_000)
        row = {"limit": name}
        for box, bounds in {"square %": {"x": (0, 1), "y": (0, 1)}, "tight %": tight}.items():
            learners = [
                LatticeActiveClassifier(bounds, allowed=limit, random_state=s) for s in range(seeds)
            ]
            row[box] = np.mean(
                [wrong(each.run(oracle, 60), points, oracle(points)) for each in learners]
            )
        yield row | {"ratio": row["square %"] / row["tight %"]}


def mixtures(seeds):
    """A region round a corner, against a box of all shares but the last, with a limit."""
    for count, budget in ((3, 40), (5, 150), (8, 400)):
        names = [f"s{i}" for i in range(count)]
        points = pd.DataFrame(
            np.random.default_rng(0).dirichlet(np.ones(count), 20_000), columns=names
        )
        for corner in (0, count - 1):

            def oracle(p, corner=corner, count=count):
                shares = [p[f"s{i}"] for i in range(count - 1)]
                shares.append(1 - sum(shares))
                return shares[corner] > 1.2 / count + 2 * shares[corner - 1] * shares[corner - 2]

            row = {"shares": count, "answers": budget, "corner": corner}
            spaces = {
                "Share %": (dict.fromkeys(names, Share()), None),
                "limit %": (dict.fromkeys(names[:-1], (0, 1)), f"{' + '.join(names[:-1])} <= 1"),
            }
            for kind, (bounds, limit) in spaces.items():
                learners = [
                    LatticeActiveClassifier(bounds, allowed=limit, random_state=s)
                    for s in range(seeds)
                ]
                row[kind] = np.mean(
                    [wrong(each.run(oracle, budget), points, oracle(points)) for each in learners]
                )
            yield row


def probability(fails, first, second):
    """By a fine grid of normal scores, turned so that no boundary runs along it."""
    scores, step = np.linspace(-7, 7, 3001, retstep=True)
    u, v = np.meshgrid(scores, scores)
    turned = 0.88 * u + np.sqrt(1 - 0.88**2) * v, 0.88 * v - np.sqrt(1 - 0.88**2) * u
    a, b = (each.ppf(ndtr(z.clip(-8, 8))) for each, z in zip((first, second), turned, strict=True))
    return np.sum(fails(a, b) * np.exp(-(u**2 + v**2) / 2)) * step**2 / (2 * np.pi)


def rare(seeds):
    """The probability of failure from 120 signs."""
    for name, (fails, *inputs) in RARE.items():
        truth, found = probability(fails, *inputs), []
        for seed in range(seeds):
            learner = LatticeActiveClassifier(inputs, random_state=seed)
            volumes = learner.run(lambda x: fails(*x), 120).volumes()  # noqa: B023
            found.append(volumes.reindex([True], fill_value=0).iloc[0] / truth)
        share, low, high = np.transpose(found)
        yield {
            "problem": name,
            "probability": truth,
            "mean % off": 100 * np.mean(abs(share - 1)),
            "worst % off": 100 * np.max(abs(share - 1)),
            "% covered": 100 * np.mean((low <= 1) & (high >= 1)),
            "% half-width": 50 * np.median(high - low),
        }


def intervals(seeds):
    """How often the 95% intervals cover the truth, and how wide they are beside the errors."""
    for name, shape in BOUNDARIES.items():
        size = shape.dimension
        share = shape(stats.qmc.Sobol(size, rng=0).random(2**22)).mean()
        for noise, budget in ((0, 20 * size), (0, 80 * size), (0.1, 150 * size)):
            volumes, crossings = [], []
            for seed in range(seeds):
                random = np.random.default_rng(seed)
                learner = LatticeActiveClassifier(size, random_state=seed)
                learner.run(lambda x: shape(x[None])[0] ^ (random.random() < noise), budget)  # noqa: B023
                volumes.append(learner.volumes().reindex([True], fill_value=0).iloc[0] - share)
                crossings += [
                    off for _ in range(5) for off in _crossing_errors(learner, shape, random)
                ]
            row = {"shape": name, "flipped": noise, "answers": budget}
            for kind, offsets in {"volumes": volumes, "crossings": crossings}.items():
                error, low, high = np.reshape(offsets, (-1, 3)).T
                row[f"{kind} % covered"] = 100 * np.mean((low <= 0) & (high >= 0))
                row[f"{kind} half-width ÷ error"] = (
                    np.median(high - low) / 2 / np.median(abs(error))
                )
            yield row


def _crossing_errors(learner, shape, random):
    """Each reported crossing on a random line, less the nearest true one."""
    line = np.tile(random.uniform(0.25, 0.75, shape.dimension), (200_001, 1))
    line[:, -1] = np.linspace(0, 1, len(line))
    true = line[np.flatnonzero(np.diff(shape(line))), -1] + 0.5 / len(line)
    found = learner.crossings(shape.dimension - 1, dict(enumerate(line[0, :-1]))).iloc[:, :3]
    return [row - min(true, key=lambda x: abs(x - row[0]), default=9) for row in found.to_numpy()]


def main():
    parts = {part.__name__: part for part in (options, limits, mixtures, rare, intervals)}
    given = parser(__doc__, seeds=20)
    given.add_argument("part", choices=parts)
    given = given.parse_args()
    show(parts[given.part](given.seeds))


if __name__ == "__main__":
    main()
