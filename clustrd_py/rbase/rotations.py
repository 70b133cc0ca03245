"""R's ``varimax`` and ``promax``."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

_MOST_STEPS = 1000
# A row this much shorter than the longest is rounding error, and has no direction to normalise.
_NEGLIGIBLE_ROW = 1e-12
_NO_GRADIENT = 1e-12


@dataclass(frozen=True)
class Rotation:
    """``loadings`` is the input times ``rotmat``."""

    loadings: NDArray[np.float64]
    rotmat: NDArray[np.float64]


def varimax(x: ArrayLike, normalize: bool = True, eps: float = 1e-5) -> Rotation:
    """The orthogonal rotation that maximises the variance of the squared loadings.

    Each step takes the orthogonal matrix nearest to the gradient. R stops once a step gains
    less than ``eps``, some 1e-4 short of the optimum, and so does this.
    """
    loadings = np.asarray(x, np.float64)
    rotmat = np.eye(loadings.shape[1])
    if len(rotmat) < 2:
        return Rotation(loadings, rotmat)
    rows = loadings
    if normalize:
        lengths = np.linalg.norm(loadings, axis=1, keepdims=True)
        rows = loadings / np.where(lengths > _NEGLIGIBLE_ROW * lengths.max(), lengths, np.inf)
    previous = 0.0
    for _ in range(_MOST_STEPS):
        rotated = rows @ rotmat
        squares = rotated**2
        left, singular, right = np.linalg.svd(rows.T @ (rotated * (squares - squares.mean(0))))
        if singular.sum() < _NO_GRADIENT * np.square(squares).sum():
            break  # as for two standardised columns, where rounding error would pick the rotation
        rotmat = left @ right
        if singular.sum() < previous * (1 + eps):
            break
        previous = singular.sum()
    return Rotation(loadings @ rotmat, rotmat)


def promax(x: ArrayLike, m: float = 4) -> Rotation:
    """The oblique rotation that comes nearest to the varimax loadings raised to the power ``m``."""
    orthogonal = varimax(x)
    if len(orthogonal.rotmat) < 2:
        return orthogonal
    target = np.sign(orthogonal.loadings) * np.abs(orthogonal.loadings) ** m
    oblique = np.linalg.lstsq(orthogonal.loadings, target)[0]
    oblique *= np.linalg.norm(np.linalg.inv(oblique), axis=1)  # factors of unit variance
    return Rotation(orthogonal.loadings @ oblique, orthogonal.rotmat @ oblique)
