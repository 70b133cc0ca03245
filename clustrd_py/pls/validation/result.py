"""R's ``validation`` list."""

from dataclasses import dataclass

import pandas as pd

from clustrd_py.fields import Cube, Field
from clustrd_py.pls.algorithms.problem import Array
from clustrd_py.pls.dimnames import ModelDimnames
from clustrd_py.pls.readonly import ReadOnlyArrays
from clustrd_py.pls.validation.segments import Segments


class ValidationArrays(ReadOnlyArrays):
    """The fields of a ``Validation`` as read-only NumPy arrays."""

    pred: Array
    PRESS: Array
    adj: Array
    PRESS0: Array
    segments: Segments
    coefficients: Array | None = None
    intercepts: Array | None = None
    scales: Array | None = None
    gammas: Array | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Validation:
    """The results of cross-validation."""

    arrays: ValidationArrays
    """The fields as read-only NumPy arrays, without labels."""
    dimnames: ModelDimnames
    """The labels of the rows, the predictors and the responses."""

    pred = Field[Cube]("row", "response", "model")
    """Each row's predictions by the fold that held it out."""
    PRESS = Field[pd.DataFrame]("response", "model")
    """The sums of the squared errors of ``pred``."""
    adj = Field[pd.DataFrame]("response", "model")
    """The folds' mean squared errors on all rows, which the "adjCV" estimate subtracts."""
    PRESS0 = Field[pd.Series]("response")
    """The PRESS of predicting each row by the mean of all the others."""
    coefficients = Field["Cube | None"]("predictor", "response", "model", "segment", optional=True)
    """With ``jackknife=True``, each fold's coefficients, for X divided by its ``scales``."""
    intercepts = Field["Cube | None"]("response", "model", "segment", optional=True, in_r=False)
    """With ``jackknife=True``, each fold's intercepts."""
    scales = Field[pd.DataFrame | None]("predictor", "segment", optional=True, in_r=False)
    """With ``jackknife=True`` and ``scale=True``, each fold's standard deviations."""
    segments = Field[Segments]()
    """The positions of the rows that each fold held out."""

    @Field[list[pd.Series] | None]("segment", "component", optional=True)
    def gammas(self) -> list[pd.Series] | None:
        """For cppls, the powers of each fold."""
        if (powers := self.arrays.gammas) is None:
            return None
        return [self.dimnames.label(of_fold.copy(), "component") for of_fold in powers]

    @Field[int]()
    def ncomp(self) -> int:
        """The number of components that were validated."""
        return int(self.arrays.PRESS.shape[1])

    @Field[str]()
    def method(self) -> str:
        """Always "CV", also for leave-one-out, as in R."""
        return "CV"

    def __repr__(self) -> str:
        return f"Cross-validated using {len(self.segments)} {self.segments.type} segments."
