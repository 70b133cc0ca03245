"""The size of raw spectra, which snv and msc remove, so that T2 and Q cannot see wrong units."""

from typing import Any

import numpy as np

from clustrd_py.pls.algorithms.components import ratio
from clustrd_py.pls.algorithms.problem import Array
from clustrd_py.pls.formula.design import FormulaDesign, take
from clustrd_py.pls.formula.evaluation import row_variables
from clustrd_py.pls.formula.functions import ROW_WISE, numbers
from clustrd_py.pls.formula.table import Variables
from clustrd_py.pls.preprocessing import ScatterCorrection
from clustrd_py.pls.training import TrainingData
from clustrd_py.rbase.syntax import Symbol

# The limits lie at least this factor beyond the quartiles, which still shows ln in place of log10.
_LEAST_FACTOR = 1.5
_FACTOR_WITHOUT_ROWS = 3.0


def magnitudes(training: TrainingData, new: Variables | None) -> dict[str, tuple[Array, Array]]:
    """For each matrix that the formula corrects: the magnitudes of the rows, and their two limits.

    The rows are those of ``new``, or else the training rows.
    """
    design, frame, found = training.coder.design(), training.raw_frame(), {}
    if design is None:
        return {}
    new = None if new is None else new.aligned(design.plan.inputs)
    for name, reference in _corrected_matrices(design).items():
        if frame is not None:
            usual, factor = _matrix(design, frame.table, name, frame.rows), _LEAST_FACTOR
        elif reference is not None and new is not None:
            usual, factor = reference[None], _FACTOR_WITHOUT_ROWS
        else:
            continue
        found[name] = _compared(usual if new is None else _matrix(design, new, name), usual, factor)
    return found


def _corrected_matrices(design: FormulaDesign) -> dict[str, Array | None]:
    """Their names, each with its mean spectrum if ``msc`` has kept that."""
    found: dict[str, Array | None] = {}
    for node, transform in design.memory.transforms.items():
        if node.function_name in (*ROW_WISE, "msc"):
            for name in row_variables(node):
                if name in design.memory.matrices and name in design.inputs:
                    found.setdefault(name, None)
                    if isinstance(transform, ScatterCorrection) and node.operands == (
                        Symbol(name),
                    ):
                        found[name] = transform.reference
    return found


def _matrix(design: FormulaDesign, table: Variables, name: str, rows: Any = None) -> Array:
    return numbers(take(design.evaluator(table).value(Symbol(name)), rows)).values


def _compared(spectra: Array, usual: Array, least_factor: float) -> tuple[Array, Array]:
    """Root mean squares over the usual one, negative if the shape or the level is reversed.

    The limits are Tukey's outer fences of the logarithms, which a few bad rows cannot move.
    """
    own = _root_mean_squares(usual)
    low, median, high = np.quantile(own, [0.25, 0.5, 0.75])
    factor = max(least_factor, float(ratio(high, low)) ** 3)
    sizes = _root_mean_squares(spectra)
    for centre in (True, False):
        directions = _directions(usual, centre)
        common = np.median(directions, axis=0)
        if np.quantile(directions @ common, 0.05) > 0.25:  # otherwise there is no right way up
            sizes = np.where(_directions(spectra, centre) @ common < 0, -np.abs(sizes), sizes)
    sizes[np.isnan(spectra).all(axis=1)] = np.nan
    return ratio(sizes, median), ratio(np.array([low / factor, high * factor]), median)


def _root_mean_squares(X: Array) -> Array:
    return np.sqrt(ratio(np.nansum(X * X, axis=1), (~np.isnan(X)).sum(axis=1)))


def _directions(X: Array, centre: bool) -> Array:
    """Each row at length 1."""
    means = ratio(np.nansum(X, axis=1), (~np.isnan(X)).sum(axis=1))
    centred = np.nan_to_num(X - centre * means[:, None])
    return ratio(centred, np.linalg.norm(centred, axis=1, keepdims=True))
