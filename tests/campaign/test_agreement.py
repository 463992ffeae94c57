"""Whatever is done, memory, the journal, a pickled copy and a plain list all agree."""

import pickle
import shutil
import tempfile
from pathlib import Path

import networkx as nx
import pandas as pd
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

import s2learn
from s2learn import GraphActiveClassifier, Integer, JournalError, LatticeActiveClassifier, Log

LEARNERS = {
    "box": lambda **options: LatticeActiveClassifier(
        {"x": (0, 10), "rate": Log(0.1, 10), "n": Integer(1, 3)}, **options
    ),
    "graph": lambda **options: GraphActiveClassifier(nx.path_graph(40), noise=0.1, **options),
}
labels = st.sampled_from(["a", "b", "c", None])
picks = st.integers(0, 10**6)


def rows(table):
    return [tuple(row) for row in table.to_numpy(dtype=object).tolist()]


class Campaigns(RuleBasedStateMachine):
    """`self.answers` is how many answers there should be, and `self.waiting` the pending ids."""

    @initialize(
        kind=st.sampled_from(list(LEARNERS)), method=st.sampled_from(["auto", "s2", "random"])
    )
    def start(self, kind, method):
        self.folder = Path(tempfile.mkdtemp(dir="/dev/shm" if Path("/dev/shm").is_dir() else None))
        self.path = self.folder / "run.db"
        self.make = lambda: LEARNERS[kind](method=method, journal=self.path, random_state=0)
        self.learner = self.make()
        self.names = list(self.learner.history_.columns[:-1])
        self.answers, self.waiting, self.sheets = 0, set(), []

    def teardown(self):
        if hasattr(self, "learner"):
            self.learner.close()
            shutil.rmtree(self.folder)

    def one_pending(self, pick):
        """The oldest ask at some pending item, since that is the one that an answer ends."""
        sheet = self.learner.ask_table(None).drop_duplicates(self.names)
        row = sheet.iloc[[pick % len(sheet)]]
        self.waiting.remove(row["id"].item())
        return row

    @rule(n=st.integers(1, 4), audit=st.booleans())
    def ask(self, n, audit):
        sheet = self.learner.ask_table(n, audit=audit and len(self.learner.classes_) > 0)
        assert not self.waiting & set(sheet["id"])
        self.waiting |= set(sheet["id"])
        self.sheets.append(sheet)

    @precondition(lambda self: self.waiting)
    @rule(pick=picks, label=labels)
    def tell(self, pick, label):
        self.learner.tell(self.one_pending(pick), [label])
        self.answers += 1

    @precondition(lambda self: self.waiting)
    @rule(pick=picks)
    def release(self, pick):
        self.learner.release(self.one_pending(pick))

    @precondition(lambda self: self.waiting)
    @rule(pick=picks, label=labels, digits=st.sampled_from([3, 7, 17]), drop=st.booleans())
    def tell_a_rounded_row_without_its_id(self, pick, label, digits, drop):
        before = set(self.waiting)
        row = self.one_pending(pick).round(digits).assign(id=None, label=label or "skip")
        receipt = self.learner.tell_table(row.drop(columns="id") if drop else row)
        assert receipt.added + receipt.skipped == 1
        self.answers += receipt.added
        self.waiting = set(self.learner.ask_table(None)["id"])
        assert self.waiting <= before
        assert len(before - self.waiting) <= receipt.added

    @precondition(lambda self: self.sheets)
    @rule(
        pick=picks, cells=st.lists(st.sampled_from(["a", "b", "skip", ""]), min_size=4), note=labels
    )
    def tell_a_sheet(self, pick, cells, note):
        sheet = self.sheets[pick % len(self.sheets)]
        sheet = sheet.assign(label=cells[: len(sheet)], note=note)
        sheet.to_csv(self.folder / "sheet.csv", index=False)
        try:
            receipt = self.learner.tell_file(self.folder / "sheet.csv")
        except ValueError as error:
            if "older copy" not in str(error):
                raise
        else:
            self.answers += receipt.added
            self.waiting -= set(sheet["id"][sheet["label"] != ""])
            assert self.learner.tell_table(sheet).added == 0

    @precondition(lambda self: self.answers)
    @rule(pick=picks)
    def forget(self, pick):
        items = self.learner.history_[self.names]
        chosen = items.iloc[[pick % len(items)]]
        self.learner.forget(chosen)
        self.answers -= rows(items).count(rows(chosen)[0])

    @precondition(lambda self: self.answers)
    @rule(whole=st.booleans())
    def fit(self, whole):
        self.learner = s2learn.load(self.path)
        history = self.learner.history_[::-1]
        if whole:
            self.learner.fit(history[self.names], history["label"].to_numpy())
            assert rows(self.learner.history_[[*self.names, "label"]]) == rows(
                history[[*self.names, "label"]]
            )
            self.waiting = set()
        else:
            with pytest.raises(JournalError, match="discard"):
                self.learner.fit(history[self.names][1:], history["label"].to_numpy()[1:])

    @rule(more=st.integers(1, 3))
    def run(self, more):
        before = len(self.learner.history_)
        copy = pickle.loads(pickle.dumps(self.learner))
        for learner in (copy, self.learner):
            learner.run(lambda _: "a", before + more)
        pd.testing.assert_frame_equal(copy.history_, self.learner.history_)
        self.answers = len(copy.history_)
        still = set(copy.ask_table(None)["id"])
        assert still <= self.waiting
        self.waiting = still

    @rule(script=st.booleans())
    def reopen(self, script):
        self.learner.close()
        self.learner = self.make() if script else s2learn.load(self.path)

    @invariant()
    def all_agree(self):
        history, pending = self.learner.history_, self.learner.ask_table(None)
        assert (len(history), set(pending["id"])) == (self.answers, self.waiting)
        for other in (s2learn.load(self.path), pickle.loads(pickle.dumps(self.learner))):
            pd.testing.assert_frame_equal(other.history_, history)
            pd.testing.assert_frame_equal(other.withdrawn_, self.learner.withdrawn_)
            pd.testing.assert_frame_equal(other.ask_table(None), pending)
            assert other.audit_ == self.learner.audit_
            assert other.classes_.tolist() == self.learner.classes_.tolist()


Campaigns.TestCase.settings = settings(max_examples=40, stateful_step_count=25)
TestCampaigns = Campaigns.TestCase
