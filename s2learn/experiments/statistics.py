"""Means, confidence bands and slopes over seeds."""

import numpy as np
import pandas as pd
from scipy import stats


def summarize(results: pd.DataFrame, *, x: str = "answers", y: str = "error") -> pd.DataFrame:
    """For each method and `x`: the `mean` of `y`, and its 95% interval from `low` to `high`."""
    missing = [name for name in ("method", x, y) if name not in results]
    if missing:
        raise ValueError(f"the results have no column {missing[0]!r}, only {list(results)}")
    groups = results.groupby(["method", x], sort=False, observed=True)[y].agg(
        ["mean", "sem", "count"]
    )
    half = (stats.t.ppf(0.975, groups["count"] - 1) * groups["sem"]).fillna(0)
    mean = groups["mean"]
    summary = pd.DataFrame({"mean": mean, "low": mean - half, "high": mean + half}).reset_index()
    order = np.lexsort([summary[x], pd.factorize(summary["method"])[0]])
    return summary.iloc[order].reset_index(drop=True)


def slopes(results: pd.DataFrame, *, x: str = "answers", y: str = "excess_risk") -> pd.DataFrame:
    """For each method: the `slope` of log mean `y` against log `x`, and its standard `error`.

    Means of zero have no logarithm and are left out. With fewer than two left, the slope is NaN.
    """
    rows = []
    for method, means in summarize(results, x=x, y=y).groupby("method", sort=False):
        logs = np.log(means.loc[means["mean"] > 0, [x, "mean"]].to_numpy(dtype=float))
        fit = stats.linregress(*logs.T) if len(logs) > 1 else None
        rows.append((method, *((fit.slope, fit.stderr) if fit else (np.nan, np.nan))))
    return pd.DataFrame(rows, columns=["method", "slope", "error"])
