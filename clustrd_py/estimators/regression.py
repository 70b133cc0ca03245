"""``plsr``, ``pcr`` and ``cppls`` as regressors that also transform."""

from collections.abc import Callable
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import MultiOutputMixin, RegressorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_array, check_is_fitted, check_X_y, validate_data

from clustrd_py.alignment import column_positions, require_same_rows
from clustrd_py.arguments import choice, whole_number
from clustrd_py.estimators.arrays import (
    are_plain,
    are_ready,
    as_array,
    refuse_labels,
    refuse_unknown_length,
)
from clustrd_py.estimators.components import ComponentModel
from clustrd_py.estimators.labels import checked_columns
from clustrd_py.estimators.names import scikit_learn_names
from clustrd_py.pls import Mvr, cppls, mvr
from clustrd_py.pls.algorithms.blocks import is_dask, is_stored, map_rows
from clustrd_py.pls.algorithms.methods import DIRECT_METHODS, PCR_METHODS, PLS_METHODS
from clustrd_py.pls.large import FEWEST_CELLS, fit_without_rows
from clustrd_py.tables import as_pandas


class _Regressor(RegressorMixin, MultiOutputMixin, ComponentModel):
    def predict(self, X: Any) -> np.ndarray:
        """The predictions of the model with all ``n_components``.

        Args:
            X: a table or array with the columns that were fitted, in the same order.

        Returns:
            A value for each row, or a column for each response if ``y`` was a table. A Dask array
            gives a Dask array.

        Examples:
            >>> from clustrd_py import datasets
            >>> from clustrd_py.estimators import PLSR
            >>> cars = datasets.load("mtcars")
            >>> X, y = cars[["wt", "hp", "qsec"]], cars["mpg"]
            >>> PLSR(2).fit(X, y).predict(X[:2]).round(1).tolist()
            [25.2, 24.2]
        """
        check_is_fitted(self)
        shape = () if self._one_response else (len(self.result_.arrays.Ymeans),)
        return self._by_blocks(partial(_predictions, self.result_, shape), X, shape)

    def transform(self, X: Any) -> np.ndarray:
        """The X scores of the rows.

        Args:
            X: a table or array with the columns that were fitted, in the same order.

        Returns:
            A row for each row of ``X``, and a column for each component. A Dask array gives a
            Dask array.

        Examples:
            >>> from clustrd_py import datasets
            >>> from clustrd_py.estimators import PCR
            >>> cars = datasets.load("mtcars")
            >>> X, y = cars[["wt", "hp", "qsec"]], cars["mpg"]
            >>> PCR(2).fit(X, y).transform(X).shape
            (32, 2)
        """
        check_is_fitted(self)
        return self._by_blocks(partial(_scores, self.result_), X, (self.result_.ncomp,))

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of the responses' variance that the predictions explain.

        Args:
            X: a table or array with the columns that were fitted, in the same order.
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
        refuse_unknown_length(X, y)
        validate_data(self, X, y, skip_check_array=True)
        refuse_labels(y)
        responses = y.columns if isinstance(y, pd.DataFrame) else None
        if is_stored(X) and not (is_stored(y) or are_plain(X, y)):  # check_X_y would read X too
            y = check_array(y, dtype=np.float64, ensure_2d=False, input_name="y")
        options = self.get_params() | changes
        options["ncomp"] = options.pop("n_components")
        options |= _validation(options.pop("segments", None), options.pop("segment_type", None))
        direct = options.get("method") in DIRECT_METHODS and isinstance(self.scale, bool | np.bool_)
        if not (direct and are_plain(X, y) and X.size >= FEWEST_CELLS) and not are_ready(X, y):
            checks = {"multi_output": True, "ensure_min_samples": 2, **self._checks()}
            rows, y = check_X_y(X, y, estimator=self, **checks)
            X, y = self._named(rows), y.astype(np.float64)
        # As everywhere in scikit-learn, rows are paired by position.
        with scikit_learn_names():
            if direct and X.size >= FEWEST_CELLS:
                names = getattr(X, "columns", None), responses
                self.result_ = fit_without_rows(as_array(X), as_array(y), *names, **options)
            else:
                data = {"X": X, "y": np.asarray(y)}
                if responses is not None:
                    data["y"] = pd.DataFrame(data["y"], getattr(X, "index", None), responses)
                self.result_ = function("y ~ X", data=data, **options)
        self._one_response = y.ndim == 1
        self._responses_in = None if responses is None else responses.copy(deep=True)
        return self

    def _by_blocks(self, function: Callable[[Any], Any], X: Any, shape: tuple[int, ...]) -> Any:
        """``function`` of the checked rows. Large arrays are checked and copied block by block."""
        refuse_unknown_length(X)
        if not (is_dask(X) or isinstance(X, np.ndarray)) or X.ndim != 2:
            return function(self._new_rows(X))
        if not is_dask(X) and X.size < FEWEST_CELLS:
            return function(self._new_rows(X))
        validate_data(self, X, reset=False, skip_check_array=True)
        return map_rows(partial(_of_block, function, self._checks()), X, shape)


def _of_block(function: Callable[[Any], Any], checks: dict[str, Any], X: np.ndarray) -> Any:
    return function(check_array(X, input_name="X", **checks))


def _predictions(model: Mvr, shape: tuple[int, ...], rows: np.ndarray) -> np.ndarray:
    return model.predict(rows, model.ncomp).to_numpy().reshape(len(rows), *shape)


def _scores(model: Mvr, rows: np.ndarray) -> np.ndarray:
    return np.array(model.predict(rows, type="scores"))


def _validation(segments: Any, segment_type: Any) -> dict[str, Any]:
    """The arguments of ``mvr`` that the parameters ``segments`` and ``segment_type`` stand for."""
    if segments is None:
        return {}
    return {
        "validation": "CV",
        "segments": whole_number("segments", segments, 2),
        "segment_type": choice("segment_type", segment_type, ("consecutive", "interleaved")),
    }


class PLSR(_Regressor):
    """Partial least squares regression, by ``plsr``.

    Args:
        n_components: the number of components, which is R's ``ncomp``.
        method: "kernelpls", "widekernelpls", "simpls", "oscorespls", or "nipalspls", which
            allows NaN in X.
        scale: divide X by its standard deviations. As in R this is off, and never touches y.
        center: subtract the means of X and y.
        segments: also cross-validate every model size in this many folds, for ``RMSEP(result_)``.
        segment_type: how rows are assigned to those folds: "consecutive" or "interleaved".

    Attributes:
        coef_: the coefficients, responses by columns of X, in the units of X.
        intercept_: predictions are ``X @ coef_.T + intercept_``.
        result_: the ``Mvr``, with its scores, loadings, smaller models and plots. From a
            million cells in X it keeps nothing by row, and ``transform`` gives the scores.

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
        segments: int | None = None,
        segment_type: str = "consecutive",
    ) -> None:
        self.n_components = n_components
        self.method = method
        self.scale = scale
        self.center = center
        self.segments = segments
        self.segment_type = segment_type

    def fit(self, X: Any, y: Any) -> Self:
        """Fit the model.

        Args:
            X: a table or array with a numeric column for each predictor. A memory-mapped or Dask
                array need not fit in memory.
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
        segments: also cross-validate every model size in this many folds, for ``RMSEP(result_)``.
        segment_type: how rows are assigned to those folds: "consecutive" or "interleaved".

    Attributes:
        coef_: the coefficients, responses by columns of X, in the units of X.
        intercept_: predictions are ``X @ coef_.T + intercept_``.
        result_: the ``Mvr``, with its scores, loadings, smaller models and plots. From a
            million cells in X it keeps nothing by row, and ``transform`` gives the scores.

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
        segments: int | None = None,
        segment_type: str = "consecutive",
    ) -> None:
        self.n_components = n_components
        self.method = method
        self.scale = scale
        self.center = center
        self.segments = segments
        self.segment_type = segment_type

    def fit(self, X: Any, y: Any) -> Self:
        """Fit the model.

        Args:
            X: a table or array with a numeric column for each predictor. A memory-mapped or Dask
                array need not fit in memory.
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
