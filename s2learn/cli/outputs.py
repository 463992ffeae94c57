"""The tables that the command writes, which never replace anything that cannot be made again."""

from collections import Counter
from pathlib import Path
from typing import Any

import click
import pandas as pd

from s2learn import GraphActiveClassifier, LatticeActiveClassifier
from s2learn.io.cells import SKIP
from s2learn.io.tables import Table, read_text, to_csv


def check_not_journal(output: Path, journal: Path) -> None:
    if output.exists() and output.samefile(journal):
        raise ValueError(f"{output}: that is the journal; choose another name")


def show(table: Any) -> None:
    click.echo(to_csv(table).decode("utf-8-sig"), nl=False)


def with_skips(answers: Any) -> Any:
    labels = answers["label"]
    return answers.assign(label=labels.astype(object).where(labels.notna(), SKIP))


def write_predictions(table: Any, output: Path) -> None:
    """It may replace earlier predictions."""
    content = to_csv(table)
    if _has_content(output) and output.read_bytes().splitlines()[0] != content.splitlines()[0]:
        raise _refusal(output)
    _write(content, len(table), output)


def write_history(learner: LatticeActiveClassifier | GraphActiveClassifier, output: Path) -> None:
    """It may replace a file only if the journal holds all that is in it."""
    history = with_skips(learner.history_)
    if _has_content(output):
        told = pd.concat([history.astype(object), with_skips(learner.withdrawn_).astype(object)])
        try:
            held = _filled_cells(to_csv(told).decode("utf-8-sig"))
            old = _filled_cells(read_text(output))
        except ValueError:
            raise _refusal(output) from None
        if not _covers(held, old, list(history.columns).index("label") + 1):
            raise _refusal(output)
    _write(to_csv(history), len(history), output)


def _filled_cells(text: str) -> list[list[tuple[str, str]]]:
    """Each row's cells with their columns' names. The first row is the names themselves."""
    rows = Table.parse(text, ",").cells.to_numpy().tolist()
    return [[pair for pair in zip(rows[0], row, strict=True) if pair[1]] for row in rows]


def _covers(held: list[list[Any]], old: list[list[Any]], width: int) -> bool:
    """Whether each old answer, in the first `width` cells, is held with each of its notes."""

    def facts(rows: list[list[Any]]) -> Counter[Any]:
        return Counter((*row[:width], note) for row in rows for note in [None, *row[width:]])

    return facts(old) <= facts(held)


def _has_content(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > 0


def _refusal(output: Path) -> ValueError:
    return ValueError(f"{output}: it exists and may hold answers; choose another name")


def _write(content: bytes, rows: int, output: Path) -> None:
    output.write_bytes(content)
    click.echo(f"Wrote {rows:,} rows to {output}")
