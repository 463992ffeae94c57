"""Ingredients whose shares add up to a total, and the simplex that they span."""

import math
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from s2learn._checks import number_in
from s2learn._types import Array, Floats
from s2learn.learners.box.axes import FIT, Axis, checked_step, is_whole, on_steps

TINY = 1e-12  # of the total: rounding
MISWEIGHING = 0.0201  # of the total: how far told shares may be from it, or from their bounds


@dataclass(frozen=True, eq=False, init=False)
class Share(Axis):
    """An ingredient of a mixture. The `Share` axes of a box add up to their `total`.

    Parameters
    ----------
    low, high
        The least and the most of it. By default there may be any amount.
    step
        If given, only `low`, `low + step` and so on are asked.
    total
        What all the shares add up to, such as 100 for percent. Every share has the same.
    """

    step: float | None
    total: float

    kind = suffix = "share"

    def __init__(
        self, low: float = 0, high: float | None = None, *, step: Any = None, total: float = 1
    ) -> None:
        vars(self).update(low=low, high=total if high is None else high, step=step, total=total)

    def _checked(self, name: str) -> Self:
        total = number_in(self.total, f"the total of {name}", "(0, inf)")
        if self.low < 0 or self.high > total:
            raise ValueError(
                f"{name} is a share, so it must lie from 0 to its total of {total:g}, not "
                f"{super().describe()}; for percent, give total=100"
            )
        step = None if self.step is None else checked_step(self.step, total, name)
        length = self.high - self.low
        if step and (
            step * (1 - FIT) > length > 0 or (self.high < total and not is_whole(length / step))
        ):
            raise ValueError(
                f"the step of {name} does not fit: {super().describe()} is "
                f"{length / step:.8g} steps of {step:g}"
                + "; for percent, give total=100"
                * (step > total)
            )
        return replace(super()._checked(name), step=step, total=total)

    def describe(self) -> str:
        steps = f" in steps of {self.step:g}" if self.step else ""
        return f"a share of {self.total:g}, {super().describe()}{steps}"

    def requirement(self) -> str:
        return f"within the bounds, {super().describe()}"

    @property
    def support(self) -> tuple[float, float]:
        return max(self.low - MISWEIGHING * self.total, 0), self.high + MISWEIGHING * self.total

    def held_at(self, value: float) -> Axis:
        return self.within(value, value)

    def may_become(self, later: Axis) -> bool:
        return isinstance(later, Share) and later.total == self.total

    @property
    def levels(self) -> int:
        return math.floor((self.high - self.low) / self.step + FIT) + 1 if self.step else 0

    def snap(self, positions: Floats) -> Floats:
        if not self.step:
            return positions
        counts = np.minimum(np.rint((positions - self.low) / self.step), self.levels - 1)
        return on_steps(counts, self.low, self.step)


class Mixture:
    """Maps amounts of the shares to and from one coordinate fewer, with no favoured corner.

    Each share is scaled by the range that it can really take. The coordinates are then an
    orthonormal basis of the plane where they add up, all scaled alike to fit the unit cube.
    Coordinate j sets free share j + 1 against those before it, so holding the last shares holds the
    last coordinates.
    """

    def __init__(self, shares: dict[str, Share], last: tuple[str, ...] = ()) -> None:
        self._shares = list(shares.values())
        self.total = _common_total(shares)
        self._step = np.array([share.step or 0 for share in self._shares], dtype=float)
        self.low, self.high = self._reachable(shares)
        self._range = self.high - self.low
        is_last = np.array([name in last for name in shares])
        order = np.lexsort((-self._range, self._step, is_last))
        self.free = order[self._range[order] > TINY * self.total]
        """The places of the shares that vary, in the order that the coordinates take them."""
        self.dimension = max(len(self.free) - 1, 0)
        # The finest shares take up what rounding the others leaves over.
        self._finest = self.free[self._step[self.free] == self._step[self.free].min(initial=np.inf)]
        self._balance = self._finest[np.argsort(-self._range[self._finest], kind="stable")[:1]]
        self._drawn = np.setdiff1d(self.free, self._balance)
        self._check_steps(shares)
        self._make_coordinates()
        self._tilt = self._balancing_tilt()

    def _reachable(self, shares: dict[str, Share]) -> tuple[Floats, Floats]:
        low = np.array([share.low for share in self._shares], dtype=float)
        high = np.array([share.snap(np.array(share.high)) for share in self._shares], dtype=float)
        slack = TINY * self.total
        if low.sum() > self.total + slack or high.sum() < self.total - slack:
            raise ValueError(
                f"the shares {', '.join(shares)} cannot reach their total of {self.total:g}: "
                f"they add up to between {low.sum():g} and {high.sum():g}"
            )
        least = np.clip(self._rounded(self.total - (high.sum() - high)), low, high)
        most = np.clip(self._rounded(self.total - (low.sum() - low)), low, high)
        for place in np.flatnonzero(self._step):
            start, step = low[place], self._step[place]
            least[place] = on_steps(np.ceil((least[place] - start) / step - FIT), start, step)
            most[place] = on_steps(np.floor((most[place] - start) / step + FIT), start, step)
        if (least > most + slack).any():
            raise self._misfit(shares)
        return least, np.maximum(least, most)

    def _rounded(self, amounts: Floats) -> Floats:
        """Without the noise that subtraction leaves: 1 − 0.7 is 0.3."""
        return np.round(amounts, 14 - math.ceil(math.log10(self.total)))

    def _misfit(self, shares: dict[str, Share]) -> ValueError:
        return ValueError(
            f"the steps of the shares {', '.join(shares)} do not fit: no amounts that they allow "
            f"add up to their total of {self.total:g}"
        )

    def _check_steps(self, shares: dict[str, Share]) -> None:
        if not self._step[self.free].all():
            return
        rest, grain = self.total - self.low.sum(), self._grain(self._step[self.free])
        if not is_whole(rest / grain) if grain else abs(rest) > 1e-9 * self.total:
            raise self._misfit(shares)

    def _grain(self, steps: Floats) -> float:
        """The common measure of some steps. Whole numbers of them make only its multiples."""
        grain = 0.0
        for step in steps:
            while step > 1e-9 * self.total:
                grain, step = step, abs(math.remainder(grain, step))
        return grain

    def stuck(self) -> list[int]:
        """The shares that could move only by less than the others' steps can make up."""
        if not self.dimension or not self._step[self.free].all():
            return []
        grain = self._grain(self._step[self.free])
        others = [self._grain(self._step[self.free[self.free != place]]) for place in self.free]
        least_moves = self._step[self.free] * others / grain
        return list(self.free[least_moves > self._range[self.free] * (1 + FIT)])

    def _make_coordinates(self) -> None:
        ranges, count = self._range[self.free], self.dimension
        basis = np.zeros((len(ranges), count))
        for j in range(count):
            basis[: j + 1, j] = -ranges[: j + 1] * ranges[j + 1]
            basis[j + 1, j] = ranges[: j + 1] @ ranges[: j + 1]
        basis /= np.linalg.norm(basis, axis=0)
        forward = np.zeros((len(self.low), count))
        forward[self.free] = basis / ranges[:, None]
        # Points that round to the edge lie up to nearly a step beyond it.
        margin = self._step * count / (count + 1) * (self._range > 0)
        ends = np.array([[self._extreme(s * c, margin) @ c for s in (-1, 1)] for c in forward.T])
        side = np.ptp(ends, axis=1).max() if count else 1
        self._forward = forward / side
        self._backward = np.zeros((count, len(self.low)))
        self._backward[:, self.free] = side * basis.T * ranges
        self._offset = 0.5 - ends.mean(axis=1) / side if count else np.zeros(0)
        corner = self._extreme(np.zeros(len(self.low)), 0 * margin)
        self._origin = corner - self.to_unit(corner) @ self._backward
        steps = np.maximum.accumulate(self._step[self.free])[1:]
        gaps = steps * np.hypot(1 / ranges[:1], 1 / ranges[1:]) / side
        self.steps = np.ceil(1 / np.where(steps > 0, gaps, np.inf)).astype(np.int64)
        """About how many values each coordinate takes, or 0 if it is continuous."""

    def _extreme(self, gains: Floats, margin: Floats) -> Floats:
        """The amounts with the greatest gain, which come of filling the best shares first."""
        amounts, room = self.low - margin, self._range + 2 * margin
        order = np.argsort(-gains)
        before = np.cumsum(room[order]) - room[order]
        amounts[order] += np.clip(self.total - amounts.sum() - before, 0, room[order])
        return amounts

    def to_unit(self, amounts: Floats) -> Floats:
        return np.asarray(amounts @ self._forward + self._offset)

    def from_unit(self, unit: Floats) -> Floats:
        """Amounts that add up to the total, but may be off their steps or out of bounds."""
        return np.asarray(self._origin + unit @ self._backward)

    def snap(self, positions: Floats) -> Floats:
        """The nearest amounts that are on their steps. `holds` says whether they will do."""
        amounts = np.where(self._range > 0, positions, self.low)
        stepped, finest = np.flatnonzero(self._step), self._finest
        coarse = np.setdiff1d(stepped, finest)
        low, step = self.low[coarse], self._step[coarse]
        amounts[:, coarse] = low + np.rint((amounts[:, coarse] - low) / step) * step
        if len(finest):
            amounts[:, finest] += (self.total - amounts.sum(axis=1, keepdims=True)) / len(finest)
        if len(finest) and (size := self._step[finest[0]]):
            # Those nearest to their next step are rounded up, as many as keep the sum.
            counts, parts = np.divmod((amounts[:, finest] - self.low[finest]) / size, 1)
            ranks = np.argsort(np.argsort(-parts, axis=1), axis=1)
            counts += ranks < np.rint(parts.sum(axis=1, keepdims=True))
            amounts[:, finest] = self.low[finest] + counts * size
        return self._tidied(amounts)

    def _tidied(self, amounts: Floats) -> Floats:
        amounts = self._rounded(amounts)
        for place in np.flatnonzero(self._step):
            low, step = self._shares[place].low, self._step[place]
            amounts[:, place] = on_steps(np.rint((amounts[:, place] - low) / step), low, step)
        nearest = np.minimum(np.maximum(amounts, self.low), self.high)
        return np.asarray(
            np.where(abs(nearest - amounts) < TINY * self.total, nearest, amounts) + 0.0
        )

    def holds(self, amounts: Floats) -> Array:
        inside = ((amounts >= self.low) & (amounts <= self.high)).all(axis=1)
        return np.asarray(inside & (abs(amounts.sum(axis=1) - self.total) < 1e-9 * self.total))

    def walls(self) -> tuple[Floats, Floats]:
        """Where a share is at its least, or at a most that is more than a corner."""
        capped = self.free[self._range[self.free] < (1 - 1e-9) * (self.total - self.low.sum())]
        shares, bounds = (
            np.append(self.free, capped),
            np.append(self.low[self.free], self.high[capped]),
        )
        lengths = np.linalg.norm(self._backward[:, shares], axis=0)
        return (self._backward[:, shares] / lengths).T, (bounds - self._origin[shares]) / lengths

    def traded(self, amounts: Floats, pair: list[int], random: np.random.Generator) -> Floats:
        """New amounts of two shares, drawn evenly from those that keep their sum."""
        (low, other_low), (high, other_high) = self.low[pair], self.high[pair]
        both = amounts[:, pair].sum(axis=1)
        least, most = np.maximum(low, both - other_high), np.minimum(high, both - other_low)
        first = least + (most - least) * random.random(len(both))
        return np.column_stack([first, both - first])

    # Uniform mixtures, by rejection. All shares but one are drawn on their own with a density of
    # exp(−tilt·amount), which depends on their sum alone, and the last makes up the total.

    def _balancing_tilt(self) -> float:
        """The tilt at which the shares add up to the total on average, so that many draws do."""
        widths, half = (self._range + self._step)[self.free], self._step[self.free] / 2
        wanted = self.total - self.low.sum() + half.sum()
        tilts = np.sinh(np.linspace(-9, 9, 600)) / widths.max(initial=TINY)
        scaled = np.clip(tilts[:, None] * widths, -500, 500)
        means = (widths * (1 / scaled - 1 / np.expm1(scaled))).sum(axis=1)
        return float(tilts[np.argmin(abs(means - wanted))])

    def from_uniform(self, uniform: Floats) -> tuple[Floats, Array]:
        """Amounts from `dimension + 1` uniform numbers a row, and which rows are accepted."""
        drawn, rate = self._drawn, abs(self._tilt)
        widths = (self._range + self._step)[drawn]
        depths = -np.log1p(uniform[:, :-1] * np.expm1(-rate * widths)) / rate
        amounts = np.tile(self.low, (len(uniform), 1))
        amounts[:, drawn] += (depths if self._tilt > 0 else widths - depths) - self._step[drawn] / 2
        amounts = self._completed(self._tidied(amounts))
        favoured = self.low if self._tilt > 0 else self.high
        depth = abs(amounts - favoured)[:, self._balance].sum(axis=1)
        return amounts, self.holds(amounts) & (uniform[:, -1] < np.exp(-rate * depth))

    def _completed(self, amounts: Floats) -> Floats:
        amounts[:, self._balance] += self.total - amounts.sum(axis=1, keepdims=True)
        return self._tidied(amounts)

    @property
    def volume_per_acceptance(self) -> float:
        """Times the share of draws that are accepted, it is the volume in the unit cube."""
        if not self.dimension:
            return 1
        drawn, rate = self._drawn, abs(self._tilt)
        widths = (self._range + self._step)[drawn]
        favoured = self.low if self._tilt > 0 else self.high
        depth = abs(self.total - favoured.sum()) + self._step[drawn].sum() / 2
        steps = self._step[drawn] * rate / 2
        # A step's slice holds a little more than its middle's density says.
        slices = np.where(steps > 0, np.sinh(steps) / np.where(steps > 0, steps, 1), 1)
        lengths = -np.expm1(-rate * widths) / rate / slices
        stretch = np.linalg.det(self._forward[drawn] - self._forward[self._balance])
        return float(abs(stretch) * np.exp(rate * depth + np.log(lengths).sum()))

    def grid(self, most: int) -> Floats | None:
        """Every mixture, unless there are more than about `most`."""
        if not self._step[self._drawn].all():
            return None
        rows, room = self.low[None].copy(), self._range[self.free].sum()
        for place in self._drawn:
            count = round(self._range[place] / self._step[place]) + 1
            if len(rows) * count > 16 * most:
                return None
            added = np.tile(np.arange(count) * self._step[place], len(rows))
            rows = np.repeat(rows, count, axis=0)
            rows[:, place] += added
            room -= self._range[place]
            rest = (self.total - rows.sum(axis=1)) / self.total
            rows = rows[(rest > -1e-9) & (rest < room / self.total + 1e-9)]
        rows = self._completed(rows)
        return np.asarray(rows[self.holds(rows)])


def _common_total(shares: dict[str, Share]) -> float:
    totals = {share.total for share in shares.values()}
    if len(shares) == 1:
        raise ValueError(f"{next(iter(shares))} is the only Share; a mixture needs two or more")
    if len(totals) > 1:
        listed = ", ".join(f"{name} has {share.total:g}" for name, share in shares.items())
        raise ValueError(f"all the shares must have the same total, but {listed}")
    return totals.pop()
