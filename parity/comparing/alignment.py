"""Estimate the transform that takes one solution to an equivalent one."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from clustrd_py.rbase.arrays import Floats


def best_signs(ours: Floats, theirs: Floats) -> Floats:
    """For each column, the sign that brings ours closer to theirs."""
    return np.where(np.sum(_finite(ours) * _finite(theirs), axis=0) < 0, -1.0, 1.0)


def best_rotation(ours: Floats, theirs: Floats, blocks: Iterable[Sequence[int]]) -> Floats:
    """The orthogonal Q for which ``ours @ Q`` is closest. It mixes columns within a block only."""
    rotation = np.diag(best_signs(ours, theirs))
    for block in map(list, blocks):
        left, _, right = np.linalg.svd(_finite(ours[:, block]).T @ _finite(theirs[:, block]))
        rotation[np.ix_(block, block)] = left @ right
    return rotation


def tied_blocks(eigenvalues: Sequence[float] | Floats, gap: float) -> list[list[int]]:
    """Runs of sorted eigenvalues that lie within ``gap`` of the next, relative to the largest."""
    values = np.asarray(eigenvalues, float)
    apart = np.abs(np.diff(values)) > gap * np.abs(values).max()
    runs = np.split(np.arange(len(values)), np.flatnonzero(apart) + 1)
    return [run.tolist() for run in runs if len(run) > 1]


def best_labels(ours: NDArray[np.intp], theirs: NDArray[np.intp], count: int) -> NDArray[np.intp]:
    """For each of our labels 0..count-1, their label, so that most rows agree."""
    from scipy.optimize import linear_sum_assignment

    shared = np.bincount(ours * count + theirs, minlength=count**2).reshape(count, count)
    # Among equally good matchings, keep labels as they are.
    return linear_sum_assignment(shared + np.eye(count) / (count + 1), maximize=True)[1]


def _finite(values: Floats) -> Floats:
    return np.where(np.isfinite(values), values, 0.0)
