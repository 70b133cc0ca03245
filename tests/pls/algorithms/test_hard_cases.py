"""Small hard problems against the harness's reference. Each needs some guard against rounding."""

import numpy as np
import pytest

from clustrd_py import pls
from parity import call
from parity.calls.python_side import run_python
from parity.calls.reference_side import Reference
from parity.judging.independent import independent_check
from parity.references.expected import Rounding
from parity.references.pls import REFERENCES
from parity.suite.lookup import resolve

from .reference import hard_data

pytestmark = pytest.mark.filterwarnings("ignore::clustrd_py.errors.RDifferenceWarning")

FOLDS = {"validation": "CV", "segments": 3, "segment_type": "interleaved", "jackknife": True}
UNCENTRED = {"center": False}


def two_strong_axes(X, Y):
    u, d, vt = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)
    return u * np.r_[1, 0.9, np.geomspace(1e-2, 1e-4, len(d) - 2)] @ vt, Y


def orthogonal(X, Y, units=1.0):
    """Each column is a principal axis, so NIPALS starts on a minor one. The last is huge."""
    lengths = np.r_[1.001 ** np.arange(X.shape[1] - 1), 1e15]
    return np.linalg.qr(X - X.mean(axis=0))[0] * lengths * units, Y


CHANGES = {
    "none": lambda X, Y: (X, Y),
    "tiny X": lambda X, Y: (X * 2.0**-30, Y),
    "huge X": lambda X, Y: (X * 2.0**30, Y),
    "offset": lambda X, Y: (X + 1e6, Y),
    "huge row": lambda X, Y: (np.vstack([X[:1] * 1e6, X[1:]]), Y),
    "constant": lambda X, Y: (np.column_stack([np.ones(len(X)), X / 64]), Y),
    "rare column": lambda X, Y: (np.column_stack([X, np.arange(len(X)) == 3]), Y),
    "perfect": lambda X, Y: (X, X[:, : Y.shape[1]]),
    "one perfect": lambda X, Y: (X, np.column_stack([X[:, 0], Y[:, 1:]])),
    "near responses": lambda X, Y: (X, Y[:, :1] + 1e-6 * Y),
    "classes": lambda X, Y: (X, np.eye(4)[np.arange(len(X)) % 4]),
    "two strong axes": two_strong_axes,
    "orthogonal": orthogonal,
    "tiny orthogonal": lambda X, Y: orthogonal(X, Y, 2.0**-80),
}


def blocks(kind, change, seed, shape):
    X, Y = CHANGES[change](*hard_data(kind, np.random.default_rng(seed), *shape))
    return {"X": X, "Y": Y}


def power(value):
    return {"lower": value, "upper": value}


@pytest.mark.parametrize(
    ("method", "kind", "change", "seed", "shape", "ncomp", "options"),
    [
        ("cppls", "plain", "huge row", 116, (6, 8, 2), 2, FOLDS),
        ("cppls", "plain", "near responses", 174, (9, 5, 3), 5, FOLDS),
        ("cppls", "nearly perfect", "none", 728, (6, 3, 2), 1, FOLDS),
        ("cppls", "units", "tiny X", 4298, (6, 8, 2), 5, UNCENTRED),
        ("cppls", "units", "huge row", 3239, (6, 8, 2), 5, power(0.1) | UNCENTRED),
        ("cppls", "plain", "one perfect", 835, (6, 8, 2), 5, power(0.1)),
        ("cppls", "plain", "perfect", 2696, (6, 8, 2), 5, power(0.9) | {"scale": True}),
        ("cppls", "plain", "constant", 4227, (6, 8, 2), 5, power(0.9)),
        ("cppls", "plain", "offset", 19, (9, 5, 2), 5, power(0.98)),
        ("cppls", "timestamp", "huge row", 20155, (12, 6, 1), 6, power(0.7)),
        ("nipalspls", "collinear", "huge row", 21483, (10, 5, 2), 5, {}),
        ("kernelpls", "nearly perfect", "none", 2103, (12, 6, 3), 6, FOLDS),
        ("simpls", "near rows", "one perfect", 3, (12, 6, 2), 6, {}),
        ("simpls", "plain", "rare column", 829, (6, 8, 2), 3, FOLDS | UNCENTRED),
        ("oscorespls", "near columns", "offset", 1644, (9, 5, 2), 5, {}),
        ("oscorespls", "plain", "offset", 198, (12, 6, 4), 6, {}),
        ("svdpc", "near columns", "rare column", 425, (6, 3, 2), 3, UNCENTRED),
        ("nipalspc", "plain", "constant", 157, (9, 5, 1), 5, {}),
        ("nipalspc", "spectra", "huge X", 62, (12, 6, 3), 6, {}),
        ("nipalspc", "brief times", "two strong axes", 10079, (6, 8, 3), 5, {}),
        ("nipalspc", "huge cell", "orthogonal", 10615, (9, 5, 2), 5, {}),
        ("nipalspc", "huge cell", "tiny orthogonal", 10615, (9, 5, 2), 5, {}),
    ],
)
def test_every_field_is_right(method, kind, change, seed, shape, ncomp, options):
    data = blocks(kind, change, seed, shape)
    step = resolve(call(pls.mvr, "Y ~ X", ncomp, data=data, method=method, **options))
    result = independent_check(run_python(step).fields, Reference(step))
    assert result.verdict.passes, result.detail


def test_the_search_for_a_power_reaches_the_best_correlation():
    """Many powers do nearly as well here, so the data determine only the correlation."""
    options = {"data": blocks("plain", "huge X", 80, (8, 4, 2)), "lower": 0.2, "upper": 0.9}
    found = pls.cppls("Y ~ X", 3, **options).canonical_correlations
    right = REFERENCES["cppls"](Rounding(), "Y ~ X", 3, **options).fit.found.extras
    assert np.asarray(found) == pytest.approx(right["canonical_correlations"], abs=1e-5)


@pytest.mark.parametrize(
    ("change", "seed", "shape", "options"),
    [
        ("none", 327, (12, 6, 4), power(0.98) | {"scale": True}),
        ("classes", 797, (9, 5, 3), {"lower": 0.2, "upper": 0.9}),
    ],
)
def test_cppls_ends_at_the_rank_of_collinear_predictors(change, seed, shape, options):
    model = pls.cppls("Y ~ X", data=blocks("collinear", change, seed, shape), **options)
    assert np.asarray(model.Xvar)[-1] == 0
    assert np.min(model.canonical_correlations) >= 0


def test_components_beyond_the_least_squares_fit_are_zero():
    X, Y = hard_data("plain", np.random.default_rng(10483), 9, 5, 1)
    X -= X.mean(axis=0)
    data = {"X": np.linalg.qr(X)[0] * np.linalg.norm(X, axis=0), "Y": Y}
    model = pls.plsr("Y ~ X", 5, data=data, method="nipalspls", scale=True)
    for field in (model.scores, model.Yscores, model.loading_weights, model.Xvar):
        assert not np.asarray(field)[..., 1:].any()
