"""A plain table, array or number and the one that R saved, in forms that can be compared."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py.columns import quote_some
from clustrd_py.rbase.factors import as_character
from clustrd_py.tables import R_ROW_NUMBERS
from parity.comparing.times import is_time, label_text, time_text
from parity.comparing.values import as_table, labels_of, to_array
from parity.comparing.verdicts import Verdict

_LARGEST_EXACT = 2**53


class Incomparable(Exception):
    """The verdict on two objects whose values cannot be set side by side, and why."""

    def __init__(self, verdict: Verdict, detail: str) -> None:
        super().__init__(detail)
        self.verdict = verdict


@dataclass(frozen=True)
class PlainSides:
    """``reordered`` names what was put in R's order."""

    ours: Any
    theirs: Any
    reordered: tuple[str, ...]


def plain_sides(ours: Any, theirs: Any, r_class: str) -> PlainSides:
    """``theirs`` is as ``read_r`` gives it."""
    theirs = _labelled(theirs)
    ours = _labelled(_from_dict(ours, theirs) if isinstance(ours, Mapping) else ours)
    if ours.ndim == 1 and r_class != "matrix" and theirs.ndim == 2 and len(theirs) == 1:
        ours = ours.to_frame().T.infer_objects().reset_index(drop=True) if ours.size > 1 else ours
    ours, theirs = (
        _without_single_axes(ours, theirs.shape),
        _without_single_axes(theirs, ours.shape),
    )
    if not (ours.size and theirs.size):
        same = ours.shape == theirs.shape and _columns(ours) == _columns(theirs)
        detail = "both are empty" if same else f"shape {ours.shape}, and R has {theirs.shape}"
        raise Incomparable(Verdict.EQUAL if same else Verdict.DIFFERENT, detail)
    if ours.ndim != theirs.ndim:
        raise Incomparable(Verdict.DIFFERENT, f"shape {ours.shape}, and R has {theirs.shape}")
    reordered = []
    for axis, (own, other) in enumerate(zip(_axes(ours), _axes(theirs), strict=True)):
        noun = ("rows", "columns", "slices")[min(axis, 2)] if ours.ndim > 1 else "entries"
        order = _order(own, other, noun, are_values=r_class in ("table", "xtabs"))
        if order is not None:
            ours = ours.take(order, axis=axis) if ours.ndim < 3 else ours[{ours.dims[axis]: order}]
            reordered.append(noun)
    if ours.ndim < 3 and ours.shape == theirs.shape:
        ours, theirs = _by_column(ours, theirs)
    return PlainSides(ours, theirs, tuple(reordered))


def _from_dict(ours: Mapping[Any, Any], theirs: Any) -> Any:
    """A dict stands for a vector with names, or for a table's columns."""
    if all(map(pd.api.types.is_scalar, ours.values())):
        return pd.Series(dict(ours))
    try:
        return pd.DataFrame(dict(ours))
    except ValueError:
        detail = f"ours is a dict of unlike parts, and R has an array of shape {theirs.shape}"
        raise Incomparable(Verdict.DIFFERENT, detail) from None


def _labelled(x: Any) -> Any:
    """A Series, a DataFrame or a DataArray."""
    import xarray

    x = as_table(x)
    if x is None or pd.api.types.is_scalar(x):
        return pd.Series([np.nan if pd.isna(x) else x])
    if isinstance(x, xarray.DataArray):
        x = x if x.ndim > 2 else x.to_pandas() if x.ndim else pd.Series(x.to_numpy().ravel())
    if isinstance(x, pd.Series | pd.DataFrame):
        for axis, labels in enumerate(x.axes):
            x = x.set_axis(label_text(labels), axis=axis)
        return x
    if isinstance(x, xarray.DataArray):
        return x
    if not isinstance(x, list | tuple):
        to_array(x)  # which refuses what is no array
    try:
        ndim = np.ndim(x)
    except ValueError:
        raise Incomparable(
            Verdict.DIFFERENT, "ours is a list of unlike parts, not one array"
        ) from None
    if ndim > 2:
        return xarray.DataArray(np.asarray(x))
    return pd.DataFrame(x) if ndim == 2 else pd.Series(x if ndim else np.ravel(x))


def _axes(x: Any) -> list[pd.Index]:
    return list(x.axes) if x.ndim < 3 else [x.get_index(dim) for dim in x.dims]


def _columns(x: Any) -> Any:
    return labels_of(x.columns) if x.ndim == 2 else None


def _without_single_axes(x: Any, shape: tuple[int, ...]) -> Any:
    """``x`` with as few axes as ``shape``, if it only has to lose some of length 1."""
    single = [axis for axis in reversed(range(x.ndim)) if x.shape[axis] == 1]
    extra = x.ndim - len(shape)
    for dropped in combinations(single, extra) if extra > 0 else ():
        if tuple(size for axis, size in enumerate(x.shape) if axis not in dropped) == shape:
            at = tuple(0 if axis in dropped else slice(None) for axis in range(x.ndim))
            return _labelled(x.iloc[at] if x.ndim == 2 else x[at])
    return x


def _order(ours: pd.Index, theirs: pd.Index, noun: str, *, are_values: bool) -> list[int] | None:
    """Our position for each of R's labels, if both sides have the same ones in another order.

    The labels of R's ``table`` are the values counted, so they are never taken for row numbers.
    """
    own, other = labels_of(ours), labels_of(theirs)
    if own is None or other is None:
        return None
    if theirs.name == R_ROW_NUMBERS and ours.dtype.kind in "iu" and set(own) != set(other):
        own = tuple(as_character(label + 1) for label in ours)
    if own != other and sorted(own) == sorted(other) and len(set(own)) == len(own):
        at = {label: position for position, label in enumerate(own)}
        return [at[label] for label in other]
    if (are_values or noun == "columns") and set(own) != set(other):
        sides = ("ours", own, set(other)), ("R", other, set(own))
        only = [(side, [x for x in labels if x not in known]) for side, labels, known in sides]
        said = (f"only {side} has the {noun} {quote_some(x)}" for side, x in only if x)
        raise Incomparable(Verdict.DIFFERENT, "; ".join(said))
    return None


def _by_column(ours: Any, theirs: Any) -> tuple[Any, Any]:
    if ours.ndim == 1:
        return _alike(ours, theirs)
    if all(dtype == np.float64 for dtype in (*ours.dtypes, *theirs.dtypes)):
        return ours, theirs
    pairs = [_alike(ours.iloc[:, at], theirs.iloc[:, at]) for at in range(ours.shape[1])]
    a, b = (
        pd.DataFrame({at: pair[side].array for at, pair in enumerate(pairs)}).set_axis(x.index)
        for side, x in enumerate((ours, theirs))
    )
    return a.set_axis(ours.columns, axis=1), b.set_axis(theirs.columns, axis=1)


def _alike(ours: pd.Series, theirs: pd.Series) -> tuple[pd.Series, pd.Series]:
    """Times as text on R's clock, and R's doubles as integers where both sides are whole."""
    for column in (ours, theirs):
        if column.dtype == object and not all(map(pd.api.types.is_scalar, column)):
            raise Incomparable(
                Verdict.UNCHECKED,
                "A column holds lists. In R, save it apart from the rest of the table.",
            )
    if ours.dtype.kind in "iu" and theirs.dtype.kind == "f":
        known = theirs.dropna()
        if ((known == known.round()) & (known.abs() <= _LARGEST_EXACT)).all():
            return ours, theirs.astype("Int64")
    zone = getattr(theirs.dtype, "tz", None)
    return _times_as_text(ours, zone), _times_as_text(theirs, zone)


def _times_as_text(column: pd.Series, zone: Any) -> pd.Series:
    if column.dtype.kind != "M" and not (column.dtype == object and any(map(is_time, column))):
        return column
    texts = [time_text(x, zone) if is_time(x) else None if pd.isna(x) else x for x in column]
    return pd.Series(texts, column.index, object)
