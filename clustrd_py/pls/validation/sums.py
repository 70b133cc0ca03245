"""The sums of squares behind the error statistics: of training, held-out and test rows."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py.arguments import choice, flag
from clustrd_py.differences import in_order
from clustrd_py.errors import ArgumentError, ArgumentTypeError, DataError, warn
from clustrd_py.pls import prediction
from clustrd_py.pls.algorithms.problem import Array, column_moments
from clustrd_py.pls.labels import INTERCEPT, chosen_numbers, model_labels
from clustrd_py.pls.mvr_fields import MvrFields, required_validation
from clustrd_py.pls.solution import sums_of_squares
from clustrd_py.pls.validation.values import MvrVal
from clustrd_py.tables import as_pandas

ESTIMATES = ("train", "CV", "test")
WITH_ADJUSTED = ("train", "CV", "adjCV", "test")


def possible_estimates(validated: bool, newdata: Any) -> list[str]:
    """The estimates that there are rows for."""
    possible = ["train", "CV", "adjCV"] if validated else ["train"]
    return possible if newdata is None else [*possible, "test"]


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


class SumsOfSquares:
    """A model's sums of squares, for the arguments of ``MSEP``.

    ``errors`` is estimate x response x model, and ``totals`` and ``counts`` lack the last axis.
    """

    def __init__(
        self,
        model: MvrFields,
        estimate: Any = None,
        newdata: Any = None,
        ncomp: Any = None,
        comps: Any = None,
        intercept: bool | None = None,
        se: bool = False,
        allowed: tuple[str, ...] = ESTIMATES,
    ) -> None:
        self.model = model
        if flag("se", se):
            warn("se=True has no effect, as in R: no standard errors are computed.")
        self.cumulative = comps is None
        self._sizes = chosen_numbers(model.recipe.ncomp, ncomp, comps)
        self._newdata = newdata
        validated = model.arrays.validation is not None
        if estimate is None:
            usual: list[str] = [name for name in ("CV", "adjCV") if name in allowed]
            usual = usual if validated else ["train"]
            estimate = usual if newdata is None else "test"
        possible = possible_estimates(validated and self.cumulative, newdata)
        self.estimates = chosen_estimates(estimate, allowed, possible)
        self._differences = set(model.differs_from_r)
        self._moments = model.training.moments
        errors, self.totals, self.counts = (
            np.array(part) for part in zip(*map(self._of_estimate, self.estimates), strict=True)
        )
        with_null = self.cumulative if intercept is None else flag("intercept", intercept)
        listed = ", ".join(map(str, self._sizes))
        models = model_labels(self._sizes) if self.cumulative else [f"{INTERCEPT}, Comp {listed}"]
        self.errors = errors[..., int(not with_null) :]
        self.comps = (0, *self._sizes) if with_null else tuple(self._sizes)
        models = [INTERCEPT, *models] if with_null else models
        self.axes = self.estimates, model.dimnames.response, models
        self.differences = in_order(self._differences)

    def msep(self) -> Array:
        return np.asarray(self.errors / self.counts[..., None])

    @np.errstate(invalid="ignore")
    def rmsep(self) -> Array:
        return np.sqrt(self.msep())

    @np.errstate(invalid="ignore", divide="ignore")
    def r2(self) -> Array:
        return np.asarray(1 - self.errors / self.totals[..., None])

    def as_result(self, type: str, values: Array) -> MvrVal:
        model = self.model
        return MvrVal(
            type,
            self.comps,
            self.cumulative,
            self.differences,
            values,
            self.axes,
            (model.call.arguments.get("validation"), model.call.function, model.method),
        )

    def _of_estimate(self, estimate: str) -> tuple[Array, Array, Array]:
        model, columns = self.model, np.subtract(self._sizes, 1)
        counts, means, totals = self._moments
        if (counts < model.nobj).any():
            self._differences.add("P5")
        if estimate == "test":
            return self._of_test_set(means)
        if estimate == "train":
            return np.column_stack([totals, self._training_errors]), totals, counts
        if not self.cumulative:
            raise ArgumentError(
                "comps cannot be cross-validated. Use ncomp, or estimate='train' or 'test'."
            )
        validation = required_validation(model)
        errors = validation.PRESS[:, columns]
        if estimate == "adjCV":
            errors = errors + self._training_errors - validation.adj[:, columns] * counts[:, None]
        return np.column_stack([validation.PRESS0, errors]), totals, counts

    @cached_property
    def _training_errors(self) -> Array:
        model = self.model
        if not self.cumulative:
            return self._errors(prediction.training_rows(model), model.training.Y)
        return model.arrays.residual_squares[:, np.subtract(self._sizes, 1)]

    def _of_test_set(self, training_means: Array) -> tuple[Array, Array, Array]:
        X, Y = self.model.training.coder.test_rows(self._newdata)
        X = prediction.standardised(self.model, X)
        if not len(Y):
            raise DataError("newdata has no rows without gaps to test on.")
        if not self.model.center:
            self._differences.add("P44")
        counts, _, totals = column_moments(Y)
        null = np.square(Y - training_means).sum(axis=0)
        totals = totals if len(Y) > 1 else np.full_like(totals, np.nan)
        return np.column_stack([null, self._errors(X, Y)]), totals, counts

    def _errors(self, X: Array, Y: Array) -> Array:
        fitted = prediction.responses(self.model.arrays, X, self._sizes, self.cumulative)
        return sums_of_squares(fitted - Y[:, :, None])
