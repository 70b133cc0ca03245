"""fuzzyclus: its objective, its two limits, its default m, and collapse."""

import pickle
import warnings
from itertools import islice

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from clustrd_py import (
    ArgumentError,
    DataError,
    clusmca,
    cluspca,
    cluspcamix,
    cmeans,
    datasets,
    fuzzyclus,
)
from clustrd_py.cluster.engine.agreement import adjusted_rand, cross_table
from clustrd_py.cluster.engine.reading import read_table
from clustrd_py.errors import ConvergenceWarning
from clustrd_py.fuzzy import descent
from clustrd_py.fuzzy.descent import Descent
from clustrd_py.fuzzy.steps import state_at

HARD = {"numeric": cluspca, "categorical": clusmca, "mixed": cluspcamix}
MEANS = np.array([[1, 1, 0, 0], [0, 0, 1, 1], [-0.5, -0.5, -0.5, -0.5]])
kinds, seeds = st.sampled_from(list(HARD)), st.integers(0, 10**6)


def planted(kind, columns, rows=300, seed=1, shares=None, apart=3):
    """Three groups that differ in the first four columns."""
    rng = np.random.default_rng(seed)
    groups = rng.choice(3, rows, p=shares)
    x = rng.normal(size=(rows, columns))
    x[:, :4] += apart * MEANS[groups]
    table = pd.DataFrame(x).add_prefix("x")
    for name in {"numeric": [], "categorical": table.columns, "mixed": table.columns[::2]}[kind]:
        table[name] = pd.qcut(table[name], 3, labels=list("abc"))
    return table, groups


def agreement(first, second):
    return adjusted_rand(cross_table(np.asarray(first), np.asarray(second)))


def design_of(fit):
    return fit.search.hard.design(read_table(fit.odata, "mixed"))


def quietly(function, *args, **kwargs):
    with warnings.catch_warnings(action="ignore"):
        return function(*args, **kwargs)


@given(kinds, seeds, st.integers(2, 6), st.integers(1, 4), st.sampled_from([1.001, 1.1, 1.4, 2, 5]))
def test_the_objective_never_rises_and_is_the_stated_one(kind, seed, k, d, m):
    table, _ = planted(kind, 6, 50, seed)
    design = design_of(quietly(fuzzyclus, table, 2, 1, 1.1, nstart=1, seed=1))
    steps = Descent(design, d, m)
    first = steps.start(np.arange(50, dtype=np.uint32) % k, k)
    states = [first, *islice(steps.rounds(first), 15)]
    losses = np.array([state.loss for state in states])
    assert (np.diff(losses) <= 1e-13 * losses[0]).all()
    assert losses[-1] < losses[0]
    for state in states[::5]:
        distances = np.square(design.dense() - state.centres[:, None]).sum(axis=2)
        assert state.loss == pytest.approx((state.membership**m * distances).sum(), rel=1e-12)
        assert np.linalg.matrix_rank(state.centres - state.centres[0], tol=1e-9) <= d
        np.testing.assert_allclose(state.membership.sum(axis=0), 1)


@given(kinds, seeds, st.sampled_from([(2, 1), (3, 1), (3, 2), (4, 2)]))
def test_it_tends_to_the_hard_method(kind, seed, sizes):
    table, _ = planted(kind, 7, 60, seed)
    hard = quietly(HARD[kind], table, *sizes, nstart=10, seed=seed)
    fit = fuzzyclus(table, *sizes, m=1 + 1e-9, nstart=10, seed=seed)
    assert fit.cluster.equals(hard.cluster)
    np.testing.assert_allclose(fit.membership.max(axis=1), 1)
    for name in ["obscoord", "attcoord", "centroid"] + ["attcatcoord"] * (kind == "mixed"):
        np.testing.assert_allclose(getattr(fit, name), getattr(hard, name), atol=1e-7)
    # RKM reports half of the loss, and clusCA what the loss leaves of the total.
    total = design_of(fit).squares.sum()
    loss = total - hard.criterion if kind == "categorical" else 2 * hard.criterion
    assert fit.criterion == pytest.approx(loss)


@given(seeds, st.integers(2, 5), st.sampled_from([1.2, 1.5, 2]))
def test_it_is_cmeans_when_no_dimension_is_dropped(seed, d, m):
    table, _ = planted("numeric", 5, 60, seed)
    fit = fuzzyclus(table, 3, d, m, scale=False, nstart=5, seed=seed)
    start = table.groupby(fit.cluster).mean()
    plain = cmeans(table, start, 5000, m=m, control={"reltol": 1e-15})
    np.testing.assert_allclose(fit.membership, plain.membership, atol=1e-5)
    np.testing.assert_allclose(fit.indexes, plain.indexes, rtol=1e-4)
    assert fit.criterion == pytest.approx(plain.criterion, rel=1e-10)


@pytest.mark.parametrize("kind", HARD)
@pytest.mark.parametrize(("columns", "rows"), [(24, 300), (100, 600)])
def test_the_default_finds_clusters_in_four_of_many_columns(kind, columns, rows):
    table, groups = planted(kind, columns, rows)
    fit = fuzzyclus(table, 3, 2, nstart=30, seed=1)
    assert agreement(fit.cluster, groups) > 0.85
    firmness, right = fit.membership.max(axis=1), pd.Series(groups).groupby(fit.cluster)
    assert 0.8 < firmness.mean() < 0.95
    misplaced = right.transform(lambda own: own != own.mode()[0]).astype(bool)
    assert (firmness[misplaced] < firmness.median()).mean() > 0.85 or not misplaced.any()
    again = fuzzyclus(table, 3, 2, fit.m, nstart=30, seed=1)
    assert again.membership.equals(fit.membership)


def test_the_default_keeps_a_small_cluster_that_the_usual_m_loses():
    table, groups = planted("numeric", 8, 600, 0, [0.75, 0.2, 0.05], 3.5)
    assert agreement(fuzzyclus(table, 3, seed=1).cluster, groups) > 0.95
    assert quietly(fuzzyclus, table, 3, m=2, seed=1).size.min() == 0


@pytest.mark.parametrize("kind", HARD)
def test_equal_memberships_turn_stable_at_the_critical_m(kind):
    fit = fuzzyclus(planted(kind, 24)[0], 3, nstart=3, seed=1)
    design, growth = design_of(fit), []
    for share in (0.97, 1.03):
        steps = Descent(design, 2, 1 + share * (fit.critical_m - 1))
        state = state_at(design, 1e-9 * design.dense()[:3], steps.m)
        for _ in range(100):
            before, state = state, steps.step(state)
        growth.append(np.ptp(state.centres, axis=0).max() / np.ptp(before.centres, axis=0).max())
    assert growth[0] > 1 > growth[1]


@pytest.mark.parametrize("m", [2, 1.5, 1.3])
def test_a_whole_collapse_is_reported(m):
    with pytest.warns(UserWarning, match=r"close to 1/3.*from m = 1\.2.*Leave m out"):
        fit = fuzzyclus(planted("numeric", 24)[0], 3, 2, m, nstart=5, seed=1)
    np.testing.assert_allclose(fit.membership, 1 / 3)
    assert fit.collapsed
    assert fit.size.tolist() == [300, 0, 0]
    assert "has collapsed" in str(fit)


def test_two_centres_that_coincide_are_reported_and_the_default_avoids_them():
    table, _ = planted("numeric", 24)
    with pytest.warns(UserWarning, match=r"in part: clusters \d, 4 have centres that coincide"):
        assert fuzzyclus(table, 4, 2, 1.1, nstart=10, seed=1).collapsed
    assert not fuzzyclus(table, 4, 2, nstart=10, seed=1).collapsed


@given(kinds, seeds, st.integers(2, 6), st.integers(1, 3))
def test_by_default_no_two_clusters_overlap_by_more_than_a_half(kind, seed, k, d):
    fit = fuzzyclus(planted(kind, 8, 40, seed, apart=seed % 3)[0], k, d, nstart=3, seed=seed)
    assert np.triu(fit.overlap, 1).max() <= 0.5
    assert fit.size.min() > 0
    assert fit.size.is_monotonic_decreasing
    assert 1 < fit.m <= 2


def test_a_descent_that_runs_out_of_rounds_is_reported(monkeypatch):
    monkeypatch.setattr(descent, "MOST_ROUNDS", 1)
    with pytest.warns(ConvergenceWarning, match="had not settled"):
        assert not fuzzyclus(datasets.load("USArrests"), 3, seed=1).converged


def test_a_poor_start_still_gives_fuzzy_clusters():
    table, groups = planted("numeric", 8)
    fit = fuzzyclus(table, 3, smartStart=np.arange(300) % 3)
    assert agreement(fit.cluster, groups) > 0.95
    assert fit.m == fuzzyclus(table, 3, seed=1).m


@pytest.mark.parametrize("kind", HARD)
def test_new_rows_are_treated_as_the_training_rows(kind):
    table, _ = planted(kind, 6, 90)
    rotation = "none" if kind == "categorical" else "promax"
    fit = pickle.loads(pickle.dumps(fuzzyclus(table, 4, 2, rotation=rotation, seed=1)))
    rows = table.iloc[::-7, ::-1]
    pd.testing.assert_frame_equal(fit.predict_proba(rows), fit.membership.iloc[::-7])
    pd.testing.assert_frame_equal(fit.transform(rows), fit.obscoord.iloc[::-7])
    assert fit.predict(table).equals(fit.cluster)
    weights = fit.membership**fit.m
    np.testing.assert_allclose(fit.centroid, (weights / weights.sum()).T @ fit.obscoord, atol=1e-8)


def test_named_segments_are_described_and_untidy_rows_are_passed_over():
    table, groups = planted("mixed", 6, 90)
    fit = fuzzyclus(table, 3, seed=1).named(["Red", "Green", "Blue"])
    assert list(fit.membership) == list(fit.overlap) == ["Red", "Green", "Blue"]
    assert "Green" in str(fit)
    assert "Green" in str(fit.describe(pd.Series(groups, name="group")))
    table.loc[0, "x1"] = np.nan
    scores = fit.transform(table, unusable_as_na=True)
    assert scores.loc[0].isna().all()
    np.testing.assert_allclose(scores.loc[1:], fit.obscoord.loc[1:])


def test_stability_tells_planted_clusters_from_noise():
    found = [
        fuzzyclus(planted("mixed", 8, 150, apart=apart)[0], 3, nstart=5, seed=1).stability(3, 1)
        for apart in (4, 0)
    ]
    assert found[0].Jaccard.mean().min() > 0.9
    assert found[1].Jaccard.mean().max() < 0.7


def test_the_result_depends_neither_on_workers_nor_on_later_changes():
    table, _ = planted("mixed", 12, 800)
    one, two = (fuzzyclus(table, 3, seed=1, n_jobs=n_jobs) for n_jobs in (1, 2))
    assert one.membership.equals(two.membership)
    kept = table.copy()
    table["x1"] *= 2
    assert one.odata.equals(kept)


def test_an_offset_or_a_far_row_costs_no_digits():
    table, _ = planted("numeric", 4, 60)
    fit = fuzzyclus(table, 3, m=1.5, scale=False, seed=1)
    table.loc[60] = 1e7
    far = fuzzyclus(table + 1e6, 4, m=1.5, scale=False, seed=1)
    np.testing.assert_allclose(far.membership.iloc[:60, :3], fit.membership, atol=1e-8)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"nclus": 1}, "nclus must be at least 2"),
        ({"nclus": 60}, "only 50 distinct rows"),
        ({"ndim": 5}, "ndim must be at most 4"),
        ({"m": 1}, "m must be above 1"),
        ({"m": np.nan}, "m must be from 1 to 50"),
        ({"smartStart": [1, 2] * 25}, "too few for 3 clusters"),
        ({"smartStart": range(50)}, "too many for 3 clusters"),
        ({"data": list("abcabc"), "rotation": "varimax"}, "rotation needs numeric columns"),
    ],
)
def test_bad_arguments_are_named(arguments, words):
    with pytest.raises(ArgumentError, match=words):
        fuzzyclus(**{"data": datasets.load("USArrests"), "nclus": 3} | arguments)


def test_new_rows_that_cannot_be_placed_are_named():
    table, _ = planted("mixed", 4, 60)
    fit = fuzzyclus(table, 3, seed=1)
    with pytest.raises(DataError, match="too large to square"):
        fit.predict(table.assign(x1=1e200))
    with pytest.raises(DataError, match="has not seen"):
        fit.predict_proba(table.assign(x0="z"))
    shares = fit.predict_proba(table.assign(x0="z"), unseen_as_gap=True)
    np.testing.assert_allclose(shares.sum(axis=1), 1)


@pytest.mark.parametrize("kind", HARD)
@pytest.mark.parametrize("dims", [None, 1])
def test_the_map_draws_each_row_in_the_look_of_its_membership(kind, dims):
    from matplotlib.figure import Figure

    fit = fuzzyclus(planted(kind, 5, 90, apart=1.5)[0], 3, seed=1)
    ax = fit.plot(dims, max_labels=0, ax=Figure().add_subplot())
    drawn = {line.get_gid(): line for line in ax.lines}
    firmness, fills = fit.membership.max(axis=1), []
    for name, low, high in [
        ("0.8 or more", 0.8, 2),
        ("0.6 to 0.8", 0.6, 0.8),
        ("under 0.6", 0, 0.6),
    ]:
        rows = firmness.between(low, high) & (fit.cluster == 2)
        np.testing.assert_array_equal(drawn[f"C2: {name}"].get_xdata(), fit.obscoord["Dim.1"][rows])
        fills.append(drawn[f"C2: {name}"].get_markerfacecolor()[1])
    assert fills[0] > fills[1] > fills[2] == 0
    assert "C2" not in drawn
