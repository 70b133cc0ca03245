"""A model that holds no value of any row. Sums over the rows take their place."""

from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np

from clustrd_py.errors import ArgumentError
from clustrd_py.pls.algorithms.problem import Array
from clustrd_py.pls.mvr_fields import MvrFields
from clustrd_py.pls.solution import ModelArrays
from clustrd_py.pls.training import TrainingData
from clustrd_py.pls.validation.result import ValidationArrays


@dataclass(frozen=True)
class Totals:
    """What the error statistics and VIP need of the rows."""

    counts: Array  # of each response's values
    means: Array
    squares: Array  # about those means
    residuals: Array  # sums of squares, response x model
    scores: Array  # sums of squares, by component

    @classmethod
    def of(cls, model: MvrFields) -> "Totals":
        arrays = model.arrays
        return cls(*model.training.moments, arrays.residual_squares, arrays.score_squares)


class _NoValues(np.ndarray[Any, Any]):
    def __reduce__(self) -> tuple[Any, ...]:
        return no_values, (self.shape,)


def no_values(shape: tuple[int, ...]) -> Array:
    """NaN in place of the responses. It takes no room, in memory or in a pickle."""
    return np.broadcast_to(np.nan, shape).view(_NoValues)


def _refuse(_: Any) -> NoReturn:
    raise ArgumentError(
        "This needs the rows of the fit. A model with model=False is saved without them, and an "
        "estimator keeps none from a million cells. Pass new rows, or get the training rows back "
        "with fit.update(data=...)."
    )


class RowlessArrays(ModelArrays):
    scores = Yscores = fitted_values = residuals = property(_refuse)


class RowlessValidation(ValidationArrays):
    pred = property(_refuse)


@dataclass(frozen=True, eq=False, repr=False)
class RowlessTraining(TrainingData):
    _totals: Totals

    Y = property(_refuse)

    @property
    def moments(self) -> tuple[Array, Array, Array]:
        return self._totals.counts, self._totals.means, self._totals.squares
