"""The methods that need no iteration, each by the cheapest route that keeps its digits."""

import numpy as np

from clustrd_py.pls.algorithms import dual, primal
from clustrd_py.pls.algorithms.components import Components, eigen_rows, per_unit_loading, ratio
from clustrd_py.pls.algorithms.problem import ROUNDING, Array, Problem

# With fewer cells than this in X, the route makes no difference to the time.
_FEWEST_CELLS_FOR_PRODUCTS = 100_000
# Forming X'X or XX' takes about as long as one component for each so many of its columns.
# A component takes two passes over X, and those are far quicker while X stays in the cache.
_COLUMNS_PER_COMPONENT, _COLUMNS_PER_CACHED_COMPONENT, _CELLS_IN_CACHE = 30, 14, 2**21


def kernelpls(problem: Problem, ncomp: int) -> Components:
    n, p = problem.X.shape
    found = None
    if problem.Y.shape[1] < n < p and _product_pays(problem, "kernel", ncomp):
        found = _from_kernel(problem, ncomp)
    found = found or _in_predictor_space(primal.pls, problem, ncomp)
    found.Yweights = per_unit_loading(found.Yloadings)
    return found


def simpls(problem: Problem, ncomp: int, orthScores: bool = False) -> Components:
    """The scores are orthogonal to working precision whatever ``orthScores`` says."""
    found = _in_predictor_space(primal.simpls, problem, ncomp)
    found.Yweights = found.Yloadings
    return found


def svdpc(problem: Problem, ncomp: int) -> Components:
    X, Y = problem.X, problem.Y
    n, p = X.shape
    if n >= 2 * (p + Y.shape[1]):
        # LAPACK's SVD starts with this QR too, so the signs are the same. Q is never formed.
        X, Y = np.hsplit(np.linalg.qr(np.hstack([X, Y]), mode="r")[:p], [p])
    u, d, vt = np.linalg.svd(X, full_matrices=False)
    u, d, loadings = u[:, :ncomp], d[:ncomp], vt[:ncomp].copy()
    loadings[:, problem.x_squares == 0] = 0.0
    found = Components(loadings, loadings, ratio(u.T @ Y, d[:, None]), d * d)
    found.keep_while(problem.limits.has_variance(found.sizes, loadings) & (d > ROUNDING * d[0]))
    return found


def principal_components(gram: Array, covariances: Array, ncomp: int) -> Components:
    """PCR of a stack of folds from their X'X and Y'X. The signs are arbitrary."""
    values, vectors = eigen_rows(gram)
    sizes, loadings = values[..., :ncomp], vectors[..., :ncomp, :].copy()
    return Components(loadings, loadings, ratio(loadings @ covariances.mT, sizes[..., None]), sizes)


def _product_pays(problem: Problem, product: str, ncomp: int) -> bool:
    cached = problem.X.size <= _CELLS_IN_CACHE
    columns = ncomp * (_COLUMNS_PER_CACHED_COMPONENT if cached else _COLUMNS_PER_COMPONENT)
    cheap = product in vars(problem) or min(problem.X.shape) <= columns
    return cheap and problem.X.size >= _FEWEST_CELLS_FOR_PRODUCTS


def _in_predictor_space(loop: primal.Loop, problem: Problem, ncomp: int) -> Components:
    n, p = problem.X.shape
    covariances, limits = problem.covariances, problem.limits
    if p <= n and _product_pays(problem, "gram", ncomp):
        found = loop(covariances, primal.through_gram(problem.gram), ncomp, limits)
        if primal.kept_its_digits(found, covariances, problem.x_squares, limits):
            return found
    return loop(covariances, primal.through_data(problem.X), ncomp, limits)


def _from_kernel(problem: Problem, ncomp: int) -> Components | None:
    fit = dual.pls(
        problem.Y.T,
        np.ones((1, len(problem.X))),
        lambda u: u @ problem.kernel,
        ncomp,
        center=problem.center,
        trace=problem.x_squares.sum(),
        directions=True,
    )
    if not fit.accurate:
        return None
    lengths = np.sqrt(np.abs(np.vecdot(fit.weights @ problem.kernel, fit.weights)))[:, None]
    sizes = fit.sizes[:, None]
    mixes = [
        ratio(fit.projection, lengths),
        ratio(fit.scores * lengths, sizes),
        ratio(fit.weights, lengths),
    ]
    R, P, W = np.split(np.vstack(mixes) @ problem.X, 3)
    found = Components(R, P, fit.Yloadings * lengths, ratio(sizes, lengths**2)[:, 0], W)
    found.keep_while(fit.sizes > 0)
    return found
