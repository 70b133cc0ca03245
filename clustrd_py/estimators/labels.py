"""scikit-learn pairs rows and columns by position, so labels that say otherwise are refused."""

from typing import Any

import pandas as pd

from clustrd_py.alignment import column_positions
from clustrd_py.columns import refuse_row_names
from clustrd_py.errors import DataError
from clustrd_py.tables import as_pandas


def checked_columns(estimator: Any, X: Any, *, reset: bool) -> Any:
    """``X`` with any table as pandas. scikit-learn itself checks only names that are all text."""
    X = as_pandas(X)
    columns = X.columns if isinstance(X, pd.DataFrame) else None
    if reset:
        if columns is not None:
            refuse_row_names("X", columns, X)
        estimator._columns_in = None if columns is None else columns.copy(deep=True)
        return X
    if columns is None or (hasattr(estimator, "feature_names_in_") and _are_text(columns)):
        return X
    if column_positions("X", columns, estimator._columns_in) is not None:
        raise DataError("X must have the columns that it had in fit, in the same order.")
    return X


def _are_text(columns: pd.Index) -> bool:
    return bool(columns.inferred_type == "string")
