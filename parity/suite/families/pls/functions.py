"""How each function of pls is put to R."""

import contextlib
import io
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from clustrd_py import pls
from clustrd_py.display import Summary
from clustrd_py.pls.algorithms.methods import METHODS
from clustrd_py.pls.formula.rows import gap_policy
from clustrd_py.pls.validation.segments import TYPES
from clustrd_py.rbase import syntax
from parity.extend import Formula, Function, Symbol, as_matrix, from_one, one_of
from parity.references.pls import REFERENCES
from parity.suite.families.pls import judgement, views


def _expression(otherwise: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """Text is an expression on the data's columns."""

    def convert(value: Any) -> Any:
        if not isinstance(value, str):
            return otherwise(value)
        node = syntax.parse(value)
        return Symbol(node.name) if isinstance(node, syntax.Symbol) else Formula(value)

    return convert


def _matrix(value: Any) -> Any:
    return as_matrix(value) if np.ndim(value) == 2 else value


def _lists_from_one(value: Any) -> Any:
    return from_one(value) if isinstance(value, list | tuple) and np.ndim(value[0]) else value


def _na_action(value: str) -> str:
    return f"na.{gap_policy(value, 'omit')}"


_MODEL_ARGUMENTS = {
    "formula": Formula,
    "subset": _expression(from_one),
    "Y_add": _expression(_matrix),
    "weights": _expression(np.asarray),
    "na_action": _na_action,
    "segments": _lists_from_one,
    "method": one_of(*METHODS, "model.frame"),
    "validation": one_of("none", "CV", "LOO"),
    "segment_type": one_of(*TYPES),
}
_MODEL_LEFT_OUT = {
    "fit_time": "A timing.",
    **dict.fromkeys(("validation.intercepts", "validation.scales"), "R has no such field."),
    "model": "The cases of model_frame compare it.",
    "x@*": "R's notes on how it coded the factors.",
}
# Fields that older releases lack.
_SINCE = {"nobj": "2.9-0", "nobjOrig": "2.9-0", "center": "2.8-1"}


def _function(name: str, *args: Any, **how: Any) -> Function:
    return Function(name, *args, reference=REFERENCES[name], reruns=judgement.reruns, **how)


_compared = partial(
    _function, tolerances={"*": "regression"}, align=judgement.align, explain=judgement.explain
)
_model = partial(
    _compared,
    seed="set.seed",
    align=judgement.align_model,
    to_r=_MODEL_ARGUMENTS,
    view=views.fit,
    not_compared=_MODEL_LEFT_OUT,
    since=_SINCE,
    publishable=("Xvar", "Xtotvar", "ncomp", "validation.PRESS", "validation.adj", "gammas"),
)
_algorithm = partial(
    _compared,
    to_r={"X": as_matrix, "Y": _matrix, "Y_add": _matrix},
    view=views.fit,
    publishable=("Xvar", "Xtotvar"),
)
_ESTIMATES = {"estimate": one_of("all", "train", "CV", "adjCV", "test")}
_statistic = partial(_compared, to_r=_ESTIMATES, publishable=("val", "comps"))
# R's own code for a method that Python writes as repr() or as a with block.
_PRINTED = """function(object, ...) {
  shown <- capture.output(%s)
  shown <- head(shown, match("Call:", shown, length(shown) + 1) - 1)
  scan(text = gsub("[\\u2018\\u2019']", "", shown), what = "", quote = "", quiet = TRUE)
}"""
_WITH_OPTIONS = "function(settings, ...) { pls.options(settings); mvr(...)$coefficients }"


def printed(object: Any, **layout: Any) -> Summary:
    with contextlib.redirect_stdout(io.StringIO()) as shown:
        object.print(**layout) if layout else print(object)
    return Summary((shown.getvalue(),))


def options_set(*wanted: Any, **changes: Any) -> dict[str, Any]:
    """``pls_options``, undone afterwards, as the R worker undoes its own."""
    with pls.pls_options(*wanted, **changes) as settings:
        return dict(settings)


def with_options(settings: dict[str, Any], formula: str, ncomp: int, data: Any) -> Any:
    with pls.pls_options(settings):
        return pls.mvr(formula, ncomp, data=data).coefficients


def _with_r_names(settings: Any) -> Any:
    if not isinstance(settings, dict):
        return settings
    return {name.replace("_", "."): value for name, value in settings.items()}


FUNCTIONS = [
    *(
        _model(function.__name__, function)
        for function in (pls.mvr, pls.plsr, pls.pcr, pls.cppls, pls.nipals, pls.nipalspcr)
    ),
    _model("crossval", pls.crossval),
    _model("update", parameters=["object", "formula"]),
    *(
        _algorithm(name, getattr(pls, name))
        for name in pls.__all__
        if name.endswith("_fit") and name.islower()
    ),
    _compared(
        "cvsegments",
        pls.cvsegments,
        seed="set.seed",
        to_r={"stratify": _lists_from_one, "type": one_of(*TYPES)},
        view=views.segments,
        tolerances={"*": "exact"},
    ),
    _compared("fac2seg", pls.fac2seg, view=partial(views.segments, with_type=False)),
    *(_statistic(function.__name__, function) for function in (pls.MSEP, pls.RMSEP, pls.R2)),
    _compared("mvrValstats", pls.mvrValstats),
    _compared("as_data_frame", parameters=["x", "row_names", "optional", "shortAlgs"]),
    _compared("selectNcomp", pls.selectNcomp, seed="set.seed", publishable=("value",)),
    _compared("var_jack", pls.var_jack),
    _compared("jack_test", pls.jack_test),
    _compared("vcov", parameters=["object", "ncomp"]),
    _compared("coef", parameters=["object", "ncomp", "comps", "intercept"]),
    _compared(
        "predict",
        parameters=["object", "newdata", "ncomp", "comps", "type", "na_action"],
        to_r={"na_action": _na_action},
        view=views.transformed,
    ),
    _compared("fitted"),
    _compared("residuals", pls.Mvr.resid, parameters=["object"]),
    _compared(
        "model_frame",
        r="function(object) c(model.frame(object))",
        view=views.model_frame,
        not_compared={"*@*": "What a transform learned, which the cases of predict test."},
    ),
    _compared("model_matrix", not_compared={"value@*": _MODEL_LEFT_OUT["x@*"]}),
    _compared("scores", pls.scores, view=views.with_shares),
    _compared("loadings", pls.loadings, view=views.with_shares),
    *(
        _compared(function.__name__, function, r=function.__name__.replace("_", "."))
        for function in (pls.loading_weights, pls.Yscores, pls.Yloadings)
    ),
    *(
        _compared(function.__name__, function, publishable=("value",))
        for function in (pls.explvar, pls.respnames, pls.prednames, pls.compnames)
    ),
    _compared("msc", pls.msc, to_r={"X": as_matrix}, view=views.transformed),
    _compared("stdize", pls.stdize, to_r={"x": as_matrix}, view=views.transformed),
    _compared(
        "summary",
        r=_PRINTED % "summary(object, ...)",
        parameters=["object", "what", "digits", "print_gap"],
        view=views.words,
        publishable=("value",),
    ),
    _function(
        "print",
        printed,
        r=_PRINTED % "print(object, ...)",
        view=views.words,
        align=judgement.align_printed,
    ),
    _function("pls_options", options_set, parameters=["wanted"], to_r={"wanted": _with_r_names}),
    _compared(
        "with_options",
        with_options,
        r=_WITH_OPTIONS,
        to_r={"formula": Formula, "settings": _with_r_names},
    ),
]
