"""What R sees of a result."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py.rfiles.nodes import Node, named_list
from clustrd_py.rfiles.results.kind import public_fields
from clustrd_py.rfiles.writing.values import Values


def fields_in_list(result: Any, values: Values, *r_class: str) -> Node:
    return list_of(public_fields(result), values, *r_class)


def list_of(fields: Mapping[str, Any], values: Values, *r_class: str) -> Node:
    """As in R's own results, a field that is None is left out."""
    present = {name: field_node(x, values) for name, x in fields.items() if x is not None}
    return named_list(present, *r_class)


def field_node(value: Any, values: Values) -> Node:
    """A table of numbers of one type is a matrix, and a sequence of plain values a vector."""
    if type(value) is pd.DataFrame and value.columns.nlevels == 1:
        dtypes = set(value.dtypes)
        if len(dtypes) == 1 and isinstance(dtype := dtypes.pop(), np.dtype) and dtype.kind in "fiu":
            return values.matrix(value)
    if type(value) in (tuple, list) and all(map(np.isscalar, value)):
        return values.vector(pd.Series(value, dtype=object))
    if isinstance(value, tuple) and hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, Mapping):
        return list_of({str(name): x for name, x in value.items()}, values)
    return values.node(value)
