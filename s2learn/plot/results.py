"""Pictures of experiments' results."""

import pandas as pd
from matplotlib.axes import Axes

from s2learn.experiments import summarize
from s2learn.plot import style


def curves(
    results: pd.DataFrame,
    ax: Axes | None = None,
    *,
    x: str = "answers",
    y: str = "error",
    log: str = "xy",
) -> Axes:
    """Draw each method's mean `y` against `x`, with a 95% confidence band over seeds.

    `results` comes from `s2learn.experiments`. `log` names the axes that are logarithmic. If
    `method` is categorical, its categories fix the colours, so that several panels can agree.
    """
    summary = summarize(results, x=x, y=y)
    ax = style.axes_or_new(ax, (6.4, 4.4))
    methods = results["method"]
    categorical = isinstance(methods.dtype, pd.CategoricalDtype)
    order = list(methods.cat.categories if categorical else methods.unique())
    for method, rows in summary.groupby("method", sort=False, observed=True):
        index = order.index(method)
        colour = style.colour(index)
        low = rows["low"]
        if "y" in log:
            rows = rows[rows["mean"] > 0]
            low = rows["low"].clip(lower=rows["mean"] / 10)
        ax.plot(
            rows[x],
            rows["mean"],
            color=colour,
            marker=style.marker(index),
            markersize=4,
            markevery=max(len(rows) // 10, 1),
            label=style.plain(method),
        )
        ax.fill_between(rows[x], low, rows["high"], color=colour, alpha=0.2, linewidth=0)
    ax.set(**{f"{letter}scale": "log" for letter in log})
    ax.set(xlabel=style.plain(x.replace("_", " ")), ylabel=style.plain(y.replace("_", " ")))
    ax.grid(color="0.92")
    ax.legend(frameon=False)
    return ax
