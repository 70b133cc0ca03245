"""R's ``*.fit`` functions: each algorithm on plain matrices, with no formula or validation."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py.alignment import in_common_order
from clustrd_py.arguments import flag, whole_number
from clustrd_py.columns import name_rows, refuse_row_names
from clustrd_py.differences import in_order
from clustrd_py.errors import DataError
from clustrd_py.fields import Cube, Field
from clustrd_py.pls.algorithms.methods import METHODS, Recipe, Training, checked_options
from clustrd_py.pls.algorithms.problem import EPS, Rows
from clustrd_py.pls.dimnames import ModelDimnames
from clustrd_py.pls.matrices import Matrix, as_matrix, gaps_in
from clustrd_py.pls.options import tolerances_for
from clustrd_py.pls.solution import Solution


@dataclass(frozen=True, eq=False, repr=False)
class StrippedFit:
    """What prediction needs: ``(X - Xmeans) @ coefficients[:, :, a] + Ymeans``."""

    arrays: Solution
    dimnames: ModelDimnames
    differs_from_r: tuple[str, ...]

    coefficients = Field[Cube]("predictor", "response", "model")
    Xmeans = Field[pd.Series]("predictor")
    Ymeans = Field[pd.Series]("response")
    gammas = Field[pd.Series | None]("component")

    def __repr__(self) -> str:
        (p, ncomp), m = self.arrays.projection.shape, len(self.arrays.Ymeans)
        return f"<{type(self).__name__}: {p} predictors, {m} responses, {ncomp} components>"


@dataclass(frozen=True, eq=False, repr=False)
class Fit(StrippedFit):
    """All that an algorithm gives. A field that the method lacks is None, as R's is NULL."""

    scores = Field[pd.DataFrame]("row", "component")
    loadings = Field[pd.DataFrame]("predictor", "component")
    loading_weights = Field[pd.DataFrame | None]("predictor", "component")
    Yscores = Field[pd.DataFrame | None]("row", "component")
    Yloadings = Field[pd.DataFrame]("response", "component")
    projection = Field[pd.DataFrame]("predictor", "component")
    fitted_values = Field[Cube]("row", "response", "model")
    residuals = Field[Cube]("row", "response", "model")
    Xvar = Field[pd.Series]("component")
    Xtotvar = Field[float]()
    # widekernelpls
    nits = Field[pd.Series | None]("component")
    # cppls
    canonical_correlations = Field[pd.Series | None]("component")
    smallNorm = Field[Rows | None]()
    A = Field[pd.DataFrame | None]("position", "component")
    trunc_pow = Field[bool | None]()


def kernelpls_fit(X: Any, Y: Any, ncomp: int, center: bool = True, stripped: bool = False) -> Any:
    """PLS by the kernel algorithm."""
    return _fit("kernelpls", X, Y, ncomp, center, stripped)


def widekernelpls_fit(
    X: Any,
    Y: Any,
    ncomp: int,
    center: bool = True,
    stripped: bool = False,
    tol: float = EPS**0.5,
    maxit: int = 100,
) -> Any:
    """PLS by the wide kernel algorithm."""
    return _fit("widekernelpls", X, Y, ncomp, center, stripped, tol=tol, maxit=maxit)


def simpls_fit(
    X: Any,
    Y: Any,
    ncomp: int,
    center: bool = True,
    orthScores: bool = False,
    stripped: bool = False,
) -> Any:
    """PLS by SIMPLS. The scores are orthogonal with or without ``orthScores``."""
    return _fit("simpls", X, Y, ncomp, center, stripped, orthScores=orthScores)


def oscorespls_fit(
    X: Any,
    Y: Any,
    ncomp: int,
    center: bool = True,
    stripped: bool = False,
    tol: float = EPS**0.5,
    maxit: int = 100,
) -> Any:
    """PLS by the orthogonal scores algorithm."""
    return _fit("oscorespls", X, Y, ncomp, center, stripped, tol=tol, maxit=maxit)


def cppls_fit(
    X: Any,
    Y: Any,
    ncomp: int,
    Y_add: Any = None,
    center: bool = True,
    stripped: bool = False,
    lower: Any = 0.5,
    upper: Any = 0.5,
    trunc_pow: bool = False,
    weights: Any = None,
    *,
    as_r: bool = False,
) -> Any:
    """Canonical powered PLS."""
    powers = {"lower": lower, "upper": upper, "trunc_pow": trunc_pow}
    return _fit("cppls", X, Y, ncomp, center, stripped, as_r, Y_add, weights, **powers)


def svdpc_fit(X: Any, Y: Any, ncomp: int, center: bool = True, stripped: bool = False) -> Any:
    """Principal component regression by the singular value decomposition."""
    return _fit("svdpc", X, Y, ncomp, center, stripped)


def nipals_fit(
    X: Any,
    Y: Any,
    ncomp: int,
    center: bool = True,
    stripped: bool = False,
    maxiter: int = 500,
    tol: float = 1e-6,
    *,
    as_r: bool = False,
) -> Any:
    """PLS by NIPALS. X and Y may hold NaN."""
    return _fit("nipalspls", X, Y, ncomp, center, stripped, as_r, maxiter=maxiter, tol=tol)


def nipalspc_fit(
    X: Any,
    Y: Any,
    ncomp: int,
    center: bool = True,
    stripped: bool = False,
    maxiter: int = 500,
    tol: float = 1e-6,
    *,
    as_r: bool = False,
) -> Any:
    """Principal component regression by NIPALS. X and Y may hold NaN."""
    return _fit("nipalspc", X, Y, ncomp, center, stripped, as_r, maxiter=maxiter, tol=tol)


def _fit(
    method: str,
    X: Any,
    Y: Any,
    ncomp: int,
    center: bool,
    stripped: bool,
    as_r: bool = False,
    Y_add: Any = None,
    weights: Any = None,
    **options: Any,
) -> StrippedFit:
    given = {"X": X, "Y": Y, "Y_add": Y_add, "weights": weights}
    given, rows = in_common_order(
        {k: v for k, v in given.items() if v is not None or k in ("X", "Y")}
    )
    blocks = {name: as_matrix(name, value) for name, value in given.items()}
    x, y = blocks["X"], blocks["Y"]
    n, p = x.values.shape
    for name, block in blocks.items():
        _check(name, block, n, METHODS[method].allows_gaps)
    extras = {k: blocks[k].values if k in blocks else None for k in ("Y_add", "weights")}
    training = Training.checked(x.values, y.values, **extras)
    recipe = Recipe(
        method,
        whole_number("ncomp", ncomp, 1, min(n, p)),
        center=flag("center", center),
        as_r=flag("as_r", as_r),
        options=checked_options(method, options) | tolerances_for(method),
    )
    result = StrippedFit if flag("stripped", stripped) else Fit
    problem = recipe.prepare(training)
    found = recipe.fit(problem, training.Y_add)
    recipe.warn_unconverged(found.unconverged, {})
    recipe.announce(found.differences, (problem, found))
    names = ModelDimnames(
        x.rows if rows is None else rows.copy(deep=True), _columns(y), _columns(x)
    )
    solution = Solution.of(problem, found, METHODS[method].allows_gaps)
    return result(solution, names, in_order(found.differences))


def _check(name: str, block: Matrix, n: int, allows_gaps: bool) -> None:
    if not block.values.size:
        raise DataError(f"{name} is empty.")
    if len(block.values) != n:
        raise DataError(f"{name} has {len(block.values)} rows, but X has {n}.")
    if block.columns is not None:
        refuse_row_names(name, block.columns, block.values)
    gaps = gaps_in(name, block.values, block.rows, block.columns)
    if gaps is not None and np.any(gaps) and not allows_gaps:
        raise DataError(
            f"{name} is missing in {name_rows(block.rows, gaps)}. Drop those rows, or use "
            "nipals_fit or nipalspc_fit."
        )


def _columns(block: Matrix) -> pd.Index:
    return pd.RangeIndex(block.values.shape[1]) if block.columns is None else block.columns
