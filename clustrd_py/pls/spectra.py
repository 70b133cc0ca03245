"""Corrections that treat each spectrum on its own, and so learn nothing from the other rows."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.polynomial import legendre

from clustrd_py import labels
from clustrd_py.alignment import in_column_order
from clustrd_py.arguments import flag, real_number, whole_number
from clustrd_py.columns import name_rows
from clustrd_py.errors import ArgumentError, DataError
from clustrd_py.pls.algorithms.components import ratio
from clustrd_py.pls.algorithms.problem import ROUNDING, Array
from clustrd_py.pls.inputs import Values, Whole
from clustrd_py.pls.matrices import Matrix
from clustrd_py.pls.preprocessing import per_column, training_matrix
from clustrd_py.tables import as_pandas

HIGHEST_ORDER = 20


@dataclass(frozen=True)
class NormalVariate:
    """What ``snv`` does: it centres and scales each row, over its observed cells."""

    @classmethod
    def learn(cls, X: Array) -> Self:
        _require_spectra(X, 2, "snv")
        return cls()

    def apply(self, X: Array, rows: pd.Index) -> Array:
        counts = (~np.isnan(X)).sum(axis=1)
        means = ratio(np.nansum(X, axis=1), counts)
        centred = X - means[:, None]
        variances = ratio(np.nansum(centred**2, axis=1), counts - 1)
        deviations = np.where(counts > 1, np.sqrt(variances), np.nan)
        if (flat := deviations <= ROUNDING * np.abs(means)).any():
            raise DataError(
                f"snv cannot correct {name_rows(rows, flat)}: a flat spectrum has no spread to "
                "divide by. Drop such rows from the data."
            )
        centred /= deviations[:, None]
        return centred


@dataclass(frozen=True)
class SavitzkyGolay:
    """What ``savgol`` does: the m-th derivative of a polynomial of order p through n points."""

    p: int
    n: int
    m: int
    ts: float

    @classmethod
    def learn(cls, X: Array, p: Any = 3, n: Any = None, m: Any = 0, ts: Any = 1) -> Self:
        p, m = whole_number("p", _lone(p), 0, HIGHEST_ORDER), whole_number("m", _lone(m), 0)
        n = p + 3 - p % 2 if n is None else whole_number("n", _lone(n))
        if n % 2 == 0 or n <= p:
            raise ArgumentError(
                f"n, the points in the window, must be odd and above the order p={p}, not {n}."
            )
        if m > p:
            raise ArgumentError(f"m, the derivative, must be at most the order p={p}, not {m}.")
        if not (ts := real_number("ts", _lone(ts))):
            raise ArgumentError("ts, the step from one column to the next, must not be 0.")
        _require_spectra(X, n, f"savgol with n={n}")
        return cls(p, n, m, ts)

    def factors(self) -> tuple[Array, Array]:
        """Row i of their product, over ``ts ** m``, gives the value at point i of a window.

        Powers of the positions, which R and SciPy use, lose all digits in long windows of a high
        order. Legendre's polynomials on [-1, 1] lose none.
        """
        points, half = np.linspace(-1, 1, self.n), max(self.n // 2, 1)
        derivatives = legendre.legder(np.eye(self.p + 1), self.m, scl=1 / half)
        at_points = legendre.legval(points, derivatives).T
        return np.asarray(at_points), np.asarray(np.linalg.pinv(legendre.legvander(points, self.p)))

    def apply(self, X: Array, rows: pd.Index) -> Array:
        from scipy.ndimage import correlate1d

        (at_points, fit), n, half = self.factors(), self.n, self.n // 2
        filtered: Array = correlate1d(X, at_points[half] @ fit, axis=1)
        filtered[:, :half] = X[:, :n] @ fit.T @ at_points[:half].T
        filtered[:, X.shape[1] - half :] = X[:, -n:] @ fit.T @ at_points[half + 1 :].T
        filtered /= self.ts**self.m
        return filtered


@dataclass(frozen=True)
class Baseline:
    """What ``detrend`` does: it removes a polynomial of order p in ``wav`` from each row."""

    wav: Array
    p: int
    snv: bool

    @classmethod
    def learn(cls, X: Array, wav: Any = None, p: Any = 2, *, snv: Any = True) -> Self:
        p, width = whole_number("p", _lone(p), 1, HIGHEST_ORDER), X.shape[1]
        _require_spectra(X, p + 1, f"detrend with p={p}")
        wav = np.arange(1.0, width + 1) if wav is None else per_column("wav", wav, width)
        if len(np.unique(wav)) <= p:
            raise ArgumentError(f"wav must hold more than p={p} different numbers.")
        return cls(wav, p, flag("snv", snv))

    def basis(self) -> Array:
        """Orthonormal columns that span the polynomials."""
        points = 2 * (self.wav - self.wav.min()) / np.ptp(self.wav) - 1
        return np.asarray(np.linalg.qr(legendre.legvander(points, self.p)).Q)

    def apply(self, X: Array, rows: pd.Index) -> Array:
        X, basis = NormalVariate().apply(X, rows) if self.snv else X, self.basis()
        return X - X @ basis @ basis.T


def snv(X: Values) -> pd.DataFrame:
    """The standard normal variate: give each spectrum a mean of 0 and a standard deviation of 1.

    It is prospectr's ``standardNormalVariate``.

    Args:
        X: the spectra, one in each row. A vector is one spectrum. A gap stays a gap.

    Returns:
        The corrected spectra, with the labels of ``X``.

    Examples:
        >>> from clustrd_py import pls
        >>> pls.snv([[1, 2, 3], [10, 30, 50]]).to_numpy().tolist()
        [[-1.0, 0.0, 1.0], [-1.0, 0.0, 1.0]]
    """
    spectra = _as_spectra(X)
    return _corrected(spectra, NormalVariate.learn(spectra.values))


def savgol(
    X: Values, p: Whole = 3, n: Whole | None = None, m: Whole = 0, ts: float = 1
) -> pd.DataFrame:
    """Smooth or differentiate each spectrum with a Savitzky-Golay filter.

    It is signal's ``sgolayfilt`` on each row. No column is lost: those at the two ends get
    their values from the polynomials of the first and the last window.

    Args:
        X: the spectra, one in each row, at evenly spaced wavelengths. A vector is one spectrum.
            A gap spreads to each value whose window holds it.
        p: the order of the polynomial, at most 20.
        n: the number of points in the window, which is odd. By default the first above ``p + 1``.
        m: the order of the derivative. 0 only smooths.
        ts: the step from one column to the next, which sets the units of a derivative.

    Returns:
        The filtered spectra, with the labels of ``X``.

    Examples:
        >>> from clustrd_py import pls
        >>> pls.savgol([[1, 4, 9, 16, 25]], p=2, n=3, m=1).round(6).to_numpy().tolist()
        [[2.0, 4.0, 6.0, 8.0, 10.0]]
    """
    spectra = _as_spectra(X)
    return _corrected(spectra, SavitzkyGolay.learn(spectra.values, p, n, m, ts))


def detrend(
    X: Values, wav: Values | None = None, p: Whole = 2, *, snv: bool = True
) -> pd.DataFrame:
    """Apply ``snv``, and then remove a polynomial baseline from each spectrum, as prospectr does.

    Args:
        X: the spectra, one in each row. A vector is one spectrum. A gap makes its whole row NaN.
        wav: the wavelength of each column. By default they are evenly spaced.
        p: the order of the polynomial, from 1 to 20.
        snv: False only removes the baseline, and keeps the units.

    Returns:
        What the baselines leave of the spectra, with the labels of ``X``.

    Examples:
        >>> from clustrd_py import pls
        >>> pls.detrend([[1, 2, 8, 4, 5]], p=1, snv=False).round(6).to_numpy().tolist()
        [[-1.0, -1.0, 4.0, -1.0, -1.0]]
    """
    spectra = _as_spectra(X)
    wav = in_column_order("wav", wav, spectra.columns)
    return _corrected(spectra, Baseline.learn(spectra.values, wav, p, snv=snv))


def _as_spectra(X: Any) -> Matrix:
    X = as_pandas(X)
    if isinstance(X, pd.Series):
        return training_matrix("X", X.to_frame().T.infer_objects())
    matrix = training_matrix("X", X)
    return Matrix(matrix.values.T, pd.RangeIndex(1), None) if np.ndim(X) == 1 else matrix


def _corrected(X: Matrix, correction: NormalVariate | SavitzkyGolay | Baseline) -> pd.DataFrame:
    columns = pd.RangeIndex(X.values.shape[1]) if X.columns is None else X.columns
    return labels.table(correction.apply(X.values, X.rows), X.rows, columns)


def _require_spectra(X: Array, least: int, what: str) -> None:
    if X.shape[1] < least:
        raise DataError(
            f"{what} needs spectra of at least {least} columns, one spectrum in each row, but "
            f"these have {X.shape[1]}."
        )


def _lone(setting: Any) -> Any:
    """A formula gives a number as an array of one."""
    return setting.item() if isinstance(setting, np.ndarray) and setting.size == 1 else setting
