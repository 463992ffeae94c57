"""Reads format 1, which kept the state in tables, as the events that would have led to it."""

import json
import sqlite3
from typing import Any

from s2learn.campaign.events import UNASKED
from s2learn.campaign.journal.records import Record, from_json

TABLES = ("answers", "asks", "settings")


def settings(db: sqlite3.Connection) -> dict[str, Any]:
    stored = {name: json.loads(text) for name, text in db.execute("SELECT * FROM settings")}
    checkpoint = stored.pop("notes", {})
    if stored["kind"] == "lattice":
        stored |= {"earlier_bounds": [], "allowed": None, "window": None}
        stored |= {"threshold": None, "level": None}
    return stored | {"classes": None, "goal": "accuracy", "checkpoint": checkpoint}


def records(db: sqlite3.Connection) -> list[Record]:
    asks = db.execute("SELECT id, site, pending FROM asks ORDER BY id").fetchall()
    answers = db.execute("SELECT site, label, ask, forgotten FROM answers ORDER BY id").fetchall()
    answered = {row[2] for row in answers}
    columns: dict[str, dict[str, list[Any]]] = {
        "asked": {"ids": [row[0] for row in asks], "items": from_json(row[1] for row in asks)},
        "answered": {
            "items": from_json(row[0] for row in answers),
            "labels": from_json(row[1] for row in answers),
            "asks": [row[2] or UNASKED for row in answers],
            # It did not say which answers came together, and any one could be told again.
            "calls": list(range(1, len(answers) + 1)),
        },
        "released": {"asks": [row[0] for row in asks if not row[2] and row[0] not in answered]},
        "withdrawn": {"answers": [number for number, row in enumerate(answers, 1) if row[3]]},
    }
    filled = [(kind, data) for kind, data in columns.items() if any(data.values())]
    return [("settings", settings(db)), *filled]
