"""One column of a user's table: what kind it is, and its values as numbers or as a factor."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from clustrd_py.errors import DataError, warn
from clustrd_py.rbase.factors import Factor, factor
from clustrd_py.remedies import in_python, named, option

Kind = Literal["numeric", "logical", "categorical", "text"]

_KIND_OF_DTYPE: dict[str, Kind] = {"f": "numeric", "i": "numeric", "u": "numeric", "b": "logical"}
_KIND_OF_CONTENT: dict[str, Kind] = {
    **dict.fromkeys(["floating", "integer", "mixed-integer-float", "decimal", "empty"], "numeric"),
    **dict.fromkeys(["string", "mixed", "mixed-integer"], "text"),
    "boolean": "logical",
}
# A number as people write it: 1,5 or 1.234,5 or 1 234 or 1'234 or (12) or $12 or 12 % or 1e-3.
_WRITTEN_NUMBER = re.compile(
    r"[(']?[-+\u2212]?[$€£¥]?\s?[-+\u2212]?(\d+([.,'\u2019\s]\d{3})*([.,]\d*)?|[.,]\d+)"
    r"([eE][-+]?\d+)?\s?[%$€£¥]?[-)]?"
)
_GAP_MARKS = {"", "-", "--", ".", "?", "na", "n/a", "n.a.", "nan", "null", "none", "#n/a"}
# In text this short, such as Aa and AA, case is part of the code.
_LONGEST_CODE = 2
# Fewer rows than this may well all differ without being names.
_FEWEST_ROWS_OF_AN_IDENTIFIER = 8
# What pandas, polars (from Excel), DuckDB and Spark call a first column that has no name.
_NAMELESS = re.compile(r"(.*\.)?Unnamed: 0(\.\d+)?|__UNNAMED__0")
_NUMBERED_FIRST = {"column0": "column1", "_c0": "_c1"}


def quote_some(items: Sequence[Any] | pd.Index, most: int = 5) -> str:
    """The first few labels, for a message."""
    shown = ", ".join(repr(str(x)) if isinstance(x, str) else str(x) for x in items[:most])
    return shown if len(items) <= most else f"{shown} and {len(items) - most:,} more"


def plural(noun: str, count: int) -> str:
    """The noun as it goes with this count: "row" or "rows"."""
    return noun if count == 1 else f"{noun}s"


def name_rows(labels: pd.Index, mask: NDArray[np.bool_]) -> str:
    """The rows under ``mask`` by label, such as "rows 3, 8"."""
    return f"{plural('row', int(mask.sum()))} {quote_some(labels[mask])}"


def refuse_row_names(argument: str, columns: Sequence[Any] | pd.Index, values: Any = None) -> None:
    """Raise if one of ``columns`` holds the row names that R's ``write.csv`` puts first.

    polars and Arrow leave its name empty. So does R's ``cbind``, and then the ``values`` decide.
    """
    if isinstance(columns, pd.Index) and columns.dtype.kind in "iuf":
        return
    labels = columns.tolist() if isinstance(columns, pd.Index) else columns
    names = [label for label in labels if isinstance(label, str)]
    found = [name for name in names if "nnamed" in name.lower() and _NAMELESS.fullmatch(name)]
    found += [k for k, second in _NUMBERED_FIRST.items() if k in names and second not in names]
    if "" in names and (values is None or _could_name_rows(values, list(labels).index(""))):
        found.append("")
    if found:
        raise DataError(
            f"Column {found[0]!r} of {argument} holds the row names of a CSV file, and is no "
            "variable. "
            + in_python(
                "Read the file with pd.read_csv(path, index_col=0), or drop that column.",
                "Drop that column.",
            )
        )


def _could_name_rows(values: Any, position: int) -> bool:
    column = pd.Series(getattr(values, "iloc", values)[:, position])
    return column.is_unique and (column.dtype.kind != "f" or not (column % 1).any())


def kind_of_dtype(dtype: Any) -> Kind | None:
    """The kind of a column of this dtype, or None where only the values can tell."""
    if isinstance(dtype, pd.CategoricalDtype) or _is_arrow_dictionary(dtype):
        return "categorical"
    return _KIND_OF_DTYPE.get(dtype.kind)


def kind_of(name: str, column: pd.Series) -> Kind:
    """Classify a column of any NumPy, nullable, Arrow or object dtype."""
    if kind := kind_of_dtype(column.dtype):
        return kind
    content = pd.api.types.infer_dtype(column.dropna())
    if content == "mixed" and not all(map(pd.api.types.is_scalar, column)):
        content = "list"
    if content not in _KIND_OF_CONTENT:
        raise DataError(
            f"Column {name!r} holds {content} values. Drop it, or convert it to numbers or "
            "to a Categorical."
        )
    return _KIND_OF_CONTENT[content]


def as_numbers(column: pd.Series) -> NDArray[np.float64]:
    """A numeric or logical column as floats, with NaN for NA. May share the column's memory."""
    return column.to_numpy(dtype=np.float64, na_value=np.nan)


def as_factor(name: str, column: pd.Series, *, trusted: bool = False) -> Factor:
    """A column as a factor. Unless trusted, text must look like categories."""
    if _is_arrow_dictionary(column.dtype):
        column = column.array.__arrow_array__().to_pandas()
    result = factor(column)
    if not trusted and kind_of(name, column) == "text":
        refuse_written_numbers(name, result, column.index, _if_categories(name))
        _refuse_identifier(name, result)
        _check_spellings(name, result, column.index)
    return result


def _is_arrow_dictionary(dtype: Any) -> bool:
    return isinstance(dtype, pd.ArrowDtype) and dtype.name.startswith("dictionary")


def refuse_written_numbers(name: str, text: Factor, rows: pd.Index, advice: str = "") -> None:
    """Raise if the levels of a text column are numbers, apart from a few gaps and typos."""
    for separator in ";\t|":
        if separator in str(name) and all(separator in level for level in text.levels[:20]):
            raise DataError(
                f"Column {name!r} looks like several columns in one. Read the file with "
                f"sep={separator!r}, and decimal=',' if it has decimal commas.{advice}"
            )
    values = [level for level in text.levels if level.strip().lower() not in _GAP_MARKS]
    words = [value for value in values if not _WRITTEN_NUMBER.fullmatch(value.strip())]
    # "1", "2", "3", "4+" are categories; a few words among many numbers are typos or notes.
    if values and len(words) <= len(values) // 8:
        also = ""
        if words:
            where = name_rows(rows, text.codes == text.levels.index(words[0]))
            also = f", and text such as {words[0]!r} ({where})"
        example = next(value for value in values if value not in words)
        raise DataError(
            f"Column {name!r} holds numbers stored as text, such as {example!r}{also}. "
            + in_python(
                "Convert it with pd.to_numeric, or read the file with decimal=, thousands= or "
                "na_values=.",
                "Save it as numbers.",
            )
            + advice
        )


def _if_categories(name: str) -> str:
    has_option = named("categorical") != "categorical"
    other = option("categorical", name) if has_option else "factor() in R"
    how = in_python('.astype("category")', other)
    return f" If these really are categories, say so with {how}."


def _refuse_identifier(name: str, text: Factor) -> None:
    filled = int(np.count_nonzero(text.codes >= 0))
    if filled >= _FEWEST_ROWS_OF_AN_IDENTIFIER and len(text.levels) > 0.9 * filled:
        raise DataError(
            f"Column {name!r} looks like an identifier: {len(text.levels):,} different values in "
            f"{filled:,} rows. Drop it"
            f"{in_python(f', or make it the index with .set_index({name!r})')}."
            f"{_if_categories(name)}"
        )


def _check_spellings(name: str, text: Factor, rows: pd.Index) -> None:
    """Two levels that look the same are an error. Two that differ only in case may be meant."""
    by_shown: dict[str, int] = {}
    by_letters: dict[str, int] = {}
    for code, level in enumerate(text.levels):
        shown = " ".join(unicodedata.normalize("NFKC", level).split())
        letters = shown.casefold().rstrip(".") if len(shown) > _LONGEST_CODE else shown
        shown_alike = by_shown.setdefault(shown, code)
        same_letters = by_letters.setdefault(letters, code)
        if same_letters == code:
            continue
        other = same_letters if shown_alike == code else shown_alike
        both = [
            f"{text.levels[at]!a} ({name_rows(rows, text.codes == at)})" for at in (other, code)
        ]
        found = f"Column {name!r} has both {' and '.join(both)}."
        if shown_alike != code:
            how = in_python(' with .str.strip().str.normalize("NFKC")')
            raise DataError(f"{found} Make them one{how}.{_if_categories(name)}")
        warn(f"{found} They count as two categories, as in R. If they are one, respell it.")
