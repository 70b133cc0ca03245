"""The predictions and errors of fitted folds, which for many rows take a second pass."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from operator import add
from typing import Any

import numpy as np

from clustrd_py.pls.algorithms.blocks import Positions, RowBlocks, shifted
from clustrd_py.pls.algorithms.components import Components
from clustrd_py.pls.algorithms.passes import block_cells
from clustrd_py.pls.algorithms.problem import Array, Problem


@dataclass(frozen=True)
class Equations:
    """A stack of fits. The scores of a raw row x are ``directions @ (x - means) - offsets``."""

    means: Array  # p
    directions: Array  # k x A x p
    offsets: Array  # k x A x 1
    Yloadings: Array  # k x A x m
    Ymeans: Array  # m
    y_shift: Array  # k x 1 x m: from those to each fit's own mean responses

    @classmethod
    def of(
        cls,
        problem: Problem,
        directions: Array,
        Yloadings: Array,
        shifts: tuple[Array, Array] | None = None,
    ) -> "Equations":
        """From directions in the problem's units, and what centres each fit in those units."""
        x_shift, y_shift = shifts or (
            np.zeros((1, 1, len(x.means))) for x in (problem.x, problem.y)
        )
        raw = directions if problem.x.factors is None else directions * problem.x.factors
        return cls(
            problem.x.means, raw, directions @ x_shift.mT, Yloadings, problem.Ymeans, y_shift
        )

    @classmethod
    def of_fit(cls, problem: Problem, found: Components) -> "Equations":
        return cls.of(problem, found.projection[None], found.Yloadings[None])

    def errors(
        self, rows: RowBlocks, segments: Sequence[Positions] | None, into: Array | None = None
    ) -> Array:
        """Each fit's sums of squared errors on its segment, or on all rows, as k x A x m.

        The predictions go ``into`` an array, row x m x A, if there is one.
        """
        of_block = partial(self._errors_of_block, segments, into)
        errors: Array = rows.reduce(of_block, add, block_cells(segments))
        return errors.mT

    def _errors_of_block(
        self, segments: Sequence[Positions] | None, into: Array | None, start: int, X: Any, Y: Any
    ) -> Array:
        k, ncomp, m = self.Yloadings.shape
        errors = np.zeros((k, m, ncomp))
        shift = np.concatenate([self.means, self.Ymeans])
        for j, (places, block) in enumerate(shifted(shift, segments, start, X, Y)):
            if not len(block):
                continue
            scores = self.directions[j] @ block[:, : len(self.means)].T - self.offsets[j]
            misses = by_size(scores[None], self.Yloadings[j, None], self.y_shift[j, None])[0]
            if into is not None:
                into[start:][places] = misses + self.Ymeans[:, None]
            misses -= block[:, len(self.means) : -1, None]
            errors[j] = np.einsum("ija,ija->ja", misses, misses)
        return errors


def by_size(scores: Array, Yloadings: Array, levels: Array) -> Array:
    """Predictions, folds x rows x m x A, from scores (folds x A x rows) and the mean responses."""
    (k, ncomp, m), rows = Yloadings.shape, scores.shape[-1]
    if rows < ncomp:
        steps = scores.mT[:, :, None] * Yloadings.mT[:, None]
        return np.asarray(np.cumsum(steps, axis=-1) + levels[..., None])
    # One product makes them all: a constant score carries the means, and counts in every size.
    scores = np.concatenate([np.ones((k, 1, rows)), scores], axis=1)
    loadings = np.concatenate([levels, Yloadings], axis=1)
    up_to = loadings[..., None] * np.tri(ncomp, ncomp + 1, 1).T[:, None]
    return (scores.mT @ up_to.reshape(k, ncomp + 1, -1)).reshape(k, rows, m, ncomp)
