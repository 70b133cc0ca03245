"""What iFCB returns for a partition. methods/ifcb.py has the notation.

Its scores and categories belong to the partition of the round before, which R does not keep.
Each score is a multiple of the size of its row's cluster there, and so gives that partition away.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import permutations
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment

from clustrd_py.cluster.engine.axes import eigen
from clustrd_py.cluster.engine.design import Design
from clustrd_py.cluster.methods.categorical import CategoricalAnalysis
from clustrd_py.rbase.arrays import Floats, Labels
from clustrd_py.rfiles.fits.clustering import eigenvectors
from clustrd_py.rfiles.fits.clustering.saved import CLOSE, SavedFit, Unscaled

_MOST_CLUSTERS_PERMUTED = 8
_MOST_ROWS_SWAPPED = 300
_TRIES = 20


def ifcb_solutions(
    saved: SavedFit, analysis: CategoricalAnalysis, design: Design, labels: Labels, alphak: Any
) -> Iterator[Unscaled]:
    """First as if the last round moved no row, and then from the partition that the scores show."""
    last = _LastRound(saved, analysis, design, labels)
    yield last.after(labels)
    yield from last.after_another_partition()


class _LastRound:
    """The round that ended in the partition ``labels``."""

    def __init__(
        self, saved: SavedFit, analysis: CategoricalAnalysis, design: Design, labels: Labels
    ) -> None:
        self.saved, self.design, self.labels = saved, design, labels
        self.analysis = analysis
        self.q, counts = design.codes.shape[1], design.coding.counts
        self.margin = counts / counts.sum()
        self.roots = np.sqrt(self.margin)[:, None]
        self.indicators = np.rint(design.dense() / design.weight + design.offset)
        # Each row's part of the table that is decomposed.
        rows = self.indicators - self.indicators.sum(axis=1, keepdims=True) * self.margin
        self.parts = rows * np.sqrt(self.q / self.margin) / counts.sum()
        self.principal = np.nan_to_num(saved.attcoord) * self.roots * self.q**0.25  # V S / g

    def after(self, before: Labels) -> Unscaled:
        """The solution, if the round began with the partition ``before``."""
        k, n, chosen = self.saved.k, self.design.n, np.arange(self.saved.d)
        table = np.eye(k)[before].T @ self.parts
        values, vectors = eigen(table.T @ table)
        axes = eigenvectors.nearest_axes(
            values, vectors.T, chosen, eigenvectors.unit(self.principal)
        )
        found = self._solution(
            axes, np.linalg.norm(table @ axes, axis=0), np.bincount(before)[before]
        )

        members, solution = np.eye(k)[self.labels], found.solution
        members -= members.mean(axis=0)
        fitted = (
            (self.indicators - self.margin * self.q / n) @ axes @ (table @ axes).T / self.q**0.25
        )
        loss = (members**2).sum() + (fitted**2).sum()
        loss += ((solution.scores - members @ solution.centroids) ** 2).sum()
        # The loss pairs each cluster with the one that its k-means centre came from.
        overlaps = members.T @ fitted
        pairings = [linear_sum_assignment(overlaps, maximize=True)[1]]
        if k <= _MOST_CLUSTERS_PERMUTED:
            pairings = list(permutations(range(k)))
        losses = loss - 2 * overlaps[np.arange(k), pairings].sum(axis=1)
        found = replace(found, arbitrary_axes=eigenvectors.tied(values, chosen) > 0)
        return found.changed(
            criterion=float(losses[np.abs(losses - self.saved.criterion).argmin()])
        )

    def after_another_partition(self) -> Iterator[Unscaled]:
        axes = eigenvectors.unit(self.principal)
        directions = self._directions(axes)
        multiples = (self.saved.obscoord * directions).sum(axis=1) / (directions**2).sum(axis=1)
        g = self.saved.k / (1 / multiples).sum()  # the inverse sizes of all rows add up to k
        sizes = np.rint(multiples / g)
        distinct, counts = np.unique(sizes, return_counts=True)
        if not (distinct.min() >= 1 and (counts % distinct == 0).all()):
            return
        if (counts // distinct).sum() != self.saved.k:
            return
        singular = np.linalg.norm(self.principal, axis=0) * g
        before, settled = self._split_ties(sizes.astype(int), axes, singular)
        yield self.after(before)
        settled = settled or self._has_axes_of(self.labels) or self._has_axes_of(before)
        # With all sizes equal, the scores of any MCA would pass for these.
        if not settled and 1 < len(distinct) < self.saved.k:
            left, _, right = np.linalg.svd(axes, full_matrices=False)
            reason = "It rests on the partition before the last, whose equal sizes hide it."
            found = self._solution(left @ right, singular, sizes)
            found = replace(found, underived={"attcoord": reason, "criterion": reason})
            yield found.changed(criterion=self.saved.criterion)

    def _has_axes_of(self, before: Labels) -> bool:
        """Whether the saved categories point as this partition's do, whatever their lengths."""
        both = self.after(before).solution.attributes, self.saved.attcoord
        ours, saved = (part / np.linalg.norm(part) for part in both)
        return bool(np.abs(ours - saved).max() < CLOSE)

    def _directions(self, axes: Floats) -> Floats:
        return self.indicators @ (axes / self.roots) / (self.design.n * self.q**0.75)

    def _solution(self, axes: Floats, singular: Floats, sizes: Any) -> Unscaled:
        scores = sizes[:, None] * self._directions(axes)
        categories = axes * singular / self.roots / self.q**0.25
        return Unscaled.of(
            self.analysis,
            self.design,
            self.labels,
            scores,
            categories.T,
            np.nan,
            arbitrary_axes=False,
        )

    def _split_ties(self, sizes: Any, axes: Floats, singular: Floats) -> tuple[Labels, bool]:
        """Among clusters of one size, swap rows until the table has the saved decomposition."""
        order = np.lexsort([self.labels, sizes])
        in_order = np.cumsum(1 / sizes[order]) - 0.5 / sizes[order]
        before = np.empty(len(sizes), np.uint32)
        before[order] = in_order.astype(np.uint32)
        target, random = axes * singular**2, np.random.default_rng(0)
        for _ in range(_TRIES if len(sizes) <= _MOST_ROWS_SWAPPED else 1):
            if self._descend(before, sizes, axes, target) < CLOSE * np.linalg.norm(target):
                return before, True
            for size in np.unique(sizes):
                before[sizes == size] = random.permutation(before[sizes == size])
        return before, False

    def _descend(self, before: Labels, sizes: Any, axes: Floats, target: Floats) -> float:
        """Make the best swap, in place, for as long as one helps. Gives the distance left."""
        rows = len(sizes) if len(sizes) <= _MOST_ROWS_SWAPPED else 0
        first, second = np.triu_indices(rows, 1)
        while True:
            table = np.eye(self.saved.k)[before].T @ self.parts
            residual = table.T @ table @ axes - target
            swappable = (sizes[first] == sizes[second]) & (before[first] != before[second])
            one, other = first[swappable], second[swappable]
            if not len(one):
                return float(np.linalg.norm(residual))
            moved = self.parts[other] - self.parts[one]
            apart = table[before[one]] - table[before[other]] + moved
            change = moved[..., None] * (apart @ axes)[:, None]
            change += apart[..., None] * (moved @ axes)[:, None]
            distances = np.linalg.norm(residual + change, axis=(1, 2))
            best = distances.argmin()
            if not distances[best] < (1 - 1e-9) * np.linalg.norm(residual) - 1e-15:
                return float(np.linalg.norm(residual))
            before[[one[best], other[best]]] = before[[other[best], one[best]]]
