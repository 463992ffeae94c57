"""The learner for tables. What it shares with the others is in test_contract.py."""

import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import pdist
from sklearn.datasets import load_digits, make_blobs
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import cross_val_score

import s2learn
from s2learn import JournalError, LatticeActiveClassifier, TableActiveClassifier
from s2learn.features import described
from s2learn.learners.graph import experts

pytestmark = pytest.mark.usefixtures("in_a_folder")

IMAGES, DIGITS = load_digits(return_X_y=True)


def patients(count, seed=0):
    """A rule on one skewed column and one category, among columns that do not matter."""
    random = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "hormone": np.exp(1.5 * random.normal(size=count)),
            "ward": random.choice(["north", "south", None], count),
            "weight": np.where(random.random(count) < 0.1, np.nan, random.normal(7e4, 9e3, count)),
            "seen": pd.Timestamp("2024") + pd.to_timedelta(random.integers(300, size=count), "D"),
            "site": "main",
        }
        | {f"{letter} test": random.normal(size=count) for letter in "abcde"},
        [f"p{seed}-{row}" for row in random.permutation(count)],
    )
    return table, (table["hormone"] > 4) & (table["ward"] != "south")


TABLE, ILL = patients(1200)


def learner_of(table=TABLE, **options):
    return TableActiveClassifier(table, **{"random_state": 0} | options)


def test_the_answers_choose_the_model():
    trees = learner_of().run(ILL.get, 80)
    assert trees.score(y=ILL) > 0.99
    assert trees.models_.index[0] == "forest"
    graph = learner_of(IMAGES).run(DIGITS.__getitem__, 60)
    assert graph.score(y=DIGITS) > 0.96
    assert graph.models_.index[0] == "graph"
    assert graph.models_.sum() == pytest.approx(1)


def test_a_fine_rule_in_correlated_columns_is_found():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(2000, 1)) + 0.1 * random.normal(size=(2000, 12)))
    longer = table[0] + table[1] > table[2] + table[3]
    learner = learner_of(table).run(longer.get, 80)
    assert learner.score(y=longer) > 0.9
    assert learner.models_.index[0] == "loose linear"


def test_the_goal_does_not_change_how_the_models_are_judged():
    rare = TABLE["hormone"] > 15
    told = [*rare.index[rare][:4], *rare.index[~rare][:150]]
    plain, leaning = (learner_of(goal=g).fit(told, rare[told]) for g in ("accuracy", "balanced"))
    pd.testing.assert_series_equal(plain.models_, leaning.models_)
    assert leaning.predict().sum() > plain.predict().sum()


def test_rows_that_differ_in_as_many_categories_are_exactly_as_far_apart():
    table = pd.DataFrame(np.random.default_rng(0).choice(list("xob"), (300, 9), p=[0.5, 0.3, 0.2]))
    encoded = described.Described(table).encoding.encoded.astype(float)
    differences = pdist(table.map(ord), "hamming")
    assert len(np.unique(pdist(encoded, "sqeuclidean"))) == len(np.unique(differences))


def test_rows_keep_their_order_and_new_rows_are_predicted():
    learner, (new, truth) = learner_of().run(ILL.get, 80), patients(500, seed=1)
    assert np.mean(learner.predict() == ILL) > 0.99
    np.testing.assert_array_equal(learner.predict(list(ILL.index[::-7])), learner.predict()[::-7])
    assert learner.score(new[new.columns[::-1]].drop(columns="site"), truth) > 0.98
    odd = new[:3].assign(ward="never seen", hormone=[1e30, None, -5], extra=1)
    np.testing.assert_allclose(learner.predict_proba(odd).sum(axis=1), 1)
    assert learner.predict(new[:0]).shape == (0,)


def test_a_balanced_goal_finds_a_rare_class():
    rare = TABLE["hormone"] > 15
    learner = learner_of(goal="balanced").run(rare.get, 60)
    assert balanced_accuracy_score(rare, learner.predict()) > 0.97


def test_text_counts_beside_columns_that_mislead():
    random = np.random.default_rng(0)
    words = np.array([["refund", "money", "charged"], ["parcel", "late", "courier"]])
    topics = random.integers(2, size=400)
    texts = [
        f"hello {' '.join(random.choice(words[t], 2))} n{i % 50}" for i, t in enumerate(topics)
    ]
    texts[:3] = "", None, "🙂"
    table = pd.DataFrame({"body": texts, "hour": random.random(400), "desk": [*"abcd"] * 100})
    learner = learner_of(table, text="body").run(topics.__getitem__, 20)
    assert learner.score(y=topics) > 0.97
    assert learner.predict(table[:1].assign(body="my PARCELL is late")).tolist() == [1]


def test_candidate_experiments_are_as_good_as_a_box():
    def stable(x):
        return x[..., 1] > 0.5 + 0.2 * np.sin(7 * x[..., 0])

    points = np.random.default_rng(0).random((4000, 2))
    truth, table = stable(points), pd.DataFrame(points * [300, 0.01], columns=["T", "rate"])
    own, box = 1 - np.mean(
        [
            (
                learner_of(table, random_state=seed).run(truth.__getitem__, 80).score(y=truth),
                LatticeActiveClassifier(2, random_state=seed).run(stable, 80).score(points, truth),
            )
            for seed in range(4)
        ],
        axis=0,
    )
    assert own <= 1.5 * box


def test_the_estimate_follows_the_error():
    noisy = DIGITS.copy()
    noisy[::6] = np.random.default_rng(0).integers(10, size=len(noisy[::6]))
    runs = [
        learner_of(IMAGES, random_state=s).run(noisy.__getitem__, 200, batch_size=5)
        for s in range(5)
    ]
    ratios = [run.estimate_error() / (1 - run.score(y=noisy)) for run in runs]
    assert 1 / 1.5 < np.median(ratios) < 1.5
    learner = learner_of().run(ILL.get, 600, tolerance=0.05)
    assert len(learner.history_) < 300
    assert learner.score(y=ILL) > 0.95


@pytest.mark.parametrize("goal", ["accuracy", "balanced"])
def test_with_noise_a_row_may_be_told_several_times(goal):
    line = pd.DataFrame({"x": np.linspace(0, 1, 200)})
    learner = learner_of(line, noise=0.1, goal=goal).tell([10, 190], ["low", "high"])
    learner.tell([20, 20, 20, 10], ["high", "low", "low", "slip"]).tell([10], ["low"])
    assert learner.predict([10, 15, 20, 195]).tolist() == ["low", "low", "low", "high"]
    assert set(learner.suspects(2)["label"]) == {"high", "slip"}
    assert len(learner.ask(3)) == 3


def test_labels_that_come_sorted_are_not_taken_for_failed_forecasts():
    rows = np.argsort(DIGITS[:300], kind="stable")
    assert learner_of(IMAGES).tell(rows, DIGITS[rows]).estimate_error() < 0.1


def test_a_large_table_is_learnt_through_a_sample(monkeypatch):
    monkeypatch.setattr(described, "SAMPLE_SIZE", 600)
    monkeypatch.setattr(experts, "MOST_IN_KERNEL", 50)
    learner = learner_of(IMAGES).tell(np.arange(30), DIGITS[:30])
    learner.release(learner.ask(20, audit=True)[:5]).run(DIGITS.__getitem__, 120)
    assert len(learner.graph_) == 600
    assert learner.score(y=DIGITS) > 0.94
    assert learner.predict(np.arange(30)).tolist() == DIGITS[:30].tolist()
    assert len(learner.release().ask(2000)) + len(learner.history_) == len(DIGITS)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array, pd.DataFrame])
def test_features_replace_the_columns_and_survive_the_journal(form):
    shown = pd.DataFrame({"file": [f"{row}.png" for row in range(300)], "label": None})
    options = {"table": shown[:200], "features": form(IMAGES[:200]), "journal": "run.db"}
    more = pd.DataFrame(IMAGES)[200:300] if form is pd.DataFrame else form(IMAGES[200:300])
    with learner_of(**options) as learner:
        with pytest.raises(ValueError, match="need them"):
            learner.add(shown[200:])
        learner.run(DIGITS.__getitem__, 30).add(shown[200:], more)
    assert learner.score(IMAGES[300:], DIGITS[300:]) > 0.7
    assert list(learner.ask_table(None)) == ["id", "node", "file", "label"]
    np.testing.assert_array_equal(s2learn.load("run.db").predict_proba(), learner.predict_proba())
    with pytest.raises(JournalError, match="different features"):
        learner_of(**options | {"features": form(IMAGES[1:201])})


def test_rows_are_added_in_mid_campaign_and_a_script_can_run_again():
    more, truth = patients(200, seed=1)
    truth = pd.concat([ILL, truth])

    def script():
        return learner_of(journal="run.db").run(truth.get, 30).add(more)

    learner = learner_of(journal="run.db")
    sheet, reader = learner.ask_table(4), s2learn.load("run.db")
    assert script().table_.index.tolist() == script().table_.index.tolist() == truth.index.tolist()
    reader.tell_table(sheet.assign(label=truth[sheet["node"]].to_numpy()))
    assert list(reader.history_) == ["node", "label"]
    assert reader.run(truth.get, 80).score(y=truth) > 0.99
    pd.testing.assert_frame_equal(s2learn.load("run.db").table_, reader.table_)
    assert len(learner_of(pd.concat([TABLE, more]), journal="run.db").history_) == 80
    with pytest.raises(JournalError, match="a different table"):
        learner_of(TABLE.assign(site="other"), journal="run.db")


def test_rows_without_ids_are_numbered_on():
    learner = learner_of(IMAGES[:50]).add(IMAGES[50:70]).add(IMAGES[50:70])
    assert learner.table_.index.tolist() == list(range(90))


def test_damaged_rows_are_blamed_on_the_file():
    learner_of(journal="run.db").close()
    with closing(sqlite3.connect("run.db")) as db, db:
        db.execute("UPDATE rows SET data = substr(data, 1, 500)")
    with pytest.raises(JournalError, match="damaged"):
        s2learn.load("run.db")


@pytest.mark.parametrize("name", ["asks.csv", "asks.xlsx"])
def test_a_sheet_shows_the_row_as_text_and_takes_notes(name):
    texts = [f'=HYPERLINK("x"), or\nline {i}, with a comma\x07' for i in range(30)]
    table = pd.DataFrame(
        {"ID": range(100, 130), "body": texts, "size": np.arange(30) ** 2, "note": None}
    )
    learner = learner_of(table)
    learner.ask_file(name, 5)
    sheet = (pd.read_csv if name.endswith("csv") else pd.read_excel)(name)
    assert list(sheet) == ["id", "node", "ID_", "body", "size", "label"]
    assert sheet["body"][0].lstrip("'").startswith('=HYPERLINK("x"), or')
    sheet = sheet.assign(label="spam", note="odd")
    (sheet.to_csv if name.endswith("csv") else sheet.to_excel)(name, index=False)
    assert learner.tell_file(name).added == 5
    assert list(learner.history_) == ["node", "label", "note"]


@pytest.mark.parametrize("verb", ["fit", "tell"])
def test_labels_that_exist_already(verb):
    partly = np.where(np.arange(len(DIGITS)) < 40, DIGITS, np.nan)
    for X in (None, IMAGES, np.arange(len(DIGITS))):
        learner = getattr(learner_of(IMAGES), verb)(X, partly)
        assert (len(learner.history_), len(learner.ask(5))) == (40, 5)
    for blank in ("", "?"):
        words = np.where(np.isnan(partly), blank, DIGITS.astype(str))
        assert len(getattr(learner_of(IMAGES), verb)(None, words).history_) == 40
    marked = np.nan_to_num(partly, nan=-1)
    with pytest.raises(ValueError, match="most of the labels are -1"):
        getattr(learner, verb)(None, marked)
    assert -1 in getattr(learner_of(IMAGES, classes=range(-1, 10)), verb)(None, marked).classes_
    assert len(getattr(learner_of(IMAGES), verb)(None, np.where(DIGITS, -1, 1)).classes_) == 2


def test_scikit_learn_takes_it_for_a_classifier():
    assert cross_val_score(learner_of(), TABLE, ILL, cv=2).min() > 0.97


@pytest.mark.parametrize(
    "table",
    [
        pd.DataFrame({"x": [1.0, 2.0]}),
        pd.DataFrame({"x": [1.0, 2.0, 5.0] * 30}),
        pd.DataFrame({"kind": ["a", "b", "c"] * 30}),
        pd.DataFrame({"x": [3, 9, 4]}, pd.MultiIndex.from_tuples([(1, "a"), (1, "b"), (2, "a")])),
        pd.DataFrame({"x": [3, 9, 4]}, pd.date_range("2024", periods=3)),
        ["one short text", "another short text", ""],
        np.zeros((5, 3)),
    ],
)
def test_small_and_repetitive_tables_just_work(table):
    labels = iter([0, 1] * 50)
    with learner_of(table, journal="run.db") as learner:
        learner.run(lambda _: next(labels), 12)
    np.testing.assert_array_equal(s2learn.load("run.db").predict(), learner.predict())
    assert 0 <= learner.estimate_error() < 1


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: learner_of(TABLE.iloc[[0, 1, 0]]), "is on several rows"),
        (lambda: learner_of(TABLE[:0]), "no rows"),
        (lambda: learner_of(TABLE[["site"]]), "no column to learn from.*'site' is constant"),
        (lambda: learner_of(TABLE.assign(Label=ILL)), "give the answers away"),
        (lambda: learner_of(text="wards"), "did you mean 'ward'"),
        (lambda: learner_of(features=IMAGES), "1,797 rows, but 1,200"),
        (lambda: learner_of(features=pd.DataFrame(IMAGES)), "none for the id"),
        (lambda: learner_of([[1, 2], [3, np.nan]]), "row 1 of the table is NaN"),
        (lambda: learner_of(np.arange(5)), "rows and columns"),
        (lambda: learner_of("table.csv"), "must be a DataFrame"),
        (lambda: learner_of().add(patients(3, 1)[0].assign(label=1)), "have labels"),
        (lambda: learner_of().predict(TABLE.iloc[0].to_dict()), "one row of features"),
        (lambda: learner_of().add(TABLE[:1]), "is repeated"),
        (
            lambda: learner_of().add(patients(3, 1)[0].drop(columns="ward")),
            "lack the column 'ward'",
        ),
        (lambda: learner_of().fit(None, ILL).predict(TABLE[["ward"]]), "lack the column 'hormone'"),
        (
            lambda: learner_of(IMAGES).tell([1], [1]).predict(IMAGES[:, :9]),
            "9 columns, and need 64",
        ),
        (lambda: learner_of().predict(TABLE.iloc[0]), "one row of features"),
        (lambda: learner_of(IMAGES).predict(IMAGES[0]), "one row of features"),
        (lambda: learner_of(IMAGES).predict(IMAGES[0].astype(int).tolist()), "one row of features"),
        (lambda: learner_of(IMAGES).tell(IMAGES[:2], [0, 1]), "told by the ids"),
        (lambda: learner_of().tell(TABLE[:2].assign(hormone=1), [0, 1]), "told by the ids"),
    ],
)
def test_bad_input(call, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        call()


def test_two_spellings_in_a_column_of_labels_are_questioned():
    so_far = ["ill", "Ill ", "well"] + [None] * (len(TABLE) - 3)
    with pytest.raises(ValueError, match="'ill' and 'Ill ' differ only in letter case or spaces"):
        learner_of().fit(None, so_far)
    assert len(learner_of(classes=so_far[:3]).fit(None, so_far).classes_) == 3


def test_remarks_that_say_nothing_cost_little():
    words = np.random.default_rng(0).choice([f"w{n}" for n in range(400)], (len(TABLE), 6))
    learner = learner_of(TABLE.assign(remark=list(map(" ".join, words)))).run(ILL.get, 80)
    assert learner.score(y=ILL) > 0.985
    assert learner.models_.index[0] == "forest on columns"


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_a_fill_value_does_not_spoil_an_embedding(form):
    rows, labels = make_blobs(400, 20, centers=4, cluster_std=3, random_state=0)
    rows[5], rows[9, 2] = 1e12, 9.97e36
    learner = TableActiveClassifier(form(rows), random_state=0).run(labels.take, 16)
    assert learner.score(y=labels) > 0.97
