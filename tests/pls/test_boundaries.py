"""Constant and spent columns, and the calls just inside and outside a difference from R."""

import numpy as np
import pytest

from clustrd_py import pls
from parity.suite.families.pls import data

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

CUBE = data.cube()[["a", "b", "c"]].to_numpy()
FOLDS = {"validation": "CV", "segments": 3, "segment_type": "interleaved"}


def fit(X, Y, ncomp, method="kernelpls", **options):
    return pls.mvr("Y ~ X", ncomp, data={"X": X, "Y": Y}, method=method, **options)


@pytest.mark.parametrize("method", ["svdpc", "nipalspc"])
def test_a_constant_has_a_coefficient_of_exactly_zero(close, method):
    """The first two axes are so nearly tied that NIPALS has to find them directly."""
    X, Y = data.blocks(1, 9, 6, 1)
    u, _, vt = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)
    X = u * [1, 0.9999, 0.5, 0.2, 0.1, 0.05] @ vt
    found = fit(np.insert(X, 1, 7.0, axis=1), Y, 2, method).coefficients.data
    assert not found[1].any()
    close(np.delete(found, 1, axis=0), fit(X, Y, 2, "svdpc").coefficients, 1e-6)


@pytest.mark.parametrize("method", ["nipalspls", "svdpc"])
def test_a_column_of_length_one_is_like_any_other(close, method):
    x, y = np.array([0.5, -0.5, 0.5, -0.5, 0, 0]), np.array([3.0, 1, 4, 1, 5, 9])
    unit, doubled = (fit(k * x, y, 1, method, **FOLDS) for k in (1, 2))
    close(2 * unit.scores, doubled.scores)
    close(unit.validation.pred, doubled.validation.pred)


def test_rounding_far_from_the_origin_is_not_a_component():
    X, Y = data.blocks(2, 12, 4, 2)
    assert np.count_nonzero(fit(X[:, :1] * [1, 0.3] + 1e13, Y, 2).Xvar) == 1


@pytest.mark.parametrize("maxiter", [1, 8, 16])
def test_an_unfinished_nipals_pcr_projects_its_rows_on_their_scores(close, maxiter):
    X, Y = data.blocks(3, 10, 4, 1)
    model = fit(X, Y, 4, "nipalspc", maxiter=maxiter)
    close((X - X.mean(axis=0)) @ model.projection, model.scores, 1e-4)


def test_nipals_leaves_a_weaker_direction_under_a_lower_cap(close):
    Y = CUBE[:, :2] * [1, 5]
    close(fit(CUBE, Y, 1, "nipalspls", maxiter=50).coefficients, fit(CUBE, Y, 1).coefficients)


def test_nipals_finishes_a_near_tie_under_the_default_cap(close):
    X, Y = CUBE * [1, 1.0005, 1], CUBE[:, :2] @ [[1, 1], [1, -1]]
    close(fit(X, Y, 1, "nipalspls").coefficients, fit(X, Y, 1).coefficients)


@pytest.mark.parametrize("units", [1e-3, 1e3])
def test_the_shares_of_variance_do_not_depend_on_the_units(close, units):
    X, Y = data.blocks(1, 8, 3, 1)
    close(pls.explvar(fit(X * units, Y, 2)), pls.explvar(fit(X, Y, 2)))


def test_constant_predictors_have_no_shares_of_variance():
    assert np.isnan(pls.explvar(fit(np.ones((8, 2)), CUBE[:, 0], 1))).all()


@pytest.mark.parametrize("ncomp", [1, 2])
def test_p6_needs_a_second_component(ncomp):
    X, Y = data.blocks(1, 8, 3, 1)
    X[2, 1] = np.nan
    model = fit(X, Y, ncomp, "nipalspls", na_action="na.pass")
    assert ("P6" in model.differs_from_r) == (ncomp > 1)


@pytest.mark.parametrize("ncomp", [2, 3])
def test_p14_is_listed_if_only_a_fold_runs_out(ncomp):
    X, Y = data.blocks(1, 9, 2, 1)
    X = np.column_stack([X, np.arange(9) == 3])
    assert "P14" not in fit(X, Y, ncomp).differs_from_r
    assert ("P14" in fit(X, Y, ncomp, **FOLDS).differs_from_r) == (ncomp == 3)


def test_p14_is_not_listed_while_a_wide_fold_has_something_left():
    X, Y = data.blocks(1, 6, 8, 1)
    assert "P14" not in fit(np.eye(6, 8) + 1e-9 * X, Y, 2, **FOLDS).differs_from_r


@pytest.mark.parametrize(("rows", "length", "listed"), [(10, 6, False), (10, 7, True)])
def test_p20_needs_more_missing_rows_than_segments(rows, length, listed):
    segments = pls.cvsegments(rows, length_seg=length, type="interleaved")
    assert ("P20" in segments.differs_from_r) == listed


@pytest.mark.parametrize(("power", "listed"), [(0.2, True), (0.5, False), (0.7, False)])
def test_p54_needs_a_truncation_by_spread(power, listed):
    options = {"lower": power, "upper": 0.8, "trunc_pow": True, "scale": True}
    model = fit(*data.blocks(1, 9, 2, 1), 1, "cppls", **options)
    assert ("P54" in model.differs_from_r) == listed


def test_p61_is_not_listed_where_r_keeps_its_digits():
    X, Y = data.blocks(1, 8, 3, 2)
    assert "P61" not in fit(X * [1e9, 1, 1], Y, 3, "svdpc").differs_from_r
    assert "P61" not in fit(X, Y[:, :1] + 1e-6 * Y, 2, "cppls").differs_from_r
