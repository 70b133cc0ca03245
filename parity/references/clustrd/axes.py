"""Eigenvectors, in columns, with the port's rules where the data leave them open.

Under a seeded Rounding there are no such rules, and tied directions fall at random, as in R.
"""

from itertools import pairwise

import numpy as np
import scipy.linalg

from parity.references.clustrd.arrays import Floats
from parity.references.clustrd.coding import Coded
from parity.references.expected import Refusal, Rounding

_TIED = 1e-11
_ZERO = 1e-9


def eigen(matrix: Floats, *, unlike_units: bool = False) -> tuple[Floats, Floats]:
    """The eigenvalues of a symmetric matrix in falling order, and its eigenvectors.

    For ``unlike_units``, Jacobi's method finds each to the accuracy of its own units.
    """
    matrix = (matrix + matrix.T) / 2
    if unlike_units:
        from parity.references.clustrd.loops import jacobi

        vectors = np.eye(len(matrix))
        jacobi(matrix, vectors)
        values = np.diag(matrix)
    else:
        values, vectors = np.linalg.eigh(matrix)
    order = np.argsort(-values, kind="stable")
    return values[order], vectors[:, order]


def leading(
    values: Floats,
    vectors: Floats,
    d: int,
    rounding: Rounding,
    sizes: Floats | None = None,
    by_variance: Coded | None = None,
) -> Floats:
    """The first ``d`` vectors. ``sizes`` are those of the terms that each value came from.

    Among tied ones, those with most variance come first if that is asked for, and then those that
    load on the early columns.
    """
    sizes = np.full(len(values), values[:1]) if sizes is None else sizes
    apart = -np.diff(values) > _TIED * np.maximum(sizes[:-1], sizes[1:])
    vectors = vectors.copy()
    for first, end in pairwise([0, *(np.flatnonzero(apart) + 1), len(values)]):
        block = vectors[:, first:end]
        if first >= d:
            break
        if end - first < 2:
            continue
        if rounding.random is not None:
            block[:] = block @ np.linalg.qr(rounding.random.normal(size=(end - first,) * 2))[0]
        elif by_variance:
            variances, turned = _by_variance(by_variance, block)
            own = np.abs(variances) if by_variance.in_unlike_units else None
            block[:] = leading(variances, turned, end - first, rounding, own)
        else:
            # Falling weights with no simple ratios, so that they leave no tie.
            earliness = (np.arange(len(block)) + np.pi) ** -0.5
            block[:] = block @ eigen(block.T * earliness @ block)[1]
    return vectors[:, :d]


def completed(coded: Coded, axes: Floats, d: int, rounding: Rounding) -> Floats:
    """Add the directions of most remaining variance, and past the rank the first columns'."""
    if axes.shape[1] < min(d, coded.rank):
        rest = coded.row_space
        if axes.size:
            rest = rest[:, np.argsort(-np.linalg.norm(coded.x @ rest, axis=0))]
            rest = rest @ scipy.linalg.qr(rest.T @ axes)[0][:, axes.shape[1] :]
        variances, more = _by_variance(coded, rest)
        if rounding.random is not None and axes.size:
            variances = np.ones_like(variances)
        more = leading(variances, more, d - axes.shape[1], rounding, np.abs(variances))
        axes = np.hstack([axes, more])
    if (lacking := d - axes.shape[1]) > 0:
        more = np.eye(len(axes), lacking)
        if rounding.random is not None:
            more = rounding.random.normal(size=more.shape)
        axes = np.hstack([axes, np.linalg.qr(np.hstack([axes, more]))[0][:, -lacking:]])
    return axes


def separating(coded: Coded, by_cluster: Floats, d: int, rounding: Rounding) -> Floats:
    """The leading right singular vectors of a matrix with a row for each cluster."""
    nudged = rounding.nudged(by_cluster, np.abs(by_cluster).max(axis=0))
    _, singular, right = np.linalg.svd(nudged, full_matrices=False)
    spanned = singular > _ZERO * max(singular[0], 1e-4 * float(np.linalg.norm(coded.lengths)))
    return completed(coded, leading(singular[spanned], right[spanned].T, d, rounding), d, rounding)


def first_loading_signs(axes: Floats) -> Floats:
    """For each axis, the sign of its first loading that is clearly not zero."""
    clear = np.abs(axes) > _ZERO * np.abs(axes).max(axis=0)
    return np.sign(axes[clear.argmax(axis=0), np.arange(axes.shape[1])])


def require_rank(eigenvalues: Floats, d: int) -> None:
    if np.count_nonzero(eigenvalues > 1e-12 * max(eigenvalues[0], 1e-3)) < d:
        raise Refusal("the data span only")


def _by_variance(coded: Coded, basis: Floats) -> tuple[Floats, Floats]:
    scores = coded.x @ basis
    variances, turn = eigen(scores.T @ scores, unlike_units=coded.in_unlike_units)
    return variances, basis @ turn
