"""The decompositions that turn cluster sums into axes. Axes are rows: (starts, d, m)."""

import numpy as np
import scipy.linalg
from numpy.typing import NDArray

from clustrd_py.cluster.engine.design import Design
from clustrd_py.errors import ArgumentError
from clustrd_py.rbase.arrays import Floats
from clustrd_py.rbase.jacobi import jacobi_svd

# Singular values this far below the largest are rounding error.
_NEGLIGIBLE = 1e-9
# Eigenvalues this close, relatively, are equal.
_TIE = 1e-11


def eigen(matrix: Floats) -> tuple[Floats, Floats]:
    """Falling eigenvalues and their axes, from the LAPACK routine that gives R's signs."""
    values, vectors = scipy.linalg.eigh(matrix, driver="evr", check_finite=False)
    return values[::-1], vectors.T[::-1]


def eigen_in_own_units(matrix: Floats, design: Design) -> tuple[Floats, Floats]:
    """As ``eigen``, and as accurate for the design's small columns as for its large ones."""
    if not design.needs_jacobi_svd:
        return eigen(matrix)
    left, sizes, axes = jacobi_svd(matrix)
    values = np.copysign(sizes, np.vecdot(left.T, axes))
    order = np.argsort(-values, kind="stable")
    return values[order], axes[order]


def tied(values: Floats, sizes: Floats | None = None) -> NDArray[np.bool_]:
    """Which of the falling eigenvalues equal the next, but for rounding.

    ``sizes`` are those of the terms that each came from, by default the largest eigenvalue.
    """
    sizes = values[..., :1] if sizes is None else np.maximum(sizes[..., :-1], sizes[..., 1:])
    return values[..., :-1] - values[..., 1:] <= _TIE * sizes


def with_ties_settled(
    axes: Floats, ties: NDArray[np.bool_], d: int, design: Design | None = None
) -> Floats:
    """The first ``d`` eigenvectors, turned by a rule where ``ties`` leave them arbitrary.

    Tied ones are ranked by their variance, if ``design`` is given, and then by how much they load
    on the early columns.
    """
    if not ties[:d].any():
        return axes[:d]
    settled = []
    for block in np.split(axes, np.flatnonzero(~ties) + 1):
        if len(block) > 1 and design:
            values, turn = eigen_in_own_units(design.times_gram(block) @ block.T, design)
            sizes = np.abs(values) if design.needs_jacobi_svd else None
            block = with_ties_settled(turn @ block, tied(values, sizes), len(block))
        elif len(block) > 1:
            block = eigen(block / np.sqrt(np.arange(block.shape[1]) + np.pi) @ block.T)[1] @ block
        settled += list(block)
        if len(settled) >= d:
            break
    return np.array(settled[:d])


def leading_axes(matrices: Floats, d: int, design: Design) -> tuple[Floats, Floats, Floats]:
    """The ``d`` leading singular triplets of each (k, m) matrix of cluster sums.

    Cluster means span at most k - 1 centred dimensions. Any further axis fits equally well,
    and R takes whichever rounding error suggests. We take those of most remaining variance.
    """
    if design.needs_jacobi_svd:
        each = zip(*map(jacobi_svd, matrices), strict=True)
        left, values, axes = (np.array(part, np.float64) for part in each)
        sizes: Floats = np.maximum(
            np.abs(axes) @ np.sqrt(design.squares), np.sqrt(design.least_sum_of_squares)
        )
        spanned, ties = values > _NEGLIGIBLE * sizes, tied(values, sizes)
    else:
        left, values, axes = np.linalg.svd(matrices, full_matrices=False)
        # The second bound serves where all cluster means coincide.
        floor = _NEGLIGIBLE * np.maximum(values[:, :1], 1e-4 * np.sqrt(design.squares.sum()))
        if d < values.shape[1] and (values[:, :d] - values[:, 1 : d + 1] > floor).all():
            return left[..., :d], values[:, :d], axes[:, :d]  # as usual, nothing is left to settle
        spanned, ties = values > floor, tied(values)
    ties &= spanned[:, 1:]
    for start in np.flatnonzero(ties[:, :d].any(axis=1)):
        kept = with_ties_settled(axes[start], ties[start], d)
        left[start, :, : len(kept)] = left[start] @ (axes[start] @ kept.T)
        axes[start, : len(kept)] = kept
    left, values, axes, spanned = left[..., :d], values[:, :d], axes[:, :d], spanned[:, :d]
    if lacking := d - values.shape[1]:
        values = np.pad(values, ((0, 0), (0, lacking)))
        spanned = np.pad(spanned, ((0, 0), (0, lacking)))
        axes = np.pad(axes, ((0, 0), (0, lacking), (0, 0)))
    for start in np.flatnonzero(~spanned.all(axis=1)):
        axes[start] = complete(axes[start, spanned[start]], d, design)
    return left, values * spanned, axes


def complete(axes: Floats, d: int, design: Design) -> Floats:
    """Extend orthonormal ``axes`` to ``d`` with the principal axes of what they leave of X."""
    space = design.row_space
    # With the large columns first, Householder's QR does not mix them into the small ones.
    order = np.argsort(-np.diag(space.gram), kind="stable")
    square = np.linalg.qr((axes @ space.basis).T[order], mode="complete")[0]
    inside = square[np.argsort(order), len(axes) :]
    rest = space.basis @ inside
    if rest.size:
        values, vectors = eigen_in_own_units(inside.T @ space.gram @ inside, design)
        axes = np.vstack(
            [axes, with_ties_settled(vectors @ rest.T, tied(values, np.abs(values)), d - len(axes))]
        )
    if len(axes) < d:  # X has no more dimensions, so the scores on these are zero
        padded = np.vstack([axes, np.eye(d, design.width)])
        axes = np.vstack([axes, np.linalg.qr(padded.T)[0].T[len(axes) : d]])
    return axes


def decompose(of: Design | Floats, d: int) -> tuple[Floats, Floats]:
    """All the eigenvalues and the first ``d`` axes, with ties settled: any analysis of no clusters.

    A design is decomposed within its row space, so it gives no more axes than its rank. A symmetric
    matrix is taken as it stands, and its axes have the signs that R's ``eigen`` gives.
    """
    if isinstance(of, Design):
        values, vectors = eigen_in_own_units(of.row_space.gram, of)
        vectors, ties = vectors @ of.row_space.basis.T, tied(values, np.abs(values))
    else:
        values, vectors = eigen(of)
        ties = tied(values) & (np.abs(values[1:]) > 1e-12)
    return values, with_ties_settled(vectors, ties, d)


def principal_axes(design: Design, d: int) -> Floats:
    """The ``d`` axes of most variance, each with a positive first loading as in ``princomp``."""
    _, axes = decompose(design, d)
    if len(axes) < d:
        axes = complete(axes, d, design)
    return with_first_loading_positive(axes)


def with_first_loading_positive(axes: Floats) -> Floats:
    """Make each axis's first loading positive, passing over any that are only rounding error."""
    first = (np.abs(axes) > _NEGLIGIBLE * np.abs(axes).max(axis=1, keepdims=True)).argmax(axis=1)
    return axes * np.sign(np.take_along_axis(axes, first[:, None], axis=1))


def require_dimensions(eigenvalues: Floats, d: int) -> None:
    """Refuse a ``d`` beyond the rank, for methods that divide by the eigenvalues."""
    rank = int(np.count_nonzero(eigenvalues > 1e-12 * max(eigenvalues[0], 1e-3)))
    if rank < d:
        raise ArgumentError(f"ndim is {d}, but the data span only {rank} dimensions. Lower ndim.")
