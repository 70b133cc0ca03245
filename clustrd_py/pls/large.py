"""A model of large matrices that keeps none of their rows, which need not even fit in memory."""

import time
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py.errors import ArgumentError, DataError
from clustrd_py.pls.algorithms.blocks import RowBlocks, is_dask, is_stored
from clustrd_py.pls.algorithms.components import Components
from clustrd_py.pls.algorithms.methods import StoredTraining, Training
from clustrd_py.pls.algorithms.passes import TallProblem
from clustrd_py.pls.algorithms.problem import Array, NotFiniteError, Problem
from clustrd_py.pls.fitting import Fitting
from clustrd_py.pls.formula.table import AbsentTable
from clustrd_py.pls.model import Mvr
from clustrd_py.pls.rowless import (
    RowlessArrays,
    RowlessTraining,
    RowlessValidation,
    Totals,
    no_values,
)
from clustrd_py.pls.signature import read_arguments
from clustrd_py.pls.training import frame_for
from clustrd_py.pls.validation.equations import Equations
from clustrd_py.pls.validation.run import response_moments
from clustrd_py.pls.validation.segments import Segments, segments_for

FEWEST_CELLS = 10**6
_MOST_CELLS_OF_SHARES = 2**25
# Errors that are a smaller share of the whole are not found by subtraction.
_LEAST_SHARE_UNEXPLAINED = 1e-3


def fit_without_rows(
    X: Any, y: Any, columns: pd.Index | None, responses: pd.Index | None, **arguments: Any
) -> Mvr:
    """``mvr("y ~ X", **arguments)`` for a direct method. X and y are arrays of numbers."""
    started, (n, p) = time.perf_counter(), X.shape
    Y = y if y.ndim == 2 else y[:, None]
    if is_stored(X) and p <= n:
        rows: Training = StoredTraining(X, np.asarray(Y) if is_dask(Y) and not is_dask(X) else Y)
    else:
        as_given = np.can_cast(X.dtype, np.float64)  # a long double would spread to the results
        rows = Training(np.asarray(X, None if as_given else np.float64), np.asarray(Y, np.float64))

    # Two rows of zeros give the formula all that it needs to name the columns and read new data.
    data = {"X": _blank(X, columns), "y": _blank(y, responses)}
    given = read_arguments("y ~ X", data=data, model=False, **arguments)[0]
    fitting = Fitting.checked("mvr", given, {}, started)
    labels, absent = pd.RangeIndex(n), AbsentTable("<dict of 2>")
    frame = frame_for(given, fitting.method)
    response = replace(frame.response, values=no_values(y.shape))
    frame = replace(
        frame, table=absent, labels=labels, offered=labels, count=n, response=response, values=[]
    )
    given["data"] = absent
    try:
        model, problem, found = fitting.model(Mvr, frame, rows, _segments(given, rows))
    except NotFiniteError as error:
        raise _located(rows, columns, responses) or error from None

    moments = response_moments(problem, rows)
    errors = _training_errors(model, problem, found, rows)
    fields = vars(model.arrays.without_rows())
    fields = fields | {"residual_squares": errors, "score_squares": found.sizes}
    if (validation := model.arrays.validation) is not None:
        kept = {name: value for name, value in vars(validation).items() if name != "pred"}
        fields["validation"] = RowlessValidation(kept)
    totals = Totals(*moments, errors, found.sizes)
    training = RowlessTraining(model.training.coder, frame.Y, None, frame, None, totals)
    return replace(model, arrays=RowlessArrays(fields), training=training)


def _blank(values: Any, columns: pd.Index | None) -> Any:
    zeros = np.zeros((2, *values.shape[1:]))
    return zeros if columns is None else pd.DataFrame(zeros, columns=columns, copy=False)


def _segments(given: dict[str, Any], rows: Training) -> Segments | None:
    """Those of ``cvsegments``. Stored rows get them as ranges, which take no memory."""
    if given["validation"] == "none":
        return None
    (n, p), k, kind = rows.X.shape, given["segments"], given["segment_type"]
    if not isinstance(rows, StoredTraining):
        return segments_for(n, k, kind, None, None)
    if k > (most := max(min(_MOST_CELLS_OF_SHARES // (p + rows.Y.shape[1]) ** 2, n, 1000), 10)):
        raise ArgumentError(
            f"A memory-mapped or Dask array with {p:,} columns allows at most {most} segments, "
            f"not {k:,}. Use fewer."
        )
    if kind == "interleaved":
        members = [range(j, n, k) for j in range(k)]
    else:
        starts = (j * (n // k) + min(j, n % k) for j in range(k + 1))
        members = [range(*ends) for ends in pairwise(starts)]
    return Segments.of(members, type=kind, incomplete=-n % k)


def _training_errors(model: Mvr, problem: Problem, found: Components, rows: Training) -> Array:
    """Sums of squares, response x model."""
    explained = np.cumsum(found.sizes[:, None] * found.Yloadings**2, axis=0)
    left = problem.y_squares - explained
    if (left[-1] >= _LEAST_SHARE_UNEXPLAINED * problem.y_squares).all():
        return np.asarray(left.T)
    if isinstance(problem, TallProblem):
        return Equations.of_fit(problem, found).errors(problem.rows, None)[0].T
    return model.arrays.residual_squares


def _located(rows: Training, *labels: pd.Index | None) -> DataError | None:
    """The error that names the first gap or infinity, if there is one."""
    p, blocks = rows.X.shape[1], RowBlocks(rows.X, rows.Y)
    found = blocks.reduce(_first_not_finite, partial(min, key=lambda cell: cell[:2]))
    if found[0] == np.inf:
        return None
    row, column, value = found
    name, names, column = ("X", labels[0], column) if column < p else ("y", labels[1], column - p)
    return DataError(
        f"{name} is {'NaN' if np.isnan(value) else 'infinite'} in row {row}, column "
        f"{column if names is None else names[column]!r}. Correct such rows, or drop them."
    )


def _first_not_finite(start: int, X: Any, Y: Any) -> tuple[Any, int, float]:
    both = np.hstack([X, Y], dtype=np.float64)
    row, column = divmod(int(np.isfinite(both).argmin()), both.shape[1])
    is_sound = not both.size or np.isfinite(both[row, column])
    return (np.inf, 0, 0.0) if is_sound else (start + row, column, both[row, column])
