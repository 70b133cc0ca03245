"""What the methods for numeric and mixed data share."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from clustrd_py.cluster.engine.axes import principal_axes
from clustrd_py.cluster.engine.design import Design
from clustrd_py.cluster.engine.reading import Table
from clustrd_py.cluster.engine.solution import Solution
from clustrd_py.cluster.engine.starts import Starts
from clustrd_py.cluster.methods.analysis import Analysis
from clustrd_py.columns import quote_some
from clustrd_py.errors import ArgumentError, DataError
from clustrd_py.rbase.arrays import Floats
from clustrd_py.rbase.random import RRandom
from clustrd_py.rbase.rotations import promax, varimax
from clustrd_py.remedies import option

ROTATIONS: dict[str, Callable[[Floats], Any] | None] = {
    "none": None,
    "varimax": varimax,
    "promax": promax,
}
# From this many rows on, R runs other code, whose eigensolver ranks by absolute value (C2).
LARGE = 700

_LEAST_SUM_OF_SQUARES = 1e-250


@dataclass(frozen=True, kw_only=True)
class MetricAnalysis(Analysis):
    """The analysis behind ``cluspca`` and ``cluspcamix``. A method adds its search and finish."""

    center: bool
    scale: bool
    rotation: str

    @property
    def mixed(self) -> bool:
        return self.method.reading == "mixed"

    def design(self, table: Table) -> Design:
        """Indicators are over the roots of their shares. For mixed data, variances are over n."""
        return Design.of(
            table,
            lambda counts, n: np.sqrt(n / counts),
            center=self.center,
            scale=self.scale,
            ddof=0 if self.mixed else 1,
        )

    def draw(self, stream: RRandom, design: Design, nclus: int, ndim: int) -> Starts:
        """Each start has random labels, and then uniforms for random loadings."""
        uniforms = 0 if self.release.has("loadings_from_labels") else design.width * ndim
        return Starts.draw(stream, self.start_seeds(stream), design.n, nclus, uniforms, self.given)

    def rescaled(self, design: Design, solution: Solution, nclus: int) -> Solution:
        if not self.shows_centroids_of_first_rows(design):
            return solution
        first_rows = solution.labels[: len(solution.centroids)]
        return replace(solution, centroids=solution.centroids[first_rows])

    def shows_centroids_of_first_rows(self, design: Design) -> bool:
        """Whether the release takes each row's centroid for each cluster's."""
        rotated = self.rotation != "none" and design.n < LARGE
        return rotated and self.release.has("centroids_of_first_rows")

    def rotation_of(self, loadings: Floats) -> Floats:
        """The (d, d) matrix that rotates these (m, d) loadings as ``rotation`` asks."""
        rotate = ROTATIONS[self.rotation]
        return rotate(loadings).rotmat if rotate else np.eye(loadings.shape[1])

    def unclustered(
        self, table: Table, design: Design, ndim: int | None
    ) -> tuple[Design, Solution]:
        if ndim is None:
            raise ArgumentError("With nclus=1, give ndim, the number of principal components.")
        r_differs = not self.center or (self.scale and not self.mixed)
        if r_differs and self.as_r:
            design = _as_princomp_sees(design, keep_scale=self.mixed)
        axes = principal_axes(design, ndim)
        solution = Solution.unclustered(design.project(axes[None])[0], axes.T, axes)
        if not self.center:
            solution = replace(solution, centroids=solution.scores.mean(axis=0, keepdims=True))
        if r_differs and not self.as_r:
            solution = replace(solution, differences=frozenset(["C4"]))
        return design, solution

    def possible_differences(self, table: Table, nclus: int, ndim: int) -> set[str]:
        differences, kinds = set(), set(table.kinds)
        if self.mixed and "categorical" not in kinds and kinds & {"text", "logical"}:
            differences.add("C23")  # R drops such columns, unless they were made factors there
        if not self.scale and _r_may_lose_digits(table, center=self.center):
            differences.add("C41")
        return differences

    def recoding_in_r(self, table: Table, *, one_nclus: bool) -> str | None:
        """R gives the categories of mixed data other weights."""
        return "C31" if table.factors else None

    def check_data(self, table: Table, design: Design) -> None:
        if self.mixed and self.release.has("no_mixed_data"):
            raise self.not_replayed("the methods for mixed data, which came with 1.3")
        names, coding = table.columns[table.is_number], design.coding
        center, scale = coding.center, coding.scale
        with np.errstate(over="ignore", invalid="ignore"):
            squares = design.squares[: len(scale)] * scale**2
            extreme = ~np.isfinite(squares * design.n)
        tiny = np.flatnonzero(squares < _LEAST_SUM_OF_SQUARES)
        extreme[tiny] = np.ptp(table.numbers[:, tiny], axis=0) > 0
        if extreme.any():
            raise DataError(
                f"Column {quote_some(names[extreme])} is too large or too small to square. "
                "Change its units."
            )
        # Values such as 0.3 and 0.1 + 0.2 are a constant too.
        constant = scale <= np.finfo(float).eps * np.abs(center)
        if self.scale and constant.any():
            raise DataError(
                f"Column {quote_some(names[constant])} is constant, so it cannot be scaled. "
                f"Drop it, or pass {option('scale', False)}."
            )

    def most_dimensions(self, design: Design) -> tuple[int, str]:
        counted = "columns and categories" if self.mixed else "columns"
        return design.width, f"the number of {counted}"

    def allows_more_dimensions_than_clusters(self, design: Design) -> bool:
        """R does not check this in its code for many numeric rows."""
        return not self.mixed and design.n >= LARGE


def _r_may_lose_digits(table: Table, *, center: bool) -> bool:
    """Whether the columns' ranges are so far apart that R's eigenvalues can lose half their digits.

    Our own decompositions change to Jacobi's method well before that (``needs_jacobi_svd``).
    """
    high, low = table.numbers.max(axis=0), table.numbers.min(axis=0)
    spreads = high - low if center else np.maximum(high, -low)
    spreads = spreads[spreads > 0]
    if table.factors:  # indicators have a spread near 1
        spreads = np.append(spreads, 1.0)
    return bool(spreads.size and spreads.max() > 1e4 * spreads.min())


def _as_princomp_sees(design: Design, *, keep_scale: bool) -> Design:
    """The design of R's PCA, which always centres, and in ``cluspca`` never scales (C4)."""
    coding = design.coding
    scale = coding.scale if keep_scale else np.ones_like(coding.scale)
    numbers = design.numbers * (coding.scale / scale)
    means = numbers.mean(axis=0)
    coding = replace(coding, center=coding.center + means * scale, scale=scale)
    return Design(coding, numbers - means, design.codes)
