"""Every method keeps six digits wherever the data determine them, and quick routes stay in use."""

from concurrent.futures import CancelledError
from pathlib import Path

import numpy as np
import pytest

import parity
from clustrd_py import ArgumentError, datasets, parallel, pls
from clustrd_py.pls.algorithms import stable
from clustrd_py.pls.algorithms.methods import METHODS
from clustrd_py.pls.validation import folds

from . import reference, survey
from .reference import KINDS, exact, hard_data, nudged, principal_axes

pytestmark = pytest.mark.filterwarnings("ignore::clustrd_py.errors.RDifferenceWarning")


def fit(X, Y, ncomp=None, **options):
    return pls.mvr("Y ~ X", ncomp, data={"X": X, "Y": Y}, **options)


def assert_accurate(results):
    checked = 0
    for method, field, errors in results:
        assert (errors <= survey.PROMISED).all(), (method, field, errors.max())
        checked += errors.size
    assert checked


# Two problems of each kind, and those that are hardest for CPPLS with several responses.
@pytest.mark.parametrize("seed", [*range(24, 24 + 2 * len(KINDS)), 13, 63, 69, 82, 123])
def test_hard_problems_agree_with_the_reference(seed):
    assert_accurate(survey.trial(seed)[1])


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("n", "p", "m"), [(15, 7, 3), (18, 5, 2), (18, 5, 3)])
def test_cppls_loses_no_more_than_the_last_bits_do_in_a_nearly_perfect_fit(seed, n, p, m):
    """Also where they move the model by more than six digits."""
    rng, options = np.random.default_rng(seed), {"center": True, "scale": False}
    X, Y = hard_data("nearly perfect", rng, n, p, m)
    inputs = (X, Y), *((nudged(X, rng), nudged(Y, rng)) for _ in range(2))
    right, *others = (survey.expected("cppls", *xy, p, None, **options) for xy in inputs)
    found = survey.observed("cppls", X, Y, p, None, **options)
    error, *moved = (
        survey.relative(values["coefficients"], right["coefficients"]).max(axis=0)
        for values in (found, *others)
    )
    assert (error <= 100 * np.max(moved, axis=0) + 1e-10).all()


@pytest.mark.needs_examples
def test_cppls_on_classes_of_spectra_ends_in_the_shortest_solution(close):
    oils = datasets.load("mayonnaise")
    X, Y = oils["NIR"].to_numpy(), np.eye(6)[oils["oil.type"].to_numpy(int) - 1]
    shortest = np.linalg.lstsq(X - X.mean(axis=0), Y - Y.mean(axis=0), rcond=1e-12)[0]
    close(pls.cppls_fit(X, Y, len(X) - 1).coefficients[:, :, -1], shortest, 1e-8)


@pytest.mark.parametrize("seed", range(8))
def test_cppls_weights_stay_orthogonal_in_any_units(close, seed):
    X, Y = hard_data("units", np.random.default_rng(seed), 15, 7, 2)
    W = np.asarray(pls.cppls_fit(X, Y, 7).loading_weights)
    close(W.T @ W, np.eye(7), 1e-9)


@pytest.mark.parametrize("method", ["kernelpls", "oscorespls", "widekernelpls"])
@pytest.mark.parametrize("cell", [1e4, 1e5, 3e5])
def test_late_weights_keep_their_digits_beside_a_huge_cell(close, method, cell):
    """With one response, the weights are the powers of X'X on X'y, made orthonormal."""
    rng = np.random.default_rng(1)
    X = rng.normal(size=(600, 15))
    y = X @ rng.normal(size=(15, 1)) + rng.normal(size=(600, 1))
    X[0, 7] = cell
    centred = exact(X) - exact(X).sum(axis=0) / len(X)
    gram, powers = reference.product(centred.T, centred), [reference.product(centred.T, exact(y))]
    for _ in range(8):
        powers.append(reference.product(gram, powers[-1]))
        powers = reference.orthonormal(np.hstack(powers))
    found = fit(X, y, 9, method=method).loading_weights
    close(abs(found), abs(np.hstack(powers).astype(float)), 1e-7)


def test_forty_components_of_smooth_spectra():
    X, Y = hard_data("spectra", np.random.default_rng(3), 44, 50, 1)
    methods = [name for name in METHODS if "pc" not in name]
    results = list(survey.errors(X, Y, 40, None, methods, center=True, scale=False))
    assert all(errors.size == 40 for _, field, errors in results if field == "fitted")
    assert_accurate(results)


@pytest.mark.parametrize("method", METHODS)
def test_a_timestamp_gives_least_squares_at_full_rank(close, least_squares, mtcars, method):
    times = 1.7e12 + np.random.default_rng(0).integers(0, 3 * 10**10, 32)
    X, y = np.column_stack([mtcars[["wt", "drat", "qsec", "am"]], times]), mtcars[["mpg"]].values
    model = fit(X, y, method=method, validation="LOO")
    close(model.predict(X)[:, :, -1], least_squares(X, y))
    assert (model.validation.PRESS.iloc[0, -1] / 32) ** 0.5 == pytest.approx(2.79799581)


@pytest.mark.parametrize("m", [1, 3])
@pytest.mark.parametrize("kind", ["units", "timestamp", "huge cell"])
def test_cppls_with_its_options_gives_least_squares_at_full_rank(close, least_squares, kind, m):
    X, Y = hard_data(kind, np.random.default_rng(2), 20, 5, m + 1)
    Y, added, weights = Y[:, :m], Y[:, m], 1 + np.arange(20) % 3
    for options in ({"Y_add": added}, {"lower": 0.1, "upper": 0.9}, {"lower": 1, "upper": 1}):
        close(pls.cppls_fit(X, Y, 5, **options).fitted_values[:, :, -1], least_squares(X, Y), 1e-6)
    weighted = pls.cppls_fit(X, Y, 5, weights=weights).fitted_values.data[:, :, -1]
    repeated = least_squares(X.repeat(weights, axis=0), Y.repeat(weights, axis=0))
    close(weighted.repeat(weights, axis=0), repeated, 1e-6)


def test_a_predictor_in_tiny_units_keeps_the_digits_of_its_loadings():
    X, Y = hard_data("plain", np.random.default_rng(1), 20, 5, 1)
    X *= [1e9, 1e-6, 1e3, 1e6, 1e9]
    centred = exact(X) - exact(X).sum(axis=0) / len(X)
    right = principal_axes(centred)[1, :3].astype(float)
    found = fit(X, Y, 3, method="svdpc").loadings.iloc[1]
    np.testing.assert_allclose(abs(found), abs(right), rtol=1e-7)


def test_powered_cppls_keeps_its_last_component_in_huge_units(close, least_squares):
    X, Y = hard_data("plain", np.random.default_rng(3724), 8, 4, 1)
    model = pls.cppls_fit(X * 2.0**30, Y, 4, lower=0.98, upper=0.98)
    close(model.fitted_values[:, :, -1], least_squares(X, Y), 1e-6)


@pytest.mark.parametrize(("method", "entry"), [("simpls", "P45"), ("widekernelpls", "P55")])
def test_a_fit_says_so_where_r_drifts(mtcars, method, entry):
    X, y = mtcars[["wt", "drat", "qsec", "hp"]], mtcars[["mpg"]]
    assert entry not in fit(X, y, method=method).differs_from_r
    assert entry in fit(X * [1, 1, 1, 1e4], y, method=method).differs_from_r


def test_the_wide_kernel_method_keeps_a_tiny_last_component(close):
    for seed in range(6):
        X, Y = hard_data("plain", np.random.default_rng(seed), 12, 6, 2)
        X[:, -1] = X[:, 0] + X[:, 1] + 1e-8 * X[:, -1]
        model = fit(X, Y, method="widekernelpls")
        close(model.predict(X), reference.fit("pls", X, Y, 6, np.arange(12), True, False)[1], 1e-6)


def test_a_right_fit_by_r_with_a_timestamp_is_reproduced():
    audit = parity.audit(Path(__file__).with_name("cppls-timestamp.rds"))
    assert str(audit).startswith("REPRODUCED")


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("m", [1, 2])
@pytest.mark.parametrize("offset", [0, 1e4])
def test_coefficients_hold_past_the_rank(method, m, offset):
    for seed in range(12):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(200, 8)) + offset
        X[:, 6], X[:, 7] = X[:, 0] + X[:, 1], X[:, 2] + 1e-4 * rng.normal(size=200)
        Y = X[:, :6] @ rng.normal(size=(6, m)) + rng.normal(size=(200, m))
        model = fit(X, Y, method=method, validation="CV", segments=2, seed=1, jackknife=True)
        for B in (model.coefficients.data, model.validation.coefficients.data):
            np.testing.assert_array_equal(B[:, :, 7], B[:, :, 6])
        assert "P14" in model.differs_from_r


@pytest.mark.parametrize("method", METHODS)
def test_collinear_times_hide_no_small_predictor(close, least_squares, method):
    rng = np.random.default_rng(1)
    start, length = 1.7e12 + rng.integers(0, 3 * 10**10, 40), rng.integers(0, 10**9, 40)
    others = rng.normal(size=(40, 3))
    X = np.column_stack([start, length, start + length, others * [1, 1e-2, 1e-4]])
    y = others.sum(axis=1, keepdims=True) + rng.normal(size=(40, 1))
    model = fit(X, y, method=method)
    assert (model.Xvar > 0).tolist() == [True] * 5 + [False]
    # The last bit of a time exceeds the smallest predictor, so six digits are not promised here.
    close(model.predict(X)[:, :, -1], least_squares(X, y), 1e-2)


@pytest.mark.parametrize("method", ["kernelpls", "simpls", "svdpc"])
@pytest.mark.parametrize("shape", [(5_000, 20), (20, 5_000)])
def test_large_data_with_a_timestamp(close, least_squares, method, shape):
    X, Y = hard_data("timestamp", np.random.default_rng(1), *shape, 2)
    expected = least_squares(X, Y) if len(X) > 20 else Y
    close(fit(X, Y, method=method).predict(X)[:, :, -1], expected, 1e-6)


@pytest.mark.needs_examples
@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize(("name", "response"), [("gasoline", "octane"), ("yarn", "density")])
def test_ordinary_spectra_stay_on_the_quick_routes(monkeypatch, name, response, scale):
    monkeypatch.setattr(stable, "pls", lambda *_: pytest.fail("The fit was repeated."))
    monkeypatch.setattr(folds.Refit, "fit", lambda *_: pytest.fail("A fold was refitted."))
    model = pls.plsr(
        f"{response} ~ NIR", 20, data=datasets.load(name), scale=scale, validation="LOO"
    )
    assert not model.differs_from_r


@pytest.mark.parametrize("method", [name for name in METHODS if name != "svdpc"])
@pytest.mark.parametrize("shape", [(12, 4), (6, 20)])
def test_an_abandoned_fit_stops(method, shape):
    X, Y = hard_data("plain", np.random.default_rng(1), *shape, 2)
    run = parallel._Run()
    run.abandon()
    token = parallel._current_run.set(run)
    try:
        with pytest.raises(CancelledError):
            fit(X, Y, 2, method=method)
    finally:
        parallel._current_run.reset(token)


def test_absurd_sizes_are_refused():
    rng = np.random.default_rng(1)
    X, Y = rng.normal(size=(1_100, 1_000)), rng.normal(size=(1_100, 1_000))
    with pytest.raises(ArgumentError, match=r"Cross-validation would take .* smaller ncomp"):
        fit(X, Y, validation="LOO")
    with pytest.raises(ArgumentError, match=r"jackknife=True would take .* fewer segments"):
        fit(X, Y, 2, validation="LOO", jackknife=True)
    with pytest.raises(ArgumentError, match="maxit"):
        fit(X, Y, 2, method="oscorespls", maxit=10**10)
    with pytest.raises(ArgumentError, match="at most 10,000 responses"):
        fit(X[:3, :2], rng.normal(size=(3, 10_001)), 1, method="oscorespls")
