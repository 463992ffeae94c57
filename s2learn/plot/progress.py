"""How a campaign's estimated accuracy has grown."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from s2learn.plot import style


def progress(learner: Any, ax: Axes | None = None, *, points: int = 12) -> Axes:
    """Draw the estimated accuracy against the answers spent, and any audit's 95% interval.

    Each of the `points` is a fresh fit to the answers up to there.
    """
    errors = learner.error_history(points)
    ax, spent = style.axes_or_new(ax, (6.4, 4)), errors.index[-1]
    ax.plot(
        errors.index, 1 - errors, color=style.colour(0), marker="o", markersize=4, label="estimate"
    )
    if (audit := learner.audit_).answers:
        right = 1 - audit.wrong / audit.answers
        reach = abs(1 - np.array(audit.interval)[::-1, None] - right)
        label = f"audit of {audit.answers:,}"
        ax.errorbar([spent], [right], reach, color=style.colour(5), fmt="s", capsize=3, label=label)
        ax.legend(frameon=False, loc="lower right")
    ax.set(xlabel="answers", ylabel="estimated accuracy", xlim=(0, 1.03 * spent))
    ax.set_ylim(top=min(ax.get_ylim()[1], 1.002))
    ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.grid(color="0.92")
    ax.spines[["top", "right"]].set_visible(False)
    return ax
