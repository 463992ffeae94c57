"""Asks as a spreadsheet, and the spreadsheet as answers."""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from s2learn._labels import Label
from s2learn._tables import Table, folded, naming, read_with_header, to_csv
from s2learn._types import Array
from s2learn.campaign.cells import SKIP, LabelReader
from s2learn.campaign.journalled import Answer, JournalledCampaign
from s2learn.campaign.ledger import keys_of


@dataclass
class Receipt:
    """What a file of answers changed."""

    added: int = 0
    known: int = 0
    blank: int = 0
    corrections: list[str] = field(default_factory=list)
    new_classes: list[Label] = field(default_factory=list)

    def __str__(self) -> str:
        counts = {
            "added": self.added,
            "corrected": len(self.corrections),
            "already known": self.known,
            "left blank": self.blank,
        }
        lines = [
            ", ".join(
                f"{count} {what}" for what, count in counts.items() if count or what == "added"
            )
        ]
        if self.new_classes:
            lines.append(f"new classes: {', '.join(map(repr, self.new_classes))}")
        return "\n".join([*self.corrections, *lines])


@dataclass
class _Row:
    number: int
    site: Array
    label: Label | None
    ask: int | None  # as the row gives it


def write_sheet(campaign: JournalledCampaign, path: Path, asks: list[int]) -> None:
    columns = campaign.space.columns(campaign.asked_sites()[np.array(asks, dtype=int) - 1])
    with path.open("xb") as file:
        file.write(to_csv(pd.DataFrame({"id": asks} | columns | {"label": ""})))


def tell_sheet(campaign: JournalledCampaign, path: Path) -> Receipt:
    receipt, before = Receipt(), campaign.ledger.classes.labels
    with naming(path):
        rows = _read(campaign, path, receipt)
        withdrawn, fresh = _news(rows, campaign, receipt)
        sites = np.array([row.site for row in fresh]) if fresh else campaign.space.no_sites()
        campaign.revise(withdrawn, sites, [row.label for row in fresh], [row.ask for row in fresh])
    receipt.added = len(fresh) - len(receipt.corrections)
    receipt.new_classes = [x for x in campaign.ledger.classes.labels if x not in before]
    return receipt


def _read(campaign: JournalledCampaign, path: Path, receipt: Receipt) -> list[_Row]:
    space, asked = campaign.space, campaign.asked_sites()
    names = list(space.columns(space.no_sites()))
    table = read_with_header(path, ["label"], ["id", *names])
    _check_label_column(table)
    blank = table.column("label") == ""
    receipt.blank = int(blank.sum())
    table = Table(table.cells[~blank], table.separator)

    asks: list[int | None] = [None] * len(table.cells)
    if (ids := table.column("id")) is not None:
        given = np.flatnonzero(ids != "")
        for row, number in zip(given, table.numbers(ids.iloc[given]), strict=True):
            if number % 1 or not 1 <= number <= len(asked):
                raise ValueError(
                    f"row {ids.index[row]}: the journal has no ask with id {ids.iloc[row]}; "
                    f"on rows of your own, leave the id empty and give {', '.join(names)}"
                )
            asks[row] = int(number)
    known = np.array([ask is not None for ask in asks], dtype=bool)
    sites = np.empty((len(asks), *asked.shape[1:]), dtype=asked.dtype)
    sites[known] = asked[[ask - 1 for ask in asks if ask is not None]]
    space.check_rows(Table(table.cells[known], table.separator), sites[known])
    if not known.all():
        # Without an id column, a rounded copy of an ask can only be known by its digits.
        own = Table(table.cells[~known], table.separator)
        sites[~known] = space.read_rows(own, asked if ids is None else asked[:0])
        # A row of the user's own may be one told before, saved with fewer digits.
        rows, told = np.flatnonzero(~known), campaign.ledger.sites
        rows = rows[[not campaign.pending_at(key) for key in keys_of(sites[rows])]]
        places = space.stand_ins(sites[rows], told)
        sites[rows[places >= 0]] = told[places[places >= 0]]

    texts, labels = table.column("label"), {}
    reader = LabelReader(campaign.ledger.classes.labels, texts)
    for text in texts.value_counts().index:  # a new class takes its commonest spelling
        try:
            labels[text] = reader(text)
        except ValueError as error:
            raise ValueError(f"row {(texts == text).idxmax()}: {error}") from None
    return list(map(_Row, texts.index, sites, map(labels.get, texts), asks))


def _check_label_column(table: Table) -> None:
    names = [folded(name) for name in table.cells.columns]
    if names.count("label") > 1:
        raise ValueError("there are several columns named 'label'")
    place = names.index("label")
    if names[place + 1 : place + 2] == [""]:
        labels, beside = table.cells.iloc[:, place], table.cells.iloc[:, place + 1]
        split_number = labels.str.isdigit() & beside.str.isdigit() & (table.separator == ",")
        if (stray := (beside != "") & (labels == "").all() | split_number).any():
            raise ValueError(
                f"row {stray.idxmax()}: {beside[stray].iloc[0]!r} is beside the label column"
            )


def _news(
    rows: list[_Row], campaign: JournalledCampaign, receipt: Receipt
) -> tuple[list[Answer], list[_Row]]:
    """The answers that the rows correct, and the rows that are not yet in the journal."""
    answers = campaign.answers
    by_ask = {a.ask: a for a in answers if a.ask is not None and not a.forgotten}
    named = {row.ask for row in rows}
    unclaimed: dict[Hashable, list[Answer]] = defaultdict(list)
    for answer in answers:
        if not answer.forgotten and (answer.ask is None or answer.ask not in named):
            unclaimed[answer.key].append(answer)

    seen: dict[int, _Row] = {}
    changes: list[tuple[_Row, Hashable, Answer | None]] = []
    for row in rows:
        [key] = keys_of(row.site[None])
        if row.ask is None:
            # Each earlier answer accounts for one row, so that repeated measurements all count.
            earlier = next((a for a in unclaimed[key] if a.label == row.label), None)
            if earlier is not None:
                unclaimed[key].remove(earlier)
        elif (twin := seen.setdefault(row.ask, row)) is row:
            earlier = by_ask.get(row.ask)
        elif twin.label == row.label:
            continue
        else:
            raise ValueError(
                f"rows {twin.number} and {row.number} give id {row.ask} different labels"
            )
        if earlier is not None and earlier.label == row.label:
            receipt.known += 1
        else:
            changes.append((row, key, earlier))

    withdrawn = []
    for row, key, earlier in changes:
        if row.ask is None and (waiting := set(campaign.pending_at(key)) - named):
            row.ask = min(waiting)
            named.add(row.ask)
        if earlier is not None:
            withdrawn.append(earlier)
            old, new = (SKIP if x is None else repr(x) for x in (earlier.label, row.label))
            receipt.corrections.append(
                f"row {row.number}: corrected id {row.ask} from {old} to {new}"
            )
    return withdrawn, [row for row, _, _ in changes]
