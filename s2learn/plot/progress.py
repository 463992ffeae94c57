"""How a campaign's estimated accuracy has grown."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from s2learn._checks import one_of
from s2learn.plot import style


def progress(
    learner: Any,
    ax: Axes | None = None,
    *,
    points: int = 12,
    show: str = "accuracy",
    errors: Any = None,
) -> Axes:
    """Draw the estimated "accuracy" or "error" against the answers, and any audit's 95% interval.

    Each of the `points` is a fresh fit to the answers up to there. To spare that, pass the
    `errors` that you have kept, in the form of `error_history`.
    """
    is_error = one_of(show, "show", ("accuracy", "error")) == "error"

    def height(error: Any) -> Any:
        return error if is_error else 1 - error

    errors = learner.error_history(points) if errors is None else errors
    ax, spent = style.axes_or_new(ax, (6.4, 4)), errors.index[-1]
    look: dict[str, Any] = {"color": style.colour(0), "marker": "o", "markersize": 4}
    ax.plot(errors.index, height(errors), label="estimate", **look)
    if (audit := learner.audit_).answers:
        found = height(audit.wrong / audit.answers)
        reach = abs(np.sort(height(np.array(audit.interval)))[:, None] - found)
        label = f"audit of {audit.answers:,}"
        ax.errorbar([spent], [found], reach, color=style.colour(5), fmt="s", capsize=3, label=label)
        ax.legend(frameon=False, loc="upper right" if is_error else "lower right")
    ax.set(xlabel="answers", ylabel=f"estimated {show}", xlim=(0, 1.03 * spent))
    low, high = ax.get_ylim()
    ax.set_ylim(0 if is_error else low, min(high, 1.002))
    ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.grid(color="0.92")
    ax.spines[["top", "right"]].set_visible(False)
    return ax
