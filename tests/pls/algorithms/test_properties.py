"""What theory says of the algorithms, on generated data."""

import numpy as np
import pytest
from hypothesis import given

from clustrd_py import pls
from clustrd_py.errors import ConvergenceWarning
from clustrd_py.pls.algorithms import direct
from clustrd_py.pls.algorithms.methods import METHODS
from parity.strategies import regressions
from parity.suite.families.pls.data import blocks

pytestmark = pytest.mark.filterwarnings("ignore::clustrd_py.errors.RDifferenceWarning")

PATIENT = {
    "oscorespls": {"maxit": 20_000, "tol": 1e-9},
    "widekernelpls": {"maxit": 20_000, "tol": 1e-9},
    "nipalspls": {"maxiter": 20_000, "tol": 1e-11},
    "nipalspc": {"maxiter": 20_000, "tol": 1e-11},
}


def fit(method, X, Y, ncomp=None, **more):
    options = PATIENT.get(method, {}) | more
    return pls.mvr("Y ~ X", ncomp, data={"X": X, "Y": Y}, method=method, **options)


@given(regressions(responses=1))
def test_with_one_response_all_pls_methods_are_one_model(close, data):
    expected = fit("kernelpls", *data, 2).coefficients
    for method in ("widekernelpls", "simpls", "oscorespls", "nipalspls", "cppls"):
        close(fit(method, *data, 2).coefficients, expected)


@given(regressions())
def test_with_several_responses_the_iterations_reach_the_kernel_model(close, data):
    expected = fit("kernelpls", *data, 2).fitted_values
    for method in ("widekernelpls", "oscorespls", "nipalspls"):
        close(fit(method, *data, 2).fitted_values, expected, 1e-7)
    close(fit("simpls", *data, 1).fitted_values, expected[:, :, :1])


@given(regressions())
def test_nipals_finds_the_principal_components(close, data):
    close(fit("nipalspc", *data, 2).fitted_values, fit("svdpc", *data, 2).fitted_values, 1e-7)


@pytest.mark.parametrize("method", METHODS)
@given(data=regressions())
def test_all_components_give_least_squares_with_orthogonal_scores(
    close, least_squares, method, data
):
    X, Y = data
    model = fit(method, X, Y)
    close(model.predict(X)[:, :, -1], least_squares(X, Y), 1e-7)
    lengths = np.linalg.norm(model.scores, axis=0)
    unit = model.scores.to_numpy()[:, lengths > 0] / lengths[lengths > 0]
    close(unit.T @ unit, np.eye(unit.shape[1]), 1e-8)
    assert pls.explvar(model).sum() <= 100 + 1e-8


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("units", [1e-30, 1e30])
def test_units_do_not_matter(close, method, units):
    X, Y = blocks(1, 15, 4, 2)
    close(
        fit(method, X * units, Y / units, 3).fitted_values * units,
        fit(method, X, Y, 3).fitted_values,
    )


@pytest.mark.parametrize("method", METHODS)
def test_a_predictor_in_tiny_units_is_not_taken_for_noise(close, least_squares, method):
    X, Y = blocks(2, 30, 4, 1)
    X = X * [1e5, 1, 1e-2, 1e-4]
    close(fit(method, X, Y).fitted_values[:, :, -1], least_squares(X, Y), 1e-6)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize("m", [1, 2])
def test_a_constant_predictor_changes_nothing(close, method, scale, m):
    X, Y = blocks(3, 13, 3, m)
    options = {"scale": scale, "validation": "LOO", "jackknife": True}
    plain = fit(method, X, Y, 2, **options)
    padded = fit(method, np.insert(X, 0, 0.1, axis=1), Y, 2, **options)
    assert not padded.coefficients[0].any()
    assert not padded.validation.coefficients[0].any()
    close(padded.coefficients[1:], plain.coefficients)
    close(padded.validation.pred, plain.validation.pred)


@pytest.mark.parametrize("method", ["kernelpls", "simpls"])
@pytest.mark.parametrize("shape", [(60, 2_000), (4_000, 30)])
@pytest.mark.parametrize("rank", [None, 4])
def test_large_data_take_a_quicker_route_to_the_same_fit(close, monkeypatch, method, shape, rank):
    rng = np.random.default_rng(1)
    n, p = shape
    X = rng.normal(size=(n, rank)) @ rng.normal(size=(rank, p)) if rank else rng.normal(size=shape)
    X, Y = X + 100, X[:, :2] + rng.normal(size=(n, 2))
    quick = fit(method, X, Y, 6)
    monkeypatch.setattr(direct, "_FEWEST_CELLS_FOR_PRODUCTS", np.inf)
    plain = fit(method, X, Y, 6)
    for field in ("coefficients", "scores", "loadings", "projection", "Yscores", "Xvar"):
        close(getattr(quick, field), getattr(plain, field))


@pytest.mark.parametrize("shape", [(14, 5), (200, 30), (3_000, 70)])
def test_tall_pcr_has_the_signs_of_the_plain_svd(close, shape):
    X, Y = blocks(6, *shape, 2)
    close(fit("svdpc", X, Y, 4).loadings.T, np.linalg.svd(X - X.mean(axis=0), False).Vh[:4])


def test_whole_weights_are_repeated_rows(close):
    X, Y = blocks(4, 12, 6, 3)
    weights = np.arange(12) % 4
    for powers in ({}, {"lower": 0.3, "upper": 0.3}):
        weighted = pls.cppls_fit(X, Y[:, :2], 3, Y[:, 2], weights=weights, **powers)
        x, y = X.repeat(weights, axis=0), Y.repeat(weights, axis=0)
        repeated = pls.cppls_fit(x, y[:, :2], 3, y[:, 2], **powers)
        close(weighted.coefficients, repeated.coefficients)
        close(weighted.Ymeans, repeated.Ymeans)
        close(pls.explvar(weighted), pls.explvar(repeated))


@pytest.mark.parametrize(("method", "cap"), [("oscorespls", "maxit"), ("nipalspls", "maxiter")])
def test_one_warning_names_the_method_component_and_fold(method, cap):
    X, Y = blocks(5, 12, 4, 3)
    with pytest.warns(ConvergenceWarning) as caught:
        fit(method, X, Y, 2, validation="LOO", **{cap: 2})
    (message,) = [str(w.message) for w in caught]
    assert message.startswith(f"{method} did not converge in components 1, 2 of the model")
    assert "of fold 1" in message
    assert f"Raise {cap}," in message


@pytest.mark.filterwarnings("error::clustrd_py.errors.ConvergenceWarning")
def test_nipals_settles_where_gaps_in_y_would_make_it_wander(close, several):
    several.loc[:1, ("Y", "a")] = np.nan
    fits = [pls.nipals("Y ~ X", 1, data=several.drop(2), maxiter=cap) for cap in (500, 501)]
    close(fits[0].coefficients, fits[1].coefficients)
