"""What R's ``mvr`` object holds: a fit, with its call, its data and its validation."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal, TypeVar, overload

import numpy as np
import pandas as pd

from clustrd_py import labels
from clustrd_py.errors import ArgumentError
from clustrd_py.fields import Cube, Field
from clustrd_py.pls.algorithms.methods import Recipe
from clustrd_py.pls.algorithms.problem import Array
from clustrd_py.pls.call import ModelCall
from clustrd_py.pls.inputs import Data, Dropped, Wholes
from clustrd_py.pls.labels import chosen_numbers, model_labels
from clustrd_py.pls.results import Fit
from clustrd_py.pls.training import TrainingData
from clustrd_py.pls.validation.result import Validation, ValidationArrays


@dataclass(frozen=True, eq=False, repr=False)
class MvrFields(Fit):
    """The fields and the data of a model. ``Mvr`` adds the methods that compute from them."""

    call: ModelCall
    """The function and the arguments that made the model."""
    recipe: Recipe
    """How the model was fitted: all that a fold needs to repeat the fit on other rows."""
    training: TrainingData
    """The rows that the model was fitted to."""
    seed: int | None
    """The seed of random segments, whether it was given or picked. None for a stream."""

    scale = Field[pd.Series | None]("predictor", optional=True)
    """What the predictors were divided by, or None if they were not scaled."""
    fit_time = Field[float]()
    """The seconds that fitting and validating took."""
    nobjOrig = Field[int]()
    """The number of rows in the data, before ``subset`` and ``na_action``."""

    @Field[int]()
    def nobj(self) -> int:
        """The number of rows used."""
        return len(self.dimnames.row)

    @Field[int]()
    def ncomp(self) -> int:
        """The number of components."""
        return self.recipe.ncomp

    @Field[str]()
    def method(self) -> str:
        """The name of the algorithm, such as "kernelpls"."""
        return self.recipe.method

    @Field[bool]()
    def center(self) -> bool:
        """Whether the predictors and the responses were centred."""
        return self.recipe.center

    @Field[Validation | None](optional=True)
    def validation(self) -> Validation | None:
        """The results of cross-validation, if there was any."""
        arrays = self.arrays.validation
        return None if arrays is None else Validation(arrays, self.dimnames)

    @Field[list[str] | None](optional=True)
    def terms(self) -> list[str] | None:
        """The labels of the formula's terms, with any dot expanded."""
        return self.training.terms

    @Field[pd.Series | None](optional=True)
    def na_action(self) -> pd.Series | None:
        """The positions in the subset of the rows dropped for gaps, under their labels."""
        return self.training.dropped

    @Field[pd.DataFrame | None](optional=True)
    def model(self) -> pd.DataFrame | None:
        """Unless ``model=False``, the formula's variables on the rows used."""
        kept = self.terms is not None and self.call.arguments.get("model", True)
        return self.model_frame() if kept else None

    @Field[pd.DataFrame | None]("row", "predictor", optional=True)
    def x(self) -> pd.DataFrame | None:
        """With ``x=True``, the predictor matrix divided by ``scale``."""
        if not self.call.arguments.get("x"):
            return None
        return self.model_matrix() / (1.0 if self.arrays.scale is None else self.arrays.scale)

    @Field[pd.DataFrame | None]("row", "response", optional=True)
    def y(self) -> pd.DataFrame | None:
        """With ``y=True``, the responses."""
        return self.model_response() if self.call.arguments.get("y") else None

    @overload
    def fitted(self, ncomp: Wholes | None = None, *, drop: Literal[False] = False) -> Cube: ...
    @overload
    def fitted(self, ncomp: Wholes | None = None, *, drop: bool) -> Dropped: ...
    def fitted(self, ncomp: Wholes | None = None, *, drop: bool = False) -> Cube | Dropped:
        """The fitted values, with a row of NaN for each that ``na_action="exclude"`` dropped.

        Args:
            ncomp: one or more model sizes. By default all.
            drop: give a Series or a DataFrame, as ``predict`` does.

        Returns:
            A copy of ``fitted_values``, row x response x model.

        Examples:
            >>> from clustrd_py import datasets, pls
            >>> cars = datasets.load("mtcars")
            >>> fit = pls.plsr("mpg ~ wt + hp + qsec", 2, data=cars, scale=True)
            >>> fit.fitted(drop=True).loc["Fiat 128"].round(1).to_dict()
            {'1 comps': 26.8, '2 comps': 26.7}
        """
        return self._of_rows(self.arrays.fitted_values, ncomp, drop)

    @overload
    def resid(self, ncomp: Wholes | None = None, *, drop: Literal[False] = False) -> Cube: ...
    @overload
    def resid(self, ncomp: Wholes | None = None, *, drop: bool) -> Dropped: ...
    def resid(self, ncomp: Wholes | None = None, *, drop: bool = False) -> Cube | Dropped:
        """R's ``residuals(fit)``, with a row of NaN for each that ``na_action="exclude"`` dropped.

        Args:
            ncomp: one or more model sizes. By default all.
            drop: give a Series or a DataFrame, as ``predict`` does.

        Returns:
            A copy of ``residuals``, row x response x model.

        Examples:
            >>> from clustrd_py import datasets, pls
            >>> cars = datasets.load("mtcars")
            >>> fit = pls.plsr("mpg ~ wt + hp + qsec", 2, data=cars, scale=True)
            >>> fit.resid(2, drop=True).round(1).nlargest(1).to_dict()
            {'Fiat 128': 5.7}
        """
        return self._of_rows(self.arrays.residuals, ncomp, drop)

    def model_frame(self) -> pd.DataFrame:
        """The formula's variables on the rows used.

        Returns:
            A column for each variable, named as in R. A matrix makes the columns two-level.

        Examples:
            >>> from clustrd_py import datasets, pls
            >>> cars = datasets.load("mtcars")
            >>> fit = pls.plsr("mpg ~ wt + hp + qsec", 2, data=cars, scale=True)
            >>> fit.model_frame().columns.tolist()
            ['mpg', 'wt', 'hp', 'qsec']
        """
        return self.training.variables()

    def model_matrix(self, newdata: Data | None = None) -> pd.DataFrame:
        """The predictors in their own units, after the formula's transforms and codings.

        Args:
            newdata: other rows to code. By default the rows used.

        Returns:
            A table, row x predictor.

        Examples:
            >>> from clustrd_py import datasets, pls
            >>> cars = datasets.load("mtcars")
            >>> pls.plsr("mpg ~ log(hp) + factor(am)", 1, data=cars).model_matrix().head(2).round(2)
                           log(hp)  factor(am)1
            Mazda RX4          4.7          1.0
            Mazda RX4 Wag      4.7          1.0
        """
        if newdata is None:
            X, rows = self.training.predictors(), self.dimnames.row
        else:
            X, rows = self.training.coder.raw_rows(newdata, "pass")
        return labels.table(X.copy(), rows, self.dimnames.predictor)

    def model_response(self, newdata: Data | None = None) -> pd.DataFrame:
        """The responses, after any transform on the left of the formula.

        Args:
            newdata: other rows, with all the formula's variables. By default the rows used.

        Returns:
            A table, row x response.

        Examples:
            >>> from clustrd_py import datasets, pls
            >>> cars = datasets.load("mtcars")
            >>> pls.plsr("log(mpg) ~ wt + hp", 1, data=cars).model_response().head(2).round(2)
                           log(mpg)
            Mazda RX4          3.04
            Mazda RX4 Wag      3.04
        """
        if newdata is None:
            Y, rows = self.training.Y, self.dimnames.row
        else:
            Y, rows = self.training.coder.responses(newdata)
        return labels.table(Y.copy(), rows, self.dimnames.response)

    def _of_rows(self, values: Array, ncomp: Any, drop: bool) -> Cube | Dropped:
        sizes = chosen_numbers(self.ncomp, ncomp)
        values, rows = self.training.padded(values[:, :, np.subtract(sizes, 1)], self.dimnames.row)
        return self.dimnames.shaped(values, "row", rows, model_labels(sizes), drop)


Model = TypeVar("Model", bound=MvrFields)


def required_validation(model: MvrFields) -> ValidationArrays:
    """The arrays of the model's cross-validation, or an error that says how to get one."""
    if model.arrays.validation is None:
        raise ArgumentError(
            "The model is not cross-validated. Fit it with validation='CV' or 'LOO', or use "
            "crossval(fit)."
        )
    return model.arrays.validation
