"""Writes each class's name inside its region, or on its cluster."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties
from matplotlib.patheffects import withStroke
from matplotlib.textpath import TextToPath
from scipy import ndimage
from scipy.spatial.distance import cdist

from s2learn._types import Array, Floats
from s2learn.plot.style import INK, plain

SIZES = (9, 7)  # in points
CROWD = 8  # with more classes than this, a name that does not fit gives way to a number
MINOR = 0.03  # of the picture: a further region of a class is named if it is larger
MOST_NAMES, LONGEST = 100, 32  # of clusters, and the letters in each
SHRINKAGE = 0.85  # allows for the room that the layout will take from the Axes


def name_regions(
    ax: Axes, x: Floats, y: Floats, codes: Array, names: list[str], answers: Floats
) -> set[int]:
    """Name the regions of a mesh of class indices, clear of the answers' marks where possible.

    Returns the classes that are marked by a number, which counts from 1, for the legend to explain.
    """
    ax.apply_aspect()
    corners = ax.transData.transform([[x[0], y[0]], [x[-1], y[-1]]])
    per_point = codes.shape[::-1] / (SHRINKAGE * np.ptp(corners, axis=0) * 72 / ax.figure.dpi)
    marks = np.zeros(codes.shape, dtype=bool)
    places = np.searchsorted(y[:-1], answers[:, 1]), np.searchsorted(x[:-1], answers[:, 0])
    marks[places] = True
    clearance = ndimage.distance_transform_edt(~marks)
    taken, numbered = np.zeros(codes.shape, dtype=bool), set()
    for code, region in _regions(codes):
        depth = ndimage.distance_transform_edt(np.pad(region, 1))[1:-1, 1:-1]
        merit = np.minimum(depth, 2.5 * clearance) + 0.2 * depth
        options = [
            (text, size, turn, region)
            for turn in (0, 90)
            for size in SIZES
            for text in _wrappings(names[code])
        ]
        if len(names) <= CROWD:
            options.append((names[code], SIZES[-1], 0, codes >= 0))
        for text, size, turn, room in options:
            shape = np.ceil(_extent(text, size)[:: -1 if turn else 1] * per_point).astype(int)[::-1]
            fits = ndimage.minimum_filter(room & ~taken, shape, mode="constant") & region
            if fits.any():
                break
        else:
            text, size, turn, fits = str(code + 1), SIZES[-1], 0, region
            shape = np.ceil(_extent(text, size) * per_point).astype(int)[::-1]
            merit = depth - ndimage.maximum_filter(taken, shape) * depth.max()
            numbered.add(code)
        row, column = np.unravel_index(np.argmax(np.where(fits, merit, -np.inf)), codes.shape)
        top, left = np.maximum([row, column] - shape // 2, 0)
        taken[top : top + shape[0], left : left + shape[1]] = True
        _write(ax, x[column], y[row], text, size=size, rotation=turn)
    return numbered


def name_clusters(ax: Axes, places: Floats, codes: Array, names: list[str]) -> None:
    """Name each class where its points are thickest and no other name is, largest class first."""
    ax.autoscale_view()
    ax.apply_aspect()
    points = ax.transData.transform(places) * SHRINKAGE * 72 / ax.figure.dpi
    size, taken = 12 if len(names) <= 12 else 9 if len(names) <= 30 else 6, np.empty((0, 4))
    present, counts = np.unique(codes, return_counts=True)
    for code in present[np.argsort(-counts)][:MOST_NAMES].tolist():
        own = np.random.default_rng(0).permutation(np.flatnonzero(codes == code))[:500]
        crowds = (cdist(points[own], points[own]) < 0.06 * np.ptp(points)).sum(axis=1)
        text = names[code] if len(names[code]) <= LONGEST else names[code][: LONGEST - 1] + "…"
        half = _extent(text, size) / 2
        gaps = abs(points[own, None] - taken[:, :2]) - taken[:, 2:] - half
        if (free := (gaps > 0).any(axis=2).all(axis=1)).any():
            best = own[np.argmax(crowds * free)]
            taken = np.vstack([taken, [*points[best], *half]])
            _write(ax, places[best, 0], places[best, 1], text, size=size)


def _write(ax: Axes, x: float, y: float, text: str, **look: Any) -> None:
    halo = withStroke(linewidth=2, foreground="white", alpha=0.8)
    look |= {"ha": "center", "va": "center", "color": INK, "zorder": 6, "path_effects": [halo]}
    ax.text(x, y, plain(text), **look)


def _regions(codes: Array) -> Iterator[tuple[int, Array]]:
    """Each class's largest connected region, and any other large one. Small classes go last."""
    present, counts = np.unique(codes[codes >= 0], return_counts=True)
    for code in present[np.argsort(-counts)].tolist():
        parts = ndimage.label(codes == code)[0]
        sizes = np.bincount(parts.ravel())[1:]
        for part in np.flatnonzero(sizes >= min(sizes.max(), MINOR * codes.size)):
            yield code, parts == part + 1


def _wrappings(name: str) -> list[str]:
    return list(dict.fromkeys([name, re.sub(r"(?<=\S)(?: *(\+) *| +)(?=\S)", r"\n\1", name)]))


def _extent(text: str, size: float) -> Floats:
    """The width and height in points, with a margin."""
    measure, font = TextToPath().get_text_width_height_descent, FontProperties(size=size)
    lines = text.split("\n")
    return np.array(
        [max(measure(line, font, False)[0] for line in lines) + 2, 1.2 * size * len(lines)]
    )
