"""Finds where a classifier on the unit cube changes its mind."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from contourpy import contour_generator
from scipy.spatial import KDTree

from s2learn._types import Array, Floats, Ints
from s2learn.learners.box.region import Region

Classify: TypeAlias = Callable[[Floats], Ints]  # which gives FORBIDDEN outside the allowed part
Pair: TypeAlias = list[int] | None  # the only two classes that are wanted, ascending

FORBIDDEN = -1
PIXELS = 384
PAIRS = 4096
OTHER_OPTION = 1000  # a distance beyond any within one option


def polylines(classify: Classify, between: Pair) -> list[Floats]:
    """The boundary in the unit square. A stretch between two classes appears once."""
    ticks = np.linspace(0, 1, PIXELS + 1)
    pixels = np.stack(np.meshgrid(ticks, ticks), axis=-1)
    codes = classify(pixels.reshape(-1, 2)).reshape(pixels.shape[:2])
    lines = []
    for code in between[:1] if between else np.setdiff1d(codes, FORBIDDEN)[:-1]:
        own = np.ma.masked_array(codes == code, codes == FORBIDDEN)
        for line in contour_generator(z=own, line_type="Separate", corner_mask=False).lines(0.5):
            # Each vertex lies midway between a pixel of this class and one of another.
            ends = np.stack([np.floor(np.asarray(line)), np.ceil(np.asarray(line))]).astype(int)
            sides = np.sort(codes[ends[..., 1], ends[..., 0]], axis=0)
            vertices = np.mean(bisect(classify, ends[0] / PIXELS, ends[1] / PIXELS, 16), axis=0)
            wanted = np.equal(sides.T, between).all(axis=1) if between else sides[0] == code
            lines += _runs(vertices, wanted)
    return lines


def scattered(classify: Classify, between: Pair, told: Floats, region: Region) -> Floats:
    """Points on the boundary, between nearby points of different classes and the same options."""
    random = np.random.default_rng(0)
    probes = np.concatenate([told, region.draw(PAIRS, 0)[0]])
    codes = classify(probes)
    stretch = np.where(region.cube.options, OTHER_OPTION * region.cube.steps, 1)
    found = [told[:0]]
    for code in between[:1] if between else np.setdiff1d(codes, FORBIDDEN)[:-1]:
        inside = random.permutation(probes[codes == code])[:PAIRS]
        outside = probes[codes == between[1] if between else (codes != code) & (codes != FORBIDDEN)]
        gaps, nearest = KDTree(outside * stretch).query(inside * stretch)
        if (paired := gaps < OTHER_OPTION / 2).any():
            near, far = bisect(classify, inside[paired], outside[nearest[paired]], 30)
            beyond = classify(far)
            found.append(
                ((near + far) / 2)[beyond == between[1] if between else beyond != FORBIDDEN]
            )
    points = np.concatenate(found)
    return np.asarray(points[np.unique(points.round(7), axis=0, return_index=True)[1]])


def bisect(
    classify: Callable[[Floats], Array], near: Floats, far: Floats, steps: int
) -> tuple[Floats, Floats]:
    """Narrows pairs of points down to where each `near` point's class ends."""
    codes = classify(near)
    for _ in range(steps):
        middle = (near + far) / 2
        same = (classify(middle) == codes)[:, None]
        near, far = np.where(same, middle, near), np.where(same, far, middle)
    return near, far


def _runs(vertices: Floats, kept: Ints) -> list[Floats]:
    """The stretches of kept vertices, each with the next vertex at both ends to close the gap."""
    changes = np.flatnonzero(np.diff(kept, prepend=False, append=False))
    return [vertices[max(start - 1, 0) : end + 1] for start, end in changes.reshape(-1, 2)]
