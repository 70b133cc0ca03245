"""The matrix X that a method analyses."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import scipy.linalg

from parity.references.clustrd.arrays import Floats
from parity.references.clustrd.names import abbreviated
from parity.references.clustrd.tables import DenseTable

if TYPE_CHECKING:
    from parity.references.clustrd.options import CallOptions

# Columns of equal length are dependent where a singular value is this far below the largest.
_DEPENDENT = 1e-6
# Columns whose lengths are further apart lose digits in LAPACK's usual routines.
_UNLIKE_UNITS = 1e5**0.5


@dataclass(frozen=True)
class Coded:
    """A table and the way in which it becomes the matrix X.

    X is the ``kept`` columns of the table written out, less ``shift``, times ``weights``.
    """

    table: DenseTable
    kept: Any
    shift: Floats
    weights: Floats

    @classmethod
    def of(cls, options: "CallOptions", table: DenseTable) -> "Coded":
        raw, n, p = table.written_out, len(table), table.numbers.shape[1]
        counts = raw[:, p:].sum(axis=0)
        shift = np.zeros(p)
        if options.center:  # about the first row, so that a large offset costs no digits
            shift = raw[0, :p] + (raw[:, :p] - raw[0, :p]).mean(axis=0)
        variances = np.ones(p)
        if options.scale:
            divisor = n if options.mixed else n - 1
            variances = np.square(raw[:, :p] - shift).sum(axis=0) / divisor
        if options.mixed:
            masses = counts / n
        else:
            masses = counts * (len(table.factors) if options.traits.averages_variables else 1)
        squares = np.append(variances, masses)
        weights = np.where(squares > 0, 1 / np.sqrt(np.where(squares > 0, squares, 1)), 0)
        kept = np.append(np.ones(p, bool), (counts > 0) | options.traits.keeps_unused_levels)
        return cls(table, kept, np.append(shift, counts / n)[kept], weights[kept])

    def applied_to(self, table: DenseTable) -> Floats:
        """X for other rows with the same levels. A level that was not kept counts as a gap."""
        return (table.written_out[:, self.kept] - self.shift) * self.weights

    @cached_property
    def x(self) -> Floats:
        return self.applied_to(self.table)

    @cached_property
    def z(self) -> Floats:
        """The indicators of the categories."""
        return self.table.written_out[:, self.kept][:, self.table.numbers.shape[1] :]

    @cached_property
    def variable_of(self) -> Any:
        """For each column of ``z``, the number of its factor."""
        sizes = [len(factor.levels) for factor in self.table.factors]
        return np.repeat(np.arange(len(sizes)), sizes)[self.kept[self.table.numbers.shape[1] :]]

    @cached_property
    def lengths(self) -> Floats:
        return np.linalg.norm(self.x, axis=0)

    @cached_property
    def in_unlike_units(self) -> bool:
        """Whether the columns' lengths are so far apart that LAPACK would lose digits."""
        lengths = self.lengths[self.lengths > 0]
        return bool(lengths.size and lengths.max() > _UNLIKE_UNITS * lengths.min())

    @cached_property
    def row_space(self) -> Floats:
        """An orthonormal basis for X's rows, in columns. It keeps large and small units apart."""
        alike = self.x / np.where(self.lengths > 0, self.lengths, 1)
        _, singular, right = np.linalg.svd(alike, full_matrices=False)
        spanning = right[singular > _DEPENDENT * singular[0]].T * self.lengths[:, None]
        if spanning.shape[1] == len(spanning):
            return np.eye(len(spanning))
        order = np.argsort(-self.lengths)
        basis = scipy.linalg.qr(spanning[order], mode="economic", pivoting=True)[0]
        return basis[np.argsort(order)]

    @property
    def rank(self) -> int:
        return self.row_space.shape[1]

    @property
    def left_out(self) -> float:
        """The share of X that lies outside the row space, where columns are all but dependent."""
        outside = self.x - self.x @ self.row_space @ self.row_space.T
        return float(np.linalg.norm(outside) / np.linalg.norm(self.lengths))

    def labels(self, names: Sequence[Any], *, short: bool) -> list[Any]:
        """A label for each column of X, from these names of the table's columns."""
        pairs = list(zip(names, self.table.is_number, strict=True))
        labels = [name for name, is_number in pairs if is_number]
        variables = [str(name) for name, is_number in pairs if not is_number]
        for variable, factor in zip(
            abbreviated(variables) if short else variables, self.table.factors, strict=True
        ):
            labels += [f"{variable}.{level}" for level in factor.levels]
        return [label for label, kept in zip(labels, self.kept, strict=True) if kept]
