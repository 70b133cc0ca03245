"""Where the clusterings meet what serves them all: silhouettes, descriptions and estimators."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist, pdist, squareform
from sklearn.metrics import silhouette_samples

from clustrd_py import cmeans, compare_methods, datasets, estimators, fuzzyclus, poLCA
from clustrd_py.errors import ArgumentError, ArgumentTypeError, DataError, RDifferenceWarning
from clustrd_py.evaluation import elbow, hopkins, silhouette
from clustrd_py.tandem import CA, FAMD, HCPC, PCA, FactoClass, ward
from parity.cli import main

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

CARS = datasets.load("mtcars")
NUMBERS = CARS[["mpg", "disp", "hp", "wt"]]
STANDARD = (NUMBERS - NUMBERS.mean()) / NUMBERS.std()
ANSWERS = CARS[["cyl", "vs", "am", "gear"]].astype("category")
GAPS = ANSWERS.assign(vs=ANSWERS["vs"].mask(np.isin(np.arange(32), [4, 31])))
LAST_GAP = ANSWERS.assign(vs=ANSWERS["vs"].mask(np.arange(32) == 31))
COUNTS = pd.DataFrame(np.random.default_rng(1).poisson(np.arange(3, 18)[:, None] ** 2, (15, 5)))


@pytest.mark.parametrize(
    ("fitted", "points"),
    [
        (lambda: HCPC(NUMBERS, 3), NUMBERS),
        (lambda: HCPC(PCA(NUMBERS, scale_unit=False), 3), NUMBERS),
        (lambda: HCPC(PCA(NUMBERS), 3), STANDARD),
        (lambda: HCPC(PCA(NUMBERS.assign(year=2020)), 3), STANDARD),
        (lambda: FactoClass(NUMBERS, "pca"), STANDARD),
        (lambda: cmeans(NUMBERS, 3, seed=1), NUMBERS),
        (lambda: fuzzyclus(NUMBERS, 3, scale=False, nstart=2, seed=1), NUMBERS),
        (lambda: fuzzyclus(NUMBERS, 3, nstart=2, seed=1), STANDARD),
    ],
)
def test_a_silhouette_standardizes_only_what_the_fit_did(fitted, points):
    fit = fitted()
    np.testing.assert_allclose(silhouette(fit).sil_width, silhouette_samples(points, fit.cluster))


@pytest.mark.parametrize("side", ["rows", "columns"])
def test_the_silhouette_of_counts_is_on_the_chi_squared_distance(side):
    fit = HCPC(CA(COUNTS), 2, cluster_CA=side)
    counts = COUNTS.to_numpy() if side == "rows" else COUNTS.to_numpy().T
    points = counts / counts.sum(axis=1, keepdims=True) / np.sqrt(counts.sum(axis=0))
    found = silhouette(fit)
    np.testing.assert_allclose(found.sil_width, silhouette_samples(points, fit.cluster))
    assert found.distance == "the chi-squared distance"
    with pytest.raises(ArgumentError, match="leave scale out"):
        silhouette(fit, scale=True)


def test_a_silhouette_fills_the_gaps_that_the_analysis_filled():
    data = NUMBERS.assign(hp=NUMBERS["hp"].mask(np.arange(32) == 3))
    fit, filled = HCPC(PCA(data), 3), data.fillna(data.mean())
    expected = silhouette_samples(filled / filled.std(), fit.cluster)
    np.testing.assert_allclose(silhouette(fit).sil_width, expected)


def test_rows_with_no_question_in_common_are_not_taken_for_equal():
    codes = np.random.default_rng(1).integers(1, 4, (40, 4)).astype(float)
    codes[:15, :2] = codes[15:30, 2:] = codes[39] = np.nan
    fit = poLCA(None, codes, 2, na_rm=False, seed=1)

    def share_unequal(one, other):
        return pd.Series(np.abs(one - other)).clip(upper=1).mean()

    distances = pd.DataFrame(squareform(pdist(codes, share_unequal))).mask(np.eye(40, dtype=bool))
    means = distances.groupby(fit.cluster).mean().to_numpy()
    own, other = means[fit.cluster - 1, range(40)], means[2 - fit.cluster, range(40)]
    expected = np.nan_to_num((other - own) / np.maximum(own, other))
    np.testing.assert_allclose(silhouette(fit).sil_width, expected, atol=1e-14)


def test_a_silhouette_shows_the_names_of_the_segments():
    fit = HCPC(NUMBERS, 3)
    found = silhouette(fit.named(["Small", "Middle", "Large"])).clus_avg_widths
    assert found.index.tolist() == ["Small", "Middle", "Large"]
    assert found.tolist() == silhouette(fit).clus_avg_widths.tolist()


@pytest.mark.parametrize("labels", [CARS.index, pd.RangeIndex(32), np.arange(32) // 2])
@pytest.mark.parametrize(
    ("fitted", "dropped"),
    [
        (lambda labels: poLCA(None, GAPS.set_axis(labels), 2, seed=1), [4, 31]),
        (lambda labels: poLCA(None, LAST_GAP.set_axis(labels), 2, seed=1), [31]),
        (lambda labels: HCPC(PCA(NUMBERS.set_axis(labels), ind_sup=[0, 7]), 3), [0, 7]),
    ],
)
def test_other_columns_may_have_the_rows_that_the_fit_left_out(fitted, dropped, labels):
    fit, other = fitted(labels), CARS[["qsec", "drat"]].set_axis(labels)
    used = other.iloc[np.delete(np.arange(32), dropped)].to_numpy()
    totals = pd.DataFrame(used * used[:, [1]]).groupby(fit.cluster.to_numpy()).sum()
    means = totals[0] / np.bincount(fit.cluster, used[:, 1])[1:]
    for given, weights in [(other, other["drat"]), (other.to_numpy(), other["drat"].to_numpy())]:
        np.testing.assert_allclose(fit.describe(given, row_w=weights).profile.iloc[0, :-1], means)
        widths = silhouette(fit, given).sil_width
        np.testing.assert_allclose(widths, silhouette_samples(used, fit.cluster))


def test_supplementary_codes_are_described_as_categories():
    fit = HCPC(PCA(NUMBERS.assign(cyl=CARS["cyl"]), quali_sup="cyl"), 3)
    shares = fit.describe().profile.loc["cyl", "Overall"]
    assert shares.to_dict() == {"4": 100 * 11 / 32, "6": 100 * 7 / 32, "8": 100 * 14 / 32}


@pytest.mark.parametrize("unit", [1e-60, 1e60])
def test_typical_rows_do_not_depend_on_the_units(unit):
    rows = HCPC(NUMBERS * unit, 3).describe().typical.index
    assert rows.equals(HCPC(NUMBERS, 3).describe().typical.index)


@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_a_silhouette_does_not_depend_on_the_units(unit, scale):
    expected = silhouette_samples(STANDARD if scale else NUMBERS, CARS["cyl"])
    found = silhouette(CARS["cyl"], NUMBERS * unit, scale=scale)
    np.testing.assert_allclose(found.sil_width, expected)


def test_weights_in_the_trillions_are_described():
    large, small = (HCPC(PCA(NUMBERS, row_w=CARS["carb"] * x), 3) for x in (1e13, 1))
    np.testing.assert_allclose(large.describe().v_test, small.describe().v_test)
    np.testing.assert_allclose(large.desc_var.quanti_var, small.desc_var.quanti_var)


def test_ordered_categories_stay_ordered():
    data = NUMBERS.assign(cyl=ANSWERS["cyl"].cat.as_ordered(), am=ANSWERS["am"])
    kept = HCPC(FAMD(data), 3).data_clust
    assert kept["cyl"].cat.ordered
    assert not kept["am"].cat.ordered


def test_a_fuzzy_fit_of_categories_predicts_an_empty_batch():
    fit = fuzzyclus(ANSWERS, 2, nstart=2, seed=1)
    assert fit.predict_proba(ANSWERS.head(0)).shape == (0, 2)


def test_every_fit_with_centroids_gives_them_for_its_rows():
    for fit in HCPC(NUMBERS, 3), fuzzyclus(NUMBERS, 3, nstart=2, seed=1):
        np.testing.assert_array_equal(fit.fitted("centers"), fit.centroid.loc[fit.cluster])


def test_weights_may_be_a_dict_everywhere():
    weights = CARS["carb"]
    as_dict = weights[::-1].to_dict()
    assert (ward(NUMBERS, as_dict).height == ward(NUMBERS, weights).height).all()
    one, other = (cmeans(NUMBERS, 2, weights=x, seed=1) for x in (as_dict, weights))
    assert one.centers.equals(other.centers)


def test_cmeans_does_not_stop_early_in_tiny_units():
    with pytest.warns(RDifferenceWarning, match="tiny units"):
        tiny = cmeans(NUMBERS * 1e-12, 3, seed=1)
    np.testing.assert_allclose(tiny.membership, cmeans(NUMBERS, 3, seed=1).membership)


def test_a_comparison_asks_for_no_more_dimensions_than_the_categories_have():
    found = compare_methods(ANSWERS[["vs", "am"]], 4, methods="clusCA", nstart=5, nboot=0, seed=1)
    assert found.table.loc["clusCA", "sizes"] == (12, 7, 7, 6)


def test_hopkins_measures_on_our_own_workers(monkeypatch):
    """SciPy's would outlive Ctrl-C, and crash the interpreter."""
    query, asked = KDTree.query, []

    def watched(*arguments, **options):
        asked.append(options.get("workers", 1))
        return query(*arguments, **options)

    monkeypatch.setattr(KDTree, "query", watched)
    x = np.random.default_rng(1).normal(size=(200, 3))
    found = hopkins(x, 150, seed=1, n_jobs=2)
    assert set(asked) == {1}
    nearest = np.sort(cdist(x, x))[:, 1]
    assert np.isclose(found.from_rows.to_numpy()[:, None], nearest).any(axis=1).all()
    assert found.from_rows.equals(hopkins(x, 150, seed=1, n_jobs=1).from_rows)


@pytest.mark.needs_r("FactoMineR")
def test_trace_blames_r_for_no_plain_mean_and_no_ordered_factor(tmp_path, capsys):
    script = tmp_path / "gaps.R"
    script.write_text(
        "x <- iris; x[3, 1:3] <- NA; x[9, 4:5] <- NA; x$Species <- ordered(x$Species)\n"
        "axes <- FactoMineR::PCA(x, quali.sup = 5, graph = FALSE)\n"
        "FactoMineR::HCPC(axes, 3, graph = FALSE)\n"
    )
    assert main(["trace", str(script)]) == 0
    assert "F4" not in capsys.readouterr().out


def test_bad_methods_are_named():
    with pytest.raises((ArgumentError, ArgumentTypeError), match="methods"):
        compare_methods(NUMBERS, 2, methods=5)
    with pytest.raises(DataError, match="FUNcluster gave only one"):
        elbow(NUMBERS, lambda x, k: np.ones(len(x)), "silhouette", 3)


@pytest.mark.parametrize("form", [pd.DataFrame, np.asarray])
def test_the_estimator_of_classes_predicts_after_leaving_out_an_item(form):
    data = form(ANSWERS.astype(int).assign(year=1)[["year", *ANSWERS]])
    model = estimators.PoLCA(2, random_state=1).fit(data)
    np.testing.assert_array_equal(model.predict(data), model.labels_)


@pytest.mark.parametrize(
    "model", [estimators.HCPC(3, analysis="CA"), estimators.FactoClass(metodo="coa")], ids=repr
)
def test_an_estimator_never_has_fewer_labels_than_rows(model):
    with pytest.raises(DataError, match="No cluster can be given to row 2"):
        model.fit(COUNTS.mul(COUNTS.index != 2, axis=0))


@pytest.mark.parametrize(
    "model", [estimators.HCPC(3, analysis="MCA"), estimators.FactoClass(metodo="acm")], ids=repr
)
def test_an_estimator_of_categories_takes_an_array_of_codes(model):
    codes, expected = ANSWERS.to_numpy(int), model.fit_predict(ANSWERS)
    np.testing.assert_array_equal(model.fit(codes).predict(codes), expected)
