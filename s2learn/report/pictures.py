"""A campaign's usual pictures, as PNG files."""

from io import BytesIO

import pandas as pd
from matplotlib.figure import Figure

from s2learn import LatticeActiveClassifier, Learner, plot

DPI = 130


def classes_png(learner: Learner) -> bytes:
    if isinstance(learner, LatticeActiveClassifier):
        figure = Figure(figsize=(7, 2.6 if len(learner.axes_) == 1 else 6.6), layout="constrained")
        plot.lattice(learner, figure)
    else:
        figure = Figure(figsize=(7, 6), layout="constrained")
        plot.graph(learner, figure.subplots())
    return _png(figure)


def progress_png(learner: Learner, errors: pd.Series) -> bytes:
    figure = Figure(figsize=(4.6, 2.7), layout="constrained")
    plot.progress(learner, figure.subplots(), show="error", errors=errors)
    return _png(figure)


def _png(figure: Figure) -> bytes:
    figure.savefig(file := BytesIO(), format="png", dpi=DPI)
    return file.getvalue()
