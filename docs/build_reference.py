"""Writes reference.md from the docstrings."""

import inspect
import re
from pathlib import Path

import s2learn
from s2learn import experiments, plot, web
from s2learn.learners.classifier import ActiveClassifier
from s2learn.learners.estimator import Estimator
from s2learn.learners.graph.base import NodeClassifier
from s2learn.learners.stream.paper import PaperSampler
from s2learn.learners.stream.sampler import StreamSampler

# Members that several public classes share are listed once, under these.
SHARED = {
    ActiveClassifier: "Every learner",
    Estimator: "Every learner, for scikit-learn",
    NodeClassifier: "The learners for graphs and tables",
    StreamSampler: "Every sampler",
    PaperSampler: "The paper's samplers",
}


def signature(name, thing):
    if isinstance(thing, property) or (inspect.isclass(thing) and issubclass(thing, Exception)):
        return name
    given = inspect.signature(thing).parameters.values()
    bare = [p.replace(annotation=p.empty) for p in given if p.name != "self"]
    return f"{name}{inspect.Signature(bare)}"


def markdown(docstring):
    """NumPy-style sections as Markdown. Examples are left to the guides."""
    text, *sections = re.split(r"\n\n(\w+)\n-+\n", docstring)
    for title, body in zip(sections[::2], sections[1::2], strict=True):
        if title in ("Parameters", "Attributes", "Returns"):
            entries = re.findall(r"^(\S.*)\n((?: {4}.*\n?)+)", body, re.MULTILINE)
            body = "\n".join(f"- `{name}`: {' '.join(words.split())}" for name, words in entries)
        if title != "Examples":
            text += f"\n\n{title}:\n\n{body}"
    return text


def entry(level, title, thing):
    yield f"{'#' * level} {title}\n\n{markdown(inspect.getdoc(thing))}\n"
    for name, member in vars(thing).items() if inspect.isclass(thing) else ():
        if not name.startswith("_") and (
            inspect.isfunction(member) or isinstance(member, property)
        ):
            yield from (
                entry(level + 1, f"`{signature(name, member)}`", member) if member.__doc__ else ()
            )


def reference():
    parts = ["# Reference\n\nBuilt from the docstrings by `python docs/build_reference.py`.\n"]
    for module in (s2learn, plot, experiments, web):
        parts.append(f"## `{module.__name__}`\n")
        for thing, title in SHARED.items() if module is s2learn else ():
            parts += entry(3, title, thing)
        for name in module.__all__:
            if callable(thing := getattr(module, name)):
                parts += entry(3, f"`{signature(name, thing)}`", thing)
    return "\n".join(parts)


if __name__ == "__main__":
    Path(__file__).with_name("reference.md").write_text(reference(), "utf-8")
