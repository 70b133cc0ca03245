"""What is drawn: single rows or whole groups of them, at times within strata."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py.alignment import in_row_order
from clustrd_py.arguments import short_range
from clustrd_py.columns import name_rows
from clustrd_py.errors import ArgumentError, ArgumentTypeError
from clustrd_py.pls.algorithms.problem import Rows
from clustrd_py.pls.formula.functions import categories
from clustrd_py.pls.formula.table import as_table
from clustrd_py.pls.model import Mvr
from clustrd_py.pls.validation.segments import cvsegments
from clustrd_py.rbase.factors import factor
from clustrd_py.rbase.random import RRandom


@dataclass(frozen=True)
class Units:
    """The units are numbered in the order of their labels, and so are the strata."""

    of_row: Rows
    first_rows: Rows  # one for each unit
    strata: list[Rows]  # the units of each
    noun: str  # "rows" or "groups"

    @classmethod
    def of(cls, model: Mvr, groups: Any = None, stratify: Any = None) -> "Units":
        of_row = np.arange(model.nobj) if groups is None else _codes("groups", groups, model)
        first_rows = np.unique(of_row, return_index=True)[1]
        of_unit = np.zeros(len(first_rows), np.intp)
        if stratify is not None:
            codes = _codes("stratify", stratify, model)
            of_unit = codes[first_rows]
            if (apart := of_unit[of_row] != codes).any():
                raise ArgumentError(
                    "Each group must lie in one stratum, but stratify parts "
                    f"{name_rows(model.dimnames.row, apart)} from the first row of the group."
                )
        strata = np.split(np.argsort(of_unit, kind="stable"), np.cumsum(np.bincount(of_unit))[:-1])
        units = cls(of_row, first_rows, strata, "rows" if groups is None else "groups")
        if len(strata) == len(units):
            name = "groups" if stratify is None else "stratify"
            raise ArgumentError(
                f"{name} leaves nothing to draw, as no stratum has two {units.noun}. groups is for "
                "rows that stay together, such as replicates, and stratify for a few large classes."
            )
        return units

    def __len__(self) -> int:
        return len(self.first_rows)

    def segments(self, name: str, among: int, k: int, type: str, stream: RRandom) -> list[Rows]:
        """R's ``cvsegments`` of so many units. ``name`` is the argument that gave ``k``."""
        if not 2 <= k <= among:
            raise ArgumentError(
                f"{name} makes {k} segments of {among} {self.noun}. There must be at least 2 "
                f"segments, and no more than there are {self.noun}."
            )
        return list(cvsegments(among, k, type=type, seed=stream))


def _codes(name: str, given: Any, model: Mvr) -> Rows:
    """A number for each row's label, from a vector or from the name of a column of the data."""
    training = model.training
    if isinstance(given, str):
        if model.call.arguments.get("data") is None:
            raise ArgumentError(f"The model has no table, so give {name} as a label for each row.")
        table = as_table(model.call.arguments["data"])
        codes = categories(table.value(given, as_categories=True)).codes
        labels, given = table.entry_labels(given), np.where(codes < 0, np.nan, codes)
        if labels is not None:  # a Series in a dict, which may have an order of its own
            given = pd.Series(given, labels)
        elif training.taken is not None and len(given) == training.taken.count:
            given = given[training.taken.positions]
    given = in_row_order(
        name, short_range(name, given, model.nobjOrig), training.own_labels, training.taken
    )
    if np.ndim(given) != 1:
        raise ArgumentTypeError(f"{name} must be the name of a column, or a label for each row.")
    if len(given) != model.nobj:
        raise ArgumentError(f"{name} has {len(given)} labels, but the model has {model.nobj} rows.")
    codes = factor(given).drop_unused().codes
    if (codes < 0).any():
        rows = name_rows(model.dimnames.row, codes < 0)
        raise ArgumentError(f"{name} is missing in {rows}. Give each row a label.")
    return codes.astype(np.intp)
