"""The part of a box where asks may go, with the measure that "volume" means there."""

from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

import numpy as np

from s2learn._cached import cached_property
from s2learn._types import Array, Floats
from s2learn.campaign.matching import keys_of
from s2learn.learners.box.cube import Cube

PROBES = 2048
MOST_DRAWS = 2**20  # at once, and in all before an empty region is given up
SPARSE = 0.01  # a grid with less of it allowed is drawn from its list
# Asks must reach the tails of random inputs, so they are drawn with deviations that are larger by
# this over the root of their number. That takes a draw about as far out, however many there are.
TAIL_REACH = 3.2

Permits: TypeAlias = Callable[[Floats], Array]
Places: TypeAlias = tuple[Floats, Floats, Floats]  # unit points, densities and draw densities


def permitted(items: Floats, permits: Permits | None) -> Floats:
    """A user's function is never called without any points."""
    return items[permits(items)] if permits and len(items) else items


class Region:
    """The items of a cube that `permits` passes, with some axes perhaps held at a value.

    `held`, `walls`, `settle`, `draw` and `grid` are what the C++ `Region` calls, in the unit cube.
    """

    def __init__(
        self, cube: Cube, permits: Permits | None, at: dict[str, float] | None = None
    ) -> None:
        self.cube = self._slice = cube
        self._permits = permits
        self._at = {list(cube.axes).index(name): value for name, value in (at or {}).items()}
        if at:
            fixed = {name: cube.axes[name].held_at(value) for name, value in at.items()}
            self._slice = Cube(cube.axes | fixed)
        self._widening = 1 + TAIL_REACH / np.sqrt(max(len(self._slice.random), 1))
        self.is_whole = not (permits or at or cube.mixture or len(cube.random))
        self.is_grid = bool(self._slice.steps.all())
        self.dimension = self._slice.dimension

    def allows(self, items: Floats) -> Array:
        allowed = self._slice.holds(items)
        if self._permits and allowed.any():
            allowed[allowed] = self._permits(items[allowed])
        return allowed

    # Draws

    def _accepted(self, uniform: Floats, widening: float) -> Floats:
        return permitted(self._slice.from_uniform(uniform, widening), self._permits)

    def _batches(
        self, count: int, random: np.random.Generator, widening: float
    ) -> Iterator[Floats]:
        """Ever larger batches of draws, until they should have held `count` several times over."""
        size = count if self.is_whole else round(1.2 * count / self._acceptance) + 8
        if self._acceptance < SPARSE and self.every_item is not None and len(self.every_item):
            yield random.choice(self.every_item, count)
            return
        while size < MOST_DRAWS:
            yield self._accepted(random.random((size, self._slice.uniforms)), widening)
            size *= 2
        for _ in range(2 + int(2 * count / self._acceptance / MOST_DRAWS)):
            yield self._accepted(random.random((MOST_DRAWS, self._slice.uniforms)), widening)

    def sample(self, count: int, random: np.random.Generator, widening: float = 1) -> Floats:
        """`count` independent items, or fewer if they are next to impossible to find."""
        if self.is_whole:
            return self._accepted(random.random((count, self.dimension)), 1)
        found = []
        for items in self._batches(count, random, widening):
            found.append(items[:count])
            if not (count := count - len(found[-1])):
                break
        return np.concatenate(found)

    def sample_others(self, count: int, taken: Floats, random: np.random.Generator) -> Floats:
        """Likewise, but none twice and none that is `taken`, and so fewer once a grid runs out."""
        if not self.is_grid or not count:
            return self.sample(count, random)
        used, found = set(keys_of(self.cube.grid_points_of(taken))), taken[:0]

        def take(items: Floats) -> Floats:
            rows = {key: row for row, key in enumerate(keys_of(items)) if key not in used}
            used.update(rows)
            return np.concatenate([found, items[list(rows.values())]])

        for items in self._batches(2 * count, random, 1):
            found = take(items)
            if len(found) >= count or (len(items) > PROBES and self.every_item is not None):
                break
        if len(found) < count and self.every_item is not None:
            found = take(random.permutation(self.every_item))
        return found[:count]

    def spread(self, count: int, seed: int) -> Floats:
        """About `count` widened draws that cover the region evenly, as unit points."""
        size = min(2 ** round(np.log2(count / self._acceptance)), max(MOST_DRAWS, count))
        return self.cube.to_unit(
            self._accepted(_sobol(size, self._slice.uniforms, seed), self._widening)
        )

    @cached_property
    def every_item(self) -> Floats | None:
        """All the items that are allowed, if they are few enough."""
        items = self._slice.grid()
        return None if items is None else permitted(items, self._permits)

    @cached_property
    def _survey(self) -> tuple[Floats, float]:
        """Evenly spread items, and the share of draws that gave them."""
        for size in (4 * PROBES, 64 * PROBES, MOST_DRAWS):
            items = self._accepted(_sobol(size, self._slice.uniforms, 0), self._widening)
            if len(items) >= (PROBES if size == 4 * PROBES else 1):
                return items, len(items) / size
        return items if self.every_item is None else self.every_item, 1 / MOST_DRAWS

    @property
    def _acceptance(self) -> float:
        return 1 if self.is_whole else self._survey[1]

    @property
    def is_empty(self) -> bool:
        return not (self.is_whole or len(self._survey[0]))

    @property
    def probes(self) -> Places | None:
        return None if self.is_whole else self.settle(self.cube.to_unit(self._survey[0][:PROBES]))

    # Densities

    def _unscaled_densities(self, unit: Floats) -> tuple[Floats, Floats]:
        density, drawn = np.ones((2, len(unit)))
        for place, axis in self.cube.random.items():
            if np.isnan(self.held[place]):
                density *= axis.density(unit[:, place], 1)
                drawn *= axis.density(unit[:, place], self._widening)
        return density, drawn

    @cached_property
    def _masses(self) -> tuple[float, float]:
        """The integrals of both over the region."""
        if self.is_whole:
            return 1, 1
        items, mixture = self._survey[0], self._slice.mixture
        drawn = self._acceptance * (mixture.volume_per_acceptance if mixture else 1)
        if not (self._permits and len(self.cube.random)):
            return drawn, drawn
        # Unwidened draws measure the bulk, and widened ones a region that lies out in a tail.
        size = 16 * PROBES
        bulk = len(self._accepted(_sobol(size, self._slice.uniforms, 0), 1))
        if bulk > PROBES:
            return drawn * bulk / size / self._acceptance, drawn
        return drawn * np.divide(*self._unscaled_densities(self.cube.to_unit(items))).mean(), drawn

    def densities(self, unit: Floats) -> tuple[Floats, Floats]:
        """Of the measure and of the widened draws, at unit points that are allowed."""
        density, drawn = self._unscaled_densities(unit)
        return density / self._masses[0], drawn / self._masses[1]

    # For the core

    @property
    def for_core(self) -> "Region | None":
        """The core knows the whole cube itself, which is far faster."""
        return None if self.is_whole else self

    def items_asked(self, unit: Floats) -> Floats:
        """Rounding on the way back could take a point at the very edge across it."""
        items = self.items_at(unit)
        return items if self.is_whole else items[self.allows(items)]

    @cached_property
    def held(self) -> Floats:
        """Each coordinate's value, or NaN if it is not held."""
        if not self._at:
            return np.full(self.cube.dimension, np.nan)
        return np.where(
            np.isin(self.cube.places, list(self._at)),
            self.cube.to_unit(self._survey[0][:1])[0],
            np.nan,
        )

    @cached_property
    def walls(self) -> Any:
        normals, offsets = self.cube.walls()
        free = (normals[:, np.isnan(self.held)] != 0).any(axis=1)
        return normals[free], offsets[free]

    def items_at(self, unit: Floats) -> Floats:
        if not self._at:
            return self.cube.from_unit(unit)
        positions = self.cube.positions(np.where(np.isnan(self.held), unit, self.held))
        positions[:, list(self._at)] = list(self._at.values())
        return self._slice.snap(positions)

    def settle(self, unit: Floats, /) -> Places:
        items = self.items_at(unit)
        unit, allowed = self.cube.to_unit(items), self.allows(items)
        density, drawn = self.densities(unit)
        return unit, density * allowed, drawn * allowed

    def draw(self, count: int, seed: int, /) -> Places:
        count = min(count, round(MOST_DRAWS / 16 * self._acceptance) + 8)  # bounds the time
        unit = self.cube.to_unit(self.sample(count, np.random.default_rng(seed), self._widening))
        return unit, *self.densities(unit)

    @cached_property
    def grid(self) -> Any:
        items = self.every_item
        return np.empty((0, self.cube.dimension)) if items is None else self.cube.to_unit(items)


def _sobol(count: int, dimension: int, seed: int) -> Floats:
    from scipy.stats import qmc  # slow to load

    return np.asarray(qmc.Sobol(max(dimension, 1), rng=seed).random(count)[:, :dimension])
