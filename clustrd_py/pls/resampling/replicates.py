"""``resample``: refit a model to subsamples or to bootstrap samples of its rows."""

from __future__ import annotations

import dataclasses
import math
from functools import partial
from typing import Any

import numpy as np

from clustrd_py.arguments import Seed, flag, random_stream, real_number, whole_number
from clustrd_py.columns import name_rows
from clustrd_py.errors import ArgumentError
from clustrd_py.pls.algorithms.components import check_cells, ratio
from clustrd_py.pls.algorithms.problem import Array
from clustrd_py.pls.inputs import Values, Whole
from clustrd_py.pls.labels import one_size
from clustrd_py.pls.model import Mvr, fitted_model
from clustrd_py.pls.readonly import ReadOnlyArrays
from clustrd_py.pls.resampling.dimnames import ResamplingDimnames
from clustrd_py.pls.resampling.refits import Counts, Refitter, complete_rows
from clustrd_py.pls.resampling.resampled import Resampled
from clustrd_py.pls.resampling.units import Units
from clustrd_py.pls.validation.run import map_folds
from clustrd_py.rbase.random import RRandom

# Smaller subsamples give standard errors that are further off, and larger ones leave few rows out.
_USUAL_FRACTION = 0.9


def resample(
    object: Mvr,
    times: Whole = 500,
    fraction: float | None = None,
    *,
    replace: bool = False,
    ncomp: Whole | None = None,
    groups: str | Values | None = None,
    stratify: str | Values | None = None,
    seed: Seed = None,
    n_jobs: int | None = None,
) -> Resampled:
    """Refit a model to resamples of its rows, for standard errors and prediction intervals.

    Each refit learns its scaling, and transforms such as ``msc``, from its own rows.

    Args:
        object: a model, which may be a ``plsda``.
        times: the number of resamples.
        fraction: the share of the rows that each draws, rounded down. By default 0.9, or with
            ``replace`` 1.
        replace: draw with replacement, which is the bootstrap. It understates the standard errors
            of a model that is overfitted.
        ncomp: the size of the model. By default the largest.
        groups: rows that are drawn together, such as the replicate spectra of a sample: the name
            of a column of the data, or a label for each row.
        stratify: likewise, strata such as species, from each of which its own share is drawn.
        seed: R's ``set.seed`` just before a loop of ``sample`` calls, or an ``RRandom`` stream.
        n_jobs: how many batches to fit at once; -1 uses all cores. It never changes a result.

    Returns:
        The coefficients and VIP of every refit, with ``summary``, ``predict`` and ``plot``.

    Examples:
        >>> from clustrd_py import datasets, pls
        >>> fit = pls.plsr("mpg ~ wt + hp + qsec", 2, data=datasets.load("mtcars"), scale=True)
        >>> pls.resample(fit, 500, fraction=0.7, seed=1).coefficients.shape
        (3, 1, 500)
    """
    model = fitted_model(object)
    times, size = whole_number("times", times, 2), one_size(model.ncomp, ncomp)
    replace = flag("replace", replace)
    fraction = (1 if replace else _USUAL_FRACTION) if fraction is None else fraction
    if (fraction := real_number("fraction", fraction, 0, 1)) == 1 and not replace:
        raise ArgumentError("fraction=1 draws all the rows. For the bootstrap, add replace=True.")
    rows, units = complete_rows(model), Units.of(model, groups, stratify)
    (n, p), m = rows.X.shape, rows.Y.shape[1]
    check_cells("The resamples", times * max(n, m * p), "a smaller times")
    stream, seed = random_stream(seed)
    drawn = [math.floor(fraction * len(stratum)) for stratum in units.strata]
    if min(drawn) == 0 and stratify is not None:
        never = np.isin(units.of_row, units.strata[drawn.index(0)])
        raise ArgumentError(
            f"The stratum of {name_rows(model.dimnames.row, never)} is too small for fraction="
            f"{fraction:g} to draw from it. Merge it with another in stratify."
        )
    counts = _draw(units, drawn, times, replace, stream)
    if size >= (fewest := int(counts.sum(axis=1).min())):
        raise ArgumentError(
            f"A resample has {fewest} rows, and ncomp={size} needs at least {size + 1}. Use a "
            "larger fraction, or a smaller ncomp."
        )
    recipe = dataclasses.replace(model.recipe, ncomp=size)
    refit = Refitter(recipe, rows, model.training.relearner(), "coefficients")
    tasks, work = refit.batches(counts), times * refit.work
    arrays: dict[str, Any] = {}
    sums, unconverged = np.zeros((2, m, n)), set()
    outcomes = map_folds(partial(_fit, refit), tasks, work, n_jobs, "Resamples")
    for batch, (found, own_sums, components) in enumerate(outcomes):
        for name, values in found.items():
            if not batch:
                arrays[name] = np.empty((times, *values.shape[1:])).T
            arrays[name].T[batch * refit.batch_size :][: len(values)] = values
        sums += own_sums
        unconverged |= components
    refit.warn_unconverged(unconverged)
    left_out = (counts == 0).sum(axis=0)
    means = ratio(sums[0], left_out)
    variances = np.maximum(ratio(sums[1] - left_out * means**2, left_out - 1), 0.0)
    arrays |= {
        "counts": counts.T,
        "residuals": np.where(left_out > 1, means, np.nan).T,
        "variances": np.where(left_out > 1, variances, np.nan).T,
        "ncomp": size,
        "times": times,
        "fraction": fraction,
        "replace": replace,
        "seed": seed,
        "inflation": _inflation(units, drawn, replace),
        "df": min(len(units) - len(units.strata), times - 1),
        "unit_of_row": units.of_row,
        "n_jobs": n_jobs,
    }
    return Resampled(ReadOnlyArrays(arrays), ResamplingDimnames(model.dimnames), model)


def _draw(units: Units, sizes: list[int], times: int, replace: bool, stream: RRandom) -> Counts:
    """How often each resample has each row. ``sizes`` units are drawn from the strata in turn."""
    counts = np.empty((times, len(units)), np.int16)
    for of_units in counts:
        for stratum, size in zip(units.strata, sizes, strict=True):
            places = stream.positions(len(stratum), size, replace)
            of_units[stratum] = np.bincount(places, minlength=len(stratum))
    return counts.take(units.of_row, axis=1)


def _inflation(units: Units, sizes: list[int], replace: bool) -> float:
    """What turns the standard deviation over the resamples into a standard error.

    It makes the variance of a mean unbiased. With m of n units and no strata, its square is
    m / (n - m) for subsamples, as in the delete-d jackknife, and n / (n - 1) for the bootstrap.
    """
    n, m = np.array([len(stratum) for stratum in units.strata]), np.array(sizes)
    shares = (n - 1) / n if replace else 1 - m / n
    return math.sqrt(m.sum() ** 2 / n.sum() / (m @ shares))


def _fit(refit: Refitter, counts: Counts) -> tuple[dict[str, Array], Array, set[int]]:
    """A batch's coefficients and PRESS, and each row's sums of residuals and of their squares."""
    fits, left_out = refit(counts), (counts == 0)[:, None].astype(np.float64)
    PRESS = []
    for fitted in fits.predictions():
        residuals = refit.rows.Y.T - fitted
        residuals *= left_out
        PRESS.append(np.vecdot(residuals, residuals))
    sums = np.array([residuals.sum(axis=0), np.square(residuals).sum(axis=0)])
    return fits.extras | {"PRESS": np.stack(PRESS, axis=1)}, sums, fits.unconverged
