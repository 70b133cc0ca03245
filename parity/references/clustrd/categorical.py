"""Cluster correspondence analysis, iFCB, MCA k-means, and MCA with or without k-means after it.

Z holds the indicators of the q variables, X is Z centred and weighted, and U the memberships.
"""

from abc import ABC, abstractmethod
from dataclasses import replace
from itertools import islice

import numpy as np

from parity.references.clustrd import axes
from parity.references.clustrd.arrays import Floats, Labels, group_means, indicators, sum_of_squares
from parity.references.clustrd.coding import Coded
from parity.references.clustrd.kmeans import kmeans
from parity.references.clustrd.options import Options
from parity.references.clustrd.solution import Round, Solution
from parity.references.clustrd.starts import Starts, beats, with_every_label


class Categorical(ABC):
    """A start goes on while a round gains more than ``least_gain``. Its last round stands."""

    least_gain: float
    most_rounds: int

    def __init__(self, options: Options, coded: Coded, d: int) -> None:
        self.options, self.coded, self.d, self.rounding = options, coded, d, options.rounding
        self.x, self.z, self.q = coded.x, coded.z, len(coded.table.factors)
        self.met: set[str] = set()

    @abstractmethod
    def first(self, labels: Labels) -> Round: ...

    @abstractmethod
    def after(self, before: Round) -> Round: ...

    @abstractmethod
    def solution(self, end: Round) -> Solution: ...

    def r_runs_with(self, clusters: int) -> bool:
        """Whether R goes on from a start that has another number of clusters than it should."""
        return clusters >= 2

    def at(self, labels: Labels, earlier: Labels | None = None) -> Solution:
        return self._reported(self.first(labels), int(labels.max()) + 1)

    def search(self, starts: Starts) -> Solution:
        k, as_r, tandem = starts.k, self.options.as_r, self.options.tandem
        # The best end of all, as R has it, and the best with k clusters.
        in_r: Round | None = None
        whole: Round | None = None
        for number, (drawn, _) in enumerate(islice(starts, 1 if tandem and as_r else None)):
            labels = with_every_label(drawn, 0)
            clusters = int(labels.max()) + 1
            if clusters != k and not self.r_runs_with(clusters):
                self.met.add("start too small")
                continue
            end = self._descend(labels)
            if not (tandem and number) and self._is_better(end, in_r):
                in_r = end
            if clusters == k and self._is_better(end, whole):
                whole = end
        if in_r and as_r:
            return self._reported(in_r, k)
        if in_r and len(in_r.centres) != k:
            self.met.add("C12")
        elif in_r and not tandem:
            whole = in_r
        elif whole is not in_r:
            self.met.add("C6")
        for drawn, _ in () if whole else islice(starts, 1 if tandem and as_r else None):
            end = self._descend(with_every_label(drawn, k))
            whole = end if self._is_better(end, whole) else whole
        assert whole
        return self._reported(whole, k)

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
        return kmeans(now.scores, now.centres, self.rounding, self.met, lloyd=lloyd)

    def _reported(self, end: Round, k: int) -> Solution:
        found = replace(self.solution(end), met=frozenset(self.met))
        if not self.options.gamma:
            return found
        points = self.z.shape[1] if self.options.method == "clusCA" else self.q
        spreads = sum_of_squares(found.attributes) / points, sum_of_squares(found.centroids) / k
        return _stretched(found, np.divide(*spreads) ** 0.25)


class ClusterCA(Categorical):
    """The loss is minus the sum of squares of the scores between the clusters."""

    least_gain, most_rounds = 1e-4, 100

    def r_runs_with(self, clusters: int) -> bool:
        return clusters >= max(2, self.d)

    def first(self, labels: Labels) -> Round:
        factor = group_means(self.x, labels) * np.sqrt(np.bincount(labels))[:, None]
        loadings = axes.separating(self.coded, factor, self.d, self.rounding)
        scores = self.x @ loadings
        centres = group_means(scores, labels)
        return Round(labels, scores, centres, loadings, -sum_of_squares(centres[labels]))

    def after(self, before: Round) -> Round:
        return self.first(self._kmeans(before))

    def solution(self, end: Round) -> Solution:
        categories = end.axes * self.coded.weights[:, None]
        return Solution(end.labels, end.scores, categories, end.centres, -end.loss, end.axes)


class IFCB(Categorical):
    """With T = U'Z as shares and margins r and c, sqrt(q) (T - rc') / sqrt(c) = L S V'.

    A round's scores come from the partition before it. Its axes are V S.
    """

    least_gain, most_rounds = 1e-8, 101

    def r_runs_with(self, clusters: int) -> bool:
        return False

    def at(self, labels: Labels, earlier: Labels | None = None) -> Solution:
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
            self.met.add("no spread")
        weights = right / np.sqrt(margin)[:, None]
        scores = np.bincount(earlier)[earlier, None] * (z @ weights) / (n * q**0.75)
        if labels is None:
            labels = kmeans(scores, starting, self.rounding, self.met)
        centres, members = group_means(scores, labels), indicators(labels)
        members -= members.mean(axis=0)
        # R's Z - q c'/n is not the centred Z, and the port follows it.
        predicted = (z - q * margin / n) @ right @ starting.T / q**0.25
        loss = sum_of_squares(members - predicted) + sum_of_squares(scores - members @ centres)
        return Round(labels, scores, centres, right * singular, loss)

    def solution(self, end: Round) -> Solution:
        margin = self.z.sum(axis=0) / self.z.sum()
        categories = end.axes / np.sqrt(margin)[:, None] / self.q**0.25
        singular = np.linalg.norm(end.axes, axis=0)
        placing = end.axes / np.where(singular > 0, singular, 1)
        return Solution(end.labels, end.scores, categories, end.centres, end.loss, placing)


class MCAKMeans(Categorical):
    """The scores F are the leading left singular vectors of [a X, (1 - a) U], U centred and scaled.

    The loss is a sum_j |F - P_j F|^2 + (1 - a) (d - tr F'UY), where P_j averages within the
    categories of variable j, and Y has the means of the scores before they were renewed.
    """

    least_gain, most_rounds = 1e-4, 101

    def __init__(self, options: Options, coded: Coded, d: int) -> None:
        super().__init__(options, coded, d)
        self._unclustered = self._left_vectors(self.x)

    def at(self, labels: Labels, earlier: Labels | None = None) -> Solution:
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

    def solution(self, end: Round) -> Solution:
        if not self.options.as_r:
            end = self._round(end.labels, end.scores, group_means(end.scores, end.labels))
        categories = centred_within_variables(self.coded, end.axes)
        placing = end.axes / self.coded.weights[:, None]
        return Solution(end.labels, end.scores, categories, end.centres, end.loss, placing)

    def _scores(self, labels: Labels) -> Floats:
        a, members = self.options.alphak, indicators(labels)
        scaled = (members - members.mean(axis=0)) / np.sqrt(members.sum(axis=0))
        return self._left_vectors(np.hstack([a * self.x, (1 - a) * scaled]))

    def _left_vectors(self, matrix: Floats) -> Floats:
        """Through the SVD of the cross-products, whose signs from LAPACK are those of R."""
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


class TandemMCA(Categorical):
    """One run of k-means on the scores of an MCA. The loss is the sum of squares within."""

    least_gain, most_rounds = 0.0, 1

    def __init__(self, options: Options, coded: Coded, d: int) -> None:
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

    def solution(self, end: Round) -> Solution:
        placing = end.axes / self.coded.weights[:, None]
        return Solution(end.labels, end.scores, end.axes, end.centres, 1.0, placing)


def categorical_method(options: Options, coded: Coded, d: int) -> Categorical:
    if options.method == "MCAk":
        return TandemMCA(options, coded, d) if options.tandem else MCAKMeans(options, coded, d)
    return ClusterCA(options, coded, d) if options.method == "clusCA" else IFCB(options, coded, d)


def centred_within_variables(coded: Coded, categories: Floats) -> Floats:
    return categories - group_means(categories, coded.variable_of)[coded.variable_of]


def correspondence(options: Options, coded: Coded) -> tuple[Floats, Floats]:
    """The inertias of the indicator matrix, and the standard coordinates of its categories."""
    z, q = coded.z, len(coded.table.factors)
    burt = z.T @ z
    masses = burt.sum(axis=0) / burt.sum()
    has_gaps = z.sum() < len(z) * q
    if has_gaps:  # R leaves the diagonal out, which otherwise only shifts the eigenvalues
        np.fill_diagonal(burt, 0)
    independent = np.outer(masses, masses)
    residuals = (burt / burt.sum() - independent) / np.sqrt(independent)
    values, vectors = axes.eigen(options.rounding.nudged(residuals, np.sqrt(independent)))
    vectors = axes.leading(values, vectors, len(values), options.rounding)
    return (1 + (q - 1) * values) / q if has_gaps else values, vectors / np.sqrt(masses)[:, None]


def above_average(inertias: Floats, q: int) -> int:
    """The number of dimensions that R's MCA reports."""
    return int(np.count_nonzero(q * inertias > 1 + 1e-8 * max(q - 1, 1)))


def mca(options: Options, coded: Coded, d: int | None) -> Solution:
    inertias, coordinates = correspondence(options, coded)
    q = len(coded.table.factors)
    in_r = max(1, above_average(inertias, q))
    d = in_r if d is None or options.as_r else d
    axes.require_rank(inertias, d)
    kept, labels = coordinates[:, :d], np.zeros(len(coded.z), np.intp)
    found = Solution(labels, coded.z @ kept / q, kept, np.zeros((1, d)), 1.0, kept)
    found = replace(found, met=frozenset(["C17"] * (d != in_r)))
    spread = sum_of_squares(coordinates[:, :in_r]) / q
    return _stretched(found, spread**0.25) if options.gamma else found


def _stretched(found: Solution, gamma: float) -> Solution:
    scores, centroids = found.scores * gamma, found.centroids * gamma
    return replace(found, scores=scores, centroids=centroids, attributes=found.attributes / gamma)
