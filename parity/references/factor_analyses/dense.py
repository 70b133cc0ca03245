"""A weighted SVD, and the points on its axes. Only numbers are given, and no labels."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from parity.references.expected import Defect, Refusal, Rounding

Parts = dict[str, Any]
_BY_DIMENSION = ("coord", "cor", "cos2", "contrib", "v_test", "eta2", "coord_sup", "cos2_sup")


def over(above: Any, below: Any) -> Any:
    """Each row over its entry of ``below``, and NaN where that is all but zero."""
    return above / np.where(below > 1e-25, below, np.nan)[:, None]


class DenseSVD:
    """Of centred ``x``, with the row masses ``r`` and the column weights ``c``."""

    def __init__(self, rounding: Rounding, x: Any, r: Any, c: Any, ncp: int) -> None:
        self.x, self.r, self.c, self.ncp = x, r, c, ncp
        n, width = x.shape
        matrix = rounding.nudged(x * np.sqrt(np.outer(r, c)))
        _, sizes, axes = np.linalg.svd(matrix, full_matrices=False)
        if not np.ptp(x, axis=0).any():
            raise Refusal("do not differ|at least 2", "F14")
        sizes = np.where(sizes > 1e-12 * sizes[0], sizes, 0)[: min(n - 1, width)]
        apart = np.flatnonzero(-np.diff(sizes) > 1e-11 * sizes[:-1]) + 1
        runs = np.split(np.arange(len(sizes)), apart)
        self.ties = [run for run in runs if len(run) > 1 and sizes[run[0]] > 0 and run[0] < ncp]
        for run in self.ties:
            earliness = axes[run] @ np.diag((np.arange(width) + np.pi) ** -0.5) @ axes[run].T
            axes[run] = np.linalg.eigh(earliness)[1].T[::-1] @ axes[run]
        axes = axes[:ncp] * (sizes[:ncp, None] > 0)
        sums = axes.sum(axis=1)
        firsts = [axis[np.argmax(np.abs(axis) > 1e-9 * np.abs(axis).max())] for axis in axes]
        axes = axes * np.sign(np.where(np.abs(sums) > 1e-9, sums, firsts))[:, None]
        self.has_no_sign = (np.abs(sums) <= 1e-9) | (ncp == 1 and width < n)
        self.sizes, self.spreads, self.v = sizes, sizes[:ncp], axes.T / np.sqrt(c)[:, None]
        self.u = (x * c) @ self.v / np.where(self.spreads > 0, self.spreads, np.inf)

    def eig(self, listed: int) -> Any:
        shares = 100 * self.sizes**2 / (self.sizes**2).sum()
        return np.column_stack([self.sizes**2, shares, shares.cumsum()])[:listed]

    def rows(self, x: Any, *, dist: bool = True) -> Parts:
        coord, squares = (x * self.c) @ self.v, x**2 @ self.c
        return {"coord": coord, "cos2": over(coord**2, squares)} | (
            {"dist": np.sqrt(squares)} if dist else {}
        )

    def active_rows(self, *, dist: bool = True) -> Parts:
        return self.rows(self.x, dist=dist) | {"contrib": 100 * self.r[:, None] * self.u**2}

    def columns(self, x: Any) -> Parts:
        """Of any centred columns of the active rows."""
        coord = (x.T * self.r) @ self.u
        return {"coord": coord, "cos2": over(coord**2, self.r @ x**2)}

    def active_columns(self) -> Parts:
        return self.columns(self.x) | {"contrib": 100 * self.c[:, None] * self.v**2}

    def correlations(self, x: Any) -> Any:
        x = x - self.r @ x
        return over((x.T * self.r) @ self.u, np.sqrt(self.r @ x**2))

    def means(self, z: Any, values: Any) -> Any:
        """The mean of ``values`` over the rows that each indicator marks."""
        return over((z.T * self.r) @ values, self.r @ z)

    def eta2(self, factors: list[Any]) -> Any:
        with_gaps = (np.column_stack([z, 1 - z.sum(axis=1)]) for z in factors)
        parts = ((self.r @ z)[:, None] * self.means(z, self.u) ** 2 for z in with_gaps)
        return np.array([np.nansum(part, axis=0) for part in parts])

    def v_tests(self, z: Any, means: Any, size: float) -> Any:
        counts = size * self.r @ z
        if size <= 1:
            return means * np.sqrt(counts)[:, None]
        others = size * self.r @ (1 - z)
        return over(means * np.sqrt(counts * (size - 1))[:, None], np.sqrt(others))


@dataclass
class DenseAnalysis:
    """A result in R's form. ``place`` gives the result of ``predict`` for a table."""

    svd: DenseSVD
    parts: Parts
    found: list[Defect] = field(default_factory=list)
    place: Any = None
    table: Any = None  # the Division, for a clustering of the rows

    def fields(self) -> Parts:
        return self.parts

    def tables(self) -> Iterator[tuple[str, Any]]:
        """The fields that have a column for each dimension."""
        for name, part in self.parts.items():
            for key, values in part.items() if isinstance(part, dict) else [(name, part)]:
                if key in (*_BY_DIMENSION, "U", "V"):
                    yield (f"{name}.{key}" if isinstance(part, dict) else name), values

    def defects(self) -> Iterator[Defect]:
        yield from self.found
        dimensions, tables = np.arange(self.svd.ncp), dict(self.tables())
        # A tie among the axes that are kept is aligned. One with an axis that is not, cannot be.
        for run in self.svd.ties:
            if run[-1] >= self.svd.ncp:
                yield Defect("F1", dict.fromkeys(tables, np.isin(dimensions, run)))
        noise = {
            name: (self.svd.spreads == 0) | (np.isnan(x) & name.endswith(("cos2", "cor", "v_test")))
            for name, x in tables.items()
        }
        if "dist" in self.parts:  # which R may only imply by its squared cosines
            noise["dist"] = ~(self.parts["cos2"].sum(axis=1) > 1e-12)
        yield Defect("F2", noise)
