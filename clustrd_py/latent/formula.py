"""Which columns a formula names as items. It is parsed, and never run."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from clustrd_py.alignment import as_names
from clustrd_py.arguments import did_you_mean
from clustrd_py.columns import plural, quote_some
from clustrd_py.errors import ArgumentError, ArgumentTypeError, DataError
from clustrd_py.rbase.syntax import Symbol, deparse, is_call_of, parse

_FORMS = 'such as "cbind(a, b, c) ~ 1", or ". ~ 1" for all columns, or a list of column names'


def item_positions(formula: Any, columns: pd.Index) -> NDArray[np.intp]:
    """Where the items stand among ``columns``."""
    have = as_names(columns.tolist())
    if formula is None:
        wanted = have
    elif isinstance(formula, str):
        wanted = _names_in_formula(formula, have)
    elif isinstance(formula, list | tuple) or getattr(formula, "ndim", 0) == 1:
        wanted = as_names(list(formula))
    else:
        raise ArgumentTypeError(
            f"formula must be text, {_FORMS}, not a {type(formula).__name__}. The data come second."
        )
    position = {name: at for at, name in enumerate(have)}
    if absent := [name for name in wanted if name not in position]:
        hint = did_you_mean(absent[0], have) or f" It has {quote_some(have)}."
        raise DataError(
            f"data lacks the {plural('column', len(absent))} {quote_some(absent)}.{hint}"
        )
    if repeated := _repeated(have) & set(wanted):
        raise DataError(f"Several columns are named {min(repeated)!r}. Make the names unique.")
    if repeated := _repeated(wanted):
        raise ArgumentError(f"formula names {min(repeated)!r} twice. List each item once.")
    return np.array([position[name] for name in wanted], np.intp)


def _names_in_formula(text: str, everything: list[str]) -> list[str]:
    code = parse(text)
    if not is_call_of(code, "~") or len(code.arguments) != 2:
        raise ArgumentError(f"formula must have the items on its left, {_FORMS}, not {text!r}.")
    left, right = code.arguments
    if right not in (1.0, None):
        raise ArgumentError(
            f"Latent class regression is not ported, so the formula cannot have covariates "
            f"({deparse(right)}). Fit the items ~ 1, and relate the classes to the covariates "
            "afterwards with .describe()."
        )
    if left == Symbol("."):
        return everything
    if not is_call_of(left, "cbind"):
        raise ArgumentError(f"formula must list the items, {_FORMS}, not {deparse(left)}.")
    for name, item in zip(left.names, left.arguments, strict=True):
        if name or not isinstance(item, Symbol):
            raise ArgumentError(
                f"cbind() takes only the names of columns, not {name and f'{name} = '}"
                f"{deparse(item)}. Make that a column of data, or put an odd name in backticks."
            )
    return [item.name for item in left.arguments]


def _repeated(names: Iterable[str]) -> set[str]:
    index = pd.Index(list(names))
    return set(index[index.duplicated()])
