"""Standard errors from the outer products of the rows' scores, by the delta method.

The parameters are the log-odds of each level against the first of its item, class by class, and
then those of the classes against the first. So the shares are one more set of probabilities.
"""

from collections.abc import Iterator
from functools import partial, reduce

import numpy as np
from numpy.typing import NDArray

from clustrd_py.errors import DataError
from clustrd_py.latent.patterns import ClassModel, Patterns
from clustrd_py.parallel import interruptible, one_blas_thread, stop_if_abandoned
from clustrd_py.rbase.arrays import Floats

MOST_PARAMETERS = 5000
_MOST_SCORES = 5 * 10**7
_SCORES_AT_ONCE = 2**20
# Directions with less information than this, relative to the most, have none. It is MASS::ginv's.
_NO_INFORMATION = np.sqrt(np.finfo(float).eps)
# A probability is undetermined if a unit of log-odds in such a direction moves it by more.
_LEAST_MOVEMENT = 1e-3


def refuse_large_information(patterns: Patterns, npar: int) -> None:
    count = len(patterns.codes)
    if npar > MOST_PARAMETERS and (count > MOST_PARAMETERS or count * npar > _MOST_SCORES):
        raise DataError(
            f"Standard errors for {npar:,} parameters and {count:,} patterns of answers are past "
            f"the limit of {MOST_PARAMETERS:,} parameters. Pass calc_se=False."
        )


def standard_errors(
    patterns: Patterns, model: ClassModel, posterior: Floats, as_r: bool
) -> ClassModel:
    """Those of the probabilities and the shares. ``posterior`` has a row for each pattern."""
    nclass, given = len(model.shares), patterns.is_given
    is_free = given.copy()
    is_free[patterns.firsts] = False
    probs = np.append(model.probs[given].T, model.shares)
    free = np.append(np.tile(is_free[given], nclass), np.arange(nclass) > 0)
    sizes = np.append(np.tile(patterns.given_sizes, nclass), nclass)

    def set_sums(values: Floats) -> Floats:
        return np.repeat(np.add.reduceat(values, np.cumsum(sizes) - sizes), sizes, axis=0)

    work = 10 * len(posterior) * len(probs) * min(len(probs), len(posterior))
    with one_blas_thread():
        decompose = partial(_principal_axes, patterns, model, posterior, is_free)
        information, axes = interruptible(decompose, work)
    slopes = np.zeros((len(probs), len(information)))
    slopes[free] = axes * probs[free, None]
    slopes -= probs[:, None] * set_sums(slopes)  # of each probability, along each axis
    slopes *= slopes
    errors = np.sqrt((slopes / information).sum(axis=1))
    if not as_r:
        in_all_directions = probs**2 * (free * (1 - 2 * probs) + set_sums(free * probs**2))
        errors[in_all_directions - slopes.sum(axis=1) > _LEAST_MOVEMENT**2] = np.nan
    of_levels = np.zeros(model.probs.shape)
    of_levels[given] = errors[:-nclass].reshape(nclass, -1).T
    if not as_r:
        of_levels[patterns.unanswered(posterior)] = np.nan
    return ClassModel(of_levels, errors[-nclass:])


def _principal_axes(
    patterns: Patterns, model: ClassModel, posterior: Floats, is_free: NDArray[np.bool_]
) -> tuple[Floats, Floats]:
    """The eigenvalues of the information that count, and their vectors."""
    blocks = _scores(patterns, model, posterior, np.flatnonzero(is_free))
    is_wide = len(patterns.codes) < is_free.sum() * len(model.shares)
    if is_wide:
        scores = np.vstack(list(blocks))
        products = scores @ scores.T
    else:
        products = reduce(np.add, (block.T @ block for block in blocks))
    values, vectors = np.linalg.eigh(products)
    counts = values > _NO_INFORMATION * values.max(initial=0.0)
    values, vectors = values[counts], vectors[:, counts]
    return values, scores.T @ vectors / np.sqrt(values) if is_wide else vectors


def _scores(
    patterns: Patterns, model: ClassModel, posterior: Floats, free: NDArray[np.intp]
) -> Iterator[Floats]:
    """Blocks of patterns by parameters, each row weighted by the root of its count."""
    nclass = len(model.shares)
    item = np.repeat(np.arange(len(patterns.sizes)), patterns.sizes)[free]
    step = max(256, _SCORES_AT_ONCE // (nclass * (len(free) + 1)))
    for first in range(0, len(patterns.codes), step):
        stop_if_abandoned()
        part = slice(first, first + step)
        codes, root = patterns.codes[part][:, item], np.sqrt(patterns.counts[part, None])
        residuals = (codes == free)[:, None] - model.probs[free].T
        residuals *= (codes < patterns.levels)[:, None]
        residuals *= (root * posterior[part])[..., None]
        of_shares = root * (posterior[part] - model.shares)[:, 1:]
        yield np.hstack([residuals.reshape(len(codes), -1), of_shares])
