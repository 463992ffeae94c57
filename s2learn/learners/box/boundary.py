"""Finds where a classifier on the unit cube changes its mind."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from contourpy import contour_generator
from scipy.spatial import KDTree

from s2learn._types import Floats, Ints

Classify: TypeAlias = Callable[[Floats], Ints]

PIXELS = 384
PAIRS = 4096


def polylines(classify: Classify) -> list[Floats]:
    """The boundary in the unit square. A stretch between two classes appears once."""
    ticks = np.linspace(0, 1, PIXELS + 1)
    pixels = np.stack(np.meshgrid(ticks, ticks), axis=-1)
    codes = classify(pixels.reshape(-1, 2)).reshape(pixels.shape[:2])
    lines = []
    for code in np.unique(codes)[:-1]:
        for line in contour_generator(z=codes == code, line_type="Separate").lines(0.5):
            # Each vertex lies midway between a pixel of this class and one of another.
            ends = np.stack([np.floor(np.asarray(line)), np.ceil(np.asarray(line))]).astype(int)
            end_codes = codes[ends[..., 1], ends[..., 0]]
            vertices = _bisect(classify, ends[0] / PIXELS, ends[1] / PIXELS, steps=16)
            lines += _runs(vertices, end_codes.min(axis=0) == code)
    return lines


def crossings(classify: Classify, told: Floats) -> Floats:
    """Points on the boundary, between nearby points of different classes."""
    random = np.random.default_rng(0)
    probes = np.concatenate([told, random.random((PAIRS, told.shape[1]))])
    codes = classify(probes)
    found = [told[:0]]
    for code in np.unique(codes)[:-1]:
        inside, outside = probes[codes == code], probes[codes != code]
        inside = random.permutation(inside)[:PAIRS]
        nearest = outside[KDTree(outside).query(inside)[1]]
        found.append(_bisect(classify, inside, nearest, steps=30))
    points = np.concatenate(found)
    return np.asarray(points[np.unique(points.round(7), axis=0, return_index=True)[1]])


def _bisect(classify: Classify, near: Floats, far: Floats, steps: int) -> Floats:
    codes = classify(near)
    for _ in range(steps):
        middle = (near + far) / 2
        same = (classify(middle) == codes)[:, None]
        near, far = np.where(same, middle, near), np.where(same, far, middle)
    return (near + far) / 2


def _runs(vertices: Floats, kept: Ints) -> list[Floats]:
    """The stretches of kept vertices, each with the next vertex at both ends to close the gap."""
    changes = np.flatnonzero(np.diff(kept, prepend=False, append=False))
    return [vertices[max(start - 1, 0) : end + 1] for start, end in changes.reshape(-1, 2)]
