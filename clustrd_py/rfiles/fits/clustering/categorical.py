"""The analyses that may lie behind a saved ``clusmca``."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from clustrd_py.cluster.categorical import CategoricalAnalysis, rescaled
from clustrd_py.cluster.engine.axes import eigen
from clustrd_py.cluster.engine.design import Design
from clustrd_py.cluster.engine.solution import Solution
from clustrd_py.cluster.methods.mca import MCA
from clustrd_py.errors import DataError
from clustrd_py.rbase.arrays import Labels
from clustrd_py.rfiles.fits.clustering import spectra
from clustrd_py.rfiles.fits.clustering.ifcb import ifcb_solutions
from clustrd_py.rfiles.fits.clustering.mcak import mcak_solutions
from clustrd_py.rfiles.fits.clustering.saved import (
    LEFT_BY_KMEANS,
    Data,
    Derivation,
    SavedFit,
    Unscaled,
)

# clusCA stops once a round gains 1e-4. The next round could have gained this much.
_LEFT_BY_CLUSCA = 3e-3


def derivations(
    saved: SavedFit, data: Data, labels: Labels, given: Mapping[str, Any]
) -> Iterator[Derivation]:
    """Each method in turn, with and without gamma."""
    alphak = given.get("alphak")
    methods: list[tuple[str, Any]] = [("MCAk", _mca)] * (saved.k == 1 or alphak in (None, 1))
    if saved.k > 1:
        methods = [
            ("clusCA", _clusca),
            *methods,
            ("MCAk", mcak_solutions),
            ("iFCB", ifcb_solutions),
        ]
        methods = [pair for pair in methods if given.get("method", pair[0]) == pair[0]]
    fitting = False
    for method, solutions in methods:
        analysis = CategoricalAnalysis.of(method, None, False, saved.nstart, True)
        design = analysis.design(data.table)
        if design.width == len(saved.attcoord) >= saved.d:
            fitting = True
            for found in solutions(saved, design, labels, alphak):
                yield from _scaled(saved, data, design, analysis, found)
    if not fitting:
        raise DataError(
            f"attcoord has {len(saved.attcoord)} rows, but the data have {design.width} categories."
        )


def _scaled(
    saved: SavedFit, data: Data, design: Design, analysis: CategoricalAnalysis, found: Unscaled
) -> Iterator[Derivation]:
    """Gamma takes the number of clusters asked for, so it shows if R lost some (C12)."""
    solution = found.solution
    divisor = design.width if analysis.method == "clusCA" else design.codes.shape[1]

    def spread(of: Solution) -> float:
        centroids = (of.centroids**2).sum() if saved.k > 1 else 1.0
        return (of.attributes**2).sum() / divisor / centroids

    choices = [(False, saved.k), (True, saved.k)]
    asked = ((saved.obscoord**2).sum() / (solution.scores**2).sum()) ** 2 / spread(solution)
    if 1 < saved.k < asked - 0.5 < design.n:
        choices.append((True, round(asked)))
    for gamma, nclus in choices:
        method = analysis.method if saved.k > 1 else "clusCA"  # the default, and of no effect
        in_r, correct = (
            x and rescaled(x, nclus * spread(x) if gamma else 1.0)
            for x in (solution, found.without_defects)
        )
        assert in_r is not None
        yield Derivation(
            saved=saved,
            analysis=replace(analysis, method=method, gamma=gamma, alphak=found.alphak),
            data=data,
            design=design,
            solution=replace(in_r, entries=in_r.entries | ({"C12"} if nclus > saved.k else set())),
            without_defects=correct,
            nclus=nclus,
            clustered=None if found.slack is None else solution.scores,
            slack=found.slack or 0.0,
            arbitrary_axes=found.arbitrary_axes,
            taken=found.taken,
            floors={"criterion": 1e-3},
        )


def _clusca(saved: SavedFit, design: Design, labels: Labels, _: Any) -> Iterator[Unscaled]:
    counts, chosen = design.coding.counts, np.arange(saved.d)
    between = design.between(labels[None], saved.k)[0]
    values, vectors = eigen(between.T @ between)
    guess = np.nan_to_num(saved.attcoord) * np.sqrt(counts)[:, None]
    guess /= np.linalg.norm(guess[:, 0]) or 1.0
    guess = spectra.completed(guess, np.eye(len(counts))[:, counts == 0])
    axes = spectra.nearest_axes(values, vectors.T, chosen, guess)
    yield Unscaled.of(
        labels,
        design.project(axes.T[None])[0],
        axes * design.weight[:, None],
        values[chosen].sum(),
        axes.T,
        slack=_LEFT_BY_CLUSCA,
        arbitrary_axes=spectra.tied(values, chosen) > 0,
    )


def _mca(saved: SavedFit, design: Design, labels: Labels, _: Any) -> Iterator[Unscaled]:
    mca, chosen = MCA.of(design), np.arange(saved.d)
    roots = 1 / np.linalg.norm(mca.coordinates, axis=0)[:, None]
    guess = np.nan_to_num(saved.attcoord) * roots
    axes = spectra.nearest_axes(mca.inertias, mca.coordinates.T * roots, chosen, guess) / roots
    scores = design.combine(axes.T[None] / design.codes.shape[1], np.zeros((1, saved.d)))[0]
    found = Unscaled.of(
        labels,
        scores,
        axes,
        1.0,
        axes.T / design.weight,
        slack=LEFT_BY_KMEANS * spectra.means_and_within(scores, labels, saved.k)[1],
        arbitrary_axes=spectra.tied(mca.inertias, chosen) > 0,
        alphak=1.0 if saved.k > 1 else 0.5,
    )
    yield found if saved.k > 1 else found.changed(centroids=np.zeros((1, saved.d)))
