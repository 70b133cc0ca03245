"""The matrix X that a method analyses: scaled numbers beside centred, weighted indicators.

Indicators stay as integer codes. The methods need only X times a few axes, its sums by
cluster, and X'X.
"""

import contextlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from clustrd_py.cluster.engine import kernels
from clustrd_py.cluster.engine.reading import Table, UnusableRowsError
from clustrd_py.columns import name_rows, quote_some
from clustrd_py.errors import DataError
from clustrd_py.rbase.arrays import Floats, Labels
from clustrd_py.rbase.factors import Factor, as_character
from clustrd_py.rbase.scaling import scale as scale_columns

MAX_GRAM_WIDTH = 5000
# The level that stands for a missing value, where that is a category.
_GAP = "<NA>"
# Eigenvalues of the correlation matrix this far below the largest are rounding error.
_NEGLIGIBLE_EIGENVALUE = 1e-12
# Sums of squares further apart than this cost the usual decompositions five digits or more.
_UNLIKE_SQUARES = 1e5


@dataclass(frozen=True)
class Coding:
    """How a table becomes X, kept so that new rows are coded as the training rows were."""

    center: Floats
    scale: Floats
    levels: tuple[tuple[str, ...], ...]
    counts: Floats
    shares: Floats
    weights: Floats

    def by_variable(self, values: Floats) -> list[Floats]:
        """Split values that have a row for each category."""
        return np.split(values, np.cumsum([len(levels) for levels in self.levels[:-1]], dtype=int))

    def category_labels(self, variables: list[str]) -> list[str]:
        pairs = zip(variables, self.levels, strict=True)
        return [f"{variable}.{level}" for variable, levels in pairs for level in levels]

    def apply(self, table: Table, *, unseen_as_gap: bool = False) -> "Design":
        """Code new rows. A level that no training row had is an error, or else a gap."""
        numbers = np.subtract(table.numbers, self.center, order="C")
        numbers /= np.where(self.scale > 0, self.scale, np.inf)
        names, factors, first = table.columns[~table.is_number], [], 0
        for name, factor, levels in zip(names, table.factors, self.levels, strict=True):
            seen = {level: code for code, level in enumerate(levels) if self.counts[first + code]}
            known = [*(_code(level, seen) for level in factor.levels), seen.get(_GAP, -1)]
            codes = np.array(known)[factor.codes]
            unseen = (codes < 0) & (factor.codes >= 0)
            if unseen.any() and not unseen_as_gap:
                code = factor.codes[unseen.argmax()]
                raise UnusableRowsError(
                    f"Column {name!r} has the level {factor.levels[code]!r} in "
                    f"{name_rows(table.rows, factor.codes == code)}, which the fit has not seen. "
                    f"Drop those rows, or recode them to one of {quote_some(list(seen), 10)}.",
                    unseen,
                )
            factors.append(Factor(codes, levels))
            first += len(levels)
        return Design(self, numbers, _column_codes(numbers.shape, factors))


@dataclass(frozen=True)
class RowSpace:
    """An orthonormal ``basis`` (m, rank) of the rows of X, and X'X in that basis."""

    basis: Floats
    gram: Floats


@dataclass(frozen=True)
class Design:
    """X, with ``codes`` giving the column of X that each factor value switches on."""

    coding: Coding
    numbers: Floats
    codes: kernels.Codes

    @classmethod
    def of(
        cls,
        table: Table,
        weigh: Callable[[Floats, int], Floats],
        *,
        center: bool = True,
        scale: bool = True,
        ddof: int = 1,
        keep_unused_levels: bool = False,
    ) -> "Design":
        """Learn the coding from ``table``. ``weigh`` maps category counts and n to weights."""
        n = len(table.rows)
        factors = [f if keep_unused_levels else f.drop_unused() for f in table.factors]
        each = [np.bincount(f.codes + 1, minlength=len(f.levels) + 1)[1:] for f in factors]
        counts = np.concatenate([np.empty(0), *each], dtype=np.float64)
        weights = np.where(counts > 0, weigh(np.maximum(counts, 1), n), 0.0)
        with np.errstate(over="ignore", invalid="ignore"):
            scaled = scale_columns(table.numbers, center, scale, ddof)
        levels = tuple(factor.levels for factor in factors)
        coding = Coding(scaled.center, scaled.scale, levels, counts, counts / n, weights)
        return cls(coding, scaled.values, _column_codes(scaled.values.shape, factors))

    @property
    def n(self) -> int:
        return len(self.numbers)

    @property
    def width(self) -> int:
        return self.numbers.shape[1] + len(self.coding.counts)

    @property
    def work_to_decompose(self) -> int:
        """Roughly the multiplications that X'X and its eigenvectors take."""
        return 10 * self.n * self.width * min(self.n, self.width)

    @cached_property
    def offset(self) -> Floats:
        """X is ``([numbers | indicators] - offset) * weight``."""
        return np.concatenate([np.zeros(self.numbers.shape[1]), self.coding.shares])

    @cached_property
    def weight(self) -> Floats:
        return np.concatenate([np.ones(self.numbers.shape[1]), self.coding.weights])

    @cached_property
    def squares(self) -> Floats:
        """The sum of squares of each column."""
        coding = self.coding
        of_indicators = coding.weights**2 * coding.counts * (1 - coding.shares)
        return np.concatenate([np.einsum("ij,ij->j", self.numbers, self.numbers), of_indicators])

    @cached_property
    def least_sum_of_squares(self) -> float:
        """The least sum of squares of a column that is not all zero."""
        return float(self.squares[self.squares > 0].min(initial=self.squares.max()))

    @cached_property
    def needs_jacobi_svd(self) -> bool:
        """Whether the usual SVD would lose the small columns in the rounding of the large ones."""
        return bool(self.squares.max() > _UNLIKE_SQUARES * self.least_sum_of_squares)

    def project(self, axes: Floats) -> Floats:
        """Scores (starts, n, d) on ``axes`` (starts, d, m)."""
        weights = axes * self.weight
        return self.combine(weights, -(weights @ self.offset))

    def combine(self, weights: Floats, shift: Floats) -> Floats:
        """As ``project``, but of ``[numbers | indicators]``, and plus ``shift`` (starts, d)."""
        return kernels.project(self.numbers, self.codes, weights, shift)

    def tabulate(self, labels: Labels, k: int) -> tuple[Floats, Floats]:
        """Sums (starts, k, m) of ``[numbers | indicators]`` by cluster, and the sizes."""
        sums, sizes = np.zeros((len(labels), k, self.width + 1)), np.zeros((len(labels), k))
        kernels.add_by_cluster(self.numbers, self.codes, labels, sums, sizes)
        return sums[..., :-1], sizes

    def sums(self, labels: Labels, k: int) -> tuple[Floats, Floats]:
        """Sums (starts, k, m) of X by cluster, and the sizes."""
        sums, sizes = self.tabulate(labels, k)
        if self.codes.size:
            sums = (sums - sizes[..., None] * self.offset) * self.weight
        return sums, sizes

    def between(self, labels: Labels, k: int) -> Floats:
        """The sums over the roots of the sizes: a factor of the between-cluster scatter."""
        sums, sizes = self.sums(labels, k)
        return sums / np.sqrt(sizes)[..., None]

    def times_gram(self, axes: Floats) -> Floats:
        """``axes @ X'X``, also where X is too wide for X'X."""
        space = self.row_space
        return axes @ space.basis @ space.gram @ space.basis.T

    def dense(self) -> Floats:
        """X, written out."""
        matrix = np.zeros((self.n, self.width + 1))
        matrix[:, : self.numbers.shape[1]] = self.numbers
        np.put_along_axis(matrix, self.codes, 1.0, axis=1)
        return (matrix[:, :-1] - self.offset) * self.weight

    @cached_property
    def cross_products(self) -> Floats:
        """The cross-products of ``[numbers | indicators]``. For factors alone, the Burt table."""
        refuse_large_decomposition(self.width)
        products = np.empty((self.width, self.width))
        first = p = self.numbers.shape[1]
        for codes, levels in zip(self.codes.T, self.coding.levels, strict=True):
            level = np.minimum(codes - np.uint32(first), np.uint32(len(levels)))  # gaps come last
            sums, _ = self.tabulate(level[None], len(levels) + 1)
            products[first : first + len(levels)] = sums[0, :-1]
            first += len(levels)
        products[:p, :p] = self.numbers.T @ self.numbers
        products[:p, p:] = products[p:, :p].T
        return products

    @cached_property
    def gram(self) -> Floats:
        """X'X."""
        products = self.cross_products
        if not self.codes.size:
            return products
        totals = np.concatenate([self.numbers.sum(axis=0), self.coding.counts])
        overlap = np.outer(self.offset, totals - self.n * self.offset / 2)
        return (products - (overlap + overlap.T)) * np.outer(self.weight, self.weight)

    @cached_property
    def row_space(self) -> RowSpace:
        """The rank is judged with columns of equal length, so that units do not affect it."""
        lengths = np.sqrt(self.squares)
        unit = np.where(lengths > 0, lengths, 1.0)
        if self.width > self.n:
            refuse_large_decomposition(self.n)
            matrix = self.dense()
            _, singular, axes = np.linalg.svd(matrix / unit, full_matrices=False)
            basis = _span(axes.T * lengths[:, None], singular**2)
            scores = matrix @ basis
            return RowSpace(basis, scores.T @ scores)
        values, vectors = np.linalg.eigh(self.gram / np.outer(unit, unit))
        if values[0] > _NEGLIGIBLE_EIGENVALUE * values[-1]:
            return RowSpace(np.eye(self.width), self.gram)
        basis = _span(vectors * lengths[:, None], values)
        return RowSpace(basis, basis.T @ self.gram @ basis)

    @property
    def rank(self) -> int:
        return len(self.row_space.gram)


def with_gaps_as_levels(table: Table) -> Table:
    """The table, with a last level for the missing values of each factor that has any."""
    factors = (
        Factor(np.where(f.codes < 0, len(f.levels), f.codes), (*f.levels, _GAP))
        if (f.codes < 0).any()
        else f
        for f in table.factors
    )
    return replace(table, factors=tuple(factors))


def _code(level: str, seen: dict[str, int]) -> int:
    """The level's code, or -1. R writes the integer 100000 in full, but that float as 1e+05."""
    with contextlib.suppress(ValueError, OverflowError):
        if level not in seen and (number := float(level)) == int(number):
            return seen.get(str(int(number)), seen.get(as_character(number), -1))
    return seen.get(level, -1)


def _span(vectors: Floats, eigenvalues: Floats) -> Floats:
    # Householder's QR keeps small rows accurate only if the large ones come first.
    order = np.argsort(-np.abs(vectors).max(axis=1), kind="stable")
    kept = vectors[order][:, eigenvalues > _NEGLIGIBLE_EIGENVALUE * eigenvalues.max()]
    return np.linalg.qr(kept)[0][np.argsort(order)]


def _column_codes(shape: tuple[int, ...], factors: list[Factor]) -> NDArray[np.uint32]:
    """The column of X for each factor value. A gap points one past the last column."""
    n, first = shape
    gap = first + sum(len(factor.levels) for factor in factors)
    codes = np.empty((n, len(factors)), np.uint32)
    for at, factor in enumerate(factors):
        columns = np.arange(first, first + len(factor.levels) + 1, dtype=np.uint32)
        columns[-1] = gap
        codes[:, at] = columns[factor.codes]
        first += len(factor.levels)
    return codes


def refuse_large_decomposition(width: int) -> None:
    """Call before making a square matrix of this ``width``."""
    if width > MAX_GRAM_WIDTH:
        raise DataError(
            f"This fit needs the eigenvectors of a {width:,} x {width:,} matrix, and the limit is "
            f"{MAX_GRAM_WIDTH:,}. Use fewer columns, categories or clusters, or else RKM, clusCA "
            "or iFCB with ndim below nclus."
        )
