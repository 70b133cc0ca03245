"""Generated calls on hard data, for campaigns against live R."""

from typing import Any

import numpy as np
import pandas as pd
from hypothesis import strategies as st

from clustrd_py import RRandom, pls
from clustrd_py.pls.algorithms.methods import METHODS
from parity.extend import Call, call, normal
from parity.strategies import Draw, regressions, seeds
from parity.suite.families.pls import data

_TYPES = st.sampled_from(["random", "consecutive", "interleaved"])
_VARIABLES = (
    *("a", "b.c", "`d e`", "pos", "f", "o", "s", "l", "log(pos)", "I(a^2)", "poly(a, 2)"),
    *("factor(k)", "I(a > 1)", "cbind(a, z)", "scale(z)"),
)


def _sometimes(draw: Draw, one_in: int) -> bool:
    return draw(st.integers(1, one_in)) == one_in


def _table(X: Any, Y: Any) -> pd.DataFrame:
    response = pd.DataFrame(Y, columns=[""] if Y.shape[1] == 1 else None)
    return pd.concat({"X": pd.DataFrame(X), "Y": response}, axis=1)


def _extreme(draw: Draw, X: Any, Y: Any) -> tuple[Any, Any]:
    """Units far apart, a timestamp, or two columns that all but agree."""
    stream, (n, p), X = RRandom(draw(seeds)), X.shape, X.copy()
    kind = draw(st.sampled_from(["units", "timestamp", "near columns", "responses", "all"]))
    if kind == "units":
        X *= 10.0 ** (stream.sample(13, p, True) - 7)
    elif kind == "timestamp":
        X[:, stream.positions(p, 1)[0]] = 1.7e12 + np.round(stream.runif(n, 0, 3e10))
    elif kind == "near columns":
        X[:, -1] = X[:, 0] + 10.0 ** -draw(st.integers(3, 6)) * normal(stream, n)
    elif kind == "responses":
        Y = Y * 10.0 ** (stream.sample(9, Y.shape[1], True) - 5)
    else:
        X *= 10.0 ** draw(st.sampled_from([-9, -5, 5, 9]))
    return X, Y


def _validation(draw: Draw) -> dict[str, Any]:
    if draw(st.booleans()):
        return {"validation": "LOO"}
    folds = {"segments": draw(st.integers(3, 8)), "segment_type": draw(_TYPES)}
    return {"validation": "CV", **folds}


@st.composite
def fits(
    draw: Draw,
    methods: tuple[str, ...] = tuple(METHODS),
    responses: int = 3,
    validated: bool | None = None,
    extreme: bool | None = None,
    **fixed: Any,
) -> Call:
    X, Y = draw(regressions(responses=responses))
    if _sometimes(draw, 4) if extreme is None else extreme:
        X, Y = _extreme(draw, X, Y)
    given: dict[str, Any] = {"method": draw(st.sampled_from(methods)), "seed": draw(seeds)}
    given |= {"scale": _sometimes(draw, 3), "center": not _sometimes(draw, 6)}
    if draw(st.booleans()) if validated is None else validated:
        given |= _validation(draw) | {"jackknife": _sometimes(draw, 4)}
    if given["method"].startswith("nipals") and X.shape[1] > 3 and _sometimes(draw, 3):
        stream, X = RRandom(given["seed"]), X.copy()
        X[stream.positions(len(X), 3), stream.positions(X.shape[1], 3)] = np.nan
    if given["method"].startswith("nipals") and _sometimes(draw, 4):
        Y = Y.copy()
        Y[RRandom(given["seed"]).positions(len(Y), 2), 0] = np.nan
    ncomp = draw(st.integers(1, min(X.shape[1], 5)))
    return call(pls.mvr, "Y ~ X", ncomp, data=_table(X, Y), **given | fixed)


@st.composite
def canonical_fits(draw: Draw) -> Call:
    n, p, m = draw(st.integers(12, 40)), draw(st.integers(7, 30)), draw(st.integers(1, 3))
    table = data.table(draw(seeds), n, p, m)
    given: dict[str, Any] = {"seed": draw(seeds), "scale": _sometimes(draw, 5)}
    if draw(st.booleans()):
        ends = st.lists(st.sampled_from([0, 0.1, 0.3, 0.5, 0.7, 0.9, 1]), min_size=2, max_size=2)
        given["lower"], given["upper"] = sorted(draw(ends))
        given["trunc_pow"] = _sometimes(draw, 3)
    given |= {"Y_add": "Z"} if _sometimes(draw, 3) else {}
    given |= {"weights": table["w"].to_numpy()} if _sometimes(draw, 3) else {}
    given |= _validation(draw) if _sometimes(draw, 4) else {}
    return call(
        pls.cppls, f"{'Y' if m > 1 else 'y'} ~ X", draw(st.integers(1, 3)), data=table, **given
    )


def _new_rows(draw: Draw, fit: Call) -> pd.DataFrame:
    table = fit.kwargs["data"].dropna()
    return table.iloc[: draw(st.integers(1, 6))].reset_index(drop=True) * 1.25


def _numbers(draw: Draw, fit: Call) -> list[int]:
    return draw(st.lists(st.integers(1, fit.args[1]), min_size=1, max_size=3, unique=True))


@st.composite
def predictions(draw: Draw) -> Call:
    fit = draw(fits(validated=False))
    given = {draw(st.sampled_from(["ncomp", "comps"])): _numbers(draw, fit)}
    if _sometimes(draw, 4):
        return fit.then("coef", intercept=draw(st.booleans()), **given)
    return fit.then("predict", _new_rows(draw, fit) if draw(st.booleans()) else None, **given)


@st.composite
def errors(draw: Draw) -> Call:
    fit = draw(fits())
    given: dict[str, Any] = {"estimate": "all", "intercept": draw(st.booleans())}
    given |= {"newdata": _new_rows(draw, fit)} if draw(st.booleans()) else {}
    given |= {"ncomp": _numbers(draw, fit)} if _sometimes(draw, 3) else {}
    return fit.then(draw(st.sampled_from([pls.MSEP, pls.RMSEP, pls.R2])), **given)


@st.composite
def selections(draw: Draw) -> Call:
    fit = draw(fits(("kernelpls", "svdpc", "simpls"), responses=1, validated=True))
    method = draw(st.sampled_from(["randomization", "onesigma"]))
    alpha = draw(st.sampled_from([0.01, 0.1, 0.3]))
    return fit.then(pls.selectNcomp, method, 99, alpha, seed=draw(seeds))


@st.composite
def jackknives(draw: Draw) -> Call:
    fit = draw(fits(validated=True, jackknife=True))
    given = {"ncomp": _numbers(draw, fit), "use_mean": draw(st.booleans())}
    if draw(st.booleans()):
        return fit.then(pls.jack_test, **given)
    return fit.then(pls.var_jack, covariance=draw(st.booleans()), **given)


@st.composite
def scorings(draw: Draw) -> Call:
    fit = draw(fits(("kernelpls", "svdpc", "oscorespls")))
    return fit.then(pls.scores, "all", _new_rows(draw, fit))


@st.composite
def summaries(draw: Draw) -> Call:
    fit = draw(fits(("kernelpls", "svdpc"), validated=False))
    return fit.then("summary", digits=draw(st.integers(2, 6)))


@st.composite
def relearned(draw: Draw) -> Call:
    table = data.spectra(draw(seeds), draw(st.integers(12, 30)), draw(st.integers(7, 30)))
    formula = draw(st.sampled_from(["y ~ msc(X)", "y ~ stdize(X)", "y ~ X + poly(w, 1)", "y ~ X"]))
    method = draw(st.sampled_from(["kernelpls", "simpls", "svdpc", "cppls"]))
    fit = call(pls.mvr, formula, draw(st.integers(1, 3)), data=table, method=method)
    return fit.then(pls.crossval, draw(st.integers(2, 10)), draw(_TYPES), seed=draw(seeds))


@st.composite
def designs(draw: Draw) -> Call:
    def crossed(parts: st.SearchStrategy[str]) -> st.SearchStrategy[str]:
        operators = st.sampled_from([" + ", " + ", ":", " * ", "/", " - "])
        joined = st.tuples(parts, operators, parts).map("".join)
        return joined | joined.map("({})".format) | joined.map("({})^2".format)

    right = draw(st.recursive(st.sampled_from(_VARIABLES), crossed, max_leaves=5))
    formula = f"y ~ {right} + k - 1" if _sometimes(draw, 4) else f"y ~ {right} + k"
    return call(pls.plsr, formula, 1, data=data.mixed(draw(seeds), 20)).then("model_matrix")


@st.composite
def segmentations(draw: Draw) -> Call:
    groups, nrep = draw(st.integers(2, 40)), draw(st.sampled_from([1, 1, 2, 3]))
    given: dict[str, Any] = {"nrep": nrep, "type": draw(_TYPES), "seed": draw(seeds)}
    if _sometimes(draw, 3):
        given["length_seg"] = nrep * draw(st.integers(1, groups - 1))
    else:
        given["k"] = draw(st.integers(2, groups))
        if draw(st.booleans()):
            given["stratify"] = RRandom(given["seed"]).sample(4, groups, True).tolist()
    return call(pls.cvsegments, groups * nrep, **given)


STRATEGIES = {
    "mvr": fits(),
    "mvr.extreme": fits(extreme=True),
    "plsr": fits(("kernelpls",)),
    "cppls": canonical_fits(),
    "predict.mvr": predictions(),
    "MSEP": errors(),
    "selectNcomp": selections(),
    "jack_test": jackknives(),
    "scores": scorings(),
    "summary.mvr": summaries(),
    "crossval": relearned(),
    "model_matrix": designs(),
    "cvsegments": segmentations(),
}
