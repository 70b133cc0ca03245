"""Prepare a problem in one pass over X, which is never copied.

Each block is centred in the cache and multiplied by itself. The sums give the means, the
constants and the products that the quick routes need, and show any gap or infinity.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from operator import add
from typing import Any

import numpy as np

from clustrd_py.pls.algorithms import blocks
from clustrd_py.pls.algorithms.blocks import Positions, RowBlocks
from clustrd_py.pls.algorithms.centred import Centred
from clustrd_py.pls.algorithms.problem import (
    ROUNDING,
    Array,
    ColumnFacts,
    Problem,
    centre,
    check_finite,
    check_units,
    is_flat,
    standardised,
)

# Each pass brings the shift some 16 digits closer to the means.
_MOST_PASSES = 8
# A shift this many variances from the mean costs a sum of squares two bits.
_FURTHEST_SHIFT = 3


@dataclass(kw_only=True)
class TallProblem(Problem):
    """``products`` is [X Y 1]'[X Y 1] of each segment, in the units of the problem."""

    rows: RowBlocks
    products: Array
    segments: Sequence[Positions] | None
    y_moments: tuple[Array, Array, Array]  # as ``column_moments`` gives them


class StoredProblem(TallProblem):
    """Its rows need not fit in memory. ``X`` and ``Y`` are the triangle of the QR of [X Y].

    That has the same fit, and unlike X'X it keeps the digits of every column.
    """

    @cached_property
    def X(self) -> Array:
        return self._triangle[:, : self.shape[1]]

    @cached_property
    def Y(self) -> Array:
        return self._triangle[:, self.shape[1] :]

    @cached_property
    def _triangle(self) -> Array:
        x, y = self.centred, self.centred_y
        assert isinstance(x, Centred)
        assert isinstance(y, Centred)
        x, y = replace(x, raw=None), replace(y, raw=None)  # workers get only their own blocks
        return self.rows.reduce(partial(_triangle_of_block, x, y), _triangle_of)


def by_rows(
    rows: RowBlocks,
    segments: Sequence[Positions] | None,
    *,
    center: bool,
    scale: bool,
    stored: bool,
) -> TallProblem:
    """A tall problem with its X'X and Y'X, and with the share that each segment has in them."""
    n, p = len(rows), rows.X.shape[1]
    shift, products, means, spreads = _shifted_products(rows, segments)
    suspects = (spreads != 0) & (spreads <= n * (ROUNDING * means) ** 2)
    flat = np.zeros(len(means), bool)
    if suspects.any():
        low, high = rows.reduce(_extremes, _wider)
        flat = suspects & is_flat(low, high)
        means[flat], spreads[flat] = high[flat], 0.0
    origin = means if center else np.zeros_like(means)
    squares = spreads if center else spreads + n * means**2
    x = ColumnFacts(origin[:p], squares[:p])
    x = x.scaled(spreads[:p], n) if scale else x
    factors = np.ones(len(means) + 1)
    factors[:p] = 1.0 if x.factors is None else x.factors
    factors[:-1][flat & center] = 0.0

    step = np.append(shift - origin, 0.0)
    products += products[:, :, -1:] * step
    products += products[:, -1:] * step[:, None]
    if not (plain := (factors == 1).all()):
        products *= np.outer(factors, factors)

    def deviations(columns: slice) -> Array:
        extremes = rows.reduce(_extremes, _wider)
        return np.asarray(((extremes - origin) * factors[:-1])[:, columns])

    check_units("predictors", x.squares, partial(deviations, slice(p)))
    check_units("responses", squares[p:], partial(deviations, slice(p, None)))
    problem = (StoredProblem if stored else TallProblem)(
        Centred(rows.X, x.means, None if plain else factors[:p], rows.n_jobs),
        Centred(rows.Y, origin[p:], factors[p:-1]),
        (n, p),
        center,
        x,
        ColumnFacts(origin[p:], squares[p:]),
        rows=rows,
        products=products,
        segments=segments,
        y_moments=(np.full(len(means) - p, float(n)), means[p:], spreads[p:]),
    )
    total = products[:, :, :p].sum(axis=0)
    return problem.knowing(gram=total[:p], covariances=total[p:-1], x_sums=total[-1])


def by_columns(
    X: Any, Y: Array, n_jobs: int | None, *, center: bool, scale: bool, with_kernel: bool
) -> Problem:
    """A problem with its Y'X, and with XX' if that is wanted."""
    n, p = X.shape
    with np.errstate(all="ignore"):
        Y, y = centre(Y, None, center, None)
    covariances = np.empty((Y.shape[1], p))
    spans = blocks.spans((p, n)) if with_kernel else blocks.spans((p, n), least=16)

    def of_block(columns: slice) -> tuple[Array, list[ColumnFacts]]:
        with np.errstate(all="ignore"):
            block, facts = standardised(X[:, columns], None, center, scale, None)
            covariances[:, columns] = Y.T @ block
            return block @ block.T if with_kernel else np.zeros(0), [facts]

    with np.errstate(all="ignore"):
        kernel, parts = blocks.in_pairs(
            lambda one, other: (one[0] + other[0], one[1] + other[1]),
            blocks.each(of_block, spans, n_jobs),
        )
    x = ColumnFacts.joined(parts)
    check_finite(n, x, y)
    check_units("predictors", x.squares, lambda: standardised(X, None, center, scale, None)[0])
    check_units("responses", y.squares, lambda: Y)
    factors = x.factors
    if not x.squares.all():
        factors = np.where(x.squares > 0, 1.0 if factors is None else factors, 0.0)
    problem = Problem(Centred(X, x.means, factors, n_jobs), Y, (n, p), center, x, y)
    problem.knowing(covariances=covariances)
    return problem.knowing(kernel=kernel) if with_kernel else problem


def _shifted_products(
    rows: RowBlocks, segments: Sequence[Positions] | None
) -> tuple[Array, Array, Array, Array]:
    """A shift, the products about it, and the means and the sums of squares about those.

    A sample guesses the means. If it proves untypical, the pass is repeated about the true ones.
    """
    n, sample = len(rows), rows.sample()
    with np.errstate(all="ignore"):
        means = sample[0] + (sample - sample[0]).mean(axis=0)  # which is exact for a constant
        for _ in range(_MOST_PASSES):
            shift = means
            of_block = partial(_products_of_block, shift, segments)
            products = rows.reduce(of_block, add, block_cells(segments))
            offsets = products[:, -1, :-1].sum(axis=0) / n
            means, excess = shift + offsets, n * offsets**2
            spreads = products.diagonal(axis1=1, axis2=2)[:, :-1].sum(axis=0) - excess
            check_finite(n, ColumnFacts(means, spreads))
            if ((excess <= _FURTHEST_SHIFT * spreads) | (means == shift)).all():
                break
    return shift, products, means, spreads


def block_cells(segments: Sequence[Positions] | None) -> int:
    """A block that is divided among segments is larger, so that their parts are worth a product."""
    return blocks.CELLS_IN_BLOCK * (1 if segments is None else min(len(segments), 3))


def _products_of_block(
    shift: Array, segments: Sequence[Positions] | None, start: int, X: Any, Y: Any
) -> Array:
    parts = blocks.shifted(shift, segments, start, X, Y)
    products = np.empty((len(parts), len(shift) + 1, len(shift) + 1))
    for (_, block), product in zip(parts, products, strict=True):
        np.matmul(block.T, block, out=product)
    return products


def _extremes(_: int, X: Any, Y: Any) -> Array:
    both = np.hstack([X, Y], dtype=np.float64)
    return np.array([both.min(axis=0, initial=np.inf), both.max(axis=0, initial=-np.inf)])


def _wider(one: Array, other: Array) -> Array:
    return np.array([np.minimum(one[0], other[0]), np.maximum(one[1], other[1])])


def _triangle_of_block(x: Centred, y: Centred, _: int, X: Any, Y: Any) -> Array:
    return _triangle_of(np.hstack([x.of(X), y.of(Y)]))


def _triangle_of(*parts: Array) -> Array:
    return np.asarray(np.linalg.qr(np.vstack(parts), mode="r"))
