"""Arrays with labels on their axes: a Series, a DataFrame or a DataArray. Nothing is copied."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

if TYPE_CHECKING:
    from xarray import DataArray

_MOST_LABELS_KEPT = 1_000
Names: TypeAlias = Sequence[Any] | pd.Index


def read_only(values: Any) -> Any:
    view = np.asarray(values).view()
    view.flags.writeable = False
    return view


def table(values: NDArray[Any], rows: Names, columns: Names) -> pd.DataFrame:
    return pd.DataFrame(values, _index(rows), _index(columns), values.dtype, copy=False)


def vector(values: Any, names: Names) -> pd.Series:
    return pd.Series(values, _index(names), copy=False)


def cube(values: Any, **axes: Names) -> "DataArray":
    """An array of three or more dimensions, named by the keywords."""
    from xarray import DataArray, Variable
    from xarray.indexes import PandasIndex

    # The usual constructor checks and aligns for longer than a small model takes to fit.
    indexes: dict[Any, Any] = {dim: PandasIndex(_axis(names), dim) for dim, names in axes.items()}
    coords = {dim: index.create_variables()[dim] for dim, index in indexes.items()}
    return DataArray(Variable(tuple(axes), values), coords, indexes=indexes, fastpath=True)


def _are_text(labels: Iterable[Any]) -> bool:
    return set(map(type, labels)) <= {str}


def _index(labels: Names) -> pd.Index:
    if not isinstance(labels, pd.Index):
        few = len(labels) <= _MOST_LABELS_KEPT and _are_text(labels)
        labels = _text_index(*labels) if few else pd.Index(labels)
    return labels.view()  # which shares the labels but not the name, as a user may set that


@lru_cache(maxsize=64)
def _text_index(*labels: str) -> pd.Index:
    return pd.Index(labels)


def _axis(labels: Names) -> pd.Index:
    """With a NumPy dtype, which every version of xarray can hold."""
    if isinstance(labels, pd.Index):
        values = labels.to_flat_index().to_numpy()
    else:
        values = np.fromiter(labels, object, len(labels))
    return pd.Index(values, values.dtype, copy=False, tupleize_cols=False)
