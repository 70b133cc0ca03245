"""``plsr``, ``pcr`` and ``cppls`` as regressors that also transform."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import (
    BaseEstimator,
    ClassNamePrefixFeaturesOutMixin,
    MultiOutputMixin,
    RegressorMixin,
    TransformerMixin,
)
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, check_X_y, validate_data

from clustrd_py.alignment import column_positions, require_same_rows
from clustrd_py.arguments import choice
from clustrd_py.estimators.labels import checked_columns
from clustrd_py.estimators.names import scikit_learn_names
from clustrd_py.pls import Mvr, cppls, mvr
from clustrd_py.pls.algorithms.methods import METHODS, PCR_METHODS, PLS_METHODS
from clustrd_py.tables import as_pandas


class _Regressor(
    ClassNamePrefixFeaturesOutMixin,
    TransformerMixin,
    RegressorMixin,
    MultiOutputMixin,
    BaseEstimator,
):
    n_components: int
    method: str

    def predict(self, X: Any) -> np.ndarray:
        """The predictions of the model with all ``n_components``."""
        rows = self._new_rows(X)
        values = self.result_.predict(rows, self.result_.ncomp).to_numpy()[:, :, 0]
        return values[:, 0] if self._one_response else values

    def transform(self, X: Any) -> np.ndarray:
        """The X scores of the rows."""
        rows = self._new_rows(X)
        return np.array(self.result_.predict(rows, type="scores"))

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """R^2 of the predictions, averaged over the responses."""
        check_is_fitted(self)
        require_same_rows({"X": X, "y": y, "sample_weight": sample_weight})
        y = as_pandas(y)
        if isinstance(y, pd.DataFrame) and y.shape[1] > 1:
            places = column_positions("y", y.columns, self._responses_in)
            y = y if places is None else y.iloc[:, places]
        return float(super().score(X, y, sample_weight))

    @property
    def coef_(self) -> np.ndarray:
        """Responses by features, in the units of X even with ``scale``."""
        return self._coefficients()[1:].T

    @property
    def intercept_(self) -> np.ndarray:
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

    def _fit(self, function: Callable[..., Mvr], X: Any, y: Any, **changes: Any) -> Self:
        """Every parameter but ``n_components`` goes to ``function`` under its own name."""
        require_same_rows({"X": X, "y": y})
        X, y = checked_columns(self, X, reset=True), as_pandas(y)
        validate_data(self, X, y, skip_check_array=True)
        responses = y.columns if isinstance(y, pd.DataFrame) else None
        if not _are_ready(X, y):
            checks = {"multi_output": True, "ensure_min_samples": 2, **self._checks()}
            rows, y = check_X_y(X, y, estimator=self, **checks)
            names = getattr(self, "feature_names_in_", None)  # for the plots of result_
            X = rows if names is None else pd.DataFrame(rows, columns=names, copy=False)
            y = y.astype(np.float64)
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

    def _new_rows(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        X = checked_columns(self, X, reset=False)
        return validate_data(self, X, reset=False, **self._checks())

    def _coefficients(self) -> np.ndarray:
        check_is_fitted(self)
        return self.result_.coef(intercept=True, raw=True).to_numpy()[:, :, 0]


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
        n_components: R's ``ncomp``.
        method: "kernelpls", "widekernelpls", "simpls", "oscorespls", or "nipalspls", which
            allows NaN in X.
        scale: divide X by its standard deviations. As in R this is off, and never touches y.
        center: subtract the means of X and y.

    Attributes:
        coef_, intercept_: predictions are ``X @ coef_.T + intercept_``.
        result_: the ``Mvr``, with its scores, loadings, smaller models and plots.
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
        """``y`` may have one response or several."""
        return self._fit(mvr, X, y, method=choice("method", self.method, PLS_METHODS))


class PCR(_Regressor):
    """Principal component regression, by ``pcr``.

    ``method`` is "svdpc", or "nipalspc", which allows NaN in X. The rest is as in ``PLSR``.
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
        """``y`` may have one response or several."""
        return self._fit(mvr, X, y, method=choice("method", self.method, PCR_METHODS))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.regressor_tags.poor_score = True  # the components are chosen without a look at y
        return tags


class CPPLS(_Regressor):
    """Canonical powered partial least squares, by ``cppls``.

    ``lower``, ``upper``, ``trunc_pow`` and ``as_r`` are its arguments. The rest is as in ``PLSR``.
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
        as_r: bool = False,
    ) -> None:
        self.n_components = n_components
        self.lower = lower
        self.upper = upper
        self.trunc_pow = trunc_pow
        self.scale = scale
        self.center = center
        self.as_r = as_r

    def fit(self, X: Any, y: Any, sample_weight: Any = None, Y_add: Any = None) -> Self:
        """``Y_add`` holds additional responses, which guide the components."""
        require_same_rows({"X": X, "y": y, "sample_weight": sample_weight, "Y_add": Y_add})
        extras = {"weights": sample_weight, "Y_add": Y_add}
        arrays = {name: np.asarray(value) for name, value in extras.items() if value is not None}
        return self._fit(cppls, X, y, **arrays)
