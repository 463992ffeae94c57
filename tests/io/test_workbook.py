import gzip
import zipfile
from pathlib import Path

import networkx as nx
import openpyxl
import pytest

from s2learn import GraphActiveClassifier, LatticeActiveClassifier, read_graph
from s2learn.io import files, workbook

pytestmark = pytest.mark.usefixtures("in_a_folder")


def test_a_workbook_is_ready_to_fill_in_and_keeps_text_as_text():
    nodes = ["=1+1", "#N/A", "007", 2**60, "a rather long name for a node"]
    learner = GraphActiveClassifier(nx.path_graph(nodes), classes=["=x", "a, b"])
    learner.ask_file("asks.xlsx", 5)
    book = openpyxl.load_workbook("asks.xlsx")
    tab, [drop_down] = book.active, book.active.data_validations.dataValidation
    assert {(cell.value, cell.data_type) for cell in tab["B"][1:]} == {(str(x), "s") for x in nodes}
    assert (tab.freeze_panes, tab.column_dimensions["B"].width > 29) == ("A2", True)
    offered = book["choices"][drop_down.formula1.partition("!")[2].replace("$", "")]
    assert [(cell.value, cell.data_type) for [cell] in offered] == [
        (text, "s") for text in ("=x", "a, b", "skip")
    ]
    assert "C6" in drop_down.sqref

    tab["C2"], tab["C3"] = "a, b", "skip"
    book.create_sheet("Scribbles")["A1"] = "buy more flux"
    book.save("asks.xlsx")
    receipt = learner.tell_file("asks.xlsx")
    assert (receipt.added, receipt.blank, receipt.new_classes) == (2, 3, ["a, b"])
    book.copy_worksheet(tab)
    book.save("asks.xlsx")
    with pytest.raises(ValueError, match="any of the tabs"):
        learner.tell_file("asks.xlsx")


def test_a_sheet_that_cannot_be_written_asks_nothing():
    learner = GraphActiveClassifier(nx.path_graph(["a\x01", "b"]))
    for name, cause in [("a.xlsx", "cannot hold"), ("a.xls", "use .xlsx")]:
        with pytest.raises(ValueError, match=cause):
            learner.ask_file(name, 2)
        assert (len(learner.pending_), Path(name).exists()) == (0, False)


def test_a_damaged_workbook_is_named():
    with zipfile.ZipFile("a.xlsx", "w") as archive:
        archive.writestr("other.txt", "text")
    with pytest.raises(ValueError, match=r"a\.xlsx: the workbook is damaged"):
        LatticeActiveClassifier(1).tell_file("a.xlsx")


@pytest.mark.parametrize("name", ["a.xlsx", "a.npz", "a.csv.gz"])
def test_what_unpacks_past_the_limit_is_refused(name, monkeypatch):
    for module in (files, workbook):
        monkeypatch.setattr(module, "MAX_UNPACKED", 2**20)
    with zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("data", bytes(2**21))
    if name.endswith("gz"):
        Path(name).write_bytes(gzip.compress(bytes(2**21)))
    with pytest.raises(ValueError, match="limit of 1 MiB"):
        read_graph(name)
