"""Cluster correspondence analysis, iFCB, MCA k-means, and k-means after an MCA.

Z holds the indicators of the q variables, X is Z centred and weighted, and U the memberships.
"""

from abc import ABC, abstractmethod
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from parity.references.clustrd import axes
from parity.references.clustrd.arrays import (
    Floats,
    Labels,
    between_factor,
    group_means,
    indicators,
    sum_of_squares,
)
from parity.references.clustrd.coding import Coded
from parity.references.clustrd.kmeans import kmeans
from parity.references.clustrd.mca import correspondence
from parity.references.clustrd.solution import DenseSolution, Event, Round
from parity.references.clustrd.starts import DrawnStarts, beats, with_every_label

if TYPE_CHECKING:
    from parity.references.clustrd.options import CallOptions


class DenseCategorical(ABC):
    """The search that the solvers for categorical data share.

    A start goes on while a round gains more than ``least_gain``. Its last round stands.
    """

    least_gain: float
    most_rounds: int

    def __init__(self, options: "CallOptions", coded: Coded, d: int) -> None:
        self.options, self.coded, self.d, self.rounding = options, coded, d, options.rounding
        self.x, self.z, self.q = coded.x, coded.z, len(coded.table.factors)
        self.events: set[str] = set()

    @abstractmethod
    def first(self, labels: Labels) -> Round:
        """Where a start from this partition stands before its first round."""

    @abstractmethod
    def after(self, before: Round) -> Round:
        """Where a start stands one round later."""

    @abstractmethod
    def solution(self, end: Round) -> DenseSolution:
        """The coordinates and the criterion of a last round, before gamma stretches them."""

    def attribute_count(self) -> int:
        """What gamma divides the categories' sum of squares by: the number of variables."""
        return self.q

    def r_runs_with(self, clusters: int) -> bool:
        """Whether R goes on from a start that has another number of clusters than it should."""
        return clusters >= 2

    def at(self, labels: Labels, earlier: Labels | None = None) -> DenseSolution:
        return self._reported(self.first(labels), int(labels.max()) + 1)

    def search(self, starts: DrawnStarts) -> DenseSolution:
        k, as_r, tandem = starts.k, self.options.as_r, self.options.tandem
        most_starts = 1 if tandem and as_r else None
        in_r: Round | None = None  # the end that R returns, however many clusters it has
        best: Round | None = None  # the best end that has all k clusters
        for number, (drawn, _) in enumerate(islice(starts, most_starts)):
            labels = with_every_label(drawn, 0)
            clusters = int(labels.max()) + 1
            if clusters != k and not self.r_runs_with(clusters):
                self.events.add(Event.START_LACKS_CLUSTER)
                continue
            end = self._descend(labels)
            if not (tandem and number) and self._is_better(end, in_r):
                in_r = end
            if clusters == k and self._is_better(end, best):
                best = end
        if in_r and as_r:
            return self._reported(in_r, k)
        if in_r and len(in_r.centres) != k:
            self.events.add("C12")  # R's winner has lost a cluster
        elif in_r and not tandem:
            best = in_r
        elif best is not in_r:
            self.events.add("C6")  # R keeps the first start, and a later one is better
        if best is None:  # every start lacks a cluster, so their largest clusters are split
            for drawn, _ in islice(starts, most_starts):
                end = self._descend(with_every_label(drawn, k))
                best = end if self._is_better(end, best) else best
        assert best
        return self._reported(best, k)

    def _is_better(self, end: Round, best: Round | None) -> bool:
        return best is None or beats(end.loss, best.loss, self.rounding)

    def _descend(self, labels: Labels) -> Round:
        now = self.first(labels)
        for _ in range(self.most_rounds):
            before, now = now, self.after(now)
            if before.loss - now.loss <= self.least_gain:
                break
        return now

    def _kmeans(self, now: Round, *, lloyd: bool = False) -> Labels:
        return kmeans(now.scores, now.centres, self.rounding, self.events, lloyd=lloyd)

    def _reported(self, end: Round, k: int) -> DenseSolution:
        found = replace(self.solution(end), events=frozenset(self.events))
        if not self.options.gamma:
            return found
        of_attributes = sum_of_squares(found.attributes) / self.attribute_count()
        return found.stretched(
            np.divide(of_attributes, sum_of_squares(found.centroids) / k) ** 0.25
        )


class DenseClusterCA(DenseCategorical):
    """Cluster correspondence analysis. Its loss is minus the sum of squares between clusters."""

    least_gain, most_rounds = 1e-4, 100

    def __init__(self, options: "CallOptions", coded: Coded, d: int) -> None:
        super().__init__(options, coded, d)
        if options.up_to("1.3.5"):  # these releases weigh each variable 1/q, and the rows n
            self.x = self.x * np.sqrt(len(self.x) / self.q)
            self.most_rounds = 100 if options.up_to("1.2.2") else 101

    def r_runs_with(self, clusters: int) -> bool:
        return clusters >= max(2, self.d)

    def attribute_count(self) -> int:
        """Here it is the number of categories."""
        return int(self.z.shape[1])

    def first(self, labels: Labels) -> Round:
        factor = between_factor(self.x, labels)
        loadings = axes.separating(self.coded, factor, self.d, self.rounding)
        scores = self.x @ loadings
        centres = group_means(scores, labels)
        return Round(labels, scores, centres, loadings, -sum_of_squares(centres[labels]))

    def after(self, before: Round) -> Round:
        return self.first(self._kmeans(before))

    def solution(self, end: Round) -> DenseSolution:
        categories = end.axes * self.coded.weights[:, None]
        if self.options.up_to("1.3.5"):
            categories = categories * np.sqrt(len(self.x) * self.q)
        return DenseSolution(end.labels, end.scores, categories, end.centres, -end.loss, end.axes)


class DenseIFCB(DenseCategorical):
    """Iterative factorial clustering of binary data.

    With T = U'Z as shares and margins r and c, sqrt(q) (T - rc') / sqrt(c) = L S V'.
    A round's scores come from the partition before it. Its axes are V S.
    """

    least_gain, most_rounds = 1e-8, 101

    def r_runs_with(self, clusters: int) -> bool:
        return False

    def at(self, labels: Labels, earlier: Labels | None = None) -> DenseSolution:
        end = self._round(labels if earlier is None else earlier, labels)
        return self._reported(end, int(labels.max()) + 1)

    def first(self, labels: Labels) -> Round:
        return Round(labels, np.empty(0), np.empty(0), np.empty(0), np.inf)

    def after(self, before: Round) -> Round:
        return self._round(before.labels)

    def _round(self, earlier: Labels, labels: Labels | None = None) -> Round:
        z, q, n = self.z, self.q, len(self.z)
        table = indicators(earlier).T @ z / z.sum()
        margin = table.sum(axis=0)
        residuals = (table - np.outer(table.sum(axis=1), margin)) * np.sqrt(q / margin)
        right = axes.separating(self.coded, residuals, self.d, self.rounding)
        starting = residuals @ right  # L S
        singular = np.linalg.norm(starting, axis=0)
        singular *= singular > 1e-9 * singular.max()
        if singular.min() < 1e-14:
            self.events.add(Event.NO_SPREAD)
        weights = right / np.sqrt(margin)[:, None]
        scores = np.bincount(earlier)[earlier, None] * (z @ weights) / (n * q**0.75)
        if labels is None:
            labels = kmeans(scores, starting, self.rounding, self.events)
        centres, members = group_means(scores, labels), indicators(labels)
        members -= members.mean(axis=0)
        # R's Z - q c'/n is not the centred Z, and the port follows it.
        predicted = (z - q * margin / n) @ right @ starting.T / q**0.25
        loss = sum_of_squares(members - predicted) + sum_of_squares(scores - members @ centres)
        return Round(labels, scores, centres, right * singular, loss)

    def solution(self, end: Round) -> DenseSolution:
        margin = self.z.sum(axis=0) / self.z.sum()
        categories = end.axes / np.sqrt(margin)[:, None] / self.q**0.25
        singular = np.linalg.norm(end.axes, axis=0)
        projection = end.axes / np.where(singular > 0, singular, 1)
        return DenseSolution(end.labels, end.scores, categories, end.centres, end.loss, projection)


class DenseMCAKMeans(DenseCategorical):
    """MCA k-means.

    The scores F are the leading left singular vectors of [a X, (1 - a) U], U centred and scaled.
    The loss is a sum_j |F - P_j F|^2 + (1 - a) (d - tr F'UY), where P_j averages within the
    categories of variable j, and Y has the means of the scores before they were renewed.
    """

    least_gain, most_rounds = 1e-4, 101

    def __init__(self, options: "CallOptions", coded: Coded, d: int) -> None:
        super().__init__(options, coded, d)
        self._unclustered = self._left_vectors(self.x)

    def at(self, labels: Labels, earlier: Labels | None = None) -> DenseSolution:
        scores = self._scores(labels)
        end = self._round(labels, scores, group_means(scores, labels))
        return self._reported(end, int(labels.max()) + 1)

    def first(self, labels: Labels) -> Round:
        scores = self._unclustered
        return Round(labels, scores, group_means(scores, labels), np.empty(0), np.inf)

    def after(self, before: Round) -> Round:
        # R's kmeans cannot read the first centres of one dimension.
        labels = self._kmeans(before, lloyd=self.d == 1 and np.isinf(before.loss))
        scores = self._scores(labels)
        if not self.options.as_r:
            scores = scores * np.where((scores * before.scores).sum(axis=0) < -1e-9, -1, 1)
        # With one variable F turns freely, so the old means would say nothing.
        centres = group_means(before.scores if self.q > 1 else scores, labels)
        return self._round(labels, scores, centres)

    def solution(self, end: Round) -> DenseSolution:
        if not self.options.as_r:
            end = self._round(end.labels, end.scores, group_means(end.scores, end.labels))
        categories = centred_within_variables(self.coded, end.axes)
        projection = end.axes / self.coded.weights[:, None]
        return DenseSolution(end.labels, end.scores, categories, end.centres, end.loss, projection)

    def _scores(self, labels: Labels) -> Floats:
        a, members = self.options.alphak, indicators(labels)
        scaled = (members - members.mean(axis=0)) / np.sqrt(members.sum(axis=0))
        return self._left_vectors(np.hstack([a * self.x, (1 - a) * scaled]))

    def _left_vectors(self, matrix: Floats) -> Floats:
        """The leading ones, by an SVD of the cross-products, to which LAPACK gives R's signs."""
        products = matrix.T @ matrix
        vectors, values, _ = np.linalg.svd(self.rounding.nudged(products, np.abs(products).mean()))
        axes.require_rank(values, self.d)
        if self.options.as_r:
            vectors = vectors[:, : self.d]
        else:
            vectors = axes.leading(values, vectors, self.d, self.rounding)
            vectors = -vectors * axes.first_loading_signs(vectors)
        return matrix @ vectors / np.sqrt(values[: self.d])

    def _round(self, labels: Labels, scores: Floats, centres: Floats) -> Round:
        a, counts = self.options.alphak, self.z.sum(axis=0)[:, None]
        means = self.z.T @ scores / counts
        of_variables = self.q * self.d - float((counts * means**2).sum())
        of_clusters = self.d - float((scores * centres[labels]).sum())
        return Round(labels, scores, centres, means, a * of_variables + (1 - a) * of_clusters)


class DenseTandemMCA(DenseCategorical):
    """One run of k-means on the scores of an MCA. The loss is the sum of squares within."""

    least_gain, most_rounds = 0.0, 1

    def __init__(self, options: "CallOptions", coded: Coded, d: int) -> None:
        super().__init__(options, coded, d)
        inertias, coordinates = correspondence(options, coded)
        axes.require_rank(inertias, d)
        self._coordinates = coordinates[:, :d]

    def first(self, labels: Labels) -> Round:
        scores = self.z @ self._coordinates / self.q
        centres = group_means(scores, labels)
        loss = sum_of_squares(scores - centres[labels])
        return Round(labels, scores, centres, self._coordinates, loss)

    def after(self, before: Round) -> Round:
        return self.first(self._kmeans(before))

    def solution(self, end: Round) -> DenseSolution:
        projection = end.axes / self.coded.weights[:, None]
        return DenseSolution(end.labels, end.scores, end.axes, end.centres, 1.0, projection)


def centred_within_variables(coded: Coded, categories: Floats) -> Floats:
    return categories - group_means(categories, coded.variable_of)[coded.variable_of]
