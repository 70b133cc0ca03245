"""The answers that a latent class model is fitted to: which rows, which items, which levels."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from clustrd_py.alignment import column_positions
from clustrd_py.cluster.engine.design import Coding, Design
from clustrd_py.cluster.engine.reading import Table, as_frame, read_table
from clustrd_py.columns import Kind, name_rows, plural, quote_some
from clustrd_py.errors import ArgumentError, ArgumentTypeError, DataError, warn
from clustrd_py.latent.formula import item_positions
from clustrd_py.latent.kernels import LOG_OF_ZERO
from clustrd_py.latent.patterns import ClassModel, Patterns
from clustrd_py.rbase.arrays import Floats
from clustrd_py.rbase.factors import Factor
from clustrd_py.tables import independent_copy

# R gives an item as many levels as its largest code. Larger numbers are labels.
LARGEST_CODE = 1000
# A column of more different numbers than this may be a measurement.
_FEW_NUMBERS = 20


@dataclass(frozen=True)
class Items:
    """``kept`` marks the rows of the user's table that are in ``data``.

    ``relabelled`` says that R would not take the levels of some item as they are.
    """

    data: pd.DataFrame
    kept: pd.Series
    coding: Coding
    patterns: Patterns
    relabelled: bool

    def patterns_of(self, table: Table, unseen_as_gap: bool) -> Patterns:
        """The patterns of new rows."""
        codes = self.coding.apply(table, unseen_as_gap=unseen_as_gap).codes
        return Patterns.of(codes, self.patterns.sizes)


def read_items(formula: Any, data: Any, na_rm: bool) -> Items:
    """Check the items, and warn of each row or item that is left out."""
    frame = as_frame(data)
    frame = frame.iloc[:, item_positions(formula, frame.columns)]
    _require_two(frame.columns)
    gaps = frame.isna().to_numpy()
    answers = ~gaps.all(axis=1)
    table = read_table(
        frame if answers.all() or answers.sum() < 2 else frame[answers], "categorical"
    )
    kept = ~gaps.any(axis=1) if na_rm else np.ones(len(frame), bool)
    if kept.sum() < 2:
        raise DataError(
            f"With na_rm=True only rows that answer every item are used, and {kept.sum()} of "
            f"{len(kept):,} do. Pass na_rm=False to use the answers that each row has."
        )
    factors, relabelled = {}, False
    for at, (factor, kind) in enumerate(zip(table.factors, table.kinds, strict=True)):
        if kind == "numeric":
            _refuse_measurement(frame.columns[at], factor)
        codes = np.full(len(frame), -1, np.int32)
        codes[answers] = factor.codes
        own = replace(factor, codes=codes[kept])
        if (own.codes != own.codes[0]).any():  # as in R, a gap is something to vary by
            factors[at], is_as_in_r = _with_levels_of_r(own, kind)
            relabelled |= not is_as_in_r
    varies = np.isin(np.arange(frame.shape[1]), list(factors))
    _require_two(frame.columns[varies], " that vary among the rows in use")
    _warn_of_losses(frame, kept, varies)
    used = frame.iloc[:, varies]
    used = independent_copy(used if kept.all() else used[kept])
    table = replace(
        table, rows=used.index, numbers=np.empty((len(used), 0)), factors=(*factors.values(),)
    )
    design = Design.of(table, lambda counts, _: np.ones_like(counts), keep_unused_levels=True)
    patterns = Patterns.of(design.codes, np.array([len(f.levels) for f in table.factors]))
    return Items(used, pd.Series(kept, frame.index), design.coding, patterns, relabelled)


def _require_two(names: pd.Index, which: str = "") -> None:
    if len(names) < 2:
        found = f"only {names[0]!r}" if len(names) else "none"
        raise DataError(f"Latent classes need at least 2 items{which}, and there is {found}.")


def _refuse_measurement(name: Any, factor: Factor) -> None:
    count = len(factor.levels)
    if count > _FEW_NUMBERS and (
        count > np.count_nonzero(factor.codes >= 0) / 2
        or not all(float(level).is_integer() for level in factor.levels)
    ):
        raise DataError(
            f"Column {name!r} has {count:,} different numbers, so it looks like a measurement or "
            "an identifier. Leave it out, or cut it into categories with pd.qcut. If these really "
            'are categories, say so with .astype("category").'
        )


def _with_levels_of_r(factor: Factor, kind: Kind) -> tuple[Factor, bool]:
    """Codes from 1 keep their unused values, for which R draws starts. Also, whether R takes it."""
    used = factor.drop_unused()
    if kind != "numeric":
        return used, kind == "categorical" and used is factor
    numbers = np.array(used.levels, float)
    if (numbers % 1).any() or numbers.min() < 1 or numbers.max() > LARGEST_CODE:
        return used, False
    codes = np.append(numbers - 1, -1).astype(np.int32)[used.codes]
    return Factor(codes, tuple(str(code + 1) for code in range(int(numbers.max())))), True


def _warn_of_losses(
    frame: pd.DataFrame, kept: NDArray[np.bool_], varies: NDArray[np.bool_]
) -> None:
    if not kept.all():
        warn(
            f"{np.count_nonzero(~kept):,} of {len(kept):,} rows lack an answer and are left out, "
            f"as in R: {name_rows(frame.index, ~kept)}. The fit's .kept marks the rows in use. "
            "Pass na_rm=False to use every row."
        )
    if len(constant := frame.columns[~varies]):
        warn(
            f"Left out the {plural('item', len(constant))} {quote_some(constant)}, as R does: "
            "all the rows in use give the same answer."
        )


def read_start(given: Any, items: Items, nclass: int) -> Floats:
    """``probs_start`` as one matrix (levels, classes)."""
    names = items.data.columns
    if isinstance(given, Mapping):
        places = column_positions("probs_start", list(given), names)
        given = list(given.values())
        given = given if places is None else [given[at] for at in places]
    if not isinstance(given, list | tuple | np.ndarray):
        raise ArgumentTypeError(
            "probs_start must be a list or a dict with a matrix for each item, such as a fit's "
            f".probs, not a {type(given).__name__}."
        )
    if len(given) != len(names):
        raise ArgumentError(
            f"probs_start must have a matrix for each of the {len(names)} items, not {len(given)}."
        )
    each = zip(names, given, items.coding.levels, strict=True)
    start = np.vstack([_matrix(name, values, levels, nclass).T for name, values, levels in each])
    llik = items.patterns.under(ClassModel(start, np.full(nclass, 1 / nclass)))[1]
    if (impossible := llik[items.patterns.of_row] < LOG_OF_ZERO / 2).any():
        raise ArgumentError(
            f"The zeros in probs_start leave no class for the answers of "
            f"{name_rows(items.data.index, impossible)}. Replace them with small probabilities."
        )
    return start


def _matrix(item: Any, given: Any, levels: tuple[str, ...], nclass: int) -> Floats:
    name = f"probs_start for {item!r}"
    if isinstance(given, pd.DataFrame):
        given = given.rename(columns={f"Pr({level})": level for level in levels})  # as R has them
        places = column_positions(name, given.columns, pd.Index(levels))
        given = given if places is None else given.iloc[:, places]
    try:
        matrix = np.array(given, float)
    except (TypeError, ValueError):
        raise ArgumentTypeError(f"{name} must be a matrix of numbers.") from None
    if matrix.shape != (nclass, len(levels)):
        raise ArgumentError(
            f"{name} must have a row for each of {nclass} classes and a column for each of the "
            f"levels {quote_some(levels)}, but its shape is {matrix.shape}."
        )
    if not ((matrix >= 0).all() and (matrix.sum(axis=1).round(4) == 1).all()):
        raise ArgumentError(f"{name} must hold probabilities that add up to 1 in each row.")
    return matrix
