"""``msc`` as a transformer."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from clustrd_py.alignment import in_column_order
from clustrd_py.estimators.labels import checked_columns
from clustrd_py.pls.preprocessing import ScatterCorrection

_CHECKS: dict[str, Any] = {"dtype": np.float64, "ensure_all_finite": "allow-nan"}


class MSC(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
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

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the reference spectrum.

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
        reference = in_column_order("reference", self.reference, getattr(X, "columns", None))
        X = validate_data(self, X, ensure_min_features=2, **_CHECKS)
        self.reference_ = ScatterCorrection.learn(X, reference).reference
        return self

    def transform(self, X: Any) -> np.ndarray:
        """Correct spectra against the reference.

        Args:
            X: the spectra, one to a row, with the columns that ``fit`` had.

        Returns:
            The corrected spectra, in the shape of ``X``. A gap stays a gap.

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
        return ScatterCorrection(self.reference_).apply(spectra, rows)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
