"""A published table, split into the variables and the partition."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py import DataError
from clustrd_py.columns import as_factor
from clustrd_py.rbase.arrays import Labels
from clustrd_py.remedies import named, option
from parity.auditing.evidence import name_rows
from parity.auditing.text_tables import Layout, as_spelt, with_types
from parity.auditing.variables import (
    ColumnChoice,
    as_missing,
    coded_columns,
    gap_spellings,
    names_in,
    variables_of,
    with_row_names,
)
from parity.errors import UsageError


@dataclass(frozen=True)
class Published:
    """The rows that have a label. ``positions`` are their places among all the ``rows``."""

    frame: pd.DataFrame
    labels: Labels  # from 0
    names: tuple[str, ...]  # of the clusters
    rows: pd.Index
    positions: Any
    doubts: tuple[str, ...]
    copies: tuple[str, ...] = ()  # variables that group the rows just as the labels do

    def named(self, some: list[int]) -> str:
        return name_rows(self.positions[some].tolist(), self.rows)


def published_in(
    table: pd.DataFrame, labels: Any, selection: ColumnChoice, reading: str, layout: Layout | None
) -> Published:
    """``labels`` is a column's name, or the labels. With a ``layout``, the cells are still text."""
    table = with_row_names(table, selection)
    if isinstance(labels, str):
        name, *others = names_in(table, "labels", [labels]) or [""]
        if others or not name:
            raise UsageError(f"{named('labels')} must name one column, not {labels!r}.")
        column, selection = table[name], replace(selection, exclude=[*selection.exclude, name])
    elif np.ndim(labels) == 1 and len(labels) == len(table):
        column = pd.Series(labels)
        if isinstance(labels, pd.Series) and table.index.is_unique:
            column = labels.loc[table.index] if set(labels.index) == set(table.index) else column
    else:
        raise UsageError(f"labels must be a column's name, or {len(table):,} labels, one a row.")
    if spelt := gap_spellings(column):
        raise DataError(
            f"The labels include {spelt[0]!r}. If it marks rows with no cluster, "
            f"{as_missing(spelt[0])}. Otherwise rename that cluster."
        )
    labelled = column.notna().to_numpy()
    rows, table, column = table.index, table[labelled], column[labelled]
    if column.empty:
        raise DataError(
            f"No row has a label. Name the column of the clusters in {option('labels')}."
        )
    if layout:
        table = with_types(table, layout, coded_columns(table, selection, reading))
        column = as_spelt(column, layout) if isinstance(labels, str) else column
    frame, doubts = variables_of(table, selection, reading)
    partition = _partition(column)
    codes, positions = partition.codes.astype(np.uint32), np.flatnonzero(labelled)
    if not labelled.all():
        left = name_rows(np.flatnonzero(~labelled).tolist(), rows)
        doubts.append(f"Left out, for want of a label: {left}.")
    found = Published(frame, codes, tuple(partition.levels), rows, positions, tuple(doubts))
    _refuse_totals(found)
    return found if selection.columns else replace(found, copies=tuple(_copies(found)))


def _partition(column: pd.Series) -> Any:
    partition = as_factor("labels", column, trusted=True).drop_unused()
    if not 2 <= len(partition.levels) <= max(2, len(column) // 2):
        raise DataError(
            f"The labels take {len(partition.levels):,} different values in {len(column):,} rows, "
            f"which is no clustering. Name the column of the clusters in {option('labels')}."
        )
    spellings: dict[str, str] = {}
    for level in partition.levels:
        key = " ".join(level.split())
        if (other := spellings.setdefault(key.casefold() if key[2:] else key, level)) != level:
            raise DataError(
                f"The labels include both {other!r} and {level!r}. Give them one spelling."
            )
    return partition


def _refuse_totals(found: Published) -> None:
    numbers = found.frame.select_dtypes("number").to_numpy(float)
    alone = np.count_nonzero(found.labels == found.labels[-1]) == 1
    summaries = numbers[:-1].sum(axis=0), numbers[:-1].mean(axis=0)
    total = found.names[found.labels[-1]].casefold().startswith(("total", "sum", "mean"))
    total |= bool(numbers.size) and any(np.allclose(numbers[-1], x, rtol=5e-3) for x in summaries)
    if alone and total:
        raise DataError(
            "The last row holds totals or means. Remove it, or for a CSV file give "
            f"{option('skip_footer', 1)}."
        )


def _copies(found: Published) -> Iterator[str]:
    for name, column in found.frame.items():
        pairs = set(zip(pd.factorize(column)[0], found.labels, strict=True))
        if len(pairs) == len(found.names) == column.nunique():
            yield str(name)
