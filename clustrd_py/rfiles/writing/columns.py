"""A flat NumPy or pandas array as an R vector, and labels as R's names."""

from collections import Counter
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from clustrd_py.alignment import is_default
from clustrd_py.errors import DataError
from clustrd_py.rbase.factors import as_character
from clustrd_py.rfiles.nodes import NA_INTEGER, Node, integers, strings, with_class

_NA_BITS = 0x7FF00000000007A2  # the NaN that R calls NA
_LARGEST_INTEGER, _LARGEST_EXACT = 2**31 - 1, 2**53
# By pandas' word for what a column of objects holds.
_DTYPES = {
    "boolean": "boolean", "integer": "Int64", "floating": "Float64", "decimal": "Float64",
    "mixed-integer-float": "Float64", "complex": "complex128", "date": "datetime64[us]",
    "timedelta": "timedelta64[us]", "timedelta64": "timedelta64[us]",
    "datetime64": "datetime64[us]",
}  # fmt: skip


def vector(values: Any) -> Node | None:
    """None if the values have no common type, so that R needs a list for them."""
    if isinstance(values, np.ndarray) and values.dtype.kind in "fc":
        return doubles(values)
    is_objects = isinstance(values, np.ndarray) and values.dtype.kind in "OU"
    column = pd.Series(values, dtype=object if is_objects else None, copy=False)
    if isinstance(column.dtype, pd.CategoricalDtype):
        return _factor(column.array)
    if column.dtype.kind in "OU":
        return _of_objects(column)
    kind, gaps = column.dtype.kind, column.isna().to_numpy()
    if kind == "b":
        return Node("logical", np.where(gaps, NA_INTEGER, _filled(column, False)).astype(np.int32))
    if kind in "iu":
        return _whole_numbers(_filled(column, 0), gaps)
    if kind in "fc":
        return doubles(column.to_numpy(float if kind == "f" else complex, na_value=np.nan))
    if kind == "m":
        node = with_class(doubles(_in_units(column, "s")), "difftime")
        node.attributes["units"] = strings(["secs"])
        return node
    return _times(column) if kind == "M" else None


def doubles(values: NDArray[Any]) -> Node:
    """NaN, which is pandas' gap, becomes R's NA."""
    if values.dtype.kind == "c":
        return Node("complex", values.astype(np.complex128))
    values = values.astype(np.float64, copy=False)
    if (gaps := np.isnan(values)).any():
        values = values.copy()
        values.view(np.uint64)[gaps] = _NA_BITS
    return Node("double", values)


def text(texts: list[str | None]) -> Node:
    """Strings from a user, which R must be able to hold."""
    whole = "".join(filter(None, texts))
    if not _fits_r(whole):
        at, bad = next((at, x) for at, x in enumerate(texts) if x and not _fits_r(x))
        raise DataError(
            f"R cannot hold the text {bad[:40]!r}, at position {at}: it has a NUL or an undecoded "
            "byte. Remove that character."
        )
    return Node("character", texts)


def label_texts(labels: Any) -> list[str]:
    """Each label as text. The parts of one with several levels are joined by dots."""
    if isinstance(labels, pd.DatetimeIndex):
        labels = labels.astype(str)
    items = labels.tolist() if isinstance(labels, pd.Index) else list(labels)
    if set(map(type, items)) <= {str}:
        return items
    return [
        ".".join(map(as_character, x)) if isinstance(x, tuple) else as_character(x) for x in items
    ]


def names(labels: pd.Index) -> Node | None:
    """None for pandas' default numbering, which is no names at all."""
    return None if is_default(labels) else text(list(label_texts(labels)))


def made_unique(texts: list[str]) -> list[str]:
    """As R's ``make.unique``: a repeat gets ".1", ".2" and so on."""
    if len(taken := set(texts)) == len(texts):
        return texts
    repeats: Counter[str] = Counter()
    unique, seen = [], set()
    for original in texts:
        name = original
        while original in seen and name in taken:
            repeats[original] += 1
            name = f"{original}.{repeats[original]}"
        seen.add(original)
        taken.add(name)
        unique.append(name)
    return unique


def _fits_r(string: str) -> bool:
    try:
        return b"\0" not in string.encode()
    except UnicodeError:
        return False


def _filled(column: pd.Series, filler: Any) -> NDArray[Any]:
    if isinstance(column.dtype, np.dtype):
        return column.to_numpy()
    return column.to_numpy(getattr(column.dtype, "numpy_dtype", None), na_value=filler)


def _whole_numbers(values: NDArray[Any], gaps: NDArray[np.bool_]) -> Node:
    """In the first of R's types that holds them exactly."""
    largest = max(int(values.max(initial=0)), -int(values.min(initial=0)))
    if largest <= _LARGEST_INTEGER:
        return integers(np.where(gaps, NA_INTEGER, values.astype(np.int32)))
    if largest <= _LARGEST_EXACT:
        return doubles(np.where(gaps, np.nan, values))
    if largest >= 2**63:
        raise DataError(f"R has no type that holds {largest} exactly. Make such numbers text.")
    wide = np.where(gaps, -(2**63), values.astype(np.int64))
    return with_class(Node("double", wide.view(np.float64)), "integer64")


def _factor(values: pd.Categorical) -> Node:
    levels = label_texts(values.categories)
    if len(set(levels)) < len(levels):
        twice = Counter(levels).most_common(1)[0][0]
        raise DataError(f"two of its categories both read {twice!r} as text. Rename or merge them.")
    node = integers(np.where(values.codes < 0, NA_INTEGER, values.codes.astype(np.int32) + 1))
    node.attributes["levels"] = text(list(levels))
    return with_class(node, *(["ordered"] if values.ordered else []), "factor")


def _of_objects(column: pd.Series) -> Node | None:
    items, gaps = column.to_numpy(object), column.isna().to_numpy()
    holds = pd.api.types.infer_dtype(items[~gaps])
    items = items.copy()
    items[gaps] = None
    if holds in ("string", "empty"):
        return text(items.tolist())
    filled = pd.Series(items, dtype=object)
    try:
        if holds == "datetime":
            zoned = all(item.tzinfo for item in items[~gaps])
            mixed = zoned and len({item.tzinfo for item in items[~gaps]}) > 1
            return _times(pd.to_datetime(filled, utc=mixed))
        return vector(filled.astype(_DTYPES[holds])) if holds in _DTYPES else None
    except (OverflowError, TypeError, ValueError) as error:
        raise DataError(f"its values fit none of R's types ({error}). Make them text.") from None


def _times(column: pd.Series) -> Node:
    """Days with no time and no zone are a Date. Other times without a zone count as UTC."""
    column = pd.Series(pd.DatetimeIndex(column.astype(object) if _is_arrow(column) else column))
    zone = column.dt.tz
    since = column - pd.Timestamp(0, unit="s", tz=zone and "UTC")
    if zone is None and (column.dt.normalize() == column)[column.notna()].all():
        return with_class(doubles(_in_units(since, "D")), "Date")
    node = with_class(doubles(_in_units(since, "s")), "POSIXct", "POSIXt")
    name = getattr(zone, "key", None) or getattr(zone, "zone", None) or "UTC"
    node.attributes["tzone"] = strings([name])
    return node


def _is_arrow(column: pd.Series) -> bool:
    return isinstance(column.dtype, pd.ArrowDtype)


def _in_units(durations: pd.Series, unit: Any) -> NDArray[np.float64]:
    return np.asarray(pd.TimedeltaIndex(durations).to_numpy() / np.timedelta64(1, unit))
