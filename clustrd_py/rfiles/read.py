"""The public reader."""

import os
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd


def read_r(path: str | os.PathLike[str]) -> Any:
    """The data frame in an .rds file, or those of an .RData file in a dict by name."""
    from rdata.parser import RObjectType, parse_file

    top = parse_file(Path(path)).object
    if top.info.type is RObjectType.LIST:
        return {name: _frame(node) for name, node in _pairs(top).items()}
    return _frame(top)


def _pairs(cell: Any) -> dict[str, Any]:
    found = {}
    while cell is not None and cell.value is not None:
        symbol = cell.tag.referenced_object or cell.tag
        found[symbol.value.value.decode()], cell = cell.value
    return found


def _values(node: Any) -> Any:
    attributes = _pairs(node.attributes)
    if isinstance(node.value, list):
        return [None if text.value is None else text.value.decode() for text in node.value]
    if "levels" in attributes:
        ordered = "ordered" in _values(attributes["class"])
        codes = np.ma.filled(node.value, 0) - 1
        return pd.Categorical.from_codes(codes, _values(attributes["levels"]), ordered=ordered)
    return node.value.astype(np.int64) if node.value.dtype.kind == "i" else node.value


def _frame(node: Any) -> pd.DataFrame:
    attributes = _pairs(node.attributes)
    columns: dict[Any, Any] = {}
    for name, column in zip(_values(attributes["names"]), node.value, strict=True):
        own = _pairs(column.attributes)
        if "dim" not in own:
            columns[name, ""] = _values(column)
            continue
        matrix = column.value.reshape(own["dim"].value, order="F")
        named = "dimnames" in own and own["dimnames"].value[1].value
        labels = _values(own["dimnames"].value[1]) if named else range(matrix.shape[1])
        columns.update({(name, label): matrix[:, j] for j, label in enumerate(labels)})
    rows = _values(attributes["row.names"])
    frame = pd.DataFrame(columns, index=None if np.ma.is_masked(rows) else rows)
    return frame if any(label != "" for _, label in columns) else frame.droplevel(1, axis=1)
