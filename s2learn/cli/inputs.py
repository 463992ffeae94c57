"""What the command reads besides answers: axes, classes and points."""

import re
from typing import Any

import numpy as np
import pandas as pd

from s2learn import Axis, LatticeActiveClassifier
from s2learn._labels import Label
from s2learn.io.cells import listed_classes

MAX_GRID = 1_000_000


def parse_axes(texts: tuple[str, ...]) -> dict[str, Any]:
    axes: dict[str, Any] = {}
    for text in texts:
        name, _, written = (part.strip() for part in text.rpartition("="))
        if name in axes:
            raise ValueError(f"the axis {name!r} is given twice")
        try:
            axes[name] = Axis.parse(written if name else "")
        except ValueError:
            raise ValueError(
                f"the axis {text!r} is not NAME=LOW:HIGH, with :log or :int if wanted"
            ) from None
    return axes


def parse_classes(text: str) -> list[Label]:
    return listed_classes([part.strip() for part in text.split(",") if part.strip()])


def with_options_as_typed(message: str) -> str:
    """Advice from `read_graph`, in the command's own terms."""
    message = re.sub(r'format="(\w+)"', r"--format \1", message)
    message = message.replace("with source and target", "with --source and --target")
    message = message.replace("weight=2 or weight=None", "--weight 2 or --unweighted")
    return message.replace("header=True", "--header").replace("header=False", "--no-header")


def grid_points(count: int, learner: LatticeActiveClassifier) -> Any:
    ticks = {
        name: Axis.of(axis).ticks(min(count, MAX_GRID + 1)) for name, axis in learner.axes_.items()
    }
    if np.prod([len(values) for values in ticks.values()], dtype=float) > MAX_GRID:
        raise ValueError(
            f"that grid has over {MAX_GRID:,} points; give a smaller --grid, or --points"
        )
    return as_table(pd.MultiIndex.from_product(ticks.values()).to_frame().to_numpy(), learner)


def as_table(points: Any, learner: LatticeActiveClassifier) -> Any:
    table = pd.DataFrame(points, columns=list(learner.axes_))
    return pd.DataFrame(
        {name: Axis.of(axis).typed(table[name].to_numpy()) for name, axis in learner.axes_.items()}
    )
