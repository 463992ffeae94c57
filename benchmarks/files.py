"""Seconds to read each kind of file, at one size and at ten times that, against pandas alone."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from common import parser, seconds, show

import s2learn
from s2learn.io.features import read_features


def edges(rows, path):
    ends = np.random.default_rng(0).integers(rows // 5, size=(rows, 2))
    return pd.DataFrame(ends, columns=["source", "target"]), lambda: s2learn.read_graph(path)


def features(rows, path):
    table = pd.DataFrame(np.random.default_rng(0).random((rows, 20))).add_prefix("x")
    return table, lambda: read_features(path, None, ())


def sheet(rows, path, keep_ids=True):
    learner = s2learn.LatticeActiveClassifier(2, method="random", random_state=0)
    table = learner.ask_table(rows).assign(label="solid")
    return table if keep_ids else table.drop(columns="id"), lambda: learner.tell_file(path)


def rounded_sheet_without_ids(rows, path):
    table, read = sheet(rows, path, keep_ids=False)
    return table.round(5), read


def sheet_without_ids_told_again(rows, path):
    table, read = sheet(rows, path, keep_ids=False)
    table.to_csv(path, index=False)
    read()
    return table, read


def main():
    parser(__doc__).parse_args()
    results = []
    with tempfile.TemporaryDirectory() as folder:
        for make, name, rows in [
            (edges, "a.csv", 100_000),
            (features, "a.csv", 10_000),
            (sheet, "a.csv", 10_000),
            (sheet, "a.xlsx", 5000),
            (rounded_sheet_without_ids, "a.csv", 10_000),
            (sheet_without_ids_told_again, "a.csv", 10_000),
        ]:
            path, workbook, times = Path(folder) / name, name.endswith("xlsx"), []
            for size in (rows, 10 * rows):
                table, read = make(size, path)
                (table.to_excel if workbook else table.to_csv)(path, index=False)
                times.append(seconds(read))
            baseline = seconds(pd.read_excel if workbook else pd.read_csv, path)
            results.append(
                {"file": f"{make.__name__} {path.suffix}", "rows": 10 * rows, "seconds": times[1]}
                | {"÷ a tenth of the rows": times[1] / times[0], "÷ pandas": times[1] / baseline}
            )
    show(results)


if __name__ == "__main__":
    main()
