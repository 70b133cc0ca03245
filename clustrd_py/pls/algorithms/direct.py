"""The methods that need no iteration, each by the cheapest route that keeps its digits."""

import numpy as np

from clustrd_py.pls.algorithms import bounds, dual, primal, stable
from clustrd_py.pls.algorithms.blocks import CELLS_IN_BLOCK
from clustrd_py.pls.algorithms.centred import Centred
from clustrd_py.pls.algorithms.components import Components, eigen_rows, per_unit_loading, ratio
from clustrd_py.pls.algorithms.problem import EPS, Array, Mask, Problem
from clustrd_py.rbase.jacobi import jacobi_svd

# With fewer cells than this in X, the route makes no difference to the time.
_FEWEST_CELLS_FOR_PRODUCTS = 100_000
# Forming X'X or XX' takes about as long as one component for each so many of its columns.
# A component takes two passes over X, and those are far quicker while X stays in the cache.
_COLUMNS_PER_COMPONENT, _COLUMNS_PER_CACHED_COMPONENT, _CELLS_IN_CACHE = 30, 14, 2**21
# After XX', a second pass over the blocks finds the weights. It counts as so many more columns.
_COLUMNS_FOR_WEIGHTS = 150
_NEGLIGIBLE_LEAN = 1e-20  # a sum of squared cosines


def kernelpls(problem: Problem, ncomp: int) -> Components:
    (n, p), found = problem.shape, None
    # A fold of stored rows can be wide too, but it has only its X'X and a triangle for its rows.
    is_wide = len(problem.Ymeans) < n < p and not problem.knows("gram")
    if is_wide and product_pays(problem.shape, ncomp, problem.knows("kernel")):
        found = _from_kernel(problem, ncomp)
    found = found or _in_predictor_space(problem, ncomp, simpls=False)
    found.Yweights = per_unit_loading(found.Yloadings)
    return found


def simpls(problem: Problem, ncomp: int, orthScores: bool = False) -> Components:
    """The scores are orthogonal to working precision whatever ``orthScores`` says."""
    found = _in_predictor_space(problem, ncomp, simpls=True)
    found.Yweights = found.Yloadings
    return found


def svdpc(problem: Problem, ncomp: int) -> Components:
    X, Y = problem.X, problem.Y
    n, p = X.shape
    if n >= 2 * (p + Y.shape[1]):
        # LAPACK's SVD starts with this QR too, so the signs are the same. Q is never formed.
        X, Y = np.hsplit(np.linalg.qr(np.hstack([X, Y]), mode="r")[:p], [p])
    u, d, vt = np.linalg.svd(X, full_matrices=False)
    # A loading errs by EPS, which can be all of it for a short column. X'u / d keeps its digits.
    short = np.sqrt(problem.x_squares) < d[:ncomp, None]
    loadings = np.where(short, ratio(u[:, :ncomp].T @ X, d[:ncomp, None]), vt[:ncomp])
    found = _regression_on(u[:, :ncomp].T @ Y, d[:ncomp], loadings, problem)
    # This SVD errs by EPS times the largest value, so a vector by that over the values' spacing.
    if EPS * d[0] < bounds.ALLOWED * _spacings(d, ncomp).min():
        found.keep_while(problem.limits.has_variance(found.sizes, found.loadings))
        return found
    rough, (u, d, axes) = found, jacobi_svd(X)
    real = problem.limits.has_variance(d * d, axes)
    # The rounding error of large collinear columns can exceed a real component of small ones.
    kept = np.argsort(~real, kind="stable")[:ncomp]
    signs = np.where(np.vecdot(axes[kept], rough.loadings) < 0, -1.0, 1.0)[:, None]
    found = _regression_on(signs * u[:, kept].T @ Y, d[kept], signs * axes[kept], problem)
    found.keep_while(real[kept])
    if bounds.misses(rough, found, problem) and d[kept][real[kept]].min() < 1e-6 * d[0]:
        found.differences.add("P61")  # and not a tie, which the data leave open
    return found


def principal_components(
    gram: Array, covariances: Array, ncomp: int, trace: Array
) -> tuple[Components, Mask]:
    """PCR of a stack of folds from their X'X and Y'X, and which of them are accurate.

    The signs are arbitrary. An eigenvector errs by EPS times ``trace`` over the distance to the
    next eigenvalue.
    """
    values, vectors = eigen_rows(gram)
    sizes, loadings = values[..., :ncomp], vectors[..., :ncomp, :].copy()
    Yloadings = ratio(loadings @ covariances.mT, sizes[..., None])
    accurate = (EPS * trace < bounds.ALLOWED * _spacings(values, ncomp)).all(axis=-1)
    return Components(loadings, loadings, Yloadings, sizes), np.asarray(accurate)


def _spacings(values: Array, count: int) -> Array:
    """From each of the first falling values to the next, or to zero."""
    return -np.diff(np.maximum(values, 0.0), append=0.0)[..., :count]


def _regression_on(along: Array, lengths: Array, loadings: Array, problem: Problem) -> Components:
    loadings[:, problem.x_squares == 0] = 0.0
    return Components(loadings, loadings, ratio(along, lengths[:, None]), lengths * lengths)


def product_pays(shape: tuple[int, int], ncomp: int, needed_anyway: bool) -> bool:
    """Whether a fit is quickest through X'X or XX', whichever is smaller."""
    cells = shape[0] * shape[1]
    each = _COLUMNS_PER_CACHED_COMPONENT if cells <= _CELLS_IN_CACHE else _COLUMNS_PER_COMPONENT
    second_pass = _COLUMNS_FOR_WEIGHTS * (shape[0] < shape[1] and cells > CELLS_IN_BLOCK)
    return (
        needed_anyway or min(shape) + second_pass <= ncomp * each
    ) and cells >= _FEWEST_CELLS_FOR_PRODUCTS


def reads_in_place(X: Array) -> bool:
    """Whether a fit without those products should spare itself a centred copy of X."""
    return X.size > _CELLS_IN_CACHE and X.dtype == np.float64 and X.flags.forc


def _in_predictor_space(problem: Problem, ncomp: int, simpls: bool) -> Components:
    (n, p), S, squares = problem.shape, problem.covariances, problem.x_squares
    loop = primal.simpls if simpls else primal.pls

    def is_kept(quick: Components, squares: Array) -> bool:
        accurate = bounds.is_accurate(quick, S, squares, problem)
        return bool(accurate) and _mends_weights(quick, problem)

    if problem.knows("gram") or (p <= n and product_pays(problem.shape, ncomp, False)):
        times_gram = primal.through_gram(problem.gram)
    else:
        if isinstance(problem.centred, Centred) and squares.any():
            quick = loop(S, primal.through_raw_data(problem.centred), ncomp, problem.limits)
            growth = np.sqrt(1 + n * np.square(problem.Xmeans[squares > 0]).sum() / squares.sum())
            if quick.sizes[-1] > 0 and is_kept(quick, growth * squares):
                return quick
        times_gram = primal.through_data(problem.X)
    quick = loop(S, times_gram, ncomp, problem.limits)
    if is_kept(quick, squares):
        return quick
    found = stable.pls(problem, ncomp, simpls)
    if bounds.misses(quick, found, problem):  # R's form is the quick one, or a less stable one
        found.differences.add("P45" if simpls else "P61")
    return found


def _from_kernel(problem: Problem, ncomp: int) -> Components | None:
    fit = dual.pls(
        problem.Y.T,
        np.ones((1, problem.shape[0])),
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
    R, P, W = np.split(np.vstack(mixes) @ problem.centred, 3)
    found = Components(R, P, fit.Yloadings * lengths, ratio(sizes, lengths**2)[:, 0], W)
    found.keep_while(fit.sizes > 0)
    found.fields["scores"] = ratio(fit.scores, lengths * (found.sizes[:, None] > 0)).T
    return found if _mends_weights(found, problem) else None


def _mends_weights(quick: Components, problem: Problem) -> bool:
    """Make a quick fit's weights orthogonal, in place, and say whether they now have their digits.

    Beside one large column a late weight leans towards the early ones. Its projection ignores that,
    so the rest of the fit errs only by the square of the lean.
    """
    if (W := quick.weights) is not None:
        cosines = (W @ W.T) * np.tri(len(W), k=-1)
        lean = np.vdot(cosines, cosines)
        if lean > bounds.ALLOWED:
            return False
        if lean > _NEGLIGIBLE_LEAN:
            W -= cosines @ W
    return not bounds.loses_late_weights(quick, problem)
