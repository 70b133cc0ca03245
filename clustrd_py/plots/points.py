"""The things that a plot draws, and the arguments that hold a value for each of them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py.alignment import Taken, in_column_order, in_row_order
from clustrd_py.arguments import choice
from clustrd_py.plots.style import Style, one_each
from clustrd_py.rbase.factors import factor
from clustrd_py.tables import as_pandas, row_labels

_SHARE = re.compile(r" \(\S+ %\)$")  # as in "Comp 1 (91.0 %)"


@dataclass(frozen=True)
class Points:
    """Rows or variables, by name. Rows that came without labels are not ``labelled``."""

    names: pd.Index
    are_rows: bool = True
    labelled: bool = True
    taken: Taken | None = None

    @classmethod
    def of_rows(cls, names: pd.Index, data: Any) -> "Points":
        return cls(names, labelled=isinstance(data, Mapping) or row_labels(data) is not None)

    @classmethod
    def of_fit(cls, fit: Any) -> "Points":
        """The rows that a regression used."""
        training = getattr(fit, "training", None)
        if training is None:
            return cls(fit.dimnames.row)
        return cls(fit.dimnames.row, labelled=training.labelled, taken=training.taken)

    def each(self, argument: str, given: Any, things: str = "points") -> Any:
        """``given`` in the order of the points."""
        if isinstance(given, Mapping):
            given = pd.Series(given)
        if self.are_rows:
            wanted = self.names if self.labelled else None
            given = in_row_order(argument, given, wanted, self.taken)
        else:
            given = in_column_order(argument, given, self.names)
        if isinstance(given, pd.DataFrame) and given.shape[1] == 1:
            given = given.iloc[:, 0]
        one_each(argument, given, len(self.names), things)
        return given

    def labels(self, labels: Any, argument: str = "labels") -> Sequence[Any] | None:
        """R's ``labels``: "names", "numbers", or one for each point."""
        if labels is None or labels is False:
            return None
        if labels is not True and not isinstance(labels, str):
            return list(self.each(argument, labels))
        by_name = labels is True or choice(argument, labels, ("names", "numbers")) == "names"
        return self.names if by_name else range(1, len(self.names) + 1)

    def coloured(self, style: Style) -> Style:
        """``style`` with any ``col`` for each point in the order of the points."""
        if not np.ndim(col := style.get("col")):
            return style
        values = pd.Series(self.each("col", col))
        if values.dtype.kind == "O" and not isinstance(values.dtype, pd.CategoricalDtype):
            # Classes that only the other rows have keep their places.
            levels = factor(pd.Series(np.ravel(np.asarray(as_pandas(col), dtype=object)))).levels
            values = with_levels(values, levels)
        return Style({**style.given, "col": values})


def with_levels(values: pd.Series, levels: Sequence[str]) -> pd.Series:
    """``values`` as categories with these levels, and after them any others that it has."""
    own = factor(values)
    classes = pd.Categorical.from_codes(own.codes, list(own.levels))
    classes = classes.set_categories(list(dict.fromkeys([*levels, *own.levels])))
    return pd.Series(classes, name=values.name)


def for_lines(style: Style, names: pd.Index) -> Style:
    """``style`` with any labelled colours, dashes and markers in the order of the lines."""
    labelled = [k for k in ("col", "lty", "pch") if row_labels(style.get(k)) is not None]
    lines = [_SHARE.sub("", str(name)) for name in names]
    matched = {k: in_column_order(k, style.get(k), lines) for k in labelled}
    return Style({**style.given, **matched}) if matched else style
