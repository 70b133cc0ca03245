"""Made-up data, models of every sort, and a comparison of all that a result shows."""

import contextlib
import dataclasses
from collections.abc import Mapping

import numpy as np
import pandas as pd
import xarray

import clustrd_py
from clustrd_py import ArgumentError, pls
from clustrd_py.fields import fields_of


def table(n=40, seed=0):
    rng = np.random.default_rng(seed)
    a, b = rng.normal(size=n), rng.uniform(1, 3, n)
    waves = np.linspace(0, 3, 14)
    spectra = np.outer(b, np.sin(waves)) + np.outer(a, waves**2) / 9 + rng.normal(2, 0.1, (n, 14))
    plain = {
        "y": a + b + rng.normal(0, 0.2, n),
        "z": a - b + rng.normal(0, 0.2, n),
        "a": a,
        "b": b,
        "größe (m²)": rng.normal(size=n),
        'x`); stop("ran")': rng.normal(size=n),
        "f": pd.Categorical(np.resize(["ü", "b", "A"], n), ["b", "ü", "A"]),
        "o": pd.Categorical(np.resize(["lo", "lo", "mid", "hi"], n), ["lo", "mid", "hi"], True),
        "text": np.resize(["b", "B", "a", "a", "B"], n),
        "count": np.resize([4, 6, 8, 8, 4, 6, 6], n),
        "flag": np.resize([True, False], n),
        "secret": [f"patient {i}" for i in range(n)],
    }
    plain = pd.DataFrame(plain, [f"row {i}" for i in range(n)])
    return pls.with_matrix(plain, NIR=pd.DataFrame(spectra, plain.index).add_suffix(" nm"))


def with_gaps():
    data = table()
    data.iloc[[3, 17], 2] = np.nan
    return data


CV = {"validation": "CV", "segments": 4, "seed": 3}
_METHODS = "kernelpls widekernelpls simpls oscorespls nipalspls cppls svdpc nipalspc"
MODELS = {
    **{name: {"formula": "y ~ NIR", "method": name, **CV} for name in _METHODS.split()},
    "two responses": {"formula": "cbind(y, z) ~ NIR + a", "scale": True, "jackknife": True, **CV},
    "uncentred": {"formula": "y ~ NIR", "center": False, "validation": "LOO"},
    "divisors": {"formula": "y ~ a + b + count", "scale": [1, 2, 3], "x": True, "y": True},
    "powers": {
        "formula": "y ~ NIR", "method": "cppls", "Y_add": "z", "weights": "b", "lower": 0.1,
        "upper": 0.9, **CV,
    },
    "factors": {"formula": "y ~ f + o + text + flag + factor(count)", **CV},
    "interactions": {"formula": "y ~ a:f + b * o + text:flag + NIR[, 1:2]:f"},
    "no intercept": {"formula": "y ~ a + f + o - 1"},
    "recoded": {"formula": "y ~ relevel(f, 'A') + as.numeric(o) + I(a > 0) + ordered(count)"},
    "poly": {"formula": "log(y + 9) ~ poly(a, 3) * f + poly(scale(b), 2, raw = TRUE)", **CV},
    "scale": {"formula": "y ~ scale(a) + I(scale(b, FALSE)^2) + stdize(NIR, scale = FALSE)"},
    "scaled y": {"formula": "scale(y) ~ NIR + scale(a)[, 1]"},
    "classes": {"formula": "class2ind(text) ~ NIR"},
    "msc": {"formula": "y ~ msc(NIR)", **CV},
    "snv": {"formula": "y ~ snv(NIR[, -1])", **CV},
    "savgol": {"formula": "y ~ savgol(NIR, 2, 5, 1, 0.5) + savgol(NIR, p = 6, n = 13)"},
    "nested": {"formula": "y ~ stdize(savgol(detrend(msc(NIR)), m = 2)) + a", **CV},
    "detrend": {"formula": "y ~ detrend(NIR, (1:14)^2, 3, snv = FALSE)"},
    "names": {"formula": 'y ~ `größe (m²)` * f + abs(`x\\`); stop("ran")`)', **CV},
    "dot": {"formula": "y ~ . - secret - z", **CV},
    "subset": {"formula": "y ~ a + b + scale(count)", "subset": "flag | a > 0", **CV},
    "omitted": {"formula": "y ~ a + b + f", "data": with_gaps(), **CV},
    "excluded": {"formula": "y ~ a + b + f", "data": with_gaps(), "na_action": "exclude"},
    "gaps": {"formula": "y ~ a + b + NIR", "data": with_gaps(), "method": "nipalspls", **CV},
    "only y": {"formula": "y ~ msc(NIR) + f", "model": False, "y": True, **CV},
    "only x": {"formula": "y ~ msc(NIR) + f", "model": False, "x": True, **CV},
}  # fmt: skip


def model(name, **changes):
    return pls.mvr(**{"ncomp": 3, "data": table()} | MODELS[name] | changes)


NUMBERS, CATEGORIES = ["y", "z", "a", "größe (m²)"], ["f", "o", "text", "flag"]
MIXED = ["y", "a", "b", "f", "text"]
CLUSTERINGS = {
    "RKM": ("cluspca", NUMBERS, 3, {"rotation": "varimax"}),
    "FKM": ("cluspca", NUMBERS, 3, {"method": "FKM", "scale": False}),
    "tandem": ("cluspca", NUMBERS, 3, {"alpha": 1, "rotation": "promax"}),
    "older": ("cluspca", NUMBERS, 3, {"as_r": "1.3.9"}),
    "PCA": ("cluspca", NUMBERS, 1, {}),
    "mixedRKM": ("cluspcamix", MIXED, 3, {"smartStart": np.resize([1, 2, 3], 40)}),
    "PCAMIX": ("cluspcamix", MIXED, 1, {}),
    "clusCA": ("clusmca", CATEGORIES, 3, {}),
    "iFCB": ("clusmca", CATEGORIES, 3, {"method": "iFCB", "gamma": False}),
    "MCAk": ("clusmca", CATEGORIES, 3, {"method": "MCAk", "alphak": 0.3}),
    "MCA": ("clusmca", CATEGORIES, 1, {}),
    "tuning": ("tuneclus", NUMBERS, [2, 3, 4], {"ndimrange": [2, 3]}),
    "tuning of categories": ("tuneclus", CATEGORIES, [3, 4], {"ndimrange": 2, "method": "clusCA"}),
}


def flat(n=40, seed=0):
    return table(n, seed).drop(columns="NIR", level=0).droplevel(1, axis=1)


def clustering(name):
    function, columns, nclus, options = CLUSTERINGS[name]
    options = options if function == "tuneclus" else {"ndim": 2} | options
    return getattr(clustrd_py, function)(flat()[columns], nclus, nstart=3, seed=5, **options)


def shown(result):
    """The public attributes of a result, by name."""
    names = [name for name in dir(type(result)) if not name.startswith("_")]
    names = [x for x in names if isinstance(getattr(type(result), x), property)]
    if isinstance(result, pd.DataFrame):
        names = [name for name in names if not hasattr(pd.DataFrame, name)]
    own = getattr(result, "__dict__", ())
    names += [*fields_of(type(result)), *(x for x in own if not x.startswith("_"))]
    if isinstance(result, pls.Mvr):  # whose call loses the columns that it does not use
        names = [name for name in names if name != "call"]
    found = {}
    for name in sorted(set(names) - INNER_WORKINGS):
        with contextlib.suppress(ArgumentError):  # the rows of a model that was saved without them
            found[name] = getattr(result, name)
    return found


INNER_WORKINGS = {"arrays", "dimnames", "training", "recipe", "rule", "decomposition", "items"}


def assert_same(found, expected, *, rtol=0.0, skip=()):
    """The same types, labels and values, all the way down."""

    def check(a, b):
        assert_same(a, b, rtol=rtol, skip=skip)

    if isinstance(expected, np.generic):
        expected = expected.item()
    if isinstance(found, np.generic):
        found = found.item()
    assert type(found) is type(expected) or isinstance(expected, Mapping)
    close = {"check_exact": not rtol} | ({"rtol": rtol, "atol": rtol} if rtol else {})
    if isinstance(expected, pd.DataFrame):
        pd.testing.assert_frame_equal(found, expected, check_freq=False, **close)
    elif isinstance(expected, pd.Series):
        pd.testing.assert_series_equal(found, expected, check_freq=False, **close)
    elif isinstance(expected, pd.Index):
        pd.testing.assert_index_equal(found, expected)
    elif isinstance(expected, xarray.DataArray):
        xarray.testing.assert_allclose(found, expected, rtol=rtol, atol=rtol)
    elif isinstance(expected, np.ndarray | float) and np.asarray(expected).dtype.kind == "f":
        np.testing.assert_allclose(found, expected, rtol=rtol, atol=rtol, strict=True)
    elif isinstance(expected, np.ndarray):
        np.testing.assert_array_equal(found, expected, strict=True)
    elif isinstance(expected, Mapping):
        assert list(found) == list(expected)
        check(list(found.values()), list(expected.values()))
    elif isinstance(expected, list | tuple):
        for pair in zip(found, expected, strict=True):
            check(*pair)
    elif not dataclasses.is_dataclass(expected):
        assert found == expected
    if type(expected).__module__.startswith("clustrd_py"):
        ours = shown(found)
        for name, value in shown(expected).items():
            try:
                None if name in skip else check(ours[name], value)
            except AssertionError as error:
                error.add_note(f"in {type(expected).__name__}.{name}")
                raise
