"""The design of a factor analysis: the engine's matrix X, with a weight for each row."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from clustrd_py.cluster.engine import kernels
from clustrd_py.cluster.engine.design import Coding, Design, RowSpace
from clustrd_py.cluster.engine.reading import Table
from clustrd_py.rbase.arrays import Floats, Labels
from clustrd_py.rbase.jacobi import jacobi_svd

# A spread this small beside the mean is rounding error, as between 0.3 and 0.1 + 0.2.
_CONSTANT = 4 * np.finfo(float).eps
# Down to this ratio of its eigenvalues, X'X keeps ten digits of the least.
_WELL_CONDITIONED = 1e-5
# Singular values this far below the largest are rounding error.
_NEGLIGIBLE = 1e-12


def centred(numbers: Floats, shares: Floats) -> tuple[Floats, Floats, Floats]:
    """Columns less their weighted means, the means, and the standard deviations (divisor n).

    A constant column becomes exactly zero.
    """
    means = shares @ numbers
    values = np.subtract(numbers, means, order="C")
    means += shares @ values  # the second pass makes up for what a long sum loses
    np.subtract(numbers, means, out=values)
    spreads = np.sqrt(np.einsum("i,ij,ij->j", shares, values, values))
    constant = spreads <= _CONSTANT * np.abs(means)
    values[:, constant], spreads[constant] = 0.0, 0.0
    return values, means, spreads


@dataclass(frozen=True)
class Metric:
    """How far apart two rows are. This is all that tells the four analyses apart."""

    standardizes: bool = False
    """Whether numbers are divided by their standard deviations."""
    col_w: Floats | None = None
    """The weights of the numeric columns."""
    profiles: bool = False
    """Whether the numbers are counts, whose row profiles have the chi-squared distance."""
    factor_weight: float = 1.0
    """The variance that a factor has in each of the dimensions that it spans."""

    def measured(self, table: Table) -> Table:
        """The rows as points: counts become profiles, and other values stay."""
        if not self.profiles:
            return table
        totals = table.numbers.sum(axis=1, keepdims=True)
        return replace(table, numbers=table.numbers / np.where(totals > 0, totals, np.nan))

    def design(self, table: Table, row_w: Floats) -> "WeightedDesign":
        """Learn the coding from the active rows. A level that none of them has gets no weight."""
        n = len(row_w)
        masses = row_w * table.numbers.sum(axis=1) if self.profiles else row_w
        weights = masses / masses.mean()
        numbers, center, spreads = centred(self.measured(table).numbers, weights / n)
        if self.profiles:
            scale = np.sqrt(center)
        else:
            scale = np.where(self.standardizes & (spreads > 0), spreads, 1.0)
            scale /= 1.0 if self.col_w is None else np.sqrt(self.col_w)
        numbers /= np.where(scale > 0, scale, 1.0)
        each = [np.bincount(f.codes, weights, len(f.levels)) for f in table.factors]
        counts = np.concatenate([np.empty(0), *each])
        shares = np.concatenate([np.empty(0), *(part / part.sum() for part in each)])
        by_level = np.sqrt(self.factor_weight / np.where(shares > 0, shares, np.inf))
        levels = tuple(factor.levels for factor in table.factors)
        coding = Coding(center, scale, levels, counts, shares, by_level)
        codes = np.empty((n, len(levels)), np.uint32)
        first = len(center)
        for at, factor in enumerate(table.factors):
            codes[:, at] = factor.codes.astype(np.uint32) + first
            first += len(factor.levels)
        return WeightedDesign(coding, numbers, codes, weights)


@dataclass(frozen=True)
class WeightedDesign(Design):
    """A centred design whose sums and cross-products count each row by its weight."""

    row_weights: Floats
    """Their mean is 1."""

    @cached_property
    def squares(self) -> Floats:
        coding = self.coding
        of_numbers = np.einsum("i,ij,ij->j", self.row_weights, self.numbers, self.numbers)
        return np.concatenate([of_numbers, coding.weights**2 * coding.counts * (1 - coding.shares)])

    def tabulate(self, labels: Labels, k: int) -> tuple[Floats, Floats]:
        sums = np.zeros((len(labels), k, self.width + 1))
        for partition, totals in zip(labels, sums, strict=True):
            kernels.add_weighted(self.numbers, self.codes, partition, self.row_weights, totals)
        return sums[..., :-1], np.array([np.bincount(x, self.row_weights, k) for x in labels])

    def dense(self) -> Floats:
        """X, with each row times the root of its weight."""
        return super().dense() * np.sqrt(self.row_weights)[:, None]

    @cached_property
    def gram(self) -> Floats:
        p, scaled = self.numbers.shape[1], self.numbers * np.sqrt(self.row_weights)[:, None]
        gram = np.empty((p, p))
        if self.codes.size:
            gram = self.cross_products - self.n * np.outer(self.offset, self.offset)
            gram *= np.outer(self.weight, self.weight)
        gram[:p, :p] = scaled.T @ scaled
        return gram

    @cached_property
    def row_space(self) -> RowSpace:
        """X'X would lose the last axes of nearly collinear numbers, so those get an SVD of X."""
        if self.codes.size:
            return super().row_space
        lengths = np.sqrt(np.where(self.squares > 0, self.squares, 1.0))
        if is_long := self.n > self.width:
            values = np.linalg.eigvalsh(self.gram / np.outer(lengths, lengths))
            if values[0] > _WELL_CONDITIONED * values[-1]:
                return RowSpace(np.eye(self.width), self.gram)
        matrix = np.linalg.qr(self.dense(), mode="r") if is_long else self.dense()
        # The rank is judged with columns of like length, so that units do not affect it.
        units = lengths if self.needs_jacobi_svd else 1.0
        vectors, sizes, _ = np.linalg.svd((matrix / units).T, full_matrices=False)
        rank = np.count_nonzero(sizes > _NEGLIGIBLE * sizes[0])
        axes, sizes = vectors.T[:rank], sizes[:rank]
        if self.needs_jacobi_svd:
            _, sizes, axes = jacobi_svd(sizes[:, None] * axes * units)
        return RowSpace(axes.T, np.diag(sizes**2))
