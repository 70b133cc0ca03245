"""Independent checks that a fit is what its method defines, in plain textbook steps.

They take the fit's weights, show that each is the best that was left, and rebuild all else.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from clustrd_py.rbase.arrays import Floats
from parity.extend import require_close

_SHORT_OF_MAXIMUM = 1 - 1e-4
_TOLERANCE = "drifting"


@dataclass(frozen=True)
class Data:
    """Scaled X and Y, not yet centred."""

    X: Floats
    Y: Floats
    center: bool = True
    weights: Floats | None = None

    def means(self, block: Floats) -> Floats:
        masked = np.ma.masked_invalid(block)
        return np.ma.filled(np.ma.average(masked, 0, self.weights), 0.0) * self.center


def deviations(X: Floats) -> Floats:
    """Standard deviations, and infinity for a constant, which so drops out."""
    constant = np.nanmax(X, axis=0) == np.nanmin(X, axis=0)
    return np.where(constant, np.inf, np.nanstd(X, axis=0, ddof=1))


def predicted(fit: Any, X: Floats) -> Floats:
    centred = np.nan_to_num(X - np.asarray(fit.Xmeans))
    slopes = np.einsum("ip,pma->ima", centred, np.asarray(fit.coefficients))
    return np.asarray(slopes + np.asarray(fit.Ymeans)[:, None])


def check_fit(fit: Any, method: str, data: Data, exact: bool = True) -> None:
    """``exact`` is False if an iteration was loosened or did not settle, so it fell short."""
    size = float(np.nanmax(np.abs(data.Y)))
    require_close("Ymeans", fit.Ymeans, data.means(data.Y), _TOLERANCE, size)
    X, Y = data.X - data.means(data.X), data.Y - data.means(data.Y)
    if np.isnan(X).any() or np.isnan(Y).any():
        _check_with_gaps(fit, method, X, Y, exact)
    else:
        roots = 1.0 if data.weights is None else np.sqrt(data.weights)[:, None]
        _check_complete(fit, method, X * roots, Y * roots, exact)
        if method == "cppls":
            _check_y_scores(fit, Y)
    require_close("fitted_values", fit.fitted_values, predicted(fit, data.X), _TOLERANCE, size)
    require_close(
        "residuals", fit.residuals, data.Y[..., None] - fit.fitted_values, _TOLERANCE, size
    )


def _check_complete(fit: Any, method: str, X: Floats, Y: Floats, exact: bool) -> None:
    R, B = np.asarray(fit.projection), np.asarray(fit.coefficients)
    count = int(np.abs(R).any(axis=0).sum())
    # NIPALS stops at 1e-6, and R takes its loadings for its weights.
    tolerance = "early stop" if method == "nipalspc" else _TOLERANCE
    T = X @ R[:, :count]
    for a in range(R.shape[1] if exact else 0):
        fitted = _projected(Y, T[:, : a + 1] if a < count else X)
        require_close(f"fit of size {a + 1}", X @ B[:, :, a], fitted, tolerance, np.abs(Y).max())
        if a < count:
            reached, best = _objective(fit, method, a, X, Y, T)
            if not reached >= _SHORT_OF_MAXIMUM * best:
                raise AssertionError(f"Component {a + 1} reaches {reached:.6g} of {best:.6g}.")
    if count:  # nothing may hide in directions that the data do not see
        slopes = B.reshape(len(B), -1)
        unit = X / np.maximum(np.linalg.norm(X, axis=0), np.finfo(float).tiny)
        if method != "cppls" and np.linalg.matrix_rank(unit, rtol=1e-11) < X.shape[1]:
            require_close("coefficients", slopes, _projected(slopes, X.T), tolerance)


def _objective(
    fit: Any, method: str, a: int, X: Floats, Y: Floats, T: Floats
) -> tuple[float, float]:
    """What component ``a`` maximises, and the most that is possible."""
    t, left = T[:, a], X - _projected(X, T[:, :a])
    if method == "cppls":
        return float(np.square(_projected(t, Y)).sum() / (t @ t)), fit.canonical_correlations.iloc[
            a
        ]
    if method in ("svdpc", "nipalspc"):
        return float(np.linalg.norm(t)), float(np.linalg.norm(left, 2))
    if method == "simpls":
        r, covariances = np.asarray(fit.projection)[:, a], X.T @ Y
        allowed = covariances - _projected(covariances, X.T @ T[:, :a])
        return float(np.linalg.norm(t @ Y) / np.linalg.norm(r)), float(np.linalg.norm(allowed, 2))
    residuals = Y - _projected(Y, T[:, :a])
    return float(np.linalg.norm(t @ residuals)), float(np.linalg.norm(left.T @ residuals, 2))


def _check_y_scores(fit: Any, Y: Floats) -> None:
    T, Q, expected = np.asarray(fit.scores), np.asarray(fit.Yloadings), []
    for a, q in enumerate(Q.T):
        expected.append((Y - T[:, :a] @ Q[:, :a].T) @ q / (q @ q or 1.0))
    require_close("Yscores", fit.Yscores, np.column_stack(expected), _TOLERANCE)


def _check_with_gaps(fit: Any, method: str, X: Floats, Y: Floats, exact: bool) -> None:
    """Each step is a regression through the origin on the observed cells."""
    T, P, Q = (np.asarray(part) for part in (fit.scores, fit.loadings, fit.Yloadings))
    # Unit rows go through the same steps; their predictions are the coefficients.
    probes, B = np.eye(X.shape[1]), np.zeros((X.shape[1], Y.shape[1]))
    weights = fit.loading_weights
    for a in range(int(np.abs(T).any(axis=0).sum())):
        t = T[:, a]
        require_close("loadings", P[:, a], _slopes(X, t), _TOLERANCE)
        require_close("Yloadings", Q[:, a], _slopes(Y, t), _TOLERANCE, np.abs(Q).max())
        if exact:
            # The Y scores are slopes or, where those do not settle, plain sums.
            targets = [_slopes(Y.T, Q[:, a]), np.nan_to_num(Y) @ Q[:, a]]
            steps = [_slopes(X, target) for target in ([t] if weights is None else targets)]
            steps = [step / np.linalg.norm(step) for step in steps]
            w = steps[0] if weights is None else np.asarray(weights)[:, a]
            settled = steps[int(np.argmax(np.array(steps) @ w))]
            require_close("weights", w, settled, "early stop")
            require_close("scores", t, _slopes(X.T, w), "early stop")
            B = B + np.outer(probes @ w, Q[:, a])
            require_close("coefficients", np.asarray(fit.coefficients)[:, :, a], B, "early stop")
            probes = probes - np.outer(probes @ w, P[:, a])
        X, Y = X - np.outer(t, P[:, a]), Y - np.outer(t, Q[:, a])


def _slopes(block: Floats, on: Floats) -> Floats:
    seen = ~np.isnan(block.T)
    pairs = ((column[cells], on[cells]) for column, cells in zip(block.T, seen, strict=True))
    return np.array([y @ x / (x @ x or 1.0) for y, x in pairs])


def _projected(values: Floats, basis: Floats) -> Floats:
    lengths = np.linalg.norm(basis, axis=0)
    real = lengths > 1e-13 * lengths.max(initial=0.0)
    unit = basis[:, real] / lengths[real]
    return np.asarray(unit @ np.linalg.lstsq(unit, values, rcond=1e-11)[0])
