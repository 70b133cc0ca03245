"""Tables of numbers, formatted as R prints them."""

import math
from typing import TypeAlias

import numpy as np
import pandas as pd

from clustrd_py.arguments import whole_number
from clustrd_py.labels import Names, table
from clustrd_py.pls.algorithms.problem import EPS, Array
from clustrd_py.rbase.formatting import format_numbers

Block: TypeAlias = str | pd.DataFrame

STAR_LEGEND = "---\nSignif. codes:  0 '***' 0.001 '**' 0.01 '*' 0.05 '.' 0.1 ' ' 1"
_STARS = ((0.001, "***"), (0.01, "** "), (0.05, "*  "), (0.1, ".  "))
_DIGITS = 5


def number_table(
    values: Array, rows: Names, columns: Names, digits: int, print_gap: int
) -> pd.DataFrame:
    """Each column has its own number of decimals, and ``print_gap`` spaces before it."""
    digits = whole_number("digits", digits, 1, 22)
    pad = " " * (whole_number("print_gap", print_gap, 1, 80) - 1)
    cells = [[pad + cell for cell in format_numbers(column, digits)] for column in values.T]
    return _text_table(cells, rows, [f"{pad}{name}" for name in columns])


def table_or_vector(
    values: Array, rows: Names, columns: Names, digits: int, print_gap: int
) -> str | pd.DataFrame:
    """As R prints a slice: a lone row or column is a vector, whose values share one format."""
    if min(values.shape) > 1:
        return number_table(values, rows, columns, digits, print_gap)
    cells = number_table(
        values.reshape(-1, 1), range(values.size), [""], digits, print_gap
    ).to_numpy()
    if values.size == 1:
        return f"[1] {cells.item()}"
    names = [f"{' ' * (print_gap - 1)}{name}" for name in (columns if len(rows) == 1 else rows)]
    width = max(map(len, names))
    return _text_table(cells.tolist(), [""], [name.rjust(width) for name in names])


def coefficient_table(
    estimates: Array, errors: Array, df: int, t: Array, p: Array | None, rows: Names
) -> pd.DataFrame:
    """As R's ``printCoefmat``: estimates and errors share their decimals, and stars mark p."""
    both = np.concatenate([estimates, errors])
    sizes = np.abs(both[np.isfinite(both) & (both != 0)])
    leading = 1 + math.floor(math.log10(sizes.min())) if len(sizes) else 0
    shown = format_numbers(np.round(both, min(max(1, _DIGITS - leading), 300)), _DIGITS)
    columns = {
        "Estimate": shown[: len(t)],
        "Std. Error": shown[len(t) :],
        "Df": [str(df)] * len(t),
        "t value": format_numbers(np.round(t, _DIGITS - 1), _DIGITS),
    }
    if p is not None:
        columns["Pr(>|t|)"] = _p_values(p)
    if p is not None and (p <= _STARS[-1][0]).any():
        columns[""] = [next((s for limit, s in _STARS if value <= limit), "   ") for value in p]
    return _text_table(list(columns.values()), rows, list(columns))


def _text_table(cells: list[list[str]], rows: Names, columns: Names) -> pd.DataFrame:
    """``cells`` are by column. As objects they stay one block, which is far quicker to make."""
    return table(np.array(cells, object).T, rows, columns)


def _p_values(p: Array) -> list[str]:
    shown = np.where(np.isnan(p), "NaN", "< 2.2e-16").astype(object)
    for group in (p >= 1e-4, (p >= EPS) & (p < 1e-4)):
        shown[group] = format_numbers(p[group], _DIGITS - 1)
    return list(shown)
