"""The corrections of spectra as transformers."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from clustrd_py.alignment import in_column_order
from clustrd_py.estimators.labels import checked_columns
from clustrd_py.pls.formula.functions import Transform
from clustrd_py.pls.preprocessing import ScatterCorrection
from clustrd_py.pls.spectra import Baseline, NormalVariate, SavitzkyGolay

_CHECKS: dict[str, Any] = {"dtype": np.float64, "ensure_all_finite": "allow-nan"}


class _Correction(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """A correction of the spectra in the rows. A subclass says which, in ``_learn``."""

    def _learn(self, X: np.ndarray, columns: pd.Index | None) -> Transform:
        raise NotImplementedError

    def fit(self, X: Any, y: Any = None) -> Self:
        """Check the settings against the spectra. ``MSC`` also learns its reference.

        Args:
            X: the spectra, one to a row, in at least two columns. They may have gaps.
            y: ignored. It is there for pipelines.

        Returns:
            The transformer itself.

        Examples:
            >>> from clustrd_py.estimators import MSC
            >>> MSC().fit([[1, 2, 4], [3, 4, 8]]).reference_.tolist()
            [2.0, 3.0, 6.0]
        """
        X = checked_columns(self, X, reset=True)
        spectra = validate_data(self, X, ensure_min_features=2, **_CHECKS)
        self._correction = self._learn(spectra, getattr(X, "columns", None))
        return self

    def transform(self, X: Any) -> np.ndarray:
        """Correct spectra.

        Args:
            X: the spectra, one to a row, with the columns that ``fit`` had.

        Returns:
            The corrected spectra, in the shape of ``X``.

        Examples:
            >>> from clustrd_py.estimators import MSC
            >>> correction = MSC(reference=[1, 2, 4]).fit([[1, 2, 5]])
            >>> correction.transform([[12, 14, 18]]).round(6).tolist()
            [[1.0, 2.0, 4.0]]
        """
        check_is_fitted(self)
        X = checked_columns(self, X, reset=False)
        spectra = validate_data(self, X, reset=False, **_CHECKS)
        rows = X.index if isinstance(X, pd.DataFrame) else pd.RangeIndex(len(spectra))
        return self._correction.apply(spectra, rows)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


class MSC(_Correction):
    """Multiplicative scatter correction of the spectra in the rows, as by ``msc``.

    Each spectrum is regressed on a reference spectrum. The intercept is then subtracted from it,
    and it is divided by the slope. In a pipeline, each fold learns its own reference.

    Args:
        reference: the spectrum to correct against, with a number for each column. A Series is
            matched to the columns by name. By default it is the mean of the spectra in ``fit``.

    Attributes:
        reference_: the reference spectrum that is used.
        n_features_in_: the number of columns in ``fit``.
        feature_names_in_: their names, if these are all text.

    Examples:
        Two spectra that differ only in their baseline and gain become the same.

        >>> from clustrd_py.estimators import MSC
        >>> correction = MSC().fit([[1, 2, 4], [5, 8, 14]])
        >>> correction.reference_.tolist()
        [3.0, 5.0, 9.0]
        >>> correction.transform([[1, 2, 4], [5, 8, 14]]).round(6).tolist()
        [[3.0, 5.0, 9.0], [3.0, 5.0, 9.0]]
    """

    def __init__(self, reference: Any = None) -> None:
        self.reference = reference

    def _learn(self, X: np.ndarray, columns: pd.Index | None) -> Transform:
        learned = ScatterCorrection.learn(X, in_column_order("reference", self.reference, columns))
        self.reference_ = learned.reference
        return learned


class SNV(_Correction):
    """The standard normal variate of the spectra in the rows, as by ``snv``.

    Attributes:
        n_features_in_: the number of columns in ``fit``.
        feature_names_in_: their names, if these are all text.

    Examples:
        >>> from clustrd_py.estimators import SNV
        >>> SNV().fit_transform([[10, 30, 50]]).tolist()
        [[-1.0, 0.0, 1.0]]
    """

    def _learn(self, X: np.ndarray, columns: pd.Index | None) -> Transform:
        return NormalVariate.learn(X)


class SavGol(_Correction):
    """A Savitzky-Golay filter of the spectra in the rows, as by ``savgol``.

    Args:
        p: the order of the polynomial.
        n: the number of points in the window, which is odd. By default the first above ``p + 1``.
        m: the order of the derivative. 0 only smooths.
        ts: the step from one column to the next.

    Attributes:
        n_features_in_: the number of columns in ``fit``.
        feature_names_in_: their names, if these are all text.

    Examples:
        >>> from clustrd_py.estimators import SavGol
        >>> SavGol(p=2, n=3, m=1).fit_transform([[1, 4, 9, 16]]).round(6).tolist()
        [[2.0, 4.0, 6.0, 8.0]]
    """

    def __init__(self, p: int = 3, n: int | None = None, m: int = 0, ts: float = 1) -> None:
        self.p, self.n, self.m, self.ts = p, n, m, ts

    def _learn(self, X: np.ndarray, columns: pd.Index | None) -> Transform:
        return SavitzkyGolay.learn(X, self.p, self.n, self.m, self.ts)


class Detrend(_Correction):
    """The spectra in the rows less their polynomial baselines, as by ``detrend``.

    Args:
        wav: the wavelength of each column. By default they are evenly spaced.
        p: the order of the polynomial.
        snv: take the standard normal variate first.

    Attributes:
        n_features_in_: the number of columns in ``fit``.
        feature_names_in_: their names, if these are all text.

    Examples:
        >>> from clustrd_py.estimators import Detrend
        >>> Detrend(p=1, snv=False).fit_transform([[1, 2, 8, 4, 5]]).round(6).tolist()
        [[-1.0, -1.0, 4.0, -1.0, -1.0]]
    """

    def __init__(self, wav: Any = None, p: int = 2, *, snv: bool = True) -> None:
        self.wav, self.p, self.snv = wav, p, snv

    def _learn(self, X: np.ndarray, columns: pd.Index | None) -> Transform:
        return Baseline.learn(X, in_column_order("wav", self.wav, columns), self.p, snv=self.snv)
