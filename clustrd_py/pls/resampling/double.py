"""Repeated double cross-validation (Filzmoser, Liebmann and Varmuza, 2009)."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from clustrd_py.arguments import Seed, choice, flag, random_stream, real_number, whole_number
from clustrd_py.differences import announce, in_order
from clustrd_py.errors import ArgumentError, warn
from clustrd_py.pls.algorithms.components import check_cells
from clustrd_py.pls.algorithms.problem import Array, Rows
from clustrd_py.pls.discriminant.classes import wrong_class
from clustrd_py.pls.discriminant.model import Plsda
from clustrd_py.pls.inputs import Values, Whole
from clustrd_py.pls.model import Mvr, fitted_model
from clustrd_py.pls.readonly import ReadOnlyArrays
from clustrd_py.pls.resampling.dimnames import ResamplingDimnames
from clustrd_py.pls.resampling.double_result import DoubleCV
from clustrd_py.pls.resampling.refits import Integers, Refitter, complete_rows
from clustrd_py.pls.resampling.units import Units
from clustrd_py.pls.validation.run import map_folds
from clustrd_py.pls.validation.segments import TYPES
from clustrd_py.rbase.random import RRandom

_OUTSIDE = -1  # in place of an inner segment, for the rows of the outer one
_LEAST_RELATIVE_CHANGE = 0.001


def double_cv(
    object: Mvr,
    repl: Whole = 100,
    sdfact: float = 2,
    segments0: Whole = 4,
    segment0_type: str = "random",
    length_seg0: Whole | None = None,
    segments: Whole = 10,
    segment_type: str = "random",
    length_seg: Whole | None = None,
    selstrat: str = "hastie",
    *,
    groups: str | Values | None = None,
    seed: Seed = None,
    n_jobs: int | None = None,
    as_r: bool = False,
) -> DoubleCV:
    """Choose the number of components, and estimate the error of a model that is chosen so.

    This is chemometrics' ``mvr_dcv``. Each outer segment is predicted by a model whose size was
    chosen by an inner cross-validation of the other rows. Every fit learns its scaling, and
    transforms such as ``msc``, from its own rows.

    Args:
        object: a model with the most components to consider. For a ``plsda``, the inner error is
            the share of wrong classes, and otherwise the mean squared error.
        repl: the number of repetitions.
        sdfact: how many standard errors of the inner error count as a real difference.
        segments0: the number of outer segments.
        segment0_type: how they are made: "random", "consecutive" or "interleaved".
        length_seg0: the length of an outer segment, in place of their number.
        segments: the number of inner segments.
        segment_type: how those are made.
        length_seg: the length of an inner segment, in place of their number.
        selstrat: "hastie" takes the smallest model within ``sdfact`` standard errors of the best.
            "diffnext" takes the largest, up to the best, that is so much better than the one
            before it. "relchange" is "hastie" without the sizes that all but equal the best.
        groups: rows that stay in one segment, such as the replicate spectra of a sample: the name
            of a column of the data, or a label for each row. A length then counts groups.
        seed: R's ``set.seed`` just before the call, or an ``RRandom`` stream.
        n_jobs: how many batches to fit at once; -1 uses all cores. It never changes a result.
        as_r: learn the formula's transforms once from all rows, as R does.

    Returns:
        The sizes that were chosen, and the outer predictions with their errors.

    Examples:
        >>> from clustrd_py import datasets, pls
        >>> fit = pls.plsr("mpg ~ .", 5, data=datasets.load("mtcars"), scale=True)
        >>> result = pls.double_cv(fit, repl=20, seed=1)
        >>> result.afinal, round(result.SEPopt, 2)
        (1, 2.69)
    """
    model, repl = fitted_model(object), whole_number("repl", repl)
    sdfact = real_number("sdfact", sdfact, 0)
    selstrat = choice("selstrat", selstrat, ("hastie", "diffnext", "relchange"))
    outer = _Splitter.of("0", segments0, segment0_type, length_seg0)
    inner = _Splitter.of("", segments, segment_type, length_seg)
    rows, units = complete_rows(model), Units.of(model, groups)
    (n, m), count = rows.Y.shape, outer.count(len(units))
    check_cells("The predictions", repl * n * max(m * model.ncomp, min(count, n)), "a smaller repl")
    relearn = None if flag("as_r", as_r) else model.training.relearner()
    stream, seed = random_stream(seed)
    splits = np.concatenate([_draw(units, outer, inner, stream) for _ in range(repl)])
    recipe = replace(model.recipe, ncomp=_most_components(model.ncomp, splits))
    refit = Refitter(recipe, rows, relearn)
    classifies, fits_each = isinstance(model, Plsda), int(splits.max()) + 2
    causes = {"S20": relearn, "S21": m > 1 and not classifies, "S22": length_seg}
    differences = {id_ for id_, applies in causes.items() if applies}
    announce(differences)

    step = max(refit.batch_size // fits_each, 1)
    tasks = [splits[at : at + step] for at in range(0, len(splits), step)]
    fit, work = partial(_fit, refit, classifies), len(splits) * fits_each * refit.work
    pred = np.empty((n, m, refit.recipe.ncomp, repl))
    sizes, unconverged = np.empty((n, repl), np.intp), set()
    optcomp: list[int] = []
    for outcomes, components in map_folds(fit, tasks, work, n_jobs, "Segments"):
        unconverged |= components
        for errors, predictions in outcomes:
            tested, repetition = splits[len(optcomp)] == _OUTSIDE, len(optcomp) // count
            optcomp.append(_chosen_size(errors, selstrat, sdfact))
            pred[tested, :, :, repetition], sizes[tested, repetition] = predictions, optcomp[-1]
    refit.warn_unconverged(unconverged)
    predopt = np.take_along_axis(pred, sizes[:, None, None] - 1, axis=2)[:, :, 0]
    arrays = {
        "pred": pred,
        "predopt": predopt,
        "optcomp": np.reshape(optcomp, (repl, count)).T,
        "Y": rows.Y.copy(),
        "classifies": classifies,
        "seed": seed,
    }
    ids = in_order({*model.differs_from_r, *differences})
    return DoubleCV(ReadOnlyArrays(arrays), ResamplingDimnames(model.dimnames), ids)


@dataclass(frozen=True)
class _Splitter:
    """The arguments for the outer or the inner segments. ``name`` is the one that counts."""

    name: str
    number: int
    is_length: bool
    type: str

    @classmethod
    def of(cls, ending: str, segments: Any, type: str, length: Any) -> _Splitter:
        name = f"segments{ending}" if length is None else f"length_seg{ending}"
        number = whole_number(name, segments if length is None else length)
        return cls(name, number, length is not None, choice(f"segment{ending}_type", type, TYPES))

    def count(self, among: int) -> int:
        return math.ceil(among / self.number) if self.is_length else self.number

    def split(self, units: Units, among: int, stream: RRandom) -> list[Rows]:
        return units.segments(self.name, among, self.count(among), self.type, stream)


def _draw(units: Units, outer: _Splitter, inner: _Splitter, stream: RRandom) -> Integers:
    """One repetition: for each outer segment, the inner segment of every row."""
    tests = outer.split(units, len(units), stream)
    splits = np.full((len(tests), len(units)), _OUTSIDE, np.int32)
    for j, split in enumerate(splits):
        others = np.concatenate(tests[:j] + tests[j + 1 :])  # in R's order
        for number, places in enumerate(inner.split(units, len(others), stream)):
            split[others[places]] = number
    return splits.take(units.of_row, axis=1)


def _most_components(ncomp: int, splits: Integers) -> int:
    lengths = (np.bincount(split[split != _OUTSIDE]) for split in splits)
    most = min(int(each.sum() - each.max()) for each in lengths) - 1
    if most < 1:
        raise ArgumentError("An inner fit would have 1 row. Use more segments, or more rows.")
    if ncomp > most:
        warn(f"ncomp is reduced to {most}, the most that the smallest inner fit allows.")
    return min(ncomp, most)


def _fit(
    refit: Refitter, classifies: bool, splits: Integers
) -> tuple[list[tuple[Array, Array]], set[int]]:
    """For each outer segment: the inner errors (segment x size), and its rows' predictions."""
    # Each split has a fit for each inner segment, and then one for the outer segment.
    plan = [(j, k) for j, split in enumerate(splits) for k in (*range(split.max() + 1), _OUTSIDE)]
    Y, outcomes, unconverged = refit.rows.Y, [], set()
    errors: list[Array] = []
    for batch in refit.batches(np.array(plan)):
        own, numbers = splits[batch[:, 0]], batch[:, 1:]
        held = own == numbers
        fits = refit(~held & (own != _OUTSIDE))
        unconverged |= fits.unconverged
        fit_of, rows = np.nonzero(held)
        steps = fits.scores[fit_of, :, rows][:, None] * fits.Yloadings[fit_of].mT
        fitted = fits.Ymeans[fit_of, :, None] + steps.cumsum(axis=-1)  # row x response x size
        truth = Y[rows, :, None]
        losses = wrong_class(fitted, truth) if classifies else np.square(fitted - truth).sum(axis=1)
        ends = np.cumsum(held.sum(axis=1))[:-1]
        for number, loss, values in zip(
            numbers, np.split(losses, ends), np.split(fitted, ends), strict=True
        ):
            if number == _OUTSIDE:
                outcomes.append((np.array(errors), values))
                errors = []
            else:
                errors.append(loss.mean(axis=0))
    return outcomes, unconverged


def _chosen_size(errors: Array, selstrat: str, sdfact: float) -> int:
    """From the inner errors, segment x size."""
    means = errors.mean(axis=0)
    margins = sdfact * errors.std(axis=0, ddof=1) / math.sqrt(len(errors))
    means = means[: means.argmin() + 1]
    if selstrat == "diffnext":
        gains = np.append(True, np.diff(means) + margins[1 : len(means)] < 0)
        return int(np.flatnonzero(gains)[-1]) + 1
    if selstrat == "relchange":
        worse = means - means[-1] > _LEAST_RELATIVE_CHANGE * means.max()
        means = means[: max(np.count_nonzero(worse), 1)]  # R stops if none is worse [S23]
    best = means.argmin()
    near = means < means[best] + margins[best]
    near[best] = True  # which R leaves out if the margin is 0 [S23]
    return int(near.argmax()) + 1
