"""Events as rows of plain data, and back."""

import json
import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import fields
from itertools import chain
from typing import Any, TypeAlias

import numpy as np

from s2learn._labels import Classes
from s2learn._readings import classes_for
from s2learn._types import Array
from s2learn.campaign import events
from s2learn.campaign.events import Event
from s2learn.campaign.state import State

Record: TypeAlias = tuple[str, dict[str, Any]]  # an event's kind, and its fields

# Each kind refers only to those above it.
KINDS: dict[str, Any] = {
    "settings": events.SettingsChanged,
    "asked": events.Asked,
    "audited": events.Audited,
    "answered": events.Answered,
    "retold": events.Retold,
    "noted": events.Noted,
    "released": events.Released,
    "withdrawn": events.Withdrawn,
}
NAMES = {event_type: name for name, event_type in KINDS.items()}


def to_record(event: Event) -> Record:
    if isinstance(event, events.SettingsChanged):
        return "settings", event.settings
    columns = {field.name: getattr(event, field.name) for field in fields(event)}
    if "labels" in columns:
        columns["labels"] = list(map(_as_json, columns["labels"]))
    return NAMES[type(event)], {
        name: column.tolist() if isinstance(column, np.ndarray) else list(column)
        for name, column in columns.items()
    }


def _as_json(label: Any) -> Any:
    if isinstance(label, tuple):
        return list(map(_as_json, label))
    return (
        str(label) if isinstance(label, float) and math.isinf(label) else label
    )  # JSON has no inf


def to_events(records: Iterable[Record], state: State) -> list[Event]:
    """One event of each kind, which together have the effect of all the records on this state.

    No event undoes an earlier one of another kind, so only the order within a kind matters. A few
    long events replay far faster than many short ones.
    """
    by_kind = defaultdict(list)
    for kind, data in records:
        by_kind[kind].append(data)
    if unknown := by_kind.keys() - KINDS.keys():
        raise ValueError(f"it has an event of the unknown kind {min(unknown)!r}")
    changes = by_kind.pop("settings", ())
    settings = state.settings | {name: value for data in changes for name, value in data.items()}
    joined = [
        _joined(KINDS[kind], by_kind[kind], state.told_items[:0], classes_for(settings))
        for kind in KINDS
        if kind in by_kind
    ]
    _check_ids(joined, state)
    return [events.SettingsChanged(settings), *joined]


def _joined(event_type: Any, parts: list[dict[str, Any]], no_items: Array, classes: Classes) -> Any:
    names = set(chain.from_iterable(parts))
    columns: Any = {name: [value for part in parts for value in part[name]] for name in names}
    if len(set(map(len, columns.values()))) != 1:
        raise ValueError(f"the fields of its {NAMES[event_type]} events differ in length")
    if "items" in columns:
        items = np.array(columns["items"], dtype=no_items.dtype)
        columns["items"] = items.reshape(len(items), *no_items.shape[1:])
    if "labels" in columns:
        columns["labels"] = (classes if event_type is events.Answered else Classes()).restored(
            columns["labels"]
        )
    return event_type(**columns)


def _check_ids(joined: list[Any], state: State) -> None:
    counts = {"asks": state.ask_count, "answers": state.told_count}
    for event in joined:
        if isinstance(event, events.Asked):
            counts["asks"] += len(event.ids)
            if event.ids != list(range(state.ask_count + 1, counts["asks"] + 1)):
                raise ValueError("its asks are not numbered in order")
        if isinstance(event, events.Answered):
            counts["answers"] += len(event.items)
        for name, least in (("asks", events.UNASKED), ("answers", 1)):
            ids = getattr(event, name, None)
            if ids and not least <= min(ids) <= max(ids) <= counts[name]:
                raise ValueError(f"an event refers to {name} that it does not have")


def from_json(texts: Iterable[str]) -> list[Any]:
    """Many values in one call of the parser."""
    return list(json.loads(f"[{','.join(texts)}]"))


def plain_id(node: Any) -> Any:
    if isinstance(node, np.generic):
        return node.item()
    raise TypeError(f"a journal needs node ids that are numbers, strings or tuples, not {node!r}")
