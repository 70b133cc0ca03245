"""Cases for what is done with a model: predictions, errors, inference, extraction and text."""

from collections.abc import Iterator
from typing import Any

from clustrd_py import pls
from parity.extend import Call, Case, call
from parity.suite.families.pls import data
from parity.suite.families.pls.data import NEW_ONE, NEW_SEVERAL, ONE, SEVERAL, matrix, with_gaps

_ONE = call(pls.plsr, "y ~ X", 3, data=ONE, validation="LOO", jackknife=True)
_SEVERAL = call(
    pls.plsr,
    "Y ~ X",
    3,
    data=SEVERAL,
    scale=True,
    validation="CV",
    segments=4,
    jackknife=True,
    seed=1,
)
_PLAIN = call(pls.pcr, "y ~ X", 3, data=ONE)
_EXCLUDED = call(pls.plsr, "y ~ X", 2, data=with_gaps(ONE, (2, 1), (7, 4)), na_action="na.exclude")
_GAPPY = with_gaps(NEW_ONE, (1, 2))


def cases() -> Iterator[Case]:
    groups = {
        "predict": _predictions(),
        "errors": _errors(),
        "inference": _inference(),
        "extract": _extraction(),
        "text": _text(),
        "other": _other(),
    }
    for group, calls in groups.items():
        yield from (Case(f"{group}/{name}", made) for name, made in calls.items())
    logged = call(pls.plsr, "y ~ log(X + 20)", 2, data=ONE)
    yield Case("predict/P59", logged.then("predict", matrix(NEW_ONE, "X")), refused="bare matrix")
    fewer = NEW_ONE.map("x1 renamed", lambda table: table.rename(columns={"x1": "z"}))
    yield Case("predict/P40", _ONE.then("predict", fewer), refused="x1")
    renamed = data.NEW_MIXED.map(
        "levels renamed", lambda table: table.assign(f=table.f.cat.rename_categories([*"vux"]))
    )
    by_level = call(pls.plsr, "y ~ a + f", 2, data=data.MIXED)
    yield Case("predict/P41", by_level.then("predict", renamed), refused="levels that it lacked")
    single = _SEVERAL.then("coef", comps=[3, 1], intercept=True)
    yield Case("predict/P60", single, refused="has no intercept")
    for function in (pls.MSEP, pls.RMSEP, pls.R2):
        made = _ONE.then(function, comps=2)
        yield Case(
            f"errors/{function.__name__}-comps-validated",
            made,
            refused="comps cannot be cross-validated",
        )


def _predictions() -> dict[str, Call]:
    return {
        "all": _ONE.then("predict", NEW_ONE),
        "sizes": _SEVERAL.then("predict", NEW_SEVERAL, ncomp=[3, 1]),
        "comps": _SEVERAL.then("predict", NEW_SEVERAL, comps=[1, 3]),
        "matrix": _SEVERAL.then("predict", matrix(NEW_SEVERAL, "X"), ncomp=2),
        "scores": _ONE.then("predict", NEW_ONE, type="scores", comps=[2, 3]),
        "training": _SEVERAL.then("predict", ncomp=2),
        "training-comps": _SEVERAL.then("predict", comps=2),
        "training-scores": _PLAIN.then("predict", type="score"),
        "gap": _ONE.then("predict", _GAPPY),
        "gap-omitted": _ONE.then("predict", _GAPPY, na_action="na.omit"),
        "excluded": _EXCLUDED.then("predict"),
        "excluded-comps": _EXCLUDED.then("predict", comps=[1, 2]),
        "excluded-scores": _EXCLUDED.then("predict", type="scores"),
        "fitted": _EXCLUDED.then("fitted"),
        "residuals": _EXCLUDED.then("residuals"),
        "coef": _ONE.then("coef"),
        "coef-intercept": _SEVERAL.then("coef", ncomp=[1, 3], intercept=True),
        "coef-comps": _SEVERAL.then("coef", comps=[3, 1]),
    }


def _errors() -> dict[str, Call]:
    ways: dict[str, tuple[Call, dict[str, Any]]] = {
        "validated": (_SEVERAL, {}),
        "training": (_EXCLUDED, {}),
        "test": (_ONE, {"newdata": _GAPPY}),
        "all": (_SEVERAL, {"estimate": "all", "newdata": NEW_SEVERAL, "ncomp": [1, 3]}),
        "no-intercept": (_ONE, {"estimate": ["CV", "tr"], "intercept": False, "se": False}),
        "comps": (_SEVERAL, {"estimate": "all", "newdata": NEW_SEVERAL, "comps": [1, 3]}),
        "comps-intercept": (_PLAIN, {"comps": 2, "intercept": True}),
        "one-row": (_ONE, {"newdata": data.rows(NEW_ONE, 0, 1)}),
    }
    calls = {
        f"{function.__name__}-{name}": fit.then(function, **given)
        for function in (pls.MSEP, pls.RMSEP, pls.R2)
        for name, (fit, given) in ways.items()
    }
    direct = call(pls.mvr, "y ~ X", 2, data=ONE, validation="LOO", method="oscorespls")
    sums = {"newdata": NEW_SEVERAL, "ncomp": [2, 3], "intercept": False, "se": False}
    return calls | {
        "adjCV-alone": _ONE.then(pls.MSEP, "adjCV", intercept=False),
        "mvrValstats": _SEVERAL.then(pls.mvrValstats, ["train", "CV", "test"], **sums),
        "mvrValstats-comps": _ONE.then(pls.mvrValstats, "train", comps=[1, 2]),
        "table": direct.then(pls.RMSEP).then("as_data_frame"),
        "table-named": direct.then(pls.R2).then("as_data_frame", [*"abc"], False, shortAlgs=False),
    }


def _inference() -> dict[str, Call]:
    long = call(pls.plsr, "y ~ X", data=data.LONG, validation="CV", seed=2)
    return {
        "var_jack": _ONE.then(pls.var_jack),
        "var_jack-own-centre": _SEVERAL.then(pls.var_jack, ncomp=[1, 2], use_mean=False),
        "covariance": _ONE.then(pls.var_jack, ncomp=[2, 3], covariance=True),
        "covariance-several": _SEVERAL.then(pls.var_jack, 2, True),
        "jack_test": _ONE.then(pls.jack_test),
        "jack_test-several": _SEVERAL.then(pls.jack_test, ncomp=[1, 2], use_mean=False),
        "vcov": _PLAIN.then("vcov", 2),
        "vcov-default": call(pls.pcr, "y ~ X", data=ONE, center=False, scale=True).then("vcov"),
        "onesigma": long.then(pls.selectNcomp, "onesigma"),
        "onesigma-limited": long.then(pls.selectNcomp, "onesigma", ncomp=1),
        **{f"randomization-{seed}": long.then(pls.selectNcomp, seed=seed) for seed in (1, 2)},
        **{
            f"randomization-{alpha}": long.then(pls.selectNcomp, nperm=19, alpha=alpha, seed=3)
            for alpha in (0.05, 0.2, 0.5)
        },
    }


def _extraction() -> dict[str, Call]:
    unvalidated = call(pls.plsr, "y ~ X", 3, data=ONE, validation="LOO")
    return {
        "scores": _SEVERAL.then(pls.scores),
        "scores-test": _ONE.then(pls.scores, newdata=NEW_ONE),
        "scores-CV": unvalidated.then(pls.scores, "CV"),
        "scores-all": unvalidated.then(pls.scores, "all", NEW_ONE),
        "loadings": _PLAIN.then(pls.loadings),
        "loading_weights": _ONE.then(pls.loading_weights),
        "Yscores": _SEVERAL.then(pls.Yscores),
        "Yloadings": _SEVERAL.then(pls.Yloadings),
        "explvar": _SEVERAL.then(pls.explvar),
        "explvar-of-loadings": _ONE.then(pls.loadings).then(pls.explvar),
        "respnames": _SEVERAL.then(pls.respnames),
        "prednames": _ONE.then(pls.prednames, intercept=True),
        "compnames": _ONE.then(pls.compnames),
        "compnames-shares": _ONE.then(pls.compnames, explvar=True),
        "compnames-chosen": _PLAIN.then(pls.scores).then(pls.compnames, [2, 1], True),
    }


def _text() -> dict[str, Call]:
    return {
        "summary": _ONE.then("summary"),
        "summary-several": _SEVERAL.then("summary", digits=3, print_gap=3),
        "summary-validation": _SEVERAL.then("summary", "validation"),
        "summary-dropped": _EXCLUDED.then("summary"),
        "model": _SEVERAL.then("print"),
        "pcr": _PLAIN.then("print"),
        "errors": _SEVERAL.then(pls.MSEP).then("print"),
        "jack_test": _SEVERAL.then(pls.jack_test, [1, 2]).then("print"),
        "errors-layout": _ONE.then(pls.RMSEP).then("print", digits=6, print_gap=1),
        "errors-one-estimate": _SEVERAL.then(pls.RMSEP, "CV").then("print"),
        "errors-one-size": _ONE.then(pls.RMSEP, ncomp=2, intercept=False).then("print"),
        "errors-one-value": _PLAIN.then(pls.R2, ncomp=2, intercept=False).then("print"),
        "errors-wrapped": _ONE.then(pls.MSEP, "CV").then("print", digits=6, print_gap=14),
        "jack_test-without-p": _ONE.then(pls.jack_test).then("print", P_values=False),
        "jack_test-one": _ONE.then(pls.jack_test).then("print"),
    }


def _other() -> dict[str, Call]:
    X, new = matrix(data.SPECTRA, "X"), matrix(data.NEW_SPECTRA, "X")
    ramp = [1.0, 2, 4, 3, 5, 8, 6]
    fit = call(pls.plsr, "y ~ a + pos", 1, data=data.MIXED)
    return {
        "msc": call(pls.msc, X),
        "msc-reference": call(pls.msc, X, ramp),
        "msc-new": call(pls.msc, X).then("predict", new),
        "stdize": call(pls.stdize, X),
        "stdize-uncentred": call(pls.stdize, X, center=False),
        "stdize-given": call(pls.stdize, X, ramp, ramp[::-1]),
        "stdize-new": call(pls.stdize, X, scale=False).then("predict", new),
        "codes": call(pls.plsr, "y ~ a + scale(as.numeric(f))", 2, data=data.MIXED).then(
            "predict", data.NEW_MIXED
        ),
        "update": fit.then("update", ncomp=2, subset="k > 0"),
        "update-formula": fit.then("update", "z ~ . + f - a"),
        "options": call("pls_options"),
        "options-one": call("pls_options", "pcralg"),
        "options-set": call("pls_options", plsralg="simpls", X_tol=1e-9),
        "options-method": call("with_options", {"mvralg": "svdpc"}, "y ~ X", 2, ONE),
        "options-w_tol": call("with_options", {"mvralg": "cppls", "w_tol": 0.05}, "y ~ X", 2, ONE),
    }
