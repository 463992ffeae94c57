"""The scales, ticks and names round a view of a box."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch, Polygon
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter

from s2learn import Axis, Choice
from s2learn.plot.style import INK, plain
from s2learn.plot.view import CORNERS, View


def draw_frame(ax: Axes, view: View) -> Patch:
    """Returns the outline, to which what fills the picture is clipped."""
    if view.title:
        ax.set_title(view.title, fontsize="medium", wrap=True)
    if view.is_triangle:
        return _draw_triangle(ax, view)
    for name, letter in zip(view.shown, "xy", strict=False):
        ax.set(**{f"{letter}label": plain(name)})
        _scale(ax, letter, view.bounds[name])
    if len(view.shown) == 1:
        ax.set(ylim=(0, 1), yticks=[])
    ax.set_box_aspect(1 if len(view.shown) == 2 else 0.15)
    return ax.patch


def _scale(ax: Axes, letter: str, axis: Axis) -> None:
    drawn, set_scale = getattr(ax, f"{letter}axis"), getattr(ax, f"set_{letter}scale")
    if axis.scale == "linear" and type(axis).to_unit is not Axis.to_unit:
        set_scale("function", functions=(axis.to_unit, axis.from_unit))
        drawn.set_ticks(*ticks_of(axis))
    else:
        set_scale(axis.scale)
    if isinstance(axis, Choice):
        drawn.set_ticks(*ticks_of(axis))
    elif axis.strict:
        drawn.set_major_locator(MaxNLocator("auto", integer=True))
    elif axis.scale == "log" and axis.high / axis.low < 1000:
        # Matplotlib's own labels collide on a short log axis.
        drawn.set_major_locator(LogLocator(subs=(1, 2, 5)))
        drawn.set_major_formatter("{x:g}")
        drawn.set_minor_formatter(NullFormatter())
    ax.set(**{f"{letter}lim": axis.extent})


def ticks_of(axis: Axis) -> tuple[list[float], list[str]]:
    """About five round values that are evenly spread on the axis's own scale, and their labels."""
    if isinstance(axis, Choice):
        return list(range(axis.levels)), list(map(plain, axis.options))
    if type(axis).to_unit is Axis.to_unit:
        even = MaxNLocator(5, integer=axis.strict).tick_values(axis.low, axis.high)
        values = [float(x) for x in even if not axis.rejects(np.array(x))]
    else:
        values = []
        for share in np.arange(1, 6) / 6:
            exact = float(axis.from_unit(share))
            rounded = [float(f"{exact:.{digits}g}") for digits in range(1, 18)]
            values.append(next(x for x in rounded if abs(axis.to_unit(x) - share) < 0.02))
    return values, [f"{value:.12g}" for value in values]


def _draw_triangle(ax: Axes, view: View) -> Patch:
    """Each edge has the scale of the share whose corner it runs towards, anticlockwise."""

    def write(place: Any, text: str, **look: Any) -> None:
        ax.text(place[0], place[1], text, ha="center", **look)

    outline = Polygon(CORNERS, fill=False, edgecolor=INK, linewidth=0.9, zorder=3.5)
    ax.add_patch(outline)
    least, more = view.corner_shares()
    for place, name in enumerate(view.shown):
        before, corner, after = np.roll(CORNERS, 1 - place, axis=0)
        outward = (before - after) * 0.02  # carries on the line of equal share
        for value in MaxNLocator(5).tick_values(least[place], least[place] + more):
            if 1e-6 < (part := (value - least[place]) / (more or 1)) < 1 - 1e-6:
                start, end = before + part * (corner - before), after + part * (corner - after)
                ax.plot(*np.transpose([start, end]), color=INK, alpha=0.15, linewidth=0.5, zorder=2)
                ax.plot(*np.transpose([start, start + outward]), color=INK, linewidth=0.8)
                write(start + 2.6 * outward, f"{value:g}", va="center", size="small")
        away = corner - CORNERS.mean(axis=0)
        write(
            corner + 0.1 * away,
            plain(name),
            va="top" if place < 2 else "center",
            weight="bold",
        )
        along = corner - before
        angle = (np.degrees(np.arctan2(along[1], along[0])) + 90) % 180 - 90
        middle = (before + corner) / 2 + 0.105 * np.array([along[1], -along[0]])
        arrow = f"{plain(name)} →" if along[0] > 0 else f"← {plain(name)}"
        write(middle, arrow, rotation=angle, va="center", size="small")
    ax.set(xlim=(-0.1, 1.1), ylim=(-0.14, CORNERS[2, 1] + 0.1), aspect="equal")
    ax.set_axis_off()
    return outline
