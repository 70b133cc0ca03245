"""The distinct patterns of answers, and what a model makes of them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from clustrd_py.latent import kernels
from clustrd_py.latent.kernels import Positions
from clustrd_py.latent.lanes import WIDTH
from clustrd_py.rbase.arrays import Floats

_NOBODY = 1e-6  # in rows


@dataclass(frozen=True)
class ClassModel:
    """The probability (levels, classes) of each level of each item, and the class shares."""

    probs: Floats
    shares: Floats


@dataclass(frozen=True)
class Patterns:
    """``codes`` (patterns, items) counts through the levels of all items. A gap is past the last.

    ``sizes`` has the number of levels of each item, and ``of_row`` the pattern of each row.
    """

    codes: Positions
    sizes: NDArray[np.intp]
    of_row: Positions

    @classmethod
    def of(cls, codes: Positions, sizes: NDArray[np.intp]) -> "Patterns":
        """From the codes of every row."""
        key, span, first = np.zeros(len(codes), np.int64), 1, 0
        for column, size in zip(codes.T, sizes.tolist(), strict=True):
            if span * (size + 1) >= 2**63:
                key, span = pd.factorize(key)[0], len(codes)
            key = key * (size + 1) + np.minimum(column - np.uint32(first), np.uint32(size))
            span, first = span * (size + 1), first + size
        of_row, distinct = pd.factorize(key)
        examples = np.empty(len(distinct), np.intp)
        examples[of_row] = np.arange(len(codes))
        return cls(np.ascontiguousarray(codes[examples]), sizes, of_row.astype(np.uint32))

    @property
    def levels(self) -> int:
        return int(self.sizes.sum())

    @property
    def firsts(self) -> NDArray[np.intp]:
        """The first level of each item."""
        return np.cumsum(self.sizes) - self.sizes

    @property
    def gaps(self) -> NDArray[np.bool_]:
        return np.equal(self.codes, self.levels)

    @cached_property
    def is_blank(self) -> NDArray[np.bool_]:
        """Whether each pattern has no answer at all."""
        return np.asarray(self.gaps.all(axis=1))

    @cached_property
    def is_complete(self) -> NDArray[np.bool_]:
        return np.asarray(~self.gaps.any(axis=1))

    @cached_property
    def counts(self) -> NDArray[np.intp]:
        """The number of rows with each pattern."""
        return np.bincount(self.of_row, minlength=len(self.codes))

    @cached_property
    def is_given(self) -> NDArray[np.bool_]:
        """Whether any row has each level."""
        given = np.zeros(self.levels + 1, bool)
        given[self.codes] = True
        return given[:-1]

    @property
    def given_sizes(self) -> NDArray[np.intp]:
        """The number of levels of each item that some row has."""
        return np.add.reduceat(self.is_given, self.firsts, dtype=np.intp)

    @cached_property
    def slots(self) -> tuple[Positions, Positions, Positions, Positions]:
        """Where the kernels add a row's weight, and which sum divides that of each level.

        After the levels, each item has a slot for its gaps and one for all its answers. Items
        without gaps share the latter.
        """
        gaps, items = self.gaps, np.arange(len(self.sizes), dtype=np.uint32)
        of_gaps = items + np.uint32(self.levels)
        has_gaps = gaps.any(axis=0)
        leader = np.where(has_gaps, items, has_gaps.argmin())
        of_totals = (leader + self.levels + len(items)).astype(np.uint32)
        own = np.unique(leader)
        answered = np.ascontiguousarray(np.where(gaps[:, own], of_gaps[own], of_totals[own]))
        answers = np.where(gaps, of_gaps, self.codes)
        return answers, answered, self.of_row, np.repeat(of_totals, self.sizes)

    def unanswered(self, posterior: Floats) -> NDArray[np.bool_]:
        """Whether (levels, classes) no member of the class answers the item of the level."""
        weights = ~self.gaps.T @ (posterior * self.counts[:, None])
        return np.repeat(weights < _NOBODY, self.sizes, axis=0) & self.is_given[:, None]

    def as_table(self, model: ClassModel) -> Floats:
        """The model in the kernels' layout. Spare lanes are classes with no share."""
        nclass = len(model.shares)
        table = np.ones((self.levels + 2 * len(self.sizes) + 1, -(-nclass // WIDTH) * WIDTH))
        table[: self.levels, :nclass], table[-1] = model.probs, 0.0
        table[-1, :nclass] = model.shares
        return table.reshape(len(table), -1, WIDTH).transpose(1, 0, 2).copy()

    def as_model(self, table: Floats, nclass: int) -> ClassModel:
        columns = _by_class(table, nclass)
        return ClassModel(columns[: self.levels], columns[-1])

    def workspace(self, table: Floats) -> tuple[Floats, Floats, Floats]:
        """The arrays that the kernels fill: scratch, the posteriors and the log-likelihoods."""
        count = len(self.codes)
        return np.empty_like(table), np.empty((len(table), count, WIDTH)), np.empty(count)

    def under(self, model: ClassModel, as_r: bool = False) -> tuple[Floats, Floats]:
        """The posterior (patterns, classes) and the log-probability of each pattern."""
        table, nclass = self.as_table(model), len(model.shares)
        scratch, posterior, llik = self.workspace(table)
        kernels.expect(self.slots[0], nclass, as_r, table, scratch, posterior, llik)
        return _by_class(posterior, nclass), llik


def _by_class(grouped: Floats, nclass: int) -> Floats:
    return np.hstack(list(grouped))[:, :nclass]
