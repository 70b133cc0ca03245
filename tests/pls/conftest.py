"""Small tables, and a plain PLS to hold the quick ones against."""

import numpy as np
import pytest

from clustrd_py import datasets
from parity.suite.families.pls import data


@pytest.fixture
def one():
    """Twelve rows: a matrix X of four named columns, and a response y."""
    return data.ONE.value.copy()


@pytest.fixture
def several():
    """Likewise, with a matrix Y of two responses."""
    return data.SEVERAL.value.copy()


@pytest.fixture
def spectra():
    return data.SPECTRA.value.copy()


@pytest.fixture
def mixed():
    return data.MIXED.value.copy()


@pytest.fixture
def cube():
    return data.cube()


@pytest.fixture
def mtcars():
    return datasets.load("mtcars")


@pytest.fixture(scope="session")
def close():
    """Asserts equal shapes, and errors that are small beside the largest expected value."""

    def check(actual, expected, tolerance=1e-9):
        actual, expected = np.asarray(actual, float), np.asarray(expected, float)
        assert actual.shape == expected.shape
        size = np.nanmax(np.abs(expected), initial=0.0) or 1.0
        np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance * size)

    return check


@pytest.fixture(scope="session")
def least_squares():
    def fitted(X, Y):
        centred = X - X.mean(axis=0)
        lengths = np.linalg.norm(centred, axis=0)
        unit = centred / np.where(lengths > 0, lengths, 1)
        return unit @ np.linalg.lstsq(unit, Y - Y.mean(axis=0), rcond=1e-8)[0] + Y.mean(axis=0)

    return fitted
