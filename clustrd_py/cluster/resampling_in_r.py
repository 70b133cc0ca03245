"""What R's bootstraps do in place of the fits a user gets, for ``as_r=True`` (C30 to C33)."""

from dataclasses import replace

import numpy as np

from clustrd_py.cluster.agreement import concordance, expected_counts, scaled_chi_squared
from clustrd_py.cluster.analysis import Analysis
from clustrd_py.cluster.engine.design import Design
from clustrd_py.cluster.engine.search import TIED_LOSS
from clustrd_py.cluster.engine.table import Table
from clustrd_py.cluster.metric import MetricAnalysis
from clustrd_py.rbase.arrays import Floats, Labels
from clustrd_py.rbase.factors import Factor


def recoding_in_r(analysis: Analysis, table: Table, *, one_nclus: bool) -> str | None:
    """The entry under which R's inner fits see other data than a direct call would."""
    if analysis.reading == "categorical":
        return None if analysis.method == "clusCA" and one_nclus else "C30"
    return "C31" if table.factors else None


def with_binary_factors(table: Table) -> Table:
    """C30: each category becomes a variable of its own, with the levels 0 and 1."""
    factors = tuple(
        Factor((factor.codes == code).astype(np.int8), ("0", "1")).drop_unused()
        for factor in table.factors
        for code in range(len(factor.levels))
    )
    return replace(table, factors=factors)


def misweighted(analysis: MetricAnalysis, table: Table, *, local: bool) -> Design:
    """C31: indicators are over sqrt(1 + share) or, locally, are treated as numeric columns."""
    if not local:
        options = {"center": analysis.center, "scale": analysis.scale}
        return Design.of(table, _over_root_of_mean_code, ddof=0, keep_unused_levels=True, **options)
    indicators = [f.codes == code for f in table.factors for code in range(len(f.levels))]
    numbers = np.column_stack([table.numbers, *indicators])
    return analysis.design(replace(table, numbers=numbers, factors=()))


def _over_root_of_mean_code(counts: Floats, n: int) -> Floats:
    return 1 / np.sqrt(1 + counts / n)


def in_raw_units(table: Table) -> Design:
    """The rows as R compares them: unscaled, with plain indicators. Centring saves digits."""
    return Design.of(table, lambda counts, _: np.ones_like(counts), scale=False)


def nearest_raw_mean(raw: Design, rows: np.ndarray, labels: Labels, k: int) -> Labels:
    """C33: each row goes to the nearest cluster mean of the resample ``rows``, in raw units."""
    resample = Design(raw.coding, raw.numbers[rows], raw.codes[rows])
    (sums,), (sizes,) = resample.tabulate(labels[None], int(labels.max()) + 1)
    # Where the fit has lost a cluster (C12), the overall mean stands in for it.
    means = np.vstack([sums / sizes[:, None], sums.sum(axis=0) / len(rows)])[:k]
    halves = (means**2).sum(axis=1) / 2
    nearness = raw.combine(means[None], -halves[None])[0]
    slack = TIED_LOSS * (0.1 * halves.max())
    return (nearness >= nearness.max(axis=1, keepdims=True) - slack).argmax(1).astype(np.uint32)


def concordance_in_r(table: Floats) -> float:
    """C32: ``chisq.test`` corrects a 2 x 2 table, and tests a single row for uniformity."""
    if table.shape == (2, 2):
        return scaled_chi_squared(table, expected_counts(table), correction=0.5)
    if 1 in table.shape and table.size > 1:
        return scaled_chi_squared(table, np.full(table.shape, table.mean()))
    return concordance(table)
