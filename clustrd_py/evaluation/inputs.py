"""The rows that are evaluated, and the labels that divide them."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from clustrd_py.alignment import in_row_order
from clustrd_py.cluster.engine.quality import (
    RowPositions,
    dissimilarity_sums,
    widths_and_neighbours,
)
from clustrd_py.cluster.engine.reading import Table, as_frame, read_table
from clustrd_py.columns import name_rows
from clustrd_py.errors import ArgumentError, DataError
from clustrd_py.rbase import scaling
from clustrd_py.rbase.arrays import Floats, Labels
from clustrd_py.rbase.factors import factor

# Squares of values beyond these, or sums of them, would overflow or vanish.
_LEAST_SPREAD, _MOST_SPREAD = 1e-140, 1e140
_PAIRS_AT_ONCE = 2**22


def numeric_table(x: Any, argument: str) -> Table:
    """The rows of a table that must hold numbers only. Logical columns count as 0 and 1."""
    frame = as_frame(x, argument)
    table = read_table(frame, "mixed")
    for name, kind in zip(table.columns, table.kinds, strict=True):
        if kind in ("text", "categorical"):
            raise DataError(
                f"Column {name!r} holds categories or text, and {argument} must hold numbers. "
                "Drop it, or pass the rows' coordinates from an MCA or a FAMD."
            )
    table = read_table(frame, "numeric") if table.factors else table
    if not (spread := np.ptp(table.numbers, axis=0).max()):
        raise DataError(f"All the rows of {argument} are equal, so there is nothing to cluster.")
    if not _LEAST_SPREAD < spread < _MOST_SPREAD:
        raise DataError(f"The values of {argument} span {spread:.0e}. Rescale them to nearer 1.")
    return table


def widths_on(
    table: Table, partitions: list[Labels], n_jobs: int | None, *, scale: bool
) -> tuple[list[tuple[Floats, NDArray[np.intp]]], str]:
    """The rows' silhouette widths and neighbours under each partition, and the distance's name.

    That is Euclidean for numbers, and otherwise Gower's.
    """
    if table.factors:
        points, name = RowPositions.gower(table), "Gower's distance"
    else:
        # Widths have no unit, so an exact power of 2 can keep the squares in range.
        sizes = np.abs(table.numbers).max(axis=0 if scale else None)
        numbers = np.ldexp(table.numbers, -np.frexp(sizes)[1])
        if scale:  # a constant column has no scale, and adds nothing to a distance
            numbers = scaling.scale(numbers[:, np.ptp(numbers, axis=0) > 0], True, True).values
        points = RowPositions.euclidean(numbers)
        name = f"Euclidean distance on the {'' if scale else 'un'}standardized columns"
    each = zip(dissimilarity_sums(points, partitions, 1, n_jobs), partitions, strict=True)
    found = [widths_and_neighbours(_over_all_rows(table, sums, x), x) for sums, x in each]
    return found, name


def _over_all_rows(table: Table, sums: Floats, labels: Labels) -> Floats:
    """Two rows with no answered column in common have no distance, and added 0 to the ``sums``.

    Here they count as the mean of the distances that there are or, failing any, as the largest.
    """
    if table.is_number.any() or any(each.codes.min() >= 0 for each in table.factors):
        return sums
    answered = np.column_stack([each.codes >= 0 for each in table.factors])
    patterns, of_row = np.unique(answered, axis=0, return_inverse=True)
    counts = np.zeros((len(patterns), sums.shape[1]))
    np.add.at(counts, (of_row, labels), 1)
    flags = patterns.astype(np.float32)
    blocks = np.array_split(flags, 1 + len(flags) ** 2 // _PAIRS_AT_ONCE)
    comparable = np.vstack([(block @ flags.T > 0) @ counts for block in blocks])[of_row]
    itself = np.eye(sums.shape[1])[labels]
    comparable -= itself * answered.any(axis=1, keepdims=True)
    means = np.divide(sums, comparable, out=np.ones_like(sums), where=comparable > 0)
    return means * (counts.sum(axis=0) - itself)


def as_unordered(table: Table) -> Table:
    """The table with its categories merely equal or unequal, be they codes, flags or ranks."""
    kinds = zip(table.kinds, table.is_number, strict=True)
    return replace(
        table,
        kinds=tuple(kind if is_number else "categorical" for kind, is_number in kinds),
        factors=tuple(replace(each, ordered=False) for each in table.factors),
    )


def labels_of(name: str, clustering: Any, rows: pd.Index) -> tuple[Labels, pd.Index]:
    """The clusters of these rows, counted from 0, and the label that each cluster was given.

    ``clustering`` holds labels, or is a result or a scikit-learn estimator that has them.
    """
    if not isinstance(clustering, pd.DataFrame | pd.Series):
        clustering = getattr(clustering, "cluster", getattr(clustering, "labels_", clustering))
    given = in_row_order(name, clustering, rows, trust_numbering=False)
    if np.shape(given) not in ((len(rows),), (len(rows), 1)):
        raise ArgumentError(
            f"{name} must be a clustering, or a cluster label for each of the {len(rows)} rows, "
            f"but its shape is {np.shape(given)}."
        )
    column = pd.DataFrame(given).iloc[:, 0]
    codes = factor(column).drop_unused().codes
    if (gaps := codes < 0).any():
        raise DataError(f"{name} has no label for {name_rows(rows, gaps)}. Leave those rows out.")
    first = np.unique(codes, return_index=True)[1]
    return codes.astype(np.uint32), pd.Index(column.iloc[first].tolist(), name="cluster")
