"""``plsda`` as a classifier that also transforms."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_X_y, validate_data

from clustrd_py.alignment import require_same_rows
from clustrd_py.errors import DataError
from clustrd_py.estimators.components import ComponentModel
from clustrd_py.estimators.labels import checked_columns
from clustrd_py.estimators.names import scikit_learn_names
from clustrd_py.pls import plsda
from clustrd_py.pls.discriminant.classes import class_codes, softmax
from clustrd_py.tables import as_pandas


class PLSDA(ClassifierMixin, ComponentModel):
    """Partial least squares discriminant analysis, by ``plsda``.

    Args:
        n_components: the number of components, which is R's ``ncomp``.
        method: any of ``mvr``'s, such as "kernelpls", "simpls", "cppls", or "nipalspls", which
            allows NaN in X.
        scale: divide X by its standard deviations. As in R this is off.

    Attributes:
        classes_: the labels, sorted.
        coef_: the coefficients, classes by columns of X, in the units of X.
        intercept_: the responses of the classes are ``X @ coef_.T + intercept_``.
        result_: the ``Plsda``, with its confusion table, smaller models and plots.

    Examples:
        >>> from clustrd_py import datasets
        >>> from clustrd_py.estimators import PLSDA
        >>> iris = datasets.load("iris")
        >>> X, y = iris.iloc[:, :4], iris["Species"]
        >>> PLSDA(2).fit(X, y).coef_.shape
        (3, 4)
    """

    def __init__(
        self, n_components: int = 2, *, method: str = "kernelpls", scale: bool = False
    ) -> None:
        self.n_components = n_components
        self.method = method
        self.scale = scale

    def fit(self, X: Any, y: Any) -> Self:
        """Fit the model.

        Args:
            X: a table or array with a numeric column for each predictor.
            y: the class of each row.

        Returns:
            This estimator, fitted.

        Examples:
            >>> from clustrd_py import datasets
            >>> from clustrd_py.estimators import PLSDA
            >>> iris = datasets.load("iris")
            >>> PLSDA(2).fit(iris.iloc[:, :4], iris["Species"]).classes_.tolist()
            ['setosa', 'versicolor', 'virginica']
        """
        require_same_rows({"X": X, "y": y})
        X, y = checked_columns(self, X, reset=True), as_pandas(y)
        validate_data(self, X, y, skip_check_array=True)
        rows, y = check_X_y(X, y, estimator=self, ensure_min_samples=2, **self._checks())
        check_classification_targets(y)
        classes, codes = np.unique(y, return_inverse=True)
        if len(classes) < 2:
            raise DataError("y has one class, and PLSDA needs at least 2.")
        data = {"X": self._named(rows), "y": pd.Categorical.from_codes(codes, classes.tolist())}
        with scikit_learn_names():
            self.result_ = plsda(
                "y ~ X", self.n_components, data, method=self.method, scale=self.scale
            )
        self.classes_ = classes
        return self

    def predict(self, X: Any) -> np.ndarray:
        """The class with the largest response.

        Args:
            X: a table or array with the columns that were fitted, in the same order.

        Returns:
            One of ``classes_`` for each row.

        Examples:
            >>> from clustrd_py import datasets
            >>> from clustrd_py.estimators import PLSDA
            >>> iris = datasets.load("iris")
            >>> X, y = iris.iloc[:, :4], iris["Species"]
            >>> PLSDA(2).fit(X, y).predict(X[:1]).tolist()
            ['setosa']
        """
        codes = class_codes(self._responses(X))
        return np.asarray(self.classes_[codes])

    def predict_proba(self, X: Any) -> np.ndarray:
        """caret's softmax of the responses. It ranks the classes, but is not calibrated.

        Args:
            X: a table or array with the columns that were fitted, in the same order.

        Returns:
            A row for each row of ``X``, and a column for each of ``classes_``.

        Examples:
            >>> from clustrd_py import datasets
            >>> from clustrd_py.estimators import PLSDA
            >>> iris = datasets.load("iris")
            >>> X, y = iris.iloc[:, :4], iris["Species"]
            >>> PLSDA(2).fit(X, y).predict_proba(X[:1]).round(2).tolist()
            [[0.57, 0.24, 0.2]]
        """
        return softmax(self._responses(X))

    def decision_function(self, X: Any) -> np.ndarray:
        """The responses of the regression on the classes' indicators.

        Args:
            X: a table or array with the columns that were fitted, in the same order.

        Returns:
            A column for each of ``classes_``. For two classes it is one value for each row: the
            second's response less the first's.

        Examples:
            >>> from clustrd_py import datasets
            >>> from clustrd_py.estimators import PLSDA
            >>> iris = datasets.load("iris")
            >>> X, y = iris.iloc[:, :4], iris["Species"]
            >>> PLSDA(2).fit(X, y).decision_function(X).shape
            (150, 3)
        """
        responses = self._responses(X)
        return responses[:, 1] - responses[:, 0] if responses.shape[1] == 2 else responses

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of the rows that get their true class.

        Args:
            X: a table or array with the columns that were fitted, in the same order.
            y: the true classes of those rows.
            sample_weight: a weight for each row. By default they count alike.

        Returns:
            The accuracy.

        Examples:
            >>> from clustrd_py import datasets
            >>> from clustrd_py.estimators import PLSDA
            >>> iris = datasets.load("iris")
            >>> X, y = iris.iloc[:, :4], iris["Species"]
            >>> round(PLSDA(2).fit(X, y).score(X, y), 2)
            0.82
        """
        require_same_rows({"X": X, "y": y, "sample_weight": sample_weight})
        return float(super().score(X, as_pandas(y), sample_weight))

    def _responses(self, X: Any) -> np.ndarray:
        rows = self._new_rows(X)
        return np.array(self.result_.predict(rows, type="raw"))
