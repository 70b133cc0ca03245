"""Figures that a fit uses but does not show, and the limits of its iterations and guards."""

import numpy as np
import pytest

from clustrd_py import DataError, RRandom, pls
from clustrd_py.errors import ConvergenceWarning
from clustrd_py.pls.algorithms import bounds
from clustrd_py.pls.algorithms.problem import EPS
from clustrd_py.pls.validation import selection
from parity.suite.families.pls import data

pytestmark = pytest.mark.filterwarnings("ignore::clustrd_py.errors.RDifferenceWarning")


def fit(X, Y, ncomp, **options):
    return pls.mvr("Y ~ X", ncomp, data={"X": X, "Y": Y}, **options)


@pytest.fixture(scope="module")
def validated():
    """A weak model, and the left-out residuals of each size from 0."""
    X, Y = data.blocks(7, 14, 4, 1)
    y = Y[:, 0] + 3 * np.cos(np.arange(14.0) ** 2) + 5
    model = fit(X, y, 4, validation="LOO")
    others = (y.sum() - y) / 13
    return model, np.vstack([y - others, model.validation.pred.data[:, 0].T - y])


def test_standard_errors_of_the_one_sigma_rule(close, validated):
    model, residuals = validated
    found = selection.select(model, "onesigma", 1, 0.01, None, None)
    close(found.standard_errors, np.sqrt(residuals.var(axis=1, ddof=1) / 14))


@pytest.mark.parametrize("draws_at_once", [1, 14 * 40])
def test_p_values_of_the_randomisation_test(close, monkeypatch, validated, draws_at_once):
    monkeypatch.setattr(selection, "_DRAWS_AT_ONCE", draws_at_once)
    model, residuals = validated
    found = selection.select(model, "randomization", 99, 0.01, None, 1)
    stream, expected = RRandom(1), []
    for excess in residuals[: found.best] ** 2 - residuals[found.best] ** 2:
        signs = np.where(stream.runif(99 * 14).reshape(99, 14) > 0.5, 1, -1)
        expected.append((np.count_nonzero(signs @ excess >= excess.sum()) + 0.5) / 100)
    assert max(expected) > 0.05
    close(found.pvalues, expected)
    at_its_level = selection.select(model, "randomization", 99, max(expected), None, 1)
    assert at_its_level.chosen == found.best


def test_the_unchanged_signs_count_as_extreme():
    unchanged = np.count_nonzero(RRandom(1).runif(9) > 0.5)
    assert selection._sign_test(np.ones(1), 9, RRandom(1)) == (unchanged + 0.5) / 10


def test_there_are_999_permutations_by_default(validated):
    default, given = RRandom(1), RRandom(1)
    pls.selectNcomp(validated[0], seed=default)
    pls.selectNcomp(validated[0], nperm=999, seed=given)
    assert default.runif(1) == given.runif(1)


def test_msc_regresses_on_the_observed_cells(close):
    X = data.spectra(8, 4, 7)["X"].to_numpy(copy=True)
    reference = X.mean(axis=0)
    X[0, 2] = X[1, 2:] = X[2, 1:] = np.nan
    found = pls.msc(X, reference).to_numpy()
    for row in (0, 1, 3):
        seen = ~np.isnan(X[row])
        slope, intercept = np.polyfit(reference[seen], X[row, seen], 1)
        close(found[row], (X[row] - intercept) / slope)
    assert np.isnan(found[2]).all()


@pytest.mark.parametrize("level", [0.1, -1e9 / 3])
def test_stdize_takes_the_last_bit_of_a_constant_for_rounding(level):
    x = np.full((300, 2), level)
    x[::2, 0] = np.nextafter(level, 1)
    x[::2, 1] *= 1 + 1e-13
    found = pls.stdize(x)
    assert found.iloc[:, 0].abs().max() <= EPS * abs(level)
    assert found.scale.iloc[0] == 1
    assert found.iloc[:, 1].std() == pytest.approx(1, rel=0.2)


def test_the_mean_of_a_single_observed_cell():
    assert pls.stdize(np.array([[4.0, 1], [np.nan, 2]])).center.tolist() == [4, 1.5]


def test_a_constant_left_uncentred_is_dropped_by_scaling(close):
    X, Y = data.blocks(1, 8, 2, 1)
    model = fit(np.column_stack([X, np.full(8, 3.0)]), Y, 2, center=False, scale=True)
    close(model.fitted_values, fit(X, Y, 2, center=False, scale=True).fitted_values)


def test_weights_do_not_enter_the_scale(close):
    X, Y = data.blocks(1, 8, 3, 1)
    model = fit(X, Y, 1, method="cppls", scale=True, weights=1.0 + np.arange(8))
    close(model.scale, X.std(axis=0, ddof=1))


def test_whole_weights_are_repeated_rows_under_a_power(close):
    (X, Y), counts = data.blocks(1, 8, 4, 1), 1 + np.arange(8) % 3
    options = {"method": "cppls", "lower": 0.3, "upper": 0.3, "center": False}
    repeated = fit(X.repeat(counts, axis=0), Y.repeat(counts, axis=0), 2, **options)
    close(fit(X, Y, 2, weights=counts, **options).coefficients, repeated.coefficients)


def test_a_power_sees_correlations_even_without_centring(close):
    X, Y = data.blocks(1, 8, 4, 1)
    model = fit(X, Y, 1, method="cppls", lower=0.75, upper=0.75, center=False)
    w = np.corrcoef(X.T, Y.T)[-1, :-1] ** 3 * X.std(axis=0) ** (1 / 3)
    close(np.abs(model.loading_weights).to_numpy()[:, 0], np.abs(w) / np.linalg.norm(w))


def far_row(X):
    return np.vstack([X[:1] + 1e7 * (np.arange(X.shape[1]) == 1), X[1:]])


def constant_column(X):
    return np.column_stack([X, np.full(len(X), 3.0)])


@pytest.mark.parametrize(
    ("p", "m", "change", "options"),
    [
        (3, 1, np.copy, {"method": "cppls", "weights": 1.0 + np.arange(7)}),
        (3, 1, np.copy, {"method": "cppls", "Y_add": np.arange(7.0) % 3}),
        (9, 1, np.copy, {}),
        (9, 2, np.copy, {"method": "simpls"}),
        (9, 1, far_row, {}),
        (9, 1, far_row, {"scale": True}),
        (3, 2, far_row, {"method": "cppls"}),
        (9, 1, constant_column, {"method": "svdpc"}),
        (3, 1, constant_column, {"scale": True}),
    ],
)
def test_the_first_fold_is_the_fit_without_the_first_row(close, p, m, change, options):
    X, Y = data.blocks(3, 7, p, m)
    X = change(X)
    found = fit(X, Y, 2, validation="LOO", jackknife=True, **options).validation
    rest = {name: value[1:] if np.ndim(value) else value for name, value in options.items()}
    expected = fit(X[1:], Y[1:], 2, **rest).coef([1, 2], intercept=True).data
    close(found.intercepts.data[..., 0], expected[0])
    close(found.coefficients.data[..., 0], expected[1:])
    assert ((found.coefficients.data[..., 0] == 0) == (expected[1:] == 0)).all()


def test_crossval_keeps_a_given_scale_while_it_relearns_a_transform(close, spectra):
    options = {"segments": 3, "segment_type": "consecutive"}
    given, built_in = (
        pls.crossval(model, **options).validation.pred
        for model in (
            pls.plsr("y ~ msc(X)", 2, data=spectra, scale=np.arange(1.0, 8)),
            pls.plsr("y ~ stdize(msc(X), FALSE, c(1, 2, 3, 4, 5, 6, 7))", 2, data=spectra),
        )
    )
    close(given, built_in)


@pytest.mark.parametrize("units", [1e-9, 1e9])
def test_msc_refuses_a_spectrum_that_is_flat_but_for_rounding(units):
    X = np.array([[1, 2, 4], [1, 1, 1 + 4 * EPS], [1, 1, 1 + 1e-9]]) * units
    assert np.isfinite(pls.msc(X[[0, 2]], X[0]).to_numpy()).all()
    with pytest.raises(DataError, match="flat spectrum"):
        pls.msc(X[:2], X[0])


def test_two_rows_are_scaled_by_their_standard_deviation(close):
    close(fit(np.array([[1.0], [3]]), np.array([0.0, 1]), 1, scale=True).scale, [np.sqrt(2)])


def test_no_components_predict_the_mean(close, one):
    close(pls.plsr("y ~ X", 2, data=one).predict(ncomp=0).data.ravel(), np.full(12, one.y.mean()))


@pytest.mark.parametrize("method", ["nipalspls", "nipalspc"])
def test_nipals_has_rs_tolerance(several, method):
    default, given = (
        pls.mvr("Y ~ X", 2, data=several, method=method, **options).coefficients
        for options in ({}, {"tol": 1e-6})
    )
    assert default.equals(given)


@pytest.mark.filterwarnings("ignore::clustrd_py.errors.ConvergenceWarning")
def test_nipals_has_rs_500_steps():
    X = data.close_call()[["u", "v", "c"]].to_numpy(copy=True)
    X = np.vstack([X, [0, 0, np.nan]])
    found = [
        fit(X, np.arange(9.0), 1, method="nipalspc", **options).loadings
        for options in ({}, {"maxiter": 500}, {"maxiter": 499})
    ]
    assert found[0].equals(found[1])
    assert not found[0].equals(found[2])


def wide_kernel(table, **options):
    return pls.plsr("cbind(r, s) ~ u + v + c", 1, data=table, method="widekernelpls", **options)


def test_the_wide_kernel_method_has_rs_100_steps():
    assert list(wide_kernel(data.close_call()).nits) == [100]


@pytest.mark.filterwarnings("error::clustrd_py.errors.ConvergenceWarning")
@pytest.mark.parametrize("steps", [2, 24, 25, 26, 49])
def test_the_wide_kernel_method_stops_at_the_step_that_first_changes_little(steps):
    """The steps are tested 24 at a time, so these lie on both sides of a join."""
    table = data.close_call()
    table[["u", "v"]] += 0.03 * np.outer(data.cube().b, [0.8, -0.6])
    X, Y = table[["u", "v", "c"]].to_numpy(), table[["r", "s"]].to_numpy()
    t, changes = Y[:, 0], []
    for _ in range(steps):
        previous, t = t, np.linalg.matrix_power(X @ X.T @ Y @ Y.T, 2) @ t
        t = t / np.linalg.norm(t)
        changes.append(np.abs((t - previous) / t).sum())
    tol = 1.001 * changes[-1]
    assert tol < min(changes[:-1])
    assert list(wide_kernel(table, tol=tol, maxit=steps).nits) == [steps]
    with pytest.warns(ConvergenceWarning):
        wide_kernel(table, tol=tol, maxit=steps - 1)


def test_steps_are_counted_for_a_component_in_small_units():
    table = data.close_call()
    table[["u", "v", "c"]] /= 1e3
    assert list(wide_kernel(table).nits) == [100]


def test_stratum_numbers_that_no_row_has_count_in_the_draws():
    by_number = pls.cvsegments(7, 2, stratify=[1, 1, 1, 3, 3, 3, 5], seed=1)
    by_list = pls.cvsegments(7, 2, stratify=[[0, 1, 2], [], [3, 4, 5], [], [6]], seed=1)
    assert by_number.tolist() == by_list.tolist()


@pytest.mark.parametrize(
    ("magnification", "cosine", "y_squares", "kept"),
    [
        (0.9, 0.0, [1], True),
        (1.1, 0.0, [1], False),
        (0.0, 0.9, [1], True),
        (0.0, 1.1, [1], False),
        (0.6, 0.6, [1], False),
        (0.09, 0.0, [99, 1], True),
        (0.11, 0.0, [99, 1], False),
    ],
)
def test_the_bound_adds_rounding_to_lost_orthogonality(magnification, cosine, y_squares, kept):
    """Both are shares of what is allowed. The third component is spent, and adds nothing."""
    allowed = 1e-6 / 20
    overlap = 6 * cosine * allowed
    products = np.array([[4, overlap, 0], [overlap, 9, 0], [0, 0, 0]])
    magnifications = np.array([0, magnification * allowed / EPS, np.inf])
    Yloadings = np.zeros((3, len(y_squares)))
    Yloadings[:, -1] = 1
    assert bounds.within_bound(magnifications, products, Yloadings, np.array(y_squares)) == kept
