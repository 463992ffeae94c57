"""A learner as a notebook shows it."""

import time
from base64 import b64encode
from html import escape
from typing import Any

from s2learn import GraphActiveClassifier, Learner
from s2learn.report import facts
from s2learn.report.pictures import classes_png

MOST_DRAWN = 100_000  # nodes, beyond which a cell that merely ends in a learner would hang
MOST_LISTED = 12  # classes
LEAST_PAUSE, PAUSE_PER_DRAWING = 1.0, 4  # seconds, and as a multiple of the time that one takes


def summary_html(learner: Any) -> str | None:
    if not isinstance(learner, Learner):
        return None
    lines, picture = {type(learner).__name__: facts.domain(learner)}, ""
    lines["Answers"] = facts.tally(learner)
    if len(counts := learner.history_["label"].value_counts()):
        listed = ", ".join(
            f"{label}: {count:,}" for label, count in counts.head(MOST_LISTED).items()
        )
        lines["Classes"] = listed + f", and {len(counts) - MOST_LISTED} more" * (
            len(counts) > MOST_LISTED
        )
    large = isinstance(learner, GraphActiveClassifier) and len(learner.graph_) > MOST_DRAWN
    if not large and (error := facts.estimated_error(learner)) is not None:
        lines["Estimated error"] = facts.error_in_words(learner, error)
        source = f"data:image/png;base64,{b64encode(classes_png(learner)).decode()}"
        picture = f'<img src="{source}" width="560" alt="The predicted classes and the answers">'
    if (audit := learner.audit_).answers:
        lines["Audit"] = str(audit)
    rows = "".join(f"<b>{escape(name)}</b>: {escape(text)}<br>" for name, text in lines.items())
    # The classes keep MathJax from typesetting a label that has dollar signs.
    return f'<div class="tex2jax_ignore mathjax_ignore"><p>{rows}</p>{picture}</div>'


class LiveSummary:
    """Redraws one output of a notebook, for no more than a fifth of a run's time."""

    def __init__(self, learner: Any) -> None:
        try:
            from IPython.display import DisplayHandle
        except ImportError:
            raise ImportError("live=True draws in a notebook, and so needs IPython") from None
        self._learner = learner
        self._handle: Any = DisplayHandle()  # type: ignore[no-untyped-call,unused-ignore]
        self._show: Any = self._handle.display
        self._due = 0.0

    def update(self) -> None:
        if time.monotonic() >= self._due:
            self.finish()

    def finish(self) -> None:
        start = time.monotonic()
        self._show(
            {"text/html": summary_html(self._learner), "text/plain": repr(self._learner)}, raw=True
        )
        self._show, end = self._handle.update, time.monotonic()
        self._due = end + max(LEAST_PAUSE, PAUSE_PER_DRAWING * (end - start))
