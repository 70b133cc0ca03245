"""Cases for fitting: the algorithms, the arguments of ``mvr``, formulas and validation."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py import pls
from clustrd_py.pls.algorithms.methods import METHODS
from parity.extend import Case, Stream, call, dataset
from parity.suite.families.pls import data
from parity.suite.families.pls.data import MIXED, ONE, SEVERAL, WIDE, matrix, with_gaps

_Variants = dict[str, Any]

_WEIGHTS = 1.0 + np.arange(12) % 3
_FORMULAS = {
    "dot": "y ~ .",
    "dot-less": "y ~ . - z - s - o",
    "dot-transformed-response": "log(pos) ~ . - f - s - o",
    "names": "y ~ b.c + `d e` + a",
    "colon": "y ~ b.c:a + a + f:pos",
    "star": "y ~ a * f * l",
    "power": "y ~ (a + b.c + pos + l)^3 - a:pos",
    "nested": "y ~ f/a + pos %in% l",
    "factors-alone": "y ~ f:l",
    "no-intercept": "y ~ a + f + s - 1",
    "zero": "y ~ 0 + a:f + o",
    "ordered": "y ~ o + o:a",
    "text": "y ~ s + l",
    "arithmetic": "y ~ I(a^2) + I(-a / (pos + 1e-3) * 100000) + I(k %% 2) + I(k %/% 4)",
    "conditions": 'y ~ I(a > 0 & !l) + I(f == "u" | k <= 5) + I(s %in% c("a", "b"))',
    "elementary": "y ~ log(pos) + log(pos, 2) + sqrt(pos) + exp(a) + abs(a) + sin(pi * a)",
    "poly": "y ~ poly(a, 3) + poly(pos, degree = 2, raw = TRUE) + poly(b.c)",
    "factor": "y ~ factor(k) + ordered(s) + as.numeric(l)",
    "levels": 'y ~ factor(k, levels = c(10, 0, 5)) + relevel(f, "w") + as.factor(l)',
    "scale": "y ~ scale(a) + scale(pos, center = FALSE)",
    "cbind": "y ~ cbind(a, q = pos, b.c^2) * l",
}
_POWERS: dict[str, dict[str, Any]] = {
    "interval": {"lower": 0.1, "upper": 0.9},
    "two-intervals": {"lower": [0.05, 0.6], "upper": [0.4, 0.95]},
    "fixed": {"lower": 0.3, "upper": 0.3},
    "spread-only": {"lower": 0, "upper": 0},
    "correlation-only": {"lower": 1, "upper": 1},
    "truncated-low": {"lower": 0.2, "upper": 0.2, "trunc_pow": True},
    "truncated-high": {"lower": 0.7, "upper": 0.7, "trunc_pow": True},
}


def cases() -> Iterator[Case]:
    yield from _algorithms()
    yield from _methods()
    yield from _arguments()
    yield from _formulas()
    yield from _validation()
    yield from _segments()
    yield from _old_sampler()


def _algorithms() -> Iterator[Case]:
    own: dict[str, dict[str, Any]] = {
        "widekernelpls_fit": {"tol": 1e-3, "maxit": 2},
        "oscorespls_fit": {"tol": 1e-3, "maxit": 3},
        "simpls_fit": {"orthScores": True},
        "nipals_fit": {"tol": 1e-2, "maxiter": 2},
        "nipalspc_fit": {"tol": 1e-2, "maxiter": 4},
        "cppls_fit": {"lower": 0.2, "upper": 0.8, "trunc_pow": False},
    }
    X, Y = matrix(SEVERAL, "X"), matrix(SEVERAL, "Y")
    named = ONE.map("X", lambda table: table["X"])
    for name in [name for name in pls.__all__ if name.endswith("_fit")]:
        yield Case(f"algorithms/{name}", call(name, named, matrix(ONE, "y"), 3))
        yield Case(f"algorithms/{name}-bare", call(name, X, Y, 2, center=False, stripped=True))
        if name in own:
            yield Case(f"algorithms/{name}-options", call(name, X, Y, 2, **own[name]))
    added = call(pls.cppls_fit, X, Y, 2, Y_add=matrix(SEVERAL, "Z"), weights=_WEIGHTS)
    yield Case("algorithms/cppls_fit-added-weighted", added)
    for name in ("nipals_fit", "nipalspc_fit"):
        gappy = call(name, with_gaps(X, (0, 1), (5, 2)), with_gaps(Y, (3, 0)), 2)
        yield Case(f"algorithms/{name}-gaps", gappy)


def _methods() -> Iterator[Case]:
    shapes: dict[str, tuple[str, Any, dict[str, Any]]] = {
        "one": ("y ~ X", ONE, {"validation": "LOO"}),
        "several": ("Y ~ X", SEVERAL, {"validation": "CV", "segments": 3, "scale": True}),
        "wide": ("y ~ X", WIDE, {"validation": "CV", "segments": 4, "jackknife": True}),
        "wide-several": ("Y ~ X", data.WIDE_SEVERAL, {"validation": "LOO", "center": False}),
    }
    for method in METHODS:
        for shape, (formula, table, more) in shapes.items():
            fit = call(pls.mvr, formula, 2, data=table, method=method, seed=1, **more)
            yield Case(f"methods/{method}-{shape}", fit)
    for method in ("kernelpls", "simpls", "oscorespls"):
        fit = call(pls.plsr, "Y ~ X", data=data.MORE_RESPONSES, method=method)
        yield Case(f"methods/{method}-more-responses", fit)
    for function in (pls.plsr, pls.pcr, pls.cppls, pls.nipals, pls.nipalspcr):
        yield Case(f"methods/{function.__name__}", call(function, "y ~ X", data=ONE))
    named = {
        pls.pcr: "svdpc",
        pls.cppls: "cppls",
        pls.nipals: "nipalspls",
        pls.nipalspcr: "nipalspc",
    }
    for function, method in named.items():
        fit = call(function, "y ~ X", 1, data=ONE, method=method)
        yield Case(f"methods/{function.__name__}-by-name", fit)
    yield Case("methods/equal-weights", call(pls.nipals, "y ~ X", 2, data=ONE, weights=np.ones(12)))
    for name, powers in _POWERS.items():
        yield Case(f"methods/cppls-{name}", call(pls.cppls, "y ~ X", 2, data=ONE, **powers))
    for name, more in _Variants(
        {
            "added": {"Y_add": "Z", "validation": "CV", "segments": 3, "seed": 2},
            "weighted": {"weights": _WEIGHTS, "validation": "CV", "segments": 3, "seed": 2},
            "weighted-powers": {"weights": _WEIGHTS, "lower": 0.3, "upper": 0.7},
            "several-powers": {
                "lower": 0.1,
                "upper": 0.9,
                "validation": "CV",
                "segments": 3,
                "seed": 1,
            },
        }
    ).items():
        yield Case(f"methods/cppls-{name}", call(pls.cppls, "Y ~ X", 2, data=SEVERAL, **more))


def _arguments() -> Iterator[Case]:
    gappy = with_gaps(ONE, (2, 1), (7, 4))
    for name, more in _Variants(
        {
            "scale": {"scale": True},
            "scale-given": {"scale": [1, 2, 0.5, 4], "validation": "LOO"},
            "uncentred-scaled": {"scale": True, "center": False, "validation": "LOO"},
            "x-y": {"x": True, "y": True, "model": False, "scale": True},
            "subset-column": {"subset": "train"},
            "subset-condition": {"subset": "w < 3 | !train"},
            "subset-flags": {"subset": np.arange(12) != 4},
            "subset-positions": {"subset": [9, 0, 2, 3, 5, 6, 11]},
            "na-omit": {"data": gappy, "validation": "LOO"},
            "na-exclude": {"data": gappy, "na_action": "na.exclude", "subset": "w != 1"},
            "unnamed-matrix": {"data": data.UNNAMED},
        }
    ).items():
        yield Case(f"arguments/{name}", call(pls.plsr, "y ~ X", 2, **{"data": ONE, **more}))
    mtcars = dataset("mtcars")
    yield Case(
        "arguments/mtcars",
        call(pls.plsr, "mpg ~ .", 4, data=mtcars, scale=True, validation="CV", seed=1),
    )
    tiny = pd.DataFrame({"y": [1.0, 4, 2], "x": [0.0, 2, 3]})
    for method in METHODS:
        smallest = call(pls.mvr, "y ~ x", data=tiny, method=method, validation="LOO")
        yield Case(f"arguments/smallest-{method}", smallest)
    yield Case("arguments/two-rows", call(pls.plsr, "y ~ x", data=tiny.iloc[:2]))
    for name, (words, more) in _Variants(
        {
            "ncomp": ("ncomp must be at most 4", {"ncomp": 5}),
            "scale-length": ("scale must hold one finite number for each", {"scale": [1, 2]}),
            "na-fail": ("is missing in", {"data": gappy, "na_action": "na.fail"}),
            "ten-folds": ("Cannot split 8 rows", {"data": WIDE, "validation": "CV", "seed": 1}),
        }
    ).items():
        refused = call(pls.plsr, "y ~ X", **{"data": ONE, **more})
        yield Case(f"arguments/refused-{name}", refused, refused=words)
    yield Case(
        "arguments/refused-factor", call(pls.plsr, "f ~ a", data=MIXED), refused="holds categories"
    )


def _formulas() -> Iterator[Case]:
    for name, formula in _FORMULAS.items():
        fit = call(pls.plsr, formula, 1, data=MIXED)
        yield Case(f"formulas/{name}", fit.then("model_matrix"))
        if name in ("dot", "poly", "levels", "scale", "ordered"):
            yield Case(f"formulas/{name}-new", fit.then("predict", data.NEW_MIXED))
    for name, formula in {
        "columns": "y ~ X[, c(1, 3)] + X[, -(1:6)] + w",
        "matrix-by-vector": "y ~ X[, 2:3]:w + I(Z * w)",
        "msc": "y ~ msc(X)",
        "stdize": "y ~ stdize(X, center = FALSE) + Z",
    }.items():
        fit = call(pls.plsr, formula, 2, data=data.SPECTRA, subset="train")
        yield Case(f"formulas/{name}", fit.then("model_matrix"))
        yield Case(f"formulas/{name}-new", fit.then("predict", data.NEW_SPECTRA))
    for name, left in {
        "named": "cbind(y, z)",
        "mixed": "cbind(y, -z)",
        "bare": "cbind(-y, -z)",
    }.items():
        fit = call(pls.plsr, f"{left} ~ a + pos", 1, data=MIXED)
        yield Case(f"formulas/responses-{name}", fit.then(pls.respnames))
    unused = call(pls.plsr, "y ~ a + f", 2, data=MIXED, subset='f != "u"')
    yield Case("formulas/unused-level", unused)
    gappy = call(pls.plsr, "y ~ a + z + pos - z", 1, data=with_gaps(MIXED, (3, 1)))
    yield Case("formulas/gap-in-removed-term", gappy)
    framed = call(pls.plsr, "y ~ log(pos) + f + l + poly(a, 2)", 1, data=MIXED, subset="k > 0")
    yield Case("formulas/model_frame", framed.then("model_frame"))
    for name, (formula, table) in {
        "numbers": ("y ~ a + b.c", with_gaps(MIXED, (3, 2))),
        "matrix": ("Y ~ X + w", SEVERAL),
        "mixed": ("y ~ s + f + l + poly(a, 2)", MIXED),
    }.items():
        only_frame = call(pls.mvr, formula, data=table, method="model.frame")
        yield Case(f"formulas/frame-only-{name}", only_frame)
    yield from _absent_text()


def _absent_text() -> Iterator[Case]:
    """Text gets its levels from the rows that are left, and a factor keeps its own."""
    fit = call(pls.plsr, "y ~ a + s", 2, data=MIXED, subset='s != "a"')
    known = data.NEW_MIXED.map("s not a", lambda table: table[table.s != "a"])
    yield Case("formulas/absent-text", fit)
    yield Case("formulas/absent-text-new", fit.then("predict", known))
    unknown = fit.then("predict", data.NEW_MIXED)
    yield Case("formulas/absent-text-unknown", unknown, refused="levels that it lacked")
    gappy = MIXED.map("gaps where s is a", lambda t: t.assign(a=t.a.where(t.s != "a")))
    for name, term in {"as-is": "I(s)", "factor": "factor(s)", "as.factor": "as.factor(s)"}.items():
        dropped = call(pls.plsr, f"y ~ a + {term}", 2, data=gappy)
        yield Case(f"formulas/absent-text-{name}", dropped.then("coef"))


def _validation() -> Iterator[Case]:
    halves = [[0, 2, 4, 6, 8], [1, 3, 5], [7, 9, 10, 11]]
    for name, more in _Variants(
        {
            "ten-random": {"seed": 7},
            "negative-seed": {"seed": -3, "segments": 5, "trace": True},
            "consecutive": {"segments": 5, "segment_type": "consecutive"},
            "interleaved": {
                "segments": 4,
                "segment_type": "inter",
                "jackknife": True,
                "scale": True,
            },
            "length": {"length_seg": 3, "seed": 2},
            "listed": {"segments": halves},
            "made": {"segments": call(pls.cvsegments, 12, 3, nrep=2, seed=4)},
            "by-factor": {"segments": call(pls.fac2seg, pd.Categorical([*"bca"] * 4))},
        }
    ).items():
        fit = call(pls.plsr, "y ~ X", 3, data=ONE, validation="CV", **more)
        yield Case(f"validation/{name}", fit)
    reduced = call(pls.plsr, "y ~ X", data=WIDE, validation="CV", segments=2, seed=1, scale=True)
    yield Case("validation/ncomp-reduced", reduced)
    fit = call(pls.plsr, "y ~ msc(X)", 2, data=data.SPECTRA)
    for name, more in _Variants(
        {
            "random": {"segments": 4, "seed": 1},
            "length": {"length_seg": 4, "segment_type": "consecutive", "trace": False},
            "listed": {"segments": halves},
        }
    ).items():
        yield Case(f"validation/crossval-{name}", fit.then(pls.crossval, **more))
    for name, other in {
        "jackknife": call(pls.pcr, "y ~ stdize(X)", 1, data=ONE),
        "cppls": call(pls.cppls, "Y ~ X", 1, data=SEVERAL, lower=0.2, upper=0.8),
        "poly": call(pls.plsr, "y ~ poly(w, 2) + X", 1, data=ONE, scale=True),
    }.items():
        yield Case(
            f"validation/crossval-{name}", other.then(pls.crossval, 3, jackknife=True, seed=5)
        )
    stream = Stream(3)
    drawn = call(pls.plsr, "y ~ X", 2, data=data.LONG, validation="CV", seed=stream)
    twice = drawn.then(pls.crossval, 4, seed=stream).then(pls.crossval, 3, seed=stream)
    yield Case("validation/one-stream", twice)


def _old_sampler() -> Iterator[Case]:
    """The sampler of R before 3.6."""
    old = Stream(3, "Rounding")
    strata = [2, 1, 1, 3, 1, 2, 1, 1, 2, 1, 3]
    drawn = call(pls.plsr, "y ~ X", 3, data=data.LONG, validation="CV", segments=4, seed=old)
    for name, made in {
        "segments": call(pls.cvsegments, 23, 5, seed=old),
        "replicates": call(pls.cvsegments, 24, 4, nrep=2, seed=old),
        "strata": call(pls.cvsegments, 11, 3, stratify=strata, seed=old),
        "errors": drawn.then(pls.RMSEP),
        "crossval": drawn.then(pls.crossval, 3, seed=old).then(pls.RMSEP),
        "then-a-seed": drawn.then(pls.crossval, 3, seed=5).then(pls.RMSEP),
        "selectNcomp": drawn.then(pls.selectNcomp, nperm=19, alpha=0.2, seed=old),
    }.items():
        yield Case(f"old-sampler/{name}", made)


def _segments() -> Iterator[Case]:
    strata = [2, 1, 1, 3, 1, 2, 1, 1, 2, 1, 3]
    for kind in ("random", "consecutive", "interleaved"):
        for name, (n, more) in _Variants(
            {
                "even": (12, {"k": 4}),
                "uneven": (23, {"k": 5}),
                "length": (14, {"length_seg": 4}),
                "single": (6, {"length_seg": 1}),
                "replicates": (22, {"k": 4, "nrep": 2}),
                "strata": (11, {"k": 3, "stratify": strata}),
                "strata-listed": (9, {"k": 2, "stratify": [[8, 0, 3], [1, 2, 4, 5, 6, 7]]}),
                "strata-replicates": (22, {"k": 3, "nrep": 2, "stratify": strata}),
            }
        ).items():
            yield Case(
                f"segments/{kind}-{name}", call(pls.cvsegments, n, type=kind, seed=n, **more)
            )
    yield Case(
        "segments/refused-too-many",
        call(pls.cvsegments, 4, 5, seed=1),
        refused="Cannot split 4 rows",
    )
    yield Case(
        "segments/refused-nrep",
        call(pls.cvsegments, 9, 3, nrep=2, seed=1),
        refused="does not divide",
    )
    yield Case("segments/fac2seg", call(pls.fac2seg, pd.Categorical([*"ababcc"], [*"cab"])))
