"""The harness's reference keeps its digits on hard data, as one in 150 digits shows."""

import numpy as np
import pytest

from clustrd_py import pls
from parity.references.expected import NoReference, Rounding
from parity.references.pls import REFERENCES

from .reference import KINDS, MODELS, fit, hard_data, nudged
from .survey import TIGHT, relative


def reference(X, Y, ncomp=None, **options):
    return REFERENCES["mvr"](Rounding(), "Y ~ X", ncomp, data={"X": X, "Y": Y}, **options).fit


@pytest.mark.parametrize("m", [1, 2])
@pytest.mark.parametrize("kind", KINDS)
def test_it_is_as_accurate_as_the_data_allow(kind, m):
    rng = np.random.default_rng(m)
    X, Y = hard_data(kind, rng, 14, 5, m)
    plain = {"rows": np.arange(14), "center": True, "scale": False}
    for model, methods in {
        "pls": ("kernelpls", "widekernelpls", "oscorespls", "nipalspls"),
        "simpls": ("simpls",),
        "cppls": ("cppls",),
        "pcr": ("svdpc",),
    }.items():
        assert MODELS.get(methods[0], "pls") == model
        right = fit(model, X, Y, 5, **plain)[0]
        moved = relative(fit(model, nudged(X, rng), nudged(Y, rng), 5, **plain)[0], right)
        determined = moved < 1e-7
        assert determined.any()
        for method in methods:
            B = reference(X, Y, 5, method=method, **TIGHT.get(method, {})).coefficients
            errors = relative(B * X.std(axis=0, ddof=1)[:, None, None], right)
            assert (errors <= 1e-9 + 100 * moved)[determined].all(), method


@pytest.mark.filterwarnings("ignore::clustrd_py.errors.RDifferenceWarning")
@pytest.mark.parametrize("method", ["kernelpls", "simpls"])
def test_late_weights_of_a_nearly_perfect_fit_keep_six_digits(method):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(20, 100))
    Y = X @ rng.normal(size=(100, 1)) + rng.normal(size=(20, 1))
    found = pls.mvr("Y ~ X", data={"X": X, "Y": Y}, method=method).projection.to_numpy()
    assert relative(found, reference(X, Y, method=method).found.projection).max() < 1e-8


def test_it_has_a_limit():
    X, Y = hard_data("units", np.random.default_rng(0), 400, 30, 1)
    with pytest.raises(NoReference, match="the limit is 10,000,000"):
        _ = reference(X, Y, validation="LOO").found
