"""The elements of an R vector as a flat NumPy or pandas array: NA, factors, dates and times."""

from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from clustrd_py.errors import warn
from clustrd_py.rbase.collation import sort_keys
from clustrd_py.rfiles.nodes import ATOMIC_TYPES, NA_INTEGER, Node

# The attributes that the dtype of the result takes over.
DTYPE_ATTRIBUTES = frozenset({"class", "levels", "tzone", "units"})

_SECONDS = {"secs": 1, "mins": 60, "hours": 3600, "days": 86_400, "weeks": 604_800}
# lubridate's Period holds only its seconds as its value. It counts 365.25 days to a year.
_PERIOD_SECONDS = {
    "minute": 60,
    "hour": 3600,
    "day": 86_400,
    "month": 2_629_800,
    "year": 31_557_600,
}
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
    if node.inherits("haven_labelled_spss") or node.inherits("labelled_spss"):
        return _without_declared_gaps(node)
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
    if node.inherits("Period") and _PERIOD_SECONDS.keys() <= node.attributes.keys():
        larger = (_numbers(node.attributes[slot]) * size for slot, size in _PERIOD_SECONDS.items())
        return _duration(sum(larger, _numbers(node)))
    if node.type == "integer":
        return _integers(node.value, NA_INTEGER)
    if node.type == "logical":
        truth, gaps = node.value != 0, node.value == NA_INTEGER
        return pd.arrays.BooleanArray(truth, gaps) if gaps.any() else truth
    return _numbers(node)


def _without_declared_gaps(node: Node) -> Any:
    """SPSS lets a column declare codes for no answer, which R's ``is.na`` counts as missing."""
    values = pd.Series(elements(Node(node.type, node.value)))
    declared = np.zeros(len(values), bool)
    if "na_values" in node.attributes:
        declared |= values.isin(elements(node.attributes["na_values"])).to_numpy(bool)
    if "na_range" in node.attributes:
        bounds = elements(node.attributes["na_range"]).tolist()
        codes, distinct = values.factorize()
        compared = [*bounds, *distinct]
        low, high, *keys = sort_keys(compared) if node.type == "character" else compared
        declared |= np.array([*(low <= key <= high for key in keys), False])[codes]
    gap = {"character": None, "double": np.nan}.get(node.type, NA_INTEGER)
    return elements(Node(node.type, np.where(declared, gap, node.value)))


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
    levels, na_name = pd.Index(elements(node.attributes["levels"])), "<NA>"
    while na_name in levels:
        na_name = f"<{na_name}>"
    levels = levels.fillna(na_name)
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
