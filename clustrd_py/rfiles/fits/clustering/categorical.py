"""The analyses that may lie behind a saved ``clusmca``."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from clustrd_py.cluster.engine.axes import eigen
from clustrd_py.cluster.engine.design import Design
from clustrd_py.cluster.methods.analysis import ClusteringMethod
from clustrd_py.cluster.methods.categorical import CategoricalAnalysis
from clustrd_py.cluster.methods.mca import MCA, mca_design, row_scores
from clustrd_py.cluster.methods.table import METHODS, analysis_of, methods_of
from clustrd_py.cluster.methods.tandem import TandemMCA
from clustrd_py.errors import DataError
from clustrd_py.rbase.arrays import Labels
from clustrd_py.releases.clustrd import Releases, alike, having
from clustrd_py.rfiles.fits.clustering import eigenvectors
from clustrd_py.rfiles.fits.clustering.ifcb import ifcb_solutions
from clustrd_py.rfiles.fits.clustering.mcak import mcak_solutions
from clustrd_py.rfiles.fits.clustering.saved import (
    Data,
    Derivation,
    SavedFit,
    Unscaled,
)

# clusCA stops once a round gains 1e-4. The next round could have gained this much.
_LEFT_BY_CLUSCA = 3e-3


class _Candidate(NamedTuple):
    """A method of R, and what finds the solutions that it may have given for a partition."""

    method: ClusteringMethod
    solutions: Callable[..., Iterator[Unscaled]]
    keeps_old_numbers: bool
    # The behaviours of older releases that change those solutions.
    old_behaviours: tuple[str, ...] = ("gaps_are_categories",)
    alphak: float | None = None


def derivations(
    saved: SavedFit, data: Data, labels: Labels, given: Mapping[str, Any]
) -> Iterator[Derivation]:
    """Each method in turn, with and without gamma."""
    candidates = _CANDIDATES if saved.k > 1 else [_MCA]
    if saved.k > 1 and "method" in given:
        candidates = [c for c in candidates if c.method is METHODS[given["method"]]]
    fitting = False
    for method, solutions, keeps_old_numbers, behaviours, alphak in candidates:
        for releases in _releases(saved, data, behaviours):
            newest = releases[-1].name
            analysis = analysis_of(method.name, alphak=alphak, nstart=saved.nstart, as_r=newest)
            design = analysis.design(data.table)
            if not design.width == len(saved.attcoord) >= saved.d:
                continue
            fitting, old_numbers = True, keeps_old_numbers and saved.k > 1
            for found in solutions(saved, analysis, design, labels, given.get("alphak")):
                for derivation in _scaled(saved, data, design, found):
                    yield replace(derivation, keeps_old_numbers=old_numbers, releases=releases)
    if not fitting:
        raise DataError(
            f"attcoord has {len(saved.attcoord)} rows, but the data have {design.width} categories."
        )


def _releases(saved: SavedFit, data: Data, behaviours: tuple[str, ...]) -> list[Releases]:
    """The groups of releases that give the same numbers for these data."""
    releases, factors = saved.releases, data.table.factors
    if saved.k == 1 and saved.d != MCA.of(mca_design(data.table)).above_average:
        releases = having(releases, "mca_keeps_ndim") or releases
    if all(f.codes.min() >= 0 and f.drop_unused().levels == f.levels for f in factors):
        behaviours = tuple(name for name in behaviours if name != "gaps_are_categories")
    return alike(releases, behaviours)


def _scaled(saved: SavedFit, data: Data, design: Design, found: Unscaled) -> Iterator[Derivation]:
    """Gamma takes the number of clusters asked for, so it shows if R lost some (C12)."""
    solution, correct = found.solution, found.without_defects
    choices = [(False, saved.k), (True, saved.k)]
    saved_ratio = ((saved.obscoord**2).sum() / (solution.scores**2).sum()) ** 2
    asked = saved.k * saved_ratio / found.analysis.ratio_of_spreads(design, solution, saved.k)
    if 1 < saved.k < asked - 0.5 < design.n:
        choices.append((True, round(asked)))
    for gamma, nclus in choices:
        analysis = replace(found.analysis, gamma=gamma)
        in_r = analysis.rescaled(design, solution, nclus)
        if nclus > saved.k:
            in_r = replace(in_r, differences=in_r.differences | {"C12"})
        yield Derivation(
            saved=saved,
            analysis=analysis,
            data=data,
            design=design,
            solution=in_r,
            without_defects=correct and analysis.rescaled(design, correct, nclus),
            nclus=nclus,
            clustered=None if found.slack is None else solution.scores,
            slack=found.slack or 0.0,
            arbitrary_axes=found.arbitrary_axes,
            underived=found.underived,
            floors={"criterion": 1e-3},
        )


def _clusca_solutions(
    saved: SavedFit, analysis: CategoricalAnalysis, design: Design, labels: Labels, alphak: Any
) -> Iterator[Unscaled]:
    counts, chosen = design.coding.counts, np.arange(saved.d)
    between = design.between(labels[None], saved.k)[0]
    values, vectors = eigen(between.T @ between)
    guess = np.nan_to_num(saved.attcoord) * np.sqrt(counts)[:, None]
    guess /= np.linalg.norm(guess[:, 0]) or 1.0
    guess = eigenvectors.completed(guess, np.eye(len(counts))[:, counts == 0])
    axes = eigenvectors.nearest_axes(values, vectors.T, chosen, guess).T
    scores, loss = design.project(axes[None])[0], -values[chosen].sum()
    arbitrary = eigenvectors.tied(values, chosen) > 0
    found = Unscaled.of(analysis, design, labels, scores, axes, loss, arbitrary_axes=arbitrary)
    yield replace(found, slack=_LEFT_BY_CLUSCA)


def _mca_solutions(
    saved: SavedFit, analysis: CategoricalAnalysis, design: Design, labels: Labels, alphak: Any
) -> Iterator[Unscaled]:
    """An MCA, either alone or before k-means."""
    if saved.k > 1 and alphak not in (None, 1):
        return
    mca, chosen = MCA.of(design), np.arange(saved.d)
    roots = 1 / np.linalg.norm(mca.coordinates, axis=0)[:, None]
    guess = np.nan_to_num(saved.attcoord) * roots
    nearest = eigenvectors.nearest_axes(mca.inertias, mca.coordinates.T * roots, chosen, guess)
    axes = (nearest / roots).T
    scores = row_scores(design, axes)[0]
    found = Unscaled.of(
        replace(analysis, alphak=1.0), design, labels, scores, axes, TandemMCA.criterion,
        arbitrary_axes=eigenvectors.tied(mca.inertias, chosen) > 0,
    )  # fmt: skip
    if saved.k == 1:  # the method has no effect then, so we report the default
        default = analysis_of(methods_of(saved.function)[0], nstart=saved.nstart, as_r=True)
        assert isinstance(default, CategoricalAnalysis)
        found = replace(found, analysis=default).changed(centroids=np.zeros((1, saved.d)))
    yield found


# R's methods, with the quickest to check first.
_MCA = _Candidate(METHODS["MCAk"], _mca_solutions, True, old_behaviours=(), alphak=1.0)
_CANDIDATES = [
    _Candidate(
        METHODS["clusCA"],
        _clusca_solutions,
        keeps_old_numbers=False,
        old_behaviours=("gaps_are_categories", "clusca_standardised"),
    ),
    _MCA,
    _Candidate(METHODS["MCAk"], mcak_solutions, keeps_old_numbers=True),
    _Candidate(METHODS["iFCB"], ifcb_solutions, keeps_old_numbers=True),
]
