"""R's ``crossval``: cross-validate a fitted model, learning its transforms afresh in each fold."""

from __future__ import annotations

from dataclasses import replace
from numbers import Real

import numpy as np

from clustrd_py.arguments import Seed, flag
from clustrd_py.differences import in_order
from clustrd_py.errors import ArgumentError
from clustrd_py.pls.call import ModelCall
from clustrd_py.pls.detached import with_table
from clustrd_py.pls.inputs import Data, Folds, Whole
from clustrd_py.pls.model import Mvr, fitted_model
from clustrd_py.pls.options import jobs
from clustrd_py.pls.signature import DEFAULTS
from clustrd_py.pls.validation.folds import Refit
from clustrd_py.pls.validation.run import cross_validate, most_components
from clustrd_py.pls.validation.segments import Segments, segments_for
from clustrd_py.rbase.random import RRandom


def crossval(
    object: Mvr,
    segments: Folds = 10,
    segment_type: str = "random",
    length_seg: Whole | None = None,
    jackknife: bool = False,
    trace: bool | float = 15,
    *,
    seed: Seed = None,
    n_jobs: int | None = None,
    data: Data | None = None,
) -> Mvr:
    """Cross-validate a fitted model.

    Unlike ``validation=``, this learns ``msc``, ``stdize``, ``scale`` and ``poly`` from each
    fold's own rows.

    Args:
        object: a model.
        segments: the number of segments, or a list with the row positions of each.
        segment_type: how rows are assigned to segments: "random", "consecutive" or "interleaved".
        length_seg: the number of rows in a segment, in place of the number of segments.
        jackknife: keep the coefficients of each fold, for ``var_jack`` and ``jack_test``.
        trace: True prints the numbers of the segments. A number, R's delay in seconds, does
            nothing, as long runs show a progress bar anyway.
        seed: for random segments: R's ``set.seed`` just before the call, or an ``RRandom`` stream.
        n_jobs: how many folds to fit at once; -1 uses all cores. It never changes a result.
        data: the training table, for a model that was fitted with ``model=False``.

    Returns:
        A copy of the model with a new ``validation``.

    Examples:
        >>> from clustrd_py import datasets, pls
        >>> cars = datasets.load("mtcars")
        >>> fit = pls.plsr("mpg ~ wt + hp + qsec", 2, data=cars, scale=True)
        >>> pls.RMSEP(pls.crossval(fit, segments=4, seed=1))
               (Intercept)  1 comps  2 comps
        CV           6.123    3.007    2.775
        adjCV        6.123    2.979    2.729
    """
    model = fitted_model(object)
    recipe, training = model.recipe, with_table(model, data).training
    rows, labels = training.rows(), training.own_labels
    chosen = segments_for(len(rows.X), segments, segment_type, length_seg, seed, labels)
    if recipe.ncomp > (most := most_components(len(rows.X), chosen)):
        raise ArgumentError(
            f"These segments allow at most {most} components, but the model has {recipe.ncomp}. "
            f"Use fit.update(ncomp={most}), or more segments."
        )
    traces = not (isinstance(trace, Real) and not isinstance(trace, bool)) and flag("trace", trace)
    relearn = training.relearner()
    refit = Refit(recipe, rows, flag("jackknife", jackknife), relearn)
    problem = None if relearn else recipe.prepare(rows, chosen, jobs(n_jobs))
    outcome = cross_validate(refit, problem, chosen, n_jobs, traces)
    skip_inner_draws(model, chosen, seed)
    recipe.warn_unconverged([], outcome.unconverged)
    recipe.announce(outcome.differences - set(model.differs_from_r))
    differences = {*model.differs_from_r, *outcome.differences, *chosen.differs_from_r}
    if outcome.differences & {"P2", "P5"}:  # there are gaps
        differences.add("P7")
    if training.response_learns:
        differences.add("P52")
    return replace(
        model,
        arrays=model.arrays.with_validation(outcome.arrays),
        seed=chosen.seed,
        differs_from_r=in_order(differences),
    )


def skip_inner_draws(model: Mvr, segments: Segments, seed: Seed) -> None:
    """R repeats the whole call in each fold, so a stream must pass over the segments it draws."""
    if isinstance(seed, RRandom) and _draws_segments(model.call):
        for segment in segments:
            seed.positions(model.nobj - len(segment))


def _draws_segments(call: ModelCall) -> bool:
    """Whether the call draws random segments of its own."""
    given = {**DEFAULTS, **call.arguments}
    counted = given["validation"] == "CV" and isinstance(given["segments"], int | float | np.number)
    return counted and "random".startswith(str(given["segment_type"]).lower())
