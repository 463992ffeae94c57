"""What a fit can be asked besides predictions: volumes, crossings and the axes that matter."""

from collections.abc import Callable
from itertools import combinations

import numpy as np
from scipy.special import gammaincinv, ndtri, stdtrit

from s2learn._types import Array, Floats, Ints
from s2learn.learners.box.auto import LocalFits
from s2learn.learners.box.boundary import FORBIDDEN, bisect
from s2learn.learners.box.mixture import Share
from s2learn.learners.box.sample import REPLICATES, weighted_sample
from s2learn.learners.box.space import Box

# A fit's own doubt leaves out that of its hyperparameters, so its errors are taken to follow
# Student's t, with these degrees of freedom. The scales were set for coverage on the benchmarks.
FREEDOM = 5
VOLUME_WIDENING, CROSSING_WIDENING = 1.6, 1.5
ONE_DEVIATION = 0.106  # the fitted chance of being wrong, one deviation from a boundary
DRAWS = 256  # from the posterior
STOPS = 4096  # along a line; a region thinner than one of them can be missed
MOVERS = 2**14  # points that are moved along each axis


def volumes(fits: LocalFits, confidence: float) -> tuple[Floats, Floats, Floats]:
    """Each class's share, by code, and the ends of its interval."""
    sample, count, tail = weighted_sample(fits), fits.class_count, (1 - confidence) / 2
    shares = np.bincount(sample.codes, sample.weights, count)
    levels = (np.arange(DRAWS) + 0.5) / DRAWS
    widenings = VOLUME_WIDENING * np.sqrt(FREEDOM / (2 * gammaincinv(FREEDOM / 2, levels)))
    # Doubt needs fewer digits than the shares do, so part of a random sample will do.
    used = np.full(len(sample.codes), True) if sample.replicates is None else sample.replicates < 2
    weights = sample.weights[used] / sample.weights[used].sum()
    gains = fits.core.volume_draws(sample.points[used], weights, widenings)
    loss, gain = np.quantile(gains, [tail, 1 - tail], axis=1)
    # An island that no answer has met takes from the classes, and gives to them, by their shares.
    exposure = shares * (1 - shares) if count > 1 else np.ones(1)
    spread = (fits.core.hidden_share() * exposure * ndtri(tail)) ** 2
    if sample.replicates is not None:
        cells = sample.replicates * count + sample.codes
        each = np.bincount(cells, sample.weights, REPLICATES * count).reshape(REPLICATES, count)
        spread += each.var(axis=0, ddof=1) * REPLICATES * stdtrit(REPLICATES - 1, tail) ** 2
    below, above = (np.sqrt(np.maximum(gap, 0) ** 2 + spread) for gap in (-loss, gain))
    return np.minimum(shares, 1), np.clip(shares - below, 0, 1), np.clip(shares + above, 0, 1)


def line_through(box: Box, name: str, at: dict[str, float]) -> Callable[[Floats], Floats]:
    """A function from shares of the way along an axis to points, with the other axes held `at`.

    As a share grows, those that are not held make room in equal parts. If all are held, they keep
    their proportions.
    """
    axis, place = box.axes[name], box.names.index(name)
    if not (axis.ordered and axis.varies) or name in at:
        raise ValueError(
            "crossings need an axis that varies, has an order and is not held; "
            f"{name} is {'held' if name in at else axis.describe()}"
        )
    mixed = [
        other
        for other in box.names
        if isinstance(box.axes[other], Share) and other != name and box.axes[other].varies
    ]
    loose = [other for other in mixed if other not in at]
    spare = loose if isinstance(axis, Share) or len(loose) == 1 else []
    missing = [n for n in box.names if box.axes[n].varies and n not in (name, *at, *spare)]
    if missing:
        raise ValueError(f"give a value for {', '.join(missing)} in at=")
    start = np.array([at.get(other, box.cube.axes[other].low) for other in box.names], dtype=float)
    parts = np.isin(box.names, spare) * 1.0
    if isinstance(axis, Share) and not spare:
        parts = np.isin(box.names, mixed) * start
        start = start - parts

    def points(unit: Floats) -> Floats:
        rows = np.tile(start, (len(unit), 1))
        rows[:, place] = np.clip(axis.from_unit(unit[:, 0]), axis.low, axis.high)
        if box.cube.mixture and parts.any():
            rest = box.cube.mixture.total - rows[:, box.cube.shares].sum(axis=1, keepdims=True)
            rows += rest * parts / parts.sum()
        return rows

    if not box.allows(box.nearest_told(points(np.linspace(0, 1, STOPS + 1)[:, None]))).any():
        raise ValueError(f"no point along {name} is allowed there; do any shares add up?")
    return points


def crossings(
    fits: LocalFits, line: Callable[[Floats], Floats], confidence: float
) -> tuple[Floats, Ints]:
    """For each change of class: how far along it is, its interval, and the codes each side."""
    box = fits.box

    def classify(along: Floats) -> Ints:
        points = box.nearest_told(line(along))
        return np.where(box.allows(points), fits.core.predict(box.to_unit(points)), FORBIDDEN)

    stops = np.linspace(0, 1, STOPS + 1)[:, None]
    codes = classify(stops)
    changes = np.flatnonzero(
        (codes[:-1] != codes[1:]) & (np.minimum(codes[:-1], codes[1:]) != FORBIDDEN)
    )
    places = np.mean(bisect(classify, stops[changes], stops[changes + 1], 32), axis=0)
    deviations = CROSSING_WIDENING * -stdtrit(FREEDOM, (1 - confidence) / 2)

    def interval_end(place: float, direction: int) -> float:
        offsets = direction * np.geomspace(1e-9, 1, 600)
        points = box.nearest_told(line(np.clip(place + offsets, 0, 1)[:, None]))
        doubt = np.sort(fits.core.fitted_chances(box.to_unit(points)))[:, :-1].sum(axis=1)
        allowed = np.logical_and.accumulate(box.allows(points))
        # One deviation is measured and then multiplied, since far out a fit may never be sure.
        reach = deviations * np.append(offsets[doubt < ONE_DEVIATION], direction)[0]
        return float(np.clip(place + min(reach, np.append(0, offsets[allowed])[-1], key=abs), 0, 1))

    rows = [(place, interval_end(place, -1), interval_end(place, 1)) for place in places[:, 0]]
    return np.reshape(rows, (-1, 3)), np.column_stack([codes[changes], codes[changes + 1]])


def importances(fits: LocalFits) -> Floats:
    """For each axis, how often drawing it afresh changes the class, which is its total Sobol index.

    A share cannot change alone. It is traded against each other share, and the effect of a trade is
    taken to be the sum of a part for each of the two.
    """
    box, sample, random = fits.box, weighted_sample(fits), np.random.default_rng(0)
    # Moves go both ways equally often, so it is enough to count those out of the smaller class.
    shares = np.bincount(sample.codes, sample.weights, fits.class_count)
    ranks = np.argsort(np.argsort(shares))
    weights = sample.weights * (ranks[sample.codes] < ranks.max())
    effects = np.zeros(len(box.names))
    if weights.any():
        rows = random.choice(len(weights), MOVERS, p=weights / weights.sum())
        start, codes = box.from_unit(sample.points[rows]), sample.codes[rows]

        def effect(places: list[int], values: Array) -> float:
            moved = start.copy()
            moved[:, places] = values
            kept = box.allows(moved)
            changed = ranks[fits.core.predict(box.to_unit(moved[kept]))] > ranks[codes[kept]]
            return float(changed.sum() / max(kept.sum(), 1))

        fresh = random.choice(box.region.sample(MOVERS, random), MOVERS)
        for place in np.setdiff1d(box.cube.places, box.cube.shares):
            effects[place] = effect([place], fresh[:, [place]])
        if (mixture := box.cube.mixture) and mixture.dimension:
            pairs = [list(pair) for pair in combinations(mixture.free, 2)]
            trades, moves = [], np.zeros((len(pairs), len(box.cube.shares)))
            for row, pair in enumerate(pairs):
                places = list(box.cube.shares[pair])
                amounts = mixture.traded(start[:, box.cube.shares], pair, random)
                trades.append(effect(places, amounts))
                moves[row, pair] = abs(amounts - start[:, places]).mean()
            effects[box.cube.shares[mixture.free]] = _parts_of(trades, moves[:, mixture.free])
    if not effects.any():  # with one class, nothing tells the axes apart
        effects[:] = [axis.varies for axis in box.axes.values()]
    return np.asarray(effects / effects.sum())


def _parts_of(trades: list[float], moves: Floats) -> Floats:
    """A trade with a trace barely moves the other share, and so has little of that one's part."""
    from scipy.optimize import nnls  # slow to load

    if len(trades) == 1:
        return np.full(2, trades[0] / 2)
    return np.asarray(nnls(moves / moves.max(axis=0), trades)[0])
