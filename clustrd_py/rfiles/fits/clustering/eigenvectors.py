"""The eigenvectors that saved axes stand for, and the weights they reveal. Axes are columns."""

from collections.abc import Iterator
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from clustrd_py.rbase.arrays import Floats

Positions = NDArray[np.intp]

# Closer eigenvalues, relative to the largest, leave their vectors to rounding error.
_TIE = 1e-6


def nearest_axes(values: Floats, vectors: Floats, chosen: Positions, guess: Floats) -> Floats:
    """The eigenvectors at positions ``chosen``, with whatever is arbitrary taken from ``guess``.

    That is each one's sign and, among tied eigenvalues, the direction. ``values`` are sorted.
    """
    blocks = _blocks(values)
    axes = np.empty(guess.shape)
    for block in np.unique(blocks[chosen]):
        basis, columns = vectors[:, blocks == block], blocks[chosen] == block
        left, _, right = np.linalg.svd(basis.T @ guess[:, columns], full_matrices=False)
        axes[:, columns] = basis @ left @ right
    return axes


def tied(values: Floats, chosen: Positions) -> int:
    """How many of the chosen eigenvectors have an arbitrary direction."""
    blocks = _blocks(values)
    return int(np.count_nonzero(np.bincount(blocks)[blocks[chosen]] > 1))


def _blocks(values: Floats) -> Positions:
    """A number for each eigenvalue, which tied ones share."""
    return np.append(0, np.cumsum(np.abs(np.diff(values)) > _TIE * np.abs(values).max()))


def unit(columns: Floats) -> Floats:
    """Each column over its length. One of zeros stays as it is."""
    lengths = np.linalg.norm(columns, axis=0)
    return columns / np.where(lengths > 0, lengths, 1.0)


def completed(axes: Floats, unseen: Floats) -> Floats:
    """Make ``axes`` orthonormal with parts along ``unseen``, which saved fields cannot show."""
    lacking, directions = np.linalg.eigh(np.eye(axes.shape[1]) - axes.T @ axes)
    kept = np.flatnonzero(lacking > 1e-11)[::-1][: unseen.shape[1]]
    return axes + unseen[:, : len(kept)] @ (directions[:, kept] * np.sqrt(lacking[kept])).T


def weights_of(axes: Floats, at_zero: Floats, at_one: Floats) -> Iterator[float]:
    """The t at which ``axes`` span, or are, eigenvectors of (1 - t) M0 + t M1.

    ``at_zero`` and ``at_one`` are M0 and M1 times the axes.
    """
    inverse = np.linalg.pinv(axes)
    for kept in (lambda mixing: mixing, lambda mixing: np.diag(np.diag(mixing))):
        start, end = (part - axes @ kept(inverse @ part) for part in (at_zero, at_one))
        if (change := ((start - end) ** 2).sum()) > 1e-20 * (at_zero**2 + at_one**2).sum():
            yield float((start * (start - end)).sum() / change)


def simple_fraction(value: float) -> float:
    """The nearest weight from 0 to 1 that has two decimals, or another denominator up to 100."""
    return float(Fraction(float(np.clip(np.nan_to_num(value), 0, 1))).limit_denominator(100))
