"""What the estimators that hold a PLS or PCR model share: its scores and its coefficients."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from clustrd_py.estimators.labels import checked_columns
from clustrd_py.pls import Mvr
from clustrd_py.pls.algorithms.methods import METHODS
from clustrd_py.pls.prediction import equation, of_sizes


class ComponentModel(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    n_components: int
    method: str
    result_: Mvr

    def transform(self, X: Any) -> np.ndarray:
        """The X scores of the rows.

        Args:
            X: a table or array with the columns that were fitted, in the same order.

        Returns:
            A row for each row of ``X``, and a column for each component.

        Examples:
            >>> from clustrd_py import datasets
            >>> from clustrd_py.estimators import PLSR
            >>> cars = datasets.load("mtcars")
            >>> X, y = cars[["wt", "hp", "qsec"]], cars["mpg"]
            >>> PLSR(2).fit(X, y).transform(X).shape
            (32, 2)
        """
        rows = self._new_rows(X)
        return np.array(self.result_.predict(rows, type="scores"))

    @property
    def coef_(self) -> np.ndarray:
        """Responses by features, in the units of X even with ``scale``."""
        return self._coefficients()[1:].T

    @property
    def intercept_(self) -> np.ndarray:
        """For each response, the prediction where all of X is zero."""
        return self._coefficients()[0]

    @property
    def _n_features_out(self) -> int:
        return self.result_.ncomp

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = self._allows_gaps()
        return tags

    def _allows_gaps(self) -> bool:
        return self.method in METHODS and METHODS[self.method].allows_gaps

    def _checks(self) -> dict[str, Any]:
        finite = "allow-nan" if self._allows_gaps() else True
        return {"dtype": np.float64, "ensure_all_finite": finite}

    def _named(self, rows: np.ndarray) -> Any:
        """The checked training rows under their names, for the plots of ``result_``."""
        names = getattr(self, "feature_names_in_", None)
        return rows if names is None else pd.DataFrame(rows, columns=names, copy=False)

    def _new_rows(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        X = checked_columns(self, X, reset=False)
        return validate_data(self, X, reset=False, **self._checks())

    def _coefficients(self) -> np.ndarray:
        check_is_fitted(self)
        arrays = self.result_.arrays  # without labels, which are slow to make for many columns
        intercepts, B = equation(arrays, of_sizes(arrays, [self.result_.ncomp]), raw=True)
        return np.vstack([intercepts[None], B])[:, :, 0]
