"""The first canonical correlation with a fixed block, with R's pivoting, rank cut and signs."""

import numpy as np

from clustrd_py.pls.algorithms.problem import EPS, Array, Rows


class Canonical:
    """Correlates candidate scores with ``responses``. ``factors`` multiply the rows of both."""

    def __init__(self, responses: Array, factors: Array | None = None) -> None:
        self._factors = 1.0 if factors is None else factors[:, None]
        self._basis = _pivoted_qr(responses * self._factors)[0]

    def squared(self, scores: Array) -> float:
        """The squared correlation of the best mix of the columns of ``scores``."""
        if scores.shape[1] == 1:
            column = (scores * self._factors)[:, 0]
            along = column @ self._basis
            return min(float(along @ along / (column @ column or 1.0)), 1.0)
        cosines = _pivoted_qr(scores * self._factors)[0].T @ self._basis
        return min(float(np.linalg.svdvals(cosines).max(initial=0.0)), 1.0) ** 2

    def best_mix(self, scores: Array) -> tuple[Array, float]:
        """That mix, scaled to give variance 1, and its squared correlation."""
        basis, triangle, columns = _pivoted_qr(scores * self._factors)
        mix = np.zeros(scores.shape[1])
        if not (len(columns) and self._basis.size):
            return mix, 0.0
        u, d, _ = np.linalg.svd(basis.T @ self._basis, full_matrices=False)
        mix[columns] = np.linalg.solve(triangle, u[:, 0]) * np.sqrt(len(scores) - 1)
        return mix, min(float(d[0]), 1.0) ** 2


def _pivoted_qr(matrix: Array) -> tuple[Array, Array, Rows]:
    """Q, R and the chosen columns, each cut to the rank."""
    from scipy.linalg.lapack import dgeqp3, dorgqr

    packed, pivots, tau = dgeqp3(matrix)[:3]
    diagonal = np.abs(packed.diagonal())
    power_of_two = np.ldexp(0.5, np.frexp(diagonal[0])[1])
    rank = int(np.count_nonzero(diagonal > EPS * power_of_two * max(matrix.shape)))
    basis = dorgqr(packed[:, : len(tau)], tau)[0]
    return basis[:, :rank], np.triu(packed[:rank, :rank]), pivots[:rank] - 1
