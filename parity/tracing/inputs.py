"""The values of a trace, as a Python user would hold them."""

import warnings
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py import read_r
from parity.comparing.fields import Fields, flatten
from parity.oracles.saved_values import read_value
from parity.oracles.traces.format import Trace
from parity.tracing.draft import Given

_MOST_FILES_KEPT = 64


class Inputs:
    """Reads each file of a trace once, as long as calls go on using it."""

    def __init__(self, trace: Trace) -> None:
        self._trace = trace
        self.read = lru_cache(_MOST_FILES_KEPT)(self._read)

    def given(self, checksum: str, variable: str | None = None) -> Given:
        """A table or a fit as ``read_r`` gives it, and anything else in plain Python."""
        value = self.read(checksum)
        if _is_plain(value):
            return Given(plain(value), variable)
        return Given(value, variable, checksum)

    def fields(self, checksum: str) -> Fields:
        """Those of one of R's results."""
        return flatten(read_value(self._trace.file(checksum)))

    def _read(self, checksum: str) -> Any:
        with warnings.catch_warnings(action="ignore"):
            return read_r(self._trace.file(checksum))


def plain(value: Any) -> Any:
    """R goes by position, so a vector loses its names. Whole numbers become ints, as if typed."""
    if isinstance(value, dict):
        return {name: plain(item) for name, item in value.items()}
    if isinstance(value, list):
        return [plain(item) for item in value]
    if isinstance(value, pd.Series):
        items: list[Any] = [None if pd.isna(item) else item for item in value.tolist()]
        whole = all(map(_is_whole, items))
        items = [int(item) for item in items] if whole else items
        return items[0] if len(items) == 1 else items
    return int(value) if _is_whole(value) else None if value is pd.NA else value


def as_list(value: Any) -> list[Any]:
    """R has no scalars, so a vector of one element arrives as a number."""
    return value if isinstance(value, list) else [value]


def _is_whole(value: Any) -> bool:
    return isinstance(value, float) and value.is_integer() and abs(value) < 2**31


def _is_plain(value: Any) -> bool:
    """A factor is not, as a list would lose the order of its levels."""
    if isinstance(value, dict | list):
        return all(map(_is_plain, value.values() if isinstance(value, dict) else value))
    if isinstance(value, pd.Series):
        return value.dtype != "category" and value.dtype.kind not in "mM"
    return value is None or value is pd.NA or isinstance(value, str | int | float | np.generic)
