"""Everything that can happen in a campaign, as plain records.

An *item* is a point or a node in the form that is stored: a row of coordinates in the user's units,
or a node's position in its graph. Asks and answers each have ids, which count from 1.

The fields of an event are columns of one length, so that a batch costs little more than one item.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from s2learn._labels import Label
from s2learn._types import Array

UNASKED = 0  # in place of an ask's id, for an answer that nobody asked for

Notes: TypeAlias = dict[str, bool | int | float | str]


@dataclass(slots=True)
class SettingsChanged:
    settings: dict[str, Any]


@dataclass(slots=True)
class Asked:
    ids: Sequence[int]
    items: Array


@dataclass(slots=True)
class Audited:
    """These asks are uniformly random, and `labels` were predicted for them."""

    asks: Sequence[int]
    labels: Sequence[Label]


@dataclass(slots=True)
class Answered:
    """`calls` numbers the call of `tell`, `tell_table` or `run` that brought each answer."""

    items: Array
    labels: Sequence[Label | None]
    asks: Sequence[int]
    calls: Sequence[int]


@dataclass(slots=True)
class Retold:
    """These calls also listed earlier answers, as a growing file does."""

    answers: Sequence[int]
    calls: Sequence[int]


@dataclass(slots=True)
class Noted:
    answers: Sequence[int]
    notes: Sequence[Notes]


@dataclass(slots=True)
class Released:
    asks: Sequence[int]


@dataclass(slots=True)
class Withdrawn:
    answers: Sequence[int]


Event: TypeAlias = (
    SettingsChanged | Asked | Audited | Answered | Retold | Noted | Released | Withdrawn
)
