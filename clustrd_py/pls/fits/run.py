"""What the ``*_fit`` functions share: from a user's matrices to a ``Fit``."""

from typing import Any

import numpy as np
import pandas as pd

from clustrd_py.alignment import in_common_order
from clustrd_py.arguments import flag, whole_number
from clustrd_py.columns import name_rows, refuse_row_names
from clustrd_py.differences import in_order
from clustrd_py.errors import DataError
from clustrd_py.pls.algorithms.methods import METHODS, Recipe, Training, checked_options
from clustrd_py.pls.algorithms.problem import NotFiniteError
from clustrd_py.pls.dimnames import ModelDimnames
from clustrd_py.pls.inputs import Whole
from clustrd_py.pls.matrices import Matrix, as_matrix, gaps_in
from clustrd_py.pls.options import jobs, tolerances_for
from clustrd_py.pls.results import Fit, StrippedFit
from clustrd_py.pls.solution import ModelArrays


def fit_matrices(
    method: str,
    X: Any,
    Y: Any,
    ncomp: Whole,
    center: bool,
    stripped: bool,
    as_r: bool | str = False,
    Y_add: Any = None,
    weights: Any = None,
    **options: Any,
) -> StrippedFit:
    """Check the arguments of a ``*_fit`` function, and fit. ``options`` are the method's own."""
    given = {"X": X, "Y": Y, "Y_add": Y_add, "weights": weights}
    given, rows = in_common_order(
        {k: v for k, v in given.items() if v is not None or k in ("X", "Y")}
    )
    blocks = {name: as_matrix(name, value) for name, value in given.items()}
    x, y = blocks["X"], blocks["Y"]
    (n, p), allows_gaps = x.values.shape, METHODS[method].allows_gaps
    for name, block in blocks.items():
        _check(name, block, n)
        if name != "X" or allows_gaps:
            _check_gaps(name, block, allows_gaps)
    extras = {k: blocks[k].values if k in blocks else None for k in ("Y_add", "weights")}
    training = Training.checked(x.values, y.values, **extras)
    recipe = Recipe(
        method,
        whole_number("ncomp", ncomp, 1, min(n, p)),
        center=flag("center", center),
        options=checked_options(method, options) | tolerances_for(method),
    ).replaying(as_r)
    result = StrippedFit if flag("stripped", stripped) else Fit
    try:
        problem = recipe.prepare(training, n_jobs=jobs(None))
    except NotFiniteError:
        _check_gaps("X", x, allows_gaps)
        raise
    found = recipe.fit(problem, training.Y_add)
    recipe.warn_unconverged(found.unconverged, {})
    recipe.announce(found.differences, (problem, found))
    names = ModelDimnames(
        x.rows if rows is None else rows.copy(deep=True), _columns(y), _columns(x)
    )
    solution = ModelArrays.of(problem, found, allows_gaps)
    solution = solution.without_data() if result is Fit else solution.without_rows()
    return result(solution, names, in_order(found.differences))


def _check(name: str, block: Matrix, n: int) -> None:
    if not block.values.size:
        raise DataError(f"{name} is empty.")
    if len(block.values) != n:
        raise DataError(f"{name} has {len(block.values)} rows, but X has {n}.")
    if block.columns is not None:
        refuse_row_names(name, block.columns, block.values)


def _check_gaps(name: str, block: Matrix, allows_gaps: bool) -> None:
    gaps = gaps_in(name, block.values, block.rows, block.columns)
    if gaps is not None and np.any(gaps) and not allows_gaps:
        raise DataError(
            f"{name} is missing in {name_rows(block.rows, gaps)}. Drop those rows, or use "
            "nipals_fit or nipalspc_fit."
        )


def _columns(block: Matrix) -> pd.Index:
    return pd.RangeIndex(block.values.shape[1]) if block.columns is None else block.columns
