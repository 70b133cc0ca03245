"""R's ``factor``: which levels a vector has, in what order and under what names."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from clustrd_py.rbase.collation import sort_keys


@dataclass(frozen=True)
class Factor:
    """A categorical vector: ``codes`` count from 0 into ``levels``, and -1 is NA."""

    codes: NDArray[np.signedinteger]
    levels: tuple[str, ...]
    ordered: bool = False

    def drop_unused(self) -> "Factor":
        """R's ``droplevels``."""
        used = np.bincount(self.codes[self.codes >= 0], minlength=len(self.levels)) > 0
        if used.all():
            return self
        new_code = np.append(np.cumsum(used) - 1, -1).astype(self.codes.dtype)
        levels = tuple(level for level, keep in zip(self.levels, used, strict=True) if keep)
        return Factor(new_code[self.codes], levels, self.ordered)


def as_character(value: Any, scipen: int = 0) -> str:
    """The text that R gives a value. ``scipen`` is R's handicap for scientific notation."""
    if isinstance(value, bool | np.bool_):
        return "TRUE" if value else "FALSE"
    if not isinstance(value, float | np.floating):
        return str(value)
    if not np.isfinite(value):
        return "NaN" if np.isnan(value) else "Inf" if value > 0 else "-Inf"
    rounded = float(f"{value:.15g}") + 0.0  # adding zero turns -0 into 0
    # Written out, a large number keeps all its digits, and not just the first 15.
    fixed = (
        f"{value:.0f}" if abs(rounded) >= 1e15 else np.format_float_positional(rounded, trim="-")
    )
    scientific = np.format_float_scientific(rounded, trim="-", exp_digits=2)
    return fixed if len(fixed) <= len(scientific) + scipen else scientific


def factor(values: Any) -> Factor:
    """R's ``as.factor``. A ``Categorical`` keeps its order and its unused levels."""
    column = values if isinstance(values, pd.Series) else pd.Series(values)
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes, distinct = column.array.codes, column.dtype.categories.tolist()
        ordered, order = bool(column.dtype.ordered), range(len(distinct))
    else:
        codes, uniques = pd.factorize(column)
        distinct, ordered = uniques.tolist(), False
        has_text = any(isinstance(value, str) for value in distinct)
        keys = sort_keys([as_character(v) for v in distinct]) if has_text else distinct
        order = sorted(range(len(distinct)), key=keys.__getitem__)  # type: ignore[assignment]
    # Values that print alike, such as 0.3 and 0.1 + 0.2, are one level.
    names = [as_character(value) for value in distinct]
    code_of = {name: code for code, name in enumerate(dict.fromkeys(names[i] for i in order))}
    narrowest = np.min_scalar_type(-len(code_of) - 1)
    new_code = np.array([*(code_of[name] for name in names), -1], narrowest)
    return Factor(new_code[codes], tuple(code_of), ordered)
