"""Standard shapes on the unit cube."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from s2learn._types import Array, Floats


@dataclass(frozen=True)
class Boundary:
    """A labelling of [0,1]^dimension. Call it on one point or on an array of them."""

    dimension: int
    labelling: Callable[[Floats], Array]

    def __call__(self, points: Any) -> Any:
        labels = self.labelling(np.atleast_2d(np.asarray(points, dtype=float)))
        return labels[0] if np.ndim(points) == 1 else labels


def _ball(points: Floats, centre: float, radius: float) -> Array:
    return np.asarray(np.square(points - centre).sum(axis=1) < radius**2)


def _square(points: Floats) -> Array:
    return np.asarray(((points > 0.27) & (points < 0.71)).all(axis=1))


def _wavy(points: Floats) -> Array:
    x, y = points.T
    return np.asarray(y > 0.5 + 0.15 * np.sin(6 * np.pi * x) + 0.05 * np.sin(22 * np.pi * x))


def _mandelbrot(points: Floats) -> Array:
    c = (2.6 * points[:, 0] - 2) + (2.6 * points[:, 1] - 1.3) * 1j
    z = np.zeros_like(c)
    for _ in range(50):
        z = np.where(abs(z) <= 2, z * z + c, z)
    return np.asarray(abs(z) <= 2)


BOUNDARIES = {
    "disc": Boundary(2, partial(_ball, centre=0.5, radius=0.3)),
    "square": Boundary(2, _square),
    "wavy": Boundary(2, _wavy),
    "mandelbrot": Boundary(2, _mandelbrot),
    "ball3": Boundary(3, partial(_ball, centre=0.5, radius=0.35)),
    "ball6": Boundary(6, partial(_ball, centre=0.45, radius=0.65)),
}
