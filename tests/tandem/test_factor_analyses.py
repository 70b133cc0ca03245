"""PCA, CA, MCA and FAMD: what must hold whatever R says."""

import math
import pickle
import tracemalloc
from contextlib import nullcontext
from fractions import Fraction
from itertools import product

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from numpy.testing import assert_allclose

from clustrd_py import ClustrdError, RDifferenceWarning, clusmca, cluspca, cluspcamix, datasets
from clustrd_py.tandem import CA, FAMD, MCA, PCA

ARRESTS, IRIS, MTCARS = map(datasets.load, ("USArrests", "iris", "mtcars"))
FACTORS = MTCARS[["cyl", "vs", "am", "gear"]].astype("category")
NUMBERS = MTCARS[["mpg", "disp", "hp", "wt"]]
DATA = {PCA: NUMBERS, CA: NUMBERS.round(), MCA: FACTORS, FAMD: NUMBERS.join(FACTORS)}
WEIGHTS = np.arange(32) % 4 + 1
each_analysis = pytest.mark.parametrize("analyse", DATA)


def rows(fit):
    return fit.row if fit.method == "CA" else fit.ind


def same_up_to_scale(ours, theirs):
    ratios = np.asarray(ours) / np.asarray(theirs)
    assert_allclose(ratios / ratios[0], 1, rtol=1e-8)


@each_analysis
def test_a_weight_is_a_number_of_rows(analyse):
    data, repeated = DATA[analyse].assign(g=list("uvw" * 11)[:32]), np.arange(32).repeat(WEIGHTS)
    role = {"sup_var" if analyse is FAMD else "quali_sup": "g"}
    with pytest.warns(RDifferenceWarning) if analyse is CA else nullcontext():
        weighted = analyse(data, row_w=WEIGHTS, **role)
    long = analyse(data.iloc[repeated], **role)
    assert_allclose(weighted.eig, long.eig)
    assert_allclose(rows(weighted).coord.iloc[repeated], rows(long).coord, atol=1e-10)
    for field in ("coord", "cos2", "v_test", "eta2"):
        assert_allclose(*(getattr(x.quali_sup, field) for x in (weighted, long)), atol=1e-10)


@each_analysis
def test_all_dimensions_account_for_everything(analyse):
    fit = analyse(DATA[analyse], ncp=math.inf, row_w=WEIGHTS)
    assert_allclose(rows(fit).cos2.sum(axis=1), 1)
    assert_allclose(rows(fit).contrib.sum(), 100)
    assert rows(fit).inertia.sum() == pytest.approx(fit.eig["eigenvalue"].sum())


@each_analysis
def test_supplementary_rows_are_predicted_and_move_nothing(analyse):
    data, role = DATA[analyse], "row_sup" if analyse is CA else "ind_sup"
    fit, without = analyse(data, **{role: data.index[:2]}), analyse(data.iloc[2:])
    assert rows(fit).coord.equals(rows(without).coord)
    assert getattr(fit, role).cos2.equals(without.predict(data.iloc[:2, ::-1]).cos2)
    assert_allclose(without.predict(data.iloc[2:]).coord, rows(without).coord, atol=1e-12)


@each_analysis
def test_signs_depend_neither_on_ncp_nor_on_the_order_of_the_rows(analyse):
    first = rows(analyse(DATA[analyse])).coord.iloc[:, :1]
    for data in (DATA[analyse], DATA[analyse].iloc[::-1]):
        assert_allclose(rows(analyse(data, ncp=1)).coord.loc[first.index], first)


@each_analysis
def test_a_result_pickles_and_outlives_its_input(analyse):
    data = DATA[analyse].copy()
    fit = analyse(data)
    data.iloc[:] = data.iloc[::-1].to_numpy()
    expected = rows(analyse(DATA[analyse])).cos2
    assert rows(pickle.loads(pickle.dumps(fit))).cos2.equals(expected)
    assert not rows(fit).coord.to_numpy().flags.writeable


@pytest.mark.filterwarnings("ignore::clustrd_py.errors.RDifferenceWarning")
def test_the_fits_of_one_cluster_have_the_same_axes():
    same_up_to_scale(PCA(NUMBERS, ncp=2).ind.coord, cluspca(NUMBERS, 1, 2).obscoord)
    same_up_to_scale(FAMD(DATA[FAMD], 2).ind.coord, cluspcamix(DATA[FAMD], 1, 2).obscoord)
    same_up_to_scale(MCA(FACTORS, 2).ind.coord, clusmca(FACTORS, 1, 2).obscoord)


def test_an_mca_is_the_ca_of_its_indicators():
    indicators = pd.get_dummies(FACTORS, dtype=float)
    assert_allclose(MCA(FACTORS).var.coord, CA(indicators).col.coord, atol=1e-10)


def test_tied_axes_follow_the_columns():
    design = pd.DataFrame(list(product("ab", "pq", "uv")))
    fit = MCA(design.sample(frac=1, random_state=1))
    assert_allclose(fit.var.eta2, np.eye(3), atol=1e-12)
    assert_allclose(fit.var.coord.loc[["a", "p", "u"]], np.eye(3), atol=1e-12)
    assert fit.may_differ_from_r == ("F1",)


def test_a_refit_may_lose_a_level():
    found, kept = MCA(FACTORS).decomposition, np.flatnonzero(FACTORS["gear"] != 5).repeat(2)
    expected = MCA(FACTORS.iloc[kept]).predict(FACTORS, unseen_as_gap=True).coord
    assert_allclose(found.refitted(kept).project(found.table, True), expected, atol=1e-10)


def test_a_gap_in_a_new_row_is_the_average_answer():
    fit, row = MCA(FACTORS), FACTORS.iloc[[0, 0]].assign(am=[0, 1])
    shares = FACTORS["am"].value_counts(normalize=True).sort_index().to_numpy()
    expected = shares @ fit.predict(row).coord.to_numpy()
    assert_allclose(fit.predict(row.assign(am=np.nan)).coord.iloc[0], expected)


def test_a_constant_column_adds_no_axis():
    fit = PCA(ARRESTS.assign(year=2020))
    assert_allclose(fit.eig["eigenvalue"], [*PCA(ARRESTS).eig["eigenvalue"], 0])
    assert not fit.ind.contrib["Dim.5"].any()
    assert fit.var.cor.loc["year"].isna().all()


def test_a_gap_gets_the_weighted_mean_of_the_active_rows():
    data = pd.DataFrame({"x": [1, np.nan, 4, 100], "y": [1, 2, 0, 3]})
    with pytest.warns(RDifferenceWarning), pytest.warns(UserWarning, match="column 'x'"):
        fit = PCA(data, ind_sup=3, row_w=[2, 1, 1])
    assert fit.call.centre["x"] == pytest.approx(2)


def test_shares_give_the_test_values_of_the_rows():
    with pytest.warns(RDifferenceWarning, match="as_r=True"):
        fit = PCA(IRIS, quali_sup="Species", row_w=np.full(150, 1 / 150))
    assert_allclose(fit.quali_sup.v_test, PCA(IRIS, quali_sup="Species").quali_sup.v_test)


def test_eta2_of_coded_categories_is_the_share_between_them():
    with pytest.warns(RDifferenceWarning):
        fit = PCA(NUMBERS.join(MTCARS["cyl"]), quali_sup="cyl")
    means = fit.ind.coord.groupby(MTCARS["cyl"]).transform("mean")
    assert_allclose(fit.quali_sup.eta2.iloc[0], means.var() / fit.ind.coord.var())


def exact_determinant(x):
    """Of the covariance matrix, in rational arithmetic."""
    x = np.vectorize(Fraction)(x)
    x = x - x.sum(axis=0) / len(x)
    matrix, product = x.T @ x / len(x), 1
    while len(matrix):
        product *= matrix[0, 0]
        matrix = matrix[1:, 1:] - np.outer(matrix[1:, 0], matrix[0, 1:]) / matrix[0, 0]
    return float(product)


@pytest.mark.parametrize(
    "mixing",
    [np.diag([1e-12, 1e12, 1, 1e6]), np.diag([1, 1e-2, 1e-5, 1e-7]) @ np.tri(4).T[::-1]],
    ids=["units", "nearly collinear"],
)
def test_small_eigenvalues_keep_their_digits(mixing):
    x = np.random.default_rng(1).normal(size=(20, 4)) @ mixing
    fit = PCA(x, scale_unit=False)
    assert fit.eig["eigenvalue"].prod() == pytest.approx(exact_determinant(x), rel=1e-7, abs=0)
    assert_allclose(np.corrcoef(fit.ind.coord.T), np.eye(4), atol=1e-7)


@pytest.mark.parametrize("analyse", [MCA, FAMD])
def test_no_indicator_matrix_is_made(analyse):
    codes = np.random.default_rng(1).integers(50, size=(40_000, 4))
    data = pd.DataFrame(codes).astype("category")
    analyse(data.head(500)).ind.cos2  # noqa: B018 (compiles)
    tracemalloc.start()
    assert analyse(data).ind.cos2.shape == (40_000, 5)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 40_000 * 200 * 8 / 4


def test_weights_and_choices_are_matched_by_label():
    weights = ARRESTS["UrbanPop"]
    expected = PCA(ARRESTS, ind_sup=1, row_w=np.delete(weights.to_numpy(), 1), col_w=[1, 2, 3, 4])
    col_w = pd.Series([1, 2, 3, 4], ARRESTS.columns)[::-1]
    mask = pd.Series(ARRESTS.index == "Alaska", ARRESTS.index)[::-1]
    assert PCA(ARRESTS, ind_sup=mask, row_w=weights[::-1], col_w=col_w).eig.equals(expected.eig)


def test_a_table_with_its_totals_gives_a_warning():
    with pytest.warns(UserWarning, match="'All' is the sum of the others"):
        CA(pd.crosstab(MTCARS["cyl"], MTCARS["gear"], margins=True))


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: PCA(IRIS), "'Species' holds categories"),
        (lambda: PCA(IRIS, quali_sup="species"), "Did you mean 'Species'"),
        (lambda: PCA(IRIS, quali_sup=5), "from 0 to 4"),
        (lambda: PCA(IRIS, quali_sup=4, quanti_sup=4), "one role"),
        (lambda: PCA(IRIS, quanti_sup=4), "from quanti_sup to quali_sup"),
        (lambda: PCA(ARRESTS, ind_sup=[1, 1]), "'Alaska' twice"),
        (lambda: PCA(ARRESTS, row_w=[1, 2]), "each of the 50 active rows"),
        (lambda: PCA(ARRESTS, ncp=0), "ncp must be"),
        (lambda: PCA(ARRESTS, graph=True), r"\.plot\(\)"),
        (lambda: PCA(ARRESTS * 0), "do not differ"),
        (lambda: PCA(ARRESTS * 1e200), "too large"),
        (lambda: CA(ARRESTS.mask(ARRESTS == 236)), "'Assault' has missing values"),
        (lambda: CA(ARRESTS).predict(-ARRESTS), "is negative"),
        (lambda: MCA(MTCARS), "astype"),
        (lambda: MCA(FACTORS, method="Burt"), "method is not ported"),
        (lambda: MCA(FACTORS, excl=[1]), "excl is not ported"),
        (lambda: MCA(FACTORS, ind_sup=FACTORS["gear"] == 5), "in no active row"),
        (lambda: MCA(FACTORS).predict(FACTORS.assign(am=7)), "has not seen"),
        (lambda: PCA(ARRESTS).plot((1, 5)), "from 1 to 4"),
        (lambda: MCA(FACTORS).plot(choix="quanti.sup"), "nothing to draw"),
    ],
)
def test_bad_input_is_refused(call, words):
    with pytest.raises(ClustrdError, match=words):
        call()


def test_a_summary_lists_each_kind_of_point():
    fit = PCA(IRIS, quali_sup="Species")
    lines = str(fit.summary(nbelements=1, nbind=0, ncp=1)).splitlines()
    assert ["setosa", "2.244", "-2.225", "0.983", "-11.240"] in map(str.split, lines)
    assert not any("Individuals" in line for line in lines)


@pytest.fixture
def ax():
    pyplot.switch_backend("agg")
    yield pyplot.figure(figsize=(8, 8)).add_subplot()
    pyplot.close("all")


def labels_of(ax):
    return {text.get_text() for text in ax.texts if text.get_gid() == "label"}


def test_a_map_puts_the_points_at_their_coordinates(ax):
    fit = MCA(FACTORS, quali_sup="am")
    fit.plot((3, 1), invisible="ind", ax=ax)
    drawn = {line.get_gid(): line.get_xydata() for line in ax.lines if line.get_gid()}
    assert drawn.keys() == {"var", "quali_sup"}
    assert_allclose(drawn["var"], fit.var.coord[["Dim 3", "Dim 1"]])
    assert labels_of(ax) == {f"{name}: {x:g}" for name in FACTORS for x in FACTORS[name]}


def test_rows_are_coloured_by_a_column(ax):
    PCA(IRIS, quali_sup="Species", ind_sup=0).plot(habillage="Species", label="none", ax=ax)
    assert [len(x.get_xdata()) for x in ax.lines if x.get_gid() == "points"] == [49, 50, 50]


def test_the_scree_plot_goes_past_ncp(ax):
    FAMD(IRIS, ncp=2).plot(choix="eig", ax=ax)
    assert sum(bar.get_height() for bar in ax.patches) == pytest.approx(100)
