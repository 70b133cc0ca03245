"""What is left of CPPLS's responses, with the digits of a mix that is all but fitted."""

import numpy as np

from clustrd_py.pls.algorithms.canonical import independent_columns, orthonormal_mixes
from clustrd_py.pls.algorithms.deflation import Deflation
from clustrd_py.pls.algorithms.problem import Array
from clustrd_py.pls.algorithms.stable import project_off


class Unfitted:
    """``responses`` are the primary ones, and then any that were added."""

    def __init__(self, state: Deflation, responses: Array) -> None:
        self._state, self._added = state, responses[:, state.problem.Y.shape[1] :]
        self._lengths = np.linalg.norm(responses, axis=0)
        self._nearly_fitted: list[tuple[Array, Array]] = []

    def values(self) -> Array:
        return np.hstack([self._state.Y.values, self._added])

    def note_near_fit(self, scores: Array, basis: Array) -> None:
        """Keep the residual of the mix of responses that these scores nearly fit.

        As the best mix, it leaves a residual that is orthogonal to ``basis``, the scores of all
        the candidates, and to the other mixes. The next candidates depend on that, and a
        difference of the responses' own residuals has lost it to rounding.
        """
        Y = self._state.problem.Y
        mixes = orthonormal_mixes(Y, self._lengths[: Y.shape[1]])
        mixes = mixes @ np.linalg.svd((scores @ Y @ mixes)[None])[2].T  # the best comes first
        others = np.linalg.qr(np.hstack([basis, Y @ mixes[:, 1:]]))[0]
        residual = project_off(Y @ mixes[:, 0], others.T)
        self._nearly_fitted.append((np.pad(mixes[:, 0], (0, self._added.shape[1])), residual))

    def candidates(self) -> tuple[Array, Array, Array]:
        """Weights from orthonormal residuals, their rounding errors, and their mixes.

        A small residual proposes a weight that would be lost in the rounding of X'Y.
        """
        state, left, mixes = self._state, self.values(), np.eye(len(self._lengths))
        if self._nearly_fitted:
            fitted, residuals = map(np.array, zip(*self._nearly_fitted, strict=True))
            places = independent_columns(fitted * self._lengths)
            left[:, places], mixes[:, places] = residuals[: len(places)].T, fitted[: len(places)].T
        left = state.off_scores(left)
        steps = orthonormal_mixes(left, np.linalg.norm(mixes.T * self._lengths, axis=1))
        errors = np.outer(state.problem.covariance_noise, np.ones(steps.shape[1]))
        return state.X.values.T @ (left @ steps), errors, mixes @ steps
