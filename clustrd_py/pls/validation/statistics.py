"""R's ``MSEP``, ``RMSEP``, ``R2`` and ``mvrValstats``."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from clustrd_py import labels
from clustrd_py.arguments import choice, flag
from clustrd_py.differences import in_order
from clustrd_py.errors import ArgumentError, ArgumentTypeError, DataError, warn
from clustrd_py.pls import prediction
from clustrd_py.pls.algorithms.problem import Array, column_moments
from clustrd_py.pls.labels import INTERCEPT, model_labels
from clustrd_py.pls.model import Mvr, fitted_model
from clustrd_py.pls.validation.values import MvrVal
from clustrd_py.tables import as_pandas

if TYPE_CHECKING:
    from xarray import DataArray

_ESTIMATES = ("train", "CV", "test")
_WITH_ADJUSTED = ("train", "CV", "adjCV", "test")


@dataclass(frozen=True, eq=False)
class ValStats:
    """Sums of squares. ``nobj`` is a table if gaps leave the responses with different counts."""

    SSE: "DataArray"
    SST: pd.DataFrame
    nobj: pd.Series | pd.DataFrame
    comps: tuple[int, ...]
    cumulative: bool
    differs_from_r: tuple[str, ...]


def mvrValstats(
    object: Mvr,
    estimate: Any,
    newdata: Any = None,
    ncomp: Any = None,
    comps: Any = None,
    intercept: bool | None = None,
    se: bool = False,
) -> ValStats:
    """The sums of squares behind ``MSEP`` and ``R2``."""
    sums = _Sums(object, estimate, newdata, ncomp, comps, intercept, se, _ESTIMATES)
    names, responses = sums.estimates, sums.model.dimnames.response
    same = (sums.counts == sums.counts[:, :1]).all()
    counts = sums.counts.astype(np.intp)
    return ValStats(
        labels.cube(sums.errors, estimate=names, response=responses, model=sums.models),
        labels.table(sums.totals, names, responses),
        labels.vector(counts[:, 0], names) if same else labels.table(counts, names, responses),
        sums.comps,
        sums.cumulative,
        sums.differences,
    )


def MSEP(
    object: Mvr,
    estimate: Any = None,
    newdata: Any = None,
    ncomp: Any = None,
    comps: Any = None,
    intercept: bool | None = None,
    se: bool = False,
) -> MvrVal:
    """Mean squared error of prediction, as ``.val``: estimate x response x model.

    ``estimate`` is "train", "CV", "adjCV", "test", a list of those, or "all". It defaults to
    the test set if there is ``newdata``, else to cross-validation, else to the training rows.
    ``ncomp`` gives model sizes; ``comps`` instead gives the components of one model.
    """
    sums = _Sums(object, estimate, newdata, ncomp, comps, intercept, se, _WITH_ADJUSTED)
    return sums.as_result("MSEP", sums.errors / sums.counts[..., None])


def RMSEP(
    object: Mvr,
    estimate: Any = None,
    newdata: Any = None,
    ncomp: Any = None,
    comps: Any = None,
    intercept: bool | None = None,
    se: bool = False,
) -> MvrVal:
    """The root of ``MSEP``. An adjusted estimate can be negative, and its root is then NaN."""
    sums = _Sums(object, estimate, newdata, ncomp, comps, intercept, se, _WITH_ADJUSTED)
    with np.errstate(invalid="ignore"):
        return sums.as_result("RMSEP", np.sqrt(sums.errors / sums.counts[..., None]))


def R2(
    object: Mvr,
    estimate: Any = None,
    newdata: Any = None,
    ncomp: Any = None,
    comps: Any = None,
    intercept: bool | None = None,
    se: bool = False,
) -> MvrVal:
    """1 - SSE / SST, with SST about the mean of the rows being scored. See ``MSEP``."""
    sums = _Sums(object, estimate, newdata, ncomp, comps, intercept, se, _ESTIMATES)
    with np.errstate(invalid="ignore", divide="ignore"):
        return sums.as_result("R2", 1 - sums.errors / sums.totals[..., None])


def chosen_estimates(estimate: Any, allowed: tuple[str, ...], possible: list[str]) -> list[str]:
    """One or several of ``allowed``, where "all" stands for those that are ``possible``."""
    if isinstance(as_pandas(estimate), pd.DataFrame | dict):
        raise ArgumentTypeError("The second argument is estimate. Pass a test set as newdata=...")
    asked = list(estimate) if isinstance(estimate, list | tuple) and estimate else [estimate]
    names = [choice("estimate", name, ("all", *allowed)) for name in asked]
    if "all" in names:
        return [name for name in allowed if name in possible]
    if "test" in names and "test" not in possible:
        raise ArgumentError("estimate='test' needs newdata.")
    return list(dict.fromkeys(names))


class _Sums:
    """``errors`` is estimate x response x model; ``totals`` and ``counts`` lack the last axis."""

    def __init__(
        self,
        object: Mvr,
        estimate: Any,
        newdata: Any,
        ncomp: Any,
        comps: Any,
        intercept: bool | None,
        se: bool,
        allowed: tuple[str, ...],
    ) -> None:
        self.model = model = fitted_model(object)
        if flag("se", se):
            warn("se=True has no effect, as in R: no standard errors are computed.")
        self.cumulative = comps is None
        self._sizes = model._sizes(ncomp, comps)
        self._newdata = newdata
        validated = ["CV", "adjCV"] * (model.validation is not None and self.cumulative)
        if estimate is None:
            usual: list[str] = [name for name in ("CV", "adjCV") if name in allowed]
            usual = ["train"] if model.validation is None else usual
            estimate = usual if newdata is None else "test"
        possible = ["train", *validated, *["test"] * (newdata is not None)]
        self.estimates = chosen_estimates(estimate, allowed, possible)
        self._ids = set(model.differs_from_r)
        self._moments = column_moments(model._Y)
        errors, self.totals, self.counts = (
            np.array(part) for part in zip(*map(self._for, self.estimates), strict=True)
        )
        with_null = self.cumulative if intercept is None else flag("intercept", intercept)
        listed = ", ".join(map(str, self._sizes))
        models = model_labels(self._sizes) if self.cumulative else [f"{INTERCEPT}, Comp {listed}"]
        self.errors = errors[..., int(not with_null) :]
        self.models = [INTERCEPT] * with_null + models
        self.comps = (*[0] * with_null, *self._sizes)
        self.differences = in_order(self._ids)

    def as_result(self, type: str, values: Array) -> MvrVal:
        model = self.model
        return MvrVal(
            type,
            self.comps,
            self.cumulative,
            self.differences,
            values,
            (self.estimates, model.dimnames.response, self.models),
            (model.call.arguments.get("validation"), model.call.function, model.method),
        )

    def _for(self, estimate: str) -> tuple[Array, Array, Array]:
        model, columns = self.model, np.subtract(self._sizes, 1)
        counts, means, totals = self._moments
        if (counts < len(model._Y)).any():
            self._ids.add("P5")
        if estimate == "test":
            return self._for_test(means)
        if estimate == "train":
            return np.column_stack([totals, self._training_errors]), totals, counts
        if not self.cumulative:
            raise ArgumentError(
                "comps cannot be cross-validated. Use ncomp, or estimate='train' or 'test'."
            )
        validation = model._needs_validation().arrays
        errors = validation.PRESS[:, columns]
        if estimate == "adjCV":
            errors = errors + self._training_errors - validation.adj[:, columns] * counts[:, None]
        return np.column_stack([validation.PRESS0, errors]), totals, counts

    @cached_property
    def _training_errors(self) -> Array:
        model = self.model
        if not self.cumulative:
            return self._errors(prediction.training_rows(model), model._Y)
        return _sum_of_squares(model.arrays.residuals)[:, np.subtract(self._sizes, 1)]

    def _for_test(self, training_means: Array) -> tuple[Array, Array, Array]:
        X, Y = prediction.test_rows(self.model, self._newdata)
        if not len(Y):
            raise DataError("newdata has no rows without gaps to test on.")
        if not self.model.center:
            self._ids.add("P44")
        counts, _, totals = column_moments(Y)
        null = np.square(Y - training_means).sum(axis=0)
        totals = totals if len(Y) > 1 else np.full_like(totals, np.nan)
        return np.column_stack([null, self._errors(X, Y)]), totals, counts

    def _errors(self, X: Array, Y: Array) -> Array:
        fitted = prediction.responses(self.model.arrays, X, self._sizes, self.cumulative)
        return _sum_of_squares(fitted - Y[:, :, None])


def _sum_of_squares(residuals: Array) -> Array:
    sums = np.einsum("ija,ija->ja", residuals, residuals)
    return np.asarray(np.nansum(residuals * residuals, axis=0) if np.isnan(sums).any() else sums)
