"""One variable, compared between groups of rows. What cannot be tested is NaN.

A test value is the standard normal deviate with the p-value of a group's difference from the whole
(Lebart, Morineau and Piron, 1995). A row's weight is the number of times that it counts.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtrc, fdtrc, ndtr, ndtri_exp

from clustrd_py.cluster.description.hypergeometric import log_mid_p
from clustrd_py.rbase.arrays import Floats
from clustrd_py.rbase.factors import Factor


@dataclass(frozen=True)
class Groups:
    """Each row's group, from 0 to ``count - 1``, and its weight."""

    codes: NDArray[np.intp]
    count: int
    weights: Floats

    def only(self, rows: NDArray[np.bool_]) -> "Groups":
        return Groups(self.codes[rows], self.count, self.weights[rows])

    def sums(self, values: Floats) -> Floats:
        return np.bincount(self.codes, self.weights * values, self.count)

    @cached_property
    def sizes(self) -> Floats:
        return np.bincount(self.codes, self.weights, self.count).astype(float)


@dataclass(frozen=True)
class Link:
    """How far a variable depends on the group."""

    strength: float = np.nan  # from 0 to 1: the correlation ratio eta, or Cramér's V
    p_value: float = np.nan
    df: int = 0


@dataclass(frozen=True)
class Means:
    """A numeric variable by group. Standard deviations divide by the size."""

    sizes: Floats
    means: Floats
    sds: Floats
    mean: float
    sd: float
    distances: Floats  # of the means from the overall one, in standard deviations
    link: Link

    @classmethod
    def of(cls, values: Floats, groups: Groups) -> "Means":
        """Gaps are left out."""
        if not (known := ~np.isnan(values) & (groups.weights > 0)).all():
            values, groups = values[known], groups.only(known)
        sizes = groups.sizes
        blank = np.where(sizes > 0, 1.0, np.nan)
        if not values.size:
            return cls(sizes, blank, blank, np.nan, np.nan, blank, Link())
        low, high = values.min(), values.max()
        if low == high:
            return cls(sizes, low * blank, 0 * blank, low, 0.0, np.nan * blank, Link())
        unit = np.ldexp(0.5, np.frexp(max(-low, high))[1])  # so that no square overflows
        values, divisors, total = values / unit, np.where(sizes > 0, sizes, 1), sizes.sum()
        # A second pass recovers the digits that values far from zero cost the first.
        rough = groups.sums(values) / divisors
        residuals = values - rough[groups.codes]
        rest = groups.sums(residuals) / divisors
        within = np.maximum(groups.sums(residuals**2) - sizes * rest**2, 0)
        centre = sizes @ rough / total
        offsets = rough - centre + rest
        shift = sizes @ offsets / total
        offsets -= shift
        between, filled = float(sizes @ offsets**2), int(np.count_nonzero(sizes))
        sd = np.sqrt((between + within.sum()) / total)
        return cls(
            sizes,
            (rough + rest) * unit * blank,
            np.sqrt(within / divisors) * unit * blank,
            (centre + shift) * unit,
            sd * unit,
            offsets / sd * blank,
            _analysis_of_variance(between, within.sum(), filled, len(values)),
        )

    def tests(self, sizes: Floats | None = None) -> tuple[Floats, Floats]:
        """Test values and p-values, as if each group were drawn without replacement."""
        sizes = self.sizes if sizes is None else sizes
        total = sizes.sum()
        others = np.where((sizes < total) & (total > 1), total - sizes, np.nan)
        values = self.distances * np.sqrt(sizes * (total - 1) / others)
        return values, 2 * ndtr(-np.abs(values))


def is_significant(p_values: Any, proba: float) -> Any:
    """A small table can have a p-value of exactly 0.05 or 1, which rounding must not decide."""
    return p_values <= proba * (1 + 1e-12)


def _analysis_of_variance(between: float, within: float, groups: int, rows: int) -> Link:
    if groups < 2:
        return Link()
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio = np.divide(between * (rows - groups), within * (groups - 1))
    p_value = fdtrc(groups - 1, rows - groups, ratio)
    return Link(np.sqrt(between / (between + within)), p_value, groups - 1)


@dataclass(frozen=True)
class Counts:
    """A categorical variable by group. ``table`` has a row for each level."""

    levels: tuple[str, ...]
    table: Floats

    @classmethod
    def of(cls, factor: Factor, groups: Groups) -> "Counts":
        """Gaps are left out."""
        cells = (factor.codes.astype(np.intp) + 1) * groups.count + groups.codes
        table = np.bincount(cells, groups.weights, (len(factor.levels) + 1) * groups.count)
        return cls(factor.levels, table.reshape(-1, groups.count)[1:])

    @cached_property
    def link(self) -> Link:
        """Pearson's chi-squared test, on the levels and groups that occur."""
        table = self.table[self.table.any(axis=1)][:, self.table.any(axis=0)]
        if min(table.shape) < 2:
            return Link()
        total, df = table.sum(), (table.shape[0] - 1) * (table.shape[1] - 1)
        expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / total
        statistic = ((table - expected) ** 2 / expected).sum()
        cramer = np.sqrt(statistic / total / (min(table.shape) - 1))
        return Link(min(cramer, 1.0), chdtrc(df, statistic), df)

    def percentages(self) -> tuple[Floats, Floats, Floats]:
        """Of the level that is in the group, of the group that has it, and of all that have it."""
        table, level = self.table, self.table.sum(axis=1, keepdims=True)
        with np.errstate(invalid="ignore"):
            overall = np.broadcast_to(level / level.sum(), table.shape)
            return table / level * 100, table / table.sum(axis=0) * 100, overall * 100

    def tests(self) -> tuple[Floats, Floats]:
        """Test values and p-values by the hypergeometric law, for counts rounded to whole ones."""
        cells = self._fourfold()
        # Rounding the margins apart can leave the last cell at -1, which no table has.
        cells += np.maximum(-cells[3], 0) * np.array([1, -1, -1, 1])[:, None, None]
        log_p = log_mid_p(cells.reshape(4, -1)).reshape(self.table.shape)
        of_level, of_group, overall = self.percentages()
        log_p[np.isnan(of_level + of_group)] = np.nan
        size = np.abs(ndtri_exp(log_p - np.log(2)))
        return np.where(of_group > overall, size, -size) + 0.0, np.exp(log_p)

    @property
    def rounds_to_no_table(self) -> bool:
        return bool((self._fourfold() < 0).any())

    def _fourfold(self) -> Floats:
        """For each level and group: both, the level alone, the group alone, and neither."""
        table = self.table
        both, total = table.round(), table.sum().round()
        level, group = table.sum(axis=1, keepdims=True).round(), table.sum(axis=0).round()
        return np.array([both, level - both, group - both, total - level - group + both])
