"""Starts a campaign on a table, and reads new rows for one."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from s2learn import TableActiveClassifier
from s2learn._labels import Classes
from s2learn.io.cells import LabelReader, is_blank, labels_by_text
from s2learn.io.features import ID_NAMES, Features, read_embeddings, read_features
from s2learn.io.files import naming
from s2learn.io.tables import folded

MOST_LISTED = 40  # columns of one kind


def start(journal: Path, given: dict[str, Any], options: dict[str, Any]) -> TableActiveClassifier:
    path, label_column = given["features"], given["label_column"]
    if label_column is None and "label" not in map(folded, given["ignore"]):
        label_column = "label"
    read = read_features(path, given["id_column"], label_column)
    with naming(path):
        if given["label_column"] is not None and read.labels is None:
            raise ValueError(f"there is no column named {label_column!r}")
        options = options | {
            "text": _columns_named(given["text"], read.table),
            "ignore": _columns_named(given["ignore"], read.table, read.left_out),
            "k": given["k"],
            "metric": given["metric"],
        }
        labels = _labels_in(read.labels, options["classes"], options["classes"] or [])
    options["features"] = given["embeddings"] and read_embeddings(given["embeddings"])
    with naming(path):
        trial = TableActiveClassifier(read.table, **options)  # so that bad labels leave no journal
        if labels is not None:
            trial.fit(None, labels)
    _describe(trial, read.left_out, given["embeddings"])
    learner = TableActiveClassifier(read.table, journal=journal, **options)
    if labels is not None and (count := len(learner.fit(None, labels).history_)):
        click.echo(
            f"Took {count:,} labels in {len(learner.classes_):,} classes from {label_column!r}"
        )
        if count == len(read.table):
            click.echo(f"Nothing is left to ask. To label afresh, pass --ignore {label_column}")
    return learner


def _columns_named(names: tuple[str, ...], table: Any, gone: Any = ()) -> list[str]:
    """In any letter case. One that was the ids, or is `gone` already, need not be there."""
    columns = {folded(column): column for column in table}
    for name in names:
        known = folded(name) in (*columns, folded(table.index.name or ""))
        if not (known or any(repr(folded(name)) in folded(text) for text in gone)):
            raise ValueError(f"there is no column named {name!r}")
    return [columns[folded(name)] for name in names if folded(name) in columns]


def _labels_in(texts: Any, classes: list[Any] | None, known: list[Any]) -> list[Any] | None:
    if texts is None:
        return None
    listed = set(map(str, classes or ()))
    filled = texts[texts.map(lambda text: text in listed or not is_blank(text))]
    reader = LabelReader(known, filled)
    checked = Classes.only(classes).plain if classes else list
    labels = labels_by_text(filled, lambda text: checked([reader(text)])[0])
    return [labels.get(text) for text in texts]


def _describe(learner: TableActiveClassifier, left_out: list[str], embeddings: Path | None) -> None:
    name, columns, by_kind = learner.table_.index.name, learner.columns_, defaultdict(list)
    click.echo("Ids: " + {None: "rows, from 1", "": "the unnamed column"}.get(name, name))
    for column in learner.table_:
        by_kind[columns[column]].append(column)
    for kind, names in by_kind.items():
        listed = ", ".join(names[:MOST_LISTED]) + "…" * (len(names) > MOST_LISTED)
        click.echo(f"Columns, {kind}: {listed}")
    if embeddings:
        click.echo(f"Learning from {embeddings}")
    if left_out:
        click.echo(f"Left out {'; '.join(left_out)}")


def new_rows(
    learner: TableActiveClassifier, path: Path, id_column: str | None, embeddings: Path | None
) -> tuple[Features, Any]:
    """The rows in a file, under the names of the learner's columns, and any embeddings of them."""
    own = learner.table_
    if (embeddings is None) != (learner.get_params()["features"] is None):
        has = "has" if embeddings is None else "has no"
        raise ValueError(f"this campaign {has} embeddings; give --embeddings only if it has")
    names = {folded(str(column)): column for column in own}
    usual = [name for name in (own.index.name, *ID_NAMES) if name is not None and name not in names]
    read = read_features(path, id_column, None if "label" in names else "label", tuple(usual))
    rows = read.table.rename(columns=lambda column: names.get(folded(column), column))
    if rows.index.name is not None and own.index.inferred_type == "string":
        rows.index = rows.index.astype(str)
    return replace(read, table=rows), embeddings and read_embeddings(embeddings)


def add(
    learner: TableActiveClassifier, path: Path, id_column: str | None, embeddings: Path | None
) -> None:
    read, features = new_rows(learner, path, id_column, embeddings)
    rows, ids = read.table, learner.table_.index
    with naming(path):
        if rows.index.name is None:
            if ids.name is not None or ids.dtype.kind != "i":
                raise ValueError(
                    f"its rows need ids: add a column {ids.name or 'id'!r}, or give --id-column"
                )
            rows.index += ids.max()
        listed = learner.get_params()["classes"]
        labels = _labels_in(read.labels, listed, listed or learner.classes_.tolist()) or []
        learner.add(rows, features)
    if told := {
        row: label for row, label in zip(rows.index, labels, strict=False) if label is not None
    }:
        learner.tell(list(told), list(told.values()))
        click.echo(f"Took {len(told):,} labels")
