"""PLS and SIMPLS in the space of the predictors, for one fit or for many folds at once.

The loops see X only through ``times_gram``, so they serve the data, their cross-products,
and cross-products less each fold's rows. Vectors are rows, (..., 1, p).
"""

from collections.abc import Callable

import numpy as np

from clustrd_py.parallel import stop_if_abandoned
from clustrd_py.pls.algorithms.centred import Centred
from clustrd_py.pls.algorithms.components import Components, dot, strongest_direction
from clustrd_py.pls.algorithms.problem import Array, Limits

# For r, gives X'Xr and r'X'Xr.
TimesGram = Callable[[Array], tuple[Array, Array]]
# From Y'X, and the map from weights to their r, gives the next weights times their covariance.
Choice = Callable[[Array, Callable[[Array], Array]], Array]

# Empty components are found after the loop; checking now and then only saves time.
_STEPS_BETWEEN_CHECKS = 8


def through_data(X: Array) -> TimesGram:
    def times_gram(r: Array) -> tuple[Array, Array]:
        t = r @ X.T
        return t @ X, t @ t.T

    return times_gram


def through_raw_data(X: Centred) -> TimesGram:
    """Centres the products in place of X, which rounds them at the size of the raw numbers."""
    factors = 1.0 if X.factors is None else X.factors

    def times_gram(r: Array) -> tuple[Array, Array]:
        weights = r * factors
        t = weights @ X.raw.T - weights @ X.means
        return (t @ X.raw - t.sum() * X.means) * factors, t @ t.T

    return times_gram


def through_gram(gram: Array) -> TimesGram:
    def times_gram(r: Array) -> tuple[Array, Array]:
        product = r @ gram
        return product, dot(product, r)

    return times_gram


@np.errstate(all="ignore")
def pls(
    covariances: Array,
    times_gram: TimesGram,
    ncomp: int,
    limits: Limits,
    choose: Choice | None = None,
) -> Components:
    """The improved kernel algorithm of Dayal and MacGregor (1997): only Y'X is deflated."""
    *folds, m, p = covariances.shape
    found = Components.zeros(ncomp, p, m, tuple(folds))
    R, P, Q = found.projection, found.loadings, found.Yloadings
    W = found.weights = np.zeros_like(R)
    strengths, sizes = np.zeros((*folds, ncomp, 1)), found.sizes[..., None]

    def projected(w: Array) -> Array:
        return w - (w @ P[..., :a, :].mT) @ R[..., :a, :]

    for a in range(ncomp):
        stop_if_abandoned()
        row = np.s_[..., a : a + 1, :]
        direction = choose(covariances, projected) if choose else strongest_direction(covariances)
        if _nothing_left(a, direction, limits):
            break
        strength = np.sqrt(dot(direction, direction), out=strengths[row])
        w = W[row] = direction * (1 / strength)
        r = R[row] = projected(w)
        product, size = times_gram(r)
        sizes[row] = size
        P[row] = product * (1 / size)
        q = np.divide(r @ covariances.mT, size, out=Q[row])
        covariances = covariances - q.mT * product
    # These bounds take one number a component. Only when they fail is each column looked at.
    noise = limits.noise.max() * (1 + np.vecdot(R, R))
    floor = np.sqrt(p) * limits.covariance.max()
    if not ((strengths[..., 0] > floor) & (found.sizes > 2 * noise)).all():
        found.keep_while(
            limits.has_covariance(W * strengths)
            & limits.has_variance(found.sizes, np.abs(R) + np.abs(W))
        )
    return found


@np.errstate(all="ignore")
def simpls(covariances: Array, times_gram: TimesGram, ncomp: int, limits: Limits) -> Components:
    """SIMPLS (de Jong 1993): Y'X is projected off the loadings, and scores have length 1."""
    *folds, m, p = covariances.shape
    found = Components.zeros(ncomp, p, m, tuple(folds))
    basis = np.zeros_like(found.loadings)
    real = np.zeros(found.sizes.shape, bool)
    for a in range(ncomp):
        stop_if_abandoned()
        row = np.s_[..., a : a + 1, :]
        r = strongest_direction(covariances)
        if _nothing_left(a, r, limits):
            break
        real[..., a : a + 1] = limits.has_covariance(r)
        r = r / np.sqrt(dot(r, r))
        product, size = times_gram(r)
        length = np.sqrt(size)
        found.projection[row] = r / length
        found.loadings[row] = product / length
        found.Yloadings[row] = r @ covariances.mT / length
        v = _project_off(product, basis[..., :a, :])
        basis[row] = v / np.sqrt(dot(v, v))
        covariances = _project_off(covariances, basis[..., : a + 1, :])
    found.sizes[:] = 1.0
    found.keep_while(real & limits.has_variance(found.sizes, found.projection))
    return found


def _nothing_left(step: int, direction: Array, limits: Limits) -> bool:
    is_due = step % _STEPS_BETWEEN_CHECKS == _STEPS_BETWEEN_CHECKS - 1
    return is_due and not limits.has_covariance(direction).any()


def _project_off(rows: Array, basis: Array) -> Array:
    """Twice over the whole basis: with less, SIMPLS's scores drift far from orthogonal."""
    for _ in range(2):
        rows = rows - (rows @ basis.mT) @ basis
    return rows
