"""What the command reads besides answers: axes, classes and points."""

import re
from typing import Any

from s2learn import Axis, Choice, LatticeActiveClassifier
from s2learn._labels import Label
from s2learn.io.cells import listed_classes, option_in
from s2learn.io.numbers import is_number, number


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
