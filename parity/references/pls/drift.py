"""How many digits R's forms of the methods can lose on these data.

Each published form is run in floats with no safeguards, on data with other last bits. What it
then misses, times a margin, caps R's error in each component.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from parity.references.expected import Refusal, Rounding
from parity.references.pls.arithmetic import EPS, leading, lengths, unit
from parity.references.pls.deflation import ExtractedComponents
from parity.references.pls.fit import PCR, DenseFit
from parity.references.pls.methods import SCORE_STEPS, SCORE_TOL, relative_change
from parity.references.pls.results import Array, ratio

_MARGIN = 100
# Eigenvalues this close leave their axes to the data's last bits, which is no fault of R's.
_TIED = 1e-9

# Weights, projection, scores, loadings and Y loadings, for one component after another.
_Steps = Iterator[tuple[Array, Array, Array, Array, Array]]


@np.errstate(all="ignore")
def caps(fit: DenseFit, rows: Array, tries: int) -> dict[str, Array]:
    """Bounds on R's error in the components, the slopes and the predictions for ``rows``."""
    count, ncomp = fit.found.count, fit.recipe.ncomp
    centred = np.nan_to_num(fit.standardised(rows))
    losses = np.zeros((3, ncomp))
    for seed in range(tries if count else 0):
        try:
            lost = _losses(fit, _plain_form(fit, seed), centred)
        except (np.linalg.LinAlgError, IndexError, Refusal):  # it broke down altogether
            lost = np.full((3, count), np.inf)
        losses[:, :count] = np.maximum(losses[:, :count], np.nan_to_num(lost, nan=np.inf))
    if fit.recipe.method == "svdpc":
        sizes = np.append(np.linalg.svdvals(fit.X), 0.0)[: count + 1]
        tied = (-np.diff(sizes) < _TIED * sizes[:-1]) & (sizes[:-1] > _TIED * sizes[0])
        losses[:, :count] *= ~np.maximum.accumulate(tied)
    found = _MARGIN * np.maximum.accumulate(losses, axis=1)
    if fit.recipe.method not in (*_FORMS, *PCR) and count:
        # Deflation leaves the last bits of a large column in X, whatever the tries happened on.
        x_left, y_left, covariance = (part[:count] for part in fit.found.left)
        left_over = np.maximum.accumulate(EPS * ratio(x_left[0] * y_left, covariance))
        found[0, :count] = np.maximum(found[0, :count], _MARGIN * left_over)
    found[found >= 1] = np.inf  # with no digit left, it can also overflow
    return dict(zip(("components", "slopes", "responses"), found, strict=True))


def _plain_form(fit: DenseFit, seed: int) -> ExtractedComponents:
    recipe, count = fit.recipe, fit.found.count
    again = DenseFit(fit.data, replace(recipe, ncomp=count), Rounding(seed), plain=True)
    if recipe.method == "cppls" and (recipe.as_r or fit.weights is None):  # Y is not deflated
        T = again.found.scores
        again.found.Yloadings = (again.Y + again.kept_means).T @ T / np.square(lengths(T))
    if recipe.method not in _FORMS:
        has_gaps = fit.x_gaps.any() and not recipe.as_r
        as_it_is = recipe.method == "nipalspc" or has_gaps
        return again.found if as_it_is else _inverted(again.found, recipe.method)
    steps = _FORMS[recipe.method](again.X, again.Y, Rounding(seed), **recipe.options)
    W, R, T, P, Q = map(np.column_stack, zip(*(next(steps) for _ in range(count)), strict=True))
    Xvar = np.square(lengths(T) * lengths(P))
    if recipe.method == "widekernelpls":  # a difference of two traces
        Xvar = Xvar + EPS * fit.Xtotvar
    return replace(fit.found, weights=W, projection=R, scores=T, loadings=P, Yloadings=Q, Xvar=Xvar)


def _inverted(found: ExtractedComponents, method: str) -> ExtractedComponents:
    """The components with W (P'W)^-1 as their projection, which magnifies their errors."""
    W, products = found.weights, found.loadings.T @ found.weights
    if method == "oscorespls" and len(found.Yloadings) == 1:
        products = np.eye(len(products)) + np.diag(np.diag(products, 1), 1)
    elif method == "oscorespls":
        products = np.triu(products)
    return replace(found, projection=W @ np.linalg.inv(products))


def _losses(fit: DenseFit, rough: ExtractedComponents, centred: Array) -> Array:
    right, count = fit.found, fit.found.count
    x_spreads, y_spreads = fit.x_spreads[:, None], fit.y_spreads[:, None]
    signs = np.where(np.vecdot(rough.scores.T, right.scores.T[:count]) < 0, -1.0, 1.0)

    def missed(found: Array, expected: Array, units: Array | float, least: Array | float) -> Array:
        expected = expected[..., :count]
        sizes = np.maximum(np.abs(expected * units).max(axis=0), least)
        return np.asarray(ratio(np.abs((found - expected) * units).max(axis=0), sizes))

    per_response = ratio(1.0, y_spreads)
    # A principal component can be unrelated to the responses.
    unrelated = ratio(1e-3 * len(fit.X) ** 0.5, lengths(right.scores)[:count])
    of_components = [
        missed(rough.scores * signs, right.scores, 1.0, 0.0),
        missed(rough.loadings * signs, right.loadings, ratio(1.0, x_spreads), 0.0),
        missed(rough.projection * signs, right.projection, x_spreads, 0.0),
        missed(
            rough.Yloadings * signs,
            right.Yloadings,
            per_response,
            unrelated * (fit.recipe.method in PCR),
        ),
        missed(rough.Xvar[None], right.Xvar[None], 1.0, 0.0),
    ]
    if fit.recipe.method not in ("simpls", *PCR):
        of_components.append(missed(rough.weights * signs, right.weights, 1.0, 0.0))
    if "A" in right.extras and not right.extras["idle_mixes"]:
        mixes = np.nan_to_num(rough.extras["A"] * signs), np.nan_to_num(right.extras["A"])
        of_components.append(missed(*mixes, 1.0, 0.0))
    if "gammas" in right.extras:
        of_components.append(np.abs(rough.extras["gammas"] - right.extras["gammas"][:count]))
    B = rough.coefficients
    slopes = missed(B, fit.coefficients, x_spreads[..., None] * per_response, 1e-4).max(axis=0)
    predicted = np.tensordot(centred, B - fit.coefficients[..., :count], 1)
    fitted = np.cumsum(rough.scores[:, None] * rough.Yloadings, axis=2)
    fitted -= np.cumsum(right.scores[:, None] * right.Yloadings, axis=2)[..., :count]
    responses = np.abs(np.vstack([predicted, fitted]) * per_response).max(axis=(0, 1))
    return np.array([np.max(of_components, axis=0), slopes, responses])


def _difference(S: Array, part: Array, rounding: Rounding) -> Array:
    """``S - part`` with an error in its last bits. R keeps one where ours can cancel to zero."""
    return rounding.nudged(S - part, part / 4)


def _kernel(X: Array, Y: Array, rounding: Rounding) -> _Steps:
    """Dayal and MacGregor (1997): only X'Y is deflated."""
    S, R, P = X.T @ Y, np.empty((0, X.shape[1])), np.empty((0, X.shape[1]))
    while True:
        w = leading(S)
        r = w - (P @ w) @ R
        t = X @ r
        p, q = t @ X / (t @ t), r @ S / (t @ t)
        S = _difference(S, (t @ t) * np.outer(p, q), rounding)
        R, P = np.vstack([R, r]), np.vstack([P, p])
        yield w, r, t, p, q


def _simpls(X: Array, Y: Array, rounding: Rounding, orthScores: bool = False) -> _Steps:
    """De Jong (1993): X'Y is projected off each new loading once."""
    S, V = X.T @ Y, np.empty((0, X.shape[1]))
    while True:
        w = leading(S)
        r = w / np.linalg.norm(X @ w)
        t = X @ r
        p = t @ X
        v = unit(p - (V @ p) @ V)
        S, V = _difference(S, np.outer(v, v @ S), rounding), np.vstack([V, v])
        yield w, r, t, p, t @ Y


def _wide_kernel(
    X: Array, Y: Array, rounding: Rounding, tol: float = SCORE_TOL, maxit: int = SCORE_STEPS
) -> _Steps:
    """Rannar et al. (1994): only XX' and YY' are deflated."""
    K, L = X @ X.T, Y @ Y.T
    R, P = np.empty((0, X.shape[1])), np.empty((0, X.shape[1]))
    while True:
        power, t = np.linalg.matrix_power(K @ L, 2), Y[:, 0]
        for _ in range(int(maxit)):
            t, before = unit(power @ t), t
            if relative_change(t, before) < tol:
                break
        u = L @ t / (t @ L @ t)
        w, size, rest = unit(u @ X), np.sqrt(u @ K @ u), np.eye(len(t)) - np.outer(t, t)
        K, L, p = rest @ K @ rest, rest @ L @ rest, t @ X / size
        # With one response, P'W is taken to be bidiagonal, with ones on its diagonal.
        r = w - (P[-1:] @ w) @ R[-1:] if Y.shape[1] == 1 else (w - (P @ w) @ R) / (p @ w)
        R, P = np.vstack([R, r]), np.vstack([P, p])
        yield w, r, t * size, p, t @ Y / size


def _svd(X: Array, Y: Array, rounding: Rounding) -> _Steps:
    u, d, axes = np.linalg.svd(X, full_matrices=False)
    for along, size, axis in zip(u.T, d, axes, strict=True):
        yield axis, axis, along * size, axis, along @ Y / size


_FORMS = {"kernelpls": _kernel, "simpls": _simpls, "widekernelpls": _wide_kernel, "svdpc": _svd}
