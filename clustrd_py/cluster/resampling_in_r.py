"""What R's bootstraps do in place of the fits a user gets, to replay it and to say so."""

from dataclasses import replace

import numpy as np

from clustrd_py.cluster.engine.agreement import concordance, expected_counts, scaled_chi_squared
from clustrd_py.cluster.engine.design import Design
from clustrd_py.cluster.engine.reading import Table
from clustrd_py.cluster.engine.search import TIED_LOSS
from clustrd_py.cluster.methods.analysis import Analysis
from clustrd_py.cluster.methods.metric import MetricAnalysis
from clustrd_py.rbase.arrays import Floats, Labels
from clustrd_py.rbase.factors import Factor


def ignores_options(analysis: Analysis, *, local: bool) -> bool:
    """R always refits mixed data by RKM, and globally drops alphak and smartStart (C29)."""
    options = analysis.options
    if analysis.method.reading == "mixed" and options.get("alpha", 0.5) != 0.5:
        return True
    return not local and (analysis.given is not None or options.get("alphak", 0.5) != 0.5)


def with_binary_factors(table: Table) -> Table:
    """R makes each category a variable of its own, with the levels 0 and 1 (C30)."""
    factors = tuple(
        Factor((factor.codes == code).astype(np.int8), ("0", "1")).drop_unused()
        for factor in table.factors
        for code in range(len(factor.levels))
    )
    return replace(table, factors=factors)


def misweighted(analysis: MetricAnalysis, table: Table, *, local: bool) -> Design:
    """R divides indicators by sqrt(1 + share) or, locally, treats them as numbers (C31)."""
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
    """R gives each row the nearest cluster mean of the resample ``rows``, in raw units (C33)."""
    resample = Design(raw.coding, raw.numbers[rows], raw.codes[rows])
    (sums,), (sizes,) = resample.tabulate(labels[None], int(labels.max()) + 1)
    # Where the fit has lost a cluster (C12), the overall mean stands in for it.
    means = np.vstack([sums / sizes[:, None], sums.sum(axis=0) / len(rows)])[:k]
    halves = (means**2).sum(axis=1) / 2
    nearness = raw.combine(means[None], -halves[None])[0]
    slack = TIED_LOSS * (0.1 * halves.max())
    return (nearness >= nearness.max(axis=1, keepdims=True) - slack).argmax(1).astype(np.uint32)


def concordance_in_r(table: Floats) -> float:
    """R's ``chisq.test`` corrects a 2 x 2 table, and tests a single row for uniformity (C32)."""
    if table.shape == (2, 2):
        return scaled_chi_squared(table, expected_counts(table), correction=0.5)
    if 1 in table.shape and table.size > 1:
        return scaled_chi_squared(table, np.full(table.shape, table.mean()))
    return concordance(table)
