"""A table in a text file, such as a CSV. What is untidy is read cleanly, or refused by name."""

import csv
import os
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from clustrd_py import DataError
from clustrd_py.arguments import whole_number
from clustrd_py.columns import quote_some
from clustrd_py.remedies import in_python, named, option
from parity.errors import UsageError

_TEXT = {".csv", ".tsv", ".tab", ".txt", ".psv", ".dat"}
_WORKBOOKS = {".xlsx", ".xlsm", ".xls", ".ods"}


def layout_advice() -> str:
    return (
        f"If lines come before the column names, give their number with {option('skip')}. If the "
        f"separator was not found, give it with {option('sep')}."
    )


@dataclass(frozen=True, kw_only=True)
class Layout:
    """How the file is written."""

    sep: str | None = None
    decimal: str = "."
    thousands: str | None = None
    na: Sequence[str] = ()
    skip: int = 0
    skip_footer: int = 0
    encoding: str | None = None

    def __post_init__(self) -> None:
        whole_number(named("skip"), self.skip, 0, 10**6)
        whole_number(named("skip_footer"), self.skip_footer, 0)
        if self.decimal not in (".", ","):
            raise UsageError(f"{named('decimal')} must be '.' or ',', not {self.decimal!r}.")
        if self.thousands == self.decimal:
            raise UsageError(
                f"{named('thousands')} and {named('decimal')} must be different marks."
            )
        if self.sep is not None and len(self.sep) != 1 and self.sep != r"\t":
            raise UsageError(
                rf"{named('sep')} must be one character, or \t for a tab, not {self.sep!r}."
            )


def is_text_table(path: str | os.PathLike[str]) -> bool:
    suffix = Path(path).suffix.lower()
    if suffix in _WORKBOOKS:
        raise DataError(
            f"Cannot read {os.fspath(path)}: it is a workbook. Save its sheet as a CSV file"
            f"{in_python(', or pass pd.read_excel(path)')}."
        )
    return suffix in _TEXT


def read_text_table(path: str | os.PathLike[str], layout: Layout) -> pd.DataFrame:
    """The cells as text, with no empty row and no empty, nameless column."""
    cannot = f"Cannot read {os.fspath(path)}:"
    try:
        cells = pd.read_csv(
            Path(path).expanduser(),
            sep="\t" if layout.sep == r"\t" else layout.sep,
            engine="python",
            encoding=layout.encoding or "utf-8-sig",
            skiprows=layout.skip,
            skipfooter=layout.skip_footer,
            dtype=str,
            keep_default_na=False,  # to pandas, the category "None" is a gap
        )
    except OSError as error:
        raise DataError(f"{cannot} {error.strerror}. Give the path of a file.") from None
    except UnicodeError:
        raise DataError(
            f"{cannot} it is not text in {layout.encoding or 'UTF-8'}. Name its encoding with "
            f"{option('encoding', 'cp1252')} or {option('encoding', 'utf-16')}, for example."
        ) from None
    except LookupError:
        raise UsageError(
            f"{cannot} {named('encoding')} must name an encoding, such as cp1252, and "
            f"{named('skip')} must be less than the number of lines."
        ) from None
    except (ValueError, csv.Error) as error:
        raise DataError(f"{cannot} it is no regular table ({error}). {layout_advice()}") from None
    _refuse_misread(cells, layout, cannot)
    if cells.index.nlevels > 1 or cells.empty or cells.shape[1] < 2:
        raise DataError(
            f"{cannot} its first line gives the column names {quote_some(cells.columns)}, and no "
            f"rows of two or more values go with them. {layout_advice()}"
        )
    cells = cells.rename(columns=str.strip).apply(lambda column: column.str.strip())
    cells = cells.mask(cells.isin(["", "NA", *layout.na]))
    cells = cells.loc[:, ~(cells.isna().all() & cells.columns.str.startswith("Unnamed: "))]
    if not isinstance(cells.index, pd.RangeIndex) and cells.iloc[:, -1].isna().all():
        raise DataError(
            f"{cannot} its rows end in a separator and its column names do not, so the names are "
            "one place off. Add a separator to the end of that line."
        )
    numbered = isinstance(cells.index, pd.RangeIndex)
    cells = cells.dropna(how="all")
    return cells.reset_index(drop=True) if numbered else cells


def _refuse_misread(cells: pd.DataFrame, layout: Layout, cannot: str) -> None:
    """Stray quotes and a wrong separator can both leave a table that looks regular."""
    names = cells.index.to_frame().to_numpy(object)
    rows = [list(cells.columns), *(list(x) for x in cells.to_numpy(object))]
    if not isinstance(cells.index, pd.RangeIndex):
        rows[1:] = [[*name, *row] for name, row in zip(names, rows[1:], strict=True)]
    rows = [[cell for cell in row if isinstance(cell, str)] for row in rows]
    marks = layout.sep.replace(r"\t", "\t") if layout.sep else ",;\t|"
    for at, row in enumerate(rows):
        for cell in (x for x in row if "\n" in x or "\r" in x):
            by_spaces = layout.sep is None and at and cell.count(" ") >= len(row) - 1
            if by_spaces or any(mark in cell for mark in marks):
                raise DataError(
                    f"{cannot} a cell in {f'row {at}' if at else 'the column names'}, which starts "
                    f"{cell[:30]!r}, holds line breaks and separators. Stray quotes may have "
                    "joined several rows. Remove the quotes, or the line breaks if it is one cell."
                )
    for mark in "" if layout.sep else ";\t|":
        counts = ["".join(row).count(mark) for row in rows]
        if counts[0] and sum(n >= counts[0] for n in counts[1:]) > len(rows) / 2:
            raise DataError(
                f"{cannot} its separator seems to be {mark!r}, which was not found. Give it with "
                f"{option('sep', mark)}. If it is another, give that."
            )


def with_types(cells: pd.DataFrame, layout: Layout, codes: Collection[str] = ()) -> pd.DataFrame:
    """Columns in which every cell is a number, or TRUE or FALSE, as such.

    In the columns of ``codes``, spellings of one number, such as 1.1 and 1.10, stay distinct.
    """
    table = cells.apply(_typed, layout=layout)
    for name in codes:
        if table[name].nunique() < cells[name].nunique():
            table[name] = as_spelt(cells[name], layout)
    return table


def as_spelt(text: pd.Series, layout: Layout) -> pd.Series:
    """A category for each spelling. Those of numbers are in the order of the numbers."""
    spellings = pd.Series(text.dropna().unique())
    values = _typed(spellings, layout)
    if values.dtype.kind not in "fiub":
        return text
    return text.astype(pd.CategoricalDtype(spellings[values.sort_values(kind="stable").index]))


def _typed(text: pd.Series, layout: Layout) -> pd.Series:
    if text.str.upper().isin(["TRUE", "FALSE"]).all():
        return text.str.upper() == "TRUE"
    plain = text.str.replace(layout.thousands, "") if layout.thousands else text
    if layout.decimal == ",":  # a point is then no part of a number
        plain = plain.str.translate(str.maketrans(",.", ".,"))
    numbers = pd.to_numeric(plain.str.replace("\u2212", "-"), errors="coerce")
    return numbers if numbers.count() == text.count() else text
