"""The fields of a saved ``mvr`` as plain arrays, under this package's names."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py.errors import DataError
from clustrd_py.fields import fields_of
from clustrd_py.pls.validation.result import Validation
from clustrd_py.rfiles.fits.fields import count, numbers, sublist
from clustrd_py.rfiles.objects import attributes

_NOT_NUMBERS = ("method", "center", "trunc.pow", "validation", "call", "terms", "model")
_LISTS_BY_SEGMENT = ("gammas", "segments")
_VALIDATION_ARRAYS = [
    field
    for field in fields_of(Validation).values()
    if field.in_r and field.axes and field.name not in _LISTS_BY_SEGMENT
]


def model_arrays(fields: Mapping[Any, Any]) -> dict[str, Any]:
    """Positions count from 0, and "validation" is a dict of its own."""
    arrays: dict[str, Any] = {
        name.replace(".", "_"): value if name in _NOT_NUMBERS else numbers(fields, name)
        for name, value in fields.items()
        if isinstance(name, str) and value is not None and _is_plain(name, value)
    }
    if numbers(fields, "fitted.values").ndim != 3 or numbers(fields, "loadings").ndim != 2:
        raise DataError("Its fitted.values need three dimensions, and its loadings two.")
    if "nobjOrig" in arrays:
        count(fields, "nobjOrig")
    if "smallNorm" in arrays:
        arrays["smallNorm"] = np.nan_to_num(arrays["smallNorm"]).astype(np.intp) - 1
    if fields.get("validation") is not None:
        arrays["validation"] = _validation_arrays(sublist(fields, "validation"))
    return arrays


def axis_labels(fields: Mapping[Any, Any], name: str) -> list[pd.Index]:
    """R's ``dimnames`` of one field."""
    value = fields[name]
    if isinstance(value, pd.DataFrame):
        return [value.index, value.columns]
    if not hasattr(value, "dims"):
        raise DataError(f"Its {name} is no array.")
    return [value.get_index(dim).rename(None) for dim in value.dims]


def _is_plain(name: str, value: Any) -> bool:
    """Users and other packages add fields of their own, which may hold anything."""
    if name in _NOT_NUMBERS:
        return isinstance(value, str | bool)
    if isinstance(value, pd.DataFrame):
        return all(dtype.kind in "fiub" for dtype in value.dtypes)
    return isinstance(value, float | int) or getattr(value, "dtype", np.dtype("O")).kind in "fiub"


def _validation_arrays(fields: Mapping[Any, Any]) -> dict[str, Any]:
    arrays: dict[str, Any] = {"pred": numbers(fields, "pred")}  # the one that must be there
    for field in _VALIDATION_ARRAYS:
        if field.name not in arrays and fields.get(field.r_name) is not None:
            arrays[field.name] = numbers(fields, field.r_name)
    if fields.get("ncomp") is not None:
        arrays["ncomp"] = numbers(fields, "ncomp")
    if isinstance(fields.get("gammas"), list) and fields["gammas"]:
        arrays["gammas"] = numbers(fields, "gammas").reshape(len(fields["gammas"]), -1)
    segments = fields.get("segments")
    if not isinstance(segments, dict | list):
        raise DataError("Its validation lacks its segments.")
    listed = segments.values() if isinstance(segments, dict) else segments
    arrays["segments"] = [numbers({"segments": rows}, "segments").ravel() - 1 for rows in listed]
    return arrays | {"segment_type": str(attributes(segments).get("type", "user supplied"))}
