"""The estimators pair by position, and refuse labels that say otherwise."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

from clustrd_py import DataError, datasets
from clustrd_py.estimators import CPPLS, MSC, PLSR, ClusPCA, ClusPCAMix

CARS = datasets.load("mtcars")
X, Y = CARS[["wt", "hp", "qsec", "disp"]], CARS[["mpg", "drat"]]


def test_rows_in_another_order_are_refused():
    fitted, shuffled = PLSR().fit(X, Y), Y.sort_index()
    for use in (
        lambda: PLSR().fit(X, shuffled),
        lambda: fitted.score(X, shuffled),
        lambda: fitted.score(X, Y, shuffled.drat),
        lambda: CPPLS().fit(X.to_numpy(), Y, sample_weight=shuffled.drat),
        lambda: CPPLS().fit(X, Y, Y_add=shuffled),
    ):
        with pytest.raises(DataError, match="not in the order"):
            use()
    assert np.array_equal(PLSR().fit(X, Y.reset_index(drop=True)).coef_, fitted.coef_)
    assert fitted.score(X, Y.iloc[:, ::-1]) == fitted.score(X, Y)


@pytest.mark.parametrize("estimator", [PLSR(), MSC(), ClusPCA(n_init=1, random_state=1)])
def test_columns(estimator):
    numbered = X.set_axis([900, 902, 904, 906], axis=1)
    with pytest.raises(DataError, match="in the same order"):
        estimator.fit(numbered, Y).transform(numbered.iloc[:, ::-1])
    with pytest.raises(DataError, match="index_col=0"):
        estimator.fit(X.reset_index(names="Unnamed: 0"), Y.to_numpy())
    expected = estimator.fit(X, Y).transform(X)
    table = pl.from_pandas(X)
    assert np.allclose(estimator.fit(table, pl.from_pandas(Y)).transform(table), expected)


def test_a_reference_is_matched_by_name():
    assert np.allclose(MSC(X.mean()[::-1]).fit(X).reference_, X.mean())


def test_polars_keeps_its_dtypes():
    iris = datasets.load("iris")
    fits = [ClusPCAMix(n_init=2, random_state=1).fit(x) for x in (iris, pl.from_pandas(iris))]
    assert fits[0].criterion_ == pytest.approx(fits[1].criterion_)


def test_a_later_write_changes_nothing():
    array = X.to_numpy(copy=True)
    fitted = PLSR().fit(pd.DataFrame(array, copy=False), Y.to_numpy())
    array[:] = 0
    assert np.array_equal(fitted.result_.model_matrix(), X)
