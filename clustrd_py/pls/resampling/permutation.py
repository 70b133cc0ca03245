"""``permutation_test``: does a model predict better than it does with its responses shuffled?"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
import pandas as pd

from clustrd_py.arguments import Seed, choice, random_stream, whole_number
from clustrd_py.columns import name_rows
from clustrd_py.display import Printable, Summary
from clustrd_py.errors import ArgumentError, DataError, warn
from clustrd_py.fields import Field
from clustrd_py.pls.algorithms.components import check_cells
from clustrd_py.pls.algorithms.methods import Recipe, Training
from clustrd_py.pls.algorithms.problem import Array, Rows, column_moments
from clustrd_py.pls.discriminant.classes import wrong_class
from clustrd_py.pls.discriminant.model import Plsda
from clustrd_py.pls.inputs import Values, Whole
from clustrd_py.pls.model import Mvr, fitted_model
from clustrd_py.pls.readonly import ReadOnlyArrays
from clustrd_py.pls.resampling.dimnames import ResamplingDimnames
from clustrd_py.pls.resampling.refits import Integers, Refitter, complete_rows
from clustrd_py.pls.resampling.units import Units
from clustrd_py.pls.validation.run import map_folds, most_components
from clustrd_py.pls.validation.segments import TYPES, Segments
from clustrd_py.rbase.random import RRandom

if TYPE_CHECKING:
    from collections.abc import Callable

    from clustrd_py.plots.panels import Drawn
    from clustrd_py.plots.style import PlotOptions

# A permutation that falls short by no more than this ties with the data, and counts against them.
_TIE = 1e-8
# Each task prepares its fold anew, which so many permutations outweigh.
_PERMUTATIONS_PER_TASK = 512


@dataclass(frozen=True, eq=False, repr=False)
class PermutationTest(Printable):
    """A test of whether the predictors say anything about the responses."""

    arrays: Any
    """The fields as read-only NumPy arrays, without labels."""
    dimnames: ResamplingDimnames
    """The labels of the sizes and the permutations."""

    statistic = Field[str]()
    """The name of the cross-validated figure: "Q2" or "accuracy"."""
    by_size = Field[pd.Series]("model")
    """That figure for the data as they are, at each size."""
    observed = Field[float]()
    """The best of ``by_size``."""
    permuted = Field[pd.Series]("replicate")
    """The best figure of each permutation, over all sizes."""
    pvalue = Field[float]()
    """The share of the permutations, with the data as one more, that are at least as good."""
    seed = Field[int | None](optional=True)
    """The seed, whether it was given or picked. None for a stream."""

    def plot(self, **options: Unpack[PlotOptions]) -> Drawn:
        """Draw a histogram of the permutations, with the observed figure marked.

        Args:
            **options: ``ax``, ``main``, ``col`` and the other keywords that pls's plots share.

        Returns:
            The matplotlib Axes.

        Examples:
            >>> from clustrd_py import datasets, pls
            >>> fit = pls.plsr("mpg ~ .", 3, data=datasets.load("mtcars"), scale=True)
            >>> pls.permutation_test(fit, 99, seed=1).plot().get_title()
            'p = 0.01'
        """
        from clustrd_py.plots.pls.resampling import plot_permutations

        return plot_permutations(self, options)

    def _printed(self) -> Summary:
        permuted, by_size = self.arrays.permuted, self.arrays.by_size
        least = ", the least that they can give" if self.pvalue < 1.5 / (len(permuted) + 1) else ""
        return Summary(
            (
                f"Permutation test of the best model with up to {len(by_size)} comps",
                f"Cross-validated {self.statistic}: {self.observed:.4g} with "
                f"{by_size.argmax() + 1} comps",
                f"{len(permuted)} permutations: median {np.median(permuted):.4g}, "
                f"best {permuted.max():.4g}",
                f"p = {self.pvalue:.4g}{least}",
            )
        )


def permutation_test(
    object: Mvr,
    nperm: Whole = 999,
    segments: Whole = 10,
    segment_type: str = "random",
    statistic: str = "Q2",
    *,
    groups: str | Values | None = None,
    stratify: str | Values | None = None,
    seed: Seed = None,
    n_jobs: int | None = None,
) -> PermutationTest:
    """Test the whole model, by cross-validating it again with its responses shuffled.

    The data and each permutation are judged by their best size, so the test allows for that
    choice. Every fold learns its scaling, and transforms such as ``msc``, from its own rows.

    Args:
        object: a model with all the sizes that you considered. It may be a ``plsda``.
        nperm: the number of permutations.
        segments: the number of segments, which are the same for all permutations.
        segment_type: how rows are assigned to segments: "random", "consecutive" or "interleaved".
        statistic: "Q2", which is 1 less PRESS over the responses' sum of squares, or for a
            ``plsda`` "accuracy", the share of right classes.
        groups: rows that share their responses, such as the replicate spectra of a sample: the
            name of a column of the data, or a label for each row. They stay in one segment, and
            get their shuffled responses together.
        stratify: likewise, strata such as batches. Responses are shuffled only within each.
        seed: R's ``set.seed`` just before ``cvsegments`` and a loop of ``sample`` calls, or an
            ``RRandom`` stream.
        n_jobs: how many batches to fit at once; -1 uses all cores. It never changes a result.

    Returns:
        The p-value, with the figures behind it and a ``plot``.

    Examples:
        >>> from clustrd_py import datasets, pls
        >>> fit = pls.plsr("mpg ~ .", 3, data=datasets.load("mtcars"), scale=True)
        >>> test = pls.permutation_test(fit, 199, seed=1)
        >>> round(test.observed, 2), test.pvalue
        (0.79, 0.005)
    """
    model, nperm = fitted_model(object), whole_number("nperm", nperm)
    statistic = choice("statistic", statistic, ("Q2", "accuracy"))
    if statistic == "accuracy" and not isinstance(model, Plsda):
        raise ArgumentError("statistic='accuracy' is for the classes of a plsda. Use 'Q2'.")
    k, kind = whole_number("segments", segments), choice("segment_type", segment_type, TYPES)
    rows, units = complete_rows(model), Units.of(model, groups, stratify)
    _check_responses(model, rows, units)
    check_cells("The permutations", nperm * model.nobj, "a smaller nperm")
    stream, seed = random_stream(seed)
    of_units = units.segments("segments", len(units), k, kind, stream)
    folds = Segments.of(np.flatnonzero(np.isin(units.of_row, each)) for each in of_units)
    if (ncomp := min(model.ncomp, most_components(model.nobj, folds))) < model.ncomp:
        warn(f"ncomp is reduced to {ncomp}, the most that the smallest training fold allows.")
    recipe, orders = replace(model.recipe, ncomp=ncomp), _draw(units, nperm, stream)

    starts = range(0, nperm + 1, _PERMUTATIONS_PER_TASK)
    tasks = [(held, slice(at, at + starts.step)) for held in folds for at in starts]
    fit = partial(_losses, recipe, rows, model.training.relearner(), orders, statistic)
    found = map_folds(fit, tasks, k * nperm * rows.X.size * ncomp, n_jobs, "Permutations")
    losses, unconverged = np.zeros((nperm + 1, ncomp)), set()
    for (_, some), (loss, components) in zip(tasks, found, strict=True):
        losses[some] += loss
        unconverged |= components
    recipe.warn_unconverged([], {}, sorted(unconverged))
    totals: Any = model.nobj
    if statistic == "Q2":  # groups of unequal size give each permutation its own total
        same = units.noun == "rows"
        totals = [[column_moments(rows.Y[x])[2].sum()] for x in (orders[:1] if same else orders)]
    figures = 1 - losses / totals
    best = figures.max(axis=1)
    arrays = {
        "statistic": statistic,
        "by_size": figures[0],
        "observed": float(best[0]),
        "permuted": best[1:],
        "pvalue": float(np.mean(~(best < best[0] - _TIE))),
        "seed": seed,
    }
    return PermutationTest(ReadOnlyArrays(arrays), ResamplingDimnames(model.dimnames))


def _check_responses(model: Mvr, rows: Training, units: Units) -> None:
    moved = np.column_stack([x for x in (rows.Y, rows.Y_add, rows.weights) if x is not None])
    if (unlike := (moved != moved[units.first_rows[units.of_row]]).any(axis=1)).any():
        raise DataError(
            "The rows of a group must share their responses (and any Y_add and weights), but "
            f"{name_rows(model.dimnames.row, unlike)} do not have those of the group's first row. "
            "To shuffle the responses within each group, pass it as stratify."
        )
    if not any(np.ptp(rows.Y[units.first_rows[x]], axis=0).any() for x in units.strata):
        within = " within each stratum of stratify" if units.strata[1:] else ""
        raise DataError(f"The responses are constant{within}, so shuffling changes nothing.")


def _draw(units: Units, nperm: int, stream: RRandom) -> Integers:
    """For the data and then each permutation, the row whose responses each row gets."""
    orders = np.tile(units.first_rows.astype(np.int32), (nperm + 1, 1))
    for order in orders[1:]:
        for stratum in units.strata:
            order[stratum] = order[stratum[stream.positions(len(stratum))]]
    return orders.take(units.of_row, axis=1)


def _losses(
    recipe: Recipe,
    rows: Training,
    relearn: Callable[[Rows], Array] | None,
    orders: Integers,
    statistic: str,
    task: tuple[Rows, slice],
) -> tuple[Array, set[int]]:
    """One fold's squared errors or wrong classes, permutation x size."""
    held, some = task
    training = np.ones((1, len(rows.X)), bool)
    training[0, held] = False
    if relearn:  # a transform does not see the responses, so all the permutations share it
        rows = replace(rows, X=relearn(np.flatnonzero(training)))
    refit, losses, unconverged = Refitter(recipe, rows), [], set()
    for batch in refit.batches(orders[some]):
        fits, truth = refit(training, batch, held), rows.Y[batch[:, held]].mT
        unconverged |= fits.unconverged
        if statistic == "Q2":
            each = [np.square(fitted - truth).sum(axis=(1, 2)) for fitted in fits.predictions()]
        else:
            each = [wrong_class(fitted, truth).sum(axis=1) for fitted in fits.predictions()]
        losses.append(np.column_stack(each))
    return np.concatenate(losses), unconverged
