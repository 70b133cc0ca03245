"""A call's table, divided into its active and supplementary parts."""

from typing import Any

import numpy as np
import pandas as pd

from parity.references.collation import in_dictionary_order
from parity.references.expected import Defect, NoReference, Part, Refusal


def holds_numbers(column: pd.Series) -> bool:
    return bool(column.dtype.kind in "fiu")


def levels_of(column: pd.Series) -> list[Any]:
    seen = column.dropna().unique().tolist()
    if isinstance(column.dtype, pd.CategoricalDtype):
        return [level for level in column.dtype.categories if level in seen]
    return in_dictionary_order(seen) if isinstance(seen[0], str) else sorted(seen)


def indicators(column: pd.Series, levels: list[Any]) -> Any:
    """A column for each level. The level None stands for the gaps."""
    marks = [column.isna() if level is None else column.isin([level]) for level in levels]
    return np.column_stack(marks).astype(float)


def shown(level: Any) -> str:
    if isinstance(level, bool):
        return str(level).upper()
    return f"{level:.15g}" if isinstance(level, float) else str(level)


def _positions(given: Any, labels: pd.Index) -> list[int]:
    items = [] if given is None else np.atleast_1d(given).tolist()
    if items and isinstance(items[0], bool):
        return np.flatnonzero(items).tolist()
    if items and isinstance(items[0], str):
        return np.flatnonzero(labels.isin(items)).tolist()
    return [int(item) for item in items]


class Division:
    """``rows`` and ``active`` are the positions of the active rows and columns."""

    def __init__(self, data: Any, sup_rows: Any, row_w: Any, as_r: bool, **roles: Any) -> None:
        self.data, self.as_r = pd.DataFrame(data).copy(), as_r
        self.sup_rows = _positions(sup_rows, self.data.index)
        self.sup = {role: _positions(given, self.data.columns) for role, given in roles.items()}
        aside = [at for positions in self.sup.values() for at in positions]
        self.rows = [at for at in range(len(self.data)) if at not in self.sup_rows]
        self.active = [at for at in range(self.data.shape[1]) if at not in aside]
        self.w = np.ones(len(self.rows)) if row_w is None else np.asarray(row_w, float)
        self.defects: list[Defect] = []
        if len(self.w) != len(self.rows):
            raise NoReference("row_w does not have a weight for each active row.")
        if (self.w <= 0).any():
            raise Refusal("row_w must be positive", "F14")

    def column(self, at: int) -> pd.Series:
        return self.data.iloc[:, at]

    def numbers(self, columns: list[int]) -> Any:
        """Of all the rows."""
        if not all(holds_numbers(self.column(at)) for at in columns):
            raise Refusal("holds categories")
        return self.data.iloc[:, columns].to_numpy(float)

    def fill_gaps(self, columns: list[int]) -> bool:
        """Whether R fills them with other means."""
        differs = False
        for at in columns:
            x = self.numbers([at])[:, 0]
            if np.isnan(x).any():
                known = ~np.isnan(x[self.rows])
                mean = np.average(x[self.rows][known], weights=self.w[known])
                differs |= abs(mean - np.nanmean(x)) > 1e-12 * np.nanmax(np.abs(x))
                mean = np.nanmean(x) if self.as_r else mean
                self.data.isetitem(at, np.where(np.isnan(x), mean, x))
        return differs

    def groups(self) -> list[Any]:
        """The indicators of each supplementary factor, on the active rows."""
        columns = map(self.column, self.sup["quali_sup"])
        return [indicators(column, levels_of(column))[self.rows] for column in columns]

    def note_incomplete(self, factors: list[Any], *others: str) -> None:
        """What R loses through a gap in a supplementary factor, or a level with no active row."""
        empty = [~z.any(axis=0) for z in factors]
        broken = [e.any() or z.sum() < len(z) for z, e in zip(factors, empty, strict=True)]
        if any(broken):
            lost = np.concatenate(empty)
            reach = {f"quali_sup.{name}": lost[:, None] for name in ("coord", "cos2", "v_test")}
            reach |= {"quali_sup.dist": lost, "quali_sup.eta2": np.array(broken)[:, None]}
            self.defects.append(Defect("F9", reach | dict.fromkeys(others, Part.WHOLE)))

    def sample_size(self, *reach: str) -> float:
        """The number of rows for the test values in the fields that ``reach`` names."""
        if self.w.sum() > 1 + 1e-9:
            return float(self.w.sum())
        self.defects.append(Defect("F5", dict.fromkeys(reach, Part.WHOLE)))
        return min(self.w.sum(), 1) if self.as_r else len(self.w)

    def note_repeated_levels(self, columns: list[int], part: str) -> None:
        names = [shown(level) for at in columns for level in levels_of(self.column(at))]
        if len(set(names)) < len(names):
            self.defects.append(Defect("F11", {part: Part.LABELS}))
