"""The maths of k-means. Its decisions are compared with R's in the harness's stats family."""

import os
import subprocess
import sys

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from clustrd_py.rbase.hartigan_wong import CONVERGED, ITERATION_CAP, TRANSFER_CAP
from clustrd_py.rbase.kmeans import kmeans
from parity.suite.families.stats import points


@given(st.integers(0, 10**6), st.integers(12, 80), st.integers(1, 6), st.integers(2, 7))
def test_no_single_move_improves_the_result(seed, rows, columns, k):
    x = points(seed, rows, columns)
    fit = kmeans(x, x[:k], iter_max=100)
    assert fit.ifault == CONVERGED
    own, distances = fit.cluster - 1, ((x[:, None] - fit.centers) ** 2).sum(axis=2)
    costs = distances * fit.size / (fit.size + 1)
    costs[np.arange(rows), own] = np.inf
    savings = distances[np.arange(rows), own] * fit.size[own] / np.maximum(fit.size[own] - 1, 1)
    assert (costs.min(axis=1) >= savings - 1e-12).all()


def test_both_caps_are_reported():
    x, line = points(4, 200, 2), points(9, 2500, 1)
    assert kmeans(x, x[:9], iter_max=1).ifault == ITERATION_CAP
    assert kmeans(line, line[:6]).ifault == TRANSFER_CAP


def test_the_kernels_give_the_same_fit_as_plain_python():
    """Without compiling, an index out of bounds is an error and not a stray read."""
    program = (
        "from clustrd_py import cluspcamix, datasets, tuneclus\n"
        "iris = datasets.load('iris').iloc[::4]\n"
        "print(cluspcamix(iris, 9, 4, nstart=2, seed=1).cluster.tolist())\n"
        "for dst in ('full', 'low'):\n"
        "    print(tuneclus(iris, 3, 2, 'mixedRKM', dst=dst, nstart=1, seed=1).critbest)"
    )
    plain, compiled = (
        subprocess.check_output(
            [sys.executable, "-W", "ignore", "-c", program],
            env=os.environ | {"NUMBA_DISABLE_JIT": switch},
        )
        for switch in "10"
    )
    assert plain == compiled
