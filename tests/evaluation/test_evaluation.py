"""Silhouettes, the elbow, the gap statistic and Hopkins's statistic, beyond their cases in R."""

import functools
import pickle

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from scipy.spatial.distance import pdist, squareform
from sklearn.cluster import AgglomerativeClustering
from sklearn.metrics import silhouette_samples

from clustrd_py import ClustrdError, RRandom, clusmca, cluspca, datasets
from clustrd_py.evaluation import clusGap, elbow, hopkins, maxSE, silhouette

ARRESTS, IRIS = datasets.load("USArrests"), datasets.load("iris")
MEASURES = IRIS.iloc[:, :4]
STANDARD = (ARRESTS - ARRESTS.mean()) / ARRESTS.std()


def blobs(k, rows=240, seed=1):
    return 12 * np.eye(4)[np.arange(rows) % k] + np.random.default_rng(seed).normal(size=(rows, 4))


def test_widths_are_those_of_scikit_learn_across_tiles():
    x, labels = blobs(3, 1100), np.arange(1100) % 4
    assert np.allclose(silhouette(labels, x).sil_width, silhouette_samples(x, labels), atol=1e-12)


def test_a_fit_is_judged_on_the_columns_as_it_saw_them():
    scaled, raw = (cluspca(ARRESTS, 3, 2, scale=s, seed=1) for s in (True, False))
    assert np.allclose(silhouette(scaled).sil_width, silhouette_samples(STANDARD, scaled.cluster))
    assert np.allclose(silhouette(raw).sil_width, silhouette_samples(ARRESTS, raw.cluster))
    codes = datasets.load("mtcars")[["cyl", "gear", "carb"]]
    fit = clusmca(codes, 3, 2, seed=1)
    mismatches = silhouette_samples(codes, fit.cluster, metric="hamming")
    assert np.allclose(silhouette(fit).sil_width, mismatches)


def test_labels_and_distances_are_matched_by_row():
    labels = cluspca(ARRESTS, 3, 2, seed=1).cluster.map({1: "low", 2: "mid", 3: "high"})
    expected = silhouette(labels, ARRESTS).table
    assert set(expected["neighbor"]) <= {"low", "mid", "high"}
    pd.testing.assert_frame_equal(silhouette(labels.sort_values(), ARRESTS).table, expected)
    matrix = pd.DataFrame(squareform(pdist(ARRESTS)), ARRESTS.index, ARRESTS.index)
    shuffled = silhouette(labels.sort_values(), dmatrix=matrix.iloc[:, ::-1])
    pd.testing.assert_frame_equal(shuffled.table, expected)
    pd.testing.assert_frame_equal(silhouette(labels, pdist(ARRESTS)).table, expected)


@pytest.mark.parametrize("k", [1, 2, 4])
@pytest.mark.parametrize("power", [1, 2])
def test_the_gap_finds_planted_clusters(k, power):
    assert clusGap(blobs(k), K_max=6, B=15, d_power=power, nstart=5, seed=1).best() == k


def test_dispersions_span_several_tiles():
    x = blobs(2, 700)
    expected = np.log(sum(pdist(x[at::2]).sum() / 350 for at in (0, 1)) / 2)
    assert clusGap(x, K_max=2, B=1, seed=1).Tab["logW"][2] == pytest.approx(expected, abs=1e-12)


def test_a_constant_column_changes_no_gap():
    with_constant = STANDARD.copy()
    with_constant.insert(1, "year", 1973.0)
    plain, padded = (clusGap(x, K_max=3, B=4, seed=1) for x in (STANDARD, with_constant))
    assert np.allclose(plain.Tab, padded.Tab, atol=1e-12)
    assert (plain.may_differ_from_r, padded.may_differ_from_r) == ((), ("E2",))


def test_any_function_can_cluster():
    def ward(x, k):
        return AgglomerativeClustering(k).fit(x)

    assert clusGap(blobs(3), ward, 5, B=5, seed=1).best() == 3
    joint = functools.partial(cluspca, ndim=1)
    curve, stream = elbow(STANDARD, joint, k_max=3, nstart=2, seed=1), RRandom(1)
    for k in (2, 3):
        assert (curve.clusters[k] == joint(STANDARD, k, nstart=2, seed=stream).cluster).all()


def test_the_elbow_and_the_silhouette_find_planted_clusters():
    assert [elbow(blobs(4), method=m, nstart=10, seed=1).best for m in ("wss", "sil")] == [4, 4]


def test_hopkins_is_a_half_for_uniform_rows_in_any_units():
    uniform = np.random.default_rng(2).random((3000, 3))
    found = [float(hopkins(x, 400, 1)) for x in (uniform, 1e-9 * uniform, uniform + 1e4)]
    assert found[0] == pytest.approx(0.5, abs=0.06)
    assert found == pytest.approx([found[0]] * 3, abs=1e-8)
    assert hopkins(blobs(3), seed=1).hopkins_stat > 0.95


RESULTS = {
    "silhouette": lambda **options: silhouette(IRIS["Species"], MEASURES, **options),
    "clusGap": lambda **options: clusGap(MEASURES, K_max=3, B=4, seed=1, **options),
    "elbow": lambda **options: elbow(MEASURES, k_max=4, seed=1, **options),
    "hopkins": lambda **options: hopkins(MEASURES, seed=1, **options),
}


@pytest.mark.parametrize("make", RESULTS.values(), ids=RESULTS)
def test_results_pickle_plot_and_do_not_depend_on_workers(make):
    one, two = make(n_jobs=1), pickle.loads(pickle.dumps(make(n_jobs=2)))
    np.testing.assert_equal(vars(one.arrays), vars(two.arrays))
    assert repr(one) == repr(two)
    pyplot.switch_backend("agg")
    ax = two.plot()
    ax.figure.canvas.draw()
    assert ax.has_data()
    pyplot.close("all")


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: silhouette(IRIS["Species"]), "Pass the table of rows as dist"),
        (lambda: silhouette([1] * 150, MEASURES), "at least 2 clusters"),
        (lambda: silhouette([1, 2], MEASURES), "each of the 150 rows"),
        (lambda: silhouette([1, 2, None, 1], MEASURES[:4]), "no label for row 2"),
        (lambda: silhouette([1, 2, 1], squareform([1, 2, 2])), "Pass it as dmatrix"),
        (lambda: silhouette([1, 2, 1, 2], [1, 2, 3, 4]), "not the number of pairs"),
        (lambda: silhouette([1, 2, 1], dmatrix=np.eye(3)), "zeros on its diagonal"),
        (lambda: clusGap(IRIS), "'Species' holds categories.*MCA or a FAMD"),
        (lambda: clusGap(MEASURES, 5), "Pass the most clusters by name"),
        (lambda: clusGap(MEASURES[:5]), "K_max must be at most 4"),
        (lambda: clusGap(np.arange(10**6)), "d_power=2"),
        (lambda: clusGap(MEASURES, lambda x, k: [1, 2]), "The result of FUNcluster"),
        (lambda: elbow(MEASURES.mask(MEASURES > 7.8)), "missing values"),
        (lambda: hopkins(np.ones((9, 2))), "All the rows of data are equal"),
        (lambda: maxSE([1, 2], [0.1]), "a value for each"),
    ],
)
def test_bad_input_is_named(make, words):
    with pytest.raises(ClustrdError, match=words):
        make()
