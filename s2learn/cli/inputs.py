"""What the command reads besides answers: axes, classes and points."""

import re
from typing import Any

import numpy as np
import pandas as pd

from s2learn import Axis, Choice, Integer, LatticeActiveClassifier, Share
from s2learn._labels import Label
from s2learn.io.cells import listed_classes, option_in
from s2learn.io.numbers import is_number, number

MAX_GRID = 1_000_000


def parse_axes(texts: tuple[str, ...]) -> dict[str, Axis]:
    axes = {}
    for name, written in _named(texts).items():
        try:
            axes[name] = Axis.parse(written)
        except ValueError as error:
            raise ValueError(
                f"--axis {name}: {error}; write NAME=LOW:HIGH, with :log, :int or :step=SIZE if "
                "wanted, or NAME=A,B,C, NAME=share or NAME=norm(10,2)"
            ) from None
    return axes


def parse_held(texts: tuple[str, ...], learner: Any) -> dict[str, Any]:
    """The values of `--at`."""
    axes = learner.axes_ if isinstance(learner, LatticeActiveClassifier) else {}
    held: dict[str, Any] = _named(texts)
    for name, written in held.items():
        if isinstance(axes.get(name), Choice):
            held[name] = option_in(written, axes[name].options)
        elif name in axes:
            if not is_number(written):
                raise ValueError(f"--at {name} needs a number, not {written!r}")
            held[name] = number(written)
    return held


def parse_threshold(texts: tuple[str, ...]) -> Any:
    """One number, or `NAME=LOW:HIGH` for each output, with either end left out."""
    if len(texts) == 1 and is_number(texts[0].strip()):
        return number(texts[0].strip())
    limits = {}
    for text in texts:
        name, _, written = text.rpartition("=")
        ends = [end.strip() for end in written.split(":")]
        if (
            not name
            or name.strip() in limits
            or len(ends) != 2
            or not all(map(is_number, filter(None, ends)))
        ):
            raise ValueError(
                f"--threshold is one number or, for each output, NAME=LOW:HIGH, NAME=LOW: or "
                f"NAME=:HIGH; not {' and '.join(texts)!r}"
            )
        limits[name.strip()] = tuple(number(end) if end else None for end in ends)
    return limits or None


def _named(texts: tuple[str, ...]) -> dict[str, str]:
    values = {}
    for text in texts:
        # A name may hold an equals sign, but those after a colon or a bracket are the value's.
        found = re.fullmatch(r"(.+?)=([^=:(]*(?:[:(].*)?)", text, re.DOTALL)
        if not found or not (name := found[1].strip()):
            raise ValueError(f"{text!r} is not NAME=LOW:HIGH or NAME=VALUE")
        if name in values:
            raise ValueError(f"the axis {name!r} is given twice")
        values[name] = found[2].strip()
    return values


def parse_classes(text: str) -> list[Label]:
    return listed_classes([part.strip() for part in text.split(",") if part.strip()])


def with_options_as_typed(message: str) -> str:
    """Advice from `read_graph`, in the command's own terms."""
    message = re.sub(r'format="(\w+)"', r"--format \1", message)
    message = message.replace("with source and target", "with --source and --target")
    message = message.replace("weight=2 or weight=None", "--weight 2 or --unweighted")
    return message.replace("header=True", "--header").replace("header=False", "--no-header")


def grid_points(count: int, learner: LatticeActiveClassifier) -> Any:
    """The allowed points of a grid. Its widest share makes up the total."""
    axes = {name: Axis.of(axis) for name, axis in learner.axes_.items()}
    shares = {name: axis for name, axis in axes.items() if isinstance(axis, Share)}
    balance = sorted(shares, key=lambda name: shares[name].high - shares[name].low)[-1:]
    ticks = {
        n: axis.ticks(min(count, MAX_GRID + 1)) for n, axis in axes.items() if n not in balance
    }
    if np.prod([len(values) for values in ticks.values()], dtype=float) > MAX_GRID:
        raise ValueError(
            f"that grid has over {MAX_GRID:,} points; give a smaller --grid, or --points"
        )
    table = pd.MultiIndex.from_product(ticks.values(), names=list(ticks)).to_frame(index=False)
    for name in balance:
        table[name] = (shares[name].total - table.filter(shares).sum(axis=1)).round(12) + 0.0
    table = pd.DataFrame({name: axis.typed(table[name].to_numpy()) for name, axis in axes.items()})
    return table[learner.allows(table)].reset_index(drop=True)


def as_table(points: Any, learner: LatticeActiveClassifier) -> Any:
    if isinstance(points, pd.DataFrame):
        return points
    table = pd.DataFrame(points, columns=list(learner.axes_))
    return table.astype(
        {name: int for name, axis in learner.axes_.items() if type(axis) is Integer}
    )
