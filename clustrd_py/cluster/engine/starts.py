"""The random starts of a fit, drawn from R's stream in R's order."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from clustrd_py.alignment import in_row_order
from clustrd_py.arguments import short_range
from clustrd_py.columns import name_rows
from clustrd_py.errors import ArgumentError
from clustrd_py.rbase.arrays import Floats, Labels
from clustrd_py.rbase.factors import factor
from clustrd_py.rbase.random import MAX_SEED, RRandom
from clustrd_py.rbase.streams import runif_from_each

MAX_STARTS = 10**7


def sub_seeds(stream: RRandom, count: int) -> NDArray[np.int64]:
    """The seeds that clustrd draws, one for each start or bootstrap replicate."""
    seeds = np.rint(2**31 * stream.runif(count, -1, 1)).astype(np.int64)
    return np.maximum(seeds, -MAX_SEED)


@dataclass(frozen=True)
class Starts:
    """A recipe for starts: each has n labels, then ``extra`` uniforms for its first axes."""

    n: int
    k: int
    extra: int
    seeds: NDArray[np.int64]
    given: Labels | None = None
    given_uniforms: Floats | None = None

    @classmethod
    def draw(
        cls,
        stream: RRandom,
        seeds: NDArray[np.int64],
        n: int,
        k: int,
        extra: int,
        given: Labels | None,
    ) -> "Starts":
        """The starts for these seeds. ``stream`` is left where R's last start would leave it."""
        if given is not None:
            if given.max() >= k:
                given = np.unique(given, return_inverse=True)[1].astype(np.uint32)
            uniforms = stream.runif(len(seeds) * extra).reshape(len(seeds), extra)
            return cls(n, k, extra, seeds, given, uniforms)
        stream.set_seed(int(seeds[-1]))
        stream.runif(n + extra)
        return cls(n, k, extra, seeds)

    def make(self, numbers: range) -> tuple[Labels, Floats]:
        """The labels and the further uniforms of some of the starts."""
        if self.given is not None and self.given_uniforms is not None:
            return np.tile(self.given, (len(numbers), 1)), self.given_uniforms[list(numbers)]
        uniforms = runif_from_each(self.seeds[numbers.start : numbers.stop], self.n + self.extra)
        labels = uniforms[:, : self.n]
        labels *= self.k
        return np.ceil(labels, out=labels).astype(np.uint32) - 1, uniforms[:, self.n :].copy()


def read_smart_start(smart_start: Any, rows: pd.Index) -> Labels:
    """A user's starting partition as labels from 0. Any labels do."""
    short_range("smartStart", smart_start, len(rows))
    # The rows of an array are numbered too, so that numbering proves nothing.
    smart_start = in_row_order("smartStart", smart_start, rows, trust_numbering=False)
    if np.ndim(smart_start) == 2 and np.shape(smart_start)[1] == 1:
        smart_start = np.ravel(smart_start)
    if np.ndim(smart_start) != 1 or len(smart_start) != len(rows):
        raise ArgumentError(
            f"smartStart must hold one cluster label for each of the {len(rows)} rows, such as "
            f"fit.cluster, but its shape is {np.shape(smart_start)}."
        )
    column = pd.Series(smart_start)
    partition = factor(column)
    if (gaps := partition.codes < 0).any():
        raise ArgumentError(f"smartStart has no label for {name_rows(rows, gaps)}.")
    # R reads 1, 2, 4 as four clusters with the third one empty.
    if column.dtype.kind in "iuf" and column.between(1, len(rows)).all() and not any(column % 1):
        return column.to_numpy(np.uint32) - 1
    return partition.codes.astype(np.uint32)
