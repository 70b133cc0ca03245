"""What HCPC says of its clusters."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import special, stats

from parity.references.catdes import PlainCatdes, catdes
from parity.references.expected import Rounding
from parity.references.factor_analyses.analyses import _levels_of_mca
from parity.references.factor_analyses.dense import DenseAnalysis
from parity.references.factor_analyses.division import holds_numbers, levels_of, shown
from parity.references.trees import steps

_FREQUENCY = ["Intern %", "glob %", "Intern freq", "Glob freq ", "p.value", "v.test"]


def on_axes(x: Any, rows: Any = None) -> pd.DataFrame:
    return pd.DataFrame(x, rows, [f"Dim.{at + 1}" for at in range(x.shape[1])])


def with_clusters(table: pd.DataFrame, labels: Any) -> pd.DataFrame:
    levels = pd.Index([str(number + 1) for number in range(labels.max() + 1)])
    return table.assign(clust=pd.Categorical.from_codes(labels, levels))


def data_of(res: DenseAnalysis, by_columns: bool, is_plain: bool) -> pd.DataFrame:
    """The active rows. An MCA and a PCA rename the levels that two factors share."""
    table, data = res.table, res.table.data.copy()
    if by_columns:
        return data.iloc[:, table.active].T
    if not (is_plain or "row" in res.parts):
        is_mca, others = "N" in res.parts["call"], table.sup["quali_sup"]
        factors = [
            at for at in range(data.shape[1]) if at in others or not holds_numbers(table.column(at))
        ]
        levels = {at: levels_of(table.column(at)) for at in factors}
        renamed = factors if is_mca else [] if "sup_var" in table.sup else others
        renamed = [at for at in renamed if is_mca or not holds_numbers(table.column(at))]
        names = [shown(level) for at in renamed for level in levels[at]]
        names += [] if is_mca else [str(row + 1) for row in range(len(data))]
        if is_mca:
            levels = _levels_of_mca(table, table.active) | _levels_of_mca(table, others)
        for at, each in levels.items():
            name = data.columns[at]
            shared = at in renamed and any(names.count(shown(x)) > 1 for x in each)
            texts = [
                f"{name}.NA" if x is None else f"{name}_{shown(x)}" if shared else shown(x)
                for x in each
            ]
            values = [None if pd.isna(x) else x for x in table.column(at)]
            codes = [each.index(x) if x in each else -1 for x in values]
            data[name] = pd.Categorical.from_codes(codes, pd.Index(texts))
    return data.iloc[table.rows]


def log_tail(count: float, column: float, row: float, total: float, is_high: bool) -> float:
    """Of the hypergeometric law, with R's rounding of fractions."""
    whole = round(column) + round(total - column)
    law, count = stats.hypergeom(whole, round(column), round(row)), np.floor(count + 1e-7)
    least, most = law.support()
    count = min(max(count, least), most)
    reach = 50 + 6 * int(np.sqrt(most - least))  # twelve standard deviations or more
    values = count + np.arange(reach) * (1 if is_high else -1)
    return min(float(special.logsumexp(law.logpmf(values))), 0.0)


@dataclass
class Describer:
    """Adds the defects that it meets to ``out``."""

    out: Any
    rounding: Rounding
    labels: Any
    proba: float
    as_r: bool

    def catdes(self, name: str, table: pd.DataFrame, w: Any) -> dict[str, Any]:
        if name == "desc_axes" and w.sum() > 2:  # catdes limits the total weight, for its factors
            groups = {str(c + 1): self.labels == c for c in range(self.labels.max() + 1)}
            found = PlainCatdes(self.proba, w, groups)
            for axis, column in table.items():
                found.add_number(str(axis), column.to_numpy(), self.as_r)
        else:
            table = with_clusters(table, self.labels)
            found = catdes(self.rounding, table, "clust", self.proba, w, as_r=self.as_r)
        for defect in found.defects():
            reach = {f"{name}.{part}": x for part, x in defect.reach.items()}
            self.out.found.append(replace(defect, reach=reach))
        return {part: x for part, x in found.fields().items() if part != "call"}

    def of_counts(self, res: DenseAnalysis, data: pd.DataFrame, by_columns: bool) -> dict[str, Any]:
        table, w = res.table, np.ones(len(res.table.data))
        w[table.rows] = 1 if self.as_r else table.w
        if by_columns:
            return self._frequencies("desc_var", data * w)
        others = data.columns[table.sup["quanti_sup"] + table.sup["quali_sup"]]
        counts = data.drop(columns=others).mul(w[table.rows], axis=0)
        if others.empty:
            return self._frequencies("desc_var", counts)
        coded = data.astype(dict.fromkeys(data.columns[table.sup["quali_sup"]], "category"))
        found = self.catdes("desc_var", coded[others], counts.sum(axis=1))
        return found | {"frequency": self._frequencies("desc_var.frequency", counts)}

    def of_rows(self, x: Any, w: Any, rows: pd.Index, count: int) -> dict[str, Any]:
        centres = steps.means(x, w, self.labels)
        distances = np.sqrt(((x[:, None] - centres) ** 2).sum(axis=2))
        is_own = self.labels[:, None] == np.arange(len(centres))
        both = {"para": distances[is_own], "dist": np.where(is_own, np.inf, distances).min(axis=1)}
        listed: dict[str, Any] = {}
        for (name, values), sign in zip(both.items(), (1, -1), strict=True):
            self.out.distances[name] = named = pd.Series(values, rows)
            key = sign * steps.settled(values[:, None], Rounding())[:, 0]
            listed[name] = {
                str(number): named[own].iloc[np.argsort(key[own], kind="stable")[:count]]
                for number, own in enumerate(is_own.T, 1)
            }
        return listed

    def _frequencies(self, name: str, counts: pd.DataFrame) -> dict[str, pd.DataFrame]:
        sums, tables = counts.astype(float).groupby(self.labels + 1).sum(), {}
        total = sums.to_numpy().sum()
        for number, row in sums.iterrows():
            tests = {}
            for label, column in sums.items():
                count, overall, size = row[label], column.sum(), row.sum()
                is_high = count * total > overall * size
                log_p = np.log(2) + log_tail(count, overall, size, total, is_high)
                if log_p > 0 and self.as_r:
                    log_p = np.log(max(2 - np.exp(log_p), 0))
                elif log_p > 0 and 2 - np.exp(log_p) < self.proba:
                    self.out.reaches("F24", f"{name}.{number}")
                if log_p < -700:
                    self.out.reaches("F35", f"{name}.{number}")
                if np.exp(log_p) < self.proba:
                    v = special.ndtri_exp(log_p - np.log(2)) * (-1 if is_high else 1)
                    shares = 100 * count / size, 100 * overall / total
                    tests[str(label).replace(" ", ".")] = *shares, count, overall, np.exp(log_p), v
            if tests:
                table = pd.DataFrame(list(tests.values()), list(tests), _FREQUENCY)
                tables[str(number)] = table.sort_values("v.test", kind="stable").iloc[::-1]
        return tables
