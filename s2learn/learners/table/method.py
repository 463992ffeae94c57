"""A table as a graph whose nodes have features, which grows when rows are added."""

from typing import Any

from s2learn.campaign.journal.file import Journal
from s2learn.campaign.journal.rows import StoredRows
from s2learn.features.described import Described
from s2learn.learners.graph.method import GraphMethod
from s2learn.learners.table.contents import Contents
from s2learn.learners.table.neighbourhoods import Neighbourhoods
from s2learn.learners.table.sheet import RowColumns
from s2learn.learners.table.space import RowSpace


class TableMethod(GraphMethod):
    """It keeps the `space` and the sheet's `columns` in step with the `contents`."""

    subject: Neighbourhoods

    def __init__(self, contents: Contents, settings: dict[str, Any], **columns: list[Any]) -> None:
        self.name, self.noise = settings["method"], settings["noise"]
        self._k, self._cosine = settings["k"], settings["metric"] == "cosine"
        self._named = columns
        self.space, self.columns = RowSpace(contents), RowColumns(contents)
        self.adopt(contents, self.described(contents))
        self.added: list[Contents] = []  # the batches that were last read from a journal

    def described(self, contents: Contents) -> Described:
        named = self._named if contents.features is None else {}
        return Described(contents.learnt, cosine=self._cosine, **named)

    def adopt(self, contents: Contents, described: Described) -> None:
        self.contents, self.nodes = contents, contents.ids
        self.subject = Neighbourhoods(described, self._k, whole=self.name == "s2")
        self.space.adopt(contents)
        self.columns.adopt(contents)

    def follow(self, settings: dict[str, Any], journal: Journal | None) -> None:
        contents, self.added = self.contents, []
        while journal is not None and len(contents) < settings["rows"]:
            self.added.append(Contents(**StoredRows.read(journal, len(contents)).parts))
            contents = contents.extended(self.added[-1])
        if contents is not self.contents:
            self.adopt(contents, self.described(contents))
