"""Where each search stops. Small data seldom come near these limits, so they are put to them."""

from types import SimpleNamespace

import numpy as np
import pytest

from clustrd_py.cluster.engine.kmeans import kmeans_step, lloyd_with_refill
from clustrd_py.cluster.methods.clusca import ClusterCA
from clustrd_py.cluster.methods.ifcb import IFCB
from clustrd_py.cluster.methods.mcak import MCAKMeans
from clustrd_py.cluster.methods.reduced import ReducedKMeans
from clustrd_py.cluster.methods.tandem import TandemMCA
from clustrd_py.rbase.kmeans import kmeans
from parity.suite.families.stats import points


def at(*losses):
    return SimpleNamespace(loss=np.array(losses))


@pytest.mark.parametrize(
    ("method", "gain", "last_round"),
    [(ClusterCA, 1e-4, 100), (IFCB, 1e-8, 101), (MCAKMeans, 1e-4, 101)],
)
def test_categorical_methods_stop_where_rs_do(method, gain, last_round):
    before, after = at(gain, 1.01 * gain), at(0.0, 0.0)
    assert method.goes_on(method, before, after, last_round - 1).tolist() == [False, True]
    assert not method.goes_on(method, before, after, last_round).any()


def test_reduced_k_means_needs_a_gain_of_a_millionth():
    before = 50 * (1 + np.array([0.99e-6, 1.01e-6]))
    gains = ReducedKMeans.gains(SimpleNamespace(loss_scale=100.0), before, 50.0)
    assert gains.tolist() == [False, True]


@pytest.mark.parametrize(
    ("method", "d", "fewest"),
    [(ClusterCA, 1, 2), (ClusterCA, 3, 3), (MCAKMeans, 3, 2), (TandemMCA, 3, 2)],
)
def test_the_fewest_clusters_with_which_r_goes_on(method, d, fewest):
    assert method.runs_with(SimpleNamespace(d=d), fewest)
    assert not method.runs_with(SimpleNamespace(d=d), fewest - 1)


def test_a_k_means_step_has_rs_ten_iterations():
    x = points(1, 1500, 8)
    nine, ten, eleven = (kmeans(x, x[:25], cap).cluster.tolist() for cap in (9, 10, 11))
    assert nine != ten != eleven
    assert (kmeans_step(x[None], x[None, :25])[0] + 1).tolist() == ten


@pytest.mark.parametrize(("loss", "labels"), [(1e7 - 0.5, [0, 0, 1]), (1e7 + 0.5, [0, 1, 1])])
def test_the_fallback_ends_at_once_from_a_loss_of_ten_million(loss, labels):
    """The first round joins 1 to 5, for a loss of 8 squared units."""
    x = np.array([[0.0], [1], [5]]) * np.sqrt(loss / 8)
    assert lloyd_with_refill(x, x[:2]).tolist() == labels
