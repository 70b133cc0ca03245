"""The decompositions that turn cluster sums into axes. Axes are rows: (starts, d, m)."""

import numpy as np
import scipy.linalg

from clustrd_py.cluster.design import Design
from clustrd_py.cluster.rounding import shaken, under_noise
from clustrd_py.errors import ArgumentError
from clustrd_py.rbase.arrays import Floats

# Singular values this far below the largest are rounding error.
_NEGLIGIBLE = 1e-9


def eigen(matrix: Floats) -> tuple[Floats, Floats]:
    """Falling eigenvalues and their axes, from the LAPACK routine that gives R's signs."""
    values, vectors = scipy.linalg.eigh(shaken(matrix), driver="evr", check_finite=False)
    return values[::-1], vectors.T[::-1]


def leading_axes(matrices: Floats, d: int, design: Design) -> tuple[Floats, Floats, Floats]:
    """The ``d`` leading singular triplets of each (k, m) matrix of cluster sums.

    Cluster means span at most k - 1 centred dimensions. Any further axis fits equally well,
    and R takes whichever rounding error suggests. We take those of most remaining variance.
    """
    left, values, axes = np.linalg.svd(shaken(matrices), full_matrices=False)
    left, values, axes = left[..., :d], values[:, :d], axes[:, :d]
    if lacking := d - values.shape[1]:
        values = np.pad(values, ((0, 0), (0, lacking)))
        axes = np.pad(axes, ((0, 0), (0, lacking), (0, 0)))
    # The second bound serves where all cluster means coincide.
    floor = _NEGLIGIBLE * np.maximum(values[:, :1], 1e-4 * np.sqrt(design.squares.sum()))
    spanned = values > floor
    for start in np.flatnonzero(~spanned[:, -1]):
        if lacking or not under_noise():
            axes[start] = complete(axes[start, spanned[start]], d, design)
    return left, values * spanned, axes


def complete(axes: Floats, d: int, design: Design) -> Floats:
    """Extend orthonormal ``axes`` to ``d`` with the principal axes of what they leave of X."""
    space = design.row_space
    rest = space.basis @ scipy.linalg.null_space(axes @ space.basis)
    inside = space.basis.T @ rest
    if rest.size:
        axes = np.vstack([axes, eigen(inside.T @ space.gram @ inside)[1][: d - len(axes)] @ rest.T])
    if len(axes) < d:  # X has no more dimensions, so the scores on these are zero
        padded = np.vstack([axes, np.eye(d, design.width)])
        axes = np.vstack([axes, np.linalg.qr(padded.T)[0].T[len(axes) : d]])
    return axes


def principal_axes(design: Design, d: int) -> Floats:
    """The ``d`` axes of most variance, each with a positive first loading as in ``princomp``."""
    space = design.row_space
    axes = eigen(space.gram)[1][:d] @ space.basis.T
    if len(axes) < d:
        axes = complete(axes, d, design)
    return axes * np.where(axes[:, :1] < 0, -1, 1)


def require_dimensions(eigenvalues: Floats, d: int) -> None:
    """Refuse a ``d`` beyond the rank, for methods that divide by the eigenvalues."""
    rank = int(np.count_nonzero(eigenvalues > 1e-12 * max(eigenvalues[0], 1e-3)))
    if rank < d:
        raise ArgumentError(f"ndim is {d}, but the data span only {rank} dimensions. Lower ndim.")
