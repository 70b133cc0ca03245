"""Split tables whose columns are of several types, so that each is compared as what it is."""

from typing import Any

import numpy as np
import pandas as pd

from parity.comparing.values import as_table, labels_of


def is_table(x: Any) -> bool:
    return isinstance(as_table(x), pd.DataFrame)


def holds_text_and_numbers(x: Any) -> bool:
    kinds = _kinds(x)
    return bool(kinds & {"f", "i"} and kinds - {"f", "i", "b"})


def by_column(ours: dict[str, Any], theirs: dict[str, Any]) -> list[dict[str, Any]]:
    """Both sides, with ``name[column]`` in place of a table that is mixed on either."""
    sides = [dict(ours), dict(theirs)]
    for name in dict.fromkeys([*theirs, *ours]):
        if all(len(_kinds(side.get(name))) < 2 for side in sides):
            continue
        holders = [side for side in sides if name in side]
        tables = [_frame(side.pop(name)) for side in holders]
        labels = [labels_of(table.columns) for table in tables]
        shown = labels[-1] or labels[0] or ()
        for side, table, own in zip(holders, tables, labels, strict=True):
            if all(labels):
                side[f"{name}@columns"] = np.array(own, object)
            for at in range(table.shape[1]):
                named = at < len(shown) and shown.count(shown[at]) == 1
                side[f"{name}[{shown[at] if named else at}]"] = table.iloc[:, at]
    return sides


def _frame(x: Any) -> pd.DataFrame:
    x = as_table(x)
    return pd.DataFrame(x if np.ndim(x) in (1, 2) else np.ravel(x)).infer_objects()


def _kinds(x: Any) -> set[str]:
    """NumPy's letters for the types of a table's columns. None for what is no table."""
    x = as_table(x)
    if isinstance(x, pd.DataFrame) or (getattr(x, "dtype", None) == "O" and np.ndim(x) == 2):
        return {dtype.kind.replace("u", "i") for dtype in _frame(x).dtypes}
    return set()
