"""The classes of a formula: as indicators for the regression, and as the user wrote them."""

from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py.pls.formula.evaluation import row_variables
from clustrd_py.pls.formula.table import Numbers, Variables
from clustrd_py.rbase.factors import as_character
from clustrd_py.rbase.syntax import Call, deparse, parse
from clustrd_py.tables import as_pandas

INDICATORS = "class2ind"


def with_indicators(formula: str) -> str:
    """The formula with ``class2ind`` around its response. One that has none is left to the fit."""
    node = parse(formula)
    if not (isinstance(node, Call) and node.function_name == "~" and len(node.operands) == 2):
        return formula
    left, right = node.operands
    if isinstance(left, Call) and left.function_name == INDICATORS:
        return formula
    return f"{INDICATORS}({deparse(left)}) ~ {deparse(right)}"


def own_classes(formula: str, data: Any, levels: Sequence[str]) -> pd.CategoricalDtype:
    """R's levels are text. Here they get the type of the labels, so that the two can be equal."""
    response: Any = parse(formula)
    data, name = as_pandas(data), next(row_variables(response.operands[0]), "")
    known: dict[str, Any] = {"FALSE": False, "TRUE": True}
    if isinstance(data, Variables) and name in data.names:  # the table that a model kept
        value = data.value(name, as_categories=True)
        data = {name: value.values.ravel()} if isinstance(value, Numbers) else {}
    if isinstance(data, pd.DataFrame | Mapping) and name in data:
        column = as_pandas(data[name])
        column = pd.DataFrame(column).iloc[:, 0] if np.ndim(column) == 2 else pd.Series(column)
        dtype = column.astype("category").dtype
        assert isinstance(dtype, pd.CategoricalDtype)
        labels = dtype.categories.tolist()
        if isinstance(column.dtype, pd.CategoricalDtype) and [*map(as_character, labels)] == [
            *levels
        ]:
            return dtype
        if column.dtype.kind == "f" and all(float(x).is_integer() for x in labels):
            labels = list(map(int, labels))  # as codes that come from R are floats
        known |= {as_character(float(x)): x for x in labels if isinstance(x, Real)}
        known |= {as_character(x): x for x in labels}
    return pd.CategoricalDtype([known[x] for x in levels] if {*levels} <= {*known} else [*levels])
