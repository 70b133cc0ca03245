"""Lanes give the bits of plain arithmetic, wherever the rows and the clusters end."""

import os
import subprocess
import sys

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from clustrd_py.cluster.engine.kernels import cluster_means, nearest, of_own_cluster, project
from clustrd_py.cluster.engine.kmeans import kmeans_step
from clustrd_py.cluster.engine.quality import RowPositions, sums_within
from clustrd_py.rbase.hartigan_wong import hartigan_wong
from clustrd_py.rbase.lanes import aligned
from parity.references.clustrd.kmeans import kmeans
from parity.references.expected import Rounding


@pytest.mark.parametrize("k", [2, 7, 8, 9, 16, 17])
def test_k_means_decides_as_a_loop_over_the_rows_does(k):
    rng = np.random.default_rng(k)
    for n in (*range(40, 49), 300):
        x = rng.integers(12, size=(n, 2 + n % 4)).astype(float)  # whole numbers often tie
        centres = rng.permutation(np.unique(x, axis=0))[:k]
        right = kmeans(x, centres, Rounding(), set())
        assert kmeans_step(x[None], centres[None])[0].tolist() == right.tolist()


def test_k_means_gives_the_sum_of_squares_of_each_start():
    x = np.random.default_rng(1).normal(size=(43, 5)) + 1e6
    within = np.empty(3)
    found, _ = hartigan_wong(x[None], x[:30].reshape(3, 10, 5), 10, within=within)
    right = [sum((p == c).sum() * x[p == c].var(axis=0).sum() for c in range(10)) for p in found]
    assert within == pytest.approx(right, rel=1e-12)


@pytest.mark.parametrize(("n", "starts", "d"), [(1, 1, 1), (63, 4, 2), (66, 3, 3), (129, 2, 9)])
def test_scores_are_summed_in_the_order_of_the_columns(n, starts, d):
    rng = np.random.default_rng(n)
    numbers, codes = rng.normal(size=(n, 3)), rng.integers(3, 8, (n, 2), np.uint32)  # 7 is a gap
    weights, shift = rng.normal(size=(starts, d, 7)), rng.normal(size=(starts, d))
    with_gap, right = np.pad(weights, ((0, 0), (0, 0), (0, 1))), shift[..., None]
    for column in range(3):
        right = right + weights[..., column, None] * numbers[:, column]
    for factor in codes.T:
        right = right + with_gap[..., factor]
    assert np.array_equal(project(numbers, codes, weights, shift), right.mT)


@pytest.mark.parametrize(("k", "d"), [(3, 1), (8, 4), (19, 6)])
def test_means_are_summed_in_the_order_of_the_rows(k, d):
    rng = np.random.default_rng(k)
    scores, labels = rng.normal(size=(1, 99, d)), rng.integers(1, k, (1, 99), np.uint32)
    means, sizes = cluster_means(scores, labels, k)
    sums = np.array([np.bincount(labels[0], column, k) for column in scores[0].T]).T
    assert sizes[0].tolist() == np.bincount(labels[0], minlength=k).tolist()
    assert np.array_equal(means[0], sums / np.maximum(sizes.T, 1))
    assert np.array_equal(of_own_cluster(means.mT, labels)[0], means[0, labels[0]])


def test_distances_across_several_tiles_count_once():
    x = np.random.default_rng(1).normal(size=(651, 3))
    labels = np.arange(651, dtype=np.uint32) % 3
    right = np.tril(cdist(x, x) * (labels == labels[:, None])).sum(axis=1)
    assert sums_within(RowPositions.euclidean(x), [labels], 1)[0] == pytest.approx(right)


def test_the_nearest_centre_of_more_rows_than_a_block():
    x = np.random.default_rng(1).normal(size=(40_000, 2))
    assert np.array_equal(nearest(x, x[:4]), cdist(x, x[:4]).argmin(axis=1))


def test_a_table_begins_on_a_line_of_the_cache():
    tables = [aligned(rows, 8) for rows in range(1, 20)]
    assert {table.ctypes.data % 64 for table in tables} == {0}


def test_a_processor_with_narrow_vectors_gives_the_same_bits():
    program = (
        "import numpy as np\n"
        "from clustrd_py.rbase.hartigan_wong import hartigan_wong\n"
        "x, within = np.random.default_rng(1).integers(30, size=(1, 203, 4)) / 7, np.empty(1)\n"
        "for k in (5, 11):\n"
        "    print(hartigan_wong(x, x[:, :k], 10, within=within), within.tolist())"
    )
    own, narrow = (
        subprocess.check_output([sys.executable, "-c", program], env=os.environ | processor)
        for processor in ({}, {"NUMBA_CPU_NAME": "generic"})
    )
    assert own == narrow
