"""Cross-validate a recipe: fit all folds, and gather R's ``validation`` list."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from clustrd_py.errors import ArgumentError
from clustrd_py.parallel import interruptible, run_tasks, worker_count
from clustrd_py.pls import options
from clustrd_py.pls.algorithms.components import check_cells
from clustrd_py.pls.algorithms.methods import METHODS, StoredTraining, Training
from clustrd_py.pls.algorithms.passes import TallProblem
from clustrd_py.pls.algorithms.problem import Array, Problem, column_moments
from clustrd_py.pls.validation.folds import FoldFits, Refit, Replicates
from clustrd_py.pls.validation.result import ValidationArrays
from clustrd_py.pls.validation.segments import Segments
from clustrd_py.pls.validation.shared import shared_folds

# Multiplications from which threads gain more than they cost.
_LARGE_JOB = 2 * 10**8


@dataclass
class ValidationOutcome:
    """What the folds gave, and what is to be said about them."""

    arrays: ValidationArrays
    differences: set[str]
    unconverged: dict[int, list[int]]  # the components, by fold


def most_components(n: int, segments: Segments) -> int:
    """As many as the smallest training set can carry."""
    left = n - max(map(len, segments))
    if left < 2:
        raise ArgumentError(
            f"Cross-validation needs at least 2 rows to fit, but the longest segment leaves {left} "
            f"of {n}. Use more segments, or more rows."
        )
    return left - 1


def map_folds(
    function: Callable[[Any], Any],
    tasks: Sequence[Any],
    work: int,
    n_jobs: int | None,
    label: str = "Folds",
) -> Iterable[Any]:
    """Apply ``function`` to each task, in parallel if ``n_jobs`` or the ``work`` calls for it."""
    workers = worker_count(options.jobs(n_jobs), large=len(tasks) > 1 and work >= _LARGE_JOB)
    if len(tasks) <= 1:  # and so BLAS keeps all its threads
        return map(function, tasks)
    return run_tasks(function, tasks, count=len(tasks), workers=workers, label=label)


def _gap_differences(rows: Training) -> set[str]:
    """R counts a row with a gap in X [P2] or in Y [P5] as having no error."""
    blocks = {"P2": rows.X, "P5": rows.Y}
    return {difference for difference, block in blocks.items() if np.isnan(block).any()}


def cross_validate(
    refit: Refit, problem: Problem | None, segments: Segments, n_jobs: int | None, trace: bool
) -> ValidationOutcome:
    """With ``problem``, the whole data prepared, the folds share what work they can."""
    n, p = refit.rows.X.shape
    with refit.recipe.blas_threads(problem) if problem else nullcontext():
        fit = partial(_fit_folds, refit, problem, segments, n_jobs)
        outcome = interruptible(fit, n * p * min(n, p))
    if trace:
        print("Segment:", *range(1, len(segments) + 1))
    if METHODS[refit.recipe.method].allows_gaps:
        outcome.differences |= _gap_differences(refit.rows)
    return outcome


def _fit_folds(
    refit: Refit, problem: Problem | None, segments: Segments, n_jobs: int | None
) -> ValidationOutcome:
    recipe, rows = refit.recipe, refit.rows
    gathered = _Gathered(refit, segments)
    work = len(segments) * rows.X.size * recipe.ncomp
    afresh = list(range(len(segments)))
    shared = problem and shared_folds(recipe, rows, problem, refit.jackknife, len(segments))
    if shared:
        afresh, start = [], 0
        for fits in map_folds(shared, shared.batches(segments), work, n_jobs):
            gathered.add(start, fits)
            afresh += (start + np.flatnonzero(~fits.accurate)).tolist()
            start += len(fits.accurate)
    if afresh:
        tasks = [segments[j] for j in afresh]
        # A fold of stored rows runs its own blocks in parallel, where the data are.
        refits = map(refit, tasks) if gathered.stored else map_folds(refit, tasks, work, n_jobs)
        for j, fits in zip(afresh, refits, strict=True):
            gathered.add(j, fits)
    return gathered.outcome(response_moments(problem, rows))


def response_moments(problem: Problem | None, rows: Training) -> tuple[Array, Array, Array]:
    """``column_moments`` of Y, which a pass over the rows may have found already."""
    return problem.y_moments if isinstance(problem, TallProblem) else column_moments(rows.Y)


class _Gathered:
    """Collects the fits of the folds, in any order, into the arrays of a validation."""

    def __init__(self, refit: Refit, segments: Segments) -> None:
        recipe, self._Y = refit.recipe, refit.rows.Y
        (n, p), m, k, ncomp = refit.rows.X.shape, self._Y.shape[1], len(segments), recipe.ncomp
        self.stored = isinstance(refit.rows, StoredTraining)  # and so nothing is kept by row
        check_cells("Cross-validation", n * m * ncomp * (not self.stored), "a smaller ncomp")
        if refit.jackknife:
            check_cells("jackknife=True", k * ncomp * m * p, "fewer segments or components")
        self._segments, self._method = segments, recipe.method
        self._predictions = None if self.stored else np.empty((n, m, ncomp))
        self._errors, self._misses = np.empty((2, k, ncomp, m))
        self._held = np.empty((k, m))  # the responses that each fold holds out
        self._gammas = np.full((k, ncomp), 0.5)
        self._differences: set[str] = set()
        self._unconverged: dict[int, list[int]] = {}
        self._replicates = None
        if refit.jackknife:
            scales = np.empty((k, p)) if recipe.scale else None
            self._replicates = Replicates(
                np.empty((k, ncomp, m, p)), np.empty((k, ncomp, m)), scales
            )

    @np.errstate(all="ignore")  # a fold that went wrong is added again later
    def add(self, first: int, fits: FoldFits) -> None:
        folds = slice(first, first + len(fits.accurate))
        segments = self._segments[folds]
        sizes = np.fromiter(map(len, segments), np.intp, len(segments))
        self._held[folds] = sizes[:, None]
        if fits.misses is not None:
            self._predictions, self._misses[folds] = fits.predictions, fits.misses
        elif self._predictions is not None and fits.predictions is not None:
            rows, starts = np.concatenate(segments), np.cumsum(sizes) - sizes
            self._predictions[rows], Y = fits.predictions, self._Y[rows]
            misses = np.square(fits.predictions - Y[:, :, None])
            if (gaps := np.isnan(Y)).any():
                misses[gaps] = 0.0
                self._held[folds] -= np.add.reduceat(gaps.astype(np.float64), starts)
            self._misses[folds] = np.add.reduceat(misses, starts).mT
        self._errors[folds] = fits.errors
        if fits.gammas is not None:
            self._gammas[folds] = fits.gammas
        if len(fits.accurate) == len(self._segments):
            self._replicates = fits.replicates  # which saves a copy
        elif self._replicates and fits.replicates:
            for name, values in vars(fits.replicates).items():
                if values is not None:
                    getattr(self._replicates, name)[folds] = values
        self._differences |= fits.differences
        if fits.unconverged:
            self._unconverged[first] = fits.unconverged

    def outcome(self, y_moments: tuple[Array, Array, Array]) -> ValidationOutcome:
        (counts, _, squares), replicates = y_moments, self._replicates
        # PRESS counts a held-out error once. adj weighs it, like the rest of its fold's errors,
        # by the number of rows that the fold holds out.
        weighted = np.einsum("kj,kaj->ja", self._held, self._misses + self._errors)
        arrays = {
            "pred": self._predictions,
            "coefficients": replicates and replicates.coefficients.T,
            "intercepts": replicates and replicates.intercepts.T,
            "scales": None if not replicates or replicates.scales is None else replicates.scales.T,
            "gammas": self._gammas if self._method == "cppls" else None,
            # R's figure for no components is that of leave-one-out, whatever the segments.
            "PRESS0": squares * (counts / (counts - 1)) ** 2,
            "PRESS": self._misses.sum(axis=0).T,
            "adj": weighted / counts[:, None] ** 2,
            "segments": self._segments,
        }
        return ValidationOutcome(ValidationArrays(arrays), self._differences, self._unconverged)
