"""A matrix that stands for its centred and scaled copy, and makes only the blocks in use."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clustrd_py.pls.algorithms import blocks

Array = NDArray[np.float64]
_ALL = slice(None)


@dataclass(frozen=True)
class Centred:
    """``(raw - means) * factors``. A product with it takes one pass over ``raw``."""

    raw: Any
    means: Array
    factors: Array | None
    n_jobs: int | None = None

    __array_ufunc__ = None  # so that NumPy leaves ``array @ self`` to us

    def of(self, raw: Any, columns: slice = _ALL) -> Array:
        """Some rows or columns of ``raw``, centred and scaled."""
        centred: Array = np.subtract(raw, self.means[columns], dtype=np.float64)
        if self.factors is not None:
            centred *= self.factors[columns]
        return centred

    def __matmul__(self, columns: Array) -> Array:
        def of_block(rows: slice) -> Array:
            return self.of(self.raw[rows]) @ columns

        return np.vstack(
            [*blocks.each(of_block, blocks.spans(self.raw.shape, least=64), self.n_jobs)]
        )

    def __rmatmul__(self, rows: Array) -> Array:
        n, p = self.raw.shape
        product = np.empty((len(rows), p))

        def fill(columns: slice) -> None:
            np.matmul(rows, self.of(self.raw[:, columns], columns), out=product[:, columns])

        list(blocks.each(fill, blocks.spans((p, n), least=64), self.n_jobs))
        return product
