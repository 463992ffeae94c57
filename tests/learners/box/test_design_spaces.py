"""Steps, options, mixtures, random inputs and limits, alone and together."""

import pickle
from decimal import Decimal
from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn.base import clone

import s2learn
from s2learn import Choice, Integer, LatticeActiveClassifier, Log, Share, Step

pytestmark = pytest.mark.usefixtures("in_a_folder")
both_methods = pytest.mark.parametrize("method", ["auto", "random"])

SQUARE = {"x": (0, 1), "y": (0, 1)}
TERNARY = dict.fromkeys("abc", Share(step=0.05))
EVERYTHING = TERNARY | {
    "pH": Step(3, 9, 0.1),
    "solvent": Choice("water", "=DMSO", "ethyl acetate"),
    "stirred": [False, True],
    "load": stats.lognorm(0.3, scale=10),
}


def learner_of(bounds, **options):
    return LatticeActiveClassifier(bounds, **{"random_state": 0} | options)


@st.composite
def spaces(draw):
    """Bounds whose shares can reach their total, since they are built round one mixture."""
    ordinary = st.sampled_from(
        [
            (-2, 3),
            Log(0.01, 10),
            Integer(-3, 4),
            Step(3, 9, 0.1),
            Step(-0.3, 0.9, 0.3),
            (2, 2),
            Step(1e-4, 9e-4, 5e-5),
            Choice("A", "B", "C"),
            Choice(1, 2, 8),
            stats.norm(1, 2),
            stats.beta(0.5, 2),
        ]
    )
    bounds = {f"x{i}": axis for i, axis in enumerate(draw(st.lists(ordinary, max_size=3)))}
    total, count = draw(st.sampled_from([1, 100, 0.8])), draw(st.sampled_from([0, 2, 3, 3, 4, 7]))
    cuts = sorted(draw(st.integers(0, 10)) for _ in range(count - 1))
    for place, tenths in enumerate(np.diff([0, *cuts, 10]) if count else []):
        low, high = draw(st.integers(0, int(tenths))), draw(st.integers(int(tenths), 10))
        step = draw(st.sampled_from([None, 0.1, 0.05, 0.05, 0.02]))
        ends = (0, 10) if draw(st.booleans()) else (low, high)
        low, high = (round(total * end / 10, 6) for end in ends)
        bounds[f"s{place}"] = Share(low, high, step=step and round(step * total, 6), total=total)
    numeric = [name for name, axis in bounds.items() if not isinstance(axis, Choice)]
    assume(numeric)
    first, second = draw(st.sampled_from(numeric)), draw(st.sampled_from(numeric))
    limits = [None, f"{first} * {second} <= 20", f"{first} + {second} > 0.3 or {first} < 0.01"]
    return bounds, draw(st.sampled_from(limits))


def check_points(points, bounds, limit):
    for name, axis in bounds.items():
        values = points[name]
        if isinstance(axis, Choice):
            assert values.isin(axis.options).all()
        elif not hasattr(axis, "cdf"):
            assert values.between(*axis).all()
        if step := getattr(axis, "step", None):
            low, size = Decimal(str(axis.low)), Decimal(str(step))
            assert all((Decimal(str(value)) - low) % size == 0 for value in values)
    if shares := [name for name, axis in bounds.items() if isinstance(axis, Share)]:
        np.testing.assert_allclose(points[shares].sum(axis=1), bounds[shares[0]].total, rtol=1e-12)
    assert limit is None or points.eval(limit).all()


@settings(max_examples=40)
@given(spaces(), st.sampled_from(["auto", "random"]), st.sampled_from(["accuracy", "balanced"]))
def test_no_ask_breaks_a_step_a_sum_or_a_limit(space, method, goal):
    bounds, limit = space
    try:
        learner = learner_of(bounds, allowed=limit, method=method, goal=goal)
    except ValueError as error:
        assume(not str(error).startswith(("no point is allowed", "every axis has", "the share s")))
        raise
    name = learner.ask(0).select_dtypes("number").columns[-1]
    first = learner.ask(8)
    cuts = first[name].quantile([0.3, 0.7]).to_numpy()
    learner.tell(first, np.searchsorted(cuts, first[name]))
    learner.run(lambda point: int(np.searchsorted(cuts, point[name])), 25)
    asked = [learner.history_, learner.ask(3), learner.ask(3, audit=True)]
    try:
        asked.append(learner.ask(3, at=first.iloc[0][[name]]))
    except ValueError as error:
        assert "no axis free" in str(error)  # noqa: PT017
    else:
        assert (asked[-1][name] == first[name][0]).all()
    points = pd.concat([each[list(bounds)] for each in asked if len(each)])
    check_points(points, bounds, limit)
    assert learner.allows(points).all()
    assert not points.duplicated().any()


@both_methods
@pytest.mark.parametrize(
    ("bounds", "limit", "count"),
    [
        (dict.fromkeys("abc", Share(step=0.1)), None, 66),
        (dict.fromkeys("abc", Share(step=10, total=100)), "a <= b", 36),
        ({"a": Share(step=0.2), "b": Share(step=0.5), "c": Share(step=0.1)}, None, 10),
        ({"a": Share(step=0.25), "b": Share(), "on": [False, True]}, None, 10),
        ({"a": Step(0, 0.6, 0.1), "s": Choice("x", "y", "z")}, "s != 'y' or a > 0.45", 16),
        ({"a": Integer(0, 999), "b": Integer(0, 999)}, "a * b == 840", 32),
    ],
)
def test_a_grid_is_asked_once_and_then_ends(bounds, limit, count, method):
    learner = learner_of(bounds, allowed=limit, method=method).run(lambda p: p["a"] > 0.3, 500)
    assert len(learner.history_.drop_duplicates()) == len(learner.history_) == count
    assert learner.ask(5).empty
    volumes = learner.volumes()
    np.testing.assert_allclose(volumes["share"].sum(), 1)
    assert volumes["share"][True] == pytest.approx(learner.history_["label"].mean())


@pytest.mark.parametrize(
    "shares",
    [
        [Share()] * 3,
        [Share()] * 9,
        [Share(0.1, 0.5), Share(0, 0.3), Share()],
        [Share(0, 0.01), Share(0.2, 0.6), Share(0.3, 0.7)],
        [Share(0, 0.3)] * 4,
    ],
)
def test_random_mixtures_are_uniform(shares):
    drawn = learner_of(shares, method="random").ask(4000)
    low, high = np.transpose([tuple(share) for share in shares])
    truth = low + (1 - low.sum()) * np.random.default_rng(1).dirichlet([1] * len(low), 400_000)
    truth = truth[(truth <= high).all(axis=1)]
    assert min(stats.ks_2samp(drawn, truth).pvalue) > 1e-3


def test_every_point_of_a_stepped_mixture_is_as_likely():
    learner = learner_of([Share(step=0.25), Share(step=0.25), Share(0, 0.5, step=0.125)], noise=0.1)
    drawn = learner._box.region.sample(12_000, np.random.default_rng(0))
    counts = np.unique(drawn, axis=0, return_counts=True)[1]
    assert len(counts) == 12
    assert stats.chisquare(counts).pvalue > 1e-3


@pytest.mark.parametrize(
    "shares", [[Share()] * 3, [Share(step=0.1)] * 4, [Share(0, 0.2), Share(0.1), Share(step=0.05)]]
)
def test_a_mixtures_density_integrates_to_one(shares):
    region = learner_of(shares)._box.region
    points = np.random.default_rng(0).random((200_000, len(shares) - 1))
    assert region.settle(points)[1].mean() == pytest.approx(1, rel=0.03)


def test_a_mixture_has_no_favoured_corner():
    box = learner_of([Share()] * 4)._box
    corners = box.to_unit(np.eye(4))
    assert corners.shape == (4, 3)
    sides = np.linalg.norm(corners[:, None] - corners, axis=2)[np.triu_indices(4, 1)]
    np.testing.assert_allclose(sides, sides[0])


def test_options_have_no_order():
    points = pd.DataFrame(np.random.default_rng(0).random((60, 2)), columns=["x", "y"])
    points["c"] = list("ABC") * 20
    labels = points["y"] > points["c"].map({"A": 0.3, "B": 0.7, "C": 0.4})
    chances = [
        learner_of(SQUARE | {"c": Choice(*order)})
        .fit(points, labels)
        .predict_proba(points.assign(y=0.5))
        for order in ("ABC", "BAC")
    ]
    np.testing.assert_allclose(*chances, atol=1e-6)


def test_options_share_what_they_have_in_common():
    shifts = dict(zip("ABCDE", [-0.06, 0.05, 0, 0.08, -0.03], strict=True))

    def above(p, shift):
        return p["y"] > 0.5 + 0.15 * np.sin(6 * p["x"]) + shift

    points = pd.DataFrame(np.random.default_rng(0).random((5000, 2)), columns=["x", "y"])
    joint = learner_of(SQUARE | {"c": Choice(*shifts)}).run(lambda p: above(p, shifts[p["c"]]), 150)
    errors = [
        (
            1 - joint.score(points.assign(c=option), above(points, shift)),
            1
            - learner_of(SQUARE)
            .run(lambda p, s=shift: above(p, s), 30)
            .score(points, above(points, shift)),
        )
        for option, shift in shifts.items()
    ]
    together, apart = np.mean(errors, axis=0)
    assert together < apart / 2


@pytest.mark.parametrize("options", [[False, True], ["dry", "wet"], Choice(0.5, 2), Choice("a", 3)])
def test_options_come_back_as_they_were_given(options):
    given = list(getattr(options, "options", options))
    for bounds, key in [({"c": options, "x": (0, 1)}, "c"), ([options, (0, 1)], 0)]:
        seen = []
        learner = learner_of(bounds).run(lambda p: seen.append(p[key]) or p[key] == given[0], 12)  # noqa: B023
        assert set(seen) == set(given)
        assert learner.predict([[given[0], 0.5], [given[1], 0.5]]).tolist() == [True, False]
    assert learner_of({"c": [False, True], "x": (0, 1)}).ask(4)["c"].dtype == bool


def test_a_limit_that_leaves_a_hundredth_costs_nothing():
    limit = "(x - 0.7)**2 + (y - 0.3)**2 < 0.0032"
    tight = {"x": (0.643, 0.757), "y": (0.243, 0.357)}
    points = learner_of(tight, allowed=limit, method="random").ask(20_000)

    def oracle(p):
        return p["y"] > 0.3 + 0.02 * np.sin(60 * p["x"])

    def error(bounds):
        learners = [learner_of(bounds, allowed=limit, random_state=seed) for seed in range(6)]
        return np.mean(
            [1 - each.run(oracle, 50).score(points, oracle(points)) for each in learners]
        )

    assert error(SQUARE) < 1.5 * error(tight)


def test_a_forbidden_answer_is_kept_and_predicted():
    learner = learner_of(SQUARE, allowed="x + y < 0.2", journal="run.db")
    learner.tell({"x": 0.9, "y": 0.9}, "far")
    assert learner.predict({"x": 0.05, "y": 0.05}).tolist() == ["far"]
    learner.run(lambda p: "left" if p["x"] < p["y"] else "right", 40)
    for view in (learner, s2learn.load("run.db")):
        assert view.history_["label"][0] == "far"
        assert view.predict([[0.9, 0.9], [0.02, 0.1]]).tolist() == ["far", "left"]
        np.testing.assert_allclose(view.volumes()["share"], [0, 0.5, 0.5], atol=0.01)


@both_methods
@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_every_kind_goes_through_sheets_and_the_journal(method, suffix):
    options = {"allowed": "a < 0.8 and (solvent != 'water' or not stirred)", "method": method}
    learner = learner_of(EVERYTHING, journal="run.db", **options)
    learner.ask_file(f"asks.{suffix}", 12)
    pending = learner.pending_
    pd.testing.assert_frame_equal(learner.read_file(f"asks.{suffix}"), pending)
    learner.tell_table(learner.ask_table(None).assign(label=pending["a"] > 0.3))
    copies = [s2learn.load("run.db"), pickle.loads(pickle.dumps(learner))]
    for copy in [*copies, learner_of(EVERYTHING, journal="run.db", **options)]:
        pd.testing.assert_frame_equal(copy.history_.drop(columns="label"), pending)
        np.testing.assert_array_equal(copy.predict_proba(pending), learner.predict_proba(pending))
    assert clone(learner).ask(30).eval("a < 0.8").all()
    assert 0 < learner.estimate_error() < 1
    assert 0 < learner.largest_gap() < 3


def test_a_function_must_be_passed_again_to_ask():
    def small(points):
        return np.hypot(points["x"] - 0.3, points["y"] - 0.3) < 0.1

    learner = learner_of(SQUARE, allowed=small, journal="run.db").run(lambda p: p["x"] > 0.3, 20)
    points = learner.ask(5)
    without = s2learn.load("run.db")
    np.testing.assert_array_equal(without.predict(points), learner.predict(points))
    assert without.tell(points, points["x"] > 0.3).pending_.empty
    for verb in (without.ask, without.volumes, without.estimate_error):
        with pytest.raises(ValueError, match="pass it again"):
            verb()
    assert small(s2learn.load("run.db", allowed=small).ask(5)).all()
    with pytest.raises(s2learn.JournalError, match="allowed"):
        learner_of(SQUARE, journal="run.db")


@pytest.mark.parametrize(
    ("bounds", "cause"),
    [
        ({"a": Share(0, 0.3), "b": Share(0, 0.3)}, "cannot reach their total of 1.* 0 and 0.6"),
        ({"a": Share(0.6), "b": Share(0.6)}, "cannot reach"),
        ({"a": Share(), "x": (0, 1)}, "a is the only Share"),
        ({"a": Share(), "b": Share(total=100)}, "same total"),
        ({"a": Share(0, 60), "b": Share()}, "total=100"),
        (dict.fromkeys("abc", Share(step=0.3)), "steps of the shares a, b, c do not fit"),
        ({"a": Share(0, 0.52, step=0.05), "b": Share()}, "step of a does not fit"),
        (
            {"a": Share(step=0.1), "b": Share(step=0.1), "t": Share(0, 0.02, step=0.01)},
            "t could never",
        ),
        ({"pH": Step(3, 9, 0.7)}, "step of pH does not fit"),
        ({"pH": Step(3, 9, 0)}, "step of pH must be in"),
        ({"pH": Step(3, 9, 1e-12)}, "leave the step out"),
        ({"n": stats.poisson(3)}, "n has a discrete distribution"),
        ({"n": stats.norm}, "frozen"),
        ({"n": stats.norm(0, -1)}, "bad parameters"),
        ({"n": stats.multivariate_normal([0, 0])}, "one variable"),
        ({"n": [1, 2, 4]}, "Step or Choice"),
    ],
)
def test_bad_bounds_are_refused(bounds, cause):
    with pytest.raises(ValueError, match=cause):
        learner_of(bounds)


@pytest.mark.parametrize("options", [(), ("a", "a"), (1, True), ("1", 1), ("a", None), ("a", " ")])
def test_bad_options_are_refused(options):
    with pytest.raises(ValueError, match="option"):
        Choice(*options)


def test_bad_points_are_refused_and_measured_ones_are_kept():
    learner = learner_of(TERNARY | {"s": Choice("water", "ethanol")})
    row = {"a": 0.333, "b": 0.333, "c": 0.333, "s": "water"}
    for tell in (
        lambda r: learner.tell(r, "x"),
        lambda r: learner.tell_table([r | {"label": "x"}]),
    ):
        with pytest.raises(ValueError, match=r"s is 'watr', not one of .* did you mean 'water'"):
            tell(row | {"s": "watr"})
        with pytest.raises(ValueError, match=r"a, b, c add up to 0\.866, not 1"):
            tell(row | {"c": 0.2})
    learner.tell_table([row | {"s": " Water", "label": "x"}])
    assert learner.history_.to_dict("records") == [row | {"label": "x"}]


def test_a_journal_refuses_a_distribution_that_it_could_not_rebuild():
    histogram = stats.rv_histogram(([1, 3, 1], [0, 1, 2, 3]))()
    assert learner_of([histogram]).ask(5).max() < 3
    with pytest.raises(ValueError, match="cannot store the distribution of x0"):
        learner_of([histogram], journal="run.db")


@pytest.mark.parametrize(
    "options", [{"method": "s2"}, {"resolution": 8}, {"method": "random", "resolution": 8}]
)
def test_the_papers_lattice_says_what_it_cannot_serve(options):
    for bounds in (TERNARY, {"c": Choice("A", "B")}, [stats.norm()]):
        with pytest.raises(ValueError, match="cannot serve"):
            learner_of(bounds, **options)
    with pytest.raises(ValueError, match="cannot serve allowed"):
        learner_of(SQUARE, allowed="x < y", **options)
    stepped = learner_of({"x": Step(0, 0.3, 0.1), "y": Step(1, 2, 0.5)}, **options)
    with pytest.raises(ValueError, match="cannot serve at="):
        stepped.ask(at={"x": 0})
    asked = stepped.run(lambda p: p["x"] > 0.15, 50).history_[["x", "y"]].to_numpy().tolist()
    assert sorted(map(tuple, asked)) == list(product([0, 0.1, 0.2, 0.3], [1, 1.5, 2]))


@both_methods
def test_a_weighed_mixture_answers_the_step_that_it_was_meant_for(method):
    learner = learner_of(dict.fromkeys("abc", Share(step=20, total=100)), method=method)
    random, asked = np.random.default_rng(0), []
    while len(sheet := learner.ask_table(4)):
        asked += sheet[list("abc")].to_numpy().tolist()
        sheet[list("abc")] += random.uniform(0, 0.5, (len(sheet), 3)).round(1)
        learner.tell_table(sheet.assign(label=sheet["a"] > 30))
        assert len(asked) <= 21
    assert len(np.unique(asked, axis=0)) == 21
