"""Which columns of a published table are the variables of an analysis, and of what kind."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py import DataError
from clustrd_py.arguments import did_you_mean
from clustrd_py.columns import as_factor, kind_of, quote_some, refuse_written_numbers
from clustrd_py.remedies import named, option
from parity.auditing.evidence import name_rows
from parity.auditing.text_tables import layout_advice
from parity.errors import UsageError

_NAMELESS = ("", "Unnamed: 0")
_IDENTIFIER = re.compile(r"(?i:(.*[\W_])?(id|index|row|rowid|row.?names?))|.*[a-z](ID|Id)")
_FEWEST_ROWS_OF_AN_IDENTIFIER = 8
GAP_SPELLINGS = ("-", "--", ".", "?", "na", "n/a", "n.a.", "nan", "null", "#n/a")


@dataclass(frozen=True, kw_only=True)
class ColumnChoice:
    """What the user says of the columns."""

    columns: Sequence[str] = ()
    exclude: Sequence[str] = ()
    categorical: Sequence[str] = ()
    row_names: str | None = None


def names_in(table: pd.DataFrame, argument: str, given: Sequence[str]) -> list[str]:
    """The columns that ``given`` names. An item may be several names with commas between."""
    known = list(table.columns)
    names = [
        part for item in given for part in ([item] if item in known else item.split(",")) if part
    ]
    for name in names:
        if name not in known:
            hint = did_you_mean(name, known) or f" {layout_advice()}"
            if any(name in re.split(r"\s*[,;\t|]\s*", column) for column in known):
                hint = f" {layout_advice()}"  # it is part of a name that was not split
            raise UsageError(
                f"{named(argument)} names {name!r}, but the table has the columns "
                f"{quote_some(known, 10)}.{hint}"
            )
    return list(dict.fromkeys(names))


def with_row_names(table: pd.DataFrame, selection: ColumnChoice) -> pd.DataFrame:
    """A first column with no name holds the row names, as ``write.csv`` puts them."""
    table = table.rename(columns=str)
    if table.columns.has_duplicates:
        repeated = table.columns[table.columns.duplicated()]
        raise DataError(f"The column name {quote_some(repeated)} repeats. Make the names unique.")
    if selection.row_names is not None:
        name = names_in(table, "row_names", [selection.row_names])[0]
        table = table.drop(columns=[x for x in _NAMELESS if x in table and x != name])
        table = table.set_index(name)
    elif len(table.columns) and table.columns[0] in _NAMELESS:
        table = table.set_index(table.columns[0])
    if table.index.nlevels == 1 and table.index.hasnans:
        names = [at if pd.isna(name) else name for at, name in enumerate(table.index, 1)]
        table = table.set_axis(list(map(str, names)))
    numbered = table.index.astype(str).tolist() == [str(n + 1) for n in range(len(table))]
    return table.reset_index(drop=True) if numbered else table.rename_axis(None)


def with_categories(table: pd.DataFrame, selection: ColumnChoice) -> pd.DataFrame:
    names = names_in(table, "categorical", selection.categorical)
    return table.astype(dict.fromkeys(names, "category"))


def coded_columns(table: pd.DataFrame, selection: ColumnChoice, reading: str | None) -> list[str]:
    """The columns that are taken as categories even if they hold numbers."""
    chosen = names_in(table, "categorical", selection.categorical)
    return list(table.columns) if reading == "categorical" else chosen


def variables_of(
    table: pd.DataFrame, selection: ColumnChoice, reading: str
) -> tuple[pd.DataFrame, list[str]]:
    """The variables, and what the reader must know of them. ``reading`` is the method's."""
    asked = names_in(table, "columns", selection.columns)
    left_out = names_in(table, "exclude", selection.exclude)
    frame = with_categories(table, selection)
    frame = frame[[name for name in asked or table.columns if name not in left_out]]
    for name in frame:
        refuse_text_for_numbers(name, frame[name])
        if name not in asked:
            _refuse_identifier(name, frame[name])
        _refuse_unusable(name, frame[name], reading)
    return frame, list(_doubts(frame, asked))


def refuse_text_for_numbers(name: str, column: pd.Series) -> None:
    if kind_of(name, column) != "text":
        return
    try:
        refuse_written_numbers(name, as_factor(name, column, trusted=True), column.index)
    except DataError:
        odd = column[pd.to_numeric(column, errors="coerce").isna() & column.notna()]
        example = (odd if len(odd) else column).iloc[0]
        raise DataError(
            f"Column {name!r} holds numbers as text, such as {example!r}. "
            f"In a CSV file, give {option('decimal', ',')} for decimal commas, "
            f"{option('thousands')} for a mark between thousands, {option('na')} for a spelling of "
            f"a missing value, or {option('skip_footer')} for lines below the table. Remove any "
            "units or repeated column names. If these are categories, give "
            f"{option('categorical', name)}."
        ) from None


def _are_distinct_whole_numbers(name: str, column: pd.Series) -> bool:
    return (
        len(column) >= _FEWEST_ROWS_OF_AN_IDENTIFIER
        and kind_of(name, column) == "numeric"
        and column.nunique() > 0.9 * len(column)
        and not (column.dropna() % 1).any()
    )


def _refuse_identifier(name: str, column: pd.Series) -> None:
    suspect = bool(_IDENTIFIER.fullmatch(name)) or name.startswith("Unnamed: ")
    if _are_distinct_whole_numbers(name, column):
        in_order = column.is_monotonic_increasing or column.is_monotonic_decreasing
        suspect |= in_order or column.max() - column.min() < 2 * len(column)
    elif kind_of(name, column) != "numeric" and len(column) >= _FEWEST_ROWS_OF_AN_IDENTIFIER:
        suspect |= column.nunique() > 0.9 * len(column)
    if suspect:
        raise DataError(
            f"Column {name!r} looks like an identifier or a row number. Give "
            f"{option('row_names', name)} or {option('exclude', name)}. If it was a variable of "
            f"the analysis, list all the variables in {option('columns')}."
        )


def _refuse_unusable(name: str, column: pd.Series, reading: str) -> None:
    kind, gaps = kind_of(name, column), np.flatnonzero(column.isna()).tolist()
    if len(gaps) == len(column):
        raise DataError(f"Column {name!r} is empty. Leave it out with {option('exclude', name)}.")
    if reading == "numeric" and kind in ("text", "categorical"):
        raise DataError(
            f"Column {name!r} holds text or categories ({quote_some(column.dropna().unique(), 3)}),"
            f" and this method takes numbers. Leave it out with {option('exclude', name)}, give "
            f"the spelling of a missing value in {option('na')}, or give a method for mixed data, "
            f"such as {option('method', 'mixedRKM')}."
        )
    if gaps and reading != "categorical" and kind == "numeric":
        raise DataError(
            f"Column {name!r} has a gap in {name_rows(gaps, column.index)}, and the method takes "
            f"none. Leave the column out with {option('exclude', name)}, or remove the rows that "
            "were not analysed."
        )


def _doubts(frame: pd.DataFrame, asked: Sequence[str]) -> Iterator[str]:
    for name in frame:
        column = frame[name]
        if name not in asked and _are_distinct_whole_numbers(name, column):
            yield (
                f"Column {name!r} was taken as a variable. If it is an identifier, give "
                f"{option('exclude', name)}."
            )
        if kind_of(name, column) == "text" and (spelt := gap_spellings(column)):
            yield (
                f"In {name!r}, {spelt[0]!r} was taken as a category. If it marks a missing value, "
                f"{as_missing(spelt[0])}."
            )


def as_missing(spelling: str) -> str:
    """The remedy for a spelling of a gap. The option is one of reading a text file."""
    return f"give {option('na', spelling)} for a CSV file, or else replace it with a missing value"


def gap_spellings(column: pd.Series) -> list[str]:
    return [x for x in column.dropna().unique() if str(x).lower() in GAP_SPELLINGS]


def table_in(content: Any, name: str | None, source: str) -> pd.DataFrame:
    """The table that an R file holds, alone or under ``name`` in a list or a workspace."""
    if isinstance(content, pd.DataFrame):
        return content
    parts = content.items() if isinstance(content, dict) else ()
    tables = {str(key): x for key, x in parts if isinstance(x, pd.DataFrame)}
    if name in tables or (name is None and len(tables) == 1):
        return tables[name or next(iter(tables))]
    if not tables:
        raise DataError(f"{source} holds no table. Save a data frame with saveRDS or write.csv.")
    raise UsageError(
        f"{source} holds the tables {quote_some(list(tables))}. Name one with {option('table')}."
    )
