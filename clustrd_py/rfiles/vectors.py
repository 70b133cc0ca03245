"""The elements of an R vector as a flat NumPy or pandas array: NA, factors, dates and times."""

from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from clustrd_py.errors import warn
from clustrd_py.rfiles.nodes import ATOMIC_TYPES, NA_INTEGER, Node

# The attributes that the dtype of the result takes over.
DTYPE_ATTRIBUTES = frozenset({"class", "levels", "tzone", "units"})

_SECONDS = {"secs": 1, "mins": 60, "hours": 3600, "days": 86_400, "weeks": 604_800}
_MOST_SECONDS = 9e12  # as many as 64 bits hold in microseconds
_CLOCK_FIELDS = ["sec", "min", "hour", "mday", "mon", "year"]


def is_vector(node: Node) -> bool:
    """Whether ``elements`` can take the node."""
    is_clock_time = node.inherits("POSIXlt") and node.text("names")[:6] == _CLOCK_FIELDS
    return node.type in ATOMIC_TYPES or (node.type == "list" and is_clock_time)


def elements(node: Node) -> Any:
    """The values in R's order, with the dtype that the node's type and class call for."""
    if node.type == "list":
        return _clock_times(node)
    if node.type == "character":
        return np.array(node.value, dtype=object)
    if node.type == "integer" and node.inherits("factor") and "levels" in node.attributes:
        return _factor(node)
    if node.type == "double" and node.inherits("integer64"):
        return _integers(node.value.view(np.int64), -(2**63))
    if node.inherits("Date"):
        return _duration(np.floor(_numbers(node)) * _SECONDS["days"]) + np.datetime64(0, "us")
    if node.inherits("POSIXct"):
        return _instants(node)
    if node.inherits("difftime") and (unit := "".join(node.text("units"))) in _SECONDS:
        return _duration(_numbers(node) * _SECONDS[unit])
    if node.type == "integer":
        return _integers(node.value, NA_INTEGER)
    if node.type == "logical":
        truth, gaps = node.value != 0, node.value == NA_INTEGER
        return pd.arrays.BooleanArray(truth, gaps) if gaps.any() else truth
    return _numbers(node)


def _numbers(node: Node) -> NDArray[Any]:
    if node.value.dtype.kind == "i":
        return np.where(node.value == NA_INTEGER, np.nan, node.value)
    # R's NA is a signalling NaN, which would make NumPy warn at every sum.
    parts = node.value.view(np.float64)
    parts[np.isnan(parts)] = np.nan
    return node.value


def _integers(values: NDArray[Any], na: int) -> Any:
    wide, gaps = values.astype(np.int64), values == na
    return pd.arrays.IntegerArray(wide, gaps) if gaps.any() else wide


def _factor(node: Node) -> pd.Categorical:
    # pandas allows neither NA as a level (R's addNA) nor the same level twice.
    levels = pd.Index(elements(node.attributes["levels"])).fillna("<NA>")
    code_of_level, distinct = levels.factorize()
    filled = node.value != NA_INTEGER
    if ((node.value < 1) | (node.value > len(levels)))[filled].any():
        raise ValueError("a factor with a code that has no level")
    codes = np.append(-1, code_of_level)[np.where(filled, node.value, 0)]
    return pd.Categorical.from_codes(codes, distinct, ordered=node.inherits("ordered"))


def _duration(seconds: NDArray[np.float64]) -> NDArray[np.timedelta64]:
    too_far = np.abs(seconds) > _MOST_SECONDS
    if too_far.any():
        warn(f"pandas has no infinite dates or times: {too_far.sum():,} were read as NaT.")
    return np.round(np.where(too_far, np.nan, seconds) * 1e6).astype("timedelta64[us]")


def _instants(node: Node) -> Any:
    utc = pd.array(_duration(_numbers(node)) + np.datetime64(0, "us")).tz_localize("UTC")
    zone = next(iter(node.text("tzone")), None) or "UTC"
    try:
        # Through ZoneInfo, as pandas would take a name such as "dateutil/..." for a path.
        return utc.tz_convert(ZoneInfo(zone))
    except (KeyError, ValueError, OSError):
        warn(f"The time zone {zone!r} is not known here, so its times are shown in UTC.")
        return utc


def _clock_times(node: Node) -> NDArray[np.datetime64]:
    """A POSIXlt, which is a list of calendar fields, as the times that a clock would show."""
    second, minute, hour, day, month, year = map(_numbers, node.value[:6])
    months = ((year - 70) * 12 + month).astype("timedelta64[M]") + np.datetime64(0, "M")
    return months + _duration((((day - 1) * 24 + hour) * 60 + minute) * 60 + second)
