"""The register entries that touch a call although its result cannot say so: mostly R's crashes."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from clustrd_py import pls
from clustrd_py.pls.algorithms.bounds import PROMISED
from clustrd_py.pls.algorithms.problem import EPS
from clustrd_py.pls.formula.syntax import Call, Node
from clustrd_py.pls.formula.terms import sides
from parity.extend import Run
from parity.families.pls.chains import method_of, model_of

_DRIFTING = {"simpls": "P45", "widekernelpls": "P55"}
# The drift is about the machine epsilon times this ratio.
_DRIFTS_FROM = 1e7
_LEARNERS = ("msc", "stdize")
# Words of R's message, the functions that it comes from, and the entry.
_CRASHES = (
    ("singular", ("nipals", "nipals_fit", "mvr", "plsr"), "P11"),
    ("not found", ("MSEP", "RMSEP", "R2", "mvrValstats"), "P19"),
    ("dimnames", ("crossval",), "P25"),
    ("not found", ("crossval",), "P26"),
    ("non-conformable", ("crossval",), "P26"),
    ("non-conformable", ("selectNcomp",), "P34"),
    ("dim", ("var_jack", "jack_test"), "P37"),
    ("rows", ("as_data_frame",), "P38"),
    ("unused argument", ("predict", "scores"), "P43"),
    ("length zero", ("summary",), "P47"),
)


def entries(run: Run, r_error: str | None) -> Iterator[str]:
    name, given = run.function.name, run.arguments
    for words, functions, id_ in _CRASHES:
        if r_error and words in r_error and name in functions:
            yield id_
    if (
        r_error
        and "rank 0" not in r_error
        and name == "cppls"
        and ("weights" in given or "Y_add" in given)
    ):
        yield "P27"
    if r_error and "rank 0" in r_error and given.get("trunc_pow"):
        yield "P56"
    if "leaves no predictor" in str(run.error) and "weights" in given:
        yield "P13"  # other spreads, and so another truncation
    if r_error and name == "cvsegments" and given.get("stratify") is not None:
        yield "P23"
    if name == "scores" and isinstance(run.result, dict):
        for table in run.result.values():
            yield from table.attrs.get("differs_from_r", ())
    if method_of(run) in _DRIFTING and _has_tiny_components(model_of(run)):
        yield _DRIFTING[method_of(run)]
    if _spans_too_many_digits(model_of(run)):
        yield "P61"
    model = given.get("object")
    if isinstance(model, pls.Mvr):
        yield from _of_model(name, given, model, r_error)
    if name == "as_data_frame" and min(given["x"].val.shape[:2]) > 1:
        yield "P39"


def _of_model(name: str, given: Any, model: pls.Mvr, r_error: str | None) -> Iterator[str]:
    arguments = model.call.arguments
    refits = name in ("update", "crossval") or (name == "scores" and "estimate" in given)
    if refits and model.call.function == "nipalspcr" and "method" not in arguments:
        yield "P8"
    if r_error and name == "scores" and model.validation is not None:
        yield "P31"
    newdata = given.get("newdata")
    # With comps, R predicts the training rows as if they were new.
    as_new = newdata is not None or (name == "predict" and given.get("comps") is not None)
    fills_gaps = as_new and model.method.startswith("nipals")
    if fills_gaps and np.isnan(model.model_matrix(newdata)).any(axis=None):
        yield "P3"
    if newdata is not None and _relearned_by_r(sides(arguments["formula"])[1], outermost=True):
        yield "P42"
    if name in ("predict", "model_matrix") and arguments.get("x") and model.scale is not None:
        yield "P18"
    if name == "selectNcomp" and model.na_action is not None and len(model.fitted()) > model.nobj:
        yield "P35"
    if name == "summary" and model.nobj + _dropped(model) < model.nobjOrig:
        yield "P46"


def _has_tiny_components(model: Any) -> bool:
    """R leaves rounding error of the first component in the rest, where small ones magnify it."""
    if not isinstance(model, pls.Fit):
        return False
    x_sizes = model.Xvar.to_numpy()
    y_sizes = (np.square(model.Yloadings).sum() * np.square(model.scores).sum()).to_numpy()
    products = (x_sizes * y_sizes)[x_sizes > 0]
    return bool(len(products) and products.max() > _DRIFTS_FROM * products.min())


def _spans_too_many_digits(model: Any) -> bool:
    """Then R's weights and loadings hold rounding error, even where its coefficients do not."""
    if not isinstance(model, pls.Fit):
        return False
    sizes = model.Xvar[model.Xvar > 0]
    return bool(EPS * sizes.max() > PROMISED * sizes.min())


def _dropped(model: pls.Mvr) -> int:
    return 0 if model.na_action is None else len(model.na_action)


def _relearned_by_r(node: Node, outermost: bool) -> bool:
    """R remembers a transform only where it is a whole variable, and called by its bare name."""
    if not isinstance(node, Call):
        return False
    if node.function.rpartition("::")[2] in _LEARNERS and not (
        outermost and node.function in _LEARNERS
    ):
        return True
    between_terms = outermost and node.function in "+-*/:^("
    return any(_relearned_by_r(argument, between_terms) for argument in node.arguments)
