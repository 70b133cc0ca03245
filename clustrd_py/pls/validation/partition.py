"""The check that a user's lists of rows hold each row once."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py.alignment import named_rows
from clustrd_py.arguments import short_range
from clustrd_py.columns import quote_some
from clustrd_py.errors import ArgumentError, ArgumentTypeError
from clustrd_py.pls.algorithms.problem import Rows


def partition(name: str, given: Any, n: int, labels: pd.Index | None = None) -> list[Rows]:
    """Lists of positions in which each of ``n`` rows occurs once. An index holds ``labels``."""
    parts = given.values() if isinstance(given, Mapping) else short_range(name, given, n)
    items = [short_range(name, part, n) for part in parts]
    for at, part in enumerate(items):
        if isinstance(part, pd.Index) and (named := named_rows(name, part, labels)) is not None:
            items[at] = named
    try:
        members = [np.array(sorted(x) if isinstance(x, set) else x, ndmin=1) for x in items]
    except ValueError:  # ragged
        members = []
    if any(rows.ndim > 1 or rows.dtype.kind not in "iuf" for rows in members) or not members:
        raise ArgumentTypeError(
            f"{name} must be a list with the row positions of each part. For a label per row, "
            "use fac2seg(labels). From a scikit-learn splitter, take the test rows only."
        )
    listed = np.concatenate(members)
    ordered = np.sort(listed)
    if np.array_equal(ordered, np.arange(n)):
        return [rows.astype(np.intp) for rows in members]
    if np.array_equal(ordered, np.arange(1, n + 1)):
        raise ArgumentError(f"{name} count from 1, as in R. Positions count from 0: subtract 1.")
    faults = {
        "are not rows": np.setdiff1d(listed, np.arange(n)),
        "occur more than once": np.unique(ordered[1:][ordered[1:] == ordered[:-1]]),
        "are left out": np.setdiff1d(np.arange(n), listed),
    }
    found = "; ".join(f"{quote_some(rows)} {fault}" for fault, rows in faults.items() if len(rows))
    hint = " For a label per row, use fac2seg(labels)." if len(members) == n else ""
    raise ArgumentError(
        f"{name} must be a partition of the positions 0 to {n - 1} of the rows in use, after "
        f"subset and na_action, but {found}.{hint}"
    )
