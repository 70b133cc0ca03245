"""Scatter correction and standardisation, which remember what they learned for new data."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from clustrd_py.alignment import column_positions, in_column_order
from clustrd_py.arguments import short_range
from clustrd_py.columns import name_rows, refuse_row_names
from clustrd_py.errors import ArgumentError, DataError
from clustrd_py.labels import read_only, vector
from clustrd_py.pls.algorithms.components import ratio
from clustrd_py.pls.algorithms.problem import ROUNDING, Array, column_moments
from clustrd_py.pls.inputs import Values
from clustrd_py.pls.matrices import Matrix, as_matrix, gaps_in


@dataclass(frozen=True)
class ScatterCorrection:
    """What ``msc`` learns: the spectrum on which every other is regressed."""

    reference: Array

    @classmethod
    def learn(cls, X: Array, reference: Any = None) -> Self:
        if reference is None:
            reference = column_moments(X)[1]
        reference = per_column("reference", reference, X.shape[1])
        if np.ptp(reference) <= ROUNDING * np.abs(reference).max():
            raise DataError("msc needs a matrix of spectra whose reference spectrum is not flat.")
        return cls(reference)

    def apply(self, X: Array, rows: pd.Index) -> Array:
        """Regress each spectrum on the reference, over its observed cells, and undo that line."""
        level = self.reference.mean()
        shape, seen = self.reference - level, ~np.isnan(X)
        if seen.all():
            counts, means, shape_means = np.full(len(X), len(shape)), X.mean(axis=1), np.zeros(1)
            centred, spreads = X - means[:, None], shape @ shape
            products = centred @ shape
        else:
            counts = seen.sum(axis=1)
            means, shape_means = ratio(np.nansum(X, axis=1), counts), ratio(seen @ shape, counts)
            centred, spreads = X - means[:, None], seen @ shape**2 - counts * shape_means**2
            products = np.where(seen, centred, 0.0) @ shape
        slopes = np.where(counts > 1, ratio(products, spreads), np.nan)
        flat = np.abs(slopes) * np.abs(shape).max() <= ROUNDING * np.abs(means)
        if flat.any():
            raise DataError(
                f"msc cannot correct {name_rows(rows, flat)}: a flat spectrum has no slope on the "
                "reference. Drop such rows from the data."
            )
        centred /= slopes[:, None]
        centred += np.reshape(level + shape_means, (-1, 1))
        return centred


@dataclass(frozen=True)
class Standardisation:
    """What ``stdize`` learns: what it subtracts from each column, and what it divides by."""

    center: Array | None
    scale: Array | None

    @classmethod
    def learn(cls, X: Array, center: Any = True, scale: Any = True) -> Self:
        """Each of ``center`` and ``scale`` is True, False, or a number for each column."""
        counts, means, squares = column_moments(X)
        deviations = np.where(squares > 0, np.sqrt(squares / np.maximum(counts - 1, 1)), 1.0)
        return cls(_given_or("center", center, means), _given_or("scale", scale, deviations))

    def apply(self, X: Array, rows: pd.Index) -> Array:
        shifted = X - (0.0 if self.center is None else self.center)
        return shifted if self.scale is None else shifted / self.scale


def per_column(name: str, given: Any, count: int) -> Array:
    """A copy of ``given``, which must be a finite number for each of ``count`` columns."""
    values = np.ravel(short_range(name, given, count))
    if values.dtype.kind not in "fiu" or len(values) != count or not np.isfinite(values).all():
        noun = "value" if len(values) == 1 else "values"
        noun += " as text" * any(isinstance(value, str) for value in values[:1])
        raise ArgumentError(
            f"{name} must hold one finite number for each of the {count} columns, but it has "
            f"{len(values)} {noun}: {values[:3].tolist()}."
        )
    if name == "scale" and not values.all():
        raise ArgumentError(f"scale is 0 at position {np.argmin(values != 0)}. Use 1 there.")
    return values.astype(np.float64)


def _given_or(name: str, given: Any, learned: Array) -> Array | None:
    if isinstance(given, bool | np.bool_):
        return learned if given else None
    return per_column(name, given, len(learned))


class _Transformed(pd.DataFrame):
    """A transformed matrix. Whatever is computed from it is a plain ``DataFrame``."""

    _metadata: ClassVar[list[str]] = ["_transform"]
    _transform: Any

    @classmethod
    def _of(cls, transform: ScatterCorrection | Standardisation, X: Matrix) -> Self:
        result = cls(transform.apply(X.values, X.rows), X.rows, X.columns, copy=False)
        result._transform = transform
        return result

    def predict(self, newdata: Values | None = None) -> Self:
        """Transform new rows with what was learned from these.

        Args:
            newdata: a matrix with the same columns, matched by name. By default these rows.

        Returns:
            The transformed rows.

        Examples:
            >>> from clustrd_py import pls
            >>> pls.stdize([[1, 10], [2, 20], [3, 30]]).predict([[4, 0]]).to_numpy().tolist()
            [[2.0, -2.0]]
        """
        if newdata is None:
            return self
        new = _spectra("newdata", newdata)
        places = column_positions("newdata", new.columns, self.columns)
        values = new.values if places is None else new.values[:, places]
        if values.shape[1] != self.shape[1]:
            raise DataError(f"newdata must have {self.shape[1]} columns, not {values.shape[1]}.")
        return self._of(self._transform, Matrix(values, new.rows, self.columns))

    def _by_column(self, values: Array | None) -> pd.Series | None:
        return None if values is None else vector(read_only(values), self.columns)


class Msc(_Transformed):
    """Scatter-corrected spectra."""

    @property
    def reference(self) -> pd.Series:
        """The spectrum against which these were corrected."""
        return self._by_column(self._transform.reference)


class Stdized(_Transformed):
    """A standardised matrix."""

    @property
    def center(self) -> pd.Series | None:
        """What was subtracted from each column, or None."""
        return self._by_column(self._transform.center)

    @property
    def scale(self) -> pd.Series | None:
        """What each column was divided by, or None."""
        return self._by_column(self._transform.scale)


def msc(X: Values, reference: Values | None = None) -> Msc:
    """Multiplicative scatter correction: remove each spectrum's offset and slope on a reference.

    Args:
        X: the spectra, one in each row.
        reference: the reference spectrum. By default the mean of ``X``.

    Returns:
        The corrected spectra, as a table whose ``predict`` corrects others by the same reference.

    Examples:
        >>> from clustrd_py import pls
        >>> pls.msc([[1, 2, 4], [3, 5, 9]]).round(2).to_numpy().tolist()
        [[2.0, 3.5, 6.5], [2.0, 3.5, 6.5]]
    """
    spectra = training_matrix("X", X)
    reference = in_column_order("reference", reference, spectra.columns)
    return Msc._of(ScatterCorrection.learn(spectra.values, reference), spectra)


def stdize(x: Values, center: bool | Values = True, scale: bool | Values = True) -> Stdized:
    """Centre and scale the columns of a matrix.

    Args:
        x: a matrix or a table of numbers.
        center: True subtracts the means, and False nothing. Or give a number for each column.
        scale: True divides by the standard deviations, or by 1 for a constant column, and False
            by nothing. Or give a number for each column.

    Returns:
        The standardised table, whose ``predict`` applies the same numbers to other rows.

    Examples:
        >>> from clustrd_py import datasets, pls
        >>> cars = datasets.load("mtcars")
        >>> pls.stdize(cars[["wt", "hp"]]).scale.round(2).to_dict()
        {'wt': 0.98, 'hp': 68.56}
    """
    matrix = training_matrix("x", x)
    center = in_column_order("center", center, matrix.columns)
    scale = in_column_order("scale", scale, matrix.columns)
    return Stdized._of(Standardisation.learn(matrix.values, center, scale), matrix)


def training_matrix(name: str, given: Any) -> Matrix:
    """A matrix of numbers with no infinity, and no column that only numbers the rows."""
    matrix = _spectra(name, given)
    if matrix.columns is not None:
        refuse_row_names(name, matrix.columns, matrix.values)
    return matrix


def _spectra(name: str, given: Any) -> Matrix:
    matrix = as_matrix(name, given)
    if not matrix.values.size:
        raise DataError(f"{name} is empty.")
    gaps_in(name, matrix.values, matrix.rows, matrix.columns)
    return matrix
