import numpy as np
import pandas as pd
import pytest

from s2learn.io.features import read_features

CLEAN = pd.DataFrame({"mass": [2.5, 1, 7, 4, 4.25, 9], "age": [3, 1, 4, 1, 5, 9]})
NAMED = CLEAN.set_axis(list("uvwxyz")).rename_axis("name")


@pytest.mark.parametrize(
    "table",
    [
        NAMED.reset_index(),
        NAMED.reset_index().set_axis([5, 9, 2, 7, 3, 8]),
        NAMED.assign(sample_id=[7, 3, 9, 1, 4, 20]),
        pd.concat([NAMED.agg(["sum"]), NAMED]).rename_axis("name"),
        NAMED.assign(No=range(1, 7)),
        pd.concat([NAMED, NAMED.agg(["sum", "mean", "std"]).round(2)]).rename_axis("name"),
        pd.concat([NAMED, NAMED.agg(["sum"]).set_axis(["Gesamt"])]).rename_axis("name"),
        pd.concat([NAMED, pd.DataFrame({"age": [23]}, ["Total"])]).rename_axis("name"),
    ],
)
@pytest.mark.parametrize("name", ["t.csv", "t.xlsx"])
def test_row_numbers_and_totals_are_not_data(table, name, tmp_path):
    (table.to_csv if name.endswith("csv") else table.to_excel)(tmp_path / name)
    read = read_features(tmp_path / name)
    pd.testing.assert_frame_equal(
        read.table, NAMED, check_dtype=False, check_index_type=False, check_column_type=False
    )
    assert read.left_out


def test_a_lone_column_is_data_and_so_are_numbered_columns(tmp_path):
    (tmp_path / "t.csv").write_text("step\n1\n2\n3\n4\n5\n")
    assert read_features(tmp_path / "t.csv").table["step"].tolist() == [1, 2, 3, 4, 5]
    pd.DataFrame(CLEAN.to_numpy()).to_csv(tmp_path / "t.csv")
    np.testing.assert_array_equal(read_features(tmp_path / "t.csv").table, CLEAN)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("name,x\na,1\nb,2\nTotal,9\n", "row 4 is named like a total"),
        ("name,x\na,1\nb,2,5\nc,7\n", "row 3 has more cells"),
        ("1.5,2\n3,4\n", "row 1 should name the columns"),
        ("id,x\n1,5\n1.0,6\n", "row 3: the id '1.0' is empty or repeated"),
    ],
)
def test_a_doubtful_table_is_refused(text, cause, tmp_path):
    (tmp_path / "t.csv").write_text(text)
    with pytest.raises(ValueError, match=cause):
        read_features(tmp_path / "t.csv")


def test_columns_of_any_kind_and_texts_that_span_lines(tmp_path):
    texts = [f"Dear sir{i}\nit broke, again" for i in range(2)] + ["Hi\nthanks"] * 4
    table = NAMED.assign(mass=[1.5, None, 2, 3, 4, 5], note=texts, label=[*"ab", *[None] * 4])
    table[["note", "mass", "label"]].to_csv(tmp_path / "t.csv", na_rep="NA")
    read = read_features(tmp_path / "t.csv")
    assert read.table["note"].tolist() == texts
    np.testing.assert_array_equal(read.table["mass"], table["mass"])
    assert read.labels.tolist() == ["a", "b", *["NA"] * 4]


@pytest.mark.parametrize("header", ["text", "the message"])
@pytest.mark.parametrize("count", [1, 3])
def test_one_column_of_prose_is_not_split_into_words(header, count, tmp_path):
    texts = ["my card is late", "what is the rate", "show me the rate, please"][:count]
    pd.DataFrame({header: texts}).to_csv(tmp_path / "t.csv", index=False)
    assert read_features(tmp_path / "t.csv").table.to_dict("list") == {header: texts}
