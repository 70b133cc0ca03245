"""The analyses that may lie behind a saved ``cluspca`` or ``cluspcamix``."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import scipy.linalg
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from clustrd_py.cluster.engine.axes import eigen
from clustrd_py.cluster.engine.design import Design
from clustrd_py.cluster.engine.kernels import means_and_within
from clustrd_py.cluster.engine.solution import Solution
from clustrd_py.cluster.methods.metric import LARGE, ROTATIONS
from clustrd_py.cluster.methods.reduced import ReducedAnalysis, ReducedKMeans
from clustrd_py.cluster.methods.table import METHODS, analysis_of, methods_of
from clustrd_py.errors import DataError
from clustrd_py.rbase.arrays import Floats, Labels
from clustrd_py.releases.clustrd import Releases, having
from clustrd_py.rfiles.fits.clustering import eigenvectors
from clustrd_py.rfiles.fits.clustering.saved import (
    CLOSE,
    LEFT_BY_KMEANS,
    Data,
    Derivation,
    SavedFit,
)

# R stops once a round gains 1e-6 of the loss. The next round could have gained this much.
LEFT_BY_SEARCH = 1e-4
# Scores this small beside the data are rounding error.
_NOISE = 1e-10


def derivations(
    saved: SavedFit, data: Data, labels: Labels, given: Mapping[str, Any]
) -> Iterator[Derivation]:
    """The likeliest first, and those that need a defect of R after those that do not."""
    names = methods_of(saved.function)
    newest = saved.releases[-1]
    plain = analysis_of(
        names[0], center=saved.center, scale=saved.scale, nstart=saved.nstart, as_r=newest.name
    )
    assert isinstance(plain, ReducedAnalysis)
    design = plain.design(data.table)
    plain.check_data(data.table, design)
    one_table = saved.k == 1 or newest.has("mixed_one_table")
    expected = design.width if one_table else design.numbers.shape[1]
    if len(saved.attcoord) != expected or saved.d > design.width:
        raise DataError(f"attcoord has {len(saved.attcoord)} rows, but the data give {expected}.")
    if saved.k == 1:
        yield from _principal_components(saved, data, labels, plain, design)
        return
    fit = _PartitionedData(saved, data, design, labels)
    rotations = [given["rotation"]] if "rotation" in given else list(ROTATIONS)
    for alpha in _alphas(fit, given):
        standing_for_alpha = (name for name in names if METHODS[name].options.get("alpha") == alpha)
        method = METHODS[given.get("method", next(standing_for_alpha, names[0]))]
        for rotation in rotations:
            yield from fit.under(replace(plain, method=method, alpha=alpha, rotation=rotation))


def accurate_solution(found: Derivation) -> Solution:
    """The saved partition as we fit it, with each dimension accurate in its own units."""
    saved, analysis, design = found.saved, found.analysis, found.design
    assert isinstance(analysis, ReducedAnalysis)
    analysis = replace(analysis, as_r=False)
    if saved.k == 1:
        return analysis.unclustered(found.data.table, design, saved.d)[1]
    algorithm = ReducedKMeans(design, saved.k, saved.d, analysis.alpha, as_r=False)
    end = algorithm.best_for(saved.labels[None], saved.k).take(0)
    within = means_and_within(end.scores, saved.labels, saved.k)[1]
    criterion = _criterion(analysis.alpha, design.dense() - end.scores @ end.axes, within)
    solution = analysis.finish(design, end)
    return replace(solution, criterion=criterion, differences=found.solution.differences)


def _criterion(alpha: float, residuals: Floats, within: float) -> float:
    """From the residuals themselves. The search's shortcut would lose columns in small units."""
    return alpha * float((residuals**2).sum()) + (1 - alpha) * within


def _with_each_centroid(found: Derivation, releases: Releases) -> Iterator[Derivation]:
    """With the clusters' means, and then with the centroids that some releases give instead."""
    analysis, solution, saved = found.analysis, found.solution, found.saved
    assert isinstance(analysis, ReducedAnalysis)
    faulty = tuple(
        release
        for release in releases
        if replace(analysis, release=release).shows_centroids_of_first_rows(found.design)
    )
    if sound := tuple(release for release in releases if release not in faulty):
        # With a first row in each cluster, the faulty releases can be right by chance.
        by_chance = len(set(solution.labels[: saved.k].tolist())) == saved.k
        yield replace(found, releases=releases if by_chance else sound)
    if faulty:
        # Their order is that of the search's own labels, which are not saved.
        centroids = solution.centroids[solution.labels[: saved.k]]
        distances = cdist(np.nan_to_num(saved.centroid), np.nan_to_num(centroids), "chebyshev")
        order = linear_sum_assignment(np.nan_to_num(distances))[1]
        why = "These releases save those of the first rows, in an order that nothing checks."
        yield replace(
            found,
            solution=replace(solution, centroids=centroids[order]),
            underived={**found.underived, "centroid": why},
            releases=faulty,
        )


def _principal_components(
    saved: SavedFit, data: Data, labels: Labels, analysis: ReducedAnalysis, design: Design
) -> Iterator[Derivation]:
    in_r, _ = analysis.unclustered(data.table, design, saved.d)
    for seen in (design, in_r):
        # R's PCA always centres, and cluspca's never scales (C4).
        differences = data.differences | ({"C4"} if seen is not design else set())
        fit = _PartitionedData(saved, replace(data, differences=differences), seen, labels)
        found = next(fit.under(replace(analysis, alpha=1.0)))
        solution = replace(
            found.solution, centroids=np.zeros((1, saved.d)), criterion=1.0, categories=None
        )
        yield replace(found, analysis=analysis, solution=solution, floors={"attcoord": 1.0})


def _alphas(fit: "_PartitionedData", given: Mapping[str, Any]) -> Iterator[float]:
    """The loadings give alpha exactly. The criterion could be met by some alpha whatever it is."""
    if "alpha" in given:
        yield given["alpha"]
        return
    revealed: list[float] = []
    for axes in (fit.guess, fit.from_scores):
        within = (fit.between - fit.design.gram) @ axes
        revealed += eigenvectors.weights_of(axes, within, fit.design.gram @ axes)
    span = np.linalg.qr(fit.guess)[0]
    kept, between = (np.trace(span.T @ part @ span) for part in (fit.design.gram, fit.between))
    lost, within = fit.total - kept, kept - between
    by_criterion = (fit.saved.criterion - within) / (lost - within)
    simple = map(eigenvectors.simple_fraction, [*revealed, by_criterion])
    candidates = [0.5, 0.0, 1.0, *simple, *(a for a in revealed if 0 < a < 1)]
    if "method" in given:  # which stands for its usual alpha
        candidates = [METHODS[given["method"]].options["alpha"]]
    yield from dict.fromkeys(candidates)


class _PartitionedData:
    """One partition of one matrix, and the saved loadings as a guide to what is arbitrary."""

    def __init__(self, saved: SavedFit, data: Data, design: Design, labels: Labels) -> None:
        self.saved, self.data, self.design, self.labels = saved, data, design, labels
        factor = design.between(labels[None], saved.k)[0]
        self.between, self.total = factor.T @ factor, float(design.squares.sum())
        self.matrix = matrix = design.dense()
        shown = len(saved.attcoord)
        scores, self.guess = np.nan_to_num(saved.obscoord), np.nan_to_num(saved.attcoord)
        self.from_scores: Any = np.linalg.lstsq(matrix, scores, rcond=1e-10)[0]
        if shown < design.width:  # R does not keep the loadings of the categories
            rest = scores - matrix[:, :shown] @ self.guess
            axes = np.vstack([self.guess, np.linalg.lstsq(matrix[:, shown:], rest, rcond=1e-10)[0]])
            unseen = scipy.linalg.null_space(design.gram[shown:, shown:], rcond=1e-12)
            self.guess = eigenvectors.completed(axes, np.pad(unseen, ((shown, 0), (0, 0))))

    def under(self, analysis: ReducedAnalysis) -> Iterator[Derivation]:
        """With the best axes, and then with those that R gets by ranking eigenvalues by size."""
        alpha, d = analysis.alpha, self.saved.d
        matrix = (1 - alpha) * self.between - (1 - 2 * alpha) * self.design.gram
        values, vectors = eigen(matrix)
        orders, largest = {"": np.arange(d)}, np.argsort(-np.abs(values), kind="stable")[:d]
        if alpha < 0.5 and self.design.n >= LARGE:
            orders["C2"] = np.sort(largest)
        if alpha < 0.5:
            orders["C3"] = largest
        sizes_mislead = alpha < 0.5 and int(largest.max()) >= d and self.design.width > 2
        for difference, chosen in orders.items():
            if not (releases := self._releases(difference, sizes_mislead=sizes_mislead)):
                continue
            guess = self.guess
            if analysis.rotation != "none":  # undo it
                span = np.linalg.qr(guess)[0]
                inside = eigen(span.T @ matrix @ span)[1].T
                guess = span @ inside[:, np.argsort(np.argsort(chosen))]
            axes = eigenvectors.nearest_axes(values, vectors.T, chosen, guess)
            arbitrary = eigenvectors.tied(values, chosen)
            found = self._derived(analysis, axes, values[chosen], arbitrary, {difference} - {""})
            yield from _with_each_centroid(found, releases)

    def _releases(self, difference: str, *, sizes_mislead: bool) -> Releases:
        """Those whose eigensolver can take the axes that this difference, or none, stands for."""
        releases = self.saved.releases
        if self.design.n < LARGE:
            return releases
        mixed = self.saved.function == "cluspcamix"
        as_for_few_rows = "mixed_two_eigensolvers" if mixed else "one_eigensolver"
        if difference:
            return having(releases, as_for_few_rows, difference == "C3")
        return (sizes_mislead and having(releases, as_for_few_rows)) or releases

    def _derived(
        self,
        analysis: ReducedAnalysis,
        axes: Floats,
        values: Floats,
        arbitrary: int,
        differences: set[str],
    ) -> Derivation:
        saved, design, alpha = self.saved, self.design, analysis.alpha
        underived = {}
        turn = np.eye(saved.d)
        if analysis.rotation != "none" and arbitrary > 1:
            turn = axes.T @ self.guess
            underived["rotation"] = "It starts from axes whose directions are arbitrary."
        elif analysis.rotation != "none":
            turn = analysis.rotation_of(axes)
            turn = turn * np.where(((axes @ turn) * self.guess).sum(axis=0) < 0, -1, 1)
        # The saved loadings hold R's own rounding, which large columns carry into small scores.
        loadings, back = axes @ turn, np.linalg.pinv(turn)
        if np.abs(loadings - self.guess).max() < CLOSE:
            axes = self.guess @ back
        plain = design.project(axes.T[None])[0]
        unturned = np.nan_to_num(saved.obscoord) @ back
        sizes = np.maximum(*(np.linalg.norm(part, axis=0) for part in (plain, unturned)))
        lengths, shortest = np.sqrt(design.squares), np.sqrt(design.least_sum_of_squares)
        noise = sizes < _NOISE * np.maximum(lengths @ np.abs(axes), shortest)
        if noise.any():
            plain[:, noise] = unturned[:, noise]
            dimensions = ", ".join(map(str, np.flatnonzero(noise) + 1))
            underived["obscoord"] = f"The scores of dimension {dimensions} are rounding error."
            if alpha < 0.5 and np.count_nonzero(~noise) < design.rank:
                differences.add("C19")
        means, within = means_and_within(plain, self.labels, saved.k)
        kept = float((plain**2).sum())
        criterion = _criterion(alpha, self.matrix - plain @ axes.T, within)

        categories, first = None, design.numbers.shape[1]
        if design.codes.size and alpha > 0 and not analysis.release.has("mixed_one_table"):
            categories = (axes * values * design.weight[:, None])[first:] / (alpha * design.n)
        elif design.codes.size and saved.attcatcoord is not None:
            categories = np.where(np.isfinite(saved.attcatcoord), np.nan, saved.attcatcoord)
            underived["attcatcoord"] = "R divides them by alpha, which is 0."
        if design.codes.size and alpha == 0:
            differences.add("C19")
        slack = LEFT_BY_KMEANS * within
        if alpha < 1:
            slack = LEFT_BY_SEARCH * criterion / (1 - alpha)
        return Derivation(
            saved=saved,
            analysis=analysis,
            data=self.data,
            design=design,
            solution=Solution(
                labels=self.labels,
                scores=plain @ turn,
                centroids=means @ turn,
                attributes=loadings,
                criterion=criterion,
                assignment_axes=axes.T,
                differences=self.data.differences | differences,
                categories=categories,
            ),
            nclus=saved.k,
            # Under these defects a round can raise the loss, and the search then stops at once.
            clustered=None if differences else plain,
            slack=slack,
            arbitrary_axes=arbitrary > 0,
            underived=underived,
            floors={
                "attcoord": 1.0,
                "attcatcoord": 1e-5 * np.sqrt(self.total / design.n),
                "criterion": 1e-5 * (alpha * self.total + kept),
            },
        )
