"""Memory grows with the rows, never with their square. The benchmark runs the full sizes."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest

from clustrd_py import clusmca, cluspca, cluspcamix, tuneclus


def peak_bytes(call):
    tracemalloc.start()
    try:
        call()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def table(rows, factors):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(rows, 20)) + 3 * rng.normal(size=(3, 20))[np.arange(rows) % 3]
    data = pd.DataFrame(values)
    for name in range(factors):
        data[name] = pd.cut(data[name], 4)
    return data


@pytest.mark.parametrize(("function", "factors"), [(cluspca, 0), (cluspcamix, 10), (clusmca, 20)])
def test_a_fit_and_its_input_stay_under_four_times_the_input(function, factors):
    data = table(100_000, factors)
    function(data[:100], 3, 2, nstart=1, seed=1)  # compiles
    assert peak_bytes(lambda: function(data, 3, 2, nstart=4, seed=1, n_jobs=2)) < 3 * 8 * data.size


@pytest.mark.parametrize(("method", "factors"), [("RKM", 0), ("mixedRKM", 10)])
def test_silhouettes_hold_no_square_matrix(method, factors):
    data = table(6000, factors)
    tuneclus(data[:100], method=method, nstart=1, seed=1)
    assert peak_bytes(lambda: tuneclus(data, method=method, nstart=1, seed=1, n_jobs=2)) < 6000**2
