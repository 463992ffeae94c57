"""One legend for all the panels of a picture of a box."""

from collections.abc import Collection, Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from s2learn._types import Array
from s2learn.plot import style

LETTER = 0.068  # inches
KEY = 0.6  # inches for each entry's mark and the gaps round it
ROW = 0.19  # inches


def add_legend(
    panels: Sequence[Axes], classes: Array, numbered: Collection[int], grow: bool
) -> None:
    """Every class, and whatever else the panels have labelled. If `grow`, the figure makes room."""
    names, tints = list(map(style.plain, classes)), style.tints(len(classes))
    entries: list[tuple[Any, str]] = []
    for index, name in enumerate(names if len(names) <= style.MAX_LEGEND_CLASSES else []):
        mark = Line2D(
            [],
            [],
            color=style.colour(index),
            marker=style.marker(index),
            markersize=4,
            linestyle="",
        )
        entries.append(
            ((Patch(color=tints[index]), mark), f"{index + 1}: " * (index in numbered) + name)
        )
    others = {
        label: handle
        for ax in panels
        for handle, label in zip(*ax.get_legend_handles_labels(), strict=True)
    }
    entries += [(handle, label) for label, handle in others.items() if label not in names]
    if not entries:
        return
    handles, labels = zip(*entries, strict=True)
    ax, figure = panels[0], panels[0].get_figure(root=True)
    assert figure is not None
    if figure.get_layout_engine() is None:
        ax.legend(handles, labels, loc="upper right", fontsize="small")
        return
    width = figure.get_figwidth() * (
        ax.get_position().width if len(panels) == 1 and not grow else 1
    )
    columns = max(int(width / (KEY + LETTER * max(map(len, labels)))), 1)
    look: dict[str, Any] = {
        "ncols": columns,
        "fontsize": "small",
        "frameon": False,
        "columnspacing": 1,
    }
    if grow:
        figure.set_figheight(figure.get_figheight() + ROW * -(-len(labels) // columns))
    if len(panels) > 1:
        figure.legend(handles, labels, loc="outside lower center", **look)
    else:
        gap = 4.2 if ax.get_xlabel() else 0.5
        ax.legend(
            handles, labels, loc="upper center", bbox_to_anchor=(0.5, 0), borderaxespad=gap, **look
        )
