"""What the page shows that takes a fit or a drawing. It only reads the journal."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import s2learn
from s2learn.io.text import to_csv
from s2learn.report import facts
from s2learn.report.tables import everywhere, predictions, with_skips
from s2learn.web.cards import card_of
from s2learn.web.images import Images
from s2learn.web.records import Record, text_of

SUGGESTIONS, LEAST_SUGGESTED = 5, 0.05
GRID_POINTS, MOST_ALONG = 20_000, 101  # in a box's predictions: in all, and along an axis
FIRST_POINTS = 8  # of the estimate's history, each of which costs a fit
SPACING = 1.1  # the least ratio of the answers at two of its later points


class Views:
    def __init__(self, journal: Path, images: Images | None) -> None:
        self._images = images
        self._learner = s2learn.load(journal)
        self._errors: dict[int, float] = {}  # by the number of answers
        self._pictures: dict[str, bytes] = {}

    def catch_up(self) -> None:
        if self._learner.refresh():
            self._pictures.clear()

    def suggestions(self, ask: int) -> list[list[Any]]:
        """The likeliest classes, each with its chance."""
        learner = self._learner
        sheet = learner.ask_table(None)
        sheet = sheet[sheet["id"] == ask]
        if sheet.empty or len(learner.classes_) < 2 or ask in learner.audit_.pending:
            return []
        [chances] = learner.predict_proba(sheet[facts.item_columns(learner)])
        likeliest = np.argsort(-chances)[:SUGGESTIONS]
        pairs = zip(learner.classes_[likeliest].tolist(), chances[likeliest].tolist(), strict=True)
        return [[str(label), chance] for label, chance in pairs if chance >= LEAST_SUGGESTED]

    def judgement(self) -> Record:
        learner = self._learner
        error, audit = facts.estimated_error(learner), learner.audit_
        suspects = facts.suspects(learner) if error is not None else pd.DataFrame()
        return {
            "error": facts.error_in_words(learner, error),
            "audit": str(audit) if audit.answers else "",
            "auditing": len(audit.pending),
            "suspects": [self._suspect(*pair) for pair in suspects.to_dict("index").items()],
        }

    def _suspect(self, place: int, row: Record) -> Record:
        learner = self._learner
        return card_of(learner, row, self._images) | {
            "row": place,
            "answer": {name: text_of(row[name]) for name in facts.answer_columns(learner)},
            "prediction": text_of(row["prediction"]),
            "chance": row["chance"],
        }

    def classes_png(self) -> bytes:
        from s2learn.report.pictures import classes_png

        if "classes" not in self._pictures:
            self._pictures["classes"] = classes_png(self._learner)
        return self._pictures["classes"]

    def progress_png(self) -> bytes:
        from s2learn.report.pictures import progress_png

        if "progress" not in self._pictures:
            self._pictures["progress"] = progress_png(self._learner, self._error_history())
        return self._pictures["progress"]

    def _error_history(self) -> pd.Series:
        """It keeps the earlier estimates, unless the answers have doubled since the last."""
        count = len(self._learner.history_)
        if count > 2 * max(self._errors, default=0):
            self._errors = self._learner.error_history(FIRST_POINTS).to_dict()
        earlier = {n: error for n, error in self._errors.items() if n < count}
        errors = earlier | {count: self._learner.estimate_error()}
        if count >= SPACING * max(earlier, default=0):
            self._errors = errors
        return pd.Series(errors)

    def predictions_csv(self) -> bytes:
        learner = self._learner
        along = int(GRID_POINTS ** (1 / len(facts.item_columns(learner))))
        return to_csv(predictions(learner, everywhere(learner, min(max(along, 2), MOST_ALONG))))

    def history_csv(self) -> bytes:
        return to_csv(with_skips(self._learner.history_, self._learner))
