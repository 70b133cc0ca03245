"""The two steps of fuzzy c-means, on a ``Design``. Neither can raise the loss

    J = sum over rows i and clusters k of  w_i u_ik^m |x_i - v_k|^2,

where u holds the memberships, v the centres and w the weights of the rows. Arrays by cluster and
row are (k, n), so that each pass runs along the rows.
"""

from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from clustrd_py.cluster.engine import kernels
from clustrd_py.cluster.engine.design import Design
from clustrd_py.rbase.arrays import Floats, Labels
from clustrd_py.rbase.compiled import kernel


class FuzzyState(NamedTuple):
    """Centres, and the memberships that are best for them."""

    centres: Floats  # (k, width)
    membership: Floats  # (k, n)
    pull: Floats  # w u^m: the weight of each row in each centre
    least: Floats  # each row's squared distance from the nearest centre
    loss: float

    @property
    def labels(self) -> Labels:
        """The cluster of each row's largest membership."""
        return self.membership.argmax(axis=0).astype(np.uint32)


def squared_distances(design: Design, centres: Floats) -> Floats:
    """From each centre to each row of X. Numbers are subtracted first, so no digits cancel."""
    p = design.numbers.shape[1]
    if not design.coding.levels:
        return np.asarray(cdist(centres, design.numbers, "sqeuclidean"))
    # Start from a row with no category at all, and add what each of its categories changes.
    weight = design.weight
    to_none = centres + design.offset * weight
    changes, base = weight * (weight - 2 * to_none), np.square(to_none[:, p:]).sum(axis=1)
    distances = kernels.project(design.numbers[:, :0], design.codes, changes[None], base)[0].T
    np.maximum(distances, 0, out=distances)
    if p:
        distances += cdist(centres[:, :p], design.numbers, "sqeuclidean")
    return distances


def state_at(
    design: Design, centres: Floats, m: float, weights: Floats | None = None
) -> FuzzyState:
    """Memberships in proportion to the squared distances to the power -1 / (m - 1)."""
    ratios = squared_distances(design, centres)
    least = ratios.min(axis=0)
    # Ratios to the least distance lie from 0 to 1, so no power of them overflows.
    with np.errstate(invalid="ignore", under="ignore"):
        np.divide(least, ratios, out=ratios)
        if not least.all():  # a row that lies on a centre belongs to it alone
            np.nan_to_num(ratios, copy=False, nan=1.0)
        membership = ratios ** (1 / (m - 1))
        totals = membership.sum(axis=0)
        membership /= totals
        # u^(m - 1) is the ratio times this, which saves a power for each cluster.
        factor = totals ** (1 - m) if weights is None else weights * totals ** (1 - m)
        ratios *= membership
        ratios *= factor
    return FuzzyState(centres, membership, ratios, least, float((least * factor).sum()))


def weighted_sums(design: Design, weights: Floats) -> Floats:
    """``weights @ X``."""
    numbers = weights @ design.numbers
    if not design.codes.size:
        return numbers
    sums = np.zeros((len(weights), design.width + 1))  # a gap points past the last column
    sums[:, : numbers.shape[1]] = numbers
    _add_weights(design.codes, weights, sums)
    return (sums[:, :-1] - np.outer(weights.sum(axis=1), design.offset)) * design.weight


@kernel
def _add_weights(codes: kernels.Codes, weights: Floats, sums: Floats) -> None:
    for row in range(len(codes)):
        for cluster in range(len(weights)):
            weight = weights[cluster, row]
            for factor in range(codes.shape[1]):
                sums[cluster, codes[row, factor]] += weight


def weighted_means(design: Design, state: FuzzyState) -> tuple[Floats, Floats]:
    """The best centres for the memberships, and their masses. One that no row pulls stays put."""
    masses = state.pull.sum(axis=1, keepdims=True)
    sums = weighted_sums(design, state.pull)
    return np.divide(sums, masses, out=state.centres.copy(), where=masses > 0), masses[:, 0]
