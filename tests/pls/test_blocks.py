"""The blocked passes give the fits of plain centred copies, whatever the data and the threads."""

import gc
import tempfile
import tracemalloc

import joblib
import numpy as np
import pandas as pd
import pytest

from clustrd_py import DataError, pls
from clustrd_py.pls.algorithms import blocks, direct, passes, primal
from clustrd_py.pls.validation import folds, shared

pytestmark = pytest.mark.filterwarnings("ignore::clustrd_py.errors.RDifferenceWarning")
TALL, WIDE = (6_000, 25), (30, 5_000)
FOLDS = {"validation": "CV", "segments": 4, "seed": 1, "jackknife": True}


def drawn(n, p, m=2):
    rng = np.random.default_rng(1)
    X = rng.normal(size=(n, 6)) @ rng.normal(size=(6, p)) + rng.normal(size=(n, p))
    return X, X[:, :3] @ rng.normal(size=(3, m)) + rng.normal(size=(n, m))


def fit(X, Y, ncomp=4, **options):
    return pls.mvr("Y ~ X", ncomp, data={"X": X, "Y": Y}, **options)


def offsets(X):
    return X + 1e6


def units(X):
    return X * np.resize([1e-6, 1, 1e6], X.shape[1])


def sorted_drift(X):
    return X + 1e3 * (np.arange(len(X)) < len(X) // 20)[:, None]


def outlier_in_the_sample(X):
    X[len(X) // 16, 1] = 1e5
    return X


def constants(X):
    X[:, 3], X[:, 4], X[:, 5] = 0.1, 0.0, 0.3
    X[::2, 5] = 0.1 + 0.2
    return np.asfortranarray(X)


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(blocks, "_FEWEST_CELLS", 1_000)


@pytest.mark.usefixtures("small_blocks")
@pytest.mark.parametrize("change", [offsets, units, sorted_drift, outlier_in_the_sample, constants])
@pytest.mark.parametrize("shape", [TALL, WIDE])
@pytest.mark.parametrize(("center", "scale"), [(True, False), (True, True), (False, True)])
def test_the_pass_gives_the_fit_of_a_centred_copy(close, monkeypatch, change, shape, center, scale):
    X, Y = drawn(*shape)
    X, options = change(X), {"center": center, "scale": scale, **FOLDS}
    blocked = fit(X, Y, **options)
    monkeypatch.setattr(direct, "_FEWEST_CELLS_FOR_PRODUCTS", np.inf)
    plain = fit(X, Y, **options)
    for field in ("coefficients", "Xmeans", "Xvar", "scores", "residuals", "loadings"):
        close(getattr(blocked, field), getattr(plain, field), 1e-7)
    for field in ("pred", "PRESS", "PRESS0", "adj", "coefficients"):
        close(getattr(blocked.validation, field), getattr(plain.validation, field), 1e-7)
    assert np.array_equal(blocked.coefficients == 0, plain.coefficients == 0)


@pytest.mark.parametrize("method", ["kernelpls", "oscorespls", "nipalspls", "cppls", "svdpc"])
def test_a_column_that_varies_less_than_its_sum_is_rounded(method):
    X, Y = drawn(30_000, 6)
    X[:, 0] = 1e9 + 0.3
    X[-1, 0] += 1e-3
    exact = X.copy()
    exact[:, 0] -= X[0, 0]
    found, expected = (
        pls.mvr("y ~ X", 2, data={"y": Y[:, 0], "X": x}, method=method, scale=True).arrays
        for x in (X, exact)
    )
    assert found.scale == pytest.approx(exact.std(axis=0, ddof=1), rel=1e-4)
    assert found.coefficients == pytest.approx(expected.coefficients, abs=1e-4)


def test_an_untypical_sample_costs_no_digits():
    X, Y = drawn(200_000, 3, 1)
    rows = blocks.RowBlocks(X, Y)
    X[np.isin(X[:, 0], rows.sample()[:, 0])] += 1e4
    centred = X.astype(np.longdouble) - X.mean(axis=0, dtype=np.longdouble)
    found = passes.by_rows(rows, None, center=True, scale=False, stored=False)
    np.testing.assert_allclose(found.gram, (centred.T @ centred).astype(float), rtol=2e-14)


@pytest.mark.usefixtures("small_blocks")
@pytest.mark.parametrize("shape", [TALL, WIDE])
def test_threads_and_backends_change_nothing(shape):
    X, Y = drawn(*shape)
    fits = [fit(X, Y, n_jobs=count, **FOLDS) for count in (1, 3)]
    with joblib.parallel_config("loky"):
        fits.append(fit(X, Y, n_jobs=2, **FOLDS))
    for other in fits[1:]:
        assert np.array_equal(other.coefficients, fits[0].coefficients)
        assert np.array_equal(other.validation.pred, fits[0].validation.pred)


@pytest.mark.parametrize("change", [offsets, units, constants])
@pytest.mark.parametrize("scale", [False, True])
def test_a_square_matrix_is_read_in_place(close, monkeypatch, change, scale):
    X, Y = drawn(300, 250)
    X, calls, real = change(X), [], primal.through_raw_data
    plain = fit(X, Y, scale=scale)
    monkeypatch.setattr(direct, "_CELLS_IN_CACHE", 0)
    monkeypatch.setattr(primal, "through_raw_data", lambda X: calls.append(X) or real(X))
    for field in ("coefficients", "loadings", "scores"):
        close(getattr(fit(X, Y, scale=scale), field), getattr(plain, field), 1e-7)
    assert calls


def test_leave_one_out_on_the_principal_axes(close, monkeypatch):
    X, Y = drawn(400, 50)
    monkeypatch.setattr(folds.Refit, "fit", lambda *_: pytest.fail("A fold was refitted."))
    turned = fit(X + 100, Y, validation="LOO", jackknife=True).validation
    monkeypatch.setattr(shared, "_FEWEST_COLUMNS_TO_TURN", np.inf)
    plain = fit(X + 100, Y, validation="LOO", jackknife=True).validation
    assert not np.array_equal(turned.pred, plain.pred)
    for field in ("pred", "adj", "coefficients", "intercepts"):
        close(getattr(turned, field), getattr(plain, field))


@pytest.mark.parametrize("shape", [TALL, WIDE, (400, 400)])
def test_the_pass_finds_gaps_and_infinities(shape):
    X, Y = drawn(*shape)
    X[17, 3] = np.nan
    model, complete = fit(X, Y), fit(np.delete(X, 17, 0), np.delete(Y, 17, 0))
    assert model.na_action.tolist() == [17]
    assert np.array_equal(model.coefficients, complete.coefficients)
    with pytest.raises(DataError, match="X is missing in row 17"):
        pls.kernelpls_fit(X, Y, 4)
    X[17, 3] = np.inf
    with pytest.raises(DataError, match=r"X \(column 3\) is infinite in row 17"):
        fit(X, Y)
    X[:, 3] = 1e200
    with pytest.raises(DataError, match="too large to square"):
        fit(X, Y)
    with pytest.raises(DataError, match="leave the range of floats"):
        fit(drawn(*shape)[0] * 1e-170, Y)


@pytest.mark.skipif(pd.__version__ < "3", reason="Older pandas has no copy-on-write.")
@pytest.mark.parametrize(
    ("shape", "options"),
    [((60_000, 100), {}), ((60_000, 100), FOLDS), ((100, 60_000), {}), ((2_400, 2_400), {})],
)
def test_a_fit_makes_no_copy_of_a_table(shape, options):
    X, Y = drawn(*shape, 1)
    table = pls.with_matrix(pd.DataFrame({"y": Y[:, 0]}), X=X).copy()
    pls.plsr("y ~ X", 4, data=table[:300])
    tracemalloc.start()
    pls.plsr("y ~ X", 4, data=table, n_jobs=1, **options)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes / 2


def owned(array):
    table = pd.DataFrame(array)
    return table, table.iloc


def beside_text(array):
    table = pd.DataFrame(array).assign(label="a")
    return table, table.iloc


def wrapped(array):
    return pd.DataFrame(array, copy=False), array


def wrapped_view(array):
    view = array.copy()[:]
    return pd.DataFrame(view, copy=False), view


def wrapped_file(array):
    with tempfile.TemporaryFile() as file:
        mapped = np.memmap(file, array.dtype, "w+", shape=array.shape)
    mapped[:] = array
    return pd.DataFrame(mapped, copy=False), mapped


def unlocked_values(array):
    table = pd.DataFrame(array.copy())
    values = table.to_numpy()
    values.flags.writeable = True
    return table, values


@pytest.mark.parametrize(
    "made", [owned, beside_text, wrapped, wrapped_view, wrapped_file, unlocked_values]
)
@pytest.mark.parametrize("options", [{}, {"model": False, "x": True}])
def test_a_later_write_does_not_reach_a_large_fit(close, made, options):
    X, Y = drawn(*TALL, 1)
    table, writable = made(np.hstack([Y, X]))
    table.columns = ["y", *(f"x{j}" for j in range(table.shape[1] - 1))]
    formula = f"y ~ {' + '.join(table.columns[1:26])}"
    model = pls.plsr(formula, 4, data=table, **options)
    writable[:50, :26] = 0.0
    assert np.array_equal(model.model_matrix(), X)
    close(model.scores, fit(X, Y).scores)


def test_the_arrays_of_a_fit_outlive_it(close):
    X, Y = drawn(*TALL, 1)
    table = pd.DataFrame(np.hstack([Y, X])).add_prefix("x")
    arrays = pls.plsr("x0 ~ .", 4, data=table).arrays
    gc.collect()
    table.iloc[:50] = 0.0
    close(arrays.scores, fit(X, Y).scores)
