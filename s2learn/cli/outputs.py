"""The tables that the command writes, which never replace anything that cannot be made again."""

from collections import Counter
from pathlib import Path
from typing import Any

import click
import pandas as pd

from s2learn import Learner
from s2learn.io.files import naming
from s2learn.io.tables import Table, read_table, to_bytes
from s2learn.io.text import to_csv, unescaped
from s2learn.report.tables import with_skips


def check_not_journal(output: Path, journal: Path) -> None:
    if output.exists() and output.samefile(journal):
        raise ValueError(f"{output}: that is the journal; choose another name")


def show(table: Any) -> None:
    click.echo(to_csv(table).decode("utf-8-sig"), nl=False)


def write_predictions(table: Any, output: Path) -> None:
    """It may replace earlier predictions."""
    if _has_content(output) and _old_cells(output)[0] != _filled_cells(_as_written(table[:0]))[0]:
        raise _refusal(output)
    _write(table, output)


def write_history(learner: Learner, output: Path) -> None:
    """It may replace a file only if the journal holds all that is in it."""
    history = with_skips(learner.history_, learner)
    if _has_content(output):
        told = pd.concat(
            [history.astype(object), with_skips(learner.withdrawn_, learner).astype(object)]
        )
        held, width = _filled_cells(_as_written(told)), list(history.columns).index("label") + 1
        if not _covers(held, _old_cells(output), width):
            raise _refusal(output)
    _write(history, output)


def _as_written(frame: Any) -> Table:
    return Table.parse(to_csv(frame).decode("utf-8-sig"), ",")


def _old_cells(output: Path) -> list[list[tuple[str, str]]]:
    try:
        with naming(output):
            return _filled_cells(read_table(output))
    except ValueError:
        raise _refusal(output) from None


def _filled_cells(table: Table) -> list[list[tuple[str, str]]]:
    """Each row's cells with their columns' names. The first row is the names themselves."""
    rows = table.cells.map(unescaped).to_numpy().tolist()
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


def _write(table: Any, output: Path) -> None:
    with naming(output):
        content = to_bytes(table, output)
    output.write_bytes(content)
    click.echo(f"Wrote {len(table):,} rows to {output}")
