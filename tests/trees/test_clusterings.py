"""HCPC and FactoClass: the right values where R is wrong, and what every clustering offers."""

import math
import pickle

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy.cluster import hierarchy

from clustrd_py import ArgumentError, DataError, RDifferenceWarning, datasets
from clustrd_py.cluster.description.catdes import catdes
from clustrd_py.cluster.engine.agreement import adjusted_rand, cross_table
from clustrd_py.rbase.rounding import rounded
from clustrd_py.tandem import CA, FAMD, HCPC, MCA, PCA, FactoClass
from parity.suite.families.hcpc.cases import answers, counts, measures

pytestmark = pytest.mark.filterwarnings("ignore::clustrd_py.errors.RDifferenceWarning")

ARRESTS, IRIS = datasets.load("USArrests"), datasets.load("iris")
TABLE, SURVEY = counts(1, 40, 12), answers(1, 200, 6)
FITS = {
    "PCA": lambda: HCPC(PCA(ARRESTS, ind_sup=[3])),
    "MCA": lambda: HCPC(MCA(SURVEY), 4),
    "FAMD": lambda: HCPC(FAMD(IRIS)),
    "rows": lambda: HCPC(CA(TABLE), 3),
    "columns": lambda: HCPC(CA(TABLE, row_w=range(1, 41)), 3, cluster_CA="columns"),
    "table": lambda: HCPC(IRIS, 3),
    "pca": lambda: FactoClass(ARRESTS, "pca", nfcl=2, nf=3),
    "coa": lambda: FactoClass(TABLE, "coa"),
    "acm": lambda: FactoClass(SURVEY, "acm"),
}


def agree(one, other):
    return adjusted_rand(cross_table(np.asarray(one) - 1, np.asarray(other) - 1)) == 1


@pytest.mark.parametrize("name", FITS)
def test_each_is_a_whole_clustering(name):
    fit = pickle.loads(pickle.dumps(FITS[name]()))
    assert fit.predict(fit.odata.iloc[::-1, ::-1]).equals(fit.cluster[::-1])
    assert fit.stability(2, seed=1).Jaccard.shape == (2, len(fit.size))
    assert fit.stability(2, 1, n_jobs=2).clust1.equals(fit.stability(2, 1, n_jobs=1).clust1)
    assert fit.describe().profile.shape[0] >= 4
    assert f"{len(fit.size)} clusters" in repr(fit.summary())


def test_the_linkage_has_the_rows_in_the_order_of_the_data():
    fit = HCPC(PCA(ARRESTS), 5, consol=False)
    np.testing.assert_allclose(fit.tree.linkage[:, 2], hierarchy.ward(fit.obscoord)[:, 2])
    assert agree(hierarchy.fcluster(fit.tree.linkage, 5, "maxclust"), fit.cluster)
    assert agree(fit.tree.cut(5), fit.cluster)
    assert fit.criterion == pytest.approx(fit.inert_gain.loc[6:].sum())


def test_the_order_of_the_columns_does_not_settle_ties():
    survey = answers(2, 1500, 12, 2)
    fit = HCPC(MCA(survey), 6)
    assert fit.may_differ_from_r == ("F29",)
    for shift in range(1, 5):
        other = HCPC(MCA(survey[np.roll(survey.columns, shift)]), 6)
        assert np.array_equal(other.tree.merge, fit.tree.merge)
        assert other.cluster.equals(fit.cluster)


def test_the_consolidation_of_a_ca_gains_inertia_and_no_more_than_there_is():
    table = TABLE.mul(np.arange(1, 41) ** 2, axis=0)
    with pytest.warns(RDifferenceWarning, match="as_r=True"):
        fit = HCPC(CA(table), 4)
    steps, total = fit.call, fit.inert_gain.sum()
    assert steps.bw_before_consol <= steps.bw_after_consol < total
    assert steps.bw_after_consol == pytest.approx(total - fit.criterion)
    assert HCPC(CA(table), 4, as_r=True).criterion > fit.criterion
    assert fit.data_clust.index.equals(table.index)


def test_the_axes_are_described_with_each_rows_own_weight():
    weights = np.arange(1.0, 51)
    fit = HCPC(PCA(ARRESTS, row_w=weights), 3)
    expected = catdes(fit.obscoord.assign(c=fit.cluster.astype(str)), "c", row_w=weights)
    pd.testing.assert_frame_equal(fit.desc_axes.quanti["1"], expected.quanti["1"])
    assert fit.desc_axes.quanti["1"]["Overall mean"].abs().max() < 1e-12


def test_a_count_of_zero_does_not_mark_a_cluster_that_expects_none():
    table = pd.DataFrame({"a": [9, 500, 400, 20], "b": [1, 450, 500, 600], "rare": [0, 1, 0, 0]})
    for as_r in (True, False):
        fit = HCPC(CA(table, ncp=1), 3, as_r=as_r)
        assert ("rare" in fit.desc_var[str(fit.cluster[0])].index) == as_r


def test_kk_is_repeated_by_its_seed_and_does_not_consolidate():
    with pytest.warns(UserWarning, match="no consolidation"):
        fit = HCPC(ARRESTS, 3, kk=12)
    assert HCPC(ARRESTS, 3, False, kk=12, seed=fit.seed).cluster.equals(fit.cluster)
    assert len(fit.tree.labels) == 12
    assert fit.call.t.within[0] == pytest.approx(ARRESTS.var(ddof=0).sum())


def test_factoclass_consolidates_many_rows_with_their_own_weights():
    x, weights = measures(1, 600), np.arange(600) % 9 + 1
    options = {"k_clust": 4, "row_w": weights, "seed": 1}
    with pytest.warns(RDifferenceWarning, match="n.max"):
        fit = FactoClass(x, "pca", n_max=500, n_clus=50, **options)
    means = fit.obscoord.mul(weights, axis=0).groupby(fit.cluster).sum()
    np.testing.assert_allclose(
        fit.centroid, means.div(np.bincount(fit.cluster, weights)[1:], axis=0)
    )
    assert fit.predict(x).equals(fit.cluster)
    assert fit.criterion <= fit.clus_summ.loc["TOTAL", "Bef.Inertia"]
    assert len(FactoClass(x, "pca", n_max=math.inf, **options).indices) == 599


def test_factoclass_finds_the_centre_of_a_large_cluster():
    x = pd.DataFrame({"a": np.repeat([0.0, 1, 9], 21_000)})
    summary = FactoClass(x, "pca", k_clust=2).clus_summ
    assert summary["Aft.Dist_2"].iloc[:2].tolist() == pytest.approx([0.4949, 1.9795], abs=1e-4)
    assert FactoClass(x, "pca", k_clust=2, as_r=True).clus_summ["Aft.Dist_2"].iloc[0] == 0


def test_factoclass_describes_whole_numbers_as_other_numbers():
    whole, floats = (FactoClass(x, "pca") for x in (ARRESTS, ARRESTS.astype(float)))
    assert whole.carac_frec is None
    pd.testing.assert_frame_equal(whole.carac_cont["1"], floats.carac_cont["1"])


def test_rounding_is_rs():
    values = np.array([0.15, 0.25, 0.35, -0.45, np.nextafter(0.1, 1), np.nextafter(1.7, 2)])
    assert rounded(values, 1).tolist() == [0.1, 0.2, 0.3, -0.4, 0.1, 1.7]
    near = np.nextafter(np.arange(1, 10_000) / 1e4, 1)
    assert np.array_equal(rounded(near, 4), np.arange(1, 10_000) / 1e4)


def test_other_columns_are_matched_by_label():
    one, other = (
        FactoClass(IRIS.iloc[:, :4], "pca", x) for x in (IRIS.Species, IRIS.Species[::-1])
    )
    assert one.carac_cate["1"].equals(other.carac_cate["1"])


def test_a_result_does_not_change_with_its_input_or_its_fields():
    data = ARRESTS.astype(float)
    fit, expected = HCPC(data, 3), HCPC(ARRESTS, 3)
    data.iloc[:] = 0.0
    for table in (fit.data_clust, fit.desc_var.quanti["1"]):
        table.iloc[:, 0] = 0.0
    assert fit.desc_var.quanti["1"].equals(expected.desc_var.quanti["1"])
    assert fit.data_clust["Murder"].equals(ARRESTS["Murder"])


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: HCPC(ARRESTS, 50), ArgumentError, "nb_clust must be at most 49"),
        (lambda: HCPC([[1.0], [2.0]] * 9, 3), ArgumentError, "nb_clust must be at most 2"),
        (lambda: HCPC(ARRESTS, min=1), ArgumentError, "min must be at least 2"),
        (lambda: HCPC(ARRESTS, method="average"), ArgumentError, "method is not ported"),
        (lambda: HCPC(ARRESTS, cluster_CA="columns"), ArgumentError, "needs the result of CA"),
        (lambda: HCPC(ARRESTS.mask(ARRESTS > 300)), DataError, "'Assault' has missing"),
        (lambda: HCPC(SURVEY), DataError, r"HCPC\(MCA"),
        (lambda: FITS["rows"]().predict(TABLE * 0), DataError, "all zero"),
        (lambda: FactoClass(IRIS, "pca"), DataError, "'Species' needs numbers"),
        (lambda: FactoClass(ARRESTS, "pca", scanFC=True), ArgumentError, "scanFC"),
        (lambda: FactoClass(SURVEY.mask(SURVEY == "a"), "acm"), DataError, "missing values"),
    ],
)
def test_bad_input_is_named(call, error, words):
    with pytest.raises(error, match=words):
        call()


def test_the_plots_show_the_fit():
    fit = HCPC(PCA(ARRESTS), 3).named(["$a$", "b", "c"])
    tree, top, bars, plane = Figure().subplots(4)
    fit.plot(choice="tree", ax=tree)
    assert [x.get_text() for x in tree.get_xticklabels()] == list(ARRESTS.index[fit.tree.order])
    assert fit.inert_gain[4] < tree.lines[0].get_ydata()[0] < fit.inert_gain[3]
    fit.plot(choice="tree", max_leaves=4, ax=top)
    assert sum(int(x.get_text().strip("()")) for x in top.get_xticklabels()) == 50
    fit.plot(choice="bar", ax=bars)
    assert [bar.get_height() for bar in bars.patches] == fit.inert_gain.head(15).tolist()
    fit.plot((3, 1), ind_names=False, ax=plane)
    drawn = next(line for line in plane.lines if line.get_gid() == "C2")
    assert np.array_equal(drawn.get_xydata(), fit.obscoord[fit.cluster == 2].iloc[:, [2, 0]])
    assert plane.get_legend().get_texts()[0].get_text().startswith(r"\$a\$ (")


def test_the_groups_of_kk_do_not_depend_on_the_workers():
    axes = PCA(datasets.load("quakes"))
    one, two = (HCPC(axes, 4, False, kk=30, seed=1, n_jobs=jobs) for jobs in (1, 2))
    assert one.cluster.equals(two.cluster)
