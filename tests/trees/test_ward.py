"""Ward's tree, against SciPy's and against the plain reference."""

import pickle
import tracemalloc
from concurrent.futures import CancelledError

import numpy as np
import pandas as pd
import pytest
from scipy.cluster import hierarchy

from clustrd_py import ArgumentError, DataError, datasets
from clustrd_py.tandem import ward
from clustrd_py.tandem.trees import merging
from clustrd_py.tandem.trees.transfers import weighted_kmeans, within_inertia
from parity.references.expected import Rounding
from parity.references.trees.steps import PlainTree

ARRESTS = datasets.load("USArrests")


@pytest.mark.parametrize("shape", [(2, 1), (257, 1), (3000, 2), (2500, 5), (1100, 50)])
def test_the_linkage_is_scipys(shape):
    x = np.random.default_rng(1).normal(size=shape)
    tree, expected = ward(x), hierarchy.linkage(x, "ward")
    np.testing.assert_allclose(tree.linkage, expected, rtol=1e-11)
    assert tree.order.tolist() == hierarchy.leaves_list(expected).tolist()
    assert not tree.has_ties


@pytest.mark.parametrize("levels", [3, 12, 10**6])
def test_weights_and_ties_go_as_in_the_plain_tree(levels):
    rng = np.random.default_rng(levels)
    x, weights = rng.integers(levels, size=(1300, 4)) * 1.0, rng.choice([1.0, 2, 1e4], 1300)
    tree, plain = ward(x, weights), PlainTree.of(x, weights, Rounding())
    assert tree.merge.tolist() == plain.merge_and_order()[0].tolist()
    np.testing.assert_allclose(tree.height, plain.height, rtol=1e-10, atol=1e-25)
    assert tree.cut(7).tolist() == (plain.cut(7) + 1).tolist()


def test_rounding_does_not_settle_ties():
    rng = np.random.default_rng(2)
    grid = np.unique(rng.integers(5, size=(2000, 5)), axis=0) * 1.0
    turned = grid @ np.linalg.qr(rng.normal(size=(5, 5)))[0] / 3 + 0.1
    assert ward(grid).has_ties
    assert np.array_equal(ward(turned).merge, ward(grid).merge)


def test_the_earliest_row_wins_a_tie():
    assert ward([0.1, 0.2, 0.3]).cut(2).tolist() == [1, 1, 2]
    assert ward([0.3, 0.2, 0.1]).cut(2).tolist() == [1, 1, 2]


def test_a_weight_counts_as_copies_and_is_matched_by_label():
    times = pd.Series(np.arange(50) % 3 + 1, ARRESTS.index)
    copies = ward(ARRESTS.loc[ARRESTS.index.repeat(times)])
    np.testing.assert_allclose(ward(ARRESTS, times[::-1]).height, copies.height[-49:])
    assert not copies.has_ties


def test_an_offset_or_a_small_unit_costs_no_digits():
    x = (ARRESTS * 10).round()
    np.testing.assert_allclose(ward(x + 2.0**50).height, ward(x).height, rtol=1e-13)
    np.testing.assert_allclose(ward(x * 1e-140).height * 1e280, ward(x).height, rtol=1e-12)


@pytest.mark.parametrize("x", [np.arange(2e4)[::-1] ** 2, np.arange(2e4), np.arange(2e4) % 7])
def test_chains_and_copies_take_three_searches_a_row_and_little_memory(x, monkeypatch):
    ward(x[:9])
    calls = []
    monkeypatch.setattr(merging, "stop_if_abandoned", lambda: calls.append(1))
    tracemalloc.start()
    tree = ward(x)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert tree.height.sum() == pytest.approx(x.var())
    assert len(calls) * merging._SEARCHES_AT_ONCE < 3.1 * len(x)
    assert peak < 400 * len(x)


def test_an_abandoned_tree_stops_at_the_next_look(monkeypatch):
    def stop():
        raise CancelledError

    monkeypatch.setattr(merging, "stop_if_abandoned", stop)
    with pytest.raises(CancelledError):
        ward(ARRESTS)


def test_the_tree_is_frozen_and_pickles():
    x = ARRESTS.to_numpy(float)
    tree = ward(x)
    before, x[:] = tree.linkage, 0
    tree.linkage[:] = 0
    assert np.array_equal(pickle.loads(pickle.dumps(tree)).linkage, before)
    with pytest.raises(ValueError, match="read-only"):
        tree.height[0] = 1


def test_bad_input_is_named():
    with pytest.raises(DataError, match="'Species'"):
        ward(datasets.load("iris"))
    with pytest.raises(ArgumentError, match=r"above 0.*'Alabama'"):
        ward(ARRESTS, np.arange(50))
    with pytest.raises(DataError, match="Rescale"):
        ward(ARRESTS * 1e200)


def test_k_means_starts_from_the_branches_if_a_centre_draws_no_row():
    x, weights = np.array([[0.0], [1], [2], [10], [11], [30]]), np.ones(6)
    branches = np.array([0, 0, 1, 1, 1, 2])
    found = weighted_kmeans(x, weights, np.array([[1.0], [15], [100]]), 10, otherwise=branches)
    assert found.tolist() == [0, 0, 0, 1, 1, 2]
    assert within_inertia(x, weights, found).sum() == pytest.approx(2.5 / 6)
