"""New rows of which a fit may be unable to place some."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clustrd_py.arguments import flag
from clustrd_py.cluster.engine.reading import Table, UnusableRowsError, refuse_gaps
from clustrd_py.errors import DataError


def fill_rows(
    out: NDArray[Any], table: Table, place: Callable[[Table], NDArray[Any]], unusable_as_na: bool
) -> None:
    """Write what ``place`` gives each row into ``out``, which keeps its value for a refused row.

    ``place`` refuses rows with a DataError. If that does not mark them, they are found by halving.
    """
    if not flag("unusable_as_na", unusable_as_na):
        try:
            refuse_gaps(table)
            out[:] = place(table)
        except DataError as error:
            raise DataError(
                f"{error} To get a missing value for such rows instead, pass unusable_as_na=True."
            ) from None
        return
    parts = [np.flatnonzero(np.isfinite(table.numbers).all(axis=1) & ~table.empty_rows())]
    while parts:
        if not (rows := parts.pop()).size:
            continue
        try:
            out[rows] = place(table.take(rows))
        except DataError as error:
            refused = error.rows if isinstance(error, UnusableRowsError) else None
            if refused is not None and refused.any():
                parts.append(rows[~refused])
            elif rows.size > 1:
                parts += np.array_split(rows, 2)
