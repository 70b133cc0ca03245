"""Each defect of R's clustrd, with the behaviour that the port chose.

The stored cases compare these calls, and their replays, with R.
"""

import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import KMeans

from clustrd_py import (
    DataError,
    RDifferenceWarning,
    RRandom,
    clusmca,
    cluspca,
    cluspcamix,
    datasets,
    global_bootclus,
    local_bootclus,
    tuneclus,
)
from clustrd_py.cluster.engine.kmeans import lloyd_with_refill
from parity.references.clustrd import indexes
from parity.suite.families.clustrd.cases import blobs, mixture, survey

NUMBERS, FACTORS, MIXED = blobs(1, 31, 5), survey(2, 47, 5), mixture(3, 41)
IRIS = datasets.load("iris")
FEW = {"nstart": 2, "seed": 1}
QUICK = {"nstart": 1, "nboot": 2, "seed": 1}
quiet = pytest.mark.filterwarnings("ignore::clustrd_py.errors.RDifferenceWarning")


def differing(entry, function, *args, **options):
    """The result of a call that must warn once, and list ``entry``."""
    with pytest.warns(RDifferenceWarning, match=f"{entry}: ") as caught:
        result = function(*args, **options)
    assert len(caught) == 1
    assert caught[0].filename == __file__
    assert entry in result.differs_from_r
    assert f"{entry}: " in repr(result.summary())
    return result


def cluster_means(fit):
    return fit.obscoord.groupby(fit.cluster).transform("mean")


def within(fit):
    return ((fit.obscoord - fit.fitted()) ** 2).to_numpy().sum()


@pytest.mark.parametrize(
    ("function", "data"), [(cluspca, NUMBERS), (clusmca, FACTORS), (cluspcamix, MIXED)]
)
def test_c1_fitted_gives_centroids_or_classes(function, data):
    fit = function(data, 3, 2, **FEW)
    assert np.allclose(fit.fitted(), cluster_means(fit))
    assert fit.fitted("class").equals(fit.cluster)


def test_c1_fitted_of_a_tuning_is_that_of_its_best_fit():
    tuning = tuneclus(NUMBERS, **FEW)
    assert tuning.fitted().equals(tuning.clusobjbest.fitted())


@pytest.mark.parametrize("alpha", [0, 0.1, 0.25])
def test_c2_the_subspace_is_the_best_one_on_both_sides_of_700_rows(check_fit, alpha):
    data = blobs(5, 700, 6)
    small = cluspca(data[:699], 3, 2, alpha, **FEW)
    large = differing("C2", cluspca, data, 3, 2, alpha, **FEW)
    in_r = cluspca(data, 3, 2, alpha, as_r=True, **FEW)
    check_fit(large)
    assert large.criterion == pytest.approx(small.criterion, rel=0.02)
    assert in_r.criterion > 1.1 * large.criterion
    assert small.differs_from_r == in_r.differs_from_r == ()


def test_c2_the_warning_names_as_r():
    with pytest.warns(RDifferenceWarning, match="as_r=True"):
        cluspca(blobs(5, 700, 6), 3, 2, method="FKM", **FEW)


def test_c3_an_offset_does_not_turn_the_subspace():
    data = IRIS.iloc[:, :4] + 100
    fit = cluspca(data, 3, 2, method="FKM", center=False, scale=False, nstart=3, seed=1)
    assert fit.criterion == pytest.approx(5.21, abs=0.005)


def test_c4_pca_follows_scale_and_center(check_fit):
    fit = differing("C4", cluspca, NUMBERS, 1, 2)
    assert np.allclose(fit.obscoord.var(), np.linalg.eigvalsh(NUMBERS.corr())[:-3:-1])
    in_r = cluspca(NUMBERS, 1, 2, as_r=True)
    assert np.allclose(in_r.obscoord, cluspca(NUMBERS, 1, 2, scale=False).obscoord)
    check_fit(differing("C4", cluspca, NUMBERS + 5, 1, 2, center=False, scale=False))


def test_c5_one_dimension_and_few_rows(check_fit):
    assert cluspca(NUMBERS, 1, 1, scale=False).obscoord.shape == (31, 1)
    check_fit(cluspca(NUMBERS[:4], 1, 2, scale=False))
    plain = cluspca(NUMBERS, 2, 1, **FEW)
    for rotation in ("varimax", "promax"):
        assert cluspca(NUMBERS, 2, 1, rotation=rotation, **FEW).attcoord.equals(plain.attcoord)


def test_c5_rotation_passes_over_a_column_with_no_loading(check_fit):
    data = NUMBERS.assign(constant=1.0)
    check_fit(cluspca(data, 3, 2, scale=False, rotation="varimax", **FEW))


@pytest.mark.parametrize(
    ("function", "data", "options"),
    [
        (cluspca, NUMBERS, {"alpha": 1}),
        (cluspcamix, MIXED, {"alpha": 1}),
        (clusmca, FACTORS, {"method": "MCAk", "alphak": 1, "gamma": False}),
    ],
)
def test_c6_a_tandem_analysis_keeps_its_best_start(function, data, options):
    many = differing("C6", function, data, 6, 2, nstart=30, seed=3, **options)
    one = function(data, 6, 2, nstart=1, seed=3, **options)
    assert len(many.start_criteria) == 30
    assert many.start_criteria[1] == pytest.approx(within(one))
    assert within(many) == pytest.approx(many.start_criteria.min())
    assert within(many) < 0.99 * within(one)
    assert many.criterion == one.criterion
    in_r = function(data, 6, 2, nstart=30, seed=3, as_r=True, **options)
    assert in_r.cluster.equals(one.cluster)


def test_c6_the_first_start_wins_a_tie():
    many, one = (cluspca(NUMBERS, 3, 2, alpha=1, nstart=n, seed=2) for n in (30, 1))
    assert np.isclose(many.start_criteria, many.start_criteria[1]).sum() > 5
    assert many.cluster.equals(one.cluster)
    assert many.differs_from_r == ()


@quiet
def test_c6_every_seed_finds_the_best_tandem_partition_of_the_arrests():
    arrests = datasets.load("USArrests")
    scores = cluspca(arrests, 1, 2).obscoord
    least = KMeans(4, n_init=300, random_state=0).fit(scores).inertia_
    found = [within(cluspca(arrests, 4, 2, alpha=1, nstart=100, seed=s)) for s in range(60)]
    assert found == pytest.approx([least] * 60)


def test_c7_smart_start_still_depends_on_the_seed():
    best = cluspca(NUMBERS, 6, 2, seed=1)
    again = [cluspca(NUMBERS, 6, 2, smartStart=best.cluster, nstart=1, seed=s) for s in range(10)]
    assert max(fit.criterion for fit in again) > 1.001 * best.criterion


def test_c8_the_refill_picks_rs_rows():
    points, centres = np.array([[0.0], [1], [2], [10], [11], [30]]), np.array([[1.0], [15], [100]])
    assert (lloyd_with_refill(points, centres) + 1).tolist() == [1, 3, 3, 2, 2, 2]


@pytest.mark.parametrize("k", [20, 28, 30, 31])
def test_c8_every_cluster_has_a_row(k):
    for seed in range(5):
        assert len(cluspca(NUMBERS, k, 2, nstart=3, seed=seed).size) == k


@pytest.mark.parametrize("name", ["group", "trueOrd"])
def test_c9_names_do_not_matter(name):
    data = blobs(5, 700, 3)
    renamed = cluspca(data.rename(columns={"x1": name}), 3, 2, **FEW)
    assert renamed.cluster.equals(cluspca(data, 3, 2, **FEW).cluster)


def test_c10_large_units_give_the_same_fit():
    small, large = (cluspca(NUMBERS * unit, 3, 2, scale=False, **FEW) for unit in (1, 1e6))
    assert large.cluster.equals(small.cluster)
    assert large.criterion == pytest.approx(1e12 * small.criterion)


def test_c11_the_error_names_the_column():
    for function, data in [(cluspca, NUMBERS), (cluspcamix, MIXED)]:
        with pytest.raises(DataError, match="'new' is constant"):
            function(data.assign(new=0.1), 3, 2)
        with pytest.raises(DataError, match=r"'new' has missing values \(NA\) in row 0"):
            function(data.assign(new=[np.nan, *range(1, len(data))]), 3, 2)
    with pytest.raises(DataError, match=r"'item1' has missing values \(NA\) in row 0"):
        clusmca(FACTORS.assign(item1=FACTORS["item1"].shift()), 3, 2, "MCAk")


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("method", ["clusCA", "iFCB", "MCAk"])
def test_c12_no_cluster_is_lost(method):
    fits = [clusmca(FACTORS[:24], 10, 2, method, nstart=1, seed=seed) for seed in range(8)]
    assert all(len(fit.size) == 10 for fit in fits)
    assert any("C12" in fit.differs_from_r for fit in fits)
    for fit in fits:
        in_r = clusmca(FACTORS[:24], 10, 2, method, nstart=1, seed=fit.seed, as_r=True)
        assert (len(in_r.size) < 10) == ("C12" in fit.differs_from_r and method != "iFCB")


def test_c12_a_smart_start_with_other_than_nclus_labels():
    start = np.arange(47) % 3
    assert len(differing("C12", clusmca, FACTORS, 4, 2, smartStart=start).size) == 4
    assert len(clusmca(FACTORS, 4, 2, smartStart=start, as_r=True).size) == 3
    assert len(clusmca(FACTORS, 2, 1, smartStart=start, as_r=True).size) == 3


def test_c13_centroids_are_their_clusters_means(check_fit):
    data = survey(5, 40, 5)
    fit = differing("C13", clusmca, data, 5, 3, "MCAk", nstart=1, seed=4)
    check_fit(fit)
    in_r = clusmca(data, 5, 3, "MCAk", nstart=1, seed=1, as_r=True)
    assert not np.allclose(in_r.fitted(), cluster_means(in_r))


@quiet
def test_c14_the_scores_are_not_the_minimum_of_the_reported_loss(check_fit):
    fit = clusmca(FACTORS, 3, 2, "MCAk", **FEW)
    check_fit(fit)
    blocks = [
        pd.get_dummies(column).to_numpy(float) for _, column in FACTORS.join(fit.cluster).items()
    ]
    centred = [z - z.mean(axis=0) for z in blocks]
    projectors = sum(z @ np.linalg.pinv(z, 1e-9) for z in centred)
    assert (
        0.5 * (2 * len(blocks) - np.linalg.eigvalsh(projectors)[-2:].sum()) < fit.criterion - 0.01
    )


@quiet
def test_c15_the_tandem_analysis_survives(check_fit):
    check_fit(clusmca(FACTORS, 2, 1, "MCAk", 1, **FEW))
    for seed in range(10):
        assert len(clusmca(FACTORS, 8, 2, "MCAk", 1, seed=seed).size) == 8


@quiet
@pytest.mark.parametrize("method", ["iFCB", "MCAk"])
def test_c16_unused_levels_and_single_columns(method):
    padded = FACTORS.assign(item1=FACTORS["item1"].cat.add_categories("z"))
    fit, plain = (clusmca(data, 3, 2, method, **FEW) for data in (padded, FACTORS))
    assert fit.attcoord.equals(plain.attcoord)
    single = clusmca(FACTORS[["item1"]], 3, 2, method, nstart=10, seed=1)
    assert (
        indexes.adjusted_rand(single.cluster.to_numpy(), FACTORS["item1"].cat.codes.to_numpy()) == 1
    )


def test_c17_mca_has_ndim_of_rs_columns():
    fit, in_r = differing("C17", clusmca, FACTORS, 1, 2), clusmca(FACTORS, 1, 2, as_r=True)
    assert in_r.obscoord.shape[1] > 2
    assert fit.attcoord.equals(in_r.attcoord.iloc[:, :2])


def test_c18_more_dimensions_than_columns(check_fit):
    fit = clusmca(FACTORS.iloc[:, :2], 4, 3, **FEW)
    assert fit.obscoord.shape == (47, 3)
    check_fit(fit)


def test_c19_a_repeated_column_gives_no_empty_dimension(check_fit):
    fit = differing("C19", cluspca, NUMBERS.assign(x6=NUMBERS["x1"]), 3, 2, method="FKM", **FEW)
    check_fit(fit)
    assert fit.obscoord.std().min() > 0.1


@pytest.mark.parametrize("rows", [150, 900])
@pytest.mark.parametrize("seed", range(3))
@quiet
def test_c19_mixed_fkm_recovers_planted_clusters(rows, seed):
    rng = np.random.default_rng(seed)
    planted = rng.integers(3, size=rows)
    data = pd.DataFrame(8 * np.eye(3, 4)[planted] * [1, 1, 0, 0] + rng.normal(size=(rows, 4)))
    data["unrelated"] = pd.Categorical(rng.integers(3, size=rows))
    guesses = rng.integers(3, size=rows)
    data["related"] = pd.Categorical(np.where(rng.random(rows) < 0.99, planted, guesses))
    fit = cluspcamix(data, 3, 2, "mixedFKM", seed=seed)
    assert indexes.adjusted_rand(fit.cluster.to_numpy(), planted) > 0.9
    assert np.isfinite(fit.attcatcoord).all(axis=None)


@quiet
def test_c19_mixed_fkm_does_not_split_a_level_by_rounding_error():
    data = pd.DataFrame({"x": np.arange(30.0) ** 1.1, "f": ["a"] * 10 + ["b"] * 20})
    with pytest.warns(UserWarning, match="same centroid"):
        fit = cluspcamix(data, 3, 1, "mixedFKM", seed=1)
    assert fit.cluster.equals(cluspcamix(data, 3, 1, seed=1).cluster)
    assert fit.predict(data).equals(fit.cluster)


@pytest.mark.parametrize("rotation", ["varimax", "promax"])
def test_c20_scores_loadings_and_categories_turn_together(rotation):
    plain, fit = (cluspcamix(MIXED, 3, 2, rotation=r, **FEW) for r in ("none", rotation))
    turn = np.linalg.lstsq(plain.obscoord, fit.obscoord)[0]
    assert not np.allclose(np.abs(turn), np.eye(2), atol=0.01)
    for field in ("obscoord", "attcoord", "attcatcoord", "centroid"):
        assert np.allclose(getattr(plain, field) @ turn, getattr(fit, field))


def test_c21_text_and_logicals_are_factors(check_fit):
    data = MIXED.astype({"colour": str}).assign(long=MIXED["length"] > 0)
    as_factors = data.astype({"colour": "category", "long": "category"})
    fit = cluspcamix(data, 3, 2, **FEW)
    assert fit.attcatcoord.equals(cluspcamix(as_factors, 3, 2, **FEW).attcatcoord)
    check_fit(cluspcamix(FACTORS, 3, 2, **FEW))


def test_c22_pcamix_fits_and_prints(check_fit):
    fit = cluspcamix(mixture(5, 700), 1, 2)
    check_fit(fit)
    assert repr(fit).startswith("PCAMIX Solution in 2 dimensions.")
    assert repr(cluspcamix(NUMBERS, 3, 2, **FEW)).startswith("Solution with 3 clusters")


def test_c23_a_lone_text_column_is_kept():
    assert cluspcamix(IRIS.astype({"Species": str}), 3, 2, **FEW).criterion == pytest.approx(
        83.27, abs=0.005
    )


def test_c24_a_tie_goes_to_a_best_cell():
    options = {"alpha": 1, "criterion": "crit", **FEW}
    tuning = differing("C24", tuneclus, NUMBERS, [4, 5], [1, 2, 3], **options)
    assert (tuning.nclusbest, tuning.ndimbest) == (4, 3)
    assert tuning.critbest == tuning.critgrid.min(axis=None)


def test_c25_options_reach_the_mixed_fits():
    options = {"alpha": 0.75, "center": False, "scale": False, "rotation": "varimax", **FEW}
    tuning = differing("C25", tuneclus, MIXED, 3, 2, "mixedRKM", **options)
    assert tuning.clusobjbest.obscoord.equals(cluspcamix(MIXED, 3, 2, **options).obscoord)


def test_c26_numeric_codes_are_numbers_to_gower_and_text_is_not():
    codes = FACTORS.apply(lambda column: column.cat.codes)
    by_codes, by_factors, by_text = (
        tuneclus(data, 3, 2, "clusCA", **FEW) for data in (codes, FACTORS, FACTORS.astype(str))
    )
    expected = indexes.silhouettes(indexes.gower(codes), by_codes.clusobjbest.cluster).mean()
    assert by_codes.critbest == round(expected, 3) != by_factors.critbest == by_text.critbest


@quiet
@pytest.mark.parametrize("seed", [None, RRandom(3)])
def test_c27_the_fit_returned_is_the_one_scored(seed):
    tuning = tuneclus(NUMBERS, [6, 7], criterion="crit", nstart=1, seed=seed)
    assert tuning.critbest == round(tuning.clusobjbest.criterion, 3)


def test_c28_cells_without_enough_clusters_are_blank():
    grid = tuneclus(NUMBERS, [2, 3, 4], [2, 3], **FEW).critgrid
    assert grid.isna().to_numpy().tolist() == [[True, True], [False, True], [False, False]]


@pytest.mark.parametrize(
    ("data", "method", "option"),
    [
        (MIXED, "mixedRKM", {"method": "mixedFKM"}),
        (MIXED, "mixedRKM", {"alpha": 1}),
        (FACTORS, "MCAk", {"alphak": 0.9}),
        (NUMBERS, "RKM", {"smartStart": np.arange(31) % 5}),
    ],
)
@quiet
def test_c29_options_reach_the_inner_fits(data, method, option):
    usual = {"method": method, "nclusrange": 5, "ndim": 2, **QUICK}
    changed = differing("C29", global_bootclus, data, **usual | option)
    assert not changed.clust1.equals(global_bootclus(data, **usual).clust1)


@pytest.mark.parametrize(
    ("entry", "function", "data", "method"),
    [
        ("C30", clusmca, FACTORS, "iFCB"),
        ("C30", clusmca, FACTORS, "clusCA"),
        ("C31", cluspcamix, MIXED, "mixedRKM"),
        ("C33", cluspca, NUMBERS, "RKM"),
    ],
)
def test_c30_c31_c33_inner_fits_are_direct_fits_and_rows_are_predicted(
    entry, function, data, method
):
    result = differing(entry, global_bootclus, data, [3, 4], 2, method, **QUICK)
    first_sub_seed = -1007132623
    direct = function(
        data.iloc[result.index2[2]], 4, 2, method=method, nstart=1, seed=first_sub_seed
    )
    assert result.clust2.sel(nclus=4, replicate=2).values.tolist() == direct.predict(data).tolist()
    in_r = global_bootclus(data, [3, 4], 2, method, as_r=True, **QUICK)
    assert in_r.index1.equals(result.index1)
    assert not in_r.rand.equals(result.rand)


def test_c32_equal_partitions_have_a_concordance_of_1():
    data = blobs(1, 20, 2, groups=1) + 50 * (np.arange(20) % 2)[:, None]
    result = differing("C32", global_bootclus, data, 2, **QUICK)
    assert np.allclose([result.rand, result.moc], 1)
    assert np.allclose(global_bootclus(data, 2, as_r=True, **QUICK).moc, 0.81)


@quiet
def test_c33_units_do_not_matter():
    converted = NUMBERS.assign(x1=NUMBERS["x1"] * 1024)
    for as_r in (False, True):
        one, other = (global_bootclus(x, 3, as_r=as_r, **QUICK).rand for x in (NUMBERS, converted))
        assert one.equals(other) != as_r


@quiet
def test_c34_a_column_may_be_called_clu():
    renamed = global_bootclus(NUMBERS.rename(columns={"x1": "clu"}), 3, **QUICK)
    assert renamed.rand.equals(global_bootclus(NUMBERS, 3, **QUICK).rand)


@quiet
def test_c35_local_stability_runs_on_codes_and_on_rare_values():
    codes = FACTORS.apply(lambda column: column.cat.codes)
    one, other = (local_bootclus(x, 3, 2, "clusCA", alpha=0.5, **QUICK) for x in (codes, FACTORS))
    assert one.Jaccard.equals(other.Jaccard)
    rare = MIXED.assign(level=["rare"] + ["common"] * 40, number=[0] * 40 + [1])
    result = local_bootclus(rare, 3, 2, "mixedRKM", alpha=0.75, nstart=1, nboot=8, seed=1)
    assert not (result.index1 == 0).any().all()
    assert result.Jaccard.gt(0).all(axis=None)


@quiet
def test_c38_mcak_categories_lie_at_the_means_of_their_rows():
    fit = clusmca(FACTORS, 3, 2, "MCAk", gamma=False, **FEW)
    means = [fit.obscoord.groupby(FACTORS[name], observed=True).mean() for name in FACTORS]
    assert np.allclose(fit.attcoord, np.vstack([part - part.mean() for part in means]))


@quiet
@pytest.mark.parametrize(
    ("function", "data", "options", "ids"),
    [
        (cluspca, NUMBERS, {}, ()),
        (cluspca, NUMBERS, {"method": "FKM"}, ("C3",)),
        (cluspca, blobs(5, 700, 3), {"method": "FKM"}, ()),
        (cluspca, NUMBERS, {"ndim": 3}, ("C40",)),
        (cluspca, NUMBERS * [1, 1, 1e6, 1, 1], {}, ()),
        (cluspca, NUMBERS * [1, 1, 1e6, 1, 1], {"scale": False}, ("C41",)),
        (cluspcamix, MIXED.astype({"colour": str, "clarity": str}), {}, ("C23",)),
        (clusmca, FACTORS, {}, ()),
        (clusmca, FACTORS, {"method": "MCAk"}, ("C38", "C39")),
        (clusmca, FACTORS, {"method": "MCAk", "alphak": 1}, ()),
        (local_bootclus, FACTORS, {"method": "MCAk", "nboot": 1}, ("C38", "C39")),
    ],
)
def test_a_fit_says_where_r_may_differ(function, data, options, ids):
    fit = function(data, 3, **{"ndim": 2, **FEW, **options})
    assert fit.may_differ_from_r == ids
    said = repr(fit).partition("May differ from R:")[2]
    assert bool(said) == bool(ids)
    assert all(f"{id_}: " in said for id_ in ids)


def test_c40_the_arbitrary_dimension_is_that_of_most_remaining_variance():
    fit = cluspca(NUMBERS, 3, 3, **FEW)
    x = ((NUMBERS - NUMBERS.mean()) / NUMBERS.std()).to_numpy()
    spanned = fit.attcoord.to_numpy()[:, :2]
    most = np.linalg.svdvals(x - x @ spanned @ spanned.T)[0]
    assert np.linalg.norm(fit.obscoord["Dim.3"]) == pytest.approx(most)


@quiet
@pytest.mark.needs_examples
def test_the_right_figures_on_the_example_data(check_fit):
    macro, bribery = datasets.load("macro"), datasets.load("bribery")
    hsq, three = datasets.load("hsq").iloc[:700, :6], {"nstart": 3, "seed": 1}
    fit = cluspca(macro, 3, 2, None, "RKM", True, False, "varimax", 10, seed=1234)
    assert (fit.size.tolist(), round(fit.criterion, 4)) == ([13, 5, 2], 467.4067)
    assert round(cluspca(hsq, 3, 2, method="FKM", **three).criterion, 2) == 396.46
    assert round(cluspca(hsq, 3, 2, method="FKM", as_r=True, **three).criterion, 2) == 1504.48
    assert cluspca(macro, 1, 2).attcoord.iloc[:3, 0].round(3).tolist() == [0.569, 0.189, 0.493]
    stale = clusmca(bribery, 4, 2, "MCAk", nstart=1, gamma=False, seed=1, as_r=True)
    assert stale.centroid.loc[2].round(3).tolist() == [-0.046, 0.256]
    assert stale.obscoord[stale.cluster == 2].mean().round(3).tolist() == [-0.183, -0.196]
    check_fit(clusmca(bribery, 4, 2, "MCAk", nstart=1, gamma=False, seed=1))
