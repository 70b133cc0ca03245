"""Where rows, columns and categories lie on the axes, as plain arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from types import SimpleNamespace

import numpy as np

from clustrd_py.cluster.engine.design import Design
from clustrd_py.rbase.arrays import Floats
from clustrd_py.rbase.factors import Factor
from clustrd_py.tandem.decomposition import Decomposition
from clustrd_py.tandem.weighted import centred

# A point whose squared distance is this small beside the total variance is at the centre.
_AT_CENTRE = 1e-28


def ratio(above: Floats, below: Floats) -> Floats:
    """Each row of ``above`` over its entry of ``below``, and NaN where that is zero."""
    return above / np.where(below > 0, below, np.nan)[:, None]


@dataclass(frozen=True, eq=False)
class PlacedRows:
    """Any rows on the axes. Each array is as long as the data, so it is made on first use."""

    decomposition: Decomposition
    design: Design

    @cached_property
    def coord(self) -> Floats:
        return self.decomposition.scores_of(self.design)

    @cached_property
    def dist(self) -> Floats:
        design, coding = self.design, self.design.coding
        squares = np.einsum("ij,ij->i", design.numbers, design.numbers)
        if design.codes.size:
            by_level = np.append(np.zeros(len(coding.center)), coding.weights**2)
            by_level *= 1 - design.offset
            squares += design.combine(by_level[None, None], np.zeros((1, 1)))[0, :, 0]
        return np.sqrt(squares)

    @cached_property
    def cos2(self) -> Floats:
        return _squared_cosines(self.decomposition, self.coord, self.dist**2)


@dataclass(frozen=True, eq=False)
class ActiveRows(PlacedRows):
    """The rows that made the axes."""

    @cached_property
    def coord(self) -> Floats:
        return self.decomposition.scores

    @cached_property
    def contrib(self) -> Floats:
        found = self.decomposition
        return 100 * found.masses[:, None] * found.standardized(self.coord) ** 2

    @cached_property
    def inertia(self) -> Floats:
        return self.decomposition.masses * self.dist**2


def _squared_cosines(found: Decomposition, coord: Floats, squares: Floats) -> Floats:
    """A point at the centre has no direction, and so gets NaN."""
    least = _AT_CENTRE * found.design.least_sum_of_squares / found.design.n
    return ratio(coord**2, np.where(squares > least, squares, 0.0))


def active_columns(found: Decomposition, masses: Floats) -> SimpleNamespace:
    """The columns of the design, which have these weights in the metric of the rows."""
    inertia = found.design.squares / found.design.n
    scaled = found.axes.T * found.spreads
    cor = ratio(scaled, np.sqrt(inertia))
    coord = np.where(inertia[:, None] > 0, scaled, 0.0) / np.sqrt(masses)[:, None]
    return SimpleNamespace(
        coord=coord, cor=cor, cos2=cor**2, contrib=100 * found.axes.T**2, inertia=inertia
    )


def supplementary_numbers(
    found: Decomposition, numbers: Floats, *, standardize: bool = True
) -> SimpleNamespace:
    """Numeric columns of the active rows, by their covariances with the standardized scores."""
    values, _, spreads = centred(numbers, found.masses)
    covariances = found.standardized(values.T @ (found.scores * found.masses[:, None]))
    cor = ratio(covariances, spreads)
    coord = np.nan_to_num(cor) if standardize else covariances
    return SimpleNamespace(coord=coord, cor=cor, cos2=cor**2)


@dataclass(frozen=True)
class CategoryMeans:
    """The mean row of each category of some factors. A category with no active row has NaN."""

    coord: Floats
    cos2: Floats
    dist: Floats
    shares: Floats
    """The share of the rows' mass that each category has."""
    eta2: Floats
    """A row for each factor, whose gaps count as one more category."""

    @classmethod
    def of(cls, found: Decomposition, factors: Sequence[Factor]) -> "CategoryMeans":
        parts = []
        for factor in factors:
            k = len(factor.levels)
            labels = np.where(factor.codes < 0, k, factor.codes.astype(np.intp)).astype(np.uint32)
            (sums,), (sizes,) = found.design.sums(labels[None], k + 1)  # gaps come last
            shares, means = sizes / sizes.sum(), ratio(sums, sizes)
            means[shares == 1] = 0.0
            coord = means @ found.axes.T
            eta2 = np.nansum(shares[:, None] * found.standardized(coord) ** 2, axis=0)
            parts.append((coord[:k], (means[:k] ** 2).sum(axis=1), shares[:k], eta2[None]))
        coord, squares, shares, eta2 = map(np.concatenate, zip(*parts, strict=True))
        return cls(coord, _squared_cosines(found, coord, squares), np.sqrt(squares), shares, eta2)


def v_tests(means: Floats, shares: Floats, size: float) -> Floats:
    """Means of standardized values over their standard errors, for draws without replacement.

    R takes a ``size`` of 1 or less for an infinite population.
    """
    if size <= 1:
        return means * np.sqrt(shares * size)[:, None]
    return ratio(means * np.sqrt(shares * (size - 1))[:, None], np.sqrt(1 - shares))
