"""What every algorithm returns, and the small pieces of maths that they share."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from clustrd_py.errors import ArgumentError
from clustrd_py.pls.algorithms.problem import ROUNDING, Array, Mask

_MOST_CELLS = 2**30


@dataclass
class Components:
    """One row for each of A components. Leading axes, if any, run over folds.

    With r, p, q the rows of ``projection``, ``loadings`` and ``Yloadings``: the scores are
    t = Xr, X loses tp' and Y loses tq'. Once nothing is left to fit, all rows are zero.
    """

    projection: Array  # A x p
    loadings: Array  # A x p
    Yloadings: Array  # A x m
    sizes: Array  # A: t't
    weights: Array | None = None  # A x p
    Yweights: Array | None = None  # A x m: the Y scores are what is left of Y times these
    # Fields of R's result, in R's shapes, that do not follow from the above.
    fields: dict[str, Any] = field(default_factory=dict)
    differences: set[str] = field(default_factory=set)
    unconverged: list[int] = field(default_factory=list)

    @classmethod
    def zeros(cls, ncomp: int, p: int, m: int, folds: tuple[int, ...] = ()) -> "Components":
        shape = (*folds, ncomp)
        return cls(
            np.zeros((*shape, p)), np.zeros((*shape, p)), np.zeros((*shape, m)), np.zeros(shape)
        )

    def keep_while(self, real: Mask) -> None:
        """Zero the first component that is not ``real``, and all after it."""
        if real.all():
            return
        empty = ~np.logical_and.accumulate(real, axis=-1)
        for rows in (self.projection, self.loadings, self.Yloadings, self.sizes, self.weights):
            if rows is not None:
                rows[empty] = 0.0

    def drop_negligible(self, y_squares: Array) -> None:
        """Zero the last components of one fit, if they explain only Y's rounding error."""
        explained = np.square(self.Yloadings) * self.sizes[:, None]
        useful = (explained > ROUNDING**2 * y_squares).any(axis=1)
        self.keep_while(np.logical_or.accumulate(useful[::-1])[::-1])


def check_cells(what: str, cells: int, remedy: str) -> None:
    """Refuse a result that is too large, before it is allocated."""
    if cells > _MOST_CELLS:
        raise ArgumentError(
            f"{what} would take {cells:,} numbers; the limit is {_MOST_CELLS:,}. Use {remedy}."
        )


def coefficients(projection: Array, Yloadings: Array) -> Array:
    """The coefficients of each model size, as (..., A, m, p)."""
    *folds, ncomp, m = Yloadings.shape
    check_cells(
        "The results for all model sizes", Yloadings.size * projection.shape[-1], "a smaller ncomp"
    )
    # One product with a triangle writes them once, and so is quicker than a running sum.
    up_to = np.tri(ncomp)[:, None] * Yloadings.mT[..., None, :, :]
    return (up_to.reshape(*folds, ncomp * m, ncomp) @ projection).reshape(*folds, ncomp, m, -1)


def predictions(scores: Array, Yloadings: Array) -> Array:
    """The centred predictions of each model size, as (..., A, m, n), from scores (..., A, n)."""
    return coefficients(scores, Yloadings)


def dot(a: Array, b: Array) -> Array:
    """Row by row, with an axis of length 1 left at the end."""
    return np.vecdot(a, b)[..., None]


def unit(vector: Array) -> Array:
    """The vector at length 1, unless it is zero."""
    return vector / (np.sqrt(vector @ vector) or 1.0)


def ratio(top: Any, bottom: Any) -> Array:
    """``top / bottom``, and 0 where ``bottom`` is."""
    if not np.ndim(bottom):
        return np.asarray(top / (bottom or np.inf))
    return np.asarray(top / np.where(bottom == 0, np.inf, bottom))


def per_unit_loading(Yloadings: Array) -> Array:
    """q / q'q, the Y weights for which u is on the scale of t."""
    return ratio(Yloadings, dot(Yloadings, Yloadings))


def times(stack: Array, matrix: Array) -> Array:
    """``stack @ matrix`` as one product, where NumPy would make one for each fold."""
    return (stack.reshape(-1, len(matrix)) @ matrix).reshape(*stack.shape[:-1], matrix.shape[1])


def eigen_rows(symmetric: Array) -> tuple[Array, Array]:
    """The eigenvalues, largest first, and a row for each eigenvector."""
    values, vectors = np.linalg.eigh(_finite(symmetric))
    return values[..., ::-1], vectors[..., ::-1].mT


def _finite(values: Array) -> Array:
    """A fold with nothing left to fit may hold NaN, which LAPACK refuses."""
    return np.where(np.isfinite(values), values, 0.0)


def top_eigenvector(symmetric: Array) -> Array:
    """The leading eigenvector as a row. For a single matrix it has the sign that R gives it."""
    if symmetric.ndim > 2:
        return eigen_rows(symmetric)[1][..., :1, :]
    from scipy.linalg.lapack import dsyevr

    return np.asarray(dsyevr(_finite(symmetric), lower=1)[1][:, -1:].T)


def strongest_direction(covariances: Array) -> Array:
    """The first right singular vector of Y'X (..., m, p) times its singular value, as a row."""
    m, p = covariances.shape[-2:]
    if m == 1:
        return covariances
    if m < p:
        return top_eigenvector(covariances @ covariances.mT) @ covariances
    direction = top_eigenvector(covariances.mT @ covariances)
    return direction * np.linalg.norm(direction @ covariances.mT, axis=-1, keepdims=True)
