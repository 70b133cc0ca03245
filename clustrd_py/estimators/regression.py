"""``plsr``, ``pcr`` and ``cppls`` as regressors that also transform."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import MultiOutputMixin, RegressorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, check_X_y, validate_data

from clustrd_py.alignment import column_positions, require_same_rows
from clustrd_py.arguments import choice
from clustrd_py.errors import DataError
from clustrd_py.estimators.components import ComponentModel
from clustrd_py.estimators.labels import checked_columns
from clustrd_py.estimators.names import scikit_learn_names
from clustrd_py.pls import Mvr, cppls, mvr
from clustrd_py.pls.algorithms.methods import PCR_METHODS, PLS_METHODS
from clustrd_py.tables import as_pandas


class _Regressor(RegressorMixin, MultiOutputMixin, ComponentModel):
    def predict(self, X: Any) -> np.ndarray:
        """The predictions of the model with all ``n_components``.

        Args:
            X: a table or array with the columns that were fitted. Named ones are matched by name.

        Returns:
            A value for each row, or a column for each response if ``y`` was a table.

        Examples:
            >>> from clustrd_py import datasets
            >>> from clustrd_py.estimators import PLSR
            >>> cars = datasets.load("mtcars")
            >>> X, y = cars[["wt", "hp", "qsec"]], cars["mpg"]
            >>> PLSR(2).fit(X, y).predict(X[:2]).round(1).tolist()
            [25.2, 24.2]
        """
        rows = self._new_rows(X)
        values = self.result_.predict(rows, self.result_.ncomp).to_numpy()[:, :, 0]
        return values[:, 0] if self._one_response else values

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of the responses' variance that the predictions explain.

        Args:
            X: a table or array with the columns that were fitted. Named ones are matched by name.
            y: the true responses of those rows.
            sample_weight: a weight for each row. By default they count alike.

        Returns:
            R squared, averaged over the responses.

        Examples:
            >>> from clustrd_py import datasets
            >>> from clustrd_py.estimators import PLSR
            >>> cars = datasets.load("mtcars")
            >>> X, y = cars[["wt", "hp", "qsec"]], cars["mpg"]
            >>> round(PLSR(2, scale=True).fit(X, y).score(X, y), 2)
            0.83
        """
        check_is_fitted(self)
        require_same_rows({"X": X, "y": y, "sample_weight": sample_weight})
        y = as_pandas(y)
        if isinstance(y, pd.DataFrame) and y.shape[1] > 1:
            places = column_positions("y", y.columns, self._responses_in)
            y = y if places is None else y.iloc[:, places]
        return float(super().score(X, y, sample_weight))

    def _fit(self, function: Callable[..., Mvr], X: Any, y: Any, **changes: Any) -> Self:
        """Every parameter but ``n_components`` goes to ``function`` under its own name."""
        require_same_rows({"X": X, "y": y})
        X, y = checked_columns(self, X, reset=True), as_pandas(y)
        validate_data(self, X, y, skip_check_array=True)
        _refuse_labels(y)
        responses = y.columns if isinstance(y, pd.DataFrame) else None
        if not _are_ready(X, y):
            checks = {"multi_output": True, "ensure_min_samples": 2, **self._checks()}
            rows, y = check_X_y(X, y, estimator=self, **checks)
            X, y = self._named(rows), y.astype(np.float64)
        # As everywhere in scikit-learn, rows are paired by position.
        data = {"X": X, "y": np.asarray(y)}
        if responses is not None:
            data["y"] = pd.DataFrame(data["y"], getattr(X, "index", None), responses)
        options = self.get_params() | changes
        with scikit_learn_names():
            self.result_ = function("y ~ X", options.pop("n_components"), data=data, **options)
        self._one_response = y.ndim == 1
        self._responses_in = None if responses is None else responses.copy(deep=True)
        return self


def _refuse_labels(y: Any) -> None:
    """Categories that are coded as numbers would otherwise pass for measurements."""
    dtypes = y.dtypes if isinstance(y, pd.DataFrame) else [getattr(y, "dtype", None)]
    are_labels = any(isinstance(dtype, pd.CategoricalDtype) for dtype in dtypes)
    if not are_labels and (values := np.asarray(y)).dtype.kind in "OSU":
        try:
            np.array([x for x in values.flat if isinstance(x, str | bytes)], np.float64)
        except ValueError:
            are_labels = True
    if are_labels:
        raise DataError(
            "y holds categories, and a regression needs numbers. To classify, use the estimator "
            "PLSDA or the function plsda."
        )


def _are_ready(X: Any, y: Any) -> bool:
    """Are these finite floats of the right shapes? ``check_X_y`` can take as long as the fit."""
    if not {type(X), type(y)} <= {np.ndarray, pd.DataFrame, pd.Series}:
        return False
    shaped = X.ndim == 2 and y.ndim in (1, 2) and len(X) == len(y) > 1 and X.size and y.size
    if not shaped or getattr(getattr(X, "columns", None), "nlevels", 1) > 1:
        return False
    arrays = np.asarray(X), np.asarray(y)
    with np.errstate(all="ignore"):
        return all(a.dtype == np.float64 and np.isfinite(a.sum()) for a in arrays)


class PLSR(_Regressor):
    """Partial least squares regression, by ``plsr``.

    Args:
        n_components: the number of components, which is R's ``ncomp``.
        method: "kernelpls", "widekernelpls", "simpls", "oscorespls", or "nipalspls", which
            allows NaN in X.
        scale: divide X by its standard deviations. As in R this is off, and never touches y.
        center: subtract the means of X and y.

    Attributes:
        coef_: the coefficients, responses by columns of X, in the units of X.
        intercept_: predictions are ``X @ coef_.T + intercept_``.
        result_: the ``Mvr``, with its scores, loadings, smaller models and plots.

    Examples:
        >>> from clustrd_py import datasets
        >>> from clustrd_py.estimators import PLSR
        >>> cars = datasets.load("mtcars")
        >>> X, y = cars[["wt", "hp", "qsec"]], cars["mpg"]
        >>> PLSR(2, scale=True).fit(X, y).coef_.round(2).tolist()
        [[-3.82, -0.03, 0.17]]
    """

    def __init__(
        self,
        n_components: int = 2,
        *,
        method: str = "kernelpls",
        scale: bool = False,
        center: bool = True,
    ) -> None:
        self.n_components = n_components
        self.method = method
        self.scale = scale
        self.center = center

    def fit(self, X: Any, y: Any) -> Self:
        """Fit the model.

        Args:
            X: a table or array with a numeric column for each predictor.
            y: one response, or a column for each of several.

        Returns:
            This estimator, fitted.

        Examples:
            >>> from clustrd_py import datasets
            >>> from clustrd_py.estimators import PLSR
            >>> cars = datasets.load("mtcars")
            >>> X, y = cars[["wt", "hp", "qsec"]], cars["mpg"]
            >>> PLSR(2).fit(X, y).result_.ncomp
            2
        """
        return self._fit(mvr, X, y, method=choice("method", self.method, PLS_METHODS))


class PCR(_Regressor):
    """Principal component regression, by ``pcr``.

    Args:
        n_components: the number of components, which is R's ``ncomp``.
        method: "svdpc", or "nipalspc", which allows NaN in X.
        scale: divide X by its standard deviations. As in R this is off, and never touches y.
        center: subtract the means of X and y.

    Attributes:
        coef_: the coefficients, responses by columns of X, in the units of X.
        intercept_: predictions are ``X @ coef_.T + intercept_``.
        result_: the ``Mvr``, with its scores, loadings, smaller models and plots.

    Examples:
        >>> from clustrd_py import datasets
        >>> from clustrd_py.estimators import PCR
        >>> cars = datasets.load("mtcars")
        >>> X, y = cars[["wt", "hp", "qsec"]], cars["mpg"]
        >>> PCR(2, scale=True).fit(X, y).coef_.round(2).tolist()
        [[-3.68, -0.03, 0.1]]
    """

    def __init__(
        self,
        n_components: int = 2,
        *,
        method: str = "svdpc",
        scale: bool = False,
        center: bool = True,
    ) -> None:
        self.n_components = n_components
        self.method = method
        self.scale = scale
        self.center = center

    def fit(self, X: Any, y: Any) -> Self:
        """Fit the model.

        Args:
            X: a table or array with a numeric column for each predictor.
            y: one response, or a column for each of several.

        Returns:
            This estimator, fitted.

        Examples:
            >>> from clustrd_py import datasets
            >>> from clustrd_py.estimators import PCR
            >>> cars = datasets.load("mtcars")
            >>> X, y = cars[["wt", "hp", "qsec"]], cars["mpg"]
            >>> PCR(2).fit(X, y).result_.ncomp
            2
        """
        return self._fit(mvr, X, y, method=choice("method", self.method, PCR_METHODS))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.regressor_tags.poor_score = True  # the components are chosen without a look at y
        return tags


class CPPLS(_Regressor):
    """Canonical powered partial least squares, by ``cppls``.

    Args:
        n_components: the number of components, which is R's ``ncomp``.
        lower: the least power, from 0 to 1, that is tried for each component. Near 0 a predictor
            counts by its spread, and near 1 by its correlation with the responses.
        upper: the greatest such power. With both at 0.5 there is no search.
        trunc_pow: drop the predictors with the smallest weights, in place of raising to a power.
        scale: divide X by its standard deviations. As in R this is off, and never touches y.
        center: subtract the means of X and y.
        as_r: give R's numbers where they are wrong, as they are with weighted rows. The name of
            a release of pls, such as "2.8-5", gives that release's.

    Attributes:
        coef_: the coefficients, responses by columns of X, in the units of X.
        intercept_: predictions are ``X @ coef_.T + intercept_``.
        result_: the ``Mvr``, with its scores, loadings, smaller models and plots.

    Examples:
        >>> from clustrd_py import datasets
        >>> from clustrd_py.estimators import CPPLS
        >>> cars = datasets.load("mtcars")
        >>> X, y = cars[["wt", "hp", "qsec"]], cars["mpg"]
        >>> CPPLS(2, scale=True).fit(X, y).coef_.round(2).tolist()
        [[-3.82, -0.03, 0.17]]
    """

    method = "cppls"

    def __init__(
        self,
        n_components: int = 2,
        *,
        lower: Any = 0.5,
        upper: Any = 0.5,
        trunc_pow: bool = False,
        scale: bool = False,
        center: bool = True,
        as_r: bool | str = False,
    ) -> None:
        self.n_components = n_components
        self.lower = lower
        self.upper = upper
        self.trunc_pow = trunc_pow
        self.scale = scale
        self.center = center
        self.as_r = as_r

    def fit(self, X: Any, y: Any, sample_weight: Any = None, Y_add: Any = None) -> Self:
        """Fit the model.

        Args:
            X: a table or array with a numeric column for each predictor.
            y: one response, or a column for each of several.
            sample_weight: a weight for each row. One of 2 counts as two rows.
            Y_add: additional responses, which guide the components and are not predicted.

        Returns:
            This estimator, fitted.

        Examples:
            >>> from clustrd_py import datasets
            >>> from clustrd_py.estimators import CPPLS
            >>> cars = datasets.load("mtcars")
            >>> X, y = cars[["wt", "hp", "qsec"]], cars["mpg"]
            >>> CPPLS(2).fit(X, y, Y_add=cars[["cyl"]]).result_.ncomp
            2
        """
        require_same_rows({"X": X, "y": y, "sample_weight": sample_weight, "Y_add": Y_add})
        extras = {"weights": sample_weight, "Y_add": Y_add}
        arrays = {name: np.asarray(value) for name, value in extras.items() if value is not None}
        return self._fit(cppls, X, y, **arrays)
