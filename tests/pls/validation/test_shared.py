"""Cross-validation that shares its work must equal fitting each fold afresh."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clustrd_py import pls
from clustrd_py.pls.validation import folds, stacks
from parity.suite.families.pls.data import blocks

pytestmark = pytest.mark.filterwarnings("ignore::clustrd_py.errors.RDifferenceWarning")


def offset(X, Y):
    return X + 1e6, Y + 1e6


def collinear(X, Y):
    return np.column_stack([X, X[:, 0] - 2 * X[:, 1], X[:, 1]]), Y


def dominant_row(X, Y):
    return np.vstack([X[:1] * 1e6, X[1:]]), Y


def dominant_response(X, Y):
    return X, np.vstack([Y[:1] * 1e6, Y[1:]])


def rare_column(X, Y):
    return np.column_stack([X, np.arange(len(X)) == 3]), Y


def nearly_collinear(X, Y):
    return X[:, :1] + X * 1e-5, Y


def perfect(X, Y):
    return X, X[:, :1] + 0 * Y


HARDSHIPS = [
    offset,
    collinear,
    dominant_row,
    dominant_response,
    rare_column,
    nearly_collinear,
    perfect,
]


def fit(X, Y, ncomp, **options):
    return pls.mvr("Y ~ X", ncomp, data={"X": X, "Y": Y}, **options)


@pytest.mark.parametrize("hardship", [lambda X, Y: (X, Y), *HARDSHIPS])
@settings(max_examples=25)
@given(
    seed=st.integers(1, 10**6),
    shape=st.sampled_from([(12, 4), (10, 25), (40, 3)]),
    m=st.integers(1, 3),
    method=st.sampled_from(["kernelpls", "simpls", "cppls", "svdpc"]),
    k=st.sampled_from([3, 10]),
    scale=st.booleans(),
    center=st.booleans(),
)
def test_equals_plain_refitting(close, hardship, seed, shape, m, method, k, scale, center):
    X, Y = hardship(*blocks(seed, *shape, m))
    options = {"method": method, "scale": scale, "center": center}
    model = fit(X, Y, 3, validation="CV", segments=k, seed=seed, jackknife=True, **options)
    found, adj = model.validation, 0
    for j, segment in enumerate(found.segments):
        plain = fit(np.delete(X, segment, 0), np.delete(Y, segment, 0), 3, **options)
        predictions = plain.predict(X).to_numpy()
        adj += len(segment) * np.square(predictions - Y[..., None]).sum(axis=0) / len(X) ** 2
        level = Y.mean(axis=0)[:, None] * center
        close(found.pred.to_numpy()[segment] - level, predictions[segment] - level, 1e-7)
        replicate = np.vstack(
            [found.intercepts.data[None, ..., j], found.coefficients.data[..., j]]
        )
        close(replicate, plain.coef([1, 2, 3], intercept=True), 1e-7)
        close(replicate[1:], plain.coefficients, 1e-7)
        if scale:
            close(found.scales.iloc[:, j], plain.scale)
    close(found.adj + Y.var(), adj + Y.var(), 1e-7)


@pytest.mark.parametrize("method", ["kernelpls", "simpls", "cppls", "svdpc"])
@pytest.mark.parametrize("shape", [(40, 5), (12, 30)])
def test_ordinary_folds_are_never_refitted(monkeypatch, method, shape):
    monkeypatch.setattr(folds.Refit, "fit", lambda *_: pytest.fail("A fold was refitted."))
    X, Y = blocks(1, *shape, 2)
    assert fit(X + 1e6, Y, 3, method=method, validation="LOO").validation.PRESS.shape == (2, 3)


@pytest.mark.parametrize("method", ["kernelpls", "svdpc", "cppls", "nipalspls"])
@pytest.mark.parametrize("shape", [(30, 5), (20, 40)])
def test_batches_and_workers_change_nothing(close, monkeypatch, method, shape):
    X, Y = rare_column(*blocks(2, *shape, 2))
    options = {"method": method, "validation": "LOO", "jackknife": True, "scale": True}
    whole = fit(X, Y, 3, **options).validation
    monkeypatch.setattr(stacks, "_CELLS_IN_CACHE", 1)
    monkeypatch.setattr(stacks, "_FEWEST_FITS", 7)
    alone, together = (fit(X, Y, 3, n_jobs=n, **options).validation for n in (1, 2))
    for field in ("pred", "adj", "coefficients", "intercepts"):
        np.testing.assert_array_equal(getattr(alone, field), getattr(together, field))
        close(getattr(alone, field), getattr(whole, field))


@pytest.mark.parametrize("shape", [(45, 8), (21, 40)])
def test_cppls_shares_its_folds_with_class_indicators(close, monkeypatch, shape):
    X, Y = blocks(4, *shape, 1)[0], np.eye(3)[np.arange(shape[0]) % 3]
    options = {"method": "cppls", "validation": "CV", "segments": 5, "seed": 1}
    refitted = fit(X, Y, 3, lower=0.5, **options).validation  # any option forces refits
    monkeypatch.setattr(folds.Refit, "fit", lambda *_: pytest.fail("A fold was refitted."))
    shared_work = fit(X, Y, 3, **options).validation
    close(shared_work.pred, refitted.pred)
    close(shared_work.adj, refitted.adj)


def test_very_unequal_segments(close):
    X, Y = blocks(3, 60, 4, 1)
    segments = [list(range(30)), *([row] for row in range(30, 60))]
    found = fit(X, Y, 2, validation="CV", segments=segments).validation
    close(found.pred[:30], fit(X[30:], Y[30:], 2).predict(X[:30]))
    close(found.pred[59:], fit(X[:59], Y[:59], 2).predict(X[59:]))
