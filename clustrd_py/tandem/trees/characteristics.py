"""FactoClass's tables of what marks each cluster. They count rows, and are rounded as R's are."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri_exp

from clustrd_py.cluster.description.comparisons import Counts, Groups, Means
from clustrd_py.cluster.description.inputs import finite_numbers, refuse_many_tests, with_gap_level
from clustrd_py.columns import as_factor
from clustrd_py.rbase.arrays import Floats
from clustrd_py.rbase.rounding import rounded
from clustrd_py.tandem.trees.frequencies import log_tails


def by_means(table: pd.DataFrame, groups: Groups, least: float) -> list[pd.DataFrame]:
    """The numeric columns whose mean in a cluster is ``least`` standard errors from the overall."""
    found = [Means.of(finite_numbers(name, column), groups) for name, column in table.items()]
    tests = rounded(np.array([x.tests()[0] for x in found]).T, 3)
    columns: dict[str, Any] = {
        "Test.Value": tests,
        "Class.Mean": rounded(np.array([x.means for x in found]).T, 3),
        "Frequency": np.array([x.sizes for x in found]).T.astype(np.int64),
        "Global.Mean": rounded(np.array([x.mean for x in found]), 3),
    }
    return _marks(columns, list(map(str, table.columns)), np.abs(tests) >= least)


def by_categories(table: pd.DataFrame, groups: Groups, least: float) -> list[pd.DataFrame]:
    """The categories whose test value in a cluster is at least ``least`` in size."""
    factors = [with_gap_level(as_factor(name, x).drop_unused(), "NA") for name, x in table.items()]
    refuse_many_tests(sum(len(factor.levels) for factor in factors), groups.count)
    parts = [_counted(Counts.of(factor, groups).table.T, high_on_a_tie=True) for factor in factors]
    columns = {name: np.hstack([part[name] for part in parts]) for name in parts[0]}
    names = [f"{name}.{x}" for name, f in zip(table, factors, strict=True) for x in f.levels]
    tests, columns["Test.Value"] = columns["Test.Value"], rounded(columns["Test.Value"], 3)
    return _marks(columns, names, np.abs(tests) >= least)


def by_counts(table: pd.DataFrame, groups: Groups, least: float) -> list[pd.DataFrame]:
    """The same for columns of counts, which together are taken for one contingency table."""
    counts = table.astype(float).groupby(groups.codes).sum().to_numpy()
    columns = _counted(counts, high_on_a_tie=False)
    tests = columns["Test.Value"] = rounded(columns["Test.Value"], 3)
    return _marks(columns, list(map(str, table.columns)), np.abs(tests) >= least)


def _counted(counts: Floats, *, high_on_a_tie: bool) -> dict[str, Floats]:
    """The p-value is one tail, and the test value is the normal deviate of half of that."""
    column, row, total = counts.sum(axis=0), counts.sum(axis=1, keepdims=True), counts.sum()
    is_high = (np.greater_equal if high_on_a_tie else np.greater)(counts * total, row * column)
    log_p = log_tails(counts, is_high)
    with np.errstate(invalid="ignore"):
        return {
            "Test.Value": ndtri_exp(log_p - np.log(2)) * np.where(is_high, -1, 1),
            "p.Value": rounded(np.exp(log_p), 3),
            "Class.Cat": rounded(100 * counts / column, 1),
            "Cat.Class": rounded(100 * counts / row, 1),
            "Global": rounded(100 * column / total, 1),
            "Weight": column,
        }


def _marks(columns: dict[str, Floats], names: list[str], kept: np.ndarray) -> list[pd.DataFrame]:
    spread = {name: np.broadcast_to(values, kept.shape) for name, values in columns.items()}
    return [
        pd.DataFrame({name: values[at] for name, values in spread.items()}, names)[
            rows
        ].sort_values("Test.Value", ascending=False, kind="stable")
        for at, rows in enumerate(kept)
    ]
