"""R's ``selectNcomp``: the smallest model that is not clearly worse than the best."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Unpack

import numpy as np
from numpy.typing import NDArray

from clustrd_py.arguments import Seed, choice, flag, random_stream, real_number, whole_number
from clustrd_py.errors import ArgumentError, ArgumentTypeError
from clustrd_py.pls.algorithms.problem import Array
from clustrd_py.pls.inputs import Whole
from clustrd_py.pls.model import Mvr, fitted_model
from clustrd_py.pls.mvr_fields import required_validation
from clustrd_py.rbase.random import RRandom

if TYPE_CHECKING:
    from clustrd_py.plots.style import PlotOptions

MOST_PERMUTATIONS = 10**7
_DRAWS_AT_ONCE = 2**18


@dataclass(frozen=True)
class Selection:
    """The evidence behind a choice. The arrays run over model sizes, from 0."""

    best: int
    near: NDArray[np.intp]  # the sizes that are not clearly worse than the best
    rmsep: Array
    standard_errors: Array | None = None  # for onesigma
    pvalues: Array | None = None  # for randomization, of the sizes below the best

    @property
    def chosen(self) -> int:
        return int(self.near.min(initial=self.best))


def selectNcomp(
    object: Mvr,
    method: str = "randomization",
    nperm: int = 999,
    alpha: float = 0.01,
    ncomp: Whole | None = None,
    plot: bool = False,
    *,
    seed: Seed = None,
    **options: Unpack[PlotOptions],
) -> int:
    """Suggest a number of components: the fewest that are not clearly worse than the best.

    Args:
        object: a cross-validated model of one response.
        method: "randomization" takes the smallest model that van der Voet's test cannot tell from
            the best. "onesigma" takes the smallest within one standard error of the best.
        nperm: the number of permutations in the test.
        alpha: the significance level of the test.
        ncomp: the most components to consider. By default all.
        plot: also draw the cross-validated errors, with the choice marked.
        seed: for the test: R's ``set.seed`` just before the call, or an ``RRandom`` stream.
        **options: for the plot: ``ax``, ``ylim`` and the other keywords that pls's plots share.

    Returns:
        The number of components, which may be 0.

    Examples:
        >>> from clustrd_py import datasets, pls
        >>> cars = datasets.load("mtcars")
        >>> fit = pls.plsr("mpg ~ wt + hp + qsec", 2, data=cars, scale=True, validation="LOO")
        >>> pls.selectNcomp(fit, "onesigma")
        1
    """
    if not flag("plot", plot) and options:
        raise ArgumentTypeError(
            f"selectNcomp has no argument {next(iter(options))!r}, unless it is for plot=True."
        )
    selection = select(object, method, nperm, alpha, ncomp, seed)
    if plot:
        from clustrd_py.plots.pls.curves import plot_selection

        plot_selection(selection, **options)
    return selection.chosen


def select(
    object: Mvr, method: str, nperm: int, alpha: float, ncomp: Whole | None, seed: Seed
) -> Selection:
    """The evidence for ``selectNcomp``, which explains the arguments."""
    model = fitted_model(object)
    method = choice("method", method, ("randomization", "onesigma"))
    nperm = whole_number("nperm", nperm, 1, MOST_PERMUTATIONS)
    alpha = real_number("alpha", alpha, 0, 1)
    ncomp = model.ncomp if ncomp is None else whole_number("ncomp", ncomp, 1, model.ncomp)
    validation, Y = required_validation(model), model.training.Y
    if Y.shape[1] > 1:
        raise ArgumentError("selectNcomp needs one response. For several, read RMSEP(fit).")
    seen = ~np.isnan(Y[:, 0])
    y, n = Y[seen, 0], int(seen.sum())
    # With no components, a row is predicted by the mean of the others.
    residuals = np.vstack([(y - y.mean()) * n / (n - 1), validation.pred[seen, 0].T - y])
    rmsep = np.sqrt(np.append(validation.PRESS0, validation.PRESS) / n)
    best = int(rmsep[: ncomp + 1].argmin())
    if method == "onesigma":
        errors = residuals.std(axis=1, ddof=1) / np.sqrt(n)
        near = np.flatnonzero(rmsep - errors < rmsep[best])
        return Selection(best, near, rmsep, standard_errors=errors)
    stream = random_stream(seed)[0]
    excesses = residuals[:best] ** 2 - residuals[best] ** 2
    pvalues = np.array([_sign_test(excess, nperm, stream) for excess in excesses])
    near = np.flatnonzero(pvalues > alpha)
    return Selection(best, near, rmsep, pvalues=pvalues)


def _sign_test(excess: Array, nperm: int, stream: RRandom) -> float:
    """How often random signs give a mean as large: just when the negated terms sum to 0 or less."""
    n, count = len(excess), 0
    step = max(_DRAWS_AT_ONCE // n, 1)
    for done in range(0, nperm, step):
        negated = stream.runif(n * min(step, nperm - done)).reshape(-1, n) <= 0.5
        count += int(np.count_nonzero(negated @ excess <= 0))
    return (count + 0.5) / (nperm + 1)
