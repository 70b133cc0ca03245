"""A model with ``model=False`` is saved without any value or label of a row.

Fitted values and residuals add up to the responses, and scores times loadings to the predictors.
So those go too, and sums over the rows take their place.
"""

from dataclasses import dataclass, replace
from typing import Any, NoReturn

from clustrd_py.errors import ArgumentError
from clustrd_py.pls.algorithms.problem import Array
from clustrd_py.pls.formula.design import FormulaDesign
from clustrd_py.pls.formula.functions import Powers
from clustrd_py.pls.mvr_fields import MvrFields
from clustrd_py.pls.solution import ModelArrays
from clustrd_py.pls.training import TrainingData
from clustrd_py.pls.validation.result import ValidationArrays

# Stands for an argument with a value for each row. A refit must be given it again: as a condition,
# this names a column that no table has.
WITHHELD = "`(not saved: pass this argument again)`"


def keeps_rows(model: MvrFields) -> bool:
    given = model.call.arguments
    return any(given.get(name, name == "model") for name in ("model", "x", "y"))


def without_points(design: FormulaDesign) -> FormulaDesign:
    """``poly`` remembers the rows at which its recurrence loses digits."""
    transforms = dict(design.memory.transforms)
    for code, found in transforms.items():
        if isinstance(found, Powers) and found.polynomials:
            transforms[code] = replace(found, polynomials=replace(found.polynomials, known={}))
    return replace(design, memory=replace(design.memory, transforms=transforms))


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


def _refuse(_: Any) -> NoReturn:
    raise ArgumentError(
        "This needs the rows of the fit, and a model with model=False is saved without them. "
        "Pass new rows, or get the training rows back with fit.update(data=...)."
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
