"""R's shapes and labels in pandas and xarray: vectors, matrices, arrays and data frames."""

import math
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py.rfiles.limits import SERIES_BYTES, STRING_BYTES, Budget
from clustrd_py.rfiles.nodes import NA_INTEGER, Node
from clustrd_py.rfiles.vectors import elements
from clustrd_py.tables import R_ROW_NUMBERS

# A column's name, its label inside a matrix column or else "", and its values.
Column = tuple[Any, Any, Any]


def shaped(node: Node, budget: Budget) -> Any:
    """A vector as a Series, a matrix as a DataFrame and an array as a DataArray."""
    values = elements(node)
    axes = _axes(node, len(values), budget)
    if len(axes) == 1:
        return pd.Series(values, axes[0], copy=False)
    if len(axes) == 2:
        return _matrix(values, axes, budget)
    return _data_array(_grid(values, axes), axes)


def as_matrix(node: Node, budget: Budget) -> pd.DataFrame:
    """A matrix, or an array with all its dimensions but the first laid side by side."""
    values = elements(node)
    rows, *others = _axes(node, len(values), budget)
    columns = others[0] if len(others) == 1 else pd.RangeIndex(math.prod(map(len, others)))
    return _matrix(values, [rows, columns], budget)


def _grid(values: Any, axes: list[pd.Index]) -> Any:
    # Arrays hold no nullable integers, so these become floats with NaN.
    flat = np.asarray(values.astype(float) if values.dtype == "Int64" else values)
    return flat.reshape([len(axis) for axis in axes], order="F")


def _matrix(values: Any, axes: list[pd.Index], budget: Budget) -> pd.DataFrame:
    grid = _grid(values, axes)
    if grid.dtype != object:
        return pd.DataFrame(grid, *axes, copy=False)
    budget.spend(SERIES_BYTES * grid.shape[1])
    matrix = pd.DataFrame(grid, *axes)
    return matrix if isinstance(values, np.ndarray) else matrix.astype(values.dtype)


def _axes(node: Node, length: int, budget: Budget) -> list[pd.Index]:
    if "dim" not in node.attributes:
        names = node.text("names") if node.type != "list" else node.value[5].text("names")
        return [pd.Index(names) if names else pd.RangeIndex(length)]
    shape = [int(extent) for extent in node.attributes["dim"].value]
    budget.spend(SERIES_BYTES * len(shape) + STRING_BYTES * sum(shape[1:]))
    if min(shape) < 0 or math.prod(shape) != length:
        raise ValueError("dimensions that do not fit the data")
    axes: list[pd.Index] = [pd.RangeIndex(extent) for extent in shape]
    if dimnames := node.attributes.get("dimnames"):
        for position, labels in enumerate(dimnames.value):
            if labels.type != "NULL":
                axes[position] = pd.Index(elements(labels))
        for axis, title in zip(axes, dimnames.text("names"), strict=False):
            axis.name = title or None
    return axes


def _data_array(grid: Any, axes: list[pd.Index]) -> Any:
    import xarray

    dims = [axis.name or f"dim_{position}" for position, axis in enumerate(axes)]
    if len(set(dims)) < len(dims):
        dims = [f"{dim}_{position}" for position, dim in enumerate(dims)]
    labelled = {
        dim: axis.rename(dim)
        for dim, axis in zip(dims, axes, strict=True)
        if not isinstance(axis, pd.RangeIndex)
    }
    return xarray.DataArray(grid, coords=labelled, dims=dims)


def row_index(frame: Node) -> pd.Index:
    """A data frame's row names, or pandas' default index where they are the numbers 1 to n."""
    names = frame.attributes["row.names"]
    if names.type == "integer":
        if len(names.value) == 2 and names.value[0] == NA_INTEGER:  # R's short form of 1:n
            return pd.RangeIndex(abs(int(names.value[1])))
        if np.array_equal(names.value, np.arange(1, len(names.value) + 1)):
            return pd.RangeIndex(len(names.value))
        return pd.Index(elements(names), name=R_ROW_NUMBERS)
    return pd.Index(elements(names))


def spread(name: str, table: pd.DataFrame, budget: Budget) -> list[Column]:
    """The columns of a matrix or data frame that is itself one column of a data frame."""
    budget.spend(SERIES_BYTES * table.shape[1])
    labels = table.columns
    if isinstance(labels, pd.MultiIndex):
        labels = [f"{outer}.{inner}" if inner != "" else outer for outer, inner in labels]
    elif isinstance(labels, pd.RangeIndex) and len(labels) == 1:
        labels = [""]  # what scale(x) leaves is an ordinary column to its owner
    pairs = zip(labels, table.items(), strict=True)
    return [(name, label, column.array) for label, (_, column) in pairs]


def data_frame(columns: list[Column], index: pd.Index) -> pd.DataFrame:
    """A data frame, with two levels of column labels only if it has a matrix column."""
    frame = pd.DataFrame({position: column[2] for position, column in enumerate(columns)}, index)
    names, labels = (pd.Index([column[level] for column in columns]) for level in (0, 1))
    if all(label == "" for label in labels):
        return frame.set_axis(names, axis=1)
    # With levels in order of appearance pandas takes the columns as sorted, and does not warn.
    codes, levels = zip(names.factorize(), labels.factorize(), strict=True)
    return frame.set_axis(pd.MultiIndex(levels, codes), axis=1)
