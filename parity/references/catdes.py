"""catdes, one cell at a time, with the hypergeometric law in whole numbers."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

import numpy as np
import pandas as pd
from scipy import special, stats

from parity.references.clustrd.names import as_text
from parity.references.clustrd.tables import as_floats, as_frame, kind_of
from parity.references.collation import in_dictionary_order
from parity.references.expected import Defect, NoReference, Part, Rounding

Rows = list[tuple[str, list[float]]]

_CATEGORY = ["Cla/Mod", "Mod/Cla", "Global", "p.value", "v.test"]
_QUANTI = ["v.test", "Mean in category", "Overall mean", "sd in category", "Overall sd", "p.value"]
_OF_FACTORS, _OF_NUMBERS = ("test_chi2", "category"), ("quanti_var", "quanti")
_NO_TEST = "missing value where TRUE/FALSE needed"
_MOST_ROWS = 50_000


@dataclass
class PlainCatdes:
    """The tests of one call, each as a name and a row of numbers."""

    proba: float
    weights: Any
    groups: dict[str, Any] = field(default_factory=dict)  # the rows of each
    factors: int = 0
    chi2: Rows = field(default_factory=list)
    eta2: Rows = field(default_factory=list)
    categories: dict[str, Rows] = field(default_factory=dict)
    means: dict[str, Rows] = field(default_factory=dict)
    found: list[Defect] = field(default_factory=list)

    def fields(self) -> dict[str, Any]:
        chi2 = self._listed(self.chi2, ["p.value", "df"], "p.value")
        eta2 = self._listed(self.eta2, ["Eta2", "P-value"], "P-value")
        return {
            "test_chi2": chi2 if len(chi2) or self.factors > 1 else None,
            "category": self._by_group(self.categories, _CATEGORY),
            "quanti_var": eta2 if len(eta2) else None,
            "quanti": self._by_group(self.means, _QUANTI) if len(eta2) else None,
            "call": {"proba": self.proba},
        }

    def defects(self) -> Iterator[Defect]:
        yield from self.found
        for group, table in self._by_group(self.categories, _CATEGORY).items():
            # Below the least normal double, a p-value loses digits before it vanishes.
            lost = table[["p.value"]].to_numpy() < 1e-307
            yield Defect("F40", {_field(group): lost & (table.columns == "v.test")})

    def reaches(self, id_: str, *fields: str, r_error: str | None = None) -> None:
        self.found.append(Defect(id_, dict.fromkeys(fields, Part.WHOLE), r_error))

    def levels(self, column: pd.Series, omit: bool, *fields: str) -> dict[str, Any]:
        """The rows of each level that occurs, in R's order."""
        texts = np.array([None if pd.isna(x) else as_text(x) for x in column], object)
        present = set(texts) - {None}
        ordered = getattr(column.dtype, "categories", None)
        order = in_dictionary_order(present) if ordered is None else map(as_text, ordered)
        rows = {level: texts == level for level in order if level in present}
        blank = next(iter(rows), None) == ""
        gaps = pd.isna(texts) | (rows.pop("") if blank else False)
        if ("NA" in rows and (omit or gaps.any())) or (omit and blank):
            self.reaches("F45", *fields, r_error="dim\\(X\\) must have a positive length")
        if omit or not gaps.any():
            return rows
        gap = {"<NA>" if "NA" in rows else "NA": gaps}
        return gap | rows if blank else rows | gap

    def add_factor(self, name: str, levels: dict[str, Any]) -> None:
        self.factors += 1
        counts = [
            [self.weights[a & b].sum() for b in levels.values()] for a in self.groups.values()
        ]
        table = pd.DataFrame(counts, list(self.groups), list(levels))
        filled = table.loc[table.any(axis=1), table.any(axis=0)]
        if filled.shape != table.shape:
            self.reaches("F46", *_OF_FACTORS, r_error=f"{_NO_TEST}|must be positive")
        if min(filled.shape) < 2:
            self.reaches("F44", "test_chi2", r_error="dim\\(X\\) must have a positive length")
        else:
            test = stats.chi2_contingency(filled, correction=False)
            self.chi2.append((name, [test.pvalue, test.dof]))
        total = filled.to_numpy().sum()
        for group, row in filled.iterrows():
            for level, column in filled.items():
                count, size, overall = row[level], row.sum(), column.sum()
                p = self._mid_p(str(group), *map(round, (count, size, overall, total)))
                log_half = math.log(p.numerator) - math.log(2 * p.denominator)
                v = special.ndtri_exp(math.log(p / 2) if p > 1e-300 else log_half)
                sign = -1 if count / size > overall / total else 1
                shares = [100 * count / overall, 100 * count / size, 100 * overall / total]
                cells = f"{name}={level}", [*shares, float(p), sign * v]
                self.categories.setdefault(str(group), []).append(cells)

    def add_number(self, name: str, x: Any, as_r: bool) -> None:
        w = np.where(np.isnan(x), 0, self.weights)
        parts = {group: rows & (w > 0) for group, rows in self.groups.items() if w[rows].any()}
        if len(parts) < 2 or np.ptp(x[w > 0]) == 0:
            stops = "contrasts can be applied only|0 \\(non-NA\\) cases|length zero|subscript"
            self.reaches("F44", *_OF_NUMBERS, r_error=stops)
            return
        if not as_r and w.sum() < self.weights.sum():
            self.reaches("F41", "quanti")
        mean, sd = _moments(x[w > 0], w[w > 0])
        between = within = 0.0
        for group, rows in parts.items():
            own, spread = _moments(x[rows], w[rows])
            shift = np.average(x[rows] - mean, weights=w[rows])
            between += w[rows].sum() * shift**2
            within += w[rows].sum() * spread**2
            counted = self.weights if as_r else w
            size, total = counted[self.groups[group]].sum(), counted.sum()
            v = (
                shift / np.sqrt(sd**2 / size * (total - size) / (total - 1))
                if total > 1
                else np.nan
            )
            cells = name, [v, own, mean, spread, sd, 2 * stats.norm.sf(abs(v))]
            self.means.setdefault(group, []).append(cells)
        df = len(parts) - 1, np.count_nonzero(w) - len(parts)
        p = stats.f.sf(between / df[0] / (within / df[1]), *df)
        self.eta2.append((name, [between / (between + within), p]))

    def _mid_p(self, group: str, count: int, size: int, overall: int, total: int) -> Fraction:
        least = max(0, size + overall - total)
        if count < least:
            self.reaches("F43", _field(group))
        ways = [math.comb(size, least) * math.comb(total - size, overall - least)]
        for k in range(least, min(size, overall)):
            rest = total - size - overall + k + 1
            ways.append(ways[-1] * (size - k) * (overall - k) // ((k + 1) * rest))
        at = max(count, least) - least
        p = Fraction(2 * min(sum(ways[:at]), sum(ways[at + 1 :])) + ways[at], sum(ways))
        if float(p) == self.proba:
            self.reaches("F48", _field(group))
        return p

    def _listed(self, rows: Rows, columns: list[str], by: str) -> pd.DataFrame:
        table = pd.DataFrame([row for _, row in rows], [name for name, _ in rows], columns, float)
        table = table[table["P-value" if "P-value" in table else "p.value"] <= self.proba]
        return table.sort_values(by, kind="stable").iloc[:: -1 if by == "v.test" else 1]

    def _by_group(self, rows: dict[str, Rows], columns: list[str]) -> dict[str, pd.DataFrame]:
        tables = {group: self._listed(own, columns, "v.test") for group, own in rows.items()}
        return {group: table for group, table in tables.items() if len(table)}


def catdes(
    rounding: Rounding,
    donnee: Any,
    num_var: Any,
    proba: float = 0.05,
    row_w: Any = None,
    na_method: str = "NA",
    *,
    as_r: bool = False,
) -> PlainCatdes:
    frame = as_frame(donnee)
    names = list(map(as_text, frame.columns))
    position = names.index(num_var) if isinstance(num_var, str) else int(num_var)
    weights = np.ones(len(frame)) if row_w is None else np.array(row_w, float).ravel()
    if weights.sum() > _MOST_ROWS:
        raise NoReference(f"The exact tests would take too long above {_MOST_ROWS:,} rows.")
    result = PlainCatdes(proba, weights)
    if weights.sum() < 2:
        result.weights = weights / weights.sum() * np.count_nonzero(weights)
        result.reaches("F42", *_OF_FACTORS, "quanti")
    result.groups = result.levels(frame.iloc[:, position], False, *_OF_FACTORS, *_OF_NUMBERS)
    if kind_of(frame.iloc[:, position]) == "number" or not 1 < len(result.groups) < len(frame):
        raise NoReference("The column does not divide the rows into groups.")
    for at, name in enumerate(name.replace(" ", ".") for name in names):
        column = frame.iloc[:, at]
        if kind_of(column) == "number":
            values = as_floats(column)
            nudged = rounding.nudged(values) if column.nunique() > 1 else values
            result.add_number(name, nudged, as_r)
        elif at != position:
            omit = na_method.lower() == "na.omit"
            result.add_factor(name, result.levels(column, omit, *_OF_FACTORS))
    return result


def _moments(x: Any, w: Any) -> tuple[Any, Any]:
    mean = np.average(x, weights=w)
    return mean, np.sqrt(np.average((x - mean) ** 2, weights=w))


def _field(group: str) -> str:
    return f"category.{group.replace('.', '_')}"
