"""The analyses that may lie behind a saved ``cluspca`` or ``cluspcamix``."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import scipy.linalg

from clustrd_py.cluster.engine.axes import eigen
from clustrd_py.cluster.engine.design import Design
from clustrd_py.cluster.engine.solution import Solution
from clustrd_py.cluster.methods.reduced import LARGE, ReducedKMeans
from clustrd_py.cluster.metric import MetricAnalysis, category_scores
from clustrd_py.errors import DataError
from clustrd_py.rbase.arrays import Floats, Labels
from clustrd_py.rbase.rotations import promax, varimax
from clustrd_py.rfiles.fits.clustering import spectra
from clustrd_py.rfiles.fits.clustering.saved import (
    CLOSE,
    LEFT_BY_KMEANS,
    Data,
    Derivation,
    SavedFit,
)

# R stops once a round gains 1e-6 of the loss. The next round could have gained this much.
_LEFT_BY_SEARCH = 1e-4
# Scores this small beside the data are rounding error.
_NOISE = 1e-10
_ROTATIONS: dict[str, Any] = {"varimax": varimax, "promax": promax}


def derivations(
    saved: SavedFit, data: Data, labels: Labels, given: Mapping[str, Any]
) -> Iterator[Derivation]:
    """The likeliest first, and those that need a defect of R after those that do not."""
    prefix = "mixed" * (saved.function == "cluspcamix")
    plain = MetricAnalysis.of(
        f"{prefix}RKM", None, saved.center, saved.scale, "none", saved.nstart, True
    )
    design = plain.design(data.table)
    plain.check_data(data.table, design)
    expected = design.width if saved.k == 1 else design.numbers.shape[1]
    if len(saved.attcoord) != expected or saved.d > design.width:
        raise DataError(f"attcoord has {len(saved.attcoord)} rows, but the data give {expected}.")
    if saved.k == 1:
        yield from _principal_components(saved, data, labels, plain, design)
        return
    fit = _Fit(saved, data, design, labels)
    rotations = [given["rotation"]] if "rotation" in given else ["none", *_ROTATIONS]
    for alpha in _alphas(fit, given):
        method = given.get("method", prefix + ("FKM" if alpha == 0 else "RKM"))
        for rotation in rotations:
            yield from fit.under(replace(plain, method=method, alpha=alpha, rotation=rotation))


def accurate_solution(found: Derivation) -> Solution:
    """The saved partition as we fit it, with each dimension accurate in its own units."""
    saved, analysis, design = found.saved, found.analysis, found.design
    assert isinstance(analysis, MetricAnalysis)
    if saved.k == 1:
        return replace(analysis, as_r=False).unclustered(found.data.table, design, saved.d)[1]
    method = ReducedKMeans(design, saved.k, saved.d, analysis.alpha, as_r=False)
    state = method.best_for(saved.labels[None], saved.k)
    axes, between = state.axes[0], design.between(saved.labels[None], saved.k)[0]
    turn = np.eye(saved.d)
    if analysis.rotation != "none":
        turn = _ROTATIONS[analysis.rotation](axes.T).rotmat
    lost = np.square(design.dense() - state.scores[0] @ axes).sum()
    within = spectra.means_and_within(state.scores[0], saved.labels, saved.k)[1]
    loadings = axes.T @ turn
    return replace(
        found.solution,
        scores=state.scores[0] @ turn,
        centroids=state.centres[0] @ turn,
        attributes=loadings,
        criterion=float(analysis.alpha * lost + (1 - analysis.alpha) * within),
        assignment_axes=axes,
        categories=category_scores(method, loadings, between) if design.codes.size else None,
    )


def _principal_components(
    saved: SavedFit, data: Data, labels: Labels, analysis: MetricAnalysis, design: Design
) -> Iterator[Derivation]:
    in_r, _ = analysis.unclustered(data.table, design, saved.d)
    for seen in (design, in_r):
        entries = data.entries | ({"C4"} if seen is not design else set())
        fit = _Fit(saved, replace(data, entries=entries), seen, labels)
        found = next(fit.under(replace(analysis, alpha=1.0)))
        solution = replace(
            found.solution, centroids=np.zeros((1, saved.d)), criterion=1.0, categories=None
        )
        yield replace(found, analysis=analysis, solution=solution, floors={"attcoord": 1.0})


def _alphas(fit: "_Fit", given: Mapping[str, Any]) -> Iterator[float]:
    """The loadings give alpha exactly. The criterion could be met by some alpha whatever it is."""
    if "alpha" in given:
        yield given["alpha"]
        return
    revealed: list[float] = []
    for axes in (fit.guess, fit.from_scores):
        within = (fit.between - fit.design.gram) @ axes
        revealed += spectra.weights_of(axes, within, fit.design.gram @ axes)
    span = np.linalg.qr(fit.guess)[0]
    kept, between = (np.trace(span.T @ part @ span) for part in (fit.design.gram, fit.between))
    lost, within = fit.total - kept, kept - between
    by_criterion = (fit.saved.criterion - within) / (lost - within)
    typed = map(spectra.typed, [*revealed, by_criterion])
    candidates = [0.5, 0.0, 1.0, *typed, *(a for a in revealed if 0 < a < 1)]
    if "method" in given:  # which stands for its usual alpha
        candidates = [0.5 if given["method"].endswith("RKM") else 0.0]
    yield from dict.fromkeys(candidates)


class _Fit:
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
            self.guess = spectra.completed(axes, np.pad(unseen, ((shown, 0), (0, 0))))

    def under(self, analysis: MetricAnalysis) -> Iterator[Derivation]:
        alpha, d = analysis.alpha, self.saved.d
        matrix = (1 - alpha) * self.between - (1 - 2 * alpha) * self.design.gram
        values, vectors = eigen(matrix)
        orders, largest = {"": np.arange(d)}, np.argsort(-np.abs(values), kind="stable")[:d]
        if alpha < 0.5 and self.design.n >= LARGE:
            orders["C2"] = np.sort(largest)
        if alpha < 0.5 and self.design.n < LARGE:
            orders["C3"] = largest
        for entry, chosen in orders.items():
            guess = self.guess
            if analysis.rotation != "none":  # undo it
                span = np.linalg.qr(guess)[0]
                inside = eigen(span.T @ matrix @ span)[1].T
                guess = span @ inside[:, np.argsort(np.argsort(chosen))]
            axes = spectra.nearest_axes(values, vectors.T, chosen, guess)
            arbitrary = spectra.tied(values, chosen)
            yield self._derived(analysis, axes, values[chosen], arbitrary, {entry} - {""})

    def _derived(
        self, analysis: MetricAnalysis, axes: Floats, values: Floats, arbitrary: int, ids: set[str]
    ) -> Derivation:
        saved, design, alpha = self.saved, self.design, analysis.alpha
        taken = {}
        turn = np.eye(saved.d)
        if analysis.rotation != "none" and arbitrary > 1:
            turn = axes.T @ self.guess
            taken["rotation"] = "It starts from axes whose directions are arbitrary."
        elif analysis.rotation != "none":
            turn = _ROTATIONS[analysis.rotation](axes).rotmat
            turn = turn * np.where(((axes @ turn) * self.guess).sum(axis=0) < 0, -1, 1)
        # The saved loadings hold R's own rounding, which large columns carry into small scores.
        loadings, back = axes @ turn, np.linalg.pinv(turn)
        if np.abs(loadings - self.guess).max() < CLOSE:
            axes = self.guess @ back
        plain = design.project(axes.T[None])[0]
        unturned = np.nan_to_num(saved.obscoord) @ back
        sizes = np.maximum(*(np.linalg.norm(part, axis=0) for part in (plain, unturned)))
        lengths, shortest = np.sqrt(design.squares), np.sqrt(design.least_squares)
        noise = sizes < _NOISE * np.maximum(lengths @ np.abs(axes), shortest)
        if noise.any():
            plain[:, noise] = unturned[:, noise]
            dimensions = ", ".join(map(str, np.flatnonzero(noise) + 1))
            taken["obscoord"] = f"The scores of dimension {dimensions} are rounding error."
            if alpha < 0.5 and np.count_nonzero(~noise) < design.rank:
                ids.add("C19")
        means, within = spectra.means_and_within(plain, self.labels, saved.k)
        kept = float((plain**2).sum())
        criterion = (
            alpha * float(((self.matrix - plain @ axes.T) ** 2).sum()) + (1 - alpha) * within
        )

        categories, first = None, design.numbers.shape[1]
        if design.codes.size and alpha > 0:
            categories = (axes * values * design.weight[:, None])[first:] / (alpha * design.n)
        elif design.codes.size and saved.attcatcoord is not None:
            categories = np.where(np.isfinite(saved.attcatcoord), np.nan, saved.attcatcoord)
            taken["attcatcoord"] = "R divides them by alpha, which is 0."
            ids.add("C19")
        slack = LEFT_BY_KMEANS * within
        if alpha < 1:
            slack = _LEFT_BY_SEARCH * criterion / (1 - alpha)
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
                criteria=np.empty(0),
                assignment_axes=axes.T,
                entries=self.data.entries | ids,
                categories=categories,
            ),
            nclus=saved.k,
            # Under these defects a round can raise the loss, and the search then stops at once.
            clustered=None if ids else plain,
            slack=slack,
            arbitrary_axes=arbitrary > 0,
            taken=taken,
            floors={
                "attcoord": 1.0,
                "attcatcoord": 1e-5 * np.sqrt(self.total / design.n),
                "criterion": 1e-5 * (alpha * self.total + kept),
            },
        )
