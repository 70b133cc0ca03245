"""Multiple correspondence analysis, which clusmca gives for one cluster."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from parity.references.clustrd import axes
from parity.references.clustrd.arrays import Floats, sum_of_squares
from parity.references.clustrd.coding import Coded
from parity.references.clustrd.solution import DenseSolution

if TYPE_CHECKING:
    from parity.references.clustrd.options import CallOptions


def correspondence(options: "CallOptions", coded: Coded) -> tuple[Floats, Floats]:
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


def mca(options: "CallOptions", coded: Coded, d: int | None) -> DenseSolution:
    """The MCA in ``d`` dimensions or, for None, in as many as R reports."""
    inertias, coordinates = correspondence(options, coded)
    q = len(coded.table.factors)
    in_r = max(1, above_average(inertias, q))
    d = in_r if d is None or options.as_r else d
    axes.require_rank(inertias, d)
    kept, labels = coordinates[:, :d], np.zeros(len(coded.z), np.intp)
    found = DenseSolution(labels, coded.z @ kept / q, kept, np.zeros((1, d)), 1.0, kept)
    if d != in_r:  # R ignores ndim
        found = replace(found, events=frozenset(["C17"]))
    spread = sum_of_squares(coordinates[:, :in_r]) / q
    return found.stretched(spread**0.25) if options.gamma else found
