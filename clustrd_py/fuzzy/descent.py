"""Fuzzy c-means with its centres held to a flat of d dimensions, from one partition.

For given memberships, the best flat is that of a PCA of the clusters' weighted means, each
weighted by its mass, and the best centres are the projections of the means on it.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from clustrd_py.cluster.engine.design import Design
from clustrd_py.fuzzy.steps import FuzzyState, state_at, weighted_means
from clustrd_py.parallel import stop_if_abandoned
from clustrd_py.rbase.arrays import Floats, Labels

MOST_ROUNDS = 1000
# Losses this close, relatively, differ by rounding alone.
_ROUNDING = 1e-14
# Past so many rounds with no gain, rounding is all that still moves the memberships.
_MOST_IDLE_ROUNDS = 12


def spread_of(centres: Floats, masses: Floats) -> tuple[Floats, Floats]:
    """The centres' weighted mean, and a factor of their scatter about it."""
    middle = masses @ centres / masses.sum()
    return middle, (centres - middle) * np.sqrt(masses)[:, None]


@dataclass(frozen=True)
class Descent:
    """The steps that lower the loss, for one design, number of dimensions and fuzziness."""

    design: Design
    d: int
    m: float

    def start(self, labels: Labels, k: int) -> FuzzyState:
        """The state with the best centres for a partition in which no cluster is empty."""
        sums, sizes = self.design.sums(labels[None], k)
        return self._state_near(sums[0] / sizes[0, :, None], sizes[0])

    def step(self, state: FuzzyState) -> FuzzyState:
        """The best centres for these memberships, and then the best memberships for those."""
        return self._state_near(*weighted_means(self.design, state))

    def rounds(self, state: FuzzyState) -> Iterator[FuzzyState]:
        """Each round is two steps and a leap along their path, if the leap lowers the loss.

        The leap is SQUAREM's (Varadhan and Roland, 2008). It spares most of the steps where the
        loss is flat, as it is near a collapse.
        """
        longest = 4.0
        while True:
            stop_if_abandoned()
            origin, state = state.centres, self.step(state)
            first, state = state.centres - origin, self.step(state)
            bend = state.centres - origin - 2 * first
            ahead, aside = float(np.linalg.norm(first)), float(np.linalg.norm(bend))
            length = ahead / aside if ahead < longest * aside else longest
            if ahead and length > 1.5:
                aim = origin + 2 * length * first + length**2 * bend
                landed = self.step(state_at(self.design, aim, self.m))  # back on a flat
                if landed.loss <= state.loss * (1 + _ROUNDING):
                    state, longest = landed, max(longest, 2 * length)
                else:
                    longest = max(2.0, length / 2)
            yield state

    def settle(self, state: FuzzyState, tolerance: float) -> tuple[FuzzyState, bool]:
        """Go on until a round moves no membership by ``tolerance``, and say if that happened."""
        least, idle = state.loss, 0
        for after in islice(self.rounds(state), MOST_ROUNDS):
            idle = 0 if after.loss < least * (1 - _ROUNDING) else idle + 1
            moved = np.abs(after.membership - state.membership).max()
            if moved < tolerance or idle > _MOST_IDLE_ROUNDS:
                return after, True
            state, least = after, min(least, after.loss)
        return state, False

    def _state_near(self, means: Floats, masses: Floats) -> FuzzyState:
        if self.d < min(len(means) - 1, self.design.width):
            middle, spread = spread_of(means, masses)
            axes = np.linalg.svd(spread, full_matrices=False)[2][: self.d]
            means = middle + (means - middle) @ axes.T @ axes
        return state_at(self.design, means, self.m)
