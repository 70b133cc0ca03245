"""R's dimnames, and the labelled objects that carry them."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from clustrd_py.arguments import whole_number
from clustrd_py.columns import quote_some
from clustrd_py.errors import ArgumentError, DataError
from clustrd_py.rbase.factors import as_character

if TYPE_CHECKING:
    from xarray import DataArray

INTERCEPT = "(Intercept)"
_MOST_LABELS_KEPT = 1_000
Labels: TypeAlias = Sequence[Any] | pd.Index


def component_labels(comps: Iterable[int]) -> list[str]:
    return [f"Comp {a}" for a in comps]


def model_labels(sizes: Iterable[int]) -> list[str]:
    return [f"{a} comps" for a in sizes]


def segment_labels(count: int) -> list[str]:
    return [f"Seg {j}" for j in range(1, count + 1)]


def column_names(columns: pd.Index | None) -> list[str] | None:
    """Column labels as R's names. The default labels 0, 1, 2... are no names at all."""
    if columns is None:
        return None
    if columns.dtype.kind in "iu" and np.array_equal(columns.to_numpy(), np.arange(len(columns))):
        return None
    labels = columns.tolist()
    return None if labels == list(range(len(labels))) else as_names(labels)


def as_names(labels: list[Any]) -> list[str]:
    return labels if _are_text(labels) else list(map(as_character, labels))


def match_columns(what: str, trained: Sequence[str], given: Sequence[str]) -> list[int]:
    """Where each of the ``trained`` columns stands among those ``given``."""
    if list(trained) == list(given):
        return list(range(len(given)))
    position = {name: j for j, name in enumerate(given)}
    if missing := [name for name in trained if name not in position]:
        raise DataError(
            f"{what} lacks the columns {quote_some(missing)}, which were used in fitting. It has "
            f"{quote_some(given)}. Rename them, or pass a NumPy array to match by position."
        )
    if len(position) < len(given) or len(set(trained)) < len(trained):
        raise DataError(f"{what} cannot be matched by name, as names repeat. Make them unique.")
    return [position[name] for name in trained]


def counts(name: str, value: Any, most: int, least: int = 1) -> list[int]:
    """One or several component numbers, which count from 1."""
    values = list(value) if isinstance(value, range) else np.ravel(value).tolist()
    if not values:
        raise ArgumentError(f"{name} is empty. Give numbers from {least} to {most}.")
    return [whole_number(name, number, least, most) for number in values]


def read_only(values: Any) -> Any:
    view = np.asarray(values).view()
    view.flags.writeable = False
    return view


def table(values: NDArray[Any], rows: Labels, columns: Labels) -> pd.DataFrame:
    return pd.DataFrame(values, _index(rows), _index(columns), values.dtype, copy=False)


def vector(values: Any, names: Labels) -> pd.Series:
    return pd.Series(values, _index(names), copy=False)


def cube(values: Any, **axes: Labels) -> "DataArray":
    """An array of three or more dimensions, named by the keywords."""
    from xarray import DataArray, Variable
    from xarray.indexes import PandasIndex

    # The usual constructor checks and aligns for longer than a small model takes to fit.
    indexes: dict[Any, Any] = {dim: PandasIndex(_axis(names), dim) for dim, names in axes.items()}
    coords = {dim: index.create_variables()[dim] for dim, index in indexes.items()}
    return DataArray(Variable(tuple(axes), values), coords, indexes=indexes, fastpath=True)


def _are_text(labels: Iterable[Any]) -> bool:
    return set(map(type, labels)) <= {str}


def _index(labels: Labels) -> pd.Index:
    if not isinstance(labels, pd.Index):
        few = len(labels) <= _MOST_LABELS_KEPT and _are_text(labels)
        labels = _text_index(*labels) if few else pd.Index(labels)
    return labels.view()  # which shares the labels but not the name, as a user may set that


@lru_cache(maxsize=64)
def _text_index(*labels: str) -> pd.Index:
    return pd.Index(labels)


def _axis(labels: Labels) -> pd.Index:
    """With a NumPy dtype, which every version of xarray can hold."""
    if isinstance(labels, pd.Index):
        values = labels.to_flat_index().to_numpy()
    else:
        values = np.fromiter(labels, object, len(labels))
    return pd.Index(values, values.dtype, copy=False, tupleize_cols=False)
