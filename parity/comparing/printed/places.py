"""Which of our values each printed cell stands for."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from clustrd_py.arguments import did_you_mean
from clustrd_py.rbase.factors import as_character
from parity.comparing.measure import numbers_from
from parity.comparing.printed.cells import PrintedCell, is_number, unquoted
from parity.comparing.printed.layouts import PrintedTable
from parity.comparing.times import label_text
from parity.comparing.values import Names, as_table, to_array
from parity.errors import UsageError

Places = dict[tuple[int, ...], PrintedCell]
Slices = Sequence[tuple[str | None, Sequence[PrintedTable]]]

_POSITION = re.compile(r"\[,?(\d+),?\]|(\d+):")


class NoPlace(Exception):
    """The table shows something that ours lacks. The message says what."""


@dataclass(frozen=True)
class _Found:
    """Our position for each printed row or column, and whether the labels gave it."""

    positions: Sequence[int]
    by_label: bool = True


def with_labels(ours: Any) -> tuple[NDArray[Any], list[pd.Index]]:
    """Our values, each of its own type, and the labels of each axis."""
    ours = as_table(ours)
    if isinstance(ours, pd.Series | pd.DataFrame):
        return ours.astype(object).to_numpy(), [label_text(axis) for axis in ours.axes]
    shape = to_array(ours).values.shape  # which refuses what is no array
    given = ours if isinstance(ours, list | tuple | int) else np.asarray(ours)
    is_time = isinstance(given, np.ndarray) and given.dtype.kind == "M"
    values = np.array(np.asarray(given, "datetime64[us]") if is_time else given, object)
    labelled, dims = getattr(ours, "indexes", {}), getattr(ours, "dims", ()) or [None] * len(shape)
    axes = [labelled.get(dim, pd.RangeIndex(size)) for dim, size in zip(dims, shape, strict=True)]
    return values.reshape(shape), axes


def places_of(slices: Slices, axes: list[pd.Index]) -> Places:
    """The cell for each position of ours that is printed."""
    labels = tuple(label for label, _ in slices if label is not None)
    if len(axes) == 3 and labels:
        found = _positions(labels, len(labels), axes[2], "slice").positions
        return {
            (*at, position): cell
            for position, (_, tables) in zip(found, slices, strict=True)
            for at, cell in _in_best(tables, axes[:2]).items()
        }
    if len(slices) > 1:
        raise NoPlace(f"shape {_shape(axes)}, and the text has {len(slices)} slices")
    return _in_best(slices[0][1], axes)


def _in_best(tables: Sequence[PrintedTable], axes: list[pd.Index]) -> Places:
    """By the layout that takes most of the text for values, and then most of it for our labels."""
    known = {as_character(label) for axis in axes for label in axis}
    fitting: list[tuple[tuple[int, int], Places]] = []
    reasons: list[tuple[int, Exception]] = []
    for table in tables:
        shared = len(known.intersection((*(table.rows or ()), *(table.columns or ()))))
        for down, across in _directions(table, axes):
            try:
                fitting.append(_placed(table, axes, down, across))
            except (NoPlace, UsageError) as reason:
                reasons.append((shared, reason))
    if fitting:
        return max(fitting, key=lambda fit: fit[0])[1]
    if reasons:
        raise max(reasons, key=lambda reason: reason[0])[1]
    raise NoPlace(f"shape {_shape(axes)}, and the printed table has {tables[0].shape}")


def _directions(
    table: PrintedTable, axes: list[pd.Index]
) -> Iterator[tuple[int | None, int | None]]:
    """Which of our axes run down the table and across it. The others must have one entry."""
    long = [at for at, axis in enumerate(axes) if len(axis) != 1]
    is_row = table.shape[0] == 1 and table.rows is None
    if len(axes) == 1:
        if table.shape[1] == 1 and not is_row:
            yield 0, None
        if table.shape[0] == 1:
            yield None, 0
    elif is_row and len(long) == 1:
        yield None, long[0]
    elif len(long) <= 2:
        short = [at for at in range(len(axes)) if at not in long]
        if len(long) == 2:
            yield long[0], long[1]
        elif long:
            yield from ((min(at, *long), max(at, *long)) for at in short)
        else:
            yield 0, 1


def _placed(
    table: PrintedTable, axes: list[pd.Index], down: int | None, across: int | None
) -> tuple[tuple[int, int], Places]:
    rows = columns = _Found([0], by_label=False)
    if across is not None:
        noun = "entry" if down is None else "column"
        columns = _positions(table.columns, table.shape[1], axes[across], noun)
    if down is not None:
        rows = _positions(table.rows, table.shape[0], axes[down], "row")
    # What may as well be values is taken for labels only if ours bears that out.
    if (not columns.by_label and any(map(_is_fraction, table.columns or ()))) or (
        not rows.by_label and _may_be_values(table)
    ):
        raise NoPlace(f"shape {_shape(axes)}, and the printed table has more numbers than that")
    places = {}
    for row, cells in zip(rows.positions, table.cells, strict=True):
        for column, cell in zip(columns.positions, cells, strict=True):
            along = {down: row, across: column}
            places[tuple(along.get(axis, 0) for axis in range(len(axes)))] = cell
    return (len(places), rows.by_label + columns.by_label), places


def _is_fraction(label: str) -> bool:
    return is_number(label) and bool(re.search(r"[.,]\d", label))


def _may_be_values(table: PrintedTable) -> bool:
    rows = table.rows or ()
    if table.columns and not table.corner:
        return False
    return bool(rows) and rows != numbers_from(1, len(rows)) and all(map(is_number, rows))


def _positions(printed: Names, count: int, ours: pd.Index, noun: str) -> _Found:
    own = tuple(map(as_character, ours))
    unlabelled = ours.dtype.kind in "iu" and ours.equals(pd.RangeIndex(len(ours)))
    labels = tuple(map(unquoted, printed or ()))
    if labels == own:
        return _Found(range(count))
    if len(set(labels)) == count:
        if all(marks := [_POSITION.fullmatch(label) for label in labels]):
            return _numbered([int(m[1] or m[2]) for m in marks if m], len(own), noun)
        if found := _by_label(labels, ours, own, noun, unlabelled):
            return found
    if labels and not unlabelled:
        if lacking := [label for label in labels if label not in own]:
            hint = did_you_mean(lacking[0], own)
            raise NoPlace(f"the printed table has {noun} {lacking[0]!r}, and ours has none.{hint}")
        raise UsageError(
            f"Each {noun} of the printed table needs one label of its own on both sides, or all "
            "must be in our order. Pass ours as a bare array to compare by position."
        )
    if count != len(own):
        raise NoPlace(
            f"ours has {len(own):,} and the printed table {count:,} "
            f"{'entries' if noun == 'entry' else noun + 's'}, with no labels to match them by"
        )
    return _Found(range(count), by_label=False)


def _by_label(
    labels: tuple[str, ...], ours: pd.Index, own: tuple[str, ...], noun: str, unlabelled: bool
) -> _Found | None:
    """R numbers rows from 1 and pandas from 0, which leaves whole numbers open to doubt."""
    counted = labels == numbers_from(1, len(labels))
    if unlabelled:
        if not all(label.isdecimal() and int(label) for label in labels):
            return None
        if len(labels) == len(own):
            return _Found(range(len(own)), by_label=counted)
        return _numbered(list(map(int, labels)), len(own), noun) if noun != "column" else None
    same = _looked_up(labels, own)
    are_rows = ours.dtype.kind in "iu" and noun in ("row", "entry")
    shifted = _looked_up(labels, tuple(str(x + 1) for x in ours)) if are_rows else None
    if counted and noun == "row" and (not same or (are_rows and 0 in ours)):
        return _numbered(range(1, len(labels) + 1), len(own), noun)
    if same and shifted and 0 not in ours and set(own) != set(numbers_from(1, len(own))):
        raise UsageError(
            f"The printed {noun} {labels[0]} may be ours of that label, or ours of the label "
            f"{int(labels[0]) - 1}, as R counts rows from 1. Give ours the printed labels as "
            "text, such as with .rename(index=str)."
        )
    return shifted if shifted and (not same or 0 in ours) else same


def _looked_up(labels: tuple[str, ...], own: tuple[str, ...]) -> _Found | None:
    at: dict[str, int | None] = {}
    for position, label in enumerate(own):
        at[label] = None if label in at else position
    found = [place for place in map(at.get, labels) if place is not None]
    return _Found(found) if len(found) == len(labels) else None


def _numbered(numbers: Sequence[int], size: int, noun: str) -> _Found:
    if beyond := [number for number in numbers if not 1 <= number <= size]:
        raise NoPlace(f"the printed table has {noun} {beyond[-1]}, and ours has only {size:,}")
    return _Found([number - 1 for number in numbers])


def _shape(axes: list[pd.Index]) -> tuple[int, ...]:
    return tuple(map(len, axes))
