"""Checks of a regressor's X and y that do not read more of a large array than they must."""

from typing import Any

import numpy as np
import pandas as pd

from clustrd_py.errors import DataError
from clustrd_py.pls.algorithms.blocks import is_dask, is_stored

_PLAIN_TYPES = np.ndarray, np.memmap, pd.DataFrame, pd.Series


def as_array(given: Any) -> Any:
    return given if is_dask(given) else np.asarray(given)


def refuse_unknown_length(*arrays: Any) -> None:
    if any(is_dask(array) and np.isnan(array.size) for array in arrays):
        raise DataError(
            "The Dask array does not know the sizes of its chunks. Call its compute_chunk_sizes() "
            "first, or make it with to_dask_array(lengths=True)."
        )


def refuse_labels(y: Any) -> None:
    """Categories that are coded as numbers would otherwise pass for measurements."""
    dtypes = y.dtypes if isinstance(y, pd.DataFrame) else [getattr(y, "dtype", None)]
    are_labels = any(isinstance(dtype, pd.CategoricalDtype) for dtype in dtypes)
    if not (are_labels or is_dask(y)) and (values := np.asarray(y)).dtype.kind in "OSU":
        try:
            np.array([x for x in values.flat if isinstance(x, str | bytes)], np.float64)
        except ValueError:
            are_labels = True
    if are_labels:
        raise DataError(
            "y holds categories, and a regression needs numbers. To classify, use the estimator "
            "PLSDA or the function plsda."
        )


def are_plain(X: Any, y: Any) -> bool:
    """Are these numbers of the right shapes? ``check_X_y`` can take as long as the fit."""
    if not all(type(x) in _PLAIN_TYPES or is_dask(x) for x in (X, y)):
        return False
    shaped = X.ndim == 2 and y.ndim in (1, 2) and len(X) == len(y) > 1 and X.size and y.size
    if not shaped or getattr(getattr(X, "columns", None), "nlevels", 1) > 1:
        return False
    dtypes = (set(x.dtypes) if isinstance(x, pd.DataFrame) else {x.dtype} for x in (X, y))
    return all(isinstance(x, np.dtype) and x.kind in "fiub" for x in set.union(*dtypes))


def are_ready(X: Any, y: Any) -> bool:
    """And are they finite floats in memory?"""
    if is_stored(X) or is_stored(y) or not are_plain(X, y):
        return False
    arrays = np.asarray(X), np.asarray(y)
    with np.errstate(all="ignore"):
        return all(a.dtype == np.float64 and np.isfinite(a.sum()) for a in arrays)
