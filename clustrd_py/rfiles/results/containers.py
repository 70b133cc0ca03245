"""Tables, labels and other Python values, taken apart into arrays and put together again."""

import datetime
from collections.abc import Callable, Mapping
from decimal import Decimal
from types import SimpleNamespace
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from clustrd_py.errors import ArgumentTypeError
from clustrd_py.labels import cube
from clustrd_py.rfiles.writing.values import variables_in

_TEXT_DTYPES = ("str", "string")


def described(value: Any) -> tuple[str, dict[str, Any]]:
    """The type of a value, and the simpler values that it consists of."""
    if isinstance(value, Mapping):
        return "dict", {"keys": list(value), "values": list(value.values())}
    if isinstance(value, SimpleNamespace):
        return "group", vars(value)
    if isinstance(value, set | frozenset):
        return "set", {"items": sorted(value)}
    if isinstance(value, range | slice):
        name = "range" if isinstance(value, range) else "slice"
        return name, {"start": value.start, "stop": value.stop, "step": value.step}
    if isinstance(value, pd.Index):
        return _of_labels(value)
    if isinstance(value, pd.Series):
        return "series", {"values": _elements(value), "index": value.index, "name": value.name}
    if isinstance(value, pd.DataFrame):
        return "table", {"blocks": _blocks(value), "index": value.index, "columns": value.columns}
    if isinstance(value, pd.api.extensions.ExtensionArray):
        return _of_column(value)
    if type(value).__name__ == "DataArray":
        axes = {str(dim): value.get_index(dim) for dim in value.dims}
        return "cube", {"values": value.to_numpy(), "axes": axes, "name": value.name}
    return _of_cell(value)


def _of_labels(labels: pd.Index) -> tuple[str, dict[str, Any]]:
    if isinstance(labels, pd.MultiIndex):
        parts = {"levels": list(labels.levels), "codes": list(map(np.asarray, labels.codes))}
        return "levels", parts | {"names": list(labels.names)}
    if isinstance(labels, pd.RangeIndex):
        numbers = range(labels.start, labels.stop, labels.step)
        return "index", {"values": numbers, "name": labels.name}
    return "index", {"values": _elements(labels), "name": labels.name}


def _elements(column: Any) -> Any:
    return column.to_numpy() if isinstance(column.dtype, np.dtype) else column.array


def _blocks(table: pd.DataFrame) -> list[Any]:
    """Divided as R shows the table: by column, but with a matrix column of one type kept whole."""
    blocks: list[Any] = []
    done = 0
    for _, places in variables_in(table.columns):
        if isinstance(places, list) and places == list(range(done, done + len(places))):
            dtype, *others = set((matrix := table.iloc[:, places]).dtypes)
            if not others and isinstance(dtype, np.dtype):
                blocks.append(matrix.to_numpy())
                done += len(places)
        while done <= np.max(places):
            blocks.append(_elements(table.iloc[:, done]))
            done += 1
    return blocks


def _of_column(column: Any) -> tuple[str, dict[str, Any]]:
    dtype = column.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        parts = {"codes": column.codes, "levels": dtype.categories, "ordered": bool(dtype.ordered)}
        return "factor", parts
    if isinstance(dtype, pd.DatetimeTZDtype):
        return "instants", {"utc": column.tz_convert(None).to_numpy(), "zone": _zone(dtype.tz)}
    if dtype.kind in "biuf":  # Arrow's types become pandas' own, which need no other library
        gaps = np.asarray(column.isna())
        filled = column.to_numpy(dtype.numpy_dtype, na_value=dtype.numpy_dtype.type(0))
        return "with gaps", {"values": filled, "gaps": np.flatnonzero(gaps)}
    name = str(dtype) if str(dtype) in _TEXT_DTYPES else None
    return "objects", {"values": column.to_numpy(object, na_value=None), "dtype": name}


def _of_cell(value: Any) -> tuple[str, dict[str, Any]]:
    if value is pd.NA or value is pd.NaT:
        return "gap", {"of_time": value is pd.NaT}
    if isinstance(value, datetime.datetime | datetime.timedelta | np.datetime64 | np.timedelta64):
        return "time", {"values": _elements(pd.Series([value]))}
    if isinstance(value, datetime.date):
        return "date", {"text": value.isoformat()}
    if isinstance(value, pd.Interval):
        return "interval", {"left": value.left, "right": value.right, "closed": value.closed}
    if isinstance(value, pd.Period):
        return "period", {"ordinal": value.ordinal, "freq": value.freqstr}
    if isinstance(value, Decimal):
        return "decimal", {"text": str(value)}
    raise ArgumentTypeError(
        f"it holds a {type(value).__name__}, which a file cannot. Use numbers, text or dates as "
        "data and as labels."
    )


def _zone(zone: Any) -> str | float:
    """Its name, or else its hours ahead of UTC."""
    offset = zone.utcoffset(None) or datetime.timedelta()
    name = getattr(zone, "key", None) or getattr(zone, "zone", None)
    return name or offset / datetime.timedelta(hours=1)


def _table(blocks: list[Any], index: pd.Index, columns: pd.Index) -> pd.DataFrame:
    parts = [pd.DataFrame(x if x.ndim == 2 else {0: x}, dtype=x.dtype) for x in blocks]
    table = pd.concat(parts, axis=1) if parts else pd.DataFrame(index=index)
    return table.set_axis(index).set_axis(columns, axis=1).copy()


def _instants(utc: Any, zone: str | float) -> Any:
    offset = None if isinstance(zone, str) else datetime.timedelta(hours=zone)
    known = ZoneInfo(str(zone)) if offset is None else datetime.timezone(offset)
    return pd.array(utc).tz_localize("UTC").tz_convert(known)


def _with_gaps(values: Any, gaps: Any) -> Any:
    column = pd.array(values)
    column[gaps] = pd.NA
    return column


def _objects(values: Any, dtype: str | None) -> Any:
    if dtype not in (None, *_TEXT_DTYPES):
        raise ValueError("an unknown type of column")
    return pd.array(values, dtype)


def _index(values: Any, name: Any) -> pd.Index:
    return pd.Index(values, getattr(values, "dtype", None), name=name, tupleize_cols=False)


BUILDERS: dict[str, Callable[..., Any]] = {
    "whole number": lambda digits: int(digits),
    "dict": lambda keys, values: dict(zip(keys, values, strict=True)),
    "group": SimpleNamespace,
    "set": lambda items: frozenset(items),
    "range": lambda start, stop, step: range(start, stop, step),
    "slice": lambda start, stop, step: slice(start, stop, step),
    "index": _index,
    "levels": lambda levels, codes, names: pd.MultiIndex(levels, codes, names=names),
    "series": lambda values, index, name: pd.Series(values, index, values.dtype, name),
    "table": _table,
    "cube": lambda values, axes, name: cube(values, **axes).rename(name),
    "factor": lambda codes, levels, ordered: pd.Categorical.from_codes(codes, levels, ordered),
    "instants": _instants,
    "with gaps": _with_gaps,
    "objects": _objects,
    "gap": lambda of_time: pd.NaT if of_time else pd.NA,
    "time": lambda values: pd.Series(values).item(),
    "date": lambda text: datetime.date.fromisoformat(text),
    "interval": pd.Interval,
    "period": pd.Period,
    "decimal": lambda text: Decimal(text),
}
