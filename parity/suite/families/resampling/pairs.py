"""Each function from a formula onwards, paired with R's. ``model`` holds options of the fit."""

from typing import Any

import numpy as np
import pandas as pd

from clustrd_py import pls
from clustrd_py.fields import fields_of
from parity.extend import Formula, port

_FORMULA = {"formula": Formula}
_OF_LOOPS: dict[str, Any] = {"package": "pls", "source": "loops.R", "arguments": _FORMULA}


def _fit(formula: str, ncomp: int, data: pd.DataFrame, model: dict[str, Any]) -> pls.Mvr:
    classifies = formula.startswith("class")
    return (pls.plsda if classifies else pls.mvr)(formula, ncomp, data=data, **model)


def _resample(
    formula: str, ncomp: int, data: Any, model: Any, times: int, *, seed: int, **options: Any
) -> dict[str, Any]:
    result = pls.resample(_fit(formula, ncomp, data, model), times, seed=seed, **options)
    found = {name: getattr(result, name) for name in ("counts", "PRESS", "vip")}
    found |= {"coefficients": result.coef(intercept=True), "predictions": result.predictions(data)}
    return {name: np.asarray(values) for name, values in found.items()}


def _permutation_test(
    formula: str, ncomp: int, data: Any, model: Any, nperm: int, *, seed: int, **options: Any
) -> dict[str, Any]:
    test = pls.permutation_test(_fit(formula, ncomp, data, model), nperm, seed=seed, **options)
    return {"observed": test.observed, "permuted": test.permuted.to_numpy(), "pvalue": test.pvalue}


def _double_cv(
    formula: str, ncomp: int, data: Any, model: Any, repl: int, *, seed: int, **options: Any
) -> dict[str, Any]:
    result = pls.double_cv(_fit(formula, ncomp, data, model), repl, seed=seed, **options)
    return {name: getattr(result, name) for name, x in fields_of(pls.DoubleCV).items() if x.in_r}


def _choices(
    formula: str, ncomp: int, data: Any, model: Any, repl: int, *, seed: int, **options: Any
) -> dict[str, Any]:
    found = _double_cv(formula, ncomp, data, model, repl, seed=seed, **options)
    return {name: np.asarray(found[name]) for name in ("predopt", "optcomp")}


def _plsda(data: Any, new: Any, ncomp: int, *, seed: int, **options: Any) -> dict[str, Any]:
    fit, sizes = pls.plsda("class ~ X", ncomp, data, seed=seed, **options), range(1, ncomp + 1)
    found = {
        "obsLevels": fit.obsLevels,
        "coefficients": fit.coefficients.to_numpy(),
        "class": fit.predict(new).astype(str).tolist(),
        "prob": fit.predict(new, sizes, "prob", drop=False).to_numpy(),
        "raw": fit.predict(new, type="raw", drop=False).to_numpy(),
        "confusion": fit.confusion(new).to_numpy(),
    }
    rates = fit.error_rate(new)
    return found | {f"error_{name}": rates[name].to_numpy() for name in rates}


resample = port(_resample, "resample_loop", name="resample", **_OF_LOOPS)
permutation_test = port(_permutation_test, "permutation_loop", name="permutation_test", **_OF_LOOPS)
double_loop = port(_choices, "double_loop", name="double_cv_by_loop", **_OF_LOOPS)
double_cv = port(
    _double_cv,
    """function(formula, ncomp, data, model, repl, ...) {
      environment(formula) <- asNamespace("pls")  # for msc
      model <- modifyList(list(method = "kernelpls"), model)
      given <- c(list(formula, ncomp, data, repl = repl, ...), model)
      capture.output(result <- do.call(chemometrics::mvr_dcv, given))
      rm("mf", envir = globalenv())  # which it leaves there
      result$SEPfinal <- unname(result$SEPfinal)
      result
    }""",
    package="chemometrics",
    arguments={
        "formula": Formula,
        "segment0_type": "segment0.type",
        "segment_type": "segment.type",
        "length_seg0": "length.seg0",
        "as_r": None,
    },
    name="double_cv",
)
plsda = port(
    _plsda,
    """function(data, new, ncomp, ...) {
      fit <- caret::plsda(data$X, data$class, ncomp, ...)
      by_size <- function(x, truth) sapply(seq_len(ncomp), function(a) {
        mean(predict(fit, x, ncomp = a) != truth)
      })
      wrong <- function(pred) mean(max.col(pred, "first") != as.integer(data$class))
      list(
        obsLevels = fit$obsLevels,
        coefficients = unname(fit$coefficients),
        class = as.character(predict(fit, new$X)),
        prob = unname(predict(fit, new$X, seq_len(ncomp), type = "prob")),
        raw = unname(predict(fit, new$X, type = "raw")),
        confusion = unname(unclass(caret::confusionMatrix(predict(fit, new$X), new$class)$table)),
        error_train = by_size(data$X, data$class),
        error_CV = if (!is.null(fit$validation)) unname(apply(fit$validation$pred, 3, wrong)),
        error_test = by_size(new$X, new$class)
      )
    }""",
    package="caret",
    arguments={"segment_type": "segment.type"},
    name="plsda",
)
