"""What MCAk returns for a partition. methods/mcak.py has the notation."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from clustrd_py.cluster.engine.design import Design
from clustrd_py.cluster.methods.categorical import CategoricalAnalysis
from clustrd_py.rbase.arrays import Floats, Labels
from clustrd_py.rfiles.fits.clustering import eigenvectors
from clustrd_py.rfiles.fits.clustering.saved import (
    CLOSE,
    SavedFit,
    Unscaled,
    errors,
)


def mcak_solutions(
    saved: SavedFit,
    analysis: CategoricalAnalysis,
    design: Design,
    labels: Labels,
    alphak: float | None,
) -> Iterator[Unscaled]:
    """For the ``alphak`` given, or else for the default and for those that the scores reveal."""
    if alphak == 1 or design.coding.counts.sum() < design.codes.size:  # it takes no gaps
        return
    members = np.eye(saved.k)[labels]
    blocks = design.dense(), (members - members.mean(axis=0)) / np.sqrt(members.sum(axis=0))
    guess = eigenvectors.unit(np.nan_to_num(saved.obscoord))
    of_data, of_clusters = (block @ (block.T @ guess) for block in blocks)
    shares = [t for t in eigenvectors.weights_of(guess, of_clusters, of_data) if 0 < t < 1]
    revealed = [1 / (1 + np.sqrt((1 - t) / t)) for t in shares]  # t = a^2 / (a^2 + (1 - a)^2)
    candidates = [analysis.alphak, *map(eigenvectors.simple_fraction, revealed), *revealed, 0.0]
    for a in dict.fromkeys(candidates if alphak is None else [alphak]):
        if a < 1:
            both = np.hstack([a * blocks[0], (1 - a) * blocks[1]])
            left, singular, _ = np.linalg.svd(both, full_matrices=False)
            chosen = np.arange(saved.d)
            scores = eigenvectors.nearest_axes(singular**2, left, chosen, guess)
            arbitrary = eigenvectors.tied(singular**2, chosen) > 0
            weighted = replace(analysis, alphak=float(a))
            yield from _with_scores(saved, weighted, design, labels, scores, arbitrary)


def _within_rs_error(saved: Floats, right: Floats, sums: Floats, counts: Floats) -> bool:
    """Whether R's false eigenvalue (C38) can take one variable's category scores this far.

    Its eigenvector is constant, so it shifts all the scores alike. Beyond that it only costs
    digits: R keeps it if it exceeds k * eps of the largest, so the inverse has differences of up to
    1 / (k^2 * eps * largest). Those are rounded about 1 + k / 2 times on the way to the sums.
    """
    k = len(counts)
    largest = np.linalg.eigvalsh(np.diag(counts) - np.outer(counts, counts) / counts.sum())[-1]
    most = (1 + k / 2) / (k**2 * largest) * np.abs(sums).sum(axis=0)
    return bool((np.ptp(saved - right, axis=0) / 2 <= most + CLOSE * np.abs(right).max()).all())


def _with_scores(
    saved: SavedFit,
    analysis: CategoricalAnalysis,
    design: Design,
    labels: Labels,
    scores: Floats,
    arbitrary: bool,
) -> Iterator[Unscaled]:
    """The right fields, and then those of R's defects, whose values only the criterion checks."""
    a, coding, sizes = analysis.alphak, design.coding, np.bincount(labels)[:, None]
    sums = design.dense().T @ scores / design.weight[:, None]
    means = sums / coding.counts[:, None]
    plain = Unscaled.of(analysis, design, labels, scores, means.T, np.nan, arbitrary_axes=arbitrary)
    right, centroids = coding.by_variable(plain.solution.attributes), plain.solution.centroids

    g = np.median(np.linalg.norm(saved.obscoord, axis=0))
    scale = np.abs(np.vstack(right)).max()
    parts = list(zip(coding.by_variable(saved.attcoord * g), right, strict=True))
    tallies = zip(coding.by_variable(sums), coding.by_variable(coding.counts), strict=True)
    # The defect spoils all the categories of a variable at once.
    spoilt = [
        (errors(*pair, scale) > CLOSE).any(axis=1).all() and _within_rs_error(*pair, *tally)
        for pair, tally in zip(parts, tallies, strict=True)
    ]
    as_saved = np.vstack(
        [theirs if bad else ours for (theirs, ours), bad in zip(parts, spoilt, strict=True)]
    )
    stale = saved.centroid / g
    stale = stale - (sizes * stale).sum(axis=0) / design.n  # any scores of MCAk are centred

    correct = None
    for wrong_categories in dict.fromkeys([False, any(spoilt)]):
        attributes = as_saved if wrong_categories else np.vstack(right)
        unexplained = saved.d * len(right) - (sums * attributes).sum()
        for old_centroids in (False, True):
            centres = stale if old_centroids else centroids
            criterion = a * unexplained + (1 - a) * (saved.d - (sizes * centroids * centres).sum())
            found = plain.changed(attributes=attributes, criterion=float(criterion))
            correct = correct or found.solution
            found, underived, differences = replace(found, without_defects=correct), {}, set()
            if old_centroids:
                found, differences = replace(found, slack=None), {"C13"}
                underived["centroid"] = (
                    "They are an earlier round's. Only the criterion checks them."
                )
            if wrong_categories:
                differences.add("C38")
                underived["attcoord"] = "Some hold rounding error. Only the criterion checks those."
            yield replace(found, underived=underived).changed(
                centroids=centres, differences=frozenset(differences)
            )
