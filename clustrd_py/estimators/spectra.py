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

    Args:
        reference: the spectrum to correct against. By default the mean of those in ``fit``.

    Attributes:
        reference_: the spectrum that is used.
    """

    def __init__(self, reference: Any = None) -> None:
        self.reference = reference

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the reference. ``y`` is ignored."""
        X = checked_columns(self, X, reset=True)
        reference = in_column_order("reference", self.reference, getattr(X, "columns", None))
        X = validate_data(self, X, ensure_min_features=2, **_CHECKS)
        self.reference_ = ScatterCorrection.learn(X, reference).reference
        return self

    def transform(self, X: Any) -> np.ndarray:
        """The corrected spectra. A gap stays a gap."""
        check_is_fitted(self)
        X = checked_columns(self, X, reset=False)
        spectra = validate_data(self, X, reset=False, **_CHECKS)
        rows = X.index if isinstance(X, pd.DataFrame) else pd.RangeIndex(len(spectra))
        return ScatterCorrection(self.reference_).apply(spectra, rows)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
