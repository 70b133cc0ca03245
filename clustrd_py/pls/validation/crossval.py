"""R's ``crossval``: cross-validate a fitted model, learning its transforms afresh in each fold."""

from dataclasses import replace
from functools import partial
from numbers import Real
from typing import Any

from clustrd_py.arguments import Seed, flag
from clustrd_py.differences import in_order
from clustrd_py.errors import ArgumentError
from clustrd_py.pls.algorithms.problem import Array, Rows
from clustrd_py.pls.fitting import given_its_data
from clustrd_py.pls.formula.frame import Frame
from clustrd_py.pls.formula.table import AbsentTable
from clustrd_py.pls.model import Mvr, fitted_model
from clustrd_py.pls.validation.folds import Refit
from clustrd_py.pls.validation.result import Validation
from clustrd_py.pls.validation.run import cross_validate, most_components
from clustrd_py.pls.validation.segments import Segments, segments_for
from clustrd_py.rbase.random import RRandom


def crossval(
    object: Mvr,
    segments: Any = 10,
    segment_type: str = "random",
    length_seg: int | None = None,
    jackknife: bool = False,
    trace: bool | float = 15,
    *,
    seed: Seed = None,
    n_jobs: int | None = None,
    data: Any = None,
) -> Mvr:
    """A copy of the model with a new ``validation``.

    Unlike ``validation=``, this learns ``msc``, ``stdize``, ``scale`` and ``poly`` from each
    fold's own rows. ``trace=True`` prints the segments; long runs show a progress bar anyway.
    ``data`` is the training table, for a model that was fitted with ``model=False``.
    """
    model = fitted_model(object)
    with_rows = given_its_data(model, data)
    recipe, rows, frame = model._recipe, with_rows._needs_training(), with_rows._frame
    labels = None if frame is None else frame.own_labels
    chosen = segments_for(len(rows.X), segments, segment_type, length_seg, seed, labels)
    if recipe.ncomp > (most := most_components(len(rows.X), chosen)):
        raise ArgumentError(
            f"These segments allow at most {most} components, but the model has {recipe.ncomp}. "
            f"Use fit.update(ncomp={most}), or more segments."
        )
    traces = not (isinstance(trace, Real) and not isinstance(trace, bool)) and flag("trace", trace)
    relearn = None
    if frame is not None and frame.relearns:
        if isinstance(frame.table, AbsentTable):
            raise frame.table.refusal()
        relearn = partial(_relearned, frame, None if recipe.scale else model.arrays.scale)
    refit = Refit(recipe, rows, flag("jackknife", jackknife), relearn)
    problem = None if relearn else recipe.prepare(rows)
    outcome = cross_validate(refit, problem, chosen, n_jobs, traces)
    skip_inner_draws(model, chosen, seed)
    recipe.warn_unconverged([], outcome.unconverged)
    recipe.announce(outcome.differences - set(model.differs_from_r))
    differences = {*model.differs_from_r, *outcome.differences, *chosen.differs_from_r}
    if outcome.differences & {"P2", "P5"}:  # there are gaps
        differences.add("P7")
    if frame is not None and frame.response_learns:
        differences.add("P52")
    return replace(
        model,
        validation=Validation(outcome.arrays, model.dimnames),
        seed=chosen.seed,
        differs_from_r=in_order(differences),
    )


def skip_inner_draws(model: Mvr, segments: Segments, seed: Seed) -> None:
    """R repeats the whole call in each fold, so a stream must pass over the segments it draws."""
    if isinstance(seed, RRandom) and model._draws_segments:
        for segment in segments:
            seed.positions(model.nobj - len(segment))


def _relearned(frame: Frame, scale: Array | None, training: Rows) -> Array:
    X = frame.relearned(training)
    return X if scale is None else X / scale
